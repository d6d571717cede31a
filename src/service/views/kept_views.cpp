#include "service/views/kept_views.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "base/hash.h"
#include "base/json.h"
#include "base/walk.h"

namespace shakedown::service::views {
namespace {

constexpr uintmax_t kLeastBytesBehindAView = uintmax_t{4} << 20;
// Anyone who may read can ask for any pair of jobs.
constexpr ptrdiff_t kMostViewsOfARun = 2000;

std::string file_stamp(const fs::directory_entry& file, uintmax_t& bytes) {
  std::error_code gone;
  const uintmax_t size = file.is_regular_file(gone) ? file.file_size(gone) : 0;
  bytes += gone ? 0 : size;
  return fmt::format("\n{} {} {}", file.path().native(), size, file.last_write_time(gone).time_since_epoch().count());
}

// Nothing if the files are so small that making the view again is quick.
std::optional<std::string> stamp_of_jobs(std::span<const JobRecord> jobs) {
  uintmax_t bytes = 0;
  std::error_code ignored;
  std::string stamp = file_stamp(fs::directory_entry("/proc/self/exe", ignored), bytes);
  bytes = 0;
  for (const JobRecord& job : jobs) {
    stamp += fmt::format("\n{} {} {}", job.id, job.verdict ? name_of(*job.verdict) : "", job.doubts.size());
    if (!fs::is_directory(fs::symlink_status(job.folder, ignored))) continue;
    for (FolderWalk walk(job.folder, {.must_list = false}); walk.next();) stamp += file_stamp(walk.entry(), bytes);
  }
  return bytes < kLeastBytesBehindAView ? std::nullopt : std::optional(sha256_hex(stamp));
}

void keep_view(const fs::path& file, const Json& json) {
  try {
    // Not with its parents: `gc` may have removed the run.
    fs::create_directory(file.parent_path());
    if (std::distance(fs::directory_iterator(file.parent_path()), {}) < kMostViewsOfARun || fs::exists(file))
      write_file(file, dump_json(json));
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it is then made again
  }
}

}  // namespace

Json kept_view(std::string_view kind, std::span<const JobRecord> jobs, const std::function<Json()>& make) {
  const std::optional<std::string> stamp = stamp_of_jobs(jobs);
  if (!stamp) return make();
  std::string name(kind);
  for (const JobRecord& job : jobs) name += fmt::format("-{}", job.id);
  const fs::path file = jobs.back().folder.parent_path() / "views" / (name + ".json");
  if (std::error_code ignored; fs::is_regular_file(fs::symlink_status(file, ignored))) {
    Json kept = Json::parse(read_file_if_exists(file).value_or(""), nullptr, false);
    if (kept.is_object() && kept["stamp"] == *stamp && kept["view"].is_object()) return std::move(kept["view"]);
  }
  Json view = make();
  if (stamp_of_jobs(jobs) == stamp) keep_view(file, {{"stamp", *stamp}, {"view", view}});
  return view;
}

}  // namespace shakedown::service::views
