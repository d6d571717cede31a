#include "report/run/job_html.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/fixture_logs.h"
#include "protocol/attempt.h"
#include "report/goodput/bar.h"
#include "report/run/digest.h"
#include "report/run/log_excerpt.h"
#include "report/run/training_charts.h"

namespace shakedown::report {
namespace {

constexpr size_t kMostJobSections = 300;
constexpr size_t kAllLogsBudget = size_t{8} << 20;
constexpr size_t kMostBytesOfALog = size_t{512} << 10;
constexpr size_t kLeastBytesOfALog = size_t{4} << 10;
constexpr size_t kPageLines = 30;
constexpr size_t kPageMetrics = 50;

size_t log_weight(const JobRecord& job) {
  if (job.attempts.empty()) return 0;
  return state_of(job) == JobState::passed ? 1 : 4;
}

std::string line_anchor(const JobRecord& job, int attempt, std::string_view file, int64_t line) {
  return fmt::format("job-{}-attempt-{}-{}-{}", job.id, attempt, file, line);
}

const Failure* failure_of_attempt(const JobRecord& job, const AttemptRecord& attempt) {
  if (&attempt == &job.attempts.back() && job.failure) return &*job.failure;
  return attempt.failure ? &*attempt.failure : nullptr;
}

struct HostLog {
  int attempt = 0;
  std::string file;
  std::set<int64_t> cited;
  bool at_fault = false;
};

// The hosts' in their order, and then the fixtures'.
std::vector<std::string> log_files(const JobRecord& job, int attempt) {
  std::vector<std::string> files(job.spec.where.total_hosts());
  for (int host = 0; host < std::ssize(files); ++host) files[host] = protocol::log_name(host);
  for (const FixtureSpec& fixture : job.spec.work.fixtures) {
    for (FixtureLog& log : fixture_logs(job, fixture)) {
      if (log.attempt == attempt) files.push_back(std::move(log.file));
    }
  }
  return files;
}

// The last attempt's first, and of each attempt's the cited ones first.
std::vector<HostLog> host_logs(const JobRecord& job) {
  std::vector<HostLog> logs;
  for (auto attempt = job.attempts.rbegin(); attempt != job.attempts.rend(); ++attempt) {
    const Failure* failure = failure_of_attempt(job, *attempt);
    const std::vector<std::string> files = log_files(job, attempt->number);
    for (int host = 0; host < std::ssize(files); ++host) {
      HostLog& log = logs.emplace_back(HostLog{attempt->number, files[host]});
      if (failure == nullptr) continue;
      log.at_fault = failure->host == host;
      for (const Citation& citation : failure->evidence) {
        if (citation.file == log.file && citation.line > 0 && log.cited.size() < kPageLines)
          log.cited.insert(citation.line);
      }
    }
  }
  sort_by(logs, [](const HostLog& log) { return !log.at_fault && log.cited.empty(); });
  return logs;
}

std::string log_html(const JobRecord& job, const HostLog& log, const LogExcerpt& excerpt) {
  std::string lines;
  bool whole = true;
  for (const ExcerptLine& line : excerpt.lines) {
    if (line.bytes_skipped > 0) {
      whole = false;
      lines += html::element(
          "span", fmt::format("… {} left out …", format_bytes(static_cast<double>(line.bytes_skipped))), "gap");
    }
    lines += "<span";
    if (line.number > 0) lines += fmt::format(R"( data-n="{}")", line.number);
    if (line.cited)
      lines += fmt::format(R"( class="cited" id="{}")", line_anchor(job, log.attempt, log.file, line.number));
    lines += ">" + escape_markup(line.text) + "</span>";
  }
  const std::string size = excerpt.size == 0 ? "empty" : format_bytes(static_cast<double>(excerpt.size));
  std::string summary = html::element("code", fmt::format("attempt-{}/{}", log.attempt, log.file)) + " " +
                        html::element("span", size + (whole ? "" : ", in excerpts"), "muted");
  if (log.at_fault) summary += " " + html::badge(html::Tone::bad, "at fault");
  if (lines.empty()) return html::details(summary, "");
  // Evidence with no line, such as a hang's, leads to the end of the log.
  lines += fmt::format(R"(<i id="{}"></i>)", line_anchor(job, log.attempt, log.file, 0));
  return html::details(summary, html::wrap("pre", lines, "log"), log.at_fault || !log.cited.empty());
}

void add_remark_facts(std::vector<html::Fact>& facts, const Remarks& remarks) {
  for (const Remark& remark : remarks) {
    const std::string text = escape_markup(join(remark.lines, "\n"));
    facts.push_back({remark.label, remark.verbatim ? html::wrap("pre", text) : replace_all(text, "\n", "<br>")});
  }
}

std::string titled_part(std::string_view title, const std::string& body_html) {
  return body_html.empty() ? "" : html::element("h4", title) + body_html;
}

std::string job_metrics_html(const JobRecord& job) {
  const bool any_expected = !job.spec.checks.expect.empty();
  const bool any_baseline =
      std::ranges::any_of(job.metrics, [](const auto& each) { return each.baseline.has_value(); });
  std::vector<html::Column> columns = {{"metric"}, {"value", true}, {"points", true}};
  if (any_expected) columns.push_back({"expected", true});
  if (any_baseline) columns.insert(columns.end(), {{"baseline", true}, {"change", true}});
  std::vector<std::vector<std::string>> rows;
  for (const MetricRecord& each : job.metrics) {
    if (rows.size() == kPageMetrics) {
      rows.push_back({fmt::format("… and {} more", job.metrics.size() - kPageMetrics)});
      break;
    }
    const std::string& name = each.metric.name;
    rows.push_back({escape_markup(name), metric_text(name, each.metric.value), std::to_string(each.metric.count)});
    if (!each.metric.guessed_by.empty()) rows.back()[0] += " (" + escape_markup(guess_text(each.metric)) + ")";
    if (any_expected) rows.back().push_back(expectation_text(job, name));
    if (any_baseline) {
      rows.back().insert(rows.back().end(),
                         {each.baseline ? metric_text(name, *each.baseline) : "", baseline_shift(each)});
    }
  }
  return html::table(columns, rows);
}

}  // namespace

JobSections::JobSections(const RunRecord& run, const std::vector<JobList>& failures) : rerun_(run) {
  JobList chosen;
  const auto choose = [&](const JobRecord* job) {
    if (chosen.size() < kMostJobSections && sections_.try_emplace(job).second) chosen.push_back(job);
  };
  for (const JobList& group : failures) choose(group.front());
  for (const JobRecord* job : most_pressing(jobs_of(run), kMostJobSections)) choose(job);

  size_t weight = 0;
  for (const JobRecord* job : chosen) weight += log_weight(*job);
  size_t budget = kAllLogsBudget;
  // Backwards, so that what the less pressing jobs leave of their share goes to the failures.
  for (auto job = chosen.rbegin(); job != chosen.rend(); ++job) {
    const std::string logs = render_logs(**job, budget * log_weight(**job) / std::max<size_t>(weight, 1));
    budget -= std::min(budget, logs.size());
    weight -= log_weight(**job);
    sections_[*job] = logs;
  }
  for (auto& [job, section] : sections_) section = render(*job, section);
}

std::string_view JobSections::section(const JobRecord& job) const {
  const auto found = sections_.find(&job);
  return found == sections_.end() ? std::string_view() : found->second;
}

std::string JobSections::link(const JobRecord& job, std::string_view content_html) const {
  return sections_.contains(&job) ? html::link_to(fmt::format("job-{}", job.id), content_html)
                                  : std::string(content_html);
}

std::vector<html::Fact> JobSections::verdict_facts(const JobRecord& job) const {
  std::vector<html::Fact> facts;
  const int attempt = job.attempts.empty() ? 0 : job.attempts.back().number;
  if (job.failure) facts.push_back({"evidence", evidence_html(job, attempt, *job.failure)});
  add_remark_facts(facts, explain_job(job, kPageLines));
  add_remark_facts(facts, new_line_remarks(job, kPageLines));
  if (job.diff && fs::exists(job.folder / "diff.html"))
    facts.push_back({"both sides", fmt::format(R"(<a href="{0}/diff.html">{0}/diff.html</a>)", job.id)});
  if (job.diff && !job.diff->to_approve.empty() && !job.diff->approval)
    facts.push_back({"if meant", html::element("pre", rerun_.approval_of(job), "command")});
  facts.push_back({"rerun", html::element("pre", rerun_.of(job), "command")});
  return facts;
}

std::string JobSections::render(const JobRecord& job, const std::string& logs_html) {
  std::vector<html::Fact> facts = {{"verdict", escape_markup(job_headline(job))}};
  std::ranges::move(verdict_facts(job), std::back_inserter(facts));
  add_remark_facts(facts, describe_job(job, kPageLines));
  facts.push_back({"folder", html::element("code", job.folder.native())});
  std::vector<html::Fact> ran_on;
  add_remark_facts(ran_on, describe_provenance(job));
  ran_on.push_back({"packages", package_sets_.add(job)});

  const JobState state = state_of(job);
  const std::string brief = job_brief(job);
  // The anchor is inside the fold, so that following a link to it unfolds the job.
  return fmt::format(
      R"(<details class="job card"><summary>{} <b>{}</b> {}</summary><div id="job-{}">{}{}{}{}{}{}</div></details>)"
      "\n",
      html::badge(tone_of(state), name_of(state)), escape_markup(job.spec.name),
      html::element("span", fmt::format("{}{}job {}", brief, brief.empty() ? "" : " · ", job.id), "muted"), job.id,
      html::facts(facts), training_charts({&job}) + titled_part("Goodput", goodput_html(job.goodput)),
      titled_part("Logs", logs_html), titled_part("Metrics", job_metrics_html(job)),
      titled_part("Attempts", attempts_html(job)),
      titled_part(job.attempts.empty() ? "Asked for" : "Ran on", html::facts(ran_on)));
}

std::string JobSections::render_logs(const JobRecord& job, size_t budget) {
  const std::vector<HostLog> logs = host_logs(job);
  const size_t shown = std::min(logs.size(), std::max<size_t>(1, budget / kLeastBytesOfALog));
  std::string text;
  for (size_t i = 0; i < shown; ++i) {
    const HostLog& log = logs[i];
    const size_t share = (budget - std::min(budget, text.size())) / (shown - i);
    const auto excerpt = read_log_excerpt(job.folder, attempt_folder("", log.attempt) / log.file, log.cited,
                                          std::clamp(share, kLeastBytesOfALog / 2, kMostBytesOfALog));
    if (!excerpt) {
      text += html::element("p", fmt::format("attempt-{}/{} is not there.", log.attempt, log.file), "muted");
      continue;
    }
    text += log_html(job, log, *excerpt);
    if (!excerpt->lines.empty()) line_anchors_.insert(line_anchor(job, log.attempt, log.file, 0));
    for (const ExcerptLine& line : excerpt->lines) {
      if (line.cited) line_anchors_.insert(line_anchor(job, log.attempt, log.file, line.number));
    }
  }
  if (shown == logs.size()) return text;
  return text + html::element("p", fmt::format("The job's folder has {}.", count_of(logs.size() - shown, "more log")),
                              "muted");
}

std::string JobSections::evidence_html(const JobRecord& job, int attempt, const Failure& failure) const {
  constexpr size_t kLongestEvidence = 2000;
  std::vector<std::string> lines;
  for (const Citation& citation : failure.evidence) {
    if (lines.size() == kPageLines) {
      lines.push_back(fmt::format("… and {} more", failure.evidence.size() - kPageLines));
      break;
    }
    const std::string anchor = line_anchor(job, attempt, citation.file, citation.line);
    const std::string place = escape_markup(citation_place(citation));
    std::string line =
        line_anchors_.contains(anchor) ? html::link_to(anchor, place) : html::wrap("span", place, "muted");
    line += (place.empty() ? "" : "  ") + escape_markup(citation.text.substr(0, kLongestEvidence));
    lines.push_back(citation.text.size() > kLongestEvidence ? line + "…" : line);
  }
  return lines.empty() ? "" : html::wrap("pre", join(lines, "\n"));
}

std::string JobSections::attempts_html(const JobRecord& job) const {
  auto rows = attempt_rows(job);
  std::vector<html::Column> columns;
  for (const std::string& title : rows.front()) columns.push_back({title});
  rows.erase(rows.begin());
  for (size_t i = 0; i < rows.size(); ++i) {
    for (std::string& cell : rows[i]) cell = escape_markup(cell);
    const AttemptRecord& attempt = job.attempts[i];
    if (attempt.failure && i + 1 < rows.size()) rows[i].back() += evidence_html(job, attempt.number, *attempt.failure);
  }
  return html::table(columns, rows);
}

}  // namespace shakedown::report
