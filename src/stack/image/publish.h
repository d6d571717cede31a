// Moves tags to images that are in a registry: to the one image itself, or to an index of several.
#pragma once

#include <map>
#include <string>

#include "model/publication.h"
#include "stack/build/prepare.h"
#include "stack/image/tag_record.h"

namespace shakedown::stack {

// `images` are by platform, each with its digest. Sets all that came of it in `publication`. Blocks, and may be called
// again after a failure or a kill.
void move_tags(Publication& publication, const std::map<std::string, std::string>& images, const TagMover& mover,
               const fs::path& source, const PrepareOptions& options);

}  // namespace shakedown::stack
