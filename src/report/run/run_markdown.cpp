// A run as GitHub's Markdown.
#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/process.h"
#include "base/text.h"
#include "report/run/digest.h"
#include "report/run/grid.h"
#include "report/run/publications.h"
#include "report/run/remarks.h"
#include "report/run/reports.h"
#include "report/run/wording.h"

namespace shakedown::report {
namespace {

constexpr size_t kMarkdownColumns = 6;
constexpr size_t kMarkdownLines = 15;
constexpr size_t kMarkdownNames = 10;

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string text = "|";
  for (const std::string& cell : cells) text += " " + cell + " |";
  return text + "\n";
}

std::string markdown_table_head(std::vector<std::string> cells, const std::vector<std::string>& titles,
                                const std::string& alignment) {
  std::vector<std::string> rules(cells.size(), "---");
  std::ranges::transform(titles, std::back_inserter(cells), escape_markdown);
  rules.resize(cells.size(), alignment);
  return "\n" + markdown_row(cells) + markdown_row(rules);
}

std::string markdown_title(const RunRecord& run) {
  const RunHeadline headline = headline_of(run);
  std::string text = fmt::format(
      "## {}\n\n{}", with_sign(headline.look, fmt::format("Shakedown {} {} {}", run_noun(run), run.id, headline.word)),
      tally_of(run).text());
  if (run.ended) text += " in " + format_duration(*run.ended - run.started);
  if (!run.git.commit.empty()) text += ", at " + escape_markdown(git_text(run.git));
  if (!run.started_by.empty()) text += ", started by " + escape_markdown(run.started_by);
  return text + ".\n";
}

std::string markdown_cell(const JobList& cell, const GridLayout& layout) {
  if (cell.empty()) return "";
  const bool passed = state_of(cell_leader(cell)) == JobState::passed;
  const std::string brief = layout.note_on(cell);
  return (passed ? cell_text(cell) : "**" + cell_text(cell) + "**") + (brief.empty() ? "" : " " + brief);
}

std::string markdown_matrix(const RunRecord& run, size_t most_rows) {
  const GridLayout layout = lay_out_grids(run, kMarkdownColumns, most_rows);
  std::string text;
  for (const Grid& grid : layout.grids) {
    text +=
        markdown_table_head({"Test"}, grid.has_heading() ? grid.columns : std::vector<std::string>{"Verdict"}, "---");
    for (const GridRow& row : grid.rows) {
      std::vector<std::string> cells = {escape_markdown(row.test + (row.label.empty() ? "" : " [" + row.label + "]"))};
      for (const JobList& cell : row.cells) cells.push_back(markdown_cell(cell, layout));
      text += markdown_row(cells);
    }
  }
  for (const std::string& line : layout.sweeps.best_lines()) text += '\n' + escape_markdown(line) + '\n';
  return layout.left_out.total() > 0 ? text + fmt::format("\nIn other rows: {}.\n", layout.left_out.text()) : text;
}

std::string markdown_failure(const JobList& group, const RerunCommand& rerun) {
  const JobRecord& job = *group.front();
  std::string text =
      fmt::format("\n#### {}\n\n**{}**\n", with_sign(state_of(job), escape_markdown(job.spec.name)), job_headline(job));
  Remarks remarks = verdict_remarks(job, kMarkdownLines);
  if (group.size() > 1) remarks.push_back({"likewise", {job_names({group.begin() + 1, group.end()}, kMarkdownNames)}});
  remarks.push_back({"rerun", {rerun.of(job)}, true});
  for (const Remark& remark : remarks) text += remark_markdown(remark);
  return text;
}

std::string markdown_failures(const std::vector<JobList>& groups, const RerunCommand& rerun, size_t most) {
  std::string text = groups.empty() ? "" : "\n### Did not pass\n";
  for (size_t i = 0; i < std::min(groups.size(), most); ++i) text += markdown_failure(groups[i], rerun);
  return groups.size() > most ? text + fmt::format("\nNot shown: {}.\n", remaining_failures(groups, most)) : text;
}

std::string markdown_notices(const std::vector<Notice>& notices, size_t most) {
  std::string text = notices.empty() ? "" : "\n### Worth knowing\n\n";
  for (size_t i = 0; i < std::min(notices.size(), most); ++i) {
    text += fmt::format("- **{}:** {} (in {})\n", notices[i].kind, escape_markdown(notices[i].text),
                        escape_markdown(job_names(notices[i].jobs, 3)));
  }
  return notices.size() > most ? text + fmt::format("- … and {} more\n", notices.size() - most) : text;
}

std::string markdown_metrics(const RunRecord& run, size_t most_jobs) {
  const MetricTable table = headline_metrics(run, kMarkdownColumns, most_jobs);
  if (table.jobs.empty()) return "";
  std::string text = "\n### Metrics\n" + markdown_table_head({"Job"}, table.metrics, "--:");
  for (const JobRecord* job : table.jobs) {
    std::vector<std::string> cells = {escape_markdown(job->spec.name)};
    for (const std::string& name : table.metrics) cells.push_back(metric_cell(*job, name));
    text += markdown_row(cells);
  }
  return table.jobs_left_out > 0 ? text + fmt::format("\nNot shown: {}.\n", count_of(table.jobs_left_out, "job"))
                                 : text;
}

}  // namespace

std::string run_markdown(const RunRecord& run, size_t most_bytes) {
  const std::string title = markdown_title(run);
  const std::vector<JobList> groups = group_failures(run);
  const std::vector<Notice> notices = gather_notices(run);
  const RerunCommand rerun(run);
  std::string patterns;
  for (const std::string& pattern : failure_patterns(run)) patterns += "\n" + escape_markdown(pattern) + "\n";
  for (const std::string& line : publication_lines(run)) patterns += "\n" + escape_markdown(line) + "\n";
  // Whole items are dropped, since text that is cut could leave a code block open.
  for (size_t most = 50; most > 0; most /= 2) {
    std::string text = title + patterns + markdown_matrix(run, 2 * most) + markdown_failures(groups, rerun, most) +
                       markdown_notices(notices, most) + markdown_metrics(run, most);
    if (text.size() <= most_bytes) return text;
  }
  return title.size() <= most_bytes ? title : "";
}

void append_step_summary(const RunRecord& run) {
  const std::string path = get_env("GITHUB_STEP_SUMMARY").value_or("");
  if (path.empty()) return;
  std::error_code error;
  const size_t size = fs::file_size(path, error);
  const size_t used = error ? 0 : size;
  const std::string gap = used > 0 ? "\n" : "";
  if (used + gap.size() >= kStepSummaryBytes) return;
  append_file(path, gap + run_markdown(run, kStepSummaryBytes - used - gap.size()));
}

}  // namespace shakedown::report
