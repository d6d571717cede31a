// Which run last moved each tag of a repository. The registry keeps this, since runs on other machines move them too.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/files.h"
#include "base/json_fwd.h"
#include "base/time.h"

namespace shakedown::stack {

struct TagMover {
  Time started;
  std::string commit;     // empty outside git
  int64_t committed = 0;  // in seconds; 0 if that is not known
};

// `folder` is in the run's repository, if it has one.
TagMover mover_at(const fs::path& folder, const std::string& commit, Time started);
// The later commit decides, so that repeating an old run moves nothing back, and then the later start.
bool is_later(const TagMover& other, const TagMover& own, const fs::path& folder);

using TagRecord = std::map<std::string, TagMover>;  // by the tag alone

TagRecord read_tag_record(const Json& index);
// As an index's annotations, without the oldest if there are too many.
Json tag_record_annotations(const TagRecord& record);

}  // namespace shakedown::stack
