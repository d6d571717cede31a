#include "judge/history/change_points.h"

#include <algorithm>
#include <cmath>

#include "judge/history/robust.h"
#include "judge/history/segments.h"

namespace shakedown::judge {
namespace {

constexpr int kLeastForChange = 4;
constexpr size_t kLeastForRicherNoise = 12;

// Logarithms where they exist, since the noise of a rate or a time grows with it; then onto [0, 1].
std::vector<double> comparable_values(std::vector<double> values) {
  const bool positive = *std::min_element(values.begin(), values.end()) > 0;
  for (double& value : values) value = positive ? std::log(value) : value / 2;  // halved, the range cannot overflow
  const auto [least, most] = std::ranges::minmax(values);
  for (double& value : values) value = most > least ? (value - least) / (most - least) : 0;
  return values;
}

// Rounded values repeat, which looks like no noise at all. Their noise is about as large as their flicker.
double rounding_noise(std::span<const double> steps) {
  double resolution = 1;
  for (const double step : steps) resolution = step > 0 ? std::min(resolution, step) : resolution;
  const double flickers =
      std::ranges::count_if(steps, [&](double step) { return step > 0 && step < 1.5 * resolution; });
  return std::max(1e-7, resolution * std::clamp(std::sqrt((flickers - 1) / steps.size()), 0.05, 0.5));
}

// Finds the stretches that are far noisier than the rest. The lower quartile of the steps between runs is blind to
// outliers, changes of level and changes of machine.
std::vector<double> noise_widths(std::span<const double> steps, double usual_step) {
  constexpr size_t kWindow = 24;
  constexpr size_t kStride = 8;
  std::vector<double> widths(steps.size() + 1, 1.0);
  if (steps.size() < 2 * kWindow) return widths;
  for (size_t next = 0; next < steps.size() - kWindow + kStride; next += kStride) {
    const size_t begin = std::min(next, steps.size() - kWindow);
    const std::span<const double> window = steps.subspan(begin, kWindow);
    if (std::ranges::count_if(window, [&](double step) { return step < 4 * usual_step; }) >= std::ssize(window) / 4)
      continue;
    const double ratio = robust::quantile(window, 0.25) / usual_step;
    const size_t end = std::min(widths.size(), begin + kWindow + kStride);
    for (size_t at = begin - std::min(begin, kStride); at < end; ++at) widths[at] = std::max(widths[at], ratio);
  }
  return widths;
}

// Two outliers can pay for a level of their own, with the help of a change beside them, real or not.
void drop_spikes(std::vector<Segment>& segments, double spread) {
  const auto runs = [](const Segment& segment) { return static_cast<double>(segment.end - segment.begin); };
  for (size_t i = 1; i + 1 < segments.size(); ++i) {
    Segment& before = segments[i - 1];
    Segment& after = segments[i + 1];
    const double rise = segments[i].level - before.level;
    const double fall = segments[i].level - after.level;
    if (runs(segments[i]) > 2 || rise * fall <= 0) continue;
    const bool same = std::abs(rise - fall) < 4 * spread * std::sqrt(1 / runs(before) + 1 / runs(after));
    before.end = after.begin = std::abs(rise) < std::abs(fall) ? segments[i].end : segments[i].begin;
    if (same) before.end = after.end;
    segments.erase(segments.begin() + i, segments.begin() + i + (same ? 2 : 1));
    --i;
  }
}

// What the parameters of a kind of noise cost, in changes.
double changes_worth(RunNoise::Kind kind) {
  if (kind == RunNoise::Kind::plain) return 0;
  return kind == RunNoise::Kind::correlated ? 0.3 : 0.8;
}

bool is_much_the_same(const RunNoise& a, const RunNoise& b) {
  return std::abs(a.sigma / b.sigma - 1) < 0.1 && std::abs(a.correlation - b.correlation) < 0.08 &&
         std::abs(a.second_offset - b.second_offset) < 0.25 * a.sigma;
}

struct LevelFit {
  RunNoise noise;
  std::vector<Segment> segments;
  std::vector<double> residuals;
  double score = 0;  // lower is better
};

// Fits levels and noise together, under each kind of noise, and keeps the account that is cheapest in all.
class LevelFitter {
 public:
  explicit LevelFitter(std::vector<double> values) {
    series_.values = comparable_values(std::move(values));
    std::vector<double> steps = robust::differences(series_.values);
    for (double& step : steps) step = std::abs(step);
    least_sigma_ = rounding_noise(steps);
    series_.widths = noise_widths(steps, std::max(robust::quantile(steps, 0.25), least_sigma_ / 2));
    for (size_t i = 0; i < steps.size(); ++i) steps[i] /= series_.widths[i];
    const double count = series_.values.size();
    penalty_ = 4 + 0.9 * std::log(count) + 20 / count;
    plain_.sigma = std::max(robust::scale(steps) / std::sqrt(2.0), least_sigma_);
    plain_.most_cost = 0.9 * penalty_;
  }

  std::vector<Segment> best_segments() const {
    LevelFit best = converge(plain_);
    const auto consider = [&](LevelFit fit) {
      if (fit.score < best.score) best = std::move(fit);
    };
    if (series_.values.size() >= kLeastForRicherNoise) {
      for (const RunNoise& noise : richer_noises(best)) consider(converge(noise));
    }
    // The first guess at the noise of a few runs can be so small that the search never tries this.
    if (series_.values.size() < 50)
      consider(scored(plain_, {{0, series_.values.size(), robust::median(series_.values)}}));
    drop_spikes(best.segments, best.noise.spread());
    centre_changes(series_, NoiseCosts(best.noise), best.segments);
    return best.segments;
  }

 private:
  // The other kinds of noise that a plain fit hints at. Short levels may be streaks of such noise, and hide it.
  std::vector<RunNoise> richer_noises(const LevelFit& plain) const {
    std::vector<RunNoise> noises;
    const bool choppy =
        std::ranges::any_of(plain.segments, [](const Segment& segment) { return segment.end - segment.begin < 15; });
    RunNoise correlated = plain.noise;
    correlated.kind = RunNoise::Kind::correlated;
    correlated = refit(correlated, plain.residuals, least_sigma_);
    if (choppy || correlated.correlation > 0.15) {
      correlated.correlation = std::max(correlated.correlation, 0.6);
      correlated.sigma = std::max(correlated.sigma, 1.2 * plain_.sigma);
      noises.push_back(correlated);
    }
    const std::vector<double> residuals =
        choppy ? residuals_of(series_, cheapest_segments(series_, plain_, 2.5 * penalty_)) : plain.residuals;
    if (const auto two = guess_two_machines(plain_, residuals, least_sigma_)) noises.push_back(*two);
    return noises;
  }

  LevelFit scored(const RunNoise& noise, std::vector<Segment> segments) const {
    LevelFit fit{noise, std::move(segments)};
    fit.residuals = residuals_of(series_, fit.segments);
    fit.noise = refit(noise, fit.residuals, least_sigma_);
    fit.score = total_cost(fit.noise, fit.residuals) + penalty_ * (fit.segments.size() + changes_worth(noise.kind));
    return fit;
  }

  LevelFit converge(RunNoise used) const {
    LevelFit fit = scored(used, cheapest_segments(series_, used, penalty_));
    for (int round = 0; round < 5 && !is_much_the_same(used, fit.noise); ++round) {
      used = fit.noise;
      LevelFit next = scored(used, cheapest_segments(series_, used, penalty_));
      if (next.score >= fit.score) break;
      fit = std::move(next);
    }
    return fit;
  }

  ScaledSeries series_;
  RunNoise plain_;
  double least_sigma_ = 0;
  double penalty_ = 0;
};

}  // namespace

std::vector<ChangePoint> find_change_points(std::span<const double> values) {
  std::vector<double> finite;
  std::vector<size_t> indexes;
  for (size_t index = 0; index < values.size(); ++index) {
    if (!std::isfinite(values[index])) continue;
    finite.push_back(values[index]);
    indexes.push_back(index);
  }
  if (std::ssize(finite) < kLeastForChange) return {};

  std::vector<ChangePoint> changes;
  double before = 0;
  for (const Segment& segment : LevelFitter(finite).best_segments()) {
    const double level = robust::median(std::span(finite).subspan(segment.begin, segment.end - segment.begin));
    if (segment.begin > 0 && level != before) changes.push_back({indexes[segment.begin], before, level});
    before = level;
  }
  return changes;
}

void find_changes(MetricSeries& series) {
  const std::vector<double> values = series.values();
  series.too_short = std::ranges::count_if(values, [](double value) { return std::isfinite(value); }) < kLeastForChange;
  series.steps = find_change_points(values);
  series.changes = join_drifts(values, series.steps);
}

}  // namespace shakedown::judge
