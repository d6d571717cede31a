// How each series of jobs stands on the main branch: its last few verdicts, and since when it has been broken.
#pragma once

#include "store/browse/summaries.h"

namespace shakedown::store {

struct PastJob {
  JobId id = 0;
  RunId run = 0;
  Time time;  // when its run started
  std::optional<Verdict> verdict;
  bool quarantined = false;
  std::optional<Sameness> comparison;
  bool accepted = false;  // its regression became the new level
  std::string commit;
};

struct Standing {
  std::vector<PastJob> recent;  // oldest first
  // The job that says how the series stands. That is the latest to finish, except that a failure or a regression holds
  // until a later job passes: losing a node does not mend a test. Nor does cancelling a rerun undo a pass, unless it
  // had measured a regression. Unfinished if none has finished.
  PastJob decisive;
  std::optional<PastJob> last_good;  // these three only if the decisive job is not good
  std::optional<PastJob> first_not_good;
  std::optional<PastJob> first_bad;  // the first that broke in the way that the decisive job did
};

// Remembers the runs' times, so make one for each page.
class Standings {
 public:
  explicit Standings(Store& store) : database_(database_of(store)) {}

  // Every series that ever ran on the main branch, in order.
  std::vector<std::string> all_series();
  // The last `most` jobs before this id, oldest first.
  std::vector<PastJob> recent(const std::string& series, size_t most, JobId before = INT64_MAX);
  // As it stood before this job. Nothing if it had no job then.
  std::optional<Standing> of(const std::string& series, size_t most_recent, JobId before = INT64_MAX);
  std::optional<PastJob> last_good(const std::string& series, JobId before);
  bool is_accepted(const std::string& series, JobId job, std::optional<Verdict> verdict);

 private:
  std::optional<PastJob> next_of(const std::string& series, Query& rows);
  std::optional<PastJob> load(const std::string& series, JobId id);
  JobId last_with(const std::string& series, Verdict verdict, JobId before);
  JobId first_alike(const std::string& series, JobId first, JobId last);
  JobId first_with(const std::string& series, Verdict verdict, JobId after);

  Database& database_;
  std::map<RunId, std::pair<Time, std::string>> runs_;  // each one's start and commit
};

}  // namespace shakedown::store
