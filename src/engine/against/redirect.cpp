#include "engine/against/redirect.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/process.h"
#include "base/text.h"
#include "base/walk.h"
#include "model/roles.h"
#include "protocol/credential_names.h"

namespace shakedown::engine {
namespace {

constexpr std::string_view kPathEnds = " \t\r\n\"'`:;,|&<>()=\\$*?[]{}";
constexpr std::string_view kStartsOfTheUnknown = "$*?[{";

bool is_shell_script(const fs::path& file) {
  if (file.has_extension()) return file.extension() == ".sh" || file.extension() == ".bash";
  const std::string head = first_bytes(file, 80);
  return head.starts_with("#!") && contains(head.substr(0, head.find('\n')), "sh");
}

bool is_script(const fs::path& file) {
  return file.extension() == ".py" || is_shell_script(file) || first_bytes(file, 2) == "#!";
}

// A data set may have millions of files, and its first ones say enough.
template <typename Test>
bool is_or_holds(const fs::path& path, const Test& test) {
  constexpr int kMostFiles = 2000;
  std::error_code error;
  if (test(path)) return true;
  if (!fs::is_directory(path, error)) return false;
  FolderWalk walk(path, {.must_list = false});
  for (int count = 0; count < kMostFiles && walk.next(); ++count) {
    if (test(walk.entry().path())) return true;
  }
  return false;
}

// What a compiler made of the current sources is new code too.
bool is_built(const fs::path& path) {
  return is_or_holds(path, [](const fs::path& file) {
    const bool may_be_code = file.extension() == ".so" || file.extension() == ".o" || access(file.c_str(), X_OK) == 0;
    return may_be_code && first_bytes(file, 4) == "\177ELF";
  });
}

bool is_small(const fs::path& path) {
  constexpr uintmax_t kMostBytes = 256 << 20;
  constexpr int kMostEntries = 1000;
  uintmax_t bytes = 0;
  int entries = 0;
  return !is_or_holds(path, [&](const fs::path& file) {
    std::error_code error;
    if (fs::is_regular_file(file, error)) bytes += fs::file_size(file, error);
    return bytes > kMostBytes || ++entries > kMostEntries;
  });
}

// A copy, so that the old side cannot write to the user's file. It keeps its time, by which `make` goes.
void lend(const fs::path& from, const fs::path& to) {
  std::error_code error;
  if (fs::exists(fs::symlink_status(to, error))) return;
  if (fs::is_symlink(from, error) || !is_small(from) ||
      !run_program({{"cp", "-a", "--reflink=auto", "--", from, to}}).ok())
    fs::create_symlink(from, to, error);
}

class Redirector {
 public:
  Redirector(const Trees& trees, std::string setup) : trees_(trees), setup_(std::move(setup)) {}

  // `with_data`: a folder that is turned keeps its untracked data.
  std::string turned(std::string text, bool with_data) const {
    const std::vector<PathMention> mentions = paths_into(trees_, text);
    for (const PathMention& mention : mentions | std::views::reverse) {
      if (!is_code(mention.name)) continue;
      if (with_data && !trees_.files_below(mention.name).empty()) link_data_in(mention.name);
      text.replace(mention.at, mention.size, mention.name.empty() ? trees_.old() : trees_.old() / mention.name);
    }
    return text;
  }

  void turn_shell_scripts() const {
    constexpr size_t kLongestScript = 1 << 20;
    for (const std::string& name : trees_.files()) {
      const fs::path file = trees_.old() / name;
      std::error_code error;
      if (fs::is_symlink(file, error) || !is_shell_script(file)) continue;
      const std::string text = first_bytes(file, kLongestScript);
      if (text.size() == kLongestScript) continue;
      if (const std::string own = turned(text, true); own != text)
        write_file(file, own, static_cast<unsigned>(fs::status(file).permissions()));
    }
  }

 private:
  bool is_code(const std::string& name) const {
    if (name.empty() || trees_.files().contains(name)) return true;
    if (trees_.belongs_to_a_tool(name)) return false;
    const fs::path path = trees_.current() / name;
    const std::vector<std::string> tracked = trees_.files_below(name);
    if (tracked.empty()) return is_built(path) || (is_script(path) && !trees_.is_ignored(name));
    // A folder of data may have a tracked README.
    return std::ranges::any_of(
        tracked, [&](const std::string& file) { return is_script(trees_.current() / file) || trees_.differs(file); });
  }

  // What was written since the checkout may be the new side's result.
  bool is_fresh(const fs::path& path) const {
    std::error_code error;
    const auto checked_out = fs::last_write_time(trees_.old() / ".git/HEAD", error);
    return is_or_holds(path, [&](const fs::path& file) { return fs::last_write_time(file, error) > checked_out; });
  }

  // It may be what the current code's `setup` left, which the old one would take for its own work done.
  bool is_made_by_setup(const std::string& leaf) const {
    std::string words = setup_;
    std::ranges::replace_if(words, [](char c) { return c == '/' || contains(kPathEnds, {&c, 1}); }, ' ');
    return contains(" " + words + " ", " " + leaf + " ");
  }

  void link_data_in(const fs::path& folder) const {
    std::error_code error;
    fs::create_directories(trees_.old() / folder, error);
    for (const fs::directory_entry& entry : fs::directory_iterator(trees_.current() / folder, error)) {
      const fs::path name = folder / entry.path().filename();
      const bool holds_old_tree = trees_.old().string().starts_with(entry.path().string() + '/');
      if (trees_.files().contains(name) || holds_old_tree || name.filename() == "__pycache__" ||
          name.filename() == ".git" || fs::is_symlink(trees_.old() / name, error))
        continue;
      const bool is_tools = trees_.belongs_to_a_tool(name);
      const bool has_tracked_files = !trees_.files_below(name).empty();
      if (!is_tools && !has_tracked_files && is_code(name)) continue;
      if (!is_tools && !has_tracked_files && is_made_by_setup(name.filename())) continue;
      if (is_tools) {
        fs::create_symlink(entry.path(), trees_.old() / name, error);
      } else if (!has_tracked_files && !is_fresh(entry.path())) {
        lend(entry.path(), trees_.old() / name);
      } else if (fs::is_directory(entry.symlink_status(error))) {
        link_data_in(name);
      }
    }
  }

  const Trees& trees_;
  std::string setup_;
};

void redirect_inherited(const Redirector& redirector, const std::string& scripts, Workload& work) {
  constexpr std::array<std::string_view, 4> kShellsOwn = {"PWD", "OLDPWD", "HOME", "_"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    if (name.size() == text.size() || work.env.contains(name) || name.starts_with("SHAKEDOWN_") ||
        std::ranges::count(kShellsOwn, name) + std::ranges::count(work.secrets, name) > 0 ||
        protocol::names_a_credential(name))
      continue;
    const std::string value(text.substr(name.size() + 1));
    // Editors and CI systems name the project as a whole in variables that the job never reads.
    const bool is_read = contains(scripts, name) || !contains(work.source, redirector.turned(value, false));
    if (std::string own = redirector.turned(value, is_read && !name.ends_with("PATH")); own != value)
      work.env[name] = std::move(own);
  }
}

}  // namespace

std::vector<PathMention> paths_into(const Trees& trees, std::string_view text) {
  const std::string top = trees.current().string();
  const std::string home = get_env("HOME").value_or("/");
  // The first is for a top whose own name has a space or the like.
  const std::array<std::pair<std::string_view, std::string>, 5> starts = {
      {{top, top}, {"/", "/"}, {"~/", home + '/'}, {"$HOME/", home + '/'}, {"${HOME}/", home + '/'}}};
  std::vector<PathMention> mentions;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool follows_a_break =
        at == 0 || contains(" \t\n\"'`:;,|&<>(=[{", text.substr(at - 1, 1)) || text.substr(0, at).ends_with(":-");
    if (!follows_a_break || text.substr(at).starts_with("//")) continue;
    const auto start =
        std::ranges::find_if(starts, [&](const auto& it) { return text.substr(at).starts_with(it.first); });
    if (start == starts.end()) continue;
    const size_t from = at + start->first.size();
    size_t end = std::min(text.find_first_of(kPathEnds, from), text.size());
    if (end < text.size() && contains(kStartsOfTheUnknown, text.substr(end, 1))) end = text.rfind('/', end);
    while (end != std::string_view::npos && end > from && text[end - 1] == '/') --end;
    if (end == std::string_view::npos || end < from) continue;
    if (auto name = trees.name_of(start->second + std::string(text.substr(from, end - from))))
      mentions.push_back({at, end - at, std::move(*name)});
    at = end - 1;
  }
  return mentions;
}

void redirect_to_old_tree(const Trees& trees, JobSpec& old) {
  if (!old.where.target.can().sees_the_home) return;
  const Redirector redirector(trees, shown_setup(old));
  const std::string scripts = shown_run(old) + shown_setup(old);
  const auto turn = [&](auto& part, StackSpec* stack) {
    for (auto& [name, value] : part.env) {
      if (value && !name.starts_with("SHAKEDOWN_")) value = redirector.turned(*value, !name.ends_with("PATH"));
    }
    for (std::string* text : {&part.run, &part.setup, &part.workdir}) *text = redirector.turned(*text, true);
    if (stack == nullptr) return;
    for (auto* list : {&stack->pip, &stack->requirements}) {
      for (std::string& item : *list) item = redirector.turned(item, false);
    }
  };
  turn(old.work, &old.work.stack);
  for (Role& role : old.roles) turn(role, role.stack ? &*role.stack : nullptr);
  if (old.where.target.can().inherits_variables) redirect_inherited(redirector, scripts, old.work);
  redirector.turn_shell_scripts();
}

}  // namespace shakedown::engine
