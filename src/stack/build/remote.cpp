#include "stack/build/remote.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"
#include "model/credentials.h"
#include "stack/build/conda.h"
#include "stack/build/local_files.h"
#include "stack/build/uv.h"

namespace shakedown::stack {
namespace {

// Writes the part of data/stack/install.sh that is a lock's own.
class RemoteScript {
 public:
  RemoteScript(Builder& builder, const Lock& lock) : builder_(builder), lock_(lock) {}

  RemoteBuild write() {
    std::string text = fmt::format("lock={} version={} machine={}\n", lock_id(lock_), shell_quote(lock_.python),
                                   lock_.platform == "linux/arm64" ? "aarch64" : "x86_64");
    if (!lock_.conda.empty()) text += "conda=" + shell_quote(explicit_conda_list(lock_)) + "\n";
    text += function("places", places());
    std::string pins;
    std::string sources;
    for (const LockedPackage& package : lock_.packages) {
      (package.origin.empty() ? pins : sources) += package.origin.empty() ? pin(package) : source(package);
    }
    text += function("pins", pins) + function("add_sources", sources);
    build_.script = replace_all(data_file("stack/install.sh"), "#LOCK#\n", text);
    return std::move(build_);
  }

 private:
  static std::string function(std::string_view name, const std::string& body) {
    return body.empty() ? "" : fmt::format("{}() {{\n{}}}\n", name, body);
  }

  // A shell word for the URL.
  std::string url_word(const std::string& url) {
    const std::string full = builder_.with_credentials(url);
    if (full == url) return shell_quote(url);
    const std::string name = fmt::format("SHAKEDOWN_STACK_URL_{}", build_.secrets.size());
    build_.secrets[name] = full;
    return fmt::format("\"${}\"", name);
  }

  std::string place_line(std::string_view option, const std::string& place) {
    if (!is_local(place)) return fmt::format("  echo {} {}\n", option, url_word(place));
    build_.files.push_back(place);
    return fmt::format("  echo {} \"$(as_url \"$(in_source {})\")\"\n", option, shell_quote(place));
  }

  std::string places() {
    const Indexes& indexes = lock_.indexes;
    std::string lines = indexes.no_index ? "  echo --no-index\n" : "";
    if (!indexes.main.empty() && !indexes.no_index) lines += place_line("--index-url", indexes.main);
    for (const std::string& place : indexes.extra) {
      lines += place_line(is_flat_index(builder_, place) ? "--find-links" : "--extra-index-url", place);
    }
    for (const std::string& place : indexes.find_links) lines += place_line("--find-links", place);
    // A host with no way out can install a stack whose packages are all in folders.
    const auto from_folder = [](const LockedPackage& package) {
      return !package.index.empty() && is_local(package.index);
    };
    const auto is_flat = [&](const std::string& place) { return is_flat_index(builder_, place); };
    const bool offline =
        std::ranges::all_of(lock_.packages, from_folder) && std::ranges::all_of(indexes.extra, is_flat);
    if (offline && indexes.main.empty() && !indexes.no_index) lines += "  echo --no-index\n";
    return lines;
  }

  std::string pin(const LockedPackage& package) {
    if (package.url.empty()) return fmt::format("  echo {}\n", shell_quote(pinned_requirement(package)));
    std::string line = fmt::format("  echo {} @ {}", shell_quote(package.name), url_word(package.url));
    for (const std::string& hash : package.hashes) line += " " + shell_quote("--hash=" + hash);
    return line + "\n";
  }

  std::string source(const LockedPackage& package) {
    const Origin& origin = package.origin;
    if (origin.git.empty()) {
      build_.files.push_back(origin.path);
      return fmt::format("  add_path {}\n", shell_join(std::vector{package.name, origin.path, origin.digest}));
    }
    std::vector<std::string> rest = {origin.commit, origin.subdirectory};
    rest.insert(rest.end(), origin.patches.begin(), origin.patches.end());
    build_.files.insert(build_.files.end(), origin.patches.begin(), origin.patches.end());
    return fmt::format("  add_git {} {} {}\n", shell_quote(package.name), url_word(origin.git), shell_join(rest));
  }

  Builder& builder_;
  const Lock& lock_;
  RemoteBuild build_;
};

}  // namespace

RemoteBuild remote_build(const JobSpec& job, const PrepareOptions& options) {
  if (job.work.stack.lock.empty() || job.work.stack.has_image()) return {};
  const Lock lock = require_lock(options.home, job.work.stack.lock);
  Builder builder(job.work.stack.name, job.work.source, options);
  try {
    read_recipe(builder, job);  // for its credentials
    return RemoteScript(builder, lock).write();
  } catch (const BuildError& error) {
    reject("{}: {}", error.failure().hint, error.what());
  }
}

BuildFailure remote_build_failure(const JobSpec& job, std::string_view output, const fs::path& file) {
  BuildFailure failure = classify_build_output(without_credentials(output));
  if (failure.cause == Cause::none || failure.cause == Cause::version_conflict) failure.cause = Cause::build_failure;
  failure.file = file;
  failure.hint = fmt::format("stack \"{}\" could not be installed on the host, which must reach the stack's indexes",
                             job.work.stack.name);
  return failure;
}

}  // namespace shakedown::stack
