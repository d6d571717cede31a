#include "model/stack_spec.h"

#include "model/credentials.h"
#include "model/stored.h"

namespace shakedown {
namespace {

void drop_credentials(Json& json) {
  if (json.is_string()) json = without_credentials(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (Json& item : json) drop_credentials(item);
}

void stack_fields(auto& value, const auto& field) {
  SHAKEDOWN_FIELDS(name, python, pip, pre, indexes, requirements, constraints, overrides, as_of, git, conda, channels,
                   image, containerfile, context, setup, setup_env, registry, imports, waive, refresh, verify, lock);
  SHAKEDOWN_FIELDS(pathways, stage, build_args, stack_args, built_on, build_secrets, build_ssh);
}

}  // namespace

SHAKEDOWN_STORED(GitSource, url, ref, subdirectory, patches, extras)
SHAKEDOWN_STORED(BuildSecret, env, file)

std::vector<std::string> build_secret_variables(const StackSpec& stack) {
  std::vector<std::string> names;
  for (const auto& [id, secret] : stack.build_secrets) {
    if (!secret.env.empty()) names.push_back(secret.env);
  }
  for (const StackSpec& below : stack.built_on) {
    const std::vector<std::string> more = build_secret_variables(below);
    names.insert(names.end(), more.begin(), more.end());
  }
  return names;
}

void to_json(Json& json, const StackSpec& value) {
  stack_fields(value, FieldWriter(json));
  drop_credentials(json);
}

void from_json(const Json& json, StackSpec& value) { stack_fields(value = StackSpec(), FieldReader(json)); }

}  // namespace shakedown
