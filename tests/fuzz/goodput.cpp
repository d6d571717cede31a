#include "judge/goodput/goodput.h"

#include <cmath>
#include <cstdlib>

#include "evidence/metrics/collector.h"

// The first half is one host's log and the second another's.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace shakedown;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  evidence::MetricCollector collector({});
  collector.feed(0, "host-0.log", bytes.substr(0, size / 2));
  collector.feed(1, "host-1.log", bytes.substr(size / 2));
  Measurements measured = collector.finish();
  if (!measured.timeline) return 0;
  judge::add_goodput({{*measured.timeline}}, std::nullopt, {}, measured);
  for (const double seconds : measured.goodput.seconds) {
    if (!std::isfinite(seconds) || seconds < 0) std::abort();
  }
  return 0;
}
