#include "base/size.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "base/text.h"

namespace shakedown {
namespace {

std::optional<double> bytes_in(std::string_view unit) {
  constexpr std::string_view kPrefixes = "kmgtp";
  const std::string word = lower(trim(unit));
  if (word == "b") return 1;
  const size_t power = word.empty() ? std::string_view::npos : kPrefixes.find(word[0]);
  if (power == std::string_view::npos) return std::nullopt;
  const std::string rest = word.substr(1);
  if (rest == "i" || rest == "ib") return std::pow(1024.0, power + 1);
  if (rest.empty() || rest == "b") return std::pow(1000.0, power + 1);
  return std::nullopt;
}

}  // namespace

std::optional<int64_t> parse_size(std::string_view text) {
  constexpr double kMostSize = 1e18;
  const size_t unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
  const double size =
      parse_double(text.substr(0, unit_start)).value_or(0) * bytes_in(text.substr(unit_start)).value_or(0);
  if (size < 1 || size > kMostSize) return std::nullopt;
  return std::llround(size);
}

}  // namespace shakedown
