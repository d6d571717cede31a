// Reads an attempt's files, first as they grow and then to the end, and comes to its outcome.
#pragma once

#include <optional>
#include <vector>

#include "backend/backend.h"
#include "engine/arrivals.h"
#include "engine/disruption/watch.h"
#include "engine/job_metrics.h"
#include "engine/log_review.h"
#include "evidence/clues/collector.h"
#include "evidence/metrics/collector.h"
#include "judge/triage/triage.h"
#include "model/inspection.h"
#include "model/records.h"

namespace shakedown::engine {

struct JudgedAttempt {
  std::optional<Failure> failure;
  std::vector<MetricRecord> metrics;
  std::vector<TestCaseRecord> test_cases;
  Provenance provenance;
  std::optional<Time> ended;  // when the last host did, which may be long before it was seen
  Duration ran{};
  Coverage coverage;
  Goodput goodput;
  LogReview logs;
  std::optional<Interruptions> interruptions;  // the job's, with what is now known of them
  Doubts doubts;
  std::vector<std::string> warnings;
};

struct Activity {
  int64_t bytes = 0;  // in all logs
  evidence::StepProgress steps;
  std::vector<evidence::StepProgress> steps_of_roles;
  Signs signs;
};

// Its members block, so they are called off the loop, one at a time.
class AttemptReader {
 public:
  // `baseline` is of the job's last good run.
  AttemptReader(const backend::Launch& launch, std::optional<TemplateDigest> baseline);

  Activity read_more();
  JudgedAttempt finish(const backend::Ending& ending, const GitState& git, const AttemptTimes& times,
                       Interruptions interruptions);

 private:
  // Adds the files that it read to `files`.
  Measurements measure(const judge::Circumstances& circumstances, std::vector<evidence::FoundFile>& files);

  // Without its secrets, and written to the job's folder.
  JudgedAttempt recorded(JudgedAttempt judged, const GitState& git) const;

  const backend::Launch& launch_;
  std::optional<TemplateDigest> baseline_;
  JobMetrics metrics_;
  evidence::ClueCollector clues_;
  InterruptionWatch watch_;
  std::vector<int64_t> offsets_;
  std::vector<Arrivals> arrivals_;
  Inspection inspection_;  // of its dumps and profiles, once they are measured
};

}  // namespace shakedown::engine
