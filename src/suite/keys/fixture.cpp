#include "suite/keys/fixture.h"

#include <fmt/core.h>

#include "suite/keys/fields.h"

namespace shakedown::suite {
namespace {

void read_fixture_secrets(const Field& field, FixtureSpec& fixture) {
  for (const yaml::Node& name : items_of(field.node, field.what)) {
    fixture.secrets.push_back(name.text("each item of " + field.what));
    check_variable_name(name);
  }
}

constexpr Key<FixtureSpec> kFixtureKeys[] = {
    {"up", [](const Field& field, FixtureSpec& fixture) { fixture.up = field.text(); }},
    {"down", [](const Field& field, FixtureSpec& fixture) { fixture.down = field.text(); }},
    {"exclusive", [](const Field& field, FixtureSpec& fixture) { fixture.exclusive = field.boolean(); }},
    {"per", [](const Field& field, FixtureSpec& fixture) { fixture.per = field.text(); }},
    {"timeout", [](const Field& field, FixtureSpec& fixture) { fixture.timeout = field.duration(); }},
    {"env", [](const Field& field, FixtureSpec& fixture) { field.add_env(fixture.env); }},
    {"secrets", read_fixture_secrets},
};

}  // namespace

void check_fixture_keys(const yaml::Entry& fixture) {
  check_plain_name(fixture.key, "a fixture");
  const std::string where = "fixture " + in_quotes(fixture.name());
  const yaml::Node& keys = fixture.value;
  if (keys.is_map()) check_keys(kFixtureKeys, keys, where);
  if (!keys.is_map() || !(keys.find("up") || keys.find("down") || keys.find("exclusive")))
    fixture.key.reject(where + " must be a map such as {up: ./make.sh, down: ./remove.sh}");
  if (keys.find("per") && !keys.find("exclusive"))
    keys.at("per").reject(R"("per" says what a fixture is exclusive for; add "exclusive: true")");
}

FixtureSpec parse_fixture(const yaml::Entry& fixture) {
  FixtureSpec spec{.name = fixture.name()};
  read_keys(kFixtureKeys, fixture.value, "a fixture", spec);
  for (const std::string& name : spec.secrets) {
    if (!spec.env.contains(name)) continue;
    fixture.value.at("secrets").reject(
        fmt::format("{} is both a secret and in \"env\", which is stored; remove it from one", name));
  }
  return spec;
}

}  // namespace shakedown::suite
