// How jobs are named.
#pragma once

#include <string>
#include <string_view>

namespace shakedown {

// "axis=value", with the value as a JSON string where it would otherwise be ambiguous.
std::string name_part(std::string_view axis, std::string_view value);
// The same name with its axes sorted. Text that is no job's name comes back unchanged.
std::string canonical_name(std::string_view name);

}  // namespace shakedown
