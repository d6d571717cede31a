#include "model/failure.h"

#include <re2/re2.h>

#include "base/escape.h"
#include "base/json.h"
#include "model/citation_json.h"

namespace shakedown {

Blame blame_of(Cause cause) {
  if (cause == Cause::none) return Blame::none;
  if (cause <= Cause::fixture) return Blame::infra;
  if (cause <= Cause::compiler_crash) return Blame::stack;
  return cause <= Cause::incomplete ? Blame::workload : Blame::unknown;
}

void to_json(Json& json, const Citation& cited) {
  json = {{"file", cited.file}, {"line", cited.line}, {"text", printable(cited.text)}};
}

void from_json(const Json& json, Citation& cited) { cited = {json.at("file"), json.at("line"), json.at("text")}; }

void to_json(Json& json, const Failure& failure) {
  json = {{"blame", name_of(failure.blame())},
          {"cause", name_of(failure.cause)},
          {"host", failure.host},
          {"rank", failure.rank},
          {"hint", failure.hint},
          {"evidence", failure.evidence}};
  if (!failure.role.empty()) json["role"] = failure.role;
}

void from_json(const Json& json, Failure& failure) {
  failure = {.cause = enum_named<Cause>(json.at("cause").get<std::string>()).value_or(Cause::unknown)};
  json.at("host").get_to(failure.host);
  json.at("rank").get_to(failure.rank);
  json.at("hint").get_to(failure.hint);
  json.at("evidence").get_to(failure.evidence);
  failure.role = json.value("role", "");
}

std::string without_particulars(std::string_view text) {
  static const RE2 kWordWithADigit("[A-Za-z]*[0-9][A-Za-z0-9]*", RE2::Latin1);
  std::string shape(text);
  RE2::GlobalReplace(&shape, kWordWithADigit, "#");
  return shape;
}

std::string fingerprint(const Failure& failure) {
  return std::string(name_of(failure.cause)) + " " +
         (failure.evidence.empty() ? "" : without_particulars(failure.evidence.front().text));
}

}  // namespace shakedown
