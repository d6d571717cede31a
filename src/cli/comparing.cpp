#include "cli/comparing.h"

#include <unistd.h>

#include "base/error.h"
#include "base/process.h"
#include "report/diff/views.h"
#include "report/run/reports.h"
#include "report/run/wording.h"

namespace shakedown::cli {
namespace {

void add_to_step_summary(const std::string& markdown) {
  const std::string path = get_env("GITHUB_STEP_SUMMARY").value_or("");
  if (path.empty()) return;
  std::error_code missing;
  const uintmax_t size = fs::file_size(path, missing);
  // Half the room is left for the run's own summary.
  if ((missing ? 0 : size) + markdown.size() > report::kStepSummaryBytes / 2) return;
  try {
    append_file(path, markdown);
  } catch (const std::runtime_error& error) {
    warn(error.what());
  }
}

}  // namespace

void add_comparison_options(Command& command, ComparisonOptions& options) {
  command
      .option("--tolerance", options.tolerance,
              "How far apart two losses may be, as a share of the loss (default 1e-4)")
      .option("--module", options.modules,
              "Compare only the programs whose names match this glob, such as 'jit_train*'");
}

void Against::add_options(Command& command) {
  command.option("--against", reference_, "Also run each job at this commit, or on stack=NAME, and compare the two")
      .option("--repeats", repeats_,
              "With --against: run each side this often, in turn; 3 or more give speed its intervals");
  add_comparison_options(command, options_);
}

std::optional<AgainstRequest> Against::request() const {
  if (reference_) return AgainstRequest{*reference_, repeats_.value_or(1), options_};
  if (repeats_ || !options_.modules.empty() || options_.tolerance)
    reject("--repeats, --tolerance and --module are for a comparison; add --against REF");
  return std::nullopt;
}

app::DriverOptions Against::driver_options() {
  return {.compared = [this](const JobRecord& job, const Comparison& comparison) {
    texts_[job.id] = report::comparison_text(comparison, report::Terminal::of(STDOUT_FILENO)) +
                     report::comparison_warnings(comparison);
  }};
}

void Against::report(const RunRecord& run, const Common& common) const {
  std::string markdown;
  for (const JobRecord& job : run.jobs) {
    if (!job.diff) continue;
    markdown += read_file_if_exists(job.folder / "diff.md").value_or("") + '\n';
    if (common.json || !texts_.contains(job.id)) continue;
    print(fmt::format("\n{}\nSide by side: {}\n", texts_.at(job.id), report::short_path(job.folder / "diff.html")));
  }
  if (markdown.empty() || !fs::exists(run.folder)) return;
  write_file(run.folder / "diff.md", markdown);
  if (!common.json) print(fmt::format("For a pull request: {}\n", report::short_path(run.folder / "diff.md")));
  add_to_step_summary(markdown);
}

}  // namespace shakedown::cli
