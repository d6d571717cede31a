// Says why a job has no baseline, when it looks as if it once had one.
#pragma once

#include "store/history/history.h"

namespace shakedown::engine {

class LostHistoryFinder {
 public:
  // Empty if the job is simply new.
  std::string explain(store::Store& store, const JobRecord& job);

 private:
  struct Orphan {
    std::string name;
    std::optional<JobId> job;
    std::string work;  // read when first needed
  };

  RunId run_ = 0;
  std::vector<Orphan> orphans_;  // the histories that have no job in that run
};

}  // namespace shakedown::engine
