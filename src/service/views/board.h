// How the main branch stands now: a row for each job of the suite. The first page and the badges are made of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/browse/standings.h"

namespace shakedown::service::views {

inline constexpr size_t kRecentInRow = 10;

struct BoardRow {
  store::Standing standing;
  store::JobSummary job;     // the decisive one; `changed` is as of the first that broke in this way
  std::vector<Time> missed;  // when its schedule was due and did not run, since the oldest recent job; oldest first
  bool retired = false;      // the served suite no longer has it
  std::optional<JobId> failed_rerun;  // of a pass, at its commit; it did not count

  bool missed_its_last_turn() const { return !missed.empty() && missed.back() > standing.decisive.time; }
};

struct Board {
  std::vector<BoardRow> rows;
  std::vector<std::string> never_ran;  // jobs of the served suite
  std::string main_commit;             // the newest; empty if it is not known
};

Board load_board(store::Store& store);

// Each is ignored where it is empty.
struct BadgeChoice {
  std::string job, test, stack, target, owner, tag;
  std::string label;
};
std::string badge_svg(const Board& board, const BadgeChoice& choice);

}  // namespace shakedown::service::views
