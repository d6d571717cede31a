// Takes secrets out of text that is compressed, which the host runner cannot read.
#pragma once

#include "base/files.h"
#include "protocol/masker.h"

namespace shakedown::evidence {

// Leaves alone a file that holds no such text, or no secret. Returns false if it holds one and cannot be rewritten.
bool mask_packed_file(const fs::path& path, const protocol::Masker& masker);

}  // namespace shakedown::evidence
