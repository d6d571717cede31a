#include "stack/build/recipe.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/hash.h"
#include "base/machine.h"
#include "base/text.h"
#include "base/yaml.h"
#include "model/credentials.h"
#include "stack/build/local_files.h"
#include "stack/image/layers.h"
#include "stack/image/secrets.h"
#include "stack/python/requirement.h"
#include "stack/python/requirements_file.h"

namespace shakedown::stack {
namespace {

constexpr int kDeepestRequirementsFile = 20;

// Reads the lines of pip's requirements format into a recipe.
class RequirementReader {
 public:
  RequirementReader(Builder& builder, Recipe& recipe) : builder_(builder), recipe_(recipe) {}

  // `folder` is that of the file being read, relative to the suite's.
  void read(std::string_view text, std::vector<std::string>& into, const fs::path& folder = "", int depth = 0) {
    for (const RequirementLine& line : parse_requirements(text))
      line.option.empty() ? read_requirement(line, into) : read_option(line, into, folder, depth);
  }

  void read_requirements_file(const fs::path& path, std::vector<std::string>& into, int depth = 0) {
    const fs::path full = builder_.source() / path;
    if (std::error_code ignored; !fs::is_regular_file(full, ignored)) {
      builder_.fail(full.native() + " is not a file", "a requirements file is missing");
    }
    if (depth > kDeepestRequirementsFile) {
      builder_.fail(full.native() + " includes itself", "remove the loop of -r or -c lines");
    }
    read(read_file(full), into, path.parent_path(), depth + 1);
  }

  void read_line_or_file(const std::string& item, std::vector<std::string>& into) {
    std::error_code ignored;
    const bool is_file =
        item.ends_with(".txt") || (!is_archive_name(item) && fs::is_regular_file(builder_.source() / item, ignored));
    is_file ? read_requirements_file(item, into) : read(item, into);
  }

  std::string place(std::string_view written, const fs::path& folder = "") {
    const bool is_ssh =
        !contains(written, "://") && written.find(':') < written.find('/') && !written.starts_with("file:");
    if (is_ssh) return std::string(written);
    if (is_local(written)) return (folder / local_path(written)).lexically_normal();
    builder_.learn_credentials(std::string(written));
    return without_credentials(written);
  }

 private:
  void read_hashes(const RequirementLine& line) {
    if (line.hashes.empty()) return;
    const auto named = Requirement::parse(line.text);
    const bool is_checked = named && (named->url.empty() || named->url.starts_with("http"));
    if (!is_checked) {
      builder_.warn(fmt::format("the --hash of \"{}\" is not checked; only that of a named release or URL is",
                                without_credentials(line.text)));
      return;
    }
    static const RE2 digest("sha(?:256|384|512):[0-9a-fA-F]+");
    for (const std::string& hash : line.hashes) recipe_.hashes[named->name].push_back(lower(hash));
    if (!std::ranges::all_of(line.hashes, [](const std::string& hash) { return RE2::FullMatch(hash, digest); })) {
      builder_.fail(fmt::format("cannot read the --hash of {}", named->name),
                    "write each as --hash=sha256:DIGEST, at the end of its line");
    }
  }

  void read_option(const RequirementLine& line, std::vector<std::string>& into, const fs::path& folder, int depth) {
    const std::string& name = line.option;
    const std::string& value = line.target;
    if (name == "--requirement") {
      read_requirements_file(folder / value, into, depth);
    } else if (name == "--constraint") {
      read_requirements_file(folder / value, recipe_.constraints, depth);
    } else if (name == "--find-links") {
      recipe_.indexes.find_links.push_back(place(value, folder));
    } else if (name == "--index-url") {
      recipe_.indexes.main = place(value, folder);
    } else if (name == "--extra-index-url") {
      recipe_.indexes.extra.push_back(place(value, folder));
    } else if (name == "--index-strategy") {
      recipe_.indexes.strategy = value;
    } else if (name == "--no-index") {
      recipe_.indexes.no_index = true;
    } else if (name == "--pre") {
      recipe_.pre = true;
    } else if (name == "--no-binary" || name == "--only-binary") {
      recipe_.build_options.push_back(line.text);
    } else if (name != "--prefer-binary" && name != "--require-hashes" && name != "--trusted-host") {
      builder_.fail(fmt::format("unknown option in \"{}\"", line.text), "remove it from the requirements");
    }
  }

  void read_requirement(const RequirementLine& line, std::vector<std::string>& into) {
    read_hashes(line);
    const std::string& name = line.name;
    const std::string& target = line.target;
    SourceRequirement source{.extras = line.extras, .marker = line.marker};
    const bool is_path = !line.is_git && is_local(target) &&
                         (!name.empty() || target.starts_with('.') || contains(target, "/") || is_archive_name(target));
    if (line.is_git) source.origin = {.git = place(target), .ref = line.ref, .subdirectory = line.subdirectory};
    if (is_path) source.origin.path = place(target);
    if (!source.origin.empty() && &into == &recipe_.requirements) {
      recipe_.sources.push_back(std::move(source));
    } else if (is_path) {
      const std::string url = file_url(builder_.source() / source.origin.path);
      into.push_back(fmt::format("{}{}{} {}", name, name.empty() ? "" : " @ ", url, source.marker));
    } else {
      builder_.learn_credentials(target);
      builder_.learn_credentials(line.text);
      into.push_back(without_credentials(line.text));
    }
  }

  Builder& builder_;
  Recipe& recipe_;
};

}  // namespace

TargetNeeds target_needs(const JobSpec& job) {
  TargetNeeds needs{native_platform()};
  if (!job.where.accelerator.empty()) {
    const yaml::Node table = yaml::parse(data_file("stack/accelerators.yaml"), "accelerators.yaml");
    const auto matches = [&](const std::string& pattern) {
      return glob_matches(pattern, lower(job.where.accelerator));
    };
    for (const yaml::Node& entry : table.items()) {
      if (std::ranges::none_of(entry.at("names").texts(), matches)) continue;
      needs.extras = entry.at("extras").texts();
      // Other machines are the user's own, and most often like this one.
      if (job.where.target.can().rents_machines) needs.platform = entry.at("platform").text();
      break;
    }
  }
  if (!job.where.target.platform.empty()) needs.platform = job.where.target.platform;
  if (job.where.target.extras) needs.extras = *job.where.target.extras;
  return needs;
}

Recipe read_recipe(Builder& builder, const JobSpec& job) {
  const StackSpec& spec = job.work.stack;
  auto [platform, extras] = target_needs(job);
  Recipe recipe{.spec = spec, .platform = std::move(platform), .extras = std::move(extras), .pre = spec.pre};
  RequirementReader reader(builder, recipe);
  for (const std::string& index : spec.indexes) recipe.indexes.extra.push_back(reader.place(index));
  for (const std::string& file : spec.requirements) reader.read_requirements_file(file, recipe.requirements);
  for (const std::string& line : spec.pip) reader.read(line, recipe.requirements);
  for (const std::string& item : spec.constraints) reader.read_line_or_file(item, recipe.constraints);
  for (const std::string& item : spec.overrides) reader.read_line_or_file(item, recipe.overrides);
  for (const GitSource& git : spec.git) {
    const Origin origin{
        .git = reader.place(git.url), .ref = git.ref, .subdirectory = git.subdirectory, .patches = git.patches};
    recipe.sources.push_back({origin, git.extras.empty() ? "" : "[" + join(git.extras, ",") + "]"});
  }
  if (!recipe.has_packages()) recipe.extras.clear();
  if (!job.where.target.can().runs_pathways) recipe.spec.pathways.clear();
  recipe.built_on.reserve(spec.built_on.size());
  for (const StackSpec& below : spec.built_on)
    recipe.built_on.push_back(read_recipe(builder, {.work = {.stack = below}, .where = job.where}));
  return recipe;
}

std::string definition_hash(const Recipe& recipe) {
  std::string text;
  const auto add = [&](std::string_view key, const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      if (!value.empty()) text += fmt::format("{}={}\n", key, value);
    }
  };
  add("python", {recipe.spec.python});
  add("platform", {recipe.platform});
  add("extra", recipe.extras);
  add("as-of", {recipe.spec.as_of});
  add("conda", recipe.spec.conda);
  add("channel", recipe.spec.channels);
  add("image", {recipe.spec.image});
  add("containerfile", {recipe.spec.containerfile, recipe.spec.context});
  add("build", {build_settings(recipe.spec)});
  for (const Recipe& below : recipe.built_on) add("built on", {definition_hash(below)});
  add("setup", {recipe.spec.setup});
  for (const auto& [name, value] : recipe.spec.setup_env) add("env " + name, {"=" + value});
  add("registry", {recipe.spec.registry});
  for (const auto& [key, image] : recipe.spec.pathways) add("pathways " + key, {image});
  add("pip", recipe.requirements);
  for (const auto& [name, hashes] : recipe.hashes) add("hash " + name, hashes);
  add("constraint", recipe.constraints);
  add("override", recipe.overrides);
  add("option", recipe.build_options);
  add("option", {recipe.pre ? "pre" : "", recipe.indexes.no_index ? "no-index" : "", recipe.indexes.strategy});
  add("main", {recipe.indexes.main});
  add("index", recipe.indexes.extra);
  add("find-links", recipe.indexes.find_links);
  for (const auto& [origin, extras, marker] : recipe.sources) {
    add("source", {origin.path, origin.git, origin.ref, origin.subdirectory, extras, marker});
    add("patch", origin.patches);
  }
  return sha256_hex(text).substr(0, 16);
}

std::string origin_digest(Builder& builder, const Origin& origin) {
  if (!origin.path.empty()) return path_digest(builder, origin.path);
  std::string digests;
  for (const std::string& patch : origin.patches) digests += path_digest(builder, patch);
  return digests.empty() ? "" : sha256_hex(digests);
}

std::string inputs_hash(Builder& builder, const Recipe& recipe) {
  std::string digests = containerfile_digest(builder, recipe) + secret_mounts(recipe.spec);
  for (const Recipe& below : recipe.built_on) digests += inputs_hash(builder, below);
  for (const SourceRequirement& source : recipe.sources) digests += origin_digest(builder, source.origin);
  for (const std::string& place : recipe.indexes.find_links) {
    if (is_local(place)) digests += folder_digest(builder, place);
  }
  return digests.empty() ? "" : sha256_hex(digests).substr(0, 16);
}

std::string native_platform() { return this_machines_architecture() == "aarch64" ? "linux/arm64" : "linux/amd64"; }

}  // namespace shakedown::stack
