#include "model/fixture.h"

#include "model/stored.h"

namespace shakedown {
namespace {

void fixture_fields(auto& value, const auto& field) {
  SHAKEDOWN_FIELDS(name, up, down, source, exclusive, per, env, secrets);
}

}  // namespace

void to_json(Json& json, const FixtureSpec& value) {
  fixture_fields(value, FieldWriter(json));
  json["timeout"] = value.timeout.count();
}

void from_json(const Json& json, FixtureSpec& value) {
  fixture_fields(value = {}, FieldReader(json));
  value.timeout = Duration(json.value("timeout", value.timeout.count()));
}

}  // namespace shakedown
