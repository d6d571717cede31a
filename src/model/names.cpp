#include "model/names.h"

#include <algorithm>
#include <vector>

#include "base/json.h"
#include "base/text.h"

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

std::string canonical_name(std::string_view name) {
  const size_t open = name.find('[');
  if (open == std::string_view::npos || !name.ends_with(']')) return std::string(name);
  std::vector<std::string> parts;
  for (std::string_view rest = name.substr(open + 1, name.size() - open - 2); !rest.empty();) {
    const size_t length = part_length(rest);
    parts.emplace_back(rest.substr(0, length));
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
  std::ranges::sort(parts, {}, [](std::string_view part) { return part.substr(0, part.find('=')); });
  return std::string(name.substr(0, open + 1)).append(join(parts, ",")).append("]");
}

}  // namespace shakedown
