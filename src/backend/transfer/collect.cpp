#include "backend/transfer/collect.h"

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "base/walk.h"

namespace shakedown::backend {

void unpack_collected(const fs::path& archive, const fs::path& folder) {
  // GNU tar refuses ".." and writes through no link of the same archive; an empty folder has no other link.
  const TempFolder fresh(folder.parent_path());
  const ProgramResult unpacked =
      run_program({{"tar", "-xzmf", fs::absolute(archive), "--no-same-owner", "--no-same-permissions"},
                   fresh.path(),
                   {{"TAR_OPTIONS", std::nullopt}}});
  if (!unpacked.ok()) throw SystemError(fmt::format("cannot unpack into {}: {}", folder.native(), trim(unpacked.err)));
  for (FolderWalk walk(fresh.path()); walk.next();) {
    if (!fs::is_regular_file(walk.entry().symlink_status())) continue;
    const fs::path destination = folder / walk.name();
    make_folders(destination.parent_path());
    fs::rename(walk.entry(), destination);
  }
}

}  // namespace shakedown::backend
