#include "model/stack_spec.h"

#include "model/credentials.h"
#include "model/stored.h"

namespace shakedown {
namespace {

void git_fields(auto& git, const auto& field) {
  field("url", git.url);
  field("ref", git.ref);
  field("subdirectory", git.subdirectory);
  field("patches", git.patches);
  field("extras", git.extras);
}

void drop_credentials(Json& json) {
  if (json.is_string()) json = without_credentials(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (Json& item : json) drop_credentials(item);
}

void stack_fields(auto& stack, const auto& field) {
  field("name", stack.name);
  field("python", stack.python);
  field("pip", stack.pip);
  field("pre", stack.pre);
  field("indexes", stack.indexes);
  field("requirements", stack.requirements);
  field("constraints", stack.constraints);
  field("overrides", stack.overrides);
  field("as_of", stack.as_of);
  field("git", stack.git);
  field("conda", stack.conda);
  field("channels", stack.channels);
  field("image", stack.image);
  field("containerfile", stack.containerfile);
  field("context", stack.context);
  field("setup", stack.setup);
  field("setup_env", stack.setup_env);
  field("registry", stack.registry);
  field("imports", stack.imports);
  field("waive", stack.waive);
  field("refresh", stack.refresh);
  field("verify", stack.verify);
  field("lock", stack.lock);
}

}  // namespace

SHAKEDOWN_STORED(GitSource, git_fields)

void to_json(Json& json, const StackSpec& value) {
  stack_fields(value, FieldWriter(json));
  drop_credentials(json);
}

void from_json(const Json& json, StackSpec& value) { stack_fields(value = StackSpec(), FieldReader(json)); }

}  // namespace shakedown
