#include "service/views/job_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/walk.h"
#include "service/http/message.h"

namespace shakedown::service::views {
namespace {

constexpr size_t kMostEntries = 2000;

struct FolderEntry {
  std::string name;
  mode_t kind = 0;
  int64_t size = 0;
};

bool is_plain_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && name.find('\0') == std::string_view::npos;
}

// One name at a time, each from the folder that is already open, so that a job that is still running cannot swap a
// folder for a link between a check and the use.
Fd open_below(const fs::path& job_folder, std::string_view path, mode_t kind) {
  constexpr int kFlags = O_RDONLY | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
  const auto is_of_kind = [](int result, const struct stat& facts, mode_t wanted) {
    return result == 0 && (facts.st_mode & S_IFMT) == wanted;
  };
  Fd current(open(job_folder.c_str(), kFlags | O_DIRECTORY));
  const std::vector<std::string_view> names = path.empty() ? std::vector<std::string_view>() : split(path, '/');
  struct stat facts{};
  for (size_t depth = 0; depth < names.size() && current; ++depth) {
    const std::string name(names[depth]);
    const mode_t wanted = depth + 1 == names.size() ? kind : S_IFDIR;
    // Merely opening a device can act on it.
    if (!is_plain_name(name) ||
        !is_of_kind(fstatat(current.get(), name.c_str(), &facts, AT_SYMLINK_NOFOLLOW), facts, wanted))
      return {};
    current = Fd(openat(current.get(), name.c_str(), kFlags));
  }
  return current && is_of_kind(fstat(current.get(), &facts), facts, kind) ? std::move(current) : Fd();
}

std::string_view kind_name(mode_t kind) {
  return kind == S_IFDIR ? "folder" : kind == S_IFREG ? "file" : kind == S_IFLNK ? "link" : "other";
}

}  // namespace

Fd open_job_file(const fs::path& job_folder, std::string_view path) { return open_below(job_folder, path, S_IFREG); }

Json folder_json(const fs::path& job_folder, std::string_view path) {
  Fd folder = open_below(job_folder, path, S_IFDIR);
  if (!folder) throw http::Refusal(404, fmt::format("the job has no folder \"{}\"; links are not followed", path));
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(folder.get()), closedir);
  if (!listing) throw_errno("list", path, errno);
  const int descriptor = folder.release();

  std::vector<FolderEntry> entries;
  bool complete = true;
  while (const dirent* entry = readdir(listing.get())) {
    struct stat facts{};
    if (!is_plain_name(entry->d_name) || fstatat(descriptor, entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0) continue;
    complete = entries.size() < kMostEntries;
    if (!complete) break;
    entries.push_back({entry->d_name, facts.st_mode & S_IFMT, facts.st_size});
  }
  std::ranges::sort(entries, [](const FolderEntry& left, const FolderEntry& right) {
    const bool left_is_folder = left.kind == S_IFDIR;
    return left_is_folder != (right.kind == S_IFDIR) ? left_is_folder
                                                     : strverscmp(left.name.c_str(), right.name.c_str()) < 0;
  });
  Json list = Json::array();
  for (const FolderEntry& entry : entries) {
    list.push_back({{"name", entry.name},
                    {"kind", kind_name(entry.kind)},
                    {"size", entry.kind == S_IFREG ? Json(entry.size) : Json()}});
  }
  return {{"folder", path}, {"entries", std::move(list)}, {"complete", complete}};
}

std::optional<std::string> link_that_leads_out(const fs::path& job_folder) {
  std::error_code error;
  if (fs::is_symlink(job_folder, error)) return ".";
  const fs::path root = fs::canonical(job_folder, error);
  if (error) return std::nullopt;
  FolderWalk walk(root, {.must_list = false});
  while (walk.next()) {
    std::error_code dangling;
    if (!walk.entry().is_symlink(dangling)) continue;
    const fs::path place = fs::canonical(walk.entry().path(), dangling);
    if (!dangling && !(place / "").native().starts_with((root / "").native())) return walk.name();
  }
  // A folder that cannot be listed may still be entered by name.
  return walk.unlisted().empty() ? std::nullopt : std::optional<std::string>("unreadable folder");
}

}  // namespace shakedown::service::views
