#define SHAKEDOWN_INSIDE_STORE  // for the tests of migrations
#include "store/store.h"

#include <cmath>

#include "base/error.h"
#include "store/schema.h"
#include "support/support.h"

namespace shakedown::store {
namespace {

int64_t single_number(Database& database, std::string_view sql) { return database.query(sql).first<int64_t>().value(); }

TEST(Store, AJobComesBackAsItWasSaved) {
  const TempFolder home;
  JobRecord job{.spec = {.name = "t[a=\"x'; DROP TABLE jobs\"]", .test = "t", .work = {.run = "echo é"}}, .needs = {3}};
  {
    Store store(home.path());
    RunRecord run{.suite = "/s.yaml", .vars = {{"a", "b"}}};
    const Fd lock = store.add_run(run);
    job.run = run.id;
    store.add_job(job);
    job.verdict = Verdict::failed;
    job.failure = {.cause = Cause::non_finite_loss, .host = 1, .evidence = {{"host-1.log", 7, "loss: nan"}}};
    job.metrics = {{{.name = "loss", .value = NAN, .count = 2, .points = {{0, 0.1}, {1, -INFINITY}}}, 3.5}};
    job.test_cases = {{.name = "test_a", .outcome = TestOutcome::error, .flaky = true}};
    job.provenance = {.env = {{"XLA_FLAGS", "--x"}}, .packages = std::make_shared<Packages>(Packages{{"jax", "1"}})};
    store.save_result(job);
    store.save_attempt(job, {.number = 1, .resource = "sd-1", .machines = {"m"}});
  }
  const JobRecord loaded = Store(home.path()).load_run(1).jobs.at(0);
  EXPECT_EQ(loaded.spec.name, job.spec.name);
  EXPECT_EQ(loaded.needs, job.needs);
  EXPECT_EQ(loaded.verdict, job.verdict);
  EXPECT_EQ(loaded.failure->evidence, job.failure->evidence);
  EXPECT_TRUE(std::isnan(loaded.metrics.at(0).metric.value));
  EXPECT_EQ(loaded.metrics[0].metric.points.at(0).value, 0.1);
  EXPECT_EQ(loaded.metrics[0].metric.points.at(1).value, -INFINITY);
  EXPECT_EQ(loaded.metrics[0].baseline, 3.5);
  EXPECT_TRUE(loaded.test_cases.at(0).flaky);
  EXPECT_EQ(loaded.provenance.packages->at("jax"), "1");
  EXPECT_EQ(loaded.provenance.env, job.provenance.env);
  EXPECT_EQ(loaded.attempts.at(0).resource, "sd-1");
}

TEST(Store, OnlyALivingRunsAttemptsClaimCapacity) {
  const TempFolder home;
  Store store(home.path());
  RunRecord run;
  Fd lock = store.add_run(run);
  JobRecord job{.run = run.id, .spec = {.where = {.hosts = 2, .slices = 2}}};
  store.add_job(job);
  store.save_attempt(job, {.number = 1, .released = true});
  store.save_attempt(job, {.number = 2});
  EXPECT_EQ(store.hosts_in_use("local"), 4);
  EXPECT_EQ(store.hosts_in_use("other"), 0);
  lock = Fd();
  EXPECT_EQ(store.hosts_in_use("local"), 0);
}

TEST(Schema, MigratesFromWhereTheStoreIsAndKeepsItsRows) {
  const TempFolder home;
  Database database(home.path() / "store.db");
  std::vector<std::string> steps = {"CREATE TABLE t (a); INSERT INTO t VALUES (7)"};
  migrate(database, steps);
  steps.emplace_back("ALTER TABLE t ADD b DEFAULT 1");
  migrate(database, steps);
  EXPECT_EQ(single_number(database, "SELECT sum(a + b) FROM t"), 8);
  EXPECT_EQ(single_number(database, "PRAGMA user_version"), 2);
}

TEST(Schema, AFailedMigrationChangesNothing) {
  const TempFolder home;
  Database database(home.path() / "store.db");
  std::vector<std::string> steps = {"CREATE TABLE t (a); INSERT INTO t VALUES (7)"};
  migrate(database, steps);
  steps.insert(steps.end(), {"DELETE FROM t", "not SQL"});
  EXPECT_THROW(migrate(database, steps), SystemError);
  EXPECT_EQ(single_number(database, "SELECT count(*) FROM t"), 1);
  EXPECT_EQ(single_number(database, "PRAGMA user_version"), 1);
}

TEST(Schema, ANewerStoreIsRefusedUntouched) {
  const TempFolder home;
  Database(home.path() / "store.db").execute_script("CREATE TABLE future (a); PRAGMA user_version = 9999");
  const std::string before = read_file(home.path() / "store.db");
  EXPECT_THROW(Store{home.path()}, InputError);
  EXPECT_EQ(read_file(home.path() / "store.db"), before);
}

}  // namespace
}  // namespace shakedown::store
