#include "suite/keys/image.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "model/credentials.h"
#include "model/image_names.h"
#include "model/key_or_path.h"
#include "protocol/credential_names.h"
#include "suite/keys/parse.h"

namespace shakedown::suite {
namespace {

// document/extends.cpp has put {NAME: definition} in place of the name.
void read_stack_argument(const yaml::Entry& argument, const std::string& source, StackSpec& stack) {
  const yaml::Entry& definition = argument.value.at("stack").entries().at(0);
  stack.stack_args[argument.name()] = definition.name();
  if (std::ranges::count(stack.built_on, definition.name(), &StackSpec::name) > 0) return;
  JobSpec below{.work = {.source = source}};
  parse_stack(definition, below);
  if (!below.work.stack.has_image())
    argument.value.reject("stack " + in_quotes(definition.name()) + " has no image to build on; name one that has");
  stack.built_on.push_back(std::move(below.work.stack));
}

void read_secret_variable(const Field& field, BuildSecret& secret) {
  check_variable_name(field.node);
  secret.env = field.text();
}

constexpr Key<BuildSecret> kBuildSecretKeys[] = {
    {"env", read_secret_variable},
    {"file",
     [](const Field& field, BuildSecret& secret) {
       if (contains(field.text(), ",")) field.must_be("a path with no comma, which image builders cannot take");
       secret.file = field.text();
     }},
};

std::vector<std::string> platforms_in(const Field& field) {
  std::vector<std::string> platforms;
  for (const yaml::Node& item : items_of(field.node, field.what)) {
    Field one = field;
    one.node = item;
    const std::string& platform = one.one_of({"linux/amd64", "linux/arm64"});
    if (std::ranges::count(platforms, platform) == 0) platforms.push_back(platform);
  }
  return platforms;
}

void read_published_tags(const Field& field, StackSpec& stack) {
  static const RE2 kTag(R"(((?:[A-Za-z0-9][A-Za-z0-9.-]*(?::\d+)?)(?:/[a-z0-9][a-z0-9._-]*)+:)?(\w[\w.-]{0,127}))");
  for (const yaml::Node& item : items_of(field.node, field.what)) {
    std::string repository;
    std::string tag;
    if (!RE2::FullMatch(item.text("a tag"), kTag, &repository, &tag)) {
      item.reject(in_quotes(without_credentials(item.text())) +
                  " is not a tag; write one such as latest, or example.org/team/jax:latest");
    }
    if (tag == kRecordTag) item.reject("Shakedown keeps its own record under this tag; choose another");
    if (repository.empty()) repository = stack_repository(stack.registry, stack.name) + ":";
    if (std::ranges::count(stack.publish.tags, repository + tag) == 0) stack.publish.tags.push_back(repository + tag);
    if (repository.starts_with('/'))
      item.reject(R"(this tag has no repository; give the suite a "registry", or write REGISTRY/NAME:TAG)");
  }
}

void read_untested(const Field& field, StackSpec& stack) {
  stack.publish.untested = platforms_in(field);
  for (const std::string& platform : stack.publish.untested) {
    if (std::ranges::count(stack.platforms, platform) == 0)
      field.node.reject(platform + R"( is not among the stack's "platforms"; add it there)");
  }
  if (!stack.platforms.empty() && stack.publish.untested.size() == stack.platforms.size())
    field.node.reject("then no image in the index would have been tested; leave one platform out");
}

constexpr Key<StackSpec> kPublishKeys[] = {
    {"tags", read_published_tags},
    {"tests", [](const Field& field, StackSpec& stack) { stack.publish.tests = field.texts(); }},
    {"untested", read_untested},
};

}  // namespace

void read_build_args(const Field& field, JobSpec& job) {
  static const RE2 kName(R"([A-Za-z_][\w.-]*)");
  for (const yaml::Entry& entry : field.node.entries(field.what)) {
    if (!RE2::FullMatch(entry.name(), kName))
      entry.key.reject(R"(this cannot name a build argument; write NAME: VALUE, with letters, digits and "_")");
    if (entry.value.is_map()) {
      read_stack_argument(entry, job.work.source, job.work.stack);
      continue;
    }
    if (entry.value.is_null()) continue;
    const std::string& value = entry.value.text("a build argument");
    // A switch or a path, as in USE_AUTH and KEY_FILE, is no credential.
    const bool is_harmless = value.size() < 6 || is_a_path(value);
    if ((protocol::names_a_credential(entry.name()) && !is_harmless) || !credentials_in(value).empty()) {
      entry.key.reject(fmt::format(
          R"(the build argument {} seems to hold a credential, which would stay in the image's history and in its )"
          R"(lock; pass it under "build_secrets")",
          entry.name()));
    }
    job.work.stack.build_args[entry.name()] = value;
  }
}

void read_build_secrets(const Field& field, JobSpec& job) {
  auto& secrets = job.work.stack.build_secrets;
  if (!field.node.is_map()) {
    for (const yaml::Node& name : items_of(field.node, field.what)) {
      check_variable_name(name);
      secrets[name.text()].env = name.text();
    }
    return;
  }
  for (const yaml::Entry& entry : field.node.entries()) {
    check_plain_name(entry.key, "a build secret");
    // What stands here may be the secret itself, so it is not shown.
    if (!entry.value.is_map() || entry.value.entries().size() != 1)
      entry.key.reject("a build secret is {env: VARIABLE} or {file: PATH}; its value is never written in the suite");
    read_keys(kBuildSecretKeys, entry.value, "a build secret", secrets[entry.name()]);
  }
}

void read_platforms(const Field& field, JobSpec& job) { job.work.stack.platforms = platforms_in(field); }

void read_publish(const Field& field, StackSpec& stack) {
  if (field.node.is_map()) {
    read_keys(kPublishKeys, field.node, field.what, stack);
  } else {
    read_published_tags(field, stack);
  }
  if (stack.publish.tags.empty()) field.node.reject(R"("publish" has no "tags"; add some, or remove it)");
}

}  // namespace shakedown::suite
