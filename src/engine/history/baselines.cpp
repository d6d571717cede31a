#include "engine/history/baselines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "engine/history/timeline_rules.h"
#include "judge/diff/allowances.h"
#include "judge/history/evidence.h"
#include "model/cost.h"
#include "model/guesses.h"
#include "model/metric_kinds.h"

namespace shakedown::engine {
namespace {

using judge::MetricState;

std::string metric_value_text(const std::string& metric, double value) {
  if (metric == "device_memory" || metric == "collective_bytes") return size_text(value);
  return metric == "peak_memory" ? format_bytes(value) : format_number(value);
}

std::string shift_text(const JudgedMetric& metric) {
  const double value = metric.values.front();
  const double baseline = metric.finding.baseline;
  if (std::isnan(value))
    return fmt::format("{} is not a number; its baseline is {}", metric.name, metric_value_text(metric.name, baseline));
  const std::string size = baseline == 0 ? "" : fmt::format("{:.1f}% ", 100 * std::abs(value / baseline - 1));
  return fmt::format("{} {} is {}{} its baseline {}", metric.name, metric_value_text(metric.name, value), size,
                     value > baseline ? "above" : "below", metric_value_text(metric.name, baseline));
}

std::string reruns_text(const JudgedMetric& metric) {
  std::vector<std::string> values;
  for (size_t i = 1; i < metric.values.size(); ++i) values.push_back(metric_value_text(metric.name, metric.values[i]));
  return "run again, it gave " + join(values, " and ");
}

// torchtitan's is in percent in what earlier releases stored.
void bring_mfu_to_one_unit(const Metric& metric, MetricPast& past) {
  if (metric_kind(metric.name) != "mfu" || !contains(metric.source.text, "%") || !(metric.value > 0)) return;
  const auto convert = [&](double& value) {
    if (value > 30 * metric.value) value /= 100;
  };
  std::ranges::for_each(past.values, convert);
  if (past.open_regression) convert(*past.open_regression);
}

}  // namespace

std::optional<judge::RegressionRule> regression_rule_of(const JobSpec& spec, const std::string& metric) {
  const auto declared = spec.checks.metrics.find(std::string(metric_kind(metric)));
  const bool has_direction = declared != spec.checks.metrics.end() && declared->second.better != Better::unknown;
  auto rule = judge::regression_rule(
      metric, has_direction ? std::optional(declared->second.better == Better::higher) : std::nullopt);
  // What a pattern reads is the workload's own measurement, whatever it is called.
  if (rule && declared != spec.checks.metrics.end() && !declared->second.pattern.empty()) rule->exact = false;
  if (rule && is_timeline_metric(metric) && declared != spec.checks.metrics.end() && !declared->second.pattern.empty())
    return has_direction ? std::optional(judge::RegressionRule{rule->higher_is_better}) : std::nullopt;
  // nccl-tests prints hundredths, which at the smallest sizes are the whole value.
  constexpr double kLeastBandwidthChange = 0.25;
  if (rule && is_row(metric) && metric_kind(metric) == "bus_bandwidth") rule->least_change = kLeastBandwidthChange;
  return rule;
}

const Metric* find_metric(const JobRecord& job, const std::string& name) {
  const auto found =
      std::ranges::find_if(job.metrics, [&](const MetricRecord& each) { return each.metric.name == name; });
  return found == job.metrics.end() ? nullptr : &found->metric;
}

Baselines::Baselines(store::History history, const JobRecord& job, const std::optional<JobRecord>& good,
                     const std::map<std::string, std::string>& renamed_rows, bool without_overheads)
    : confirm_(job.spec.checks.confirm), on_main_(job.purpose == Purpose::main) {
  // In a comparison, the old side is the exact measure of the change.
  if (job.spec.work.compile_only && without_overheads) return;
  for (const MetricRecord& each : job.metrics) {
    auto rule = regression_rule_of(job.spec, each.metric.name);
    if (rule) rule = in_the_circumstances(*rule, each.metric, job, good);
    if (!rule || is_idle_guess(job.spec, each.metric) ||
        is_too_good(each.metric.name, each.metric.better, each.metric.value) ||
        (without_overheads && (each.metric.name == "time_to_first_step" || each.metric.name == "peak_memory")))
      continue;
    JudgedMetric metric{each.metric.name, *rule, history.past_of(job, each.metric.name), {each.metric.value}};
    const size_t row = row_start(metric.name);
    if (const auto old = renamed_rows.find(metric.name.substr(row));
        old != renamed_rows.end() && metric.past.values.empty())
      metric.past = history.past_of(job, metric.name.substr(0, row) + old->second);
    bring_mfu_to_one_unit(each.metric, metric.past);
    metric.finding = judge::judge_metric(metric.rule, metric.past, metric.values, confirm_);
    if (const auto allowed = judge::allowance_for(job.spec.checks.compare.value_or(Allowances()), metric.name)) {
      metric.rule.least_change = std::max(rule->least_change, *allowed * std::abs(metric.finding.baseline));
      metric.finding = judge::judge_metric(metric.rule, metric.past, metric.values, confirm_);
    }
    metric.suspected = metric.finding.state == MetricState::suspect;
    metrics_.push_back(std::move(metric));
  }
}

bool Baselines::any(MetricState state) const {
  return std::ranges::any_of(metrics_, [&](const JudgedMetric& metric) { return metric.finding.state == state; });
}

void Baselines::add_confirming_run(const JobRecord& job, const JobRecord& rerun) {
  const auto renamed = judge::renamed_rows(job, rerun);
  for (JudgedMetric& metric : metrics_) {
    if (metric.finding.state != MetricState::suspect) continue;
    const size_t row = row_start(metric.name);
    const auto other = renamed.find(metric.name.substr(row));
    const Metric* again =
        find_metric(rerun, other == renamed.end() ? metric.name : metric.name.substr(0, row) + other->second);
    // The restart that it measures did not come again.
    if (again == nullptr && (metric.name == "time_to_recover" || metric.name == "checkpoint_restore_time") &&
        find_metric(job, metric.name)->derived) {
      metric.finding.state = MetricState::steady;
      continue;
    }
    // Nothing speaks against the first value.
    if (again == nullptr || std::isnan(again->value) || is_too_good(again->name, again->better, again->value)) {
      metric.finding.state = MetricState::regressed;
      continue;
    }
    metric.values.push_back(again->value);
    metric.past.new_places.push_back(store::place_of(rerun.provenance));
    metric.finding = judge::judge_metric(metric.rule, metric.past, metric.values, confirm_);
  }
}

bool Baselines::take_levels_of(const ChangeFacts& approved) {
  constexpr double kLeastStep = 0.01;
  bool any_taken = false;
  for (JudgedMetric& metric : metrics_) {
    judge::RegressionFinding& finding = metric.finding;
    const auto& figures = metric.rule.exact ? approved.levels : approved.shifts;
    const auto figure = figures.find(metric.name);
    if (figure == figures.end() || finding.state == MetricState::unjudged) continue;
    const double level =
        metric.rule.exact ? figure->second : finding.baseline + figure->second * std::abs(finding.baseline);
    const auto worsening = [&](double value, double from) {
      return (metric.rule.higher_is_better ? from - value : value - from) / std::abs(from);
    };
    // A short history lets a step pass for now, which would show once more runs have come.
    const bool has_moved = finding.state == MetricState::suspect || finding.state == MetricState::regressed ||
                           worsening(metric.values.front(), finding.baseline) > std::max(kLeastStep, 3 * finding.noise);
    if (!has_moved || !(worsening(level, finding.baseline) > 0) ||
        !(worsening(metric.values.back(), level) <= std::max(kLeastStep, finding.tolerance)))
      continue;
    finding.state = MetricState::steady;
    metric.suspected = false;
    metric.approved = any_taken = true;
  }
  return any_taken;
}

void Baselines::uphold_suspicions() {
  for (JudgedMetric& metric : metrics_) {
    if (metric.finding.state == MetricState::suspect) metric.finding.state = MetricState::regressed;
  }
}

void Baselines::annotate(JobRecord& job) const {
  for (MetricRecord& each : job.metrics) {
    const auto metric = std::ranges::find(metrics_, each.metric.name, &JudgedMetric::name);
    if (metric != metrics_.end() && metric->finding.state != MetricState::unjudged)
      each.baseline = metric->finding.baseline;
  }
}

void Baselines::annotate(HistoryEntry& entry) const {
  for (HistoryValue& value : entry.values) {
    const auto metric = std::ranges::find(metrics_, value.metric, &JudgedMetric::name);
    if (metric == metrics_.end()) continue;
    value.regressed =
        entry.verdict == Verdict::regressed ? metric->finding.state == MetricState::regressed : metric->approved;
    if (metric->values.size() > 1) value.rerun = metric->values.back();
  }
}

std::string Baselines::describe(MetricState state) const {
  std::vector<std::string> sentences;
  for (const JudgedMetric& metric : metrics_) {
    const judge::RegressionFinding& finding = metric.finding;
    if (finding.state != state) continue;
    std::string text = fmt::format("{} (tolerance {:.1f}%, from {})", shift_text(metric), 100 * finding.tolerance,
                                   count_of(finding.runs, "run"));
    if (finding.crept) text += ", after small steps that added up";
    if (finding.still) text += on_main_ ? ", as in its last run" : ", as on the main branch";
    if (metric.values.size() > 1) text += "; " + reruns_text(metric);
    sentences.push_back(std::move(text));
  }
  return join(sentences, "\n");
}

size_t Baselines::known_runs() const {
  size_t most = 0;
  for (const JudgedMetric& metric : metrics_) most = std::max(most, metric.rule.exact ? 0 : metric.finding.known);
  return most;
}

std::vector<std::string> Baselines::notes() const {
  constexpr size_t kMostNamed = 10;
  std::vector<std::string> notes, newcomers;
  for (const JudgedMetric& metric : metrics_) {
    const MetricState state = metric.finding.state;
    if (metric.finding.known < judge::kEnoughRuns && newcomers.size() < kMostNamed) newcomers.push_back(metric.name);
    if (state == MetricState::improved && !metric.suspected) notes.push_back("improved: " + shift_text(metric));
    if (metric.suspected && metric.values.size() > 1 && state != MetricState::regressed &&
        state != MetricState::suspect) {
      notes.push_back(fmt::format("not confirmed: {}, but {}", shift_text(metric), reruns_text(metric)));
    }
  }
  if (newcomers.empty()) return notes;
  const size_t runs = known_runs();
  if (runs >= judge::kEnoughRuns) {
    notes.push_back(fmt::format("too little history of {} to show a small change", join(newcomers, ", ")));
  } else if (runs > 0) {
    notes.push_back(fmt::format("too little history ({}), so only a large slowdown would show", count_of(runs, "run")));
  } else {
    notes.emplace_back("no history yet, so a slowdown would not show");
  }
  if (!on_main_) notes.back() += "; only runs of the main branch, with no uncommitted edits, add to the history";
  return notes;
}

}  // namespace shakedown::engine
