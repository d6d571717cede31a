// A plain result.json: one object or a list of them, whose numbers are metrics and whose texts say what they are of.
#pragma once

#include <string>
#include <vector>

#include "evidence/log/discovery.h"

namespace shakedown::evidence {

struct MetricOptions;

struct ResultLine {
  int64_t line = 0;
  std::string text;     // as it was written
  std::string as_xlml;  // {"metrics": {...}, "dimensions": {...}}
};

// As result.json, results.jsonl and all_results.json are.
bool is_named_as_results(const FoundFile& file);

Read<std::vector<ResultLine>> read_result_file(const FoundFile& file, const MetricOptions& options);

}  // namespace shakedown::evidence
