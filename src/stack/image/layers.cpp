#include "stack/image/layers.h"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "model/image_names.h"
#include "stack/build/local_files.h"
#include "stack/build/locking.h"
#include "stack/image/containerfile.h"
#include "stack/image/package_layer.h"
#include "stack/image/reference.h"
#include "stack/image/secrets.h"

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

// The tool would look for it beside the rewritten copy that it is given. Empty if there is none.
fs::path own_ignore_file(Builder& builder, const Recipe& recipe) {
  for (const char* ending : {".containerignore", ".dockerignore"}) {
    fs::path file = containerfile_path(builder, recipe).concat(ending);
    if (std::error_code ignored; fs::is_regular_file(file, ignored)) return file;
  }
  return {};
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
  return fmt::format("{}:{}", stack_repository(registry, recipe.spec.name), sha256_hex(key).substr(0, 16));
}

// `known` has the images of other stacks, once they are built.
Containerfile::Arguments given_arguments(const Recipe& recipe, const Containerfile::Arguments& known) {
  Containerfile::Arguments arguments = recipe.spec.build_args;
  for (const auto& [name, stack] : recipe.spec.stack_args)
    arguments[name] = known.contains(name) ? known.at(name) : stack;
  return arguments;
}

Containerfile read_containerfile(Builder& builder, const Recipe& recipe, const Containerfile::Arguments& known = {}) {
  Containerfile::Arguments arguments = given_arguments(recipe, known);
  for (const auto& [side, platform] : {std::pair<std::string, std::string>("TARGET", recipe.platform),
                                       std::pair<std::string, std::string>("BUILD", native_platform())}) {
    arguments.insert({{side + "PLATFORM", platform},
                      {side + "OS", "linux"},
                      {side + "ARCH", platform.substr(platform.find('/') + 1)}});
  }
  const std::string& stage = recipe.spec.stage;
  Containerfile file(read_file(containerfile_path(builder, recipe)), arguments, stage);
  if (!stage.empty() && std::ranges::count(file.stage_names(), stage) == 0) {
    builder.fail(fmt::format("{} has no stage \"{}\"{}", recipe.spec.containerfile, stage,
                             file.stage_names().empty() ? "" : suggest(stage, file.stage_names())),
                 "correct its \"stage\"");
  }
  return file;
}

// A kept base is of no use once the Containerfile names another.
bool is_pin_of(const std::string& pinned, const std::string& image) {
  if (!image_digest(image).empty()) return false;
  return is_image_id(pinned) ? !names_a_registry(image) : pinned.starts_with(qualified_image(image) + "@");
}

// Under --update, steps that download may give something new although no input has changed.
bool must_rebuild(const Builder& builder, const Recipe& recipe) {
  return builder.options().update && (!recipe.spec.setup.empty() || !recipe.spec.containerfile.empty());
}

// The base with the Containerfile on top, on this machine.
std::string containerfile_image(Images& images, const Recipe& recipe, const Lock& lock) {
  if (recipe.spec.containerfile.empty()) return lock.base;
  Builder& builder = images.builder();
  std::string key = lock.base + " " + containerfile_digest(builder, recipe) + " " + lock.platform;
  if (!lock.arguments.empty()) key += dump_json(lock.arguments);
  return builder.once_a_run("containerfile " + key, [&] {
    const std::string name = image_name_for("localhost/shakedown", recipe, key);
    if (must_rebuild(builder, recipe) || !images.tool().inspect(name)) {
      const auto rename = [&](const std::string& image, bool native) {
        if (!native) return images.local_name(images.pin(image));
        Images own(builder, native_platform(), image);
        return own.local_name(own.pin(image));
      };
      const std::string text = read_containerfile(builder, recipe, lock.arguments)
                                   .rewritten(lock.base.empty() ? "scratch" : images.local_name(lock.base), rename);
      ImageBuild image{text, context_of(builder, recipe), name, lock.platform};
      image.ignore_file = own_ignore_file(builder, recipe);
      for (const auto& [argument, value] : given_arguments(recipe, lock.arguments))
        image.options.insert(image.options.end(), {"--build-arg", fmt::format("{}={}", argument, value)});
      build_with_secrets(images, recipe.spec, std::move(image));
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
    steps += "RUN " + secret_mounts(recipe.spec) + dump_json(command) + "\n";
  }
  if (steps.empty()) return images.tool().tag(builder, images.fetch(below).id, name);
  if (!user.empty()) steps = fmt::format("USER 0\n{}USER {}\n", steps, user);
  const ImageBuild image{fmt::format("FROM {}\n{}", images.local_name(below), steps), context, name, lock.platform};
  recipe.spec.setup.empty() ? images.tool().build(builder, image) : build_with_secrets(images, recipe.spec, image);
}

// Named for all that goes into it, so that any machine with the same lock finds it in the registry.
std::string layered_image(Images& images, const Recipe& recipe, const Lock& lock) {
  Builder& builder = images.builder();
  const Lock content{.platform = lock.platform,
                     .packages = lock.packages,
                     .base = lock.base,
                     .inputs = lock.inputs,
                     .arguments = lock.arguments};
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

std::string base_image_of(Builder& builder, const Recipe& recipe, const Lock& lock) {
  if (!recipe.spec.image.empty()) return recipe.spec.image;
  const std::string base = read_containerfile(builder, recipe, lock.arguments).base();
  if (base.empty()) {
    builder.fail(recipe.spec.containerfile + " names no image to start from", "give the stack an \"image\"");
  }
  return base == "scratch" ? "" : base;
}

std::string containerfile_digest(Builder& builder, const Recipe& recipe) {
  if (recipe.spec.containerfile.empty()) return "";
  std::string text = read_file(containerfile_path(builder, recipe));
  const Containerfile file = read_containerfile(builder, recipe);
  if (const std::string settings = build_settings(recipe.spec); !settings.empty()) text += '\0' + settings;
  if (const fs::path own = own_ignore_file(builder, recipe); !own.empty()) text += '\0' + read_file(own);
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

std::string build_settings(const StackSpec& spec) {
  std::string text = spec.stage.empty() ? "" : "stage " + spec.stage + "\n";
  if (!spec.build_args.empty() || !spec.stack_args.empty())
    text += dump_json(Json::array({spec.build_args, spec.stack_args}));
  return text + secret_mounts(spec);
}

std::map<std::string, std::string> build_arguments(Builder& builder, const Recipe& recipe) {
  std::map<std::string, std::string> arguments = recipe.spec.build_args;
  std::erase_if(arguments, [](const auto& argument) { return argument.second.empty(); });  // as a lock's file does
  for (const Recipe& below : recipe.built_on) {
    std::string image;
    try {
      Images images(builder, below.platform, base_image_of(builder, below));
      image = current_lock(builder, below, &images).image;
    } catch (const BuildError& error) {
      BuildFailure failure = error.failure();
      failure.hint += fmt::format(" (in stack \"{}\", which it is built on)", below.spec.name);
      throw BuildError(std::move(failure));
    }
    for (const auto& [name, stack] : recipe.spec.stack_args) {
      if (stack == below.spec.name) arguments[name] = image;
    }
  }
  return arguments;
}

void warn_of_unused_arguments(Builder& builder, const Recipe& recipe) {
  if (recipe.spec.containerfile.empty()) return;
  const std::set<std::string> names = read_containerfile(builder, recipe).argument_names();
  for (const auto& [name, value] : given_arguments(recipe, {})) {
    // Image builders know these by themselves.
    if (names.contains(name) || lower(name).ends_with("_proxy") || name.starts_with("BUILDKIT_")) continue;
    const auto near = nearest(name, std::vector(names.begin(), names.end()));
    builder.warn(fmt::format("{} has no ARG {}, so that build argument does nothing{}", recipe.spec.containerfile, name,
                             near ? fmt::format("; did you mean {}?", *near) : ""));
  }
}

bool is_layered(const Recipe& recipe) {
  return recipe.has_packages() || !recipe.spec.setup.empty() || !recipe.spec.containerfile.empty();
}

void resolve_image(Images& images, const Recipe& recipe, const Lock& kept, Lock& lock) {
  lock.arguments = build_arguments(images.builder(), recipe);
  if (const std::string base = base_image_of(images.builder(), recipe, lock); !base.empty())
    lock.base = is_pin_of(kept.base, base) ? kept.base : images.pin(base);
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
