#include "suite/keys/roles.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <regex>
#include <set>

#include "base/text.h"
#include "suite/keys/fields.h"

namespace shakedown::suite {
namespace {

constexpr int kHighestPort = 65535;

void set_port(const Field& field, Role& role) {
  const int port = field.count(1, kHighestPort);
  if (role.port != 0 && role.port != port) field.node.reject("a role has one port; give it once, or the same twice");
  role.port = port;
}

void read_ready_port(const Field& field, Role& role) {
  role.ready.port = true;
  if (field.text() != "true") set_port(field, role);
}

void read_ready_path(const Field& field, Role& role) {
  role.ready.http = field.text();
  if (!RE2::FullMatch(role.ready.http, "/[!-~]*")) field.must_be("a path such as /health, on the role's own port");
}

// The host runner has no RE2.
void read_ready_line(const Field& field, Role& role) {
  role.ready.log = field.text();
  try {
    if (std::regex_search("", std::regex(role.ready.log))) field.must_be("a pattern that an empty line does not match");
  } catch (const std::regex_error&) {
    field.must_be("a regular expression, such as 'listening on \\d+'");
  }
}

constexpr Key<Role> kReadyKeys[] = {
    {"port", read_ready_port},
    {"http", read_ready_path},
    {"log", read_ready_line},
    {"timeout", [](const Field& field, Role& role) { role.ready.timeout_ms = field.duration().count(); }},
};

void read_ready(const Field& field, Role& role) {
  if (field.node.is_map()) read_keys(kReadyKeys, field.node, field.what, role);
  if (!role.ready.port && role.ready.http.empty() && role.ready.log.empty())
    field.must_be("a map such as {http: /health}, {port: true} or {log: 'listening'}");
}

void read_as_a_tests(const Field&, Role&) {}

constexpr Key<Role> kRoleKeys[] = {
    {"run", read_as_a_tests},
    {"setup", read_as_a_tests},
    {"workdir", read_as_a_tests},
    {"env", read_as_a_tests},
    {"stack", read_as_a_tests},
    {"accelerator", read_as_a_tests},
    {"hosts", read_as_a_tests},
    {"slices", read_as_a_tests},
    {"processes", read_as_a_tests},
    {"launcher", [](const Field& field, Role&) { field.one_of({"direct", "mpi"}); }},
    {"resources", read_as_a_tests},
    {"service", [](const Field& field, Role& role) { role.service = field.boolean(); }},
    {"ready", read_ready},
    {"port", set_port},
    {"needs", [](const Field& field, Role& role) { role.needs = field.texts(); }},
};

const Role& role_called(const std::vector<Role>& roles, const std::string& name) {
  return *std::ranges::find(roles, name, &Role::name);
}

// The roles on a way by `needs` from one to another, without the first; none if there is no such way.
std::vector<std::string> way_between(const std::vector<Role>& roles, const Role& from, const std::string& to) {
  std::vector<std::vector<std::string>> ways = {{}};
  std::set<std::string> seen;
  for (size_t next = 0; next < ways.size(); ++next) {
    for (const std::string& need : (next == 0 ? from : role_called(roles, ways[next].back())).needs) {
      if (!seen.insert(need).second) continue;
      std::vector<std::string> way = ways[next];
      way.push_back(need);
      if (need == to) return way;
      ways.push_back(std::move(way));
    }
  }
  return {};
}

void check_role_needs(const yaml::Node& written, const std::vector<Role>& roles) {
  std::vector<std::string> names(roles.size());
  std::ranges::transform(roles, names.begin(), &Role::name);
  for (const Role& role : roles) {
    for (const std::string& need : role.needs) {
      if (std::ranges::count(names, need) > 0) continue;
      written.at(role.name).at("needs").reject(
          fmt::format("this test has no role {}{}", in_quotes(need), suggest(need, names)));
    }
  }
  for (const Role& role : roles) {
    const std::vector<std::string> way = way_between(roles, role, role.name);
    if (way.empty()) continue;
    written.at(role.name).at("needs").reject(
        fmt::format(R"(these roles wait for each other in a cycle: {} -> {}; remove one from "needs")", role.name,
                    join(way, " -> ")));
  }
}

}  // namespace

Role parse_role(const yaml::Entry& written) {
  Role role{.name = written.name()};
  const std::string where = "role " + in_quotes(role.name);
  if (!RE2::FullMatch(role.name, "[a-zA-Z]([-_a-zA-Z0-9]{0,18}[a-zA-Z0-9])?"))
    written.key.reject(in_quotes(role.name) + " cannot name a role; use up to 20 letters, digits, - and _");
  if (!written.value.is_map() || written.value.find("run") == nullptr)
    written.key.reject(where + " has no \"run\"; write {run: COMMAND}");
  read_keys(kRoleKeys, written.value, where, role);
  if (const yaml::Node* ready = written.value.find("ready"); ready != nullptr && !role.service)
    ready->reject(R"(only a service is waited for until it is ready; add "service: true", or remove "ready")");
  return role;
}

yaml::Node settings_of_role(const yaml::Node& test, const yaml::Entry& role) {
  std::vector<yaml::Entry> own = role.value.entries();
  std::erase_if(own, [&](const yaml::Entry& entry) {
    const bool is_none =
        entry.name() == "accelerator" && entry.value.is_scalar() && entry.value.text() == kNoAccelerator;
    return is_none || (find_key(kRoleKeys, entry.key, "a role").read != read_as_a_tests && entry.name() != "launcher");
  });
  // The test's size is that of the test's accelerator.
  const bool has_own_hardware = role.value.find("accelerator") != nullptr;
  std::vector<yaml::Entry> inherited = test.entries();
  std::erase_if(inherited, [&](const yaml::Entry& entry) {
    const std::string& key = entry.name();
    return key == "roles" || (has_own_hardware && (key == "accelerator" || key == "hosts" || key == "slices"));
  });
  return merged(make_map(test.place(), std::move(inherited)), make_map(role.value.place(), std::move(own)));
}

void order_roles(const yaml::Node& written, std::vector<Role>& roles) {
  if (std::ranges::all_of(roles, &Role::service)) {
    written.reject(
        "a job of services alone would never end, and nothing would test them; add a role without \"service: true\"");
  }
  std::set<std::string> variables;
  for (const yaml::Entry& role : written.entries()) {
    const std::string variable = protocol::role_variable(role.name());
    if (!variables.insert(variable).second) role.key.reject("two roles would share " + variable + "; rename one");
  }
  check_role_needs(written, roles);
  for (const Role& service : roles) {
    if (!service.service) continue;
    bool is_used = false;
    for (Role& user : roles) {
      if (user.service || !way_between(roles, service, user.name).empty()) continue;
      is_used = true;
      if (std::ranges::count(user.needs, service.name) == 0) user.needs.push_back(service.name);
    }
    if (is_used) continue;
    written.at(service.name)
        .reject(fmt::format("the service {} would start only when all other roles have ended; add a role that uses it",
                            in_quotes(service.name)));
  }
}

}  // namespace shakedown::suite
