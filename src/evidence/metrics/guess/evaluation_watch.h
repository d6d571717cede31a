// Finds an evaluation's loss that ends not finite, in a log whose training loss is of a known format.
#pragma once

#include <optional>

#include "evidence/log/discovery.h"
#include "evidence/log/scanner.h"
#include "evidence/metrics/guess/loss_line.h"
#include "model/measurements.h"

namespace shakedown::evidence::guess {

class EvaluationWatch {
 public:
  // For each line that may hold a loss that is not finite; and while there is a finding, for every line.
  void read(const Line& line, const FoundFile& file);
  // A logger may print NaN for an evaluation that has yet to run, so a later number clears it.
  const std::optional<HostCitation>& finding() const { return finding_; }

 private:
  LossLineParser parser_;
  std::optional<HostCitation> finding_;
};

}  // namespace shakedown::evidence::guess
