#include "model/stack/findings.h"

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/json_parts.h"
#include "base/text.h"

namespace shakedown {

std::string StackFinding::name() const { return package.empty() ? rule : rule + ":" + package; }

std::string StackFinding::hint() const { return details.empty() ? summary : summary + " " + join(details, " "); }

void StackCheckResult::include(const StackCheckResult& other) {
  for (const auto list : {&StackCheckResult::problems, &StackCheckResult::warnings, &StackCheckResult::waived}) {
    std::set<std::string> known;
    for (const StackFinding& finding : this->*list) known.insert(finding.hint());
    std::ranges::copy_if(other.*list, std::back_inserter(this->*list),
                         [&](const StackFinding& one) { return !known.contains(one.hint()); });
  }
  if (python.empty()) python = other.python;
  packages = std::max(packages, other.packages);
  libraries = std::max(libraries, other.libraries);
}

void to_json(Json& json, const StackFinding& finding) {
  json = {{"name", finding.name()},
          {"cause", name_of(finding.cause)},
          {"file", or_null(finding.file)},
          {"package", or_null(finding.package)},
          {"symbol", or_null(finding.symbol)},
          {"hint", finding.hint()}};
}

void to_json(Json& json, const StackCheckResult& result) {
  json = {{"problems", result.problems},      {"warnings", result.warnings}, {"waived", result.waived},
          {"python", or_null(result.python)}, {"packages", result.packages}, {"libraries", result.libraries}};
}

}  // namespace shakedown
