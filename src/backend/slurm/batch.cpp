#include "backend/slurm/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "backend/ownership.h"
#include "backend/roles.h"
#include "base/escape.h"
#include "base/text.h"
#include "model/roles.h"
#include "stack/build/recipe.h"
#include "stack/image/reference.h"

namespace shakedown::backend::slurm {
namespace {

// A task begins once its node has imported the image, and Slurm may place task 0 on any node. So each task says where
// it is, and waits for all the others; only then do the runners, and their clocks, start. For any POSIX shell.
constexpr const char* kTaskScript = R"sh(runners=$0 folder=$1 hosts=$2 own=$(($3 + SLURM_PROCID)) port=$4 looks=0
: >"$folder/tasks/$own.$SLURMD_NODENAME" || exit
until set -- "$folder"/tasks/* && [ $# -ge "$hosts" ]; do
  if [ $((looks += 1)) -lt 100 ]; then sleep 0.05; else sleep 1; fi
done
node_of() { set -- "$folder/tasks/$1".* && set -- "${1##*/}" && echo "${1#*.}"; }
if [ $own = 0 ]; then
  host=0
  while [ $host -lt "$hosts" ]; do node_of $host && host=$((host + 1)); done >"$folder/nodes.new"
  mv "$folder/nodes.new" "$folder/nodes" || exit
fi
exec "$runners/$(uname -m)/shakedown-host" run "$folder" $own "$(node_of 0):$port")sh";

std::vector<std::string> task_options(const JobSpec& job) {
  std::vector<std::string> options = {fmt::format("--nodes={}", job.where.total_hosts()),
                                      fmt::format("--ntasks={}", job.where.total_hosts()), "--ntasks-per-node=1"};
  // Since 22.05 srun does not inherit this from sbatch.
  if (job.where.resources.cpu)
    options.push_back(fmt::format("--cpus-per-task={:.0f}", std::ceil(*job.where.resources.cpu)));
  return options;
}

// Only the backfill scheduler starts such a job, so it is made only where the target asks for it.
bool is_heterogeneous(const JobSpec& job) {
  const auto has_own_nodes = [&](const Role& role) { return job.where.target.slurm->role_nodes.contains(role.name); };
  return job.roles.size() > 1 && std::ranges::any_of(job.roles, has_own_nodes);
}

// Where roles share one allocation, each node must be fit for the most demanding.
JobSpec most_demanding(JobSpec job) {
  for (const Role& role : job.roles) {
    job.where.resources.cpu = std::max(job.where.resources.cpu, role.resources.cpu);
    job.where.resources.memory = std::max(job.where.resources.memory, role.resources.memory);
  }
  return job;
}

// For one role, or a job without any.
std::vector<std::string> srun_command(const Launch& launch, const BatchPlaces& places, const JobSpec& whole) {
  const SlurmSettings& slurm = *launch.job.where.target.slurm;
  // A runner exits 0 however the workload ends, so a bad exit is the loss of a runner.
  std::vector<std::string> words = {"srun", "--kill-on-bad-exit=1", "--cpu-bind=none", "--mpi=none", "--export=ALL"};
  for (std::string& option : task_options(launch.job)) words.push_back(std::move(option));
  if (!launch.cast.roles.empty()) {
    words.push_back(is_heterogeneous(whole) ? fmt::format("--het-group={}", launch.cast.role)
                                            : fmt::format("--relative={}", launch.cast.first_host));
  }
  const std::string& image = launch.image.empty() ? launch.job.work.stack.image : launch.image;
  if (!image.empty()) {
    std::vector<std::string> mounts;
    for (const std::string& folder : {launch.job.work.source, places.home.string()})
      mounts.push_back(fmt::format("{0}:{0}", folder));
    mounts.insert(mounts.end(), slurm.mounts.begin(), slurm.mounts.end());
    words.insert(words.end(), {"--container-image=" + pyxis_image(image), "--container-mounts=" + join(mounts, ",")});
  }
  words.insert(words.end(), slurm.srun_options.begin(), slurm.srun_options.end());
  words.insert(words.end(), {"/bin/sh", "-c", kTaskScript, places.runners, launch.folder,
                             std::to_string(whole.where.total_hosts()), std::to_string(launch.cast.first_host)});
  return words;
}

std::vector<std::string> options_of_part(const JobSpec& job, std::chrono::minutes spare) {
  const SlurmSettings& slurm = *job.where.target.slurm;
  std::vector<std::string> options = task_options(job);
  for (const auto& [option, value] : {std::pair("--partition=", slurm.partition),
                                      {"--account=", slurm.account},
                                      {"--qos=", slurm.qos},
                                      {"--reservation=", slurm.reservation},
                                      {"--constraint=", slurm.constraint},
                                      {"--gres=gpu:", slurm.gpus}}) {
    if (!value.empty()) options.push_back(option + value);
  }
  if (slurm.exclusive) options.emplace_back("--exclusive");
  if (job.where.resources.memory)
    options.push_back(fmt::format("--mem={}M", (*job.where.resources.memory + (1 << 20) - 1) >> 20));
  if (job.checks.timeout)
    options.push_back(
        fmt::format("--time={}", (std::chrono::ceil<std::chrono::minutes>(*job.checks.timeout) + spare).count()));
  options.insert(options.end(), slurm.options.begin(), slurm.options.end());
  return options;
}

}  // namespace

Duration owner_timeout_of(const JobSpec& job) {
  return job.where.target.slurm->owner_timeout.value_or(kUsualOwnerTimeout);
}

bool builds_on_node(const JobSpec& job) {
  const std::string& platform = job.where.target.platform;
  return !job.work.stack.lock.empty() && !job.work.stack.has_image() && !platform.empty() &&
         platform != stack::native_platform();
}

std::vector<std::string> request_options(const JobSpec& job, const std::vector<std::string>& for_each_part) {
  const auto is_slow_to_start = [](const JobSpec& role) { return role.work.stack.has_image() || builds_on_node(role); };
  const std::vector<JobSpec> roles = role_jobs(job);
  // The host runner enforces `timeout`. Slurm's own limit is for the scheduler, and as a last resort.
  // It also covers importing an image or building a stack.
  const std::chrono::minutes spare(std::ranges::any_of(roles, is_slow_to_start) ? 32 : 2);
  std::vector<std::string> options;
  for (const JobSpec& part : is_heterogeneous(job) || roles.size() == 1 ? roles : std::vector{most_demanding(job)}) {
    if (!options.empty()) options.emplace_back(kNextPart);
    std::ranges::copy(for_each_part, std::back_inserter(options));
    std::ranges::move(options_of_part(part, spare), std::back_inserter(options));
  }
  return options;
}

std::vector<std::string> sbatch_options(const Launch& launch, const std::string& comment) {
  // Requeueing would run the attempt again behind the engine's back. The script opens its own log, since Slurm
  // would expand "%" in the path.
  return request_options(launch.job, {"--parsable", "--no-requeue", "--export=ALL", "--job-name=" + launch.resource,
                                      "--comment=" + comment, "--chdir=/", "--output=/dev/null"});
}

std::string batch_script(const Launch& launch, const BatchPlaces& places) {
  const int64_t limit = std::chrono::ceil<std::chrono::seconds>(owner_timeout_of(launch.job)).count();
  std::string script = fmt::format(R"sh(#!/bin/bash
set -e
cd {}
# An attempt that was submitted twice runs once.
ln -s "$SLURM_JOB_ID" slurm.id
exec >>{} 2>&1
mkdir tasks
# Both times are by the file system's clock. The watcher ends with the job, which holds its pipe.
end_if_forsaken() {{
  touch slurm.now && (($(stat -c %Y slurm.now) - $(stat -c %Y {owner}) > {limit})) || return 0
  echo '{forsaken}'
  scancel "$SLURM_JOB_ID"
  exit 1
}}
end_if_forsaken
exec 9> >(while read -rt {gap} || (($? > 128)); do end_if_forsaken; done)
)sh",
                                   shell_quote(launch.folder.native()), kLogName, fmt::arg("owner", kOwnerName),
                                   fmt::arg("forsaken", kForsakenText), fmt::arg("limit", limit),
                                   fmt::arg("gap", std::max<int64_t>(1, limit / kSignsOfLife)));
  const std::vector<Launch> roles = role_launches(launch);
  for (const Launch& role : roles) {
    if (!builds_on_node(role.job)) continue;
    const std::vector<std::string> build = {"bash", name_for(role, kStackScriptName), places.stack_cache,
                                            launch.job.work.source, launch.folder / name_for(role, kStackCopyName)};
    script += fmt::format("{0} >{1} 2>&1\nrm {1}\n", shell_join(build), name_for(role, kStackLogName));
  }
  const auto srun = [&](const Launch& role) {
    return shell_join(srun_command(role, places, launch.job)) + " $((20000 + SLURM_JOB_ID % 10000))";
  };
  if (roles.size() == 1) return script + fmt::format("exec {}\n", srun(roles[0]));
  for (const Launch& role : roles) script += fmt::format("{} &\n", srun(role));
  // The first step that loses a runner ends the job.
  return script + fmt::format("for _ in {{1..{}}}; do wait -n || exit $(($? == 127 ? 0 : $?)); done\n", roles.size());
}

std::string name_for(const Launch& role, const char* name) {
  return role.cast.role == 0 ? name : fmt::format("role-{}-{}", role.cast.role, name);
}

std::string pyxis_image(std::string_view image) {
  const std::string digest = stack::image_digest(image);
  std::string name = digest.empty() ? std::string(image) : stack::image_repository(image) + ":" + digest;
  if (name.starts_with("docker.io/")) return name.substr(name.find('/') + 1);
  if (stack::names_a_registry(image)) name[name.find('/')] = '#';
  return name;
}

}  // namespace shakedown::backend::slurm
