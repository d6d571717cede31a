#include "store/history/bisections.h"

#include "store/database.h"

namespace shakedown::store {
namespace {

#define SHAKEDOWN_SELECT_BISECTIONS "SELECT bad, run, time, ended, summary, answer FROM bisections "

std::vector<BisectionRecord> read_bisections(Query rows) {
  std::vector<BisectionRecord> all;
  for (BisectionRecord it; rows.next(it.bad, it.run, it.time, it.ended, it.summary, it.answer);) all.push_back(it);
  return all;
}

}  // namespace

void save_bisection(Store& store, const BisectionRecord& record) {
  Database& database = database_of(store);
  database.transaction([&] {
    database.execute("DELETE FROM bisections WHERE bad = ? AND run IS ? AND (NOT ended OR answer = ?)", record.bad,
                     record.run, record.answer);
    database.execute("INSERT INTO bisections VALUES (NULL, ?, ?, ?, ?, ?, ?)", record.bad, record.run, record.time,
                     record.ended, record.summary, record.answer);
  });
}

std::vector<BisectionRecord> bisections_of_job(Store& store, JobId bad) {
  return read_bisections(database_of(store).query(SHAKEDOWN_SELECT_BISECTIONS "WHERE bad = ? ORDER BY id DESC", bad));
}

std::vector<BisectionRecord> bisections_of_run(Store& store, RunId run) {
  return read_bisections(database_of(store).query(SHAKEDOWN_SELECT_BISECTIONS "WHERE run = ? ORDER BY id DESC", run));
}

std::optional<BisectionRecord> best_bisection(Store& store, const std::string& series, JobId first, JobId last) {
  auto found = read_bisections(database_of(store).query(
      SHAKEDOWN_SELECT_BISECTIONS
      "WHERE bad BETWEEN ?1 AND ?2 AND (SELECT series = ?3 AND (purpose = 'main' OR ?1 = ?2) FROM jobs WHERE jobs.id = "
      "bad) ORDER BY answer ->> 'exact' AND answer ->> 'ending' = 'finished' DESC, id DESC LIMIT 1",
      first, last, series));
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

}  // namespace shakedown::store
