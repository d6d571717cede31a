#include "report/run/remarks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "model/compile_only.h"
#include "model/roles.h"
#include "report/run/interruptions.h"
#include "report/run/wording.h"

namespace shakedown::report {
namespace {

constexpr size_t kLongestRemark = 1000;

void add_remark(Remarks& remarks, std::string label, std::string_view text, bool verbatim = false) {
  if (trim(text).empty()) return;
  Remark remark{std::move(label), {}, verbatim};
  for (const std::string_view line : split_lines(text)) remark.lines.emplace_back(line);
  remarks.push_back(std::move(remark));
}

void add_list(Remarks& remarks, std::string label, std::vector<std::string> lines, size_t most, bool verbatim = true) {
  if (lines.empty()) return;
  if (lines.size() > most + 1) {
    const size_t more = lines.size() - most;
    lines.resize(most);
    lines.push_back(fmt::format("… and {} more", more));
  }
  for (std::string& line : lines) line = printable_line(line, kLongestRemark);
  remarks.push_back({std::move(label), std::move(lines), verbatim});
}

std::vector<std::string> change_lines(const std::vector<Change>& changes) {
  std::vector<std::string> lines;
  std::ranges::transform(changes, std::back_inserter(lines), change_text);
  return lines;
}

// The newly failing come first.
std::vector<std::string> failed_case_lines(const JobRecord& job) {
  constexpr size_t kLongestMessage = 200;
  std::vector<std::string> lines;
  for (const bool newly : {true, false}) {
    for (const TestCaseRecord& each : job.test_cases) {
      const bool failed = each.outcome == TestOutcome::failed || each.outcome == TestOutcome::error;
      if (!failed || each.newly_failing != newly) continue;
      const std::string_view whole = trim(each.message);
      const std::string message = printable_line(whole.substr(0, whole.find('\n')), kLongestMessage);
      lines.push_back(fmt::format("{}{}{}{}{}", each.name, newly ? " (newly failing)" : "",
                                  each.flaky ? " (flaky)" : "", message.empty() ? "" : ": ", message));
    }
  }
  return lines;
}

// The furthest from its baseline comes first.
std::vector<std::string> baseline_lines(const JobRecord& job) {
  std::multimap<double, std::string, std::greater<>> by_distance;
  for (const MetricRecord& each : job.metrics) {
    if (!each.baseline || each.metric.value == *each.baseline) continue;
    const std::string& name = each.metric.name;
    const double distance = std::abs(each.metric.value / *each.baseline - 1);
    const std::string shift = baseline_shift(each);
    by_distance.emplace(std::isnan(distance) ? INFINITY : distance,
                        fmt::format("{}: {} → {}{}", name, metric_text(name, *each.baseline),
                                    metric_text(name, each.metric.value), shift.empty() ? "" : " (" + shift + ")"));
  }
  std::vector<std::string> lines;
  for (auto& [distance, line] : by_distance) lines.push_back(std::move(line));
  return lines;
}

// "different (hlo: same, loss: different)".
std::string diff_verdicts(const ComparisonRecord& diff) {
  std::vector<std::string> parts;
  parts.reserve(diff.parts.size());
  for (const auto& [name, verdict] : diff.parts) parts.push_back(fmt::format("{}: {}", name, name_of(verdict)));
  std::string lines = std::string(name_of(diff.verdict)) + (parts.empty() ? "" : " (" + join(parts, ", ") + ")");
  if (const Json::json_pointer cost("/cost/summary"); diff.json && diff.json->contains(cost))
    lines += "\ncost: " + diff.json->value(cost, "");
  if (const auto& cause = diff.first_cause)
    lines += fmt::format("\nfirst cause: {} at {}:{}", cause->text, short_path(cause->file), cause->line);
  return diff.reason.empty() ? lines : lines + '\n' + diff.reason;
}

std::string quarantine_remark(const JobRecord& job) {
  const auto& quarantine = job.spec.checks.quarantine;
  if (!quarantine) return "";
  return fmt::format("{} {}: {}", job.quarantined ? "until" : "ended on", format_date(quarantine->until),
                     quarantine->reason);
}

std::string machines_remark(const std::vector<std::string>& machines) {
  if (machines.size() > 1 && std::set(machines.begin(), machines.end()).size() == 1) {
    return fmt::format("{} (all {} hosts)", machines.front(), machines.size());
  }
  return join(machines, ", ");
}

// "server: a service on hosts 0 to 3, stack vllm, h100-8".
std::string role_remark(const JobSpec& job, size_t index) {
  const Role& role = job.roles[index];
  const int first = first_host(job, index);
  const std::string hosts = role.total_hosts() == 1
                                ? fmt::format("host {}", first)
                                : fmt::format("hosts {} to {}", first, first + role.total_hosts() - 1);
  return fmt::format("{}: {}{}, stack {}{}", role.name, role.service ? "a service on " : "", hosts,
                     (role.stack ? *role.stack : job.work.stack).name,
                     role.accelerator.empty() ? "" : ", " + role.accelerator);
}

}  // namespace

Remarks explain_job(const JobRecord& job, size_t most_lines) {
  Remarks remarks;
  if (job.diff) add_remark(remarks, "why", job.diff->why);
  add_remark(remarks, "reason", job.reason);
  if (job.failure) add_remark(remarks, "hint", job.failure->hint);
  for (Remark& remark : std::exchange(remarks, {})) {
    add_list(remarks, remark.label, std::move(remark.lines), most_lines, false);
  }
  add_list(remarks, "failed tests", failed_case_lines(job), most_lines);
  if (job.verdict == Verdict::regressed) add_list(remarks, "baseline", baseline_lines(job), most_lines);
  add_list(remarks, "changed", change_lines(job.changed), most_lines);
  add_list(remarks, "history", job.history_notes, most_lines, false);
  if (job.diff) add_remark(remarks, "diff", diff_verdicts(*job.diff));
  if (job.diff && job.diff->approval)
    add_remark(remarks, "approved", fmt::format("by {}: {}", job.diff->approval->by, job.diff->approval->reason));
  add_remark(remarks, "quarantine", quarantine_remark(job));
  add_remark(remarks, "owner", job.spec.owner);
  return remarks;
}

Remarks new_line_remarks(const JobRecord& job, size_t most_lines) {
  constexpr size_t kLongestLine = 240;
  std::vector<std::string> lines;
  for (const Citation& line : beyond_the_evidence(job.new_lines, job.failure ? &*job.failure : nullptr))
    lines.push_back(citation_place(line) + ": " + printable_line(line.text, kLongestLine));
  Remarks remarks;
  add_list(remarks, "new lines", std::move(lines), most_lines / 2);
  return remarks;
}

Remarks describe_job(const JobRecord& job, size_t most_lines) {
  Remarks remarks;
  if (job.verdict && !job.attempts.empty()) {
    add_remark(remarks, "time",
               fmt::format("ran {}, after {} in the queue", format_duration(job.ran), format_duration(job.queued)));
  }
  add_remark(remarks, "not checked", join(job.spec.checks.not_made, ", "));
  add_list(remarks, "interrupted", interruption_lines(job), most_lines, false);
  add_remark(remarks, "test cases", test_case_counts(job));
  std::vector<std::string> flaky;
  for (const TestCaseRecord& each : job.test_cases) {
    if (each.flaky) flaky.push_back(each.name);
  }
  add_list(remarks, "flaky", std::move(flaky), most_lines);
  std::vector<std::string> doubts(job.doubts.size());
  std::ranges::transform(job.doubts, doubts.begin(), doubt_text);
  add_list(remarks, "doubts", std::move(doubts), most_lines, false);
  add_list(remarks, "warnings", job.warnings, most_lines, false);
  add_list(remarks, "changed in job", change_lines(job.provenance.changed_during_job), most_lines);
  add_remark(remarks, "tags", join(job.spec.tags, ", "));
  return remarks;
}

Remarks describe_provenance(const JobRecord& job) {
  const Provenance& seen = job.provenance;
  const JobSpec& spec = job.spec;
  Remarks remarks;
  add_remark(remarks, "stack", spec.work.stack.name + (seen.lock.empty() ? "" : ", lock " + seen.lock));
  add_remark(remarks, "python", seen.python);
  add_remark(remarks, "image", seen.image);
  std::string target = spec.where.target.name;
  if (spec.where.target.backend != target) target += " (" + spec.where.target.backend + ")";
  if (!spec.where.accelerator.empty()) target += ", " + spec.where.accelerator;
  target += spec.where.slices > 1 ? fmt::format(", {} slices of ", spec.where.slices) : ", ";
  if (spec.work.compile_only) {
    add_remark(remarks, "compiled for", compiled_for_text(spec.where));
  } else {
    add_remark(remarks, "target", target + count_of(spec.where.hosts, "host"));
  }
  Remark roles{"roles"};
  roles.lines.reserve(spec.roles.size());
  for (size_t role = 0; role < spec.roles.size(); ++role) roles.lines.push_back(role_remark(spec, role));
  if (!roles.lines.empty()) remarks.push_back(std::move(roles));
  add_remark(remarks, "machines", machines_remark(seen.machines));
  add_remark(remarks, "hardware", seen.hardware);
  add_remark(remarks, "devices", seen.devices);
  add_remark(remarks, "commit", git_text(seen.git));
  std::string fixtures;
  for (const FixtureSpec& fixture : spec.work.fixtures)
    fixtures +=
        fmt::format("{}{}{}", fixtures.empty() ? "" : ", ", fixture.name, fixture.exclusive ? " (exclusive)" : "");
  add_remark(remarks, "fixtures", fixtures);
  add_remark(remarks, "setup", seen.setup.empty() ? shown_setup(spec) : seen.setup, true);
  add_remark(remarks, "run", seen.run.empty() ? shown_run(spec) : seen.run, true);
  Remark env{"env", {}, true};
  for (const auto& [name, value] : seen.env) env.lines.push_back(fmt::format("{}={}", name, value));
  if (!env.lines.empty()) remarks.push_back(std::move(env));
  return remarks;
}

Remarks verdict_remarks(const JobRecord& job, size_t most_lines) {
  std::vector<std::string> lines;
  for (const Citation& citation : job.failure ? job.failure->evidence : std::vector<Citation>()) {
    std::string place = citation.file.empty() ? "" : citation_place(citation) + ": ";
    for (const std::string_view line : split_lines(citation.text)) {
      lines.push_back(std::exchange(place, "  ") + std::string(line));
    }
    if (citation.text.empty()) lines.push_back(citation_place(citation));
  }
  Remarks remarks;
  add_list(remarks, "evidence", std::move(lines), most_lines);
  std::ranges::move(explain_job(job, most_lines), std::back_inserter(remarks));
  std::ranges::move(new_line_remarks(job, most_lines), std::back_inserter(remarks));
  return remarks;
}

std::string remark_markdown(const Remark& remark) {
  return fmt::format("\n*{}:*{}", remark.label,
                     remark.verbatim ? "\n" + markdown_code_block(join(remark.lines, "\n"))
                                     : " " + escape_markdown(join(remark.lines, " · ")) + "\n");
}

std::string remarks_text(const Remarks& remarks, std::string_view indent, const Terminal& terminal) {
  Table table;
  for (const Remark& remark : remarks) {
    std::string label = terminal.paint(Ink::dim, remark.label);
    for (const std::string& line : remark.lines) {
      table.add({std::exchange(label, ""), printable_line(line, std::string::npos)});
    }
  }
  return table.render(indent);
}

}  // namespace shakedown::report
