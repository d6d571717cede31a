// The variables of Shakedown's own environment that a job names as secret, and that other jobs must not inherit.
#pragma once

#include <set>
#include <string>

#include "model/job_spec.h"

namespace shakedown {

// Its own, its fixtures', and those that its stacks are built with.
inline std::set<std::string> secret_variables(const JobSpec& job) {
  std::set<std::string> names(job.work.secrets.begin(), job.work.secrets.end());
  const auto add = [&](const StackSpec& stack) {
    for (const std::string& name : build_secret_variables(stack)) names.insert(name);
  };
  for (const FixtureSpec& fixture : job.work.fixtures) names.insert(fixture.secrets.begin(), fixture.secrets.end());
  add(job.work.stack);
  for (const Role& role : job.roles) {
    if (role.stack) add(*role.stack);
  }
  return names;
}

}  // namespace shakedown
