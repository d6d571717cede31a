#include "protocol/file_frames.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <map>
#include <utility>

#include "protocol/posix.h"

namespace shakedown::protocol {
namespace {

constexpr int64_t kThousand = 1000;

std::string with_modified_ms(int64_t first, const struct stat& status) {
  const int64_t ms = status.st_mtim.tv_sec * kThousand + status.st_mtim.tv_nsec / (kThousand * kThousand);
  return std::to_string(first) + " " + std::to_string(ms);
}

}  // namespace

std::string send_file(const std::string& path, std::string_view name, const SendFrame& send, int64_t offset) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return errno == ENOENT ? "" : errno_message("read " + path);
  struct stat status{};
  fstat(file, &status);
  std::string error;
  std::string buffer(std::min<size_t>(kBytesInFrame, status.st_size), '\0');
  lseek(file, offset, SEEK_SET);
  bool sending = offset > 0 || send(frame(Say::file, name, with_modified_ms(status.st_mode & 0777, status)));
  // Only to the size that it had, in case it still grows.
  for (int64_t left = status.st_size - offset; sending && left > 0;) {
    const ssize_t count = read(file, buffer.data(), buffer.size());
    if (count < 0) error = errno_message("read " + path);
    sending = count > 0 && send(frame(Say::bytes, "", std::string_view(buffer).substr(0, count)));
    left -= count;
  }
  close(file);
  return error;
}

std::string send_listing(const std::string& folder, const SendFrame& send) {
  std::map<std::pair<dev_t, ino_t>, std::string> entered;
  std::deque<std::string> waiting = {""};
  while (!waiting.empty()) {
    const std::string name = std::move(waiting.front());
    waiting.pop_front();
    const std::string path = std::string(folder).append("/").append(name);
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) continue;
    if (S_ISREG(status.st_mode) && !send(frame(Say::entry, name, with_modified_ms(status.st_size, status)))) break;
    if (!S_ISDIR(status.st_mode)) continue;
    if (const auto [first, is_new] = entered.try_emplace({status.st_dev, status.st_ino}, name); !is_new) {
      send(frame(Say::alias, name, first->second));
      continue;
    }
    if (name.empty() && access(path.c_str(), R_OK | X_OK) != 0) return errno_message("list " + folder);
    for (const std::string& leaf : list_folder(path)) {
      const std::string child = name.empty() ? leaf : std::string(name).append("/").append(leaf);
      // Links go last, so that `latest` does not lend its name to the folder that it points to.
      const bool link = !link_target(std::string(path).append("/").append(leaf)).empty();
      link ? waiting.push_back(child) : waiting.push_front(child);
    }
  }
  return "";
}

void FileReceiver::begin(const std::string& path, std::string_view details) {
  close_file();
  make_room(path);
  path_ = path;
  modified_ms_ = leading_number(details.substr(details.find(' ') + 1));
  const auto mode = static_cast<mode_t>(leading_number(details) & 0777) | S_IRUSR | S_IWUSR;
  file_ = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file_ < 0) note_error(path);
}

void FileReceiver::append(std::string_view bytes) {
  if (file_ >= 0 && !write_bytes(file_, bytes)) note_error(path_);
}

void FileReceiver::make_folder(const std::string& path) {
  if (path.empty() || access(path.c_str(), F_OK) == 0) return;
  if (const size_t slash = path.rfind('/'); slash != std::string::npos) make_folder(path.substr(0, slash));
  if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) note_error(path);
}

void FileReceiver::make_link(const std::string& path, const std::string& target) {
  make_room(path);
  if (symlink(target.c_str(), path.c_str()) != 0) note_error(path);
}

std::string FileReceiver::finish() {
  close_file();
  return std::exchange(error_, "");
}

void FileReceiver::close_file() {
  if (file_ < 0) return;
  const timespec modified{modified_ms_ / kThousand, modified_ms_ % kThousand * kThousand * kThousand};
  const timespec times[] = {modified, modified};
  if (modified_ms_ > 0) futimens(file_, times);
  if (close(std::exchange(file_, -1)) != 0) note_error(path_);
}

void FileReceiver::make_room(const std::string& path) {
  if (const size_t slash = path.rfind('/'); slash != std::string::npos) make_folder(path.substr(0, slash));
  unlink(path.c_str());
}

void FileReceiver::note_error(const std::string& path) {
  if (error_.empty()) error_ = errno_message("write " + path);
}

}  // namespace shakedown::protocol
