// Says what the programs of one job, folder or file cost.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/caller.h"
#include "model/inspection.h"
#include "model/records.h"

namespace shakedown::app {

struct InspectRequest {
  std::string subject;                     // a path, or else a job's id
  std::optional<std::string> accelerator;  // or a chip; by default a job's own
  std::vector<std::string> modules;        // globs; none selects all programs
};

Inspection inspect(const InspectRequest& request, const Caller& caller);
// For its own chip, unless another is given.
Inspection inspect_job(const JobRecord& job, const std::optional<Chip>& chip = {},
                       const std::vector<std::string>& modules = {});

}  // namespace shakedown::app
