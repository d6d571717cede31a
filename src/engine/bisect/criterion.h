// What makes a trial bad: the bad job's failure, or its shifted metric.
#pragma once

#include "judge/bisect/search.h"
#include "store/store.h"

namespace shakedown::engine {

class Criterion {
 public:
  // `metric` may be empty. Rejects two jobs that give nothing to search for.
  Criterion(store::Store& store, const JobRecord& good, const JobRecord& bad, const std::string& metric);

  const std::string& metric() const { return metric_; }
  const std::optional<judge::bisect::Shift>& shift() const { return shift_; }
  std::string describe() const;

  // Takes out of a trial what would hide the answer.
  void adjust(JobSpec& spec) const;
  // A failure whose wording differs even when the bad job is run again is known by its cause alone.
  void learn_from_bad_end(const JobRecord& trial);
  // All but the mix.
  judge::bisect::Trial read(const JobRecord& trial) const;
  // For one trial on its own.
  bool looks_bad(const judge::bisect::Trial& trial) const;

 private:
  std::string metric_;
  std::optional<judge::bisect::Shift> shift_;
  Failure failure_;
  bool by_cause_alone_ = false;
};

}  // namespace shakedown::engine
