#include "service/views/job_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>
#include <set>

#include "base/error.h"
#include "base/json.h"
#include "base/walk.h"
#include "report/open_below.h"
#include "service/http/message.h"

namespace shakedown::service::views {
namespace {

constexpr size_t kMostEntries = 2000;

struct FolderEntry {
  std::string name;
  mode_t kind = 0;
  int64_t size = 0;
};

std::string_view kind_name(mode_t kind) {
  return kind == S_IFDIR ? "folder" : kind == S_IFREG ? "file" : kind == S_IFLNK ? "link" : "other";
}

}  // namespace

Fd open_job_file(const fs::path& job_folder, std::string_view path) {
  return report::open_below(job_folder, path, S_IFREG);
}

Fd open_file_or_build_log(const fs::path& home, const JobRecord& job, std::string_view path) {
  if (!path.starts_with('/')) return open_job_file(job.folder, path);
  // By its name alone: the home may have moved, and an upload may cite any path.
  const bool is_cited = job.failure && std::ranges::count(job.failure->evidence, path, &Citation::file) > 0;
  return is_cited ? report::open_below(home / "stacks/logs", fs::path(path).filename().native(), S_IFREG) : Fd();
}

std::map<std::string, std::string> cited_files(const fs::path& home, const JobRecord& job) {
  const auto last = static_cast<int>(job.attempts.size());
  std::set<std::string> names;
  const auto add = [&](const std::optional<Failure>& failure, int attempt) {
    if (!failure) return;
    for (const Citation& citation : failure->evidence)
      names.insert(attempt == last ? citation.file : (attempt_folder("..", attempt) / citation.file).native());
  };
  add(job.failure, last);
  for (const AttemptRecord& attempt : job.attempts) add(attempt.failure, attempt.number);
  for (const Citation& line : job.new_lines) names.insert(line.file);
  for (const Doubt& doubt : job.doubts) names.insert(doubt.file);
  for (const MetricRecord& each : job.metrics) {
    if (each.metric.source.line > 0) names.insert(each.metric.source.file);
  }
  std::map<std::string, std::string> paths;
  for (const std::string& name : names) {
    const std::string path = (attempt_folder("", last) / name).lexically_normal();
    if (!name.empty() && open_file_or_build_log(home, job, path)) paths[name] = path;
  }
  return paths;
}

Json folder_json(const fs::path& job_folder, std::string_view path) {
  Fd folder = report::open_below(job_folder, path, S_IFDIR);
  if (!folder) throw http::Refusal(404, fmt::format("the job has no folder \"{}\"; links are not followed", path));
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(folder.get()), closedir);
  if (!listing) throw_errno("list", path, errno);
  const int descriptor = folder.release();

  std::vector<FolderEntry> entries;
  bool complete = true;
  while (const dirent* entry = readdir(listing.get())) {
    struct stat facts{};
    if (!report::is_plain_name(entry->d_name) || fstatat(descriptor, entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
      continue;
    complete = entries.size() < kMostEntries;
    if (!complete) break;
    entries.push_back({entry->d_name, facts.st_mode & S_IFMT, facts.st_size});
  }
  std::ranges::sort(entries, [](const FolderEntry& left, const FolderEntry& right) {
    const bool left_is_folder = left.kind == S_IFDIR;
    return left_is_folder != (right.kind == S_IFDIR) ? left_is_folder
                                                     : strverscmp(left.name.c_str(), right.name.c_str()) < 0;
  });
  Json list = Json::array();
  for (const FolderEntry& entry : entries) {
    list.push_back({{"name", entry.name},
                    {"kind", kind_name(entry.kind)},
                    {"size", entry.kind == S_IFREG ? Json(entry.size) : Json()}});
  }
  return {{"folder", path}, {"entries", std::move(list)}, {"complete", complete}};
}

std::optional<std::string> link_that_leads_out(const fs::path& job_folder) {
  std::error_code error;
  if (fs::is_symlink(job_folder, error)) return ".";
  const fs::path root = fs::canonical(job_folder, error);
  if (error) return std::nullopt;
  FolderWalk walk(root, {.must_list = false});
  while (walk.next()) {
    std::error_code dangling;
    if (!walk.entry().is_symlink(dangling)) continue;
    const fs::path place = fs::canonical(walk.entry().path(), dangling);
    if (!dangling && !(place / "").native().starts_with((root / "").native())) return walk.name();
  }
  // A folder that cannot be listed may still be entered by name.
  return walk.unlisted().empty() ? std::nullopt : std::optional<std::string>("unreadable folder");
}

}  // namespace shakedown::service::views
