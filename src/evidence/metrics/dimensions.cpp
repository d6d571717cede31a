#include "evidence/metrics/dimensions.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/escape.h"
#include "base/text.h"
#include "evidence/metrics/collector.h"
#include "model/names.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kLongestDimension = 200;

// Says when, where or on what commit a result was taken, or how far a training had got, rather than what it is of.
bool changes_every_run(const Dimension& dimension) {
  static const RE2 kName(
      R"((?i)(?:.*[._ -])?(?:date|datetime|time|timestamp|ts|uuid|commit|sha|hash|revision|pid|hostname|pod))"
      R"(|.*_at|.*(?:run|job|build|workflow|pipeline|experiment|trace|commit|session)[._ -]?(?:id|name|number))"
      R"(|run|host|(?:global_)?step|it|iter|iteration|epoch|repeat|attempt|trial)",
      RE2::Latin1);
  static const RE2 kValue(R"(\d{4}-\d\d-\d\d[T _]\d\d|\d\d:\d\d:\d\d|\b20\d{6}[-_T]\d{4}|[0-9a-f]{8}-[0-9a-f]{4}-|)"
                          R"([0-9a-f]{32}|/attempt-\d+/)",
                          RE2::Latin1);
  return RE2::FullMatch(dimension.name, kName) || RE2::PartialMatch(dimension.value, kValue) ||
         dimension.value.size() > kLongestDimension;
}

}  // namespace

bool is_named_by_suite(const std::string& dimension, const MetricOptions& options) {
  const auto names_it = [&](const auto& expectation) {
    return std::ranges::any_of(name_parts(expectation.first),
                               [&](const std::string& part) { return part.starts_with(dimension + "="); });
  };
  return (options.dimensions && std::ranges::count(*options.dimensions, dimension) > 0) ||
         std::ranges::any_of(options.expect, names_it);
}

std::string row_suffix(std::span<const Dimension> dimensions, bool is_curve, const MetricOptions& options) {
  std::vector<std::string> parts;
  for (const Dimension& dimension : dimensions) {
    const bool by_default = !options.dimensions && !changes_every_run(dimension) &&
                            std::ranges::count(options.unsteady_dimensions, dimension.name) == 0 &&
                            !(is_curve && parse_double(dimension.value));
    if (!by_default && !is_named_by_suite(dimension.name, options)) continue;
    std::string name = printable_line(dimension.name, kLongestDimension);
    std::ranges::replace_if(name, [](char c) { return contains("[]=,", {&c, 1}); }, '_');
    parts.push_back(name_part(name, printable_line(dimension.value, kLongestDimension)));
  }
  return name_with_parts("", std::move(parts));
}

}  // namespace shakedown::evidence
