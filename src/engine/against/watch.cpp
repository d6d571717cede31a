#include "engine/against/watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/embedded.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/text.h"
#include "engine/against/baseline.h"
#include "engine/against/redirect.h"
#include "model/roles.h"
#include "protocol/attempt.h"

namespace shakedown::engine {
namespace {

constexpr std::string_view kWatchCommand = R"(eval "$SHAKEDOWN_WATCH"; )";
// In the path of every run's old checkout.
constexpr std::string_view kOldTreeMark = "/against/tree";
constexpr const char* kLoadedFile = ".against/loaded.txt";

struct Loaded {
  std::set<std::string> code;
  std::set<std::string> data;
  std::set<std::string> copies;  // of files of the new tree, wherever they lie
  std::optional<int> unwatched_host;
};

Loaded loaded_by(const JobRecord& job) {
  constexpr size_t kLongestNotes = 64 << 20;
  Loaded loaded;
  if (job.attempts.empty() || !job.spec.work.env.contains("SHAKEDOWN_WATCH")) return loaded;
  for (int host = 0; host < job.spec.where.total_hosts(); ++host) {
    if (!has_runner(job.spec, host)) continue;
    const fs::path file = job.attempt_folder(job.attempts.back().number) / protocol::output_name(host) / kLoadedFile;
    const std::string notes = first_bytes(file, kLongestNotes);
    std::error_code error;
    // With MPI's launcher, a host may have no script of its own.
    if ((!fs::is_regular_file(file, error) && (host == 0 || !job.spec.where.mpi)) || notes.size() == kLongestNotes)
      loaded.unwatched_host = host;
    for (const std::string_view line : split_lines(notes)) {
      auto& kind = line.starts_with("ran ") ? loaded.code : line.starts_with("copy ") ? loaded.copies : loaded.data;
      kind.emplace(line.substr(line.find(' ') + 1));
    }
  }
  return loaded;
}

// A line of "SHA256/NAME" for each, by which an installed copy is known.
std::string changed_python_files(const Trees& trees) {
  constexpr size_t kLongestList = 60'000;  // a variable holds 128 KiB
  std::string list;
  for (const std::string& name : trees.files()) {
    const fs::path file = trees.current() / name;
    std::error_code error;
    if (!name.ends_with(".py") || list.size() > kLongestList || !fs::is_regular_file(fs::symlink_status(file, error)) ||
        !fs::exists(trees.old() / name, error) || !trees.differs(name))
      continue;
    const std::string text = read_file(file);
    if (!trim(text).empty()) list += fmt::format("{}/{}\n", sha256_hex(text), file.filename().string());
  }
  return list;
}

void watch(JobSpec& job, const fs::path& other_tree) {
  job.work.env["SHAKEDOWN_WATCH"] = data_file("against/watch.sh");
  job.work.env["SHAKEDOWN_WATCH_PYTHON"] = data_file("against/watch.py");
  job.work.env["SHAKEDOWN_OTHER_TREE"] = other_tree;
}

// A file of the current tree that the old side took: one that has changed if there is one, or else any code.
std::optional<fs::path> taken_from_current_tree(Loaded loaded, const JobSpec& spec, const Trees& trees) {
  // These could not be turned, since the target does not see the old checkout.
  std::string texts = spec.work.run + '\n' + spec.work.setup;
  for (const auto& [name, value] : spec.work.env) texts += '\n' + value.value_or("");
  for (const PathMention& mention : paths_into(trees, texts)) loaded.data.insert(trees.current() / mention.name);

  std::optional<fs::path> unchanged_code;
  for (const auto* files : {&loaded.code, &loaded.data}) {
    for (const std::string& file : *files) {
      const auto name = file.starts_with('/') ? trees.name_of(file) : std::nullopt;
      if (!name) continue;
      if (trees.differs(*name)) return trees.current() / *name;
      std::error_code error;
      if (files == &loaded.code && !unchanged_code && fs::is_regular_file(file, error) &&
          !trees.belongs_to_a_tool(*name))
        unchanged_code = trees.current() / *name;
    }
  }
  return unchanged_code;
}

std::optional<std::string> without_hooks(const std::optional<std::string>& value) {
  if (!value) return value;
  const std::string text = replace_all(*value, kDumpCommand, "");
  std::vector<std::string> entries;
  for (const std::string_view entry : split(text, ':')) {
    if (!entry.ends_with("/hlo/.site") && !contains(entry, "/.against/site-packages")) entries.emplace_back(entry);
  }
  return entries.empty() ? std::nullopt : std::optional(join(entries, ":"));
}

}  // namespace

void watch_new_side(JobSpec& job, const fs::path& home) { watch(job, fs::weakly_canonical(home)); }

void watch_old_side(JobSpec& job, const Trees& trees) {
  watch(job, trees.current());
  if (!job.work.setup.empty()) job.work.setup.insert(0, kWatchCommand);
  job.work.env["SHAKEDOWN_NEW_FILES"] = changed_python_files(trees);
  // What an image has at the repository's path is the image's own.
  if (job.work.stack.has_image()) return;
  const bool sees_old_tree = job.where.target.can().sees_the_home;
  if (sees_old_tree) job.work.env["SHAKEDOWN_OWN_TREE"] = trees.old();
  // Another machine gets only the suite's folder.
  job.work.env["SHAKEDOWN_REDIRECTED"] =
      sees_old_tree ? trees.current().string()
                    : replace_all(job.work.source, trees.old().string(), trees.current().string());
}

std::string leak_into_old_side(const JobRecord& job, const Trees& trees, const std::set<std::string>& cited) {
  Loaded loaded = loaded_by(job);
  loaded.data.insert(cited.begin(), cited.end());
  const auto file = job.spec.work.stack.has_image() ? std::nullopt : taken_from_current_tree(loaded, job.spec, trees);
  if (file) {
    return fmt::format("ran the current {} and not its own; reach it by a relative path, or from $SHAKEDOWN_SOURCE",
                       printable_line(file->string()));
  }
  if (!loaded.copies.empty()) {
    return fmt::format("ran {}, which is a copy of the current code; install the project through the stack (pip: [.])",
                       printable_line(*loaded.copies.begin()));
  }
  if (!loaded.unwatched_host) return "";
  return fmt::format("left no whole record of what host {} loaded; {} in its output must not be removed or excluded",
                     *loaded.unwatched_host, kLoadedFile);
}

std::string leak_into_new_side(const JobRecord& job) {
  for (const std::string& file : loaded_by(job).code) {
    const size_t at = file.rfind(kOldTreeMark);
    if (at == std::string::npos || job.spec.work.source.starts_with(file.substr(0, at + kOldTreeMark.size()))) continue;
    return fmt::format("ran {}, which is an old side's; install the project through the stack (pip: [.])",
                       printable_line(file));
  }
  return "";
}

void drop_own_changes(std::vector<Change>& changes, const Workload& written) {
  std::vector<Change> kept;
  for (Change& change : changes) {
    const bool was_turned = change.kind == ChangeKind::env && contains(change.before.value_or(""), kOldTreeMark);
    if (was_turned) {
      const auto own = written.env.find(change.name);
      // An inherited variable is the same for both sides.
      if (own == written.env.end()) continue;
      change.before = own->second;
    }
    if (change.kind == ChangeKind::command && change.before)
      change.before = change.name == "run" ? written.run : written.setup;
    if (change.kind == ChangeKind::env || change.kind == ChangeKind::command) {
      change.before = without_hooks(change.before);
      change.after = without_hooks(change.after);
      if (change.before == change.after || change.name.starts_with("XLA_FLAGS --xla_dump_")) continue;
    }
    kept.push_back(std::move(change));
  }
  changes = std::move(kept);
}

}  // namespace shakedown::engine
