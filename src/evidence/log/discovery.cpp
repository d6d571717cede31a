#include "evidence/log/discovery.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "base/walk.h"

namespace shakedown::evidence {
namespace {

constexpr int kMostFolderDepth = 40;
constexpr int kMostHost = 1'000'000;

bool is_decimal(char c) { return c >= '0' && c <= '9'; }

std::string_view leading_digits(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_decimal) - text.begin());
}

std::optional<int> as_host(std::string_view digits) {
  const auto number = parse_int(digits);
  if (!number || *number < 0 || *number > kMostHost) return std::nullopt;
  return static_cast<int>(*number);
}

std::optional<int> host_after_word(std::string_view name) {
  for (const std::string_view word : {"host", "worker", "node", "process", "proc", "task", "rank", "pod", "-w"}) {
    for (size_t at = name.find(word); at != std::string_view::npos; at = name.find(word, at + 1)) {
      if (at > 0 && word[0] != '-' && name[at - 1] >= 'a' && name[at - 1] <= 'z') continue;
      std::string_view rest = name.substr(at + word.size());
      if (!rest.empty() && contains("-_.", rest.substr(0, 1))) rest.remove_prefix(1);
      if (const auto host = as_host(leading_digits(rest))) return host;
    }
  }
  return std::nullopt;
}

std::optional<int> host_in_component(std::string_view name) {
  // An indexed Job's pod ends in its index and five random characters.
  const auto parts = split(name.substr(0, name.find('.')), '-');
  if (parts.size() >= 3 && parts.back().size() == 5) {
    if (const auto host = as_host(parts[parts.size() - 2])) return host;
  }
  return host_after_word(name);
}

FileRole role_of(std::string_view name) {
  if (name.ends_with(".result.json")) return FileRole::record;
  return contains(name, "tfevents") || name.ends_with(".xml") ? FileRole::output : FileRole::log;
}

template <typename Wanted>
std::vector<FoundFile> files_below(const fs::path& folder, const FileSelection& selection, JobFolder from,
                                   Wanted wanted, std::vector<std::string>& warnings) {
  std::vector<FoundFile> files;
  std::error_code ignored;
  FolderWalk walk(folder, {.follow_links = true, .must_list = false});
  while (walk.next()) {
    const fs::path& path = walk.entry().path();
    const std::string name = walk.name();
    const auto holds = [&](std::string_view leaf) { return fs::is_regular_file(path / leaf, ignored); };
    if (!walk.entry().is_directory(ignored)) {
      if (!walk.entry().is_regular_file(ignored) || !wanted(name)) continue;
      files.push_back(
          {.path = path, .name = name, .host = host_in_name(name), .role = role_of(path.filename().native())});
    } else if (why_folder_is_left_out(name, selection, from, holds)) {
      walk.skip();
    } else if (std::ranges::count(name, '/') >= kMostFolderDepth) {
      warnings.push_back(fmt::format("{} is nested too deeply, and was not read", path.native()));
      walk.skip();
    }
  }
  for (const auto& [path, error] : walk.unlisted()) {
    if (error != std::errc::no_such_file_or_directory)
      warnings.push_back(fmt::format("cannot list {}: {}", path.native(), error.message()));
  }
  std::ranges::sort(files, natural_less, &FoundFile::name);
  return files;
}

// In an attempt's folder, only host-K.log is a log.
void assign_attempt_role(FoundFile& file) {
  const size_t slash = file.name.find('/');
  file.host = host_in_name(std::string_view(file.name).substr(0, slash));
  if (slash != std::string::npos) {
    file.role = FileRole::output;
  } else if (!file.name.starts_with("host-") || !contains(file.name, ".log")) {
    file.role = FileRole::record;
  }
}

std::vector<FoundFile> files_of_folder(const fs::path& folder, std::vector<std::string>& warnings) {
  const auto attempt = last_attempt(folder);
  const std::string attempt_name = attempt ? fmt::format("attempt-{}/", *attempt) : "";
  auto files = walk_folder(folder / attempt_name, {}, warnings);
  const bool ours = std::ranges::any_of(files, [](const FoundFile& file) {
    return file.name.starts_with("host-") && !contains(file.name, "/") && contains(file.name, ".log");
  });
  const bool has_results =
      std::ranges::any_of(files, [](const FoundFile& file) { return file.role == FileRole::record; });
  for (FoundFile& file : files) {
    if (ours && (attempt || has_results)) assign_attempt_role(file);
    file.name.insert(0, attempt_name);
  }
  if (!attempt) return files;
  for (const FoundFile& file : walk_folder(folder / "shared", {}, warnings)) {
    files.push_back({.path = file.path, .name = "shared/" + file.name, .role = FileRole::output});
  }
  return files;
}

}  // namespace

bool natural_less(std::string_view left, std::string_view right) {
  const bool plainly_less = left < right;
  const auto size_of = [](std::string_view digits) {
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return std::pair(digits.size(), digits);
  };
  while (!left.empty() && !right.empty()) {
    const std::string_view ours = leading_digits(left);
    const std::string_view theirs = leading_digits(right);
    const bool numbers = !ours.empty() && !theirs.empty();
    if (numbers && size_of(ours) != size_of(theirs)) return size_of(ours) < size_of(theirs);
    if (!numbers && left[0] != right[0]) return left[0] < right[0];
    left.remove_prefix(numbers ? ours.size() : 1);
    right.remove_prefix(numbers ? theirs.size() : 1);
  }
  return left.size() == right.size() ? plainly_less : left.size() < right.size();
}

std::optional<int> host_in_name(std::string_view path) {
  const std::string name = lower(path);
  const auto components = split(name, '/');
  for (auto component = components.rbegin(); component != components.rend(); ++component) {
    if (const auto host = host_in_component(*component)) return host;
  }
  const std::string_view stem = components.back().substr(0, components.back().find('.'));
  return stem.size() <= 4 ? as_host(stem) : std::nullopt;
}

std::vector<FoundFile> walk_folder(const fs::path& folder, const FileSelection& selection,
                                   std::vector<std::string>& warnings, JobFolder from) {
  const auto is_judged = [&](const std::string& name) { return !why_file_is_left_out(name, selection); };
  return files_below(folder, selection, from, is_judged, warnings);
}

std::vector<FoundFile> walk_folder_for(const fs::path& folder, bool (*wanted)(std::string_view name),
                                       std::vector<std::string>& warnings) {
  const auto is_wanted = [&](std::string_view name) { return wanted(name.substr(name.rfind('/') + 1)); };
  return files_below(folder, {}, JobFolder::output, is_wanted, warnings);
}

std::optional<int64_t> last_attempt(const fs::path& folder) {
  std::optional<int64_t> last;
  std::error_code error;
  for (fs::directory_iterator next(folder, error), end; !error && next != end; next.increment(error)) {
    const std::string name = next->path().filename();
    if (name.starts_with("attempt-")) last = std::max(last, parse_int(std::string_view(name).substr(8)));
  }
  return last;
}

std::vector<FoundFile> find_files(std::span<const std::string> paths, std::vector<std::string>& warnings) {
  std::vector<FoundFile> files;
  std::set<std::string_view> seen;
  for (const std::string& path : paths) {
    if (!seen.insert(path).second) continue;
    if (path == "-") {
      files.push_back({.path = path, .name = "standard input", .named = true});
      continue;
    }
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) throw_errno("read", path, errno);
    if (!S_ISDIR(status.st_mode)) {
      const std::string leaf = fs::path(path).filename();
      auto host = host_in_name(leaf);
      if (!host) host = host_after_word(lower(fs::path(path).parent_path().filename().string()));
      files.push_back({.path = path, .name = path, .host = host, .role = role_of(leaf), .named = true});
      continue;
    }
    for (FoundFile& file : files_of_folder(path, warnings)) {
      if (paths.size() > 1) {
        file.name = fs::path(path) / file.name;
        if (!file.host) file.host = host_after_word(lower((fs::path(path) / "").parent_path().filename().string()));
      }
      files.push_back(std::move(file));
    }
  }
  return files;
}

}  // namespace shakedown::evidence
