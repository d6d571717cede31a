// The closing summary of a run, and the view of one job, for a terminal.
#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/text.h"
#include "model/compile_only.h"
#include "model/thinning.h"
#include "report/goodput/bar.h"
#include "report/run/digest.h"
#include "report/run/grid.h"
#include "report/run/publications.h"
#include "report/run/remarks.h"
#include "report/run/reports.h"
#include "report/run/wording.h"

namespace shakedown::report {
namespace {

constexpr size_t kSummaryRows = 60;
constexpr size_t kSummaryFailures = 20;
constexpr size_t kSummaryLines = 10;
constexpr size_t kSummaryNames = 4;
constexpr size_t kSummaryNotices = 15;
constexpr size_t kSummaryMeasuredJobs = 24;
constexpr size_t kDetailLines = 1000;

bool fits_terminal(std::string_view text, const Terminal& terminal) {
  return std::ranges::all_of(split_lines(text), [&](auto line) { return display_width(line) <= terminal.columns; });
}

std::string terminal_cell(const JobList& cell, const GridLayout& layout, const Terminal& terminal) {
  if (cell.empty()) return terminal.paint(Ink::dim, "·");
  const std::string text = paint_state(terminal, state_of(cell_leader(cell)), cell_text(cell));
  const std::string brief = layout.note_on(cell);
  return brief.empty() ? text : text + " " + terminal.paint(Ink::dim, brief);
}

std::string terminal_grids(const GridLayout& layout, const Terminal& terminal) {
  std::string text;
  for (const Grid& grid : layout.grids) {
    const bool labelled = std::ranges::any_of(grid.rows, [](const GridRow& row) { return !row.label.empty(); });
    Table table;
    if (grid.has_heading()) {
      std::vector<std::string> heading(labelled ? 2 : 1);
      for (const std::string& column : grid.columns) heading.push_back(terminal.paint(Ink::bold, column));
      table.add(std::move(heading));
    }
    for (size_t i = 0; i < grid.rows.size(); ++i) {
      std::vector<std::string> cells = {terminal.paint(Ink::bold, grid.test_heading(i))};
      if (labelled) cells.push_back(grid.rows[i].label);
      for (const JobList& cell : grid.rows[i].cells) cells.push_back(terminal_cell(cell, layout, terminal));
      table.add(std::move(cells));
    }
    text += "\n" + table.render();
  }
  if (layout.left_out.total() > 0) text += fmt::format("… and in other rows: {}\n", layout.left_out.text(terminal));
  for (const std::string& line : layout.sweeps.best_lines()) text += line + '\n';
  return text;
}

std::string terminal_matrix(const RunRecord& run, const Terminal& terminal) {
  std::string text;
  for (const size_t columns : {8, 3, 1}) {
    text = terminal_grids(lay_out_grids(run, columns, kSummaryRows), terminal);
    if (fits_terminal(text, terminal)) break;
  }
  return text;
}

std::string terminal_metrics(const RunRecord& run, const Terminal& terminal) {
  for (size_t most = 4;; --most) {
    const MetricTable metrics = headline_metrics(run, most, kSummaryMeasuredJobs);
    if (metrics.jobs.empty()) return "";
    Table table;
    std::vector<std::string> heading(1);
    for (const std::string& name : metrics.metrics) {
      table.align_right(heading.size());
      heading.push_back(terminal.paint(Ink::bold, printable_line(name)));
    }
    table.add(std::move(heading));
    for (const JobRecord* job : metrics.jobs) {
      std::vector<std::string> cells = {printable_line(job->spec.name)};
      for (const std::string& name : metrics.metrics) cells.push_back(metric_cell(*job, name));
      table.add(std::move(cells));
    }
    const std::string text = "\n" + table.render();
    if (most > 1 && !fits_terminal(text, terminal)) continue;
    return metrics.jobs_left_out > 0 ? text + fmt::format("… and {}\n", count_of(metrics.jobs_left_out, "more job"))
                                     : text;
  }
}

std::string terminal_headline(const JobRecord& job, const Terminal& terminal) {
  const JobState state = state_of(job);
  return fmt::format("{} {}\n", terminal.paint(Ink::bold, with_sign(state, printable_line(job.spec.name))),
                     paint_state(terminal, state, job_headline(job)));
}

std::string terminal_failure(const JobList& group, const RerunCommand& rerun, const Terminal& terminal) {
  const JobRecord& job = *group.front();
  Remarks remarks = verdict_remarks(job, kSummaryLines);
  if (group.size() > 1) remarks.push_back({"likewise", {job_names({group.begin() + 1, group.end()}, kSummaryNames)}});
  if (!job.attempts.empty()) remarks.push_back({"logs", {short_path(job.attempt_folder(job.attempts.back().number))}});
  if (job.diff && fs::exists(job.folder / "diff.html"))
    remarks.push_back({"both sides", {short_path(job.folder / "diff.html")}});
  if (job.diff && !job.diff->to_approve.empty()) remarks.push_back({"if meant", {rerun.approval_of(job)}});
  remarks.push_back({"rerun", {rerun.of(job)}});
  return "\n" + terminal_headline(job, terminal) + remarks_text(remarks, "  ", terminal);
}

std::string terminal_failures(const RunRecord& run, const Terminal& terminal) {
  const std::vector<JobList> groups = group_failures(run);
  const RerunCommand rerun(run);
  const std::string patterns = join(failure_patterns(run), "\n");
  std::string text = patterns.empty() ? "" : "\n" + terminal.paint(Ink::bold, patterns) + "\n";
  for (size_t i = 0; i < std::min(groups.size(), kSummaryFailures); ++i) {
    text += terminal_failure(groups[i], rerun, terminal);
  }
  if (groups.size() > kSummaryFailures) {
    text += fmt::format("\n… and {}. --json gives every failure.\n", remaining_failures(groups, kSummaryFailures));
  }
  return text;
}

std::string terminal_notices(const RunRecord& run, const Terminal& terminal) {
  const std::vector<Notice> notices = gather_notices(run);
  std::string text = notices.empty() ? "" : "\n";
  for (size_t i = 0; i < std::min(notices.size(), kSummaryNotices); ++i) {
    text += fmt::format("{} {}\n  {}\n", terminal.paint(Ink::yellow, notices[i].kind + ":"), notices[i].text,
                        terminal.paint(Ink::dim, "in " + printable_line(job_names(notices[i].jobs, 2))));
  }
  if (notices.size() > kSummaryNotices) text += fmt::format("… and {} more\n", notices.size() - kSummaryNotices);
  return text;
}

std::string detail_metrics(const JobRecord& job, const Terminal& terminal) {
  if (job.metrics.empty()) return "";
  Table table;
  table.align_right(1);
  for (const MetricRecord& each : job.metrics) {
    const Metric& metric = each.metric;
    std::vector<double> values;
    values.reserve(metric.points.size() + each.peaks.size());
    for (const Point& point : with_peaks(metric.points, each.peaks)) values.push_back(point.value);
    // The first step compiles, and would flatten all the others.
    if (metric_kind(metric.name) == "step_time" && values.size() > 2) values.erase(values.begin());
    std::vector<std::string> notes;
    if (metric.name == kStepTimeEstimate) notes.push_back("a lower bound, set by " + metric.source.text);
    if (metric.count > 1) notes.push_back(count_of(metric.count, "point"));
    if (!metric.guessed_by.empty()) notes.push_back(guess_text(metric));
    if (const auto bounds = expectation_text(job, metric.name); !bounds.empty()) notes.push_back("expected " + bounds);
    if (each.baseline) {
      notes.emplace_back(
          trim(fmt::format("baseline {} {}", metric_text(metric.name, *each.baseline), baseline_shift(each))));
    }
    table.add({printable_line(metric.name), metric_text(metric.name, metric.value),
               values.size() > 1 ? sparkline(values) : "", join(notes, "; ")});
  }
  return fmt::format("\n{}\n{}", terminal.paint(Ink::bold, "Metrics"), table.render("  "));
}

std::string detail_attempts(const JobRecord& job, const Terminal& terminal) {
  if (job.attempts.empty()) return "";
  Table table;
  for (auto& row : attempt_rows(job)) table.add(std::move(row));
  return fmt::format("\n{}\n{}", terminal.paint(Ink::bold, "Attempts"), table.render("  "));
}

std::string detail_provenance(const JobRecord& job, const Terminal& terminal, bool list_packages) {
  Remarks remarks = describe_provenance(job);
  if (const auto& packages = job.provenance.packages) {
    Remark remark{"packages", {std::to_string(packages->size())}};
    if (list_packages) {
      for (const auto& [name, version] : *packages) remark.lines.push_back(fmt::format("{}=={}", name, version));
    }
    remarks.push_back(std::move(remark));
  }
  return fmt::format("\n{}\n{}", terminal.paint(Ink::bold, job.attempts.empty() ? "Asked for" : "Ran on"),
                     remarks_text(remarks, "  ", terminal));
}

}  // namespace

std::string run_summary(const RunRecord& run, const Terminal& terminal) {
  std::string text = terminal_matrix(run, terminal) + terminal_metrics(run, terminal) +
                     terminal_failures(run, terminal) + terminal_notices(run, terminal);
  if (const auto lines = publication_lines(run); !lines.empty()) text += "\n" + join(lines, "\n") + "\n";
  const RunHeadline headline = headline_of(run);
  const std::string title =
      with_sign(headline.look, fmt::format("{} {} {}:", run_noun(run, true), run.id, headline.word));
  text +=
      fmt::format("\n{} {}{}\n", terminal.paint(Ink::bold, paint_state(terminal, headline.look, title)),
                  tally_of(run).text(terminal), run.ended ? " in " + format_duration(*run.ended - run.started) : "");
  const fs::path report = run.folder / "report.html";
  if (std::error_code error; fs::exists(report, error)) {
    text += fmt::format("Report: {}\n", printable_line(short_path(report), std::string::npos));
  }
  return text;
}

std::string job_detail(const RunRecord& run, const JobRecord& job, const Terminal& terminal, bool packages) {
  Remarks remarks = {{"job", {fmt::format("{} of run {}", job.id, job.run)}}};
  std::ranges::move(verdict_remarks(job, kDetailLines), std::back_inserter(remarks));
  std::ranges::move(describe_job(job, kDetailLines), std::back_inserter(remarks));
  remarks.push_back({"folder", {short_path(job.folder)}});
  remarks.push_back({"rerun", {RerunCommand(run).of(job)}});
  return terminal_headline(job, terminal) + remarks_text(remarks, "  ", terminal) + detail_metrics(job, terminal) +
         goodput_text(job.goodput, "  ", terminal) + detail_attempts(job, terminal) +
         detail_provenance(job, terminal, packages);
}

}  // namespace shakedown::report
