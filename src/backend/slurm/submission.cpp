#include "backend/slurm/submission.h"

#include "backend/failures.h"
#include "backend/host_runner.h"
#include "backend/ownership.h"
#include "backend/slurm/controller.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "stack/build/remote.h"

namespace shakedown::backend::slurm {
namespace {

void install_runners(const fs::path& folder) {
  for (const char* architecture : {"x86_64", "aarch64"}) {
    const fs::path file = folder / architecture / "shakedown-host";
    if (runner_program(architecture).empty() || fs::exists(file)) continue;
    make_folders(file.parent_path());
    write_file(file, runner_program(architecture), 0777);
  }
}

// Returns the credentials that building the stack on a node needs.
EnvChanges write_files(const Launch& launch, const Context& context) {
  const BatchPlaces places = places_for(launch.job, context);
  const stack::PrepareOptions stack_options{context.home, context.cache};
  install_runners(places.runners);
  protocol::AttemptSpec spec = attempt_spec(launch);
  spec.source = launch.job.work.source;
  spec.shared = launch.shared;
  EnvChanges credentials;
  if (!places.stack_cache.empty()) {
    const stack::RemoteBuild build = stack::remote_build(launch.job, stack_options);
    write_file(launch.folder / kStackScriptName, build.script);
    spec.stack_folder = launch.folder / kStackCopyName;
    for (const auto& [name, value] : build.secrets) {
      credentials[name] = value;
      spec.unset.push_back(name);
    }
  } else if (!launch.job.work.stack.lock.empty()) {
    spec.stack_folder = stack::lease(launch.job.work.stack.lock, launch.folder, stack_options);
  }
  write_file(launch.folder / protocol::kSpecName, protocol::encode(spec));
  write_file(launch.folder / kOwnerName, "");
  write_file(launch.folder / kScriptName, batch_script(launch, places));
  return credentials;
}

// Blamed nodes are avoided unless the job could not run without them.
void avoid_blamed_nodes(const Launch& launch, std::vector<std::string>& command) {
  std::vector<std::string> nodes = launch.avoid;
  std::erase(nodes, "");
  if (nodes.empty()) return;
  for (const std::string& option : command) {
    if (option.starts_with("--exclude=")) nodes.push_back(option.substr(option.find('=') + 1));
  }
  std::vector<std::string> trial = command;
  trial.insert(trial.end(), {"--exclude=" + join(nodes, ","), "--test-only", "--wrap=true"});
  if (call(trial).ok()) command.push_back(trial[command.size()]);
}

}  // namespace

BatchPlaces places_for(const JobSpec& job, const Context& context) {
  static const std::string kRunnersName =
      sha256_hex(runner_program("x86_64").empty() ? runner_program("aarch64") : runner_program("x86_64")).substr(0, 16);
  return {context.home / "runner" / kRunnersName, context.home,
          builds_on_node(job) ? context.cache / "remote" : fs::path()};
}

Submission submit_attempt(const Launch& launch, const Context& context) {
  std::vector<std::string> command;
  EnvChanges credentials;
  try {
    credentials = write_files(launch, context);
    command = sbatch_options(launch, ownership_comment(owner_id(context.home), expiry_of(launch.job, current_time())));
  } catch (const std::runtime_error& error) {
    return {.refused = not_made_ready(error.what())};
  }
  command.insert(command.begin(), "sbatch");
  avoid_blamed_nodes(launch, command);
  command.push_back(launch.folder / kScriptName);
  const ProgramResult answer = call(command, credentials);
  const auto lines = split_lines(answer.out);
  if (answer.ok() && !lines.empty()) return {std::string(split(lines.back(), ';')[0])};
  if (answer.ok() || is_passing_trouble(answer)) return {.trouble = complaint_of(answer)};
  const bool no_room = contains(answer.err, "not available") || contains(answer.err, "are busy");
  return {.refused =
              failure_here(no_room ? Cause::capacity : Cause::bad_config,
                           "Slurm refused the job. `shakedown doctor` checks the target.", complaint_of(answer))};
}

std::string ownership_comment(const std::string& owner, Time expiry) {
  return fmt::format("shakedown:{}:{}", owner, expiry.time_since_epoch() / std::chrono::seconds(1));
}

bool has_expired(std::string_view comment, const std::string& owner, Time now) {
  const auto fields = split(comment, ':');
  if (fields.size() != 3 || fields[0] != "shakedown" || fields[1] != owner) return false;
  const auto expiry = parse_int(fields[2]);
  return expiry && *expiry < now.time_since_epoch() / std::chrono::seconds(1);
}

}  // namespace shakedown::backend::slurm
