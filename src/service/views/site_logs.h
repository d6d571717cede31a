// The parts of a job's logs and files that a static site holds.
#pragma once

#include <functional>
#include <string>

#include "base/json_fwd.h"
#include "model/records.h"

namespace shakedown::service::views {

// Calls `put` with the key and the windows of each host's log, and of each other text file that the job cites. Every
// line that is cited is in a window.
void excerpt_logs(const fs::path& home, const JobRecord& job,
                  const std::function<void(const std::string&, const Json&)>& put);

}  // namespace shakedown::service::views
