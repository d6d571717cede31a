// Takes secrets out of the text files that a job wrote, whatever their names.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "protocol/masker.h"

namespace shakedown::protocol {

// Takes the path of a file that is no plain text. Returns false if it holds a secret that could not be masked.
using MaskOtherFile = std::function<bool(const std::string& path)>;

// Follows no link, and writes only to files that hold a secret. One that cannot be rewritten is deleted; these are
// returned, named as they are below the folder.
std::vector<std::string> mask_folder(const std::string& folder, const Masker& masker,
                                     const MaskOtherFile& mask_other = nullptr);

// How long the first `size` bytes of this file will be once it is masked.
int64_t size_when_masked(const std::string& path, int64_t size, const Masker& masker);

}  // namespace shakedown::protocol
