#include "backend/slurm/batch.h"

#include <fmt/core.h>

#include <cmath>

#include "base/escape.h"
#include "base/text.h"
#include "stack/image/reference.h"

namespace shakedown::backend::slurm {
namespace {

std::vector<std::string> task_options(const JobSpec& job) {
  std::vector<std::string> options = {fmt::format("--nodes={}", job.where.total_hosts()),
                                      fmt::format("--ntasks={}", job.where.total_hosts()), "--ntasks-per-node=1"};
  // Since 22.05 srun does not inherit this from sbatch.
  if (job.where.resources.cpu)
    options.push_back(fmt::format("--cpus-per-task={:.0f}", std::ceil(*job.where.resources.cpu)));
  return options;
}

std::vector<std::string> srun_command(const Launch& launch, const BatchPlaces& places) {
  const SlurmSettings& slurm = *launch.job.where.target.slurm;
  // A runner exits 0 however the workload ends, so a bad exit is the loss of a runner.
  std::vector<std::string> words = {"srun", "--kill-on-bad-exit=1", "--cpu-bind=none", "--mpi=none", "--export=ALL"};
  for (std::string& option : task_options(launch.job)) words.push_back(std::move(option));
  const std::string& image = launch.image.empty() ? launch.job.work.stack.image : launch.image;
  if (!image.empty()) {
    std::vector<std::string> mounts;
    for (const std::string& folder : {launch.job.work.source, places.home.string()})
      mounts.push_back(fmt::format("{0}:{0}", folder));
    mounts.insert(mounts.end(), slurm.mounts.begin(), slurm.mounts.end());
    words.insert(words.end(), {"--container-image=" + pyxis_image(image), "--container-mounts=" + join(mounts, ",")});
  }
  words.insert(words.end(), slurm.srun_options.begin(), slurm.srun_options.end());
  words.insert(words.end(),
               {"/bin/sh", "-c", R"sh(exec "$0/$(uname -m)/shakedown-host" run "$1" "$SLURM_PROCID" "$2")sh",
                places.runners, launch.folder});
  return words;
}

}  // namespace

std::vector<std::string> request_options(const JobSpec& job) {
  // The host runner enforces `timeout`. Slurm's own limit is for the scheduler, and as a last resort.
  constexpr std::chrono::minutes kSpare(2);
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
        fmt::format("--time={}", (std::chrono::ceil<std::chrono::minutes>(*job.checks.timeout) + kSpare).count()));
  options.insert(options.end(), slurm.options.begin(), slurm.options.end());
  return options;
}

std::vector<std::string> sbatch_options(const Launch& launch, const std::string& comment) {
  // Requeueing would run the attempt again behind the engine's back. The script opens its own log, since Slurm
  // would expand "%" in the path.
  std::vector<std::string> options = {
      "--parsable",           "--no-requeue", "--export=ALL",      "--job-name=" + launch.resource,
      "--comment=" + comment, "--chdir=/",    "--output=/dev/null"};
  for (std::string& option : request_options(launch.job)) options.push_back(std::move(option));
  return options;
}

std::string batch_script(const Launch& launch, const BatchPlaces& places) {
  std::string script = fmt::format(R"sh(#!/bin/bash
set -e
cd {}
# An attempt that was submitted twice runs once.
ln -s "$SLURM_JOB_ID" slurm.id
exec >>{} 2>&1
scontrol show hostnames "$SLURM_JOB_NODELIST" >{nodes}.new
mv {nodes}.new {nodes}
)sh",
                                   shell_quote(launch.folder.native()), kLogName, fmt::arg("nodes", kNodesName));
  if (!places.stack_cache.empty()) {
    script += fmt::format("{} >{log} 2>&1\nrm {log}\n",
                          shell_join(std::vector<std::string>{"bash", kStackScriptName, places.stack_cache,
                                                              launch.job.work.source, launch.folder / kStackCopyName}),
                          fmt::arg("log", kStackLogName));
  }
  return script + fmt::format("exec {} \"$(head -n 1 {}):$((20000 + SLURM_JOB_ID % 10000))\"\n",
                              shell_join(srun_command(launch, places)), kNodesName);
}

std::string pyxis_image(std::string_view image) {
  const std::string digest = stack::image_digest(image);
  std::string name = digest.empty() ? std::string(image) : stack::image_repository(image) + ":" + digest;
  if (name.starts_with("docker.io/")) return name.substr(name.find('/') + 1);
  if (stack::names_a_registry(image)) name[name.find('/')] = '#';
  return name;
}

}  // namespace shakedown::backend::slurm
