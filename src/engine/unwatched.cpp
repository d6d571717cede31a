#include "engine/unwatched.h"

#include <sys/stat.h>

#include <algorithm>
#include <stdexcept>

#include "protocol/attempt.h"

namespace shakedown::engine {
namespace {

std::optional<protocol::HostResult> result_left_in(const fs::path& file) {
  try {
    protocol::HostResult result;
    return protocol::decode(read_file_if_exists(file).value_or(""), result) ? std::optional(result) : std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;  // the attempt's verdict says what is wrong with its files
  }
}

}  // namespace

Unwatched::Unwatched(const backend::Launch& launch, const AttemptRecord& record, Time now)
    : folder_(launch.folder),
      hosts_(launch.job.where.total_hosts()),
      had_started_(record.started.has_value()),
      attached_(now),
      last_sign_(record.submitted) {
  for (int host = 0; host < hosts_; ++host) {
    struct stat log{};
    if (stat((folder_ / protocol::log_name(host)).c_str(), &log) != 0) continue;
    last_sign_ = std::max(last_sign_, Time(Duration(log.st_mtim.tv_sec * 1000 + log.st_mtim.tv_nsec / 1'000'000)));
  }
}

void Unwatched::note_life(Time now) {
  // A back end takes a while to find that an attempt is long gone.
  if (now - attached_ > std::chrono::minutes(1)) last_sign_ = now;
}

void Unwatched::correct(AttemptRecord& record, JudgedAttempt& judged) const {
  Time first = attached_, last = last_sign_;
  for (int host = 0; host < hosts_; ++host) {
    const auto result = result_left_in(folder_ / protocol::result_name(host));
    if (!result) continue;
    if (result->started_ms > 0) first = std::min(first, Time(Duration(result->started_ms)));
    last = std::max(last, Time(Duration(result->ended_ms)));
  }
  // The hosts' clocks may be off.
  if (!had_started_ && first < attached_) record.started = std::max(first, record.submitted);
  if (!judged.ended && record.started) judged.ended = last;
}

}  // namespace shakedown::engine
