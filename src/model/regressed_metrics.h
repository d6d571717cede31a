// Which of its metrics a job's verdict `regressed` is about.
#pragma once

#include <set>
#include <string>

#include "model/records.h"

namespace shakedown {

// Those that were worse than the job's history allows, and that its confirming runs bore out.
std::set<std::string> regressed_metrics(const JobRecord& job);

}  // namespace shakedown
