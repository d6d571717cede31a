#include "github/issues/announcements.h"

#include <fmt/core.h>

#include "base/escape.h"
#include "base/text.h"
#include "github/gate/findings.h"
#include "github/gate/pull.h"

namespace shakedown::github {
namespace {

constexpr std::string_view kWordJoiner = "\u2060";

// A title is not Markdown, and takes no entities.
std::string without_mentions(std::string_view text) {
  return replace_all(replace_all(text, "@", fmt::format("@{}", kWordJoiner)), "://", fmt::format(":{}//", kWordJoiner));
}

std::string escape_chat(std::string_view text) {
  const std::string line = without_mentions(printable_line(text, 200));
  return replace_all(replace_all(replace_all(line, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string run_link(const std::string& dashboard, RunId run) {
  return dashboard.empty() ? fmt::format("run {}", run) : fmt::format("[run {}]({})", run, run_url(dashboard, run));
}

std::string broken_jobs_table(const Problem& problem, const std::string& dashboard) {
  std::string text = "\n| Job | Owner | Since | Failures | Last |\n|---|---|---|--:|---|\n";
  size_t shown = 0;
  for (const auto& [series, job] : problem.jobs) {
    if (text.size() > kMostBodyBytes / 3)
      return text + fmt::format("\nNot shown: {}.\n", count_of(problem.jobs.size() - shown, "job"));
    text += fmt::format("| {} | {} | {} | {} | {} |\n", escape_markdown(printable_line(job.name)),
                        escape_markdown(printable_line(job.owner)), job.since, job.times, run_link(dashboard, job.run));
    ++shown;
  }
  return text;
}

std::string no_run_body(const ProblemChange& change, const std::string& dashboard, RunId run) {
  const BrokenJob& schedule = change.problem.jobs.begin()->second;
  const std::string state = change.kind == ProblemChange::Kind::recovered
                                ? fmt::format("**Running again** in {}.", run_link(dashboard, run))
                            : change.kind == ProblemChange::Kind::gone
                                ? "**The schedule has left the suite.**"
                                : "Shakedown closes this issue when the schedule's next run has ended.";
  return fmt::format("{} It has gone without {} since {}.\n\n{}", state, count_of(schedule.times, "run"),
                     schedule.since, change.problem.explanation);
}

std::vector<std::string> assignees_of(const Problem& problem, const suite::GithubSettings& settings) {
  std::vector<std::string> logins;
  for (const auto& [series, job] : problem.jobs) {
    const auto mapped = settings.owners.find(job.owner);
    const std::vector<std::string> own = {job.owner.substr(job.owner.starts_with('@') ? 1 : 0)};
    for (const std::string& login : mapped == settings.owners.end() ? own : mapped->second) {
      if (!login.empty() && !is_listed(logins, login)) logins.push_back(login);
    }
  }
  return logins;
}

std::string chat_line(const ProblemChange& change) {
  using enum ProblemChange::Kind;
  const Problem& problem = change.problem;
  std::set<std::string> owners;
  for (const auto& [series, job] : problem.jobs) {
    if (!job.owner.empty()) owners.insert(job.owner);
  }
  const std::string jobs =
      problem.jobs.size() == 1 ? problem.jobs.begin()->second.name : count_of(problem.jobs.size(), "job");
  const char* word = change.kind == opened      ? "✗ *Broken:*"
                     : change.kind == spread    ? "✗ *Now in other jobs:*"
                     : change.kind == recovered ? "✓ *Recovered:*"
                                                : "– *No longer seen:*";
  if (problem.cause == kNoRunCause) return fmt::format("{} {}", word, escape_chat(problem.title));
  return fmt::format(
      "{} {} ({}{})", word, escape_chat(problem.title), escape_chat(jobs),
      owners.empty() ? "" : "; owner " + escape_chat(join(std::vector(owners.begin(), owners.end()), ", ")));
}

}  // namespace

Issue issue_for(const ProblemChange& change, const suite::GithubSettings& settings, const std::string& dashboard,
                RunId run) {
  const Problem& problem = change.problem;
  Issue issue{.key = change.key,
              .title = without_mentions(problem.title),
              .assignees = assignees_of(problem, settings),
              .labels = settings.labels};
  if (change.kind == ProblemChange::Kind::recovered) {
    issue.closed_as = "completed";
    issue.body = fmt::format("**Recovered** in {}. This is what had failed:\n", run_link(dashboard, run));
  } else if (change.kind == ProblemChange::Kind::gone) {
    issue.closed_as = "not_planned";
    issue.body = "**No longer seen,** but not recovered: its jobs fail in another way, or have left the suite.\n";
  } else {
    issue.body = fmt::format(
        "Scheduled runs fail in {}{}. Shakedown rewrites this text, and closes the issue on recovery.\n",
        count_of(problem.jobs.size(), "job"), problem.infra ? ", for the infrastructure and after all retries" : "");
  }
  if (problem.cause == kNoRunCause) {
    issue.body = no_run_body(change, dashboard, run);
    return issue;
  }
  issue.body += broken_jobs_table(problem, dashboard) + "\n### The latest failure\n\n" + problem.explanation;
  return issue;
}

std::string chat_text(const std::vector<ProblemChange>& changes, const std::string& dashboard, RunId run) {
  constexpr size_t kMostChatLines = 20;
  std::vector<std::string> lines;
  for (const ProblemChange& change : changes) {
    if (change.kind != ProblemChange::Kind::continued) lines.push_back(chat_line(change));
  }
  if (lines.size() > kMostChatLines) {
    lines[kMostChatLines - 1] = fmt::format("… and {} more", lines.size() - kMostChatLines + 1);
    lines.resize(kMostChatLines);
  }
  if (!lines.empty() && run != 0 && !dashboard.empty())
    lines.push_back(fmt::format("<{}|Shakedown run {}>", run_url(dashboard, run), run));
  return join(lines, "\n");
}

}  // namespace shakedown::github
