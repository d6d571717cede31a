#include "engine/expected_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "backend/failures.h"
#include "backend/transfer/shared.h"
#include "base/error.h"
#include "base/text.h"
#include "base/walk.h"

namespace shakedown::engine {
namespace {

std::vector<std::string> files_in_shared(const backend::Launch& launch) {
  std::vector<std::string> names;
  const TargetSpec& target = launch.job.where.target;
  if (target.can().sees_the_home) {
    for (FolderWalk walk(launch.shared, {.must_list = false}); walk.next();) {
      if (std::error_code gone; walk.entry().is_regular_file(gone)) names.push_back(walk.name());
    }
    return names;
  }
  const fs::path home =
      launch.shared.parent_path().parent_path().parent_path().parent_path();  // of runs/RUN/JOB/shared
  const std::string url = backend::shared_below(target.shared, home, launch.shared);
  const std::string listed = backend::call_rclone({"lsf", "--recursive", "--files-only", backend::rclone_path(url)});
  const auto lines = split_lines(listed);
  return {lines.begin(), lines.end()};
}

}  // namespace

std::optional<Failure> check_expected_files(const backend::Launch& launch) {
  constexpr size_t kMostCitedGlobs = 5;
  const std::vector<std::string>& globs = launch.job.checks.expect_files;
  if (globs.empty()) return std::nullopt;
  std::vector<std::string> names;
  try {
    names = files_in_shared(launch);
  } catch (const SystemError& error) {
    return backend::failure_here(Cause::storage, "The shared folder could not be listed for `expect_files`.",
                                 error.what());
  }
  Failure failure{.cause = Cause::expectation};
  size_t missing = 0;
  for (const std::string& glob : globs) {
    const std::string below = glob + (glob.ends_with('/') ? "*" : "/*");
    const auto matches = [&](const std::string& name) { return glob_matches(glob, name) || glob_matches(below, name); };
    if (std::ranges::any_of(names, matches) || ++missing > kMostCitedGlobs) continue;
    failure.evidence.push_back({"", 0, fmt::format("no file at {}", glob)});
  }
  failure.hint = fmt::format("The shared folder, which holds {}, lacks {} of the {} in `expect_files`.",
                             count_of(names.size(), "file"), missing, count_of(globs.size(), "path"));
  return missing > 0 ? std::optional(failure) : std::nullopt;
}

}  // namespace shakedown::engine
