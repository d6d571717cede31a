// Opens what a job wrote, and so may be anything, without being led out of its folder.
#pragma once

#include <sys/stat.h>

#include <string_view>

#include "base/files.h"

namespace shakedown::report {

bool is_plain_name(std::string_view name);
// No descriptor unless the relative `path` names a file of this kind (S_IFREG or S_IFDIR), with no link on the way.
Fd open_below(const fs::path& folder, std::string_view path, mode_t kind);

}  // namespace shakedown::report
