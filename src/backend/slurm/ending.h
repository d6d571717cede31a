// What the end of a Slurm job says about an attempt. A timeout, a preemption and a lost node all show exit code 0:0, so
// this goes by the state.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/failure.h"

namespace shakedown::backend::slurm {

struct Aftermath {
  std::string id;
  std::string state;  // empty if Slurm no longer knows
  bool we_stopped_it = false;
  bool began = false;              // its batch script did
  std::vector<std::string> nodes;  // empty unless all its tasks began
  std::vector<std::string> lost_nodes;
  std::vector<int> hosts_without_result;
  std::string log;  // what Slurm's own commands printed
};

std::optional<Failure> explain(const Aftermath& aftermath);

}  // namespace shakedown::backend::slurm
