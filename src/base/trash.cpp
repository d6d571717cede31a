#include "base/trash.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>

#include "base/hash.h"

namespace shakedown {

// The lock is on the folder itself, since a full disk has no room for a new file. Where that cannot be had, as on NFS,
// two removals at once at worst give one of them an error.
Trash::Trash(const fs::path& folder) : place_(place_in(folder)), lock_(open_file(folder, O_RDONLY | O_DIRECTORY)) {
  flock(lock_.get(), LOCK_EX);
}

void Trash::discard(const fs::path& path) const {
  std::error_code error;
  if (!fs::is_directory(fs::symlink_status(path, error))) return remove_tree(path);
  // A folder that moves to another parent is written to.
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, error);
  fs::create_directory(place_, error);
  const fs::path away = place_ / random_hex(16);
  fs::rename(path, away, error);
  // On a full disk, or from another file system, it can only go where it stands.
  remove_tree(error ? path : away);
  rmdir(place_.c_str());
}

}  // namespace shakedown
