// What all back ends do to hand an attempt to the host runner.
#pragma once

#include <string_view>

#include "backend/backend.h"

namespace shakedown::backend {

// The static program for an architecture as `uname -m` names it; empty if this build has none.
std::string_view runner_program(std::string_view architecture);
// This machine's, written below `folder` under a name that follows its content, unless it is there.
fs::path install_runner(const fs::path& folder);

// All but the places that depend on the back end: source, shared, stack_folder and coordinator.
protocol::AttemptSpec attempt_spec(const Launch& launch);

// For hosts that all see the attempt's folder; one for each of role_launches(). attempt.json is written last.
void write_attempt_specs(const Launch& launch, const std::vector<protocol::AttemptSpec>& of_roles);

// What each host runs, as lines of YAML for a manifest.
std::string describe_scripts(const Launch& launch);

// Of a host's log in the attempt's folder; 0 while there is none.
uintmax_t log_size(const Launch& launch, int host);

// Rejects a job whose secrets are not in this process's environment.
void require_secrets(const JobSpec& job);

}  // namespace shakedown::backend
