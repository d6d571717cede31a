#include "backend/transfer/shared.h"

#include <map>
#include <mutex>
#include <set>

#include "backend/ownership.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "base/walk.h"

namespace shakedown::backend {
namespace {

constexpr const char* kBorrowedPlace = "shared-place";
constexpr const char* kBucketBefore = "bucket-before";
constexpr std::string_view kNotListed = "not listed: ";

std::string place_name(const fs::path& job_folder) {
  return job_folder.parent_path().filename().native() + "-" + job_folder.filename().native();
}

constexpr int kNoSuchFolder = 3;

// Why this machine cannot read the bucket; empty if it can. A run asks once for each job, so the answer is kept a
// while.
std::string bucket_problem(const std::string& shared) {
  static std::mutex mutex;
  static std::map<std::string, std::pair<Time, std::string>> known;
  const std::scoped_lock lock(mutex);
  auto& [when, problem] = known[shared];
  if (current_time() - when < std::chrono::seconds(30)) return problem;
  // A prefix with no object is empty, so only the bucket itself can be missing.
  const std::string nothing = rclone_path(shared + (shared.ends_with('/') ? "" : "/") + "shakedown-check");
  const ProgramResult listed = run_program(rclone_program({"lsf", "--retries=1", "--low-level-retries=4", nothing}),
                                           {.timeout = std::chrono::minutes(1)});
  const auto lines = split_lines(trim(listed.err));
  when = current_time();
  if (listed.ok()) return problem = "";
  if (listed.status == kNoSuchFolder) return problem = "there is no such bucket; correct its name";
  return problem = fmt::format("{}; {}", lines.empty() ? "no answer" : printable_line(lines.back(), 600),
                               shared.starts_with("gs://")
                                   ? "rclone needs Application Default Credentials that may read it: run `gcloud auth "
                                     "application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS"
                                   : "rclone needs AWS credentials that may read it, and the bucket's AWS_REGION");
}

std::vector<std::string> rclone_list(std::string_view url, std::vector<std::string> options) {
  options.insert(options.begin(), {"lsf", rclone_path(url)});
  const std::string listed = call_rclone(std::move(options));
  const auto lines = split_lines(listed);
  return {lines.begin(), lines.end()};
}

// A line of JSON for each object, which changes when the object is written again.
std::vector<std::string> describe_objects(std::string_view url) {
  const std::string listed = call_rclone(
      {"lsjson", "--recursive", "--files-only", "--hash", "--no-mimetype", "--use-server-modtime", rclone_path(url)});
  std::vector<std::string> objects;
  for (const std::string_view line : split_lines(listed)) {
    if (line.starts_with('{')) objects.emplace_back(line.substr(0, line.rfind('}') + 1));
  }
  return objects;
}

}  // namespace

// rclone takes the credentials that the cloud's own tools would find, and its RCLONE_ variables. A login is
// often for objects alone, and a bucket with uniform access refuses the ACL that rclone would otherwise set.
std::string rclone_path(std::string_view url) {
  const std::string rest(url.substr(url.find("://") + 3));
  return fmt::format(":{},env_auth,no_check_bucket:{}", url.starts_with("gs://") ? "gcs,bucket_policy_only" : "s3",
                     rest);
}

Program rclone_program(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"rclone", "--quiet"});
  Program program{std::move(arguments)};
  const auto endpoint = get_env("AWS_ENDPOINT_URL");
  if (endpoint && !get_env("RCLONE_S3_ENDPOINT")) program.env["RCLONE_S3_ENDPOINT"] = endpoint;
  return program;
}

std::string call_rclone(std::vector<std::string> arguments, std::string input) {
  ProgramResult result = run_program(rclone_program(std::move(arguments)), {.input = std::move(input)});
  if (!result.ok() && result.status != kNoSuchFolder) throw SystemError(fmt::format("rclone: {}", trim(result.err)));
  return std::move(result.out);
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
  if (target.shared.empty() && !job.work.interrupts.empty() && job.work.recovery == Recovery::new_attempt) {
    reject(R"(test "{}" has "interrupt", which needs a place for checkpoints; give target "{}" a "shared")", job.test,
           target.name);
  }
  if (!is_bucket(target.shared)) return;
  if (!find_program("rclone")) reject("target \"{}\" needs rclone to read {}; install it", target.name, target.shared);
  if (const std::string problem = bucket_problem(target.shared); !problem.empty())
    reject("target \"{}\" cannot read {}: {}", target.name, target.shared, problem);
}

void note_earlier_copies(const Launch& launch, const std::vector<std::string>& present) {
  if (!launch.follows_an_attempt) return;
  const std::set<std::string> own(present.begin(), present.end());
  std::string earlier;
  for (FolderWalk walk(launch.shared, {.must_list = false}); walk.next();) {
    if (!own.contains(walk.name())) earlier.append(walk.name()).push_back('\0');
  }
  write_file(launch.folder / protocol::kEarlierCopiesName, earlier);
}

void note_bucket(const std::string& url, const Launch& launch) {
  const fs::path file = launch.folder / kBucketBefore;
  if (!is_bucket(url) || !launch.follows_an_attempt || fs::exists(file)) return;
  try {
    write_file(file, join(describe_objects(url), "\n"));
  } catch (const SystemError& error) {
    write_file(file, fmt::format("{}{}", kNotListed, error.what()));
  }
}

void collect_bucket(const std::string& url, const Launch& launch) {
  const std::string before = read_file_if_exists(launch.folder / kBucketBefore).value_or("");
  if (before.starts_with(kNotListed)) throw SystemError("before the attempt, the bucket was " + before);
  const auto lines = split_lines(before);
  const std::set<std::string_view> earlier(lines.begin(), lines.end());
  std::vector<std::string> names;
  std::set<std::string> unchanged;
  for (const std::string& object : describe_objects(url)) {
    names.push_back(parse_json(object, "rclone's listing").value("Path", ""));
    if (earlier.contains(object)) unchanged.insert(names.back());
  }
  names = choose_files(std::move(names), launch.job.checks.collect, JobFolder::shared);
  std::erase_if(names, [&](const std::string& name) { return unchanged.contains(name); });
  note_earlier_copies(launch, names);
  if (names.empty()) return;
  call_rclone(
      {"copy", "--no-traverse", "--ignore-times", "--files-from-raw=-", rclone_path(url), fs::absolute(launch.shared)},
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
