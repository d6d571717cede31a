#include "stack/build/uv.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "stack/build/local_files.h"
#include "stack/build/wheels.h"

namespace shakedown::stack {

bool is_flat_index(const Builder& builder, const std::string& place) {
  std::error_code ignored;
  return is_local(place) &&
         std::ranges::any_of(fs::directory_iterator(builder.source() / place, ignored),
                             [](const auto& entry) { return is_archive_name(entry.path().native()); });
}

std::string index_url(Builder& builder, const std::string& place) {
  if (!is_local(place)) return builder.with_credentials(place);
  const fs::path folder = builder.source() / place;
  if (std::error_code ignored; !fs::exists(folder, ignored)) {
    builder.fail(folder.native() + " does not exist", "an index is a URL, or a folder beside the suite");
  }
  return file_url(folder);
}

Program uv_program(Builder& builder, const Indexes& indexes, std::vector<std::string> arguments) {
  if (!find_program("uv")) builder.fail("uv is not on PATH", "install uv (`pip install uv`)");
  // In a folder of its own, so that no project's [tool.uv] settings apply; the user's do.
  Program program{{"uv", "--no-progress", "--color", "never", "--no-python-downloads"}, builder.scratch()};
  program.arguments.insert(program.arguments.end(), arguments.begin(), arguments.end());
  const bool building = arguments.at(0) == "build";  // which reads the project's settings instead
  std::string settings;
  std::vector<std::string> urls;
  std::vector<std::string> links;
  links.reserve(indexes.find_links.size());
  for (const std::string& place : indexes.find_links) links.push_back(index_url(builder, place));
  for (const std::string& place : indexes.extra) {
    const std::string url = index_url(builder, place);
    if (!is_flat_index(builder, place)) {
      urls.push_back(url);
    } else if (building || indexes.no_index || !indexes.main.empty()) {
      links.push_back(url);
    } else {
      settings += fmt::format("[[index]]\nurl = {}\nformat = \"flat\"\n", dump_json(url));
    }
  }
  write_file(program.folder / "uv.toml", settings);
  // Where the cache lies inside a Python project, uv would take that one's settings instead.
  write_file(program.folder / "pyproject.toml", "[tool.uv.workspace]\n");
  const auto prepend = [&](const std::string& name, std::vector<std::string> values, std::string_view separator) {
    if (values.empty()) return;
    if (const auto own = get_env(name); own && !own->empty()) values.push_back(*own);
    program.env[name] = join(values, separator);
  };
  prepend("UV_INDEX", urls, " ");
  prepend("UV_FIND_LINKS", links, ",");
  if (!indexes.main.empty()) program.env["UV_DEFAULT_INDEX"] = index_url(builder, indexes.main);
  if (!indexes.strategy.empty()) program.env["UV_INDEX_STRATEGY"] = indexes.strategy;
  if (indexes.no_index) program.arguments.emplace_back("--no-index");
  // These would change a stack behind its definition's back.
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "UV_CONSTRAINT", "UV_OVERRIDE", "UV_PRERELEASE",
                           "UV_RESOLUTION", "UV_SYSTEM_PYTHON", "UV_REQUIRE_HASHES"}) {
    program.env[name] = std::nullopt;
  }
  // With hard links, an edit in any other environment of the user's would reach the stack.
  program.env["UV_LINK_MODE"] = "copy";
  program.env["UV_NO_WRAP"] = "1";
  program.env["GIT_TERMINAL_PROMPT"] = "0";
  program.env["GIT_OPTIONAL_LOCKS"] = "0";
  return program;
}

std::vector<std::string> uv_platform_arguments(const std::string& platform) {
  if (platform == native_platform()) return {};
  // Ubuntu 22.04's C library, the oldest on current accelerator images.
  return {"--python-platform", platform == "linux/arm64" ? "aarch64-manylinux_2_35" : "x86_64-manylinux_2_35"};
}

Interpreter make_virtual_environment(Builder& builder, Interpreter python, const fs::path& folder) {
  builder.run("create its environment",
              uv_program(builder, {}, {"venv", "--quiet", "--no-project", "--python", python.program, folder}));
  python.program = folder / "bin/python";
  return python;
}

std::string pinned_requirement(const LockedPackage& package) {
  std::string line = package.name + (package.url.empty() ? "==" + package.version : " @ " + package.url);
  for (const std::string& hash : package.hashes) line += " --hash=" + hash;
  return line;
}

void install_packages(Builder& builder, const Lock& lock, const Interpreter& python,
                      const std::vector<std::string>& arguments) {
  if (lock.packages.empty()) return;
  builder.announce("installing " + count_of(lock.packages.size(), "package"));
  std::string input;
  for (LockedPackage package : lock.packages) {
    package.url = package.origin.empty() ? builder.with_credentials(package.url)
                                         : file_url(wheel_for(builder, package.origin, lock.indexes, python));
    input += pinned_requirement(package) + "\n";
  }
  std::vector<std::string> all = {"pip", "install", "--no-deps", "--python", python.program, "-r", "-"};
  for (const auto& more : {uv_platform_arguments(lock.platform), arguments})
    all.insert(all.end(), more.begin(), more.end());
  if (builder.attempt(uv_program(builder, lock.indexes, all), input).ok()) return;
  // A lock from another machine may name a release that the index pages in uv's cache do not have yet.
  all.emplace_back("--refresh");
  builder.run("install its packages", uv_program(builder, lock.indexes, all), input);
}

}  // namespace shakedown::stack
