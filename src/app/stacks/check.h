// Finds what will break in a stack, a folder or an image.
#pragma once

#include "app/plans.h"
#include "model/stack/findings.h"

namespace shakedown::app {

struct StackCheckRequest {
  std::string subject;
  Selection selection;
  std::string root;
  std::vector<std::string> waivers;
  std::vector<std::string> rules;
  bool other_hosts = false;
};

StackCheckResult check_stack_subject(const StackCheckRequest& request, const Caller& caller);

}  // namespace shakedown::app
