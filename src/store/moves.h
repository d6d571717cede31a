// Stored paths are absolute. When a project or its home has moved, they are brought up to date as they are loaded.
#pragma once

#include <optional>

#include "store/store.h"

namespace shakedown::store {

// From where a run's suite and home were when it was stored, to where they are.
struct Move {
  fs::path old_suite;
  fs::path suite;
  fs::path old_home;  // empty if it is not known
  fs::path home;

  void apply(JobRecord& job) const;
};

// Nothing if neither has moved.
std::optional<Move> find_move(const fs::path& old_suite, fs::path old_home, const fs::path& home);
std::optional<Move> find_move(Store& store, RunId run);
// Stores the run's paths as they are now, with its suite at this place. For the run's owner.
void settle_at(Store& store, RunId run, const fs::path& suite);

}  // namespace shakedown::store
