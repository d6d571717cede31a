// What the names of a job's logs and metric files say about the order in which to read them.
#pragma once

#include <vector>

#include "evidence/log/discovery.h"

namespace shakedown::evidence {

// Each list is one host's or rank's files, in the order given, except that a rotated log's parts go oldest first.
std::vector<std::vector<const FoundFile*>> group_by_host(const std::vector<const FoundFile*>& files);
bool means_evaluation(std::string_view word);
// As eval.jsonl and validation/metrics.jsonl are.
bool is_named_as_evaluation(const FoundFile& file);

}  // namespace shakedown::evidence
