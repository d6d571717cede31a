// What `stack build` prints.
#pragma once

#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "model/stack/prepared.h"
#include "report/terminal.h"

namespace shakedown::report {

struct BuiltStack {
  std::string name;
  std::string platform;
  std::vector<std::string> extras;
  PreparedStack prepared;
  fs::path lock_file;              // empty if the build failed
  std::optional<Packages> before;  // as the lock that it had until now, if any
};

std::string built_stacks_text(const std::vector<BuiltStack>& stacks, const Terminal& terminal);
Json built_stacks_json(const std::vector<BuiltStack>& stacks);

}  // namespace shakedown::report
