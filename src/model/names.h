// How jobs and result rows are named.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

// "axis=value", with the value as a JSON string where it would otherwise be ambiguous.
std::string name_part(std::string_view axis, std::string_view value);
// The same name with its axes sorted. Text that is no job's name comes back unchanged.
std::string canonical_name(std::string_view name);

// Each "axis=value" of a job's or a result row's name.
std::vector<std::string> name_parts(std::string_view name);
// "stem[a=1,b=2]", with the parts sorted by their axes; the stem alone if there are none.
std::string name_with_parts(std::string_view stem, std::vector<std::string> parts);

// Whether a key of `expect` is about this metric. "loss" covers "loss#2" and "loss[model=a]" too, and a key with some
// dimensions covers the rows that have those values.
bool covers_metric(std::string_view key, std::string_view metric);

}  // namespace shakedown
