// What the reports say of the tags that a run was to move.
#pragma once

#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "model/records.h"

namespace shakedown::report {

// A printable sentence for each stack.
std::vector<std::string> publication_lines(const RunRecord& run);
Json publications_json(const RunRecord& run);

}  // namespace shakedown::report
