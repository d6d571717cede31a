#include "stack/build/resolver.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/url.h"
#include "model/credentials.h"
#include "stack/build/local_files.h"
#include "stack/build/uv.h"
#include "stack/build/wheels.h"
#include "stack/python/requirement.h"
#include "stack/python/requirements_file.h"

namespace shakedown::stack {
namespace {

using Lines = std::vector<std::string>;

// Which of the stack's own places uv means by `url`; empty for the default index.
std::string own_index(Builder& builder, const Indexes& indexes, std::string_view url) {
  const auto plain = [](std::string_view text) {
    const std::string clean = url_decoded(without_credentials(text));
    return clean.substr(0, clean.find_last_not_of('/') + 1);
  };
  std::vector<std::string> places = indexes.extra;
  places.insert(places.end(), indexes.find_links.begin(), indexes.find_links.end());
  if (!indexes.main.empty()) places.push_back(indexes.main);
  const auto found =
      std::ranges::find_if(places, [&](const auto& place) { return plain(index_url(builder, place)) == plain(url); });
  return found == places.end() ? "" : *found;
}

// Those that came from a folder here are chosen again, since a change to it may be why the stack is being resolved.
Lines pins_to_keep(const Lock& kept) {
  Lines pins;
  for (const LockedPackage& package : kept.packages) {
    const bool local = !package.index.empty() && is_local(package.index);
    if (!local && package.origin.empty() && package.url.empty()) pins.push_back(package.name + "==" + package.version);
  }
  return pins;
}

Lines joined(Lines first, const Lines& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// One resolution: what goes to uv, and how to read what comes back.
class Resolver {
 public:
  Resolver(Builder& builder, const Recipe& recipe, const Interpreter& python, const Lock& kept)
      : builder_(builder), recipe_(recipe), python_(python), kept_(pins_to_keep(kept)), wanted_(recipe.requirements) {
    for (const SourceRequirement& source : recipe.sources) {
      const Origin origin = pin_origin(builder, source.origin, kept, recipe.spec.as_of);
      const fs::path wheel = wheel_for(builder, origin, recipe.indexes, python);
      const LockedPackage& package = built_.emplace_back(package_of_wheel(wheel.filename(), origin));
      wanted_.push_back(fmt::format("{}{} @ {} {}", package.name, source.extras, file_url(wheel), source.marker));
    }
  }

  // JAX may come in by way of another package, so only a first resolution tells whether it needs its extras.
  std::vector<LockedPackage> resolve(bool on_top) {
    const auto once = [&] { return on_top ? compile(changes(), {"--no-deps"}) : compile(wanted_, {}); };
    std::vector<LockedPackage> packages = once();
    const auto has = [&](const char* pattern) {
      return std::ranges::any_of(packages,
                                 [&](const LockedPackage& package) { return glob_matches(pattern, package.name); });
    };
    if (recipe_.extras.empty() || !has("jax") || has("libtpu*") || has("jax-*-plugin")) return packages;
    // The same JAX, so that a plug-in which is missing for it is an error, and not a quiet step back to an older one.
    const std::string version = std::ranges::find(packages, "jax", &LockedPackage::name)->version;
    wanted_.push_back(fmt::format("jax[{}]=={}", join(recipe_.extras, ","), version));
    return once();
  }

 private:
  std::string text_for_uv(const Lines& lines) {
    std::string text;
    for (const std::string& line : lines) text += builder_.with_credentials(line) + "\n";
    return text;
  }

  Lines file_option(const std::string& option, const Lines& lines) {
    if (lines.empty()) return {};
    const fs::path file = builder_.scratch() / "lines.txt";
    write_file(file, text_for_uv(lines), 0600);
    return {option, file_url(file)};
  }

  ProgramResult attempt(Lines arguments, const Lines& requirements) {
    // Without --refresh, uv would take an index page from its cache, and miss the release of a few minutes ago.
    arguments = joined(arguments, {"--python", python_.program, "--no-sources", "--refresh"});
    arguments = joined(arguments, uv_platform_arguments(recipe_.platform));
    arguments = joined(arguments, file_option("--constraints", recipe_.constraints));
    arguments = joined(arguments, file_option("--overrides", recipe_.overrides));
    if (recipe_.pre) arguments = joined(arguments, {"--prerelease", "allow"});
    if (const auto day = parse_date(recipe_.spec.as_of)) {
      arguments = joined(arguments, {"--exclude-newer", format_time(*day + std::chrono::days(1))});
    }
    return builder_.attempt(uv_program(builder_, recipe_.indexes, arguments),
                            text_for_uv(joined(requirements, recipe_.build_options)));
  }

  // What installing would add to the Python's environment, as pinned requirements.
  Lines changes() {
    Lines arguments = {"pip", "install", "--dry-run", "-r", "-"};
    for (const std::string& line : recipe_.pre ? recipe_.requirements : Lines()) {
      // The release that is there would meet the requirement, and the stack would never be a pre-release one.
      if (const auto named = Requirement::parse(line))
        arguments = joined(arguments, {"--upgrade-package", named->name});
    }
    ProgramResult result = attempt(joined(arguments, file_option("--constraints", kept_)), wanted_);
    if (!result.ok() && !kept_.empty()) result = attempt(arguments, wanted_);
    if (!result.ok()) builder_.fail_with("resolve its packages", result);
    Lines pins;
    for (const std::string_view line : split_lines(result.err)) {
      if (!line.starts_with(" + ")) continue;
      const std::string name(line.substr(3, line.find_first_of(" =", 3) - 3));
      const auto is_direct = [&](const std::string& wanted) {
        const auto parsed = Requirement::parse(trim(wanted));
        return parsed && parsed->name == name && !parsed->url.empty();
      };
      const auto direct = std::ranges::find_if(wanted_, is_direct);
      pins.emplace_back(direct == wanted_.end() ? line.substr(3) : *direct);
    }
    return pins;
  }

  std::vector<LockedPackage> compile(const Lines& requirements, const Lines& options) {
    if (requirements.empty()) return {};
    // uv prefers the versions that are in its output file already.
    const fs::path output = builder_.scratch() / "pins.txt";
    write_file(output, join(kept_, "\n"));
    const ProgramResult result =
        attempt(joined({"pip", "compile", "-", "--no-header", "--no-annotate", "--generate-hashes",
                        "--emit-index-annotation", "--output-file", output},
                       options),
                requirements);
    if (!result.ok()) builder_.fail_with("resolve its packages", result);
    for (const std::string_view line : split_lines(result.err)) {
      if (contains(line, "does not have an extra named")) builder_.warn(line.substr(line.find(' ') + 1));
    }
    return read_pins(read_file(output));
  }

  std::vector<LockedPackage> read_pins(std::string_view text) {
    std::vector<LockedPackage> packages;
    for (const RequirementLine& line : parse_requirements(text)) {
      const size_t equals = line.target.find("==");
      if (line.name.empty() && equals == std::string::npos)
        builder_.fail(fmt::format("cannot lock \"{}\"", line.text), "write it as `NAME @ URL`");
      LockedPackage& package = packages.emplace_back(
          line.name.empty()
              ? LockedPackage{normalize_name(line.target.substr(0, equals)), line.target.substr(equals + 2)}
              : direct(normalize_name(line.name), line.text.substr(line.text.find(" @ ") + 3)));
      if (package.origin.empty()) package.hashes.insert(package.hashes.end(), line.hashes.begin(), line.hashes.end());
      for (const std::string& note : line.notes) {
        if (note.starts_with("# from ")) package.index = own_index(builder_, recipe_.indexes, note.substr(7));
      }
    }
    for (LockedPackage& package : packages) apply_own_hashes(package);
    std::ranges::sort(packages, {}, &LockedPackage::name);
    return packages;
  }

  // The lock then admits only the files that the requirements vouch for; uv checks each as it installs it.
  void apply_own_hashes(LockedPackage& package) {
    const auto own = recipe_.hashes.find(package.name);
    if (own == recipe_.hashes.end() || !package.origin.empty()) return;
    const auto is_offered = [&](const std::string& hash) {
      return !hash.starts_with("sha256:") || package.hashes.empty() || std::ranges::count(package.hashes, hash) > 0;
    };
    if (std::ranges::none_of(own->second, is_offered)) {
      builder_.fail(
          fmt::format("no file of {} {} has a --hash that the requirements give", package.name, package.version),
          "find out whether the release was replaced; if the change is meant, update the hashes");
    }
    package.hashes = own->second;
  }

  LockedPackage direct(const std::string& name, const std::string& url) {
    if (!is_local(url)) {
      const std::string written = as_written(without_credentials(url));
      return {.name = name, .version = version_at(written), .url = written};
    }
    const auto built = std::ranges::find(built_, name, &LockedPackage::name);
    if (built != built_.end() && local_path(url).native().starts_with(builder_.cached("wheels").native()))
      return *built;
    Origin origin{.path = (builder_.source() / local_path(url)).lexically_proximate(builder_.source())};
    origin.digest = origin_digest(builder_, origin);
    return package_of_wheel(wheel_for(builder_, origin, recipe_.indexes, python_).filename(), origin);
  }

  // uv prints a URL with its variables expanded.
  std::string as_written(const std::string& url) {
    for (const std::string& line : joined(recipe_.requirements, recipe_.overrides)) {
      const size_t scheme = line.find("http");
      if (!contains(line, "${") || scheme == std::string::npos) continue;
      std::string written = line.substr(scheme, line.find(' ', scheme) - scheme);
      if (without_credentials(builder_.with_credentials(written)) == url) return written;
    }
    return url;
  }

  std::string version_at(const std::string& url) {
    const std::string file = url_decoded(fs::path(url.substr(0, url.find_first_of("?#"))).filename().native());
    if (file.ends_with(".whl")) return package_of_wheel(file, {}).version;
    const fs::path folder = builder_.scratch();
    const Lines install = {"pip", "install", "--no-deps", "--python", python_.program, "--target", folder, "-r", "-"};
    builder_.run("build " + url, uv_program(builder_, recipe_.indexes, install), builder_.with_credentials(url));
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (entry.path().extension() == ".dist-info") return package_of_wheel(entry.path().stem(), {}).version;
    }
    builder_.fail(url + " installs no package", "check that URL");
  }

  Builder& builder_;
  const Recipe& recipe_;
  const Interpreter& python_;
  Lines kept_;
  Lines wanted_;
  std::vector<LockedPackage> built_;
};

}  // namespace

std::vector<LockedPackage> resolve_packages(Builder& builder, const Recipe& recipe, const Interpreter& python,
                                            const Lock& kept) {
  return Resolver(builder, recipe, python, kept).resolve(false);
}

std::vector<LockedPackage> resolve_on_top(Builder& builder, const Recipe& recipe, const Interpreter& python,
                                          const Lock& kept) {
  return recipe.has_packages() ? Resolver(builder, recipe, python, kept).resolve(true) : std::vector<LockedPackage>();
}

}  // namespace shakedown::stack
