// Tells the path of a credential's file from a credential, since one key in 64 that is written in base64 starts with
// "/".
#pragma once

#include <algorithm>
#include <string_view>

namespace shakedown {

inline bool is_a_path(std::string_view value) {
  constexpr int kMostCapitals = 7;
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  return value.starts_with('/') && (value.find_first_of("._-") != std::string_view::npos ||
                                    std::ranges::count_if(value, is_capital) <= kMostCapitals);
}

}  // namespace shakedown
