#include "report/run/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/escape.h"
#include "base/text.h"
#include "model/compile_only.h"
#include "model/cost.h"
#include "model/green.h"

namespace shakedown::report {
namespace {

// Where the words start that fill at most the last 40 bytes.
size_t start_of_last_words(std::string_view text) {
  size_t start = text.size() - std::min<size_t>(text.size(), 40);
  if (start == 0) return 0;
  if (const size_t gap = text.find_first_of(" \n:,", start); gap != std::string_view::npos) return gap + 1;
  while (start < text.size() && (text[start] & 0xC0) == 0x80) ++start;
  return start;
}

// A word with a control character is spelt out, so that the command is the same after it has been made printable.
std::string pasteable(std::string_view word) {
  if (printable_line(word, std::string::npos) == word) return shell_quote(word);
  std::string text = "$'";
  for (const char c : word) {
    const bool plain = c >= ' ' && c <= '~' && c != '\'' && c != '\\';
    text += plain ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return text + "'";
}

std::string option_text(std::string_view option, std::string_view value) {
  return fmt::format(" {}{}{}", option, value.starts_with('-') ? '=' : ' ', pasteable(value));
}

}  // namespace

std::string short_path(const fs::path& path) {
  std::error_code error;
  const fs::path below = path.lexically_relative(fs::current_path(error));
  if (below.empty() || *below.begin() == "..") return path.native();
  return (below.native().starts_with('-') ? "./" : "") + below.native();
}

RerunCommand::RerunCommand(const RunRecord& run) : start_("shakedown run") {
  const std::string suite = short_path(run.suite);
  if (!suite.empty() && suite != "shakedown.yaml") start_ += " " + pasteable(suite);
  for (const auto& [name, value] : run.vars) end_ += option_text("--var", fmt::format("{}={}", name, value));
  const fs::path usual_home = run.suite.parent_path() / ".shakedown";
  if (!run.home.empty() && (run.home / "").lexically_normal() != (usual_home / "").lexically_normal()) {
    end_ += option_text("--home", short_path(run.home));
  }
  if (!run.home.empty() && short_path(run.home) != ".shakedown") home_ = option_text("--home", short_path(run.home));
}

std::string RerunCommand::of(const JobRecord& job) const {
  return start_ + (job.spec.work.compile_only ? " --compile-only" : "") + option_text("--job", job.spec.name) + end_;
}

std::string run_noun(const RunRecord& run, bool capital) {
  if (run.options.compile_only) return capital ? "Compile-only run" : "compile-only run";
  return capital ? "Run" : "run";
}

std::string RerunCommand::approval_of(const JobRecord& job) const {
  return fmt::format("shakedown approve {}{} --reason TEXT", job.id, home_);
}

std::string git_text(const GitState& git) {
  if (git.commit.empty()) return "";
  return git.commit.substr(0, 10) + (git.branch.empty() ? "" : " on " + git.branch) +
         (git.dirty ? ", with uncommitted changes" : "");
}

std::string failure_text(const Failure& failure) {
  if (is_planned(failure)) return "interrupted as planned";
  std::string text(name_of(failure.cause));
  if (failure.host) text += fmt::format(" on host {}", *failure.host);
  if (!failure.role.empty()) text += ", role " + failure.role;
  if (failure.rank) text += fmt::format(" (rank {})", *failure.rank);
  return fmt::format("{}, blame: {}", text, name_of(failure.blame()));
}

std::string job_headline(const JobRecord& job) {
  if (!job.verdict) return "unfinished";
  std::string text(name_of(*job.verdict));
  if (job.spec.work.compile_only) text += " (compile only)";
  if (job.quarantined) text += is_expected_failure(job) ? ", as it may" : " in quarantine";
  if (job.diff && job.diff->approval) return text + ", with differences that are approved";
  if (job.verdict == Verdict::regressed && job.diff && !job.diff->why.empty())
    return text + ": it differs from its old side";
  if (own_state_of(job) == JobState::undecided) return text + ", but its comparison is undecided";
  if (job.failure) return text + ": " + failure_text(*job.failure);
  return job.doubts.empty() ? text : text + ", with " + count_of(job.doubts.size(), "doubt");
}

std::string doubt_text(const Doubt& doubt) { return fmt::format("{} ({})", doubt.text, name_of(doubt.kind)); }

std::string job_brief(const JobRecord& job) {
  if (job.failure) return std::string(name_of(job.failure->cause));
  if (state_of(job) == JobState::quarantined) return std::string(name_of(own_state_of(job)));
  if (job.verdict == Verdict::passed && !job.doubts.empty()) return count_of(job.doubts.size(), "doubt");
  return job.verdict && !job.attempts.empty() ? format_duration(job.ran) : "";
}

std::string place_text(const std::string& file, int64_t line) {
  return line > 0 ? fmt::format("{}:{}", file, line) : file;
}

std::string citation_place(const Citation& citation) {
  return place_text(citation.file.starts_with('/') ? short_path(citation.file) : citation.file, citation.line);
}

std::vector<Citation> beyond_the_evidence(std::vector<Citation> new_lines, const Failure* failure) {
  if (failure == nullptr) return new_lines;
  std::erase_if(new_lines, [&](const Citation& line) {
    return std::ranges::any_of(
        failure->evidence, [&](const Citation& cited) { return cited.line == line.line && cited.file == line.file; });
  });
  return new_lines;
}

std::string change_text(const Change& change) {
  // Its two values are only the files that the program was dumped to.
  if (change.kind == ChangeKind::hlo) {
    const char* what = !change.before  ? "a new program is compiled"
                       : !change.after ? "this program is no longer compiled"
                                       : "the compiled program is different";
    return fmt::format("hlo {}: {}", change.name, what);
  }
  constexpr size_t kLongestValue = 300;
  // Long values are cut off, so they are shown from shortly before they part.
  size_t from = 0;
  if (change.before && change.after && std::max(change.before->size(), change.after->size()) > kLongestValue) {
    const std::string_view shared(change.before->begin(), std::ranges::mismatch(*change.before, *change.after).in1);
    from = start_of_last_words(shared);
  }
  const auto shown = [&](const std::optional<std::string>& value) -> std::string {
    if (!value) return change.kind == ChangeKind::env ? "(unset)" : "(none)";
    if (value->empty()) return "(empty)";
    return (from > 0 ? "…" : "") + printable_line(value->substr(from), kLongestValue);
  };
  const std::string_view kind = name_of(change.kind);
  const bool named = !change.name.empty() && change.name != kind;
  return fmt::format("{}{}: {} → {}", kind, named ? " " + change.name : "", shown(change.before), shown(change.after));
}

std::string job_names(const JobList& jobs, size_t most) {
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(most, jobs.size()); ++i) names.push_back(jobs[i]->spec.name);
  return join(names, ", ") + (jobs.size() > most ? fmt::format(" and {} more", jobs.size() - most) : "");
}

std::string metric_text(std::string_view name, double value) {
  const std::string_view kind = metric_kind(name);
  if (!std::isfinite(value)) return format_number(value);
  if (kind == "peak_memory") return format_bytes(value);
  if (kind == "device_memory" || kind == "collective_bytes") return size_text(value);
  if (kind == "flops_per_step") return flops_text(value);
  if (kind == kStepTimeEstimate) return "≥ " + format_number(value) + " s";
  if (kind == "step_time" || kind == "compile_time" || kind == "time_to_first_step" ||
      (is_timeline_metric(kind) && kind != "goodput"))
    return format_number(value) + " s";
  return format_number(value) + (kind == "bus_bandwidth" ? " GB/s" : "");
}

std::string guess_text(const Metric& metric) {
  return fmt::format("guessed; pin it with the pattern '{}'", printable_line(metric.guessed_by));
}

std::string baseline_shift(const MetricRecord& metric) {
  if (!metric.baseline) return "";
  const double shift = 100 * (metric.metric.value - *metric.baseline) / std::abs(*metric.baseline);
  return std::isfinite(shift) ? fmt::format("{:+.1f}%", shift) : "";
}

std::string expectation_text(const JobRecord& job, std::string_view metric) {
  std::vector<std::string> bounds;
  for (const auto& [key, bound] : bounds_on(std::string(metric), job.spec.checks.expect, job.spec.checks.metrics)) {
    if (bound.min) bounds.push_back("≥ " + metric_text(metric, *bound.min));
    if (bound.max) bounds.push_back("≤ " + metric_text(metric, *bound.max));
  }
  return join(bounds, ", ");
}

const MetricRecord* find_metric(const JobRecord& job, std::string_view name) {
  const auto found = std::ranges::find_if(job.metrics, [&](const auto& each) { return each.metric.name == name; });
  return found == job.metrics.end() ? nullptr : &*found;
}

std::string test_case_counts(const JobRecord& job) {
  using enum TestOutcome;
  std::vector<std::string> parts;
  for (const auto outcome : {failed, error, passed, skipped}) {
    const size_t count = std::ranges::count(job.test_cases, outcome, &TestCaseRecord::outcome);
    if (count == 0) continue;
    parts.push_back(outcome == error ? count_of(count, "error") : fmt::format("{} {}", count, name_of(outcome)));
  }
  return join(parts, ", ");
}

std::vector<std::vector<std::string>> attempt_rows(const JobRecord& job) {
  std::vector<std::vector<std::string>> rows = {{"attempt", "submitted", "waited", "took", "outcome"}};
  for (const AttemptRecord& attempt : job.attempts) {
    std::string outcome = attempt.ended ? "ended" : "unfinished";
    if (&attempt == &job.attempts.back() && job.verdict) outcome = name_of(*job.verdict);
    rows.push_back({std::to_string(attempt.number), format_time(attempt.submitted),
                    attempt.started ? format_duration(*attempt.started - attempt.submitted) : "",
                    attempt.started && attempt.ended ? format_duration(*attempt.ended - *attempt.started) : "",
                    attempt.failure ? failure_text(*attempt.failure) : outcome});
  }
  return rows;
}

}  // namespace shakedown::report
