// What one host's evidence amounts to, before the hosts are compared.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evidence/clues/clues.h"
#include "model/failure.h"
#include "protocol/attempt.h"

namespace shakedown::judge {

// Weakest first. A host's finding is its strongest.
enum class Involvement {
  well,       // nothing went wrong, and it ended
  silent,     // nothing went wrong, but its log just stops
  bystander,  // the engine ended it
  stopped,    // someone else did
  complains,  // of another host
  died,       // with no reason given
  limited,    // ran out of time
  vague,      // an error that another may explain
  firm,       // an error that names its cause
};

struct HostFinding {
  int host = 0;
  Involvement involvement = Involvement::silent;
  Cause cause = Cause::unknown;
  const evidence::Clue* clue = nullptr;      // the one that decided, if a log did
  const evidence::Clue* teardown = nullptr;  // an error that came once the work was done
  std::optional<int> status;
  std::optional<double> time;
  std::string hint;  // empty: the cause's
  std::vector<Citation> evidence;
  bool is_lost_service = false;  // then it is to blame, even if its log only complains of a peer
};

struct HostRecord {
  int host = 0;
  std::vector<const evidence::LogClues*> logs;
  bool supervised = false;  // Shakedown's runner ran it, so a missing result means something
  const protocol::HostResult* result = nullptr;
};

}  // namespace shakedown::judge
