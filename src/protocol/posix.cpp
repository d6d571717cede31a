#include "protocol/posix.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <ctime>

namespace shakedown::protocol {
namespace {

int64_t clock_ms(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return int64_t{time.tv_sec} * 1000 + time.tv_nsec / 1'000'000;
}

}  // namespace

std::string read_descriptor(int fd) {
  std::string text;
  std::array<char, 8192> buffer;
  for (ssize_t count = 0; (count = read(fd, buffer.data(), buffer.size())) > 0;) text.append(buffer.data(), count);
  return text;
}

std::string read_text(const std::string& path) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return "";
  std::string text = read_descriptor(fd);
  close(fd);
  return text;
}

std::string read_at(int fd, int64_t offset, size_t most) {
  std::string bytes(most, '\0');
  const ssize_t count = pread(fd, bytes.data(), most, offset);
  bytes.resize(count > 0 ? count : 0);
  return bytes;
}

bool write_bytes(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

bool replace_file(const std::string& path, std::string_view bytes) {
  const std::string draft = path + "." + std::to_string(getpid()) + ".tmp";
  const int fd = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (fd < 0) return false;
  const bool written = write_bytes(fd, bytes);
  if (close(fd) == 0 && written && rename(draft.c_str(), path.c_str()) == 0) return true;
  const int error = errno;
  unlink(draft.c_str());
  errno = error;
  return false;
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  DIR* folder = opendir(path.c_str());
  if (folder == nullptr) return names;
  while (const dirent* entry = readdir(folder)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  closedir(folder);
  return names;
}

std::string link_target(const std::string& path) {
  std::array<char, 4096> target{};
  return readlink(path.c_str(), target.data(), target.size() - 1) < 0 ? "" : target.data();
}

std::vector<std::string_view> fields_of(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    if (end > 0) fields.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return fields;
}

int64_t leading_number(std::string_view text) {
  int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string errno_message(const std::string& action) { return "cannot " + action + ": " + std::strerror(errno); }

int64_t wall_clock_ms() { return clock_ms(CLOCK_REALTIME); }
int64_t steady_clock_ms() { return clock_ms(CLOCK_MONOTONIC); }

}  // namespace shakedown::protocol
