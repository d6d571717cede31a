#include "report/open_below.h"

#include <fcntl.h>

#include <string>
#include <utility>
#include <vector>

#include "base/text.h"

namespace shakedown::report {

bool is_plain_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && name.find('\0') == std::string_view::npos;
}

// One name at a time, each from the folder that is already open, so that a job that is still running cannot swap a
// folder for a link between a check and the use.
Fd open_below(const fs::path& folder, std::string_view path, mode_t kind) {
  constexpr int kFlags = O_RDONLY | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
  const auto is_of_kind = [](int result, const struct stat& facts, mode_t wanted) {
    return result == 0 && (facts.st_mode & S_IFMT) == wanted;
  };
  Fd current(open(folder.c_str(), kFlags | O_DIRECTORY));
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

}  // namespace shakedown::report
