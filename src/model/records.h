// Runs, jobs and attempts as the store keeps them and the reports show them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "model/comparison_record.h"
#include "model/doubt.h"
#include "model/failure.h"
#include "model/job_spec.h"
#include "model/measurements.h"
#include "model/provenance.h"
#include "model/run_kind.h"
#include "model/verdict.h"

namespace shakedown {

// Why a job ran. Only `main` jobs enter the history.
enum class Purpose {
  main,
  pull_request,  // code on its way to the main branch: a pull request, another branch, or a tree with edits
  comparison,    // `run --against`, outside a pull request
  confirmation,
  trial,
  experiment,  // of the main branch, but with a var that is not its default
  dropped,     // of the main branch, and taken out by `history drop`
  outdated,    // of the main branch, but of a commit or a run that it has left behind
};
constexpr auto words_of(Purpose) {
  return enum_words("main", "pull-request", "comparison", "confirmation", "trial", "experiment", "dropped", "outdated");
}

struct AttemptRecord {
  int number = 1;
  std::string resource;  // its name at the back end, stored before it is submitted
  std::string handle;    // what else the back end needs to find it again
  Time submitted;
  std::optional<Time> started;
  std::optional<Time> ended;
  bool released = false;  // nothing of it is left at the back end
  std::vector<std::string> machines;
  std::optional<Failure> failure;
};

struct MetricRecord {
  Metric metric;  // its points are an even sample of at most 1,000
  std::optional<double> baseline;
  std::vector<Point> peaks;  // that the sample misses: for charts, since they would skew a mean
};

struct TestCaseRecord {
  std::string name;
  TestOutcome outcome = TestOutcome::passed;
  double seconds = 0;
  std::string message;
  bool newly_failing = false;  // it passed when this job last ran it
  bool flaky = false;          // it has both passed and failed on the same commit and packages
};

inline fs::path attempt_folder(const fs::path& job_folder, int number) {
  return job_folder / ("attempt-" + std::to_string(number));
}

struct JobRecord {
  JobId id = 0;
  RunId run = 0;
  JobSpec spec;
  Purpose purpose = Purpose::main;
  std::vector<JobId> needs;
  // A side job serves another job, or the run (parent 0): a confirmation, the old side of a comparison, a trial. It is
  // in no report's list of jobs. The label is unique among the side jobs of its parent, and empty for other jobs.
  JobId parent = 0;
  std::string label;
  fs::path folder;  // holds attempt-N/ and shared/

  std::optional<Verdict> verdict;       // none until the job has finished
  std::optional<Verdict> under_review;  // the verdict by its own evidence, while reviewers may still change it
  std::optional<Failure> failure;       // its evidence's files are relative to the last attempt's folder
  std::string reason;                   // why it was skipped or cancelled; before it has started, why it waits
  bool quarantined = false;
  std::vector<AttemptRecord> attempts;
  Interruptions interruptions;
  Duration queued{};  // from being ready to starting, over all attempts
  Duration ran{};     // of the last attempt, without `setup`
  std::vector<MetricRecord> metrics;
  std::vector<TestCaseRecord> test_cases;
  Provenance provenance;
  std::vector<Change> changed;           // since its last good run
  std::optional<ComparisonRecord> diff;  // with --against
  std::vector<Citation> new_lines;       // that its last good run or its other hosts do not print
  Goodput goodput;                       // over all attempts
  Coverage coverage;
  Doubts doubts;
  std::vector<std::string> warnings;       // other than doubts
  std::vector<std::string> history_notes;  // such as too little history, or an improvement

  fs::path attempt_folder(int number) const { return shakedown::attempt_folder(folder, number); }
  fs::path shared_folder() const { return folder / "shared"; }
};

struct RunRecord {
  RunId id = 0;
  fs::path suite;
  fs::path home;
  fs::path folder;  // holds the reports and the jobs' folders
  std::map<std::string, std::string> vars;
  RunOptions options;
  GitState git;
  std::string started_by;
  Time started;
  std::optional<Time> ended;
  std::vector<JobRecord> jobs;
};

// A run without its jobs, and how many of them have each verdict ("unfinished" where they have none).
struct RunTally {
  RunRecord run;
  bool owned = false;
  std::map<std::string, int64_t> jobs;
};

// What `gc` removed.
struct Garbage {
  std::vector<RunId> runs;
  size_t shared_folders = 0;
  size_t stacks = 0;
  uintmax_t bytes = 0;
  std::vector<RunId> unfinished;       // spared
  std::vector<std::string> resources;  // expired at the targets
  std::vector<std::string> warnings;
};

// What a running job is doing now.
struct JobProgress {
  enum class Phase { preparing, queued, running, collecting };
  Phase phase = Phase::preparing;
  int attempt = 0;
  Time since;
  std::optional<int64_t> steps;
  std::optional<double> loss;
};

// Told of a run's progress, on the loop's thread.
class RunListener {
 public:
  virtual ~RunListener() = default;
  virtual void on_note(const std::string& text) = 0;
  virtual void on_progress(const JobRecord& job, const JobProgress& progress) = 0;
  // The job's last attempt has failed, and another follows.
  virtual void on_retry(const JobRecord& job) = 0;
  virtual void on_finished(const JobRecord& job) = 0;
};

}  // namespace shakedown
