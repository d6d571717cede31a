// Follows an attempt's logs for what its interruptions wait for, and for the runners' answers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "backend/backend.h"
#include "evidence/log/line_search.h"
#include "protocol/disruption.h"

namespace shakedown::engine {

// What one host's files have shown so far.
struct HostSigns {
  int64_t lines = 0;
  Time last_stop;                                                 // of its processes, by its own clock
  bool ended_well = false;                                        // and all of its log has been read
  std::map<std::pair<int, protocol::Mark::Kind>, int64_t> marks;  // their lines, by the interruption's number
  std::map<int, int64_t> awaited;                                 // the last line that fits its `at_log`, likewise

  std::optional<int64_t> line_of(int number, protocol::Mark::Kind kind) const;
};
using Signs = std::vector<HostSigns>;  // empty for a job that is never interrupted

// The last line of a host's log that is from before the job's recovery, in an attempt that went on.
int64_t last_line_before(const Interruption& interruption, const Signs& signs, int host);

class InterruptionWatch {
 public:
  explicit InterruptionWatch(const backend::Launch& launch);
  InterruptionWatch(const InterruptionWatch&) = delete;
  InterruptionWatch& operator=(const InterruptionWatch&) = delete;

  // Before the logs are read, so that a host which has ended has no line left to come.
  void look_for_ends();
  // Takes the next bytes of a host's log, and returns them for triage: what processes print as they are interrupted in
  // place tells nothing of how the job ends, so those lines are blank. The result lasts until the next call.
  std::string_view feed(int host, std::string_view bytes);
  const Signs& signs() const { return signs_; }

 private:
  bool is_in_an_outage(const HostSigns& host, int64_t line) const;

  const backend::Launch& launch_;
  std::optional<evidence::LineSearch> search_;
  std::vector<evidence::LineScanner> scanners_;
  Signs signs_;
  std::string kept_;
};

}  // namespace shakedown::engine
