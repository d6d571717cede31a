// Every view of a run and its jobs: live, for a terminal, and as files.
#pragma once

#include <memory>
#include <string>

#include "base/json_fwd.h"
#include "base/loop.h"
#include "model/comparison/comparison.h"
#include "model/records.h"
#include "report/terminal.h"

namespace shakedown::report {

// Shows progress on `fd`: redrawn in place on a terminal, plain lines otherwise. `jobs` is how many are left to finish.
// The loop gives it the time and its redraws, and must outlive it. Destroy it before printing anything else.
std::unique_ptr<RunListener> make_live_view(Loop& loop, size_t jobs, int fd = 2);

// The matrix, each failure with its evidence and the command that reruns it, and the report's path if it is written.
// The run may be unfinished.
std::string run_summary(const RunRecord& run, const Terminal& terminal);
// One job in full. `run.jobs` is not read. `packages` lists the packages, which are otherwise only counted.
std::string job_detail(const RunRecord& run, const JobRecord& job, const Terminal& terminal, bool packages = false);

// One object and a newline. `packages` adds each job's list of packages.
void write_run_json(const RunRecord& run, const Sink& sink, bool packages = false);
// An element of that object's "jobs".
Json job_json(const RunRecord& run, const JobRecord& job, bool packages = false);
void write_run_junit(const RunRecord& run, const Sink& sink);
void write_run_html(const RunRecord& run, const Sink& sink);

// GitHub drops a step summary that is larger.
inline constexpr size_t kStepSummaryBytes = size_t{1} << 20;
std::string run_markdown(const RunRecord& run, size_t most_bytes = kStepSummaryBytes);
// Appends the Markdown to $GITHUB_STEP_SUMMARY, if that is set, within the room that is left there.
void append_step_summary(const RunRecord& run);

// Writes report.html, report.json, report.md and junit.xml into the run's folder, each atomically.
void write_reports(const RunRecord& run);
// Writes diff.html and diff.md into the job's folder.
void write_comparison_files(const JobRecord& job, const Comparison& comparison);

}  // namespace shakedown::report
