#include "evidence/metrics/host_loss.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/escape.h"
#include "evidence/metrics/tracks.h"

namespace shakedown::evidence {

bool same_but_for_rounding(double logged, double exact) {
  return std::abs(logged - exact) <= 5.1e-4 * std::max(1.0, std::abs(exact));
}

std::vector<HostLoss> host_losses_in(const Tracks& tracks) {
  if (tracks.too_many_losses) return {HostLoss()};
  std::vector<HostLoss> losses;
  for (const Writer& writer : tracks.writers) {
    const WriterInfo& info = writer.info;
    if (writer.losses.empty() || (info.evaluation && info.exact)) continue;
    const auto source = static_cast<size_t>(info.source);
    const std::string name = info.host            ? fmt::format("host {}", *info.host)
                             : info.label.empty() ? tracks.files.at(writer.last_row.file)
                                                  : info.label;
    for (const auto& [training, samples] : writer.losses) {
      HostLoss loss{info.host, printable_line(name), static_cast<int>(2 * source + info.exact),
                    tracks.trainings[source].size() - 1 - training};
      loss.process = fmt::format("{}/{}/{}", name, info.rank.value_or(-1), info.label);
      for (const Sample& sample : samples) {
        // A non-finite loss is always the worst, and has a finding of its own.
        if (std::isfinite(sample.value) && !writer.cursor.withdrew(training, sample))
          loss.points.push_back({sample.step, sample.value});
      }
      if (!loss.points.empty()) losses.push_back(std::move(loss));
    }
  }
  return losses;
}

}  // namespace shakedown::evidence
