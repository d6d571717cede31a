#include "base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/error.h"
#include "base/walk.h"

namespace shakedown {
namespace {

std::string read_rest(const Fd& file, const fs::path& path, size_t most = std::string::npos) {
  std::string bytes;
  std::array<char, 65536> buffer;
  while (bytes.size() < most) {
    const size_t count = read_some(file.get(), buffer, path.native());
    if (count == 0) break;
    bytes.append(buffer.data(), std::min(count, most - bytes.size()));
  }
  return bytes;
}

Fd open_if_exists(const fs::path& path) {
  Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno != ENOENT && errno != ENOTDIR) throw_errno("open", path.native(), errno);
  return file;
}

bool take_lock(const Fd& file, int operation, const fs::path& path) {
  while (flock(file.get(), operation) != 0) {
    if (errno == EWOULDBLOCK) return false;
    if (errno != EINTR) throw_errno("lock", path.native(), errno);
  }
  return true;
}

void make_removable(const fs::path& root) {
  const auto open_up = [](const fs::path& path) {
    std::error_code ignored;
    const bool is_folder = fs::is_directory(fs::symlink_status(path, ignored));
    if (is_folder) fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, ignored);
    return is_folder;
  };
  if (!open_up(root)) return;
  for (FolderWalk walk(root, {.must_list = false}); walk.next();) open_up(walk.entry());
}

std::error_code try_remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) {
    make_removable(path);
    fs::remove_all(path, error);
  }
  return error;
}

}  // namespace

Fd::~Fd() {
  if (fd_ >= 0) close(fd_);
}

Fd open_file(const fs::path& path, int flags) {
  Fd file(open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) throw_errno("open", path.native(), errno);
  return file;
}

size_t read_some(int fd, std::span<char> buffer, std::string_view name) {
  while (true) {
    const ssize_t count = read(fd, buffer.data(), buffer.size());
    if (count >= 0) return static_cast<size_t>(count);
    if (errno != EINTR) throw_errno("read", name, errno);
  }
}

void write_all(int fd, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, std::to_address(bytes.begin()), bytes.size());
    if (count < 0 && errno != EINTR) throw_errno("write", name, errno);
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
}

std::string read_file(const fs::path& path) { return read_rest(open_file(path, O_RDONLY), path); }

std::optional<std::string> read_file_if_exists(const fs::path& path) {
  const Fd file = open_if_exists(path);
  return file ? std::optional(read_rest(file, path)) : std::nullopt;
}

std::string read_file_end(const fs::path& path, size_t most) {
  const Fd file = open_if_exists(path);
  if (!file) return "";
  const off_t size = lseek(file.get(), 0, SEEK_END);
  lseek(file.get(), size > static_cast<off_t>(most) ? size - static_cast<off_t>(most) : 0, SEEK_SET);
  return read_rest(file, path, most);
}

void write_file(const fs::path& path, std::string_view bytes, unsigned mode) {
  const std::string draft = fmt::format("{}.{}.tmp", path.native(), gettid());
  Fd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
  if (!file) throw_errno("write", path.native(), errno);
  try {
    write_all(file.get(), bytes, path.native());
    // A network file system may report a full disk only on closing.
    if (close(file.release()) != 0 || rename(draft.c_str(), path.c_str()) != 0)
      throw_errno("write", path.native(), errno);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

void append_file(const fs::path& path, std::string_view bytes) {
  write_all(open_file(path, O_WRONLY | O_CREAT | O_APPEND).get(), bytes, path.native());
}

void make_folders(const fs::path& path) {
  if (mkdir(path.c_str(), 0777) == 0) return;
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw_errno("create the folder", path.native(), error.value());
}

void remove_tree(const fs::path& path) {
  if (const auto error = try_remove_tree(path)) throw_errno("remove", path.native(), error.value());
}

fs::path cache_folder() {
  for (const auto& [variable, below] :
       {std::pair("SHAKEDOWN_CACHE", "."), {"XDG_CACHE_HOME", "shakedown"}, {"HOME", ".cache/shakedown"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return fs::weakly_canonical(fs::absolute(value) / below);
  }
  reject("there is no home folder to keep the cache in; set SHAKEDOWN_CACHE");
}

MappedFile::MappedFile(const fs::path& path) {
  const Fd file = open_file(path, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (fstat(file.get(), &status) != 0) throw_errno("read", path.native(), errno);
  if (!S_ISREG(status.st_mode)) reject("cannot read {}: not a regular file", path.native());
  if (status.st_size == 0) return;
  const auto size = static_cast<size_t>(status.st_size);
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw_errno("read", path.native(), errno);
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

Fd lock_file(const fs::path& path) {
  Fd file = open_file(path, O_RDWR | O_CREAT);
  take_lock(file, LOCK_EX, path);
  return file;
}

Fd try_lock_file(const fs::path& path) {
  Fd file = open_file(path, O_RDWR | O_CREAT);
  return take_lock(file, LOCK_EX | LOCK_NB, path) ? std::move(file) : Fd();
}

bool is_locked(const fs::path& path) {
  const Fd file = open_if_exists(path);
  return file && !take_lock(file, LOCK_SH | LOCK_NB, path);
}

TempFolder::TempFolder(const fs::path& parent) {
  std::string name = parent / "shakedown-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw_errno("create a folder in", parent.native(), errno);
  path_ = name;
}

// NOLINTNEXTLINE(bugprone-exception-escape): the walk is told not to throw
TempFolder::~TempFolder() { std::ignore = try_remove_tree(path_); }

}  // namespace shakedown
