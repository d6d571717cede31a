// The parts of the stack check, and what they share.
#pragma once

#include <fmt/core.h>

#include "stack/check/check.h"
#include "stack/check/inventory.h"
#include "stack/check/rules.h"
#include "stack/elf/loader.h"

namespace shakedown::stack {

struct CheckContext {
  RootFs& files;
  Loader& loader;
  const Inventory& inventory;
  const CheckRules& rules;
  const CheckOptions& options;
  MarkerValues markers;
  StackCheckResult result{};

  void add(bool definite, StackFinding finding) {
    (definite ? result.problems : result.warnings).push_back(std::move(finding));
  }
  // One about a package as a whole, which points to its metadata.
  void add(bool definite, const char* rule, Cause cause, const InstalledPackage& package, std::string summary,
           std::vector<std::string> details = {}) {
    add(definite, {rule, cause, package.name, package.metadata, "", std::move(summary), std::move(details)});
  }
};

void check_libraries(CheckContext& context);
void check_shared_files(CheckContext& context);
void check_families(CheckContext& context);
void check_requirements(CheckContext& context);

}  // namespace shakedown::stack
