// Requirements (PEP 508), such as `jax[tpu]>=0.7; python_version >= "3.11"`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/stack/version.h"
#include "stack/python/marker.h"

namespace shakedown::stack {

struct Requirement {
  std::string name;                 // normalised
  std::vector<std::string> extras;  // normalised
  SpecifierSet versions;
  std::string url;
  std::optional<Marker> marker;

  static std::optional<Requirement> parse(std::string_view text);

  // Whether it holds with this extra of its package asked for ("" for none). Nothing if that cannot be told.
  std::optional<bool> applies(MarkerValues values, const std::string& extra) const;
  // Without its marker and URL: "jax[tpu]>=0.7".
  std::string to_string() const;
};

// Whether this can be a package's name.
bool is_package_name(std::string_view text);

}  // namespace shakedown::stack
