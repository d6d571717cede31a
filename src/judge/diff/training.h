// Compares what two sides measured while they trained: the loss, the speed, and a resumed run.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "evidence/metrics/host_loss.h"
#include "model/measurements.h"
#include "model/verdict.h"

namespace shakedown::judge {

inline constexpr double kDefaultLossTolerance = 1e-4;
inline constexpr size_t kLeastRunsForSpeed = 3;

using RunMetrics = std::vector<Metric>;
// Each side's runs.
using SideRuns = std::array<std::vector<RunMetrics>, 2>;
// Of each side's first run.
using HostLosses = std::array<std::vector<evidence::HostLoss>, 2>;
using Curve = std::vector<Point>;

// Empty if the run has no such metric.
Curve curve_named(const RunMetrics& metrics, std::string_view name);

struct LossComparison {
  Sameness verdict = Sameness::unknown;  // same: bit-identical as logged; equivalent: within the tolerance
  std::string reason;
  std::string metric = "loss";
  double tolerance = 0;
  std::optional<int64_t> first_step;  // at which the curves part by more than the tolerance
  size_t steps_compared = 0;
  double largest_difference = 0;  // relative
  std::array<Curve, 2> curves;
};

// Of each side's first run; of several trainings and hosts, the worst. Nothing if neither side has a loss.
std::optional<LossComparison> compare_loss(const SideRuns& runs, double tolerance, const HostLosses& hosts = {});

struct SpeedChange {
  enum class Finding { too_few_runs, no_change, better, worse };

  std::string metric;
  std::array<double, 2> values = {0, 0};  // the geometric means of the runs
  std::array<size_t, 2> runs = {0, 0};
  double change = 0;                              // relative
  std::optional<std::array<double, 2>> interval;  // of the change, at 99%
  Finding finding = Finding::too_few_runs;
};
std::string_view name_of(SpeedChange::Finding finding);

std::vector<SpeedChange> compare_speed(const SideRuns& runs);
// Different if the steps became clearly slower, and unknown if there are too few runs to say.
Sameness verdict_on(const std::vector<SpeedChange>& speed);

struct ResumeCheck {
  Sameness verdict = Sameness::unknown;  // same: it went on from the next step, and so did the loss
  std::string reason;
  Curve saved;  // the loss of the run that wrote the checkpoint
  Curve resumed;
};

// `failure` is why the resumed run did not pass, if it did not.
ResumeCheck check_resume(const RunMetrics& saved, const RunMetrics& resumed, const std::string& failure);

}  // namespace shakedown::judge
