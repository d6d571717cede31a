// The history of a job's metrics on the main branch.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/measurements.h"
#include "model/run_kind.h"
#include "model/verdict.h"

namespace shakedown {

// The regression check looks no further back.
inline constexpr size_t kRunsRemembered = 200;

struct HistoryValue {
  std::string metric;
  double value = 0;
  std::optional<double> rerun;  // from the last run made to confirm it
  Better better = Better::unknown;
  bool regressed = false;
  std::string imported_as;
  std::string accepted;  // why this one became the new level, while others of its run may still be red
};

// One run of one job.
struct HistoryEntry {
  std::string uuid;
  std::string name;
  std::string imported_as;
  // An import may leave these open. The first run of the job then claims the entry.
  std::optional<std::string> accelerator;
  std::optional<int> hosts;
  std::optional<JobId> job;
  Time time;
  Verdict verdict = Verdict::passed;
  std::string commit;
  std::string owner;
  std::map<std::string, std::string> metadata;
  std::string accepted;  // why its regression became the new level
  std::vector<HistoryValue> values;
};

// Where a run ran. Each is empty if it is not known, as for an imported run.
struct RunPlace {
  std::string hardware;
  std::string machines;
};

struct MetricPast {
  // From the runs that passed or were accepted, oldest first.
  std::vector<double> values;
  // The latest value, if the metric had regressed then.
  std::optional<double> open_regression;
  // Where the last accepted level starts. The values before it only tell how large the noise is.
  size_t accepted_from = 0;
  // Where each of `values` ran, then the open regression, and each value to be judged. Any may be left out.
  std::vector<RunPlace> places;
  RunPlace open_place;
  std::vector<RunPlace> new_places;
};

}  // namespace shakedown
