// What building a stack reads, as far as its text shows. It errs on the side of too much.
#pragma once

#include <set>

#include "base/files.h"
#include "model/stack_spec.h"

namespace shakedown::app {

struct StackInputs {
  std::set<fs::path> paths;  // files and folders, relative to the suite's folder
  bool has_credentials = false;
};

// `folder` is the suite's.
StackInputs inputs_of(const StackSpec& stack, const fs::path& folder);

}  // namespace shakedown::app
