#include "backend/slurm/submission.h"

#include <algorithm>

#include "backend/failures.h"
#include "backend/host_runner.h"
#include "backend/ownership.h"
#include "backend/roles.h"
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

// Adds the credentials that building the role's stack on a node needs.
protocol::AttemptSpec prepare_role(const Launch& role, const Context& context, EnvChanges& credentials) {
  const stack::PrepareOptions stack_options{context.home, context.cache};
  protocol::AttemptSpec spec = attempt_spec(role);
  spec.source = role.job.work.source;
  spec.shared = role.shared;
  if (builds_on_node(role.job)) {
    const stack::RemoteBuild build = stack::remote_build(role.job, stack_options);
    write_file(role.folder / name_for(role, kStackScriptName), build.script);
    spec.stack_folder = role.folder / name_for(role, kStackCopyName);
    for (const auto& [name, value] : build.secrets) credentials[name] = value;
  } else {
    spec.stack_folder = stack::lease(role.job.work.stack.lock, role.folder, stack_options);
  }
  return spec;
}

// Returns the credentials that building the stacks on a node needs.
EnvChanges write_files(const Launch& launch, const Context& context) {
  const BatchPlaces places = places_for(context);
  install_runners(places.runners);
  EnvChanges credentials;
  const std::vector<Launch> roles = role_launches(launch);
  std::vector<protocol::AttemptSpec> specs(roles.size());
  std::ranges::transform(roles, specs.begin(),
                         [&](const Launch& role) { return prepare_role(role, context, credentials); });
  for (protocol::AttemptSpec& spec : specs) {
    for (const auto& [name, value] : credentials) spec.unset.push_back(name);
  }
  write_attempt_specs(launch, specs);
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
  const std::string exclusion = "--exclude=" + join(nodes, ",");
  std::vector<std::string> avoiding;
  for (const std::string& word : command) {
    if (word == kNextPart) avoiding.push_back(exclusion);
    avoiding.push_back(word);
  }
  avoiding.push_back(exclusion);
  std::vector<std::string> trial = avoiding;
  trial.insert(trial.end(), {"--test-only", "--wrap=true"});
  if (call(trial).ok()) command = std::move(avoiding);
}

}  // namespace

BatchPlaces places_for(const Context& context) {
  static const std::string kRunnersName =
      sha256_hex(runner_program("x86_64").empty() ? runner_program("aarch64") : runner_program("x86_64")).substr(0, 16);
  return {context.home / "runner" / kRunnersName, context.home, context.cache / "remote"};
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
