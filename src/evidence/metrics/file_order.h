// What the names of a job's logs and metric files say about the order in which to read them.
#pragma once

#include <map>
#include <vector>

#include "evidence/log/discovery.h"

namespace shakedown::evidence {

// Each list is one host's or rank's files, in the order given, except that a rotated log's parts go oldest first.
std::vector<std::vector<const FoundFile*>> group_by_host(const std::vector<const FoundFile*>& files);
bool means_evaluation(std::string_view word);
// As host_in_name(), and also from gpu3.jsonl.
std::optional<int> rank_in_name(const std::string& name);

enum class EvaluationSign {
  none,
  alone,              // named as eval.jsonl is, in a job that shows no training
  beside_a_training,  // named so, or as test.jsonl or validation/mmlu/metrics.jsonl is, while the training is elsewhere
};
// `logs_have_steps`, or a file that is named as a training's, says that the training is elsewhere.
std::map<const FoundFile*, EvaluationSign> evaluation_signs(const std::vector<const FoundFile*>& files,
                                                            bool logs_have_steps);

}  // namespace shakedown::evidence
