#include "report/history/bisection.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/json.h"
#include "base/json_parts.h"
#include "base/text.h"
#include "report/run/wording.h"

namespace shakedown::report {
namespace {

std::string try_command(const BisectionAnswer& answer, const std::vector<std::string>& changes,
                        const std::string& flags) {
  std::string command = fmt::format("shakedown bisect {} {}{}", answer.good_job, answer.bad_job, flags);
  if (!answer.metric.empty()) command += " --metric " + shell_quote(answer.metric);
  for (const std::string& change : changes) command += " --try " + shell_quote(change);
  return changes.empty() ? command + " --try none" : command;
}

// Empty if the search ran its course.
std::string why_it_stopped(const BisectionAnswer& answer) {
  const std::string last_trial =
      answer.log.empty() ? "" : fmt::format("; see `shakedown logs {}`", answer.log.back().job);
  if (answer.interrupted) return "It was interrupted; the same command goes on from here.";
  if (answer.differences == 0) return "Nothing that a trial can vary differs between the two jobs.";
  switch (answer.ending) {
    case BisectionEnding::finished:
      break;
    case BisectionEnding::out_of_budget:
      return "The budget is spent; the same command with a larger one goes on from here.";
    case BisectionEnding::infra:
      return "Trials keep failing for reasons of infrastructure; the same command goes on from here" + last_trial + ".";
    case BisectionEnding::good_is_bad:
      return "The good job is bad too when it runs now, so the cause is none of the differences: look at the machines, "
             "the data, and files outside git.";
    case BisectionEnding::bad_is_good:
      return "The bad job is no worse than the good one when it runs now: it was a passing fault or noise, or the "
             "cause has been put right.";
    case BisectionEnding::end_unusable:
      return "One of the two jobs no longer builds, or now fails in another way" + last_trial + ".";
  }
  return "";
}

// The budget may run out before the last explanation has been tested by itself.
bool is_tested(const BisectionAnswer& answer, const NamedCause& cause) {
  return (answer.ending == BisectionEnding::finished && !answer.interrupted) || &cause != &answer.causes.back();
}

std::string cause_heading(const BisectionAnswer& answer, const NamedCause& cause) {
  if (!cause.exact) return cause.culprits.size() > 1 ? "The cause is among these" : "The cause is within this range";
  if (!is_tested(answer, cause)) return "The suspect so far";
  if (cause.culprits.size() > 1) return "These only do it together";
  return &cause == answer.causes.data() ? "The cause" : "Another cause, enough by itself";
}

std::string culprit_line(const NamedCulprit& culprit) {
  std::string line = change_text(culprit.change);
  if (!culprit.note.empty()) line += " (" + printable_line(culprit.note, 100) + ")";
  if (culprit.untested > 0) line += fmt::format(", with {} in between", count_of(culprit.untested, "version"));
  return line;
}

// What to put in the suite so that the job is as it was when it was good; empty if no one line does that.
std::string remedy_for(const Change& change) {
  const bool is_stack = change.name == "stack" || change.name == "conda packages";
  if (change.kind == ChangeKind::env && contains(change.name, " ")) {
    const size_t space = change.name.find(' ');
    return fmt::format("{} {}{} in {}", change.before ? "set" : "leave out", change.name.substr(space + 1),
                       change.before.value_or("").empty() ? "" : "=" + *change.before, change.name.substr(0, space));
  }
  if (change.kind == ChangeKind::env) return fmt::format("env: {{{}: {}}}", change.name, dump_json(change.before));
  if (!change.before) return "";
  if (change.kind == ChangeKind::image) return "image: " + *change.before;
  if (change.kind == ChangeKind::commit && change.name != "suite")
    return fmt::format("pin {} to the commit {}", change.name, *change.before);
  if (change.kind == ChangeKind::commit && change.after)
    return fmt::format("git revert {:.12}..{:.12}", *change.before, *change.after);
  if (change.kind != ChangeKind::package || is_stack) return "";
  if (change.name == "python") return "python: " + dump_json(*change.before);
  const std::string pin = fmt::format(R"(add "{}=={}" to the stack's pip)", change.name, *change.before);
  return change.after ? fmt::format(R"({}, or "{}<{}" to its constraints)", pin, change.name, *change.after) : pin;
}

// Of culprits that only do it together, taking one back is enough.
std::vector<std::string> remedies_for(const NamedCause& cause) {
  std::vector<std::string> remedies;
  for (const NamedCulprit& culprit : cause.culprits) {
    if (std::string remedy = remedy_for(culprit.change); !remedy.empty()) remedies.push_back(std::move(remedy));
  }
  return remedies;
}

std::string hours_text(double hours) {
  return hours < 0.01 ? "under 0.01" : fmt::format("{:.{}f}", hours, hours < 10 ? 2 : 0);
}

std::string_view ending_word(const BisectionAnswer& answer) {
  if (answer.differences == 0) return "no-differences";
  return answer.interrupted ? "interrupted" : name_of(answer.ending);
}

}  // namespace

std::string bisection_text(const BisectionAnswer& answer, const std::string& flags, const Terminal& terminal) {
  std::string text = fmt::format(
      "{}: {}\n{}\n", terminal.paint(Ink::bold, printable_line(answer.job_name)), printable_line(answer.criterion, 200),
      terminal.paint(Ink::dim, fmt::format("{} between jobs {} and {}, {}, {} host-hours",
                                           count_of(answer.differences, "difference"), answer.good_job, answer.bad_job,
                                           count_of(answer.trials, "trial"), hours_text(answer.host_hours))));
  if (const std::string why = why_it_stopped(answer); !why.empty()) text += "\n" + why + "\n";
  for (const std::string& warning : answer.warnings)
    text += terminal.paint(Ink::yellow, "warning: ") + printable_line(warning) + "\n";
  if (answer.causes.empty() && !answer.not_varied.empty()) {
    text += "\nThese differ too, but no trial can vary them (packages need a stack that is not `system`):\n";
    for (const Change& change : answer.not_varied) text += "  " + change_text(change) + "\n";
  }
  for (const NamedCause& cause : answer.causes) {
    text += "\n" + terminal.paint(Ink::bold, cause_heading(answer, cause)) + ":\n";
    for (const auto& culprit : cause.culprits) text += "  " + terminal.paint(Ink::red, culprit_line(culprit)) + "\n";
    text += fmt::format("\ngood: {}\nbad:  {}\n", printable(try_command(answer, cause.good, flags)),
                        printable(try_command(answer, cause.bad, flags)));
    if (const auto remedies = remedies_for(cause); !remedies.empty() && answer.is_found())
      text += "\nTo restore green: " + printable_line(join(remedies, cause.exact ? "; or " : "; and "), 1000) + "\n";
  }
  return text;
}

std::string bisection_in_brief(const BisectionAnswer& answer) {
  if (!answer.is_found()) return "bisect found no cause. " + why_it_stopped(answer);
  std::vector<std::string> causes;
  for (const NamedCause& cause : answer.causes) {
    std::vector<std::string> lines;
    lines.reserve(cause.culprits.size());
    for (const auto& culprit : cause.culprits) lines.push_back(culprit_line(culprit));
    causes.push_back(join(lines, cause.exact ? " together with " : " or "));
  }
  const std::string outcome =
      answer.ending == BisectionEnding::out_of_budget
          ? fmt::format("ran out of budget after {}; still suspected", count_of(answer.trials, "trial"))
      : std::ranges::all_of(answer.causes, &NamedCause::exact) ? "found the cause"
                                                               : "narrowed the cause down to";
  return fmt::format("bisect of job {} {}: {}", answer.bad_job, outcome, join(causes, "; and also "));
}

Json trial_json(const TrialSummary& trial) {
  return {{"job", trial.job}, {"changes", trial.changes}, {"outcome", name_of(trial.outcome)}, {"value", trial.value}};
}

Json bisection_json(const BisectionAnswer& answer, const std::string& flags) {
  Json culprits = Json::array(), causes = Json::array(), log = Json::array();
  for (const NamedCause& cause : answer.causes) {
    Json own = Json::array();
    for (const auto& culprit : cause.culprits) {
      culprits.push_back(culprit.change);
      own.push_back(culprit.change);
      own.back()["note"] = culprit.note;
      own.back()["versions_between"] = culprit.untested;
    }
    causes.push_back(
        {{"culprits", std::move(own)},
         {"exact", cause.exact},
         {"remedies", remedies_for(cause)},
         {"reproduce",
          {{"good", try_command(answer, cause.good, flags)}, {"bad", try_command(answer, cause.bad, flags)}}}});
  }
  for (const auto& trial : answer.log) log.push_back(trial_json(trial));
  return {{"culprits", std::move(culprits)},
          {"trials", answer.trials},
          {"exact", answer.is_found() && std::ranges::all_of(answer.causes, &NamedCause::exact)},
          {"ending", ending_word(answer)},
          {"message", why_it_stopped(answer)},
          {"good", answer.good_job},
          {"bad", answer.bad_job},
          {"metric", or_null(answer.metric)},
          {"criterion", answer.criterion},
          {"host_hours", answer.host_hours},
          {"reproduce", causes.empty() ? Json() : causes[0]["reproduce"]},
          {"causes", causes},
          {"not_varied", answer.not_varied},
          {"warnings", answer.warnings},
          {"log", std::move(log)}};
}

}  // namespace shakedown::report
