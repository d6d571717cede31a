// What is submitted to Slurm for an attempt: sbatch's options and the batch script.
#pragma once

#include <string>
#include <vector>

#include "backend/backend.h"

namespace shakedown::backend::slurm {

// In the attempt's folder.
inline constexpr const char* kScriptName = "batch.sh";
inline constexpr const char* kLogName = "slurm.log";
inline constexpr const char* kNodesName = "nodes";  // one a line in the order of the hosts, once all tasks have begun
inline constexpr const char* kOwnerName = "owner.alive";  // written again and again while a process owns the attempt
inline constexpr const char* kStackScriptName = "stack.sh";
inline constexpr const char* kStackLogName = "stack.log";  // left only if that script failed
inline constexpr const char* kStackCopyName = "stack";

// In the log of a job that ended itself.
inline constexpr const char* kForsakenText =
    "shakedown: error: nothing has looked after this job for its owner_timeout";

struct BatchPlaces {
  fs::path runners;  // holds ARCHITECTURE/shakedown-host
  fs::path home;
  fs::path stack_cache;  // where the first node builds a stack that is not built already
};

Duration owner_timeout_of(const JobSpec& job);
// Among sbatch's options, it starts the next component of a heterogeneous job.
inline constexpr const char* kNextPart = ":";
// What the job asks of the cluster.
std::vector<std::string> request_options(const JobSpec& job, const std::vector<std::string>& for_each_part = {});
// Those, and what names the attempt.
std::vector<std::string> sbatch_options(const Launch& launch, const std::string& comment);
std::string batch_script(const Launch& launch, const BatchPlaces& places);

// The name of a role's own stack script, log or copy.
std::string name_for(const Launch& role, const char* name);
// Whether the job's first node builds its stack.
bool builds_on_node(const JobSpec& job);
// As Enroot 3 and 4 both take it: REGISTRY#REPOSITORY:DIGEST.
std::string pyxis_image(std::string_view image);

}  // namespace shakedown::backend::slurm
