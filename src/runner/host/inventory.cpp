#include "runner/host/inventory.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "protocol/file_masking.h"
#include "protocol/posix.h"

namespace shakedown::runner {
namespace {

using FileVisitor = std::function<void(const std::string& name, const struct stat& status)>;

// Through links, and under each of a folder's first few names, since the reader may come by any of them.
void visit_files(const std::string& folder, const std::string& prefix, const FileVisitor& visit,
                 std::map<std::pair<dev_t, ino_t>, int>& entered) {
  constexpr int kMostNames = 4;
  std::vector<std::string> folders;
  const std::string here = folder + "/" + prefix;
  for (const std::string& leaf : list_folder(here)) {
    const std::string name = prefix + leaf;
    const std::string path = here + leaf;
    struct stat status{};
    if (leaf == ".git" || leaf == ".shakedown" || leaf == "site-packages" || stat(path.c_str(), &status) != 0) continue;
    if (S_ISREG(status.st_mode)) visit(name, status);
    if (S_ISDIR(status.st_mode) &&
        (link_target(path).empty() || ++entered[{status.st_dev, status.st_ino}] < kMostNames))
      folders.push_back(name + "/");
  }
  for (const std::string& name : folders) visit_files(folder, name, visit, entered);
}

void visit_files(const std::string& folder, const FileVisitor& visit) {
  std::map<std::pair<dev_t, ino_t>, int> entered;
  visit_files(folder, "", visit, entered);
}

// Of the start and the end of the file's first `size` bytes.
size_t digest_of(const std::string& path, int64_t size) {
  constexpr int64_t kEachEnd = 8192;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int64_t part = std::min(size, kEachEnd);
  const std::string ends = read_at(file, 0, part) + read_at(file, size - part, part);
  close(file);
  return std::hash<std::string>()(ends);
}

bool same_time(const timespec& left, const timespec& right) {
  return left.tv_sec == right.tv_sec && left.tv_nsec == right.tv_nsec;
}

// `cp -p` writes a file and sets its time back, which only the inode's own time shows. So would chmod, ln and mv.
bool was_written_again(const struct stat& then, const struct stat& now, bool moved) {
  const bool explained =
      moved || then.st_mode != now.st_mode || then.st_uid != now.st_uid || then.st_nlink != now.st_nlink;
  return !same_time(then.st_mtim, now.st_mtim) || (!same_time(then.st_ctim, now.st_ctim) && !explained);
}

}  // namespace

Inventory::Inventory(std::string folder) : folder_(std::move(folder)) {
  constexpr int kTickMs = 11;
  constexpr int kWholeSecondMs = 1011;
  bool whole_seconds = true;
  visit_files(folder_, [&](const std::string& name, const struct stat& status) {
    const Entry entry{status, digest_of(folder_ + "/" + name, status.st_size)};
    by_name_[name] = by_inode_[{status.st_dev, status.st_ino}] = entry;
    whole_seconds = whole_seconds && status.st_ctim.tv_nsec == 0;
  });
  if (!by_name_.empty()) poll(nullptr, 0, whole_seconds ? kWholeSecondMs : kTickMs);
}

EarlierFiles Inventory::still_there(const Masker& masker) const {
  EarlierFiles earlier;
  if (by_name_.empty()) return earlier;
  visit_files(folder_, [&](const std::string& name, const struct stat& now) {
    const auto named = by_name_.find(name);
    const auto same_inode = by_inode_.find({now.st_dev, now.st_ino});
    const bool moved = named == by_name_.end();
    if (moved && same_inode == by_inode_.end()) return;
    const Entry& then = moved ? same_inode->second : named->second;
    const int64_t size = then.status.st_size;
    const std::string path = folder_ + "/" + name;
    if (now.st_size == size && !was_written_again(then.status, now, moved)) {
      earlier[name] = kWholeFile;
    } else if (!moved && size > 0 && now.st_size > size && digest_of(path, size) == then.digest) {
      earlier[name] = size_when_masked(path, size, masker);
    }
  });
  return earlier;
}

}  // namespace shakedown::runner
