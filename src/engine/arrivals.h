// When a log's lines reached the engine. A host that is lost takes its runner's closer notes with it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/time.h"
#include "protocol/attempt.h"

namespace shakedown::engine {

class Arrivals {
 public:
  void count(std::string_view bytes);
  // After each look at the log, whether or not it has grown.
  void looked(Time now);
  // Only if the looks began about when the attempt did, which after a resumed run they do not.
  void write(const fs::path& folder, int host, Time started) const;

  // Of the host, as a result that has only `started_ms` and `line_times`.
  static std::optional<protocol::HostResult> read(const fs::path& folder, int host);

 private:
  std::optional<Time> first_look_;
  int64_t lines_ = 0;
  protocol::LineTime last_look_;
  std::vector<protocol::LineTime> times_;
};

}  // namespace shakedown::engine
