#include "stack/build/tree.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <vector>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/walk.h"

namespace shakedown::stack {
namespace {

void copy_content(const fs::path& from, const Fd& target, const fs::path& to) {
  const Fd source = open_file(from, O_RDONLY);
  if (ioctl(target.get(), FICLONE, source.get()) == 0) return;
  ssize_t count = 0;
  while ((count = copy_file_range(source.get(), nullptr, target.get(), nullptr, size_t{1} << 30, 0)) > 0) {
  }
  if (count == 0) return;
  std::array<char, 65536> buffer;
  while (const size_t size = read_some(source.get(), buffer, from.native())) {
    write_all(target.get(), {buffer.data(), size}, to.native());
  }
}

struct Relocation {
  const fs::path& from;
  const fs::path& to;

  void copy(const fs::path& relative, bool may_name_folder) const {
    const fs::path source = from / relative;
    const fs::path target = to / relative;
    struct stat status{};
    if (stat(source.c_str(), &status) != 0) throw_errno("read", source.native(), errno);
    const Fd file = open_file(target, O_WRONLY | O_CREAT | O_EXCL);
    if (may_name_folder && contains(MappedFile(source).bytes(), from.native())) {
      write_all(file.get(), replace_all(MappedFile(source).bytes(), from.native(), to.native()), target.native());
    } else {
      copy_content(source, file, target);
    }
    // Python's compiled files go by the source's time.
    const std::array times = {status.st_atim, status.st_mtim};
    fchmod(file.get(), status.st_mode & ALLPERMS);
    futimens(file.get(), times.data());
  }
};

}  // namespace

void copy_environment(const fs::path& from, const fs::path& to) {
  const bool conda = fs::exists(from / "conda-meta");
  std::vector<std::string> files;
  make_folders(to);
  for (FolderWalk walk(from); walk.next();) {
    const fs::directory_entry& entry = walk.entry();
    std::string relative = walk.name();
    if (entry.is_symlink()) {
      fs::create_symlink(replace_all(fs::read_symlink(entry).native(), from.native(), to.native()), to / relative);
    } else if (entry.is_directory()) {
      make_folders(to / relative);
    } else {
      files.push_back(std::move(relative));
    }
  }
  const Relocation relocation{from, to};
  parallel_for(files.size(), [&](size_t i) { relocation.copy(files[i], conda || files[i].starts_with("bin/")); }, 4);
}

std::string tree_stamp(const fs::path& folder) {
  uint64_t sum = 0;
  FolderWalk walk(folder, {.must_list = false});
  while (walk.next()) {
    std::string facts = '/' + walk.name();
    if (facts.ends_with("/__pycache__")) {
      walk.skip();
      continue;
    }
    struct stat status{};
    lstat(walk.entry().path().c_str(), &status);
    if (S_ISDIR(status.st_mode)) status = {.st_mode = status.st_mode};
    const std::array<int64_t, 6> numbers = {status.st_mode,         status.st_size,        status.st_mtim.tv_sec,
                                            status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    facts.append(reinterpret_cast<const char*>(numbers.data()), sizeof numbers);
    sum += std::hash<std::string>()(facts);
  }
  return fmt::format("{:x}", sum + walk.unlisted().size());
}

uintmax_t tree_bytes(const fs::path& path) {
  const auto freed_by = [](const fs::path& file) {
    struct stat status{};
    const bool frees = lstat(file.c_str(), &status) == 0 && !S_ISDIR(status.st_mode) && status.st_nlink == 1;
    return frees ? static_cast<uintmax_t>(status.st_size) : 0;
  };
  uintmax_t bytes = freed_by(path);
  if (std::error_code gone; fs::is_symlink(path, gone)) return bytes;
  for (FolderWalk walk(path, {.must_list = false}); walk.next();) bytes += freed_by(walk.entry());
  return bytes;
}

uintmax_t tree_footprint(const fs::path& path) {
  constexpr uintmax_t kBlock = 512;
  uintmax_t bytes = 0;
  for (FolderWalk walk(path, {.must_list = false}); walk.next();) {
    struct stat status{};
    if (lstat(walk.entry().path().c_str(), &status) != 0 || status.st_nlink == 0) continue;
    bytes += static_cast<uintmax_t>(status.st_blocks) * kBlock / (S_ISDIR(status.st_mode) ? 1 : status.st_nlink);
  }
  return bytes;
}

}  // namespace shakedown::stack
