// The environment that each process of a job starts with. Every back end gets the same variables from here.
#pragma once

#include <string>
#include <string_view>

#include "protocol/attempt.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

struct HostPlace {
  int host = 0;  // in the whole job
  std::string output;
  int gpus = 0;  // that this machine has
};

Variables inherited_variables();

// `inherited`, the stack and the suite's `env`: what is the same for all of a host's processes.
Variables host_variables(Variables inherited, const AttemptSpec& spec);
// Adds the position, and what lets JAX, MaxText and torchrun find their peers, unless the suite has set or unset it.
Variables process_variables(Variables host, const AttemptSpec& spec, const HostPlace& place, int local_rank);

// The suite's variables and those that matter to accelerators; not those that differ for every attempt.
Variables worth_recording(const Variables& variables, const AttemptSpec& spec);

// The first program of this name on the PATH of `variables`, or nothing.
std::string find_on_path(const std::string& name, const Variables& variables);

}  // namespace shakedown::runner
