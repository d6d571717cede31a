// The seeded simulations behind bench/history.py. Prints one line of tab-separated fields for each result.

#include <cstdio>
#include <string>

#include "judge/history/regression.h"
#include "support/simulated_bisection.h"
#include "support/simulated_nights.h"

namespace shakedown::testing {
namespace {

// The kind, the true changes and the values.
void print_series(NoiseKind kind, uint64_t seed, size_t count) {
  Dice dice(seed);
  for (size_t i = 0; i < count; ++i) {
    const SimulatedSeries series = simulate_series(kind, dice, 200, i % 4);
    std::printf("%s\t", name_of(kind));
    for (const size_t change : series.changes) std::printf("%zu ", change);
    std::printf("\t");
    for (const double value : series.values) std::printf("%.6f ", value);
    std::printf("\n");
  }
}

void print_all_series() {
  for (const NoiseKind kind : kNoiseKinds) print_series(kind, 2026, 100);
}

// The name, the share of slowdowns caught, and three shares of false alarms.
void print_regression_check(const std::string& name, NoiseKind kind, SimulatedNight::Known known) {
  constexpr size_t kNights = 40000;
  std::printf("%s\t%f\t%f\t%f\t%f\n", name.c_str(),
              share_called_regressed({.kind = kind, .slowdown = 0.03, .known = known}, kNights / 4),
              share_called_regressed({.kind = kind, .metrics = 5, .known = known}, kNights),
              share_called_regressed({.kind = kind, .metrics = 5, .whole_runs = false, .known = known}, kNights),
              share_called_regressed({.kind = kind, .metrics = 5, .sigma = 0.02, .known = known}, kNights / 4));
}

void print_regression_checks() {
  using enum SimulatedNight::Known;
  for (const NoiseKind kind : kNoiseKinds) print_regression_check(name_of(kind), kind, hardware);
  print_regression_check("two machines, known by name", NoiseKind::two_machines, names);
  print_regression_check("two machines, not known", NoiseKind::two_machines, nothing);
}

// The kind, what is searched, how many of them, and the score.
void print_bisection() {
  for (const NoiseKind kind : kNoiseKinds) {
    for (const bool commits : {true, false}) {
      for (const size_t count : {8, 30, 128}) {
        const BisectionScore score = score_bisection(kind, count, commits, 2000);
        std::printf("%s\t%s\t%zu\t%f\t%f\t%f\n", name_of(kind), commits ? "commits" : "variables", count, score.right,
                    score.trials, score.with_infra);
      }
    }
  }
}

}  // namespace
}  // namespace shakedown::testing

int main(int count, char** arguments) {
  const std::string part = count > 1 ? arguments[1] : "";
  if (part == "series" || part.empty()) shakedown::testing::print_all_series();
  if (part == "fresh") shakedown::testing::print_series(shakedown::testing::NoiseKind::plain, 2027, 1000);
  if (part == "regression" || part.empty()) shakedown::testing::print_regression_checks();
  if (part == "bisection" || part.empty()) shakedown::testing::print_bisection();
}
