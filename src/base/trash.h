// Removes folders so that a kill leaves each of them whole or gone, and never a part that passes for the whole.
#pragma once

#include "base/files.h"

namespace shakedown {

// One process at a time has a folder's trash; the next one waits.
class Trash {
 public:
  // For what lies below `folder`, which must exist.
  explicit Trash(const fs::path& folder);

  // Holds what a process that was killed had not finished removing.
  static fs::path place_in(const fs::path& folder) { return folder / ".shakedown-trash"; }

  // Takes the path away in one step, and then removes it. A missing path is fine.
  void discard(const fs::path& path) const;
  void finish_earlier_removals() const { remove_tree(place_); }

 private:
  fs::path place_;
  Fd lock_;
};

}  // namespace shakedown
