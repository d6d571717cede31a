#include "model/doubt.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"

namespace shakedown {

Doubt doubt_at(DoubtKind kind, const std::string& file, int64_t line, std::string_view problem, Stakes stakes) {
  constexpr size_t kLongestText = 1000;
  const std::string place = line > 0 ? fmt::format("{}:{}", file, line) : file;
  return {kind, printable_line(fmt::format("{}: {}", place, problem), kLongestText), file, line, std::move(stakes)};
}

Citation citation_of(const Doubt& doubt) {
  const std::string place = doubt_at(doubt.kind, doubt.file, doubt.line, "").text;
  return {doubt.file, doubt.line,
          std::string(trim(doubt.text.substr(doubt.text.starts_with(place) ? place.size() : 0)))};
}

std::vector<std::string> with_doubts(std::vector<std::string> warnings, const Doubts& doubts) {
  warnings.insert(warnings.begin(), doubts.size(), "");
  std::ranges::transform(doubts, warnings.begin(), &Doubt::text);
  return warnings;
}

void to_json(Json& json, const Doubt& doubt) {
  json = {{"kind", name_of(doubt.kind)},
          {"text", doubt.text},
          {"file", doubt.file.empty() ? Json() : Json(doubt.file)},
          {"line", doubt.line > 0 ? Json(doubt.line) : Json()}};
}

void from_json(const Json& json, Doubt& doubt) {
  doubt = {enum_named<DoubtKind>(json.at("kind").get<std::string>()).value_or(DoubtKind::unread_file), json.at("text")};
  if (!json.at("file").is_null()) json.at("file").get_to(doubt.file);
  if (!json.at("line").is_null()) json.at("line").get_to(doubt.line);
}

}  // namespace shakedown
