#include "backend/transfer/shared.h"

#include "backend/ownership.h"
#include "base/error.h"
#include "base/process.h"
#include "base/text.h"

namespace shakedown::backend {
namespace {

constexpr const char* kBorrowedPlace = "shared-place";

std::string place_name(const fs::path& job_folder) {
  return job_folder.parent_path().filename().native() + "-" + job_folder.filename().native();
}

std::string call_rclone(std::vector<std::string> arguments, std::string input = "") {
  constexpr int kNoSuchFolder = 3;
  arguments.insert(arguments.begin(), {"rclone", "--quiet"});
  Program program{std::move(arguments)};
  const auto endpoint = get_env("AWS_ENDPOINT_URL");
  if (endpoint && !get_env("RCLONE_S3_ENDPOINT")) program.env["RCLONE_S3_ENDPOINT"] = endpoint;
  ProgramResult result = run_program(program, {.input = std::move(input)});
  if (!result.ok() && result.status != kNoSuchFolder) throw SystemError(fmt::format("rclone: {}", trim(result.err)));
  return std::move(result.out);
}

std::vector<std::string> rclone_list(std::string_view url, std::vector<std::string> options) {
  options.insert(options.begin(), {"lsf", rclone_path(url)});
  const std::string listed = call_rclone(std::move(options));
  const auto lines = split_lines(listed);
  return {lines.begin(), lines.end()};
}

}  // namespace

// rclone takes the credentials that the cloud's own tools would find, and its RCLONE_ variables. A login is
// often for objects alone, and a bucket with uniform access refuses the ACL that rclone would otherwise set.
std::string rclone_path(std::string_view url) {
  const std::string rest(url.substr(url.find("://") + 3));
  return fmt::format(":{},env_auth,no_check_bucket:{}", url.starts_with("gs://") ? "gcs,bucket_policy_only" : "s3",
                     rest);
}

bool is_bucket(std::string_view shared) { return shared.starts_with("gs://") || shared.starts_with("s3://"); }

std::string shared_root(std::string_view shared, const fs::path& home) {
  while (shared.ends_with('/')) shared.remove_suffix(1);
  return fmt::format("{}/shakedown-{}", shared, owner_id(home));
}

std::string shared_below(std::string_view shared, const fs::path& home, const fs::path& local_folder) {
  if (shared.empty()) return "";
  const fs::path job = local_folder.parent_path();
  return shared_root(shared, home) + "/" + read_file_if_exists(job / kBorrowedPlace).value_or(place_name(job));
}

void borrow_shared_place(const fs::path& job_folder, const fs::path& owner_folder) {
  make_folders(job_folder);
  write_file(job_folder / kBorrowedPlace, place_name(owner_folder));
}

bool is_given_up(std::string_view name, const fs::path& home) {
  const auto numbers = split(name, '-');
  return numbers.size() == 2 && parse_int(numbers[0]) && parse_int(numbers[1]) &&
         !fs::exists(home / "runs" / numbers[0] / numbers[1] / "shared");
}

void require_shared(const JobSpec& job) {
  const TargetSpec& target = job.where.target;
  if (target.shared.empty() && job.work.interrupt) {
    reject(R"(test "{}" has "interrupt", which needs a place for checkpoints; give target "{}" a "shared")", job.test,
           target.name);
  }
  if (is_bucket(target.shared) && !find_program("rclone"))
    reject("target \"{}\" needs rclone to read {}; install it", target.name, target.shared);
}

void collect_bucket(const std::string& url, const Launch& launch) {
  std::vector<std::string> names =
      choose_files(rclone_list(url, {"--recursive", "--files-only"}), launch.job.checks.collect, JobFolder::shared);
  if (names.empty()) return;
  // The copies keep their times, by which the earlier attempts' files are told apart.
  call_rclone({"copy", "--no-traverse", "--files-from-raw=-", rclone_path(url), fs::absolute(launch.shared)},
              join(names, "\n") + "\n");
}

std::vector<std::string> sweep_bucket(std::string_view shared, const fs::path& home, bool dry_run) {
  const std::string root = shared_root(shared, home);
  std::vector<std::string> removed;
  for (const std::string& name : rclone_list(root, {"--dirs-only", "--dir-slash=false"})) {
    if (!is_given_up(name, home)) continue;
    removed.push_back(fmt::format("{}/{}", root, name));
    if (!dry_run) call_rclone({"purge", rclone_path(removed.back())});
  }
  return removed;
}

}  // namespace shakedown::backend
