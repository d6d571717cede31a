#include "store/fixtures.h"

#include "store/database.h"

namespace shakedown::store {
namespace {

#define SHAKEDOWN_SELECT_FIXTURES                                                                                  \
  "SELECT job, position, fixtures.name, per, is_exclusive, resource, state, handed, problem, run, verdict IS NOT " \
  "NULL "                                                                                                          \
  "FROM fixtures CROSS JOIN jobs ON id = job "

std::vector<FixtureRow> read_fixture_rows(Query rows) {
  std::vector<FixtureRow> all;
  for (FixtureRow it; rows.next(it.job, it.position, it.name, it.per, it.exclusive, it.resource, it.state, it.handed,
                                it.problem, it.run, it.job_has_finished);)
    all.push_back(it);
  return all;
}

}  // namespace

std::vector<FixtureRow> load_fixtures(Store& store) {
  return read_fixture_rows(database_of(store).query(SHAKEDOWN_SELECT_FIXTURES "ORDER BY job, position"));
}

std::vector<FixtureRow> load_fixtures(Store& store, JobId job) {
  return read_fixture_rows(database_of(store).query(SHAKEDOWN_SELECT_FIXTURES "WHERE job = ? ORDER BY position", job));
}

void save_fixture(Store& store, const FixtureRow& row) {
  database_of(store).execute("INSERT OR REPLACE INTO fixtures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row.job,
                             row.position, row.name, row.per, row.exclusive, row.resource, row.state, row.handed,
                             row.problem);
}

void delete_fixture(Store& store, const FixtureRow& row) {
  database_of(store).execute("DELETE FROM fixtures WHERE job = ? AND position = ?", row.job, row.position);
}

}  // namespace shakedown::store
