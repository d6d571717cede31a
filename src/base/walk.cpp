#include "base/walk.h"

#include <sys/stat.h>

#include <algorithm>

namespace shakedown {

FolderWalk::FolderWalk(const fs::path& folder, WalkRules rules)
    : rules_(rules), root_size_((folder / "").native().size()) {
  enter(folder);
}

bool FolderWalk::next() {
  if (std::exchange(enters_, false)) enter(entry_.path());
  if (waiting_.empty()) return false;
  entry_ = std::move(waiting_.back());
  waiting_.pop_back();
  std::error_code gone;
  enters_ = (rules_.follow_links || !entry_.is_symlink(gone)) && entry_.is_directory(gone);
  return true;
}

void FolderWalk::enter(const fs::path& folder) {
  struct stat status{};
  const bool identified = rules_.follow_links && ::stat(folder.c_str(), &status) == 0;
  if (identified && !entered_.emplace(status.st_dev, status.st_ino).second) return;
  const auto earlier = std::ssize(waiting_);
  std::error_code error;
  for (fs::directory_iterator each(folder, error), end; !error && each != end; each.increment(error)) {
    waiting_.push_back(*each);
  }
  if (error && rules_.must_list) throw fs::filesystem_error("cannot list", folder, error);
  if (error) unlisted_.emplace_back(folder, error);
  std::ranges::sort(waiting_.begin() + earlier, waiting_.end(), std::greater(), [&](const fs::directory_entry& one) {
    return std::pair<bool, std::string_view>(one.is_symlink(error), one.path().native());
  });
}

}  // namespace shakedown
