#include "model/change.h"

#include <algorithm>
#include <array>

#include "base/json.h"

namespace shakedown {

void to_json(Json& json, const Change& change) {
  json = {{"kind", name_of(change.kind)}, {"name", change.name}, {"before", change.before}, {"after", change.after}};
}

void from_json(const Json& json, Change& change) {
  change.kind = enum_named<ChangeKind>(json.at("kind").get<std::string>()).value_or(ChangeKind::env);
  json.at("name").get_to(change.name);
  json.at("before").get_to(change.before);
  json.at("after").get_to(change.after);
}

}  // namespace shakedown
