// A suite that was made from another tool's description of a workload.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json_fwd.h"

namespace shakedown::suite {

struct ConvertedSuite {
  std::string text;
  std::vector<std::string> notes;            // what did not carry over; they head the text too
  std::map<std::string, std::string> files;  // that go beside it
};

// No text in `suite` is taken for an expression. A last note asks for checks.
ConvertedSuite written_suite(Json suite, std::vector<std::string> notes);

}  // namespace shakedown::suite
