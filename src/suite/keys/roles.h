// The keys of a role. Those that a test has too are read as a test's, by resolving the role as a job of its own.
#pragma once

#include "base/yaml.h"
#include "model/job_spec.h"

namespace shakedown::suite {

// A role's `accelerator` that takes away the test's.
inline constexpr const char* kNoAccelerator = "none";

// Sets the name, and what no test has: `service`, `ready`, `port` and `needs`.
Role parse_role(const yaml::Entry& written);
// The test's settings with the role's laid over them.
yaml::Node settings_of_role(const yaml::Node& test, const yaml::Entry& role);
// Checks who waits for whom, and has each role that is no service wait for the services.
void order_roles(const yaml::Node& written, std::vector<Role>& roles);

}  // namespace shakedown::suite
