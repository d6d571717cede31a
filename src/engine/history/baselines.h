// One job's metrics, and those of its confirming runs, judged against the history, and put into words.
#pragma once

#include "judge/history/regression.h"
#include "model/approval.h"
#include "store/history/history.h"

namespace shakedown::engine {

struct JudgedMetric {
  std::string name;
  judge::RegressionRule rule;
  MetricPast past;
  std::vector<double> values;  // the job's own, then those of the confirming runs
  judge::RegressionFinding finding;
  bool suspected = false;  // by the job's own value
  bool approved = false;   // its value is the level of a change that was approved
};

class Baselines {
 public:
  // `renamed_rows` is as judge::renamed_rows gives it: such a row has the past of its old name until it has its own.
  Baselines(store::History history, const JobRecord& job, const std::optional<JobRecord>& good,
            const std::map<std::string, std::string>& renamed_rows, bool without_overheads);

  bool any(judge::MetricState state) const;
  void add_confirming_run(const JobRecord& job, const JobRecord& rerun);
  // For a tree that has this change: a value that is no worse than its level is no regression. Returns whether any is.
  bool take_levels_of(const ChangeFacts& approved);
  // For when no more confirming runs can be had.
  void uphold_suspicions();

  // Sets the metrics' baselines.
  void annotate(JobRecord& job) const;
  void annotate(HistoryEntry& entry) const;
  // "step_time 1.26 is 5.0% above its baseline 1.2 (tolerance 1.9%, from 15 runs)", for those that stand so.
  std::string describe(judge::MetricState state) const;
  // Too little history, improvements, and suspicions that a confirming run cleared.
  std::vector<std::string> notes() const;

 private:
  // The most runs that a metric was judged by; 0 if none was.
  size_t known_runs() const;

  int confirm_;
  bool on_main_;
  std::vector<JudgedMetric> metrics_;
};

// How a metric of this job is judged, if it is.
std::optional<judge::RegressionRule> regression_rule_of(const JobSpec& spec, const std::string& metric);
const Metric* find_metric(const JobRecord& job, const std::string& name);

}  // namespace shakedown::engine
