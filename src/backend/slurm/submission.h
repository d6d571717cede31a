// Puts an attempt's files in place and hands it to sbatch. Blocks.
#pragma once

#include <optional>
#include <string>

#include "backend/backend.h"
#include "backend/slurm/batch.h"

namespace shakedown::backend::slurm {

// With neither an id nor a failure, the controller did not answer, and may or may not have taken the job.
struct Submission {
  std::string id;
  std::optional<Failure> refused;
  std::string trouble;  // what sbatch said then
};

BatchPlaces places_for(const Context& context);
Submission submit_attempt(const Launch& launch, const Context& context);

// "shakedown:OWNER:EXPIRY", the last in seconds since 1970.
std::string ownership_comment(const std::string& owner, Time expiry);
bool has_expired(std::string_view comment, const std::string& owner, Time now);

}  // namespace shakedown::backend::slurm
