#include "stack/build/wheels.h"

#include <fmt/core.h>

#include "base/git.h"
#include "base/hash.h"
#include "base/text.h"
#include "model/stack/version.h"
#include "stack/build/environment.h"
#include "stack/build/local_files.h"
#include "stack/build/uv.h"

namespace shakedown::stack {
namespace {

bool is_hex(std::string_view text) { return text.find_first_not_of("0123456789abcdef") == std::string_view::npos; }

// A folder, unless it is a URL or has ssh's short form, host:path.
std::string git_remote(const Builder& builder, const std::string& git) {
  const bool is_folder = is_local(git) && git.find(':') >= git.find('/');
  return is_folder ? (builder.source() / git).native() : git;
}

// The credentials go into git's environment, so that they are neither in its arguments nor in the clone.
Program git_program(Builder& builder, const Origin& origin, std::vector<std::string> arguments,
                    const fs::path& folder) {
  Program program = git_in(folder, std::move(arguments));
  if (const std::string full = builder.with_credentials(origin.git); full != origin.git) {
    const int64_t count = parse_int(get_env("GIT_CONFIG_COUNT").value_or("0")).value_or(0);
    program.env["GIT_CONFIG_COUNT"] = std::to_string(count + 1);
    program.env[fmt::format("GIT_CONFIG_KEY_{}", count)] = "url." + full + ".insteadOf";
    program.env[fmt::format("GIT_CONFIG_VALUE_{}", count)] = origin.git;
  }
  return program;
}

// With its history, from which many projects take their version, but only the files of the one commit.
fs::path clone_source(Builder& builder, const Origin& origin) {
  const fs::path folder = builder.scratch();
  builder.announce("fetching " + origin.git);
  builder.run("fetch " + origin.git, git_program(builder, origin,
                                                 {"clone", "--quiet", "--no-checkout", "--filter=blob:none", "--",
                                                  git_remote(builder, origin.git), "."},
                                                 folder));
  return folder;
}

std::string current_commit(Builder& builder, const Origin& origin) {
  constexpr size_t kCommitDigits = 40;
  std::string ref = origin.ref.empty() ? "HEAD" : origin.ref;
  if (ref.size() == kCommitDigits && is_hex(ref)) return ref;
  const std::string listing = builder.run(
      "reach " + origin.git,
      git_program(builder, origin, {"ls-remote", "--", git_remote(builder, origin.git), ref, ref + "^{}"}, "/"));
  for (const std::string& name : {ref, "refs/heads/" + ref, "refs/tags/" + ref + "^{}", "refs/tags/" + ref}) {
    for (const std::string_view line : split_lines(listing)) {
      if (line.substr(line.find('\t') + 1) == name) return std::string(line.substr(0, line.find('\t')));
    }
  }
  if (!is_hex(ref)) {
    builder.fail(fmt::format("{} has no branch or tag \"{}\"", origin.git, ref), "correct the git source's ref");
  }
  return std::string(trim(builder.run(
      "find the commit " + ref,
      git_program(builder, origin, {"rev-parse", "--verify", ref + "^{commit}"}, clone_source(builder, origin)))));
}

std::string commit_as_of(Builder& builder, const Origin& origin, const std::string& head, const std::string& day) {
  const std::string before = fmt::format("--before={}T23:59:59Z", day);
  const std::string commit = builder.run(
      "read the history of " + origin.git,
      git_program(builder, origin, {"rev-list", "-1", "--first-parent", before, head}, clone_source(builder, origin)));
  if (commit.empty()) builder.fail(fmt::format("{} had no commit by {}", origin.git, day), "move \"as_of\" on");
  return std::string(trim(commit));
}

fs::path check_out_source(Builder& builder, const Origin& origin) {
  const fs::path folder = clone_source(builder, origin);
  const auto git = [&](std::vector<std::string> arguments) {
    return git_program(builder, origin, std::move(arguments), folder);
  };
  const Program check_out = git({"checkout", "--quiet", "--detach", origin.commit});
  if (!builder.attempt(check_out).ok()) {  // on no branch, as a pull request's is
    builder.run("fetch the commit " + origin.commit, git({"fetch", "--quiet", "--", "origin", origin.commit}));
    builder.run("check out " + origin.commit, check_out);
  }
  if (fs::exists(folder / ".gitmodules")) {
    builder.run("fetch the submodules", git({"submodule", "--quiet", "update", "--init", "--recursive"}));
  }
  for (const std::string& patch : origin.patches) {
    builder.run(fmt::format("apply {} to {}", patch, origin.commit.substr(0, 12)),
                git({"apply", builder.source() / patch}));
  }
  return folder / origin.subdirectory;
}

// A copy, since build tools leave files behind, and use stale ones from earlier builds.
fs::path stage_source(Builder& builder, const Origin& origin) {
  if (!origin.git.empty()) return check_out_source(builder, origin);
  fs::path path = (builder.source() / origin.path).lexically_normal();
  if (!fs::is_directory(path)) return path;
  fs::path copy = builder.scratch();
  copy_project(builder, path, copy);
  if (fs::exists(path / ".git")) fs::create_symlink(path / ".git", copy / ".git");
  return copy;
}

fs::path wheel_in(const fs::path& folder) {
  const auto wheels = files_with_extension(folder, ".whl");
  return wheels.empty() ? fs::path() : beside(wheels[0], ".whl");
}

}  // namespace

Origin pin_origin(Builder& builder, Origin origin, const Lock& kept, const std::string& as_of) {
  origin.digest = origin_digest(builder, origin);
  if (origin.git.empty()) return origin;
  for (const LockedPackage& package : kept.packages) {
    if (package.origin.git == origin.git && package.origin.ref == origin.ref) origin.commit = package.origin.commit;
  }
  if (!origin.commit.empty()) return origin;
  origin.commit =
      builder.once_a_run(fmt::format("git {} {} {}", git_remote(builder, origin.git), origin.ref, as_of), [&] {
        const std::string commit = current_commit(builder, origin);
        return as_of.empty() || (!origin.ref.empty() && commit.starts_with(origin.ref))
                   ? commit
                   : commit_as_of(builder, origin, commit, as_of);
      });
  return origin;
}

fs::path wheel_for(Builder& builder, const Origin& origin, const Indexes& indexes, const Interpreter& python) {
  const std::string key =
      sha256_hex(fmt::format("{} {} {} {} {} {}", fs::path(origin.path).filename().native(), origin.commit,
                             origin.subdirectory, origin.digest, python.minor_version(), native_platform()));
  const fs::path folder = builder.cached("wheels") / key.substr(0, 16);
  const Fd held = builder.wait_for(folder.native() + ".busy");
  touch(folder.native() + ".ready");
  builder.hold(share_use_of(folder));
  if (fs::path wheel = wheel_in(folder); !wheel.empty()) return wheel;

  const std::string name = origin.git.empty() ? origin.path : origin.git;
  if (origin_digest(builder, origin) != origin.digest) {
    builder.fail(
        fmt::format("{} has changed since the lock was made", origin.git.empty() ? name : "a patch to " + name),
        "restore it, or run `shakedown stack build`");
  }
  const fs::path source = stage_source(builder, origin);
  const fs::path draft = builder.scratch();
  if (source.extension() == ".whl") {
    fs::copy_file(source, draft / source.filename());
  } else {
    builder.announce("building " + name);
    builder.run("build " + name, uv_program(builder, indexes,
                                            {"build", "--wheel", "--no-sources", "--python", python.program,
                                             "--out-dir", draft, source}));
  }
  remove_tree(folder);
  fs::rename(draft, folder);
  return wheel_in(folder);
}

LockedPackage package_of_wheel(const std::string& file_name, const Origin& origin) {
  const auto parts = split(file_name, '-');
  return {
      .name = normalize_name(parts[0]), .version = std::string(parts.size() > 1 ? parts[1] : "0"), .origin = origin};
}

}  // namespace shakedown::stack
