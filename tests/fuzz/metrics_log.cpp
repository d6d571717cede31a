#include <sys/mman.h>

#include <cstdlib>

#include "evidence/metrics/collector.h"

// Through a file, so that decompression, UTF-16, exports and the choice of reader are fuzzed too.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace shakedown;
  const Fd file(memfd_create("input", 0));
  const std::string path = "/proc/self/fd/" + std::to_string(file.get());
  write_all(file.get(), {reinterpret_cast<const char*>(data), size}, path);
  const evidence::MetricOptions options{.warmup = 1, .rules = {{"score", {.pattern = R"((?P<step>\d+) s=([0-9.]+))"}}}};
  for (const Metric& metric : evidence::measure_paths({&path, 1}, options).metrics) {
    if (metric.points.empty()) std::abort();
    for (size_t i = 1; i < metric.points.size(); ++i) {
      if (metric.points[i - 1].step >= metric.points[i].step) std::abort();
    }
  }
  return 0;
}
