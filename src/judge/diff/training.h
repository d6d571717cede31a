// Compares what two sides measured while they trained: the loss, the speed, and a resumed run.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "evidence/metrics/host_loss.h"
#include "model/comparison/training.h"
#include "model/measurements.h"

namespace shakedown::judge {

using RunMetrics = std::vector<Metric>;
// Each side's runs.
using SideRuns = std::array<std::vector<RunMetrics>, 2>;
// Of each side's first run.
using HostLosses = std::array<std::vector<evidence::HostLoss>, 2>;

// Empty if the run has no such metric.
Curve curve_named(const RunMetrics& metrics, std::string_view name);

// Of each side's first run; of several trainings and hosts, the worst. Nothing if neither side has a loss.
std::optional<LossComparison> compare_loss(const SideRuns& runs, double tolerance, const HostLosses& hosts = {});

// The steps' own metrics first, then the results that stand out, then the others.
std::vector<SpeedChange> compare_speed(const SideRuns& runs);
// Whether something may have become slower, and another run of each side would help to tell.
bool needs_more_runs(const std::vector<SpeedChange>& speed);

// `failure` is why the resumed run did not pass, if it did not.
ResumeCheck check_resume(const RunMetrics& saved, const RunMetrics& resumed, const std::string& failure);

}  // namespace shakedown::judge
