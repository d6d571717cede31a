// The one walk through a folder and all below it.
#pragma once

#include <sys/types.h>

#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "base/files.h"

namespace shakedown {

struct WalkRules {
  bool follow_links = false;  // to folders, of which none is then entered twice
  bool must_list = true;      // a folder that cannot be listed throws a filesystem_error, or else joins unlisted()
};

// for (FolderWalk walk(folder); walk.next();) visits each entry, and a folder just before its own. They come in the
// order of their names, but links last, so that `latest` does not lend its name to the folder that it points to.
class FolderWalk {
 public:
  explicit FolderWalk(const fs::path& folder, WalkRules rules = {});

  bool next();
  const fs::directory_entry& entry() const { return entry_; }
  // Relative to the folder that is walked.
  std::string name() const { return entry_.path().native().substr(root_size_); }
  // Keeps out of the current entry.
  void skip() { enters_ = false; }
  const std::vector<std::pair<fs::path, std::error_code>>& unlisted() const { return unlisted_; }

 private:
  void enter(const fs::path& folder);

  WalkRules rules_;
  size_t root_size_;
  fs::directory_entry entry_;
  bool enters_ = false;
  std::vector<fs::directory_entry> waiting_;  // the next is last
  std::set<std::pair<dev_t, ino_t>> entered_;
  std::vector<std::pair<fs::path, std::error_code>> unlisted_;
};

}  // namespace shakedown
