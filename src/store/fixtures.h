// The fixtures that exist, or may: each is on record from before it is made until it has been removed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/enums.h"
#include "store/store.h"

namespace shakedown::store {

enum class FixtureState {
  claimed,  // nothing has been run
  making,   // `up` may still be running
  made,
  spent,  // `up` has failed, or `down` has begun
};
constexpr auto words_of(FixtureState) { return enum_words("claimed", "making", "made", "spent"); }

struct FixtureRow {
  JobId job = 0;
  size_t position = 0;
  std::string name;
  std::string per;
  bool exclusive = false;
  std::string resource;  // SHAKEDOWN_FIXTURE_ID
  FixtureState state = FixtureState::claimed;
  std::map<std::string, std::string> handed;  // by `up`, to the job
  std::string problem;                        // why the last try to remove it failed
  // Read from the job's row.
  RunId run = 0;
  bool job_has_finished = false;
};

// By job and position.
std::vector<FixtureRow> load_fixtures(Store& store);
std::vector<FixtureRow> load_fixtures(Store& store, JobId job);
void save_fixture(Store& store, const FixtureRow& row);
void delete_fixture(Store& store, const FixtureRow& row);

}  // namespace shakedown::store
