#include "model/names.h"

#include <algorithm>
#include <vector>

#include "base/json.h"
#include "base/text.h"
#include "model/metric_kinds.h"

namespace shakedown {
namespace {

// The length of the first "axis=value" in `text`.
size_t part_length(std::string_view text) {
  size_t at = std::min(text.find('='), text.size());
  if (text.substr(at).starts_with("=\"")) {
    for (at += 2; at < text.size() && text[at] != '"'; ++at) {
      if (text[at] == '\\') ++at;
    }
  }
  return std::min(text.find(',', at), text.size());
}

}  // namespace

std::string name_part(std::string_view axis, std::string_view value) {
  const auto special = [](unsigned char c) { return c <= ' ' || c == ',' || c == ']' || c == '='; };
  const bool as_json = value.empty() || value.starts_with('"') || std::ranges::any_of(value, special);
  return std::string(axis).append("=").append(as_json ? dump_json(value) : std::string(value));
}

std::vector<std::string> name_parts(std::string_view name) {
  const size_t open = row_start(name);
  std::vector<std::string> parts;
  if (open == name.size()) return parts;
  for (std::string_view rest = name.substr(open + 1, name.size() - open - 2); !rest.empty();) {
    const size_t length = part_length(rest);
    parts.emplace_back(rest.substr(0, length));
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
  return parts;
}

std::string name_with_parts(std::string_view stem, std::vector<std::string> parts) {
  std::ranges::sort(parts, {}, [](std::string_view part) { return part.substr(0, part.find('=')); });
  return parts.empty() ? std::string(stem) : std::string(stem).append("[").append(join(parts, ",")).append("]");
}

std::string canonical_name(std::string_view name) {
  return is_row(name) ? name_with_parts(name.substr(0, row_start(name)), name_parts(name)) : std::string(name);
}

bool covers_metric(std::string_view key, std::string_view metric) {
  const std::string_view stem = key.substr(0, row_start(key));
  if (stem != metric_kind(metric) && stem != metric.substr(0, row_start(metric))) return false;
  const std::vector<std::string> parts = name_parts(metric);
  return std::ranges::all_of(name_parts(key),
                             [&](const std::string& part) { return std::ranges::count(parts, part) > 0; });
}

}  // namespace shakedown
