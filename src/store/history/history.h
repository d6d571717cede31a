// The history of each job's metrics on the main branch.
#pragma once

#include "model/history.h"
#include "store/store.h"

namespace shakedown::store {

// A job that has finished, or is about to, as an entry.
HistoryEntry entry_of(const JobRecord& job, Verdict verdict, Time run_started);

RunPlace place_of(const Provenance& provenance);

// Enters the main branch's jobs that ended with no finding (infra, skipped, cancelled), which no review saw.
void record_unjudged_jobs(Store& store);

class History {
 public:
  explicit History(Store& store) : database_(database_of(store)) {}

  // Replaces what an earlier call recorded for the same job.
  void record(const HistoryEntry& entry);
  // All or none. Returns how many were new; one whose uuid is there already is passed over.
  size_t import(const std::vector<HistoryEntry>& entries);

  // These go by the job's name, accelerator and host count, and leave the job itself out.
  MetricPast past_of(const JobRecord& job, const std::string& metric, Time before = Time::max());
  std::optional<JobId> last_good_job(const JobRecord& job);
  // Only on this hardware. With `whole`, not one that had less evidence than its own measure, unless that was accepted.
  std::optional<JobId> last_good_job_here(const JobRecord& job, bool whole);
  bool has_good_entry(const JobRecord& job);
  // Of a job, or of the last run made to confirm it.
  const RunPlace& stored_place(JobId job, bool of_rerun);

  std::vector<std::string> unsteady_dimensions(const std::string& name);
  void add_unsteady_dimension(const std::string& name, const std::string& dimension);

  // Whether the series did badly when it last passed, failed or regressed.
  bool is_broken(const std::string& name);
  // One name for each series.
  std::vector<std::string> names();
  // Oldest first; `most` of the latest.
  std::vector<HistoryEntry> entries(const std::string& name, size_t most = INT32_MAX);
  std::optional<HistoryEntry> entry(const std::string& name, JobId job);
  // Returns how many entries moved. They join any that the new name has.
  size_t rename(const std::string& from, const std::string& to);

  // The series that have no job in this run, each with its latest job, if it was not imported.
  std::vector<std::pair<std::string, std::optional<JobId>>> absent_from(RunId run);

 private:
  void insert(const HistoryEntry& entry);
  std::vector<HistoryEntry> read_entries(Query rows);
  std::vector<HistoryValue> values_of(int64_t entry);

  Database& database_;
  std::map<std::pair<JobId, bool>, RunPlace> places_;  // each metric of a job asks for the same ones
};

}  // namespace shakedown::store
