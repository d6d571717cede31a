#include "engine/settings.h"

#include "engine/history/review.h"

namespace shakedown::engine {

RunSettings settings_for(const RunRecord& run, AgainstHooks against) {
  RunSettings settings{.most_jobs = run.options.most_jobs};
  settings.reviewers.push_back(history_reviewer());
  if (is_run_against(run)) settings.reviewers.push_back(against_reviewer(std::move(against)));
  return settings;
}

}  // namespace shakedown::engine
