#include "evidence/log/discovery.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "base/text.h"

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

bool is_unwanted_file(std::string_view name) {
  constexpr std::array kEndings = {".py",    ".pyc",  ".ipynb",   ".sh",       ".sbatch", ".so",           ".o",
                                   ".a",     ".h",    ".cc",      ".cpp",      ".cu",     ".md",           ".rst",
                                   ".yml",   ".yaml", ".toml",    ".html",     ".js",     ".png",          ".jpg",
                                   ".svg",   ".pdf",  ".npy",     ".npz",      ".pt",     ".safetensors",  ".pth",
                                   ".bin",   ".ckpt", ".distcp",  ".pkl",      ".h5",     ".pb",           ".hlo",
                                   ".ll",    ".ptx",  ".mlir",    ".dot",      ".diff",   ".patch",        ".tfrecord",
                                   ".arrow", ".whl",  ".lock",    ".db",       ".idx",    ".tmp",          ".parquet",
                                   ".zip",   ".tar",  ".msgpack", ".nsys-rep", ".sqlite", ".trace.json.gz"};
  if (contains(name, "tfevents")) return name.ends_with(".profile-empty");
  const bool compiler_dump = name.starts_with("module_") && !leading_digits(name.substr(7)).empty();
  return compiler_dump || name.starts_with('.') ||
         std::ranges::any_of(kEndings, [&](const char* ending) { return name.ends_with(ending); });
}

bool is_unwanted_folder(const fs::path& folder) {
  const std::string name = folder.filename();
  if (name.starts_with('.') || name == "__pycache__" || name == "node_modules" || name == "site-packages" ||
      name.starts_with("ocdbt.process_") || contains(name, ".orbax-checkpoint-tmp")) {
    return true;
  }
  return std::ranges::any_of(
      std::array{"_CHECKPOINT_METADATA", "manifest.ocdbt", ".zarray", "zarr.json", ".metadata", "pyvenv.cfg"},
      [&](const char* marker) {
        std::error_code ignored;
        return fs::exists(folder / marker, ignored);
      });
}

bool any_glob_matches(const std::vector<std::string>& globs, const std::string& name) {
  return std::ranges::any_of(globs, [&](std::string glob) {
    while (glob.ends_with('/')) glob.pop_back();
    if (glob.starts_with("**/") && glob_matches(glob.substr(3), name)) return true;
    return glob_matches(glob, name) || glob_matches(glob + "/*", name);
  });
}

FileRole role_of(std::string_view name) {
  if (name.ends_with(".result.json")) return FileRole::record;
  return contains(name, "tfevents") || name.ends_with(".xml") ? FileRole::output : FileRole::log;
}

struct FolderWalk {
  const FileSelection& filter;
  std::vector<std::string>& warnings;
  std::set<std::pair<dev_t, ino_t>> entered;
  std::vector<FoundFile> files;
  bool (*wanted)(std::string_view) = [](std::string_view name) { return !is_unwanted_file(name); };

  void enter(const fs::path& folder, const std::string& prefix, int depth) {
    struct stat status{};
    if (::stat(folder.c_str(), &status) != 0 || !entered.emplace(status.st_dev, status.st_ino).second) return;
    if (depth > kMostFolderDepth) {
      warnings.push_back(fmt::format("{} is nested too deeply, and was not read", folder.string()));
      return;
    }
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator next(folder, error), end; !error && next != end; next.increment(error)) {
      entries.push_back(*next);
    }
    if (error) warnings.push_back(fmt::format("cannot list {}: {}", folder.string(), error.message()));
    // Links go last, so that `latest` does not lend its name to the folder that it points to.
    std::ranges::sort(entries, [&](const auto& left, const auto& right) {
      const bool left_link = left.is_symlink(error);
      return left_link != right.is_symlink(error) ? !left_link : left < right;
    });
    for (const auto& entry : entries) visit(entry, prefix, depth);
  }

  void visit(const fs::directory_entry& entry, const std::string& prefix, int depth) {
    const std::string leaf = entry.path().filename();
    const std::string name = prefix + leaf;
    if (any_glob_matches(filter.exclude, name)) return;
    std::error_code ignored;
    if (entry.is_directory(ignored)) {
      if (!is_unwanted_folder(entry.path())) enter(entry.path(), name + "/", depth + 1);
    } else if (entry.is_regular_file(ignored) && wanted(leaf) &&
               (filter.include.empty() || any_glob_matches(filter.include, name))) {
      files.push_back({.path = entry.path(), .name = name, .host = host_in_name(name), .role = role_of(leaf)});
    }
  }
};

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

std::vector<FoundFile> walk_folder(const fs::path& folder, const FileSelection& filter,
                                   std::vector<std::string>& warnings) {
  FolderWalk walk{.filter = filter, .warnings = warnings};
  walk.enter(folder, "", 0);
  std::ranges::sort(walk.files, natural_less, &FoundFile::name);
  return std::move(walk.files);
}

std::vector<FoundFile> walk_folder_for(const fs::path& folder, bool (*wanted)(std::string_view name),
                                       std::vector<std::string>& warnings) {
  const FileSelection everything;
  FolderWalk walk{.filter = everything, .warnings = warnings, .wanted = wanted};
  walk.enter(folder, "", 0);
  std::ranges::sort(walk.files, natural_less, &FoundFile::name);
  return std::move(walk.files);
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
