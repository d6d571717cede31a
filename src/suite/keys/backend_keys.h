// The keys that each back end adds to a target. Each table is in a file named after its back end.
#pragma once

#include <span>
#include <string_view>

#include "model/job_spec.h"
#include "suite/keys/fields.h"

namespace shakedown::suite {

struct BackendKeys {
  std::string_view name;
  std::span<const Key<JobSpec>> keys;
  // Checks the keys together, and fills in defaults.
  void (*finish)(const yaml::Entry& target, JobSpec& job) = nullptr;
  std::span<const Key<JobSpec>> borrowed_keys;  // another back end's
};

BackendKeys gcp_keys();
BackendKeys kubernetes_keys();
BackendKeys slurm_keys();
BackendKeys ssh_keys();

// What all targets have whose hosts are reached by ssh.
std::span<const Key<JobSpec>> link_keys();
void finish_link(const yaml::Entry& target, JobSpec& job);
// A file of this machine: absolute, or starting with "~/".
std::string read_own_file(const Field& field, const JobSpec& job);

}  // namespace shakedown::suite
