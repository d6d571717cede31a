// ${{ }} in a suite's values.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/yaml.h"

namespace shakedown::suite {

struct Reference {
  enum class Kind { matrix, var, date, shared };
  Kind kind;
  std::string_view name;  // of the axis, the var, or the test that is needed
};

// What a reference in the value `at` stands for; nothing leaves it as written.
using Lookup = std::function<std::optional<std::string>(const Reference&, const yaml::Node& at)>;

bool has_references(std::string_view text);
// What a lookup returns is never expanded again.
std::string expand_text(const yaml::Node& scalar, const Lookup& lookup);
// Every value at any depth, but no key. The parts with nothing to fill in are shared with `node`.
yaml::Node expand(const yaml::Node& node, const Lookup& lookup);
void for_each_reference(const yaml::Node& node, const std::function<void(const Reference&)>& visit);

// The values that are the same for every job.
struct SuiteValues {
  std::map<std::string, std::string, std::less<>> vars;
  std::string date;

  // Rejects a reference that only a job can answer.
  std::string look_up(const Reference& reference, const yaml::Node& at) const;
  Lookup lookup() const;
};

}  // namespace shakedown::suite
