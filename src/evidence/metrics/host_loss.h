// The loss as each host, or each process of one, gave it. The metric "loss" has only the worst of them at each step.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/measurements.h"

namespace shakedown::evidence {

// What one process wrote to one place, in one training.
struct HostLoss {
  std::optional<int> host;
  std::string name;  // "host 3", or else a pod or a file
  // The kind of place: a log, a file or TensorBoard, rounded or not. A higher one has more digits.
  int precision = 0;
  size_t later_trainings = 0;  // files may hold more trainings than the logs, or fewer, but the last is the same
  std::vector<Point> points;   // a step repeats where several processes share a log without prefixes
  std::string process;         // tells it from its peers, by its host, rank and prefix, or else by its file
};

struct Tracks;
std::vector<HostLoss> host_losses_in(const Tracks& tracks);

// Whether a log's rounded value and a file's exact one can be the same number.
bool same_but_for_rounding(double logged, double exact);

}  // namespace shakedown::evidence
