#include "stack/image/layers.h"

#include <fmt/core.h>
#include <glob.h>
#include <re2/re2.h>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "stack/build/local_files.h"
#include "stack/image/containerfile.h"
#include "stack/image/package_layer.h"
#include "stack/image/reference.h"

namespace shakedown::stack {
namespace {

// As a test's scripts run, where the image has bash.
constexpr const char* kSetupShell =
    R"(command -v bash >/dev/null && exec bash -eo pipefail -c "$0" setup; exec sh -ec "$0" setup)";

fs::path containerfile_path(Builder& builder, const Recipe& recipe) {
  fs::path file = (builder.source() / recipe.spec.containerfile).lexically_normal();
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
    builder.fail(file.native() + " is not a file", "give the Containerfile's path from the suite's folder");
  }
  return file;
}

fs::path context_of(Builder& builder, const Recipe& recipe) {
  if (recipe.spec.context.empty()) return containerfile_path(builder, recipe).parent_path();
  return (builder.source() / recipe.spec.context).lexically_normal();
}

std::vector<std::string> context_matches(const fs::path& context, const std::string& pattern) {
  std::string escaped;
  for (const char c : context.native())
    escaped += contains("*?[\\", std::string_view(&c, 1)) ? std::string{'\\', c} : std::string{c};
  glob_t found{};
  glob((escaped + "/" + pattern).c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

std::string image_name_for(const std::string& registry, const Recipe& recipe, const std::string& key) {
  std::string name = lower(recipe.spec.name);
  RE2::GlobalReplace(&name, RE2("[^a-z0-9]+", RE2::Latin1), "-");
  if (name.starts_with('-')) name.erase(0, 1);
  if (name.empty() || name.ends_with('-')) name += "stack";
  return fmt::format("{}/{}:{}", registry, name, sha256_hex(key).substr(0, 16));
}

// Under --update, steps that download may give something new although no input has changed.
bool must_rebuild(const Builder& builder, const Recipe& recipe) {
  return builder.options().update && (!recipe.spec.setup.empty() || !recipe.spec.containerfile.empty());
}

// The base with the Containerfile on top, on this machine.
std::string containerfile_image(Images& images, const Recipe& recipe, const Lock& lock) {
  if (recipe.spec.containerfile.empty()) return lock.base;
  Builder& builder = images.builder();
  const std::string key = lock.base + " " + containerfile_digest(builder, recipe) + " " + lock.platform;
  return builder.once_a_run("containerfile " + key, [&] {
    const std::string name = image_name_for("localhost/shakedown", recipe, key);
    if (must_rebuild(builder, recipe) || !images.tool().inspect(name)) {
      const Containerfile file(read_file(containerfile_path(builder, recipe)));
      const std::string text =
          file.rewritten(lock.base.empty() ? "scratch" : images.local_name(lock.base),
                         [&](const std::string& image) { return images.local_name(images.pin(image)); });
      images.tool().build(builder, text, context_of(builder, recipe), name, lock.platform);
    }
    return images.tool().inspect(name).value_or(ImageInfo()).id;
  });
}

void build_layers(Images& images, const Recipe& recipe, const Lock& lock, const std::string& name) {
  Builder& builder = images.builder();
  const std::string below = containerfile_image(images, recipe, lock);
  const std::string user = images.fetch(below).user;
  const fs::path context = builder.scratch();
  std::string steps = lock.packages.empty() ? "" : stage_packages(builder, images.open(below), lock, context);
  if (!recipe.spec.setup.empty()) {
    Json command = Json::array();
    if (!recipe.spec.setup_env.empty()) command.push_back("env");
    for (const auto& [variable, value] : recipe.spec.setup_env)
      command.push_back(fmt::format("{}={}", variable, value));
    for (const char* word : {"/bin/sh", "-c", kSetupShell, recipe.spec.setup.c_str()}) command.push_back(word);
    steps += "RUN " + dump_json(command) + "\n";
  }
  if (steps.empty()) return images.tool().tag(builder, images.fetch(below).id, name);
  if (!user.empty()) steps = fmt::format("USER 0\n{}USER {}\n", steps, user);
  images.tool().build(builder, fmt::format("FROM {}\n{}", images.local_name(below), steps), context, name,
                      lock.platform);
}

// Named for all that goes into it, so that any machine with the same lock finds it in the registry.
std::string layered_image(Images& images, const Recipe& recipe, const Lock& lock) {
  Builder& builder = images.builder();
  const Lock content{.platform = lock.platform, .packages = lock.packages, .base = lock.base, .inputs = lock.inputs};
  const std::string key = lock_id(content) + dump_json(Json::array({recipe.spec.setup, recipe.spec.setup_env}));
  const std::string& registry = recipe.spec.registry;
  const std::string name = image_name_for(registry.empty() ? "localhost/shakedown" : registry, recipe, key);
  const ImageTool& tool = images.tool();
  return builder.once_a_run("build " + name, [&] {
    const bool reuse = !must_rebuild(builder, recipe);
    if (registry.empty()) {
      if (!reuse || !tool.inspect(name)) build_layers(images, recipe, lock, name);
      return tool.inspect(name).value_or(ImageInfo()).id;
    }
    if (!reuse || !tool.pull(builder, name, lock.platform).ok()) {
      if (!reuse || !tool.inspect(name)) build_layers(images, recipe, lock, name);
      tool.push(builder, name);
      // This copies no layer, and tells the tool the digest that the image now has.
      tool.pull_or_fail(builder, name, lock.platform);
    }
    return name + "@" + tool.pulled_digest(builder, name, lock.platform);
  });
}

}  // namespace

std::string base_image_of(Builder& builder, const Recipe& recipe) {
  if (!recipe.spec.image.empty()) return recipe.spec.image;
  const std::string base = Containerfile(read_file(containerfile_path(builder, recipe))).base();
  if (base.empty()) {
    builder.fail(recipe.spec.containerfile + " names no image to start from", "give the stack an \"image\"");
  }
  return base == "scratch" ? "" : base;
}

std::string containerfile_digest(Builder& builder, const Recipe& recipe) {
  if (recipe.spec.containerfile.empty()) return "";
  std::string text = read_file(containerfile_path(builder, recipe));
  const Containerfile file(text);
  const fs::path context = context_of(builder, recipe);
  std::vector<std::string> patterns = {".containerignore", ".dockerignore"};
  patterns.insert(patterns.end(), file.context_paths().begin(), file.context_paths().end());
  for (const std::string& pattern : patterns) {
    for (const std::string& path : context_matches(context, pattern)) {
      text += path.substr(context.native().size()) + '\0' + tree_digest(builder, path);
    }
  }
  return sha256_hex(text);
}

bool is_layered(const Recipe& recipe) {
  return recipe.has_packages() || !recipe.spec.setup.empty() || !recipe.spec.containerfile.empty();
}

void resolve_image(Images& images, const Recipe& recipe, const Lock& kept, Lock& lock) {
  const std::string base = base_image_of(images.builder(), recipe);
  lock.base = !kept.base.empty() || base.empty() ? kept.base : images.pin(base);
  if (!recipe.has_packages()) return;
  lock.packages =
      resolve_for_image(images.builder(), images.open(containerfile_image(images, recipe, lock)), recipe, kept);
}

void complete_image(Images& images, const Recipe& recipe, Lock& lock) {
  if (!lock.image.empty() && (lock.image == lock.base || images.try_fetch(lock.image))) return;
  // An image from this machine's own store reaches other machines by way of the registry.
  const bool needs_pushing = is_image_id(lock.base) && !recipe.spec.registry.empty();
  const bool layered = is_layered(recipe) || !lock.packages.empty() || needs_pushing;
  lock.image = layered ? layered_image(images, recipe, lock) : lock.base;
  ImageSummary summary = images.summary(lock.image);
  lock.python = summary.python;
  lock.provided = std::move(summary.packages);
  // `setup` has the last word on what is installed.
  for (const LockedPackage& package : lock.packages) {
    const auto found = lock.provided.find(package.name);
    if (found != lock.provided.end() && found->second == package.version) lock.provided.erase(found);
  }
}

}  // namespace shakedown::stack
