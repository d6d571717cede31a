#include "engine/launch.h"

#include "engine/timing.h"

namespace shakedown::engine {

backend::Launch stored_launch(const JobRecord& job) {
  const AttemptRecord& attempt = job.attempts.back();
  backend::Launch launch{.resource = attempt.resource,
                         .handle = attempt.handle,
                         .job = job.spec,
                         .image = job.provenance.image,
                         .run_id = job.run,
                         .job_id = job.id,
                         .attempt = attempt.number,
                         .folder = job.attempt_folder(attempt.number),
                         .shared = job.shared_folder()};
  launch.times = attempt_times(job);
  launch.servers = job.provenance.servers;
  launch.follows_an_attempt = attempt.number > 1 || !job.label.empty();
  return launch;
}

}  // namespace shakedown::engine
