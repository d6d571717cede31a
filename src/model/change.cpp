#include "model/change.h"

#include "base/json.h"

namespace shakedown {

std::vector<Change> changes_in(ChangeKind kind, const std::map<std::string, std::string>& before,
                               const std::map<std::string, std::string>& after) {
  std::map<std::string, Change> all;
  for (const auto& [name, value] : before) all[name].before = value;
  for (const auto& [name, value] : after) all[name].after = value;
  std::vector<Change> changes;
  for (const auto& [name, sides] : all) {
    if (sides.before != sides.after) changes.push_back({kind, name, sides.before, sides.after});
  }
  return changes;
}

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
