// What triage makes of a job's logs: the failure, and the part that each host had in it.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/failure.h"

namespace shakedown {

// Hosts that ended in the same way.
struct HostGroup {
  enum class Part { cause, follow_on, silent, well };

  Part part = Part::well;
  std::vector<int> hosts;
  std::optional<Citation> line;  // of the first of them
  std::string role;              // theirs, in a job with roles
};
constexpr auto words_of(HostGroup::Part) { return enum_words("cause", "follow-on", "silent", "ended well"); }

struct Diagnosis {
  Failure failure;
  bool too_little_evidence = false;  // the logs show neither a failure nor a good end
  std::vector<HostGroup> groups;
  bool failure_seen = false;         // in the logs themselves, whatever the exit status
  std::vector<Citation> new_lines;   // that a good run or the other hosts do not print, likeliest cause first
  std::optional<Citation> teardown;  // an error that came as the job shut down, after its work
  // The sides of a version conflict, each with its version, which is empty if it is not known.
  std::vector<std::pair<std::string, std::string>> packages;
};

}  // namespace shakedown
