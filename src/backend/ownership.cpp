#include "backend/ownership.h"

#include "base/hash.h"
#include "base/text.h"

namespace shakedown::backend {

// Kept in the home, so that it holds on every login node, and differs between CI machines that use the same path.
std::string owner_id(const fs::path& home) {
  constexpr size_t kDigits = 16;
  const fs::path file = home / "owner";
  if (!fs::is_directory(home)) return std::string(kDigits, '0');
  const Fd lock = lock_file(home / "store.lock");
  if (!fs::exists(file)) write_file(file, random_hex(kDigits) + "\n");
  return std::string(trim(read_file(file)));
}

Time expiry_of(const JobSpec& job, Time now) {
  constexpr Duration kWeek = std::chrono::weeks(1);
  return now + job.where.queue_timeout.value_or(kWeek) + job.checks.timeout.value_or(kWeek) + std::chrono::hours(1);
}

}  // namespace shakedown::backend
