// A run as one self-contained page.
#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/text.h"
#include "report/html/chart.h"
#include "report/run/digest.h"
#include "report/run/grid.h"
#include "report/run/job_html.h"
#include "report/run/publications.h"
#include "report/run/reports.h"
#include "report/run/training_charts.h"

namespace shakedown::report {
namespace {

constexpr size_t kPageColumns = 8;
constexpr size_t kPageRows = 200;
constexpr size_t kPageFailures = 100;
constexpr size_t kPageNotices = 100;
constexpr size_t kPageNames = 12;
constexpr size_t kPageMeasuredTests = 30;
constexpr size_t kPageMeasuredJobs = 100;

std::string page_section(std::string_view title, const std::string& body_html) {
  return body_html.empty() ? "" : html::element("h2", title) + "\n" + body_html + "\n";
}

std::string page_card(const std::string& body_html) {
  return body_html.empty() ? "" : html::wrap("div", body_html, "card");
}

std::string page_aside(std::string_view text) { return html::element("p", text, "muted"); }

std::string page_header(const RunRecord& run) {
  const RunHeadline headline = headline_of(run);
  std::vector<std::string> about = {html::element("code", short_path(run.suite)),
                                    replace_all(replace_all(format_time(run.started), "T", " "), "Z", " UTC")};
  if (run.ended) about.push_back("took " + format_duration(*run.ended - run.started));
  if (!run.git.commit.empty()) about.push_back(escape_markup(git_text(run.git)));
  if (!run.started_by.empty()) about.push_back(escape_markup("started by " + run.started_by));
  for (const auto& [name, value] : run.vars) about.push_back(html::element("code", fmt::format("{}={}", name, value)));
  const Tally tally = tally_of(run);
  std::string bar;
  std::string badges;
  for (const JobState state : tally.states()) {
    bar +=
        fmt::format(R"(<span class="{}" style="flex:{}"></span>)", html::class_of(tone_of(state)), tally.count(state));
    badges += html::badge(tone_of(state), fmt::format("{} {}", tally.count(state), name_of(state))) + " ";
  }
  return fmt::format("<header><h1>{} {} {}</h1>{}{}{}</header>\n", run_noun(run, true), run.id,
                     html::badge(tone_of(headline.look), headline.word), html::wrap("div", join(about, " · "), "muted"),
                     html::wrap("div", bar, "tally"), badges);
}

std::string page_cell(const JobList& cell, const GridLayout& layout, const JobSections& sections) {
  if (cell.empty()) return "<td></td>";
  const JobRecord& job = cell_leader(cell);
  const std::string brief = layout.note_on(cell);
  const std::string content =
      fmt::format(R"(<span class="cell {}">{} <small>{}</small></span>)", html::class_of(tone_of(state_of(job))),
                  cell_text(cell), escape_markup(brief));
  return html::wrap("td", sections.link(job, content));
}

std::string page_matrix(const RunRecord& run, const JobSections& sections) {
  const GridLayout layout = lay_out_grids(run, kPageColumns, kPageRows);
  std::string text;
  for (const Grid& grid : layout.grids) {
    std::string head;
    for (const std::string& column : grid.columns) head += html::element("th", column);
    std::string body;
    for (size_t i = 0; i < grid.rows.size(); ++i) {
      body += "<tr>" + html::element("th", grid.test_heading(i)) + html::element("th", grid.rows[i].label, "axis");
      for (const JobList& cell : grid.rows[i].cells) body += page_cell(cell, layout, sections);
      body += "</tr>\n";
    }
    head = grid.has_heading() ? fmt::format("<thead><tr><td></td><td></td>{}</tr></thead>", head) : "";
    text += html::wrap("div", html::wrap("table", head + html::wrap("tbody", body), "matrix"), "card scroll");
  }
  for (const std::string& line : layout.sweeps.best_lines()) text += html::element("p", line);
  return layout.left_out.total() > 0 ? text + page_aside("In other rows: " + layout.left_out.text() + ".") : text;
}

std::string linked_names(const JobList& jobs, size_t most, const JobSections& sections) {
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(jobs.size(), most); ++i)
    names.push_back(sections.link(*jobs[i], escape_markup(jobs[i]->spec.name)));
  return join(names, ", ") + (jobs.size() > most ? fmt::format(" and {} more", jobs.size() - most) : "");
}

std::string page_failure(const JobList& group, const JobSections& sections) {
  const JobRecord& job = *group.front();
  const html::Tone tone = tone_of(state_of(job));
  std::vector<html::Fact> facts = sections.verdict_facts(job);
  facts.insert(facts.end() - 1, {"likewise", linked_names({group.begin() + 1, group.end()}, kPageNames, sections)});
  const std::string title =
      sections.link(job, escape_markup(job.spec.name)) + " " + html::badge(tone, job_headline(job));
  return html::wrap("div", html::wrap("h3", title) + html::facts(facts), fmt::format("card {}", html::class_of(tone)));
}

std::string page_notices(const RunRecord& run, const JobSections& sections) {
  const std::vector<Notice> notices = gather_notices(run);
  std::vector<html::Fact> facts;
  for (size_t i = 0; i < std::min(notices.size(), kPageNotices); ++i) {
    facts.push_back(
        {notices[i].kind, escape_markup(notices[i].text) +
                              html::wrap("div", "in " + linked_names(notices[i].jobs, 4, sections), "muted")});
  }
  if (notices.size() > kPageNotices) facts.push_back({"…", fmt::format("and {} more", notices.size() - kPageNotices)});
  return page_card(html::facts(facts));
}

std::string page_metrics(const RunRecord& run, const JobSections& sections) {
  const MetricTable table = headline_metrics(run, 5, kPageMeasuredJobs);
  std::vector<html::Column> columns = {{"job"}};
  for (const std::string& name : table.metrics) columns.push_back({name, true});
  std::vector<std::vector<std::string>> rows;
  for (const JobRecord* job : table.jobs) {
    rows.push_back({sections.link(*job, escape_markup(job->spec.name))});
    for (const std::string& name : table.metrics) rows.back().push_back(metric_cell(*job, name));
  }
  const std::string rest =
      table.jobs_left_out > 0 ? page_aside("Not shown: " + count_of(table.jobs_left_out, "job") + ".") : "";
  return page_card(html::table(columns, rows) + rest);
}

std::string page_charts(const RunRecord& run) {
  std::string text;
  size_t shown = 0;
  for (JobList& jobs : jobs_by_test(run)) {
    std::erase_if(jobs,
                  [](const JobRecord* job) { return !find_metric(*job, "loss") && !find_metric(*job, "step_time"); });
    if (jobs.empty()) continue;
    const JobList drawn = most_pressing(jobs, html::kDistinctSeries);
    const std::string charts = training_charts(drawn);
    if (charts.empty()) continue;
    if (++shown > kPageMeasuredTests) return text + page_aside("Other tests' charts are with their jobs.");
    const JobRecord& first = *drawn.front();
    std::string title = escape_markup(drawn.size() == 1 ? first.spec.name : first.spec.test);
    if (drawn.size() < jobs.size())
      title += html::element("span", fmt::format(" {} of {} jobs", drawn.size(), jobs.size()), "muted");
    text += page_card(html::wrap("h3", title) + charts);
  }
  return text;
}

void write_page_jobs(const RunRecord& run, const JobSections& sections, const Sink& sink) {
  sink(html::element("h2", "Jobs"));
  JobList others;
  for (const JobRecord& job : run.jobs) {
    sink(sections.section(job));
    if (sections.section(job).empty()) others.push_back(&job);
  }
  if (others.empty()) return;
  sink(fmt::format(R"(<details class="job card"><summary>{}, whose logs are in the run's folder: {}</summary><pre>)",
                   count_of(others.size(), "more job"), tally_of(others).text()));
  for (const JobRecord* job : others) {
    sink(escape_markup(fmt::format("job {}  {}  {}\n", job->id, job->spec.name, job_headline(*job))));
  }
  sink("</pre></details>\n");
}

}  // namespace

void write_run_html(const RunRecord& run, const Sink& sink) {
  std::vector<JobList> failures = group_failures(run);
  const std::string other_failures = remaining_failures(failures, kPageFailures);
  failures.resize(std::min(failures.size(), kPageFailures));
  const JobSections sections(run, failures);
  std::string cards;
  for (const std::string& pattern : failure_patterns(run)) cards += html::element("p", pattern);
  for (const JobList& group : failures) cards += page_failure(group, sections);
  if (!other_failures.empty()) cards += page_aside("Only in the list of jobs: " + other_failures + ".");

  sink(html::page_start(fmt::format("Shakedown {} {}: {}", run_noun(run), run.id, headline_of(run).word)));
  sink(page_header(run));
  sink(page_section("Matrix", page_matrix(run, sections)));
  sink(page_section("Did not pass", cards));
  std::string tags;
  for (const std::string& line : publication_lines(run)) tags += html::element("p", line);
  sink(page_section("Tags", tags));
  sink(page_section("Worth knowing", page_notices(run, sections)));
  sink(page_section("Metrics", page_charts(run) + page_metrics(run, sections)));
  sink(page_section("Stacks", page_card(sections.package_sets().render())));
  write_page_jobs(run, sections, sink);
  sink(html::page_end());
}

}  // namespace shakedown::report
