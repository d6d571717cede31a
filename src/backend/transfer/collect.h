// Unpacks the files that come back from a host.
#pragma once

#include "base/files.h"

namespace shakedown::backend {

// Unpacks a .tar.gz from a host. Nothing lands outside `folder`, only regular files and folders stay, and their times
// are this moment. Blocks, and throws a SystemError if the archive is damaged or does not fit.
void unpack_collected(const fs::path& archive, const fs::path& folder);

}  // namespace shakedown::backend
