// The home, its runs, and the rows that processes coordinate through.
#include "store/store.h"

#include <algorithm>
#include <thread>

#include "base/error.h"
#include "model/green.h"
#include "store/database.h"
#include "store/moves.h"
#include "store/schema.h"

namespace shakedown::store {
namespace {

constexpr const char* kDatabaseName = "store.db";
constexpr const char* kOwnerLockName = "owner.lock";

// --home may name a folder with other uses, whose files must not be hidden from git.
bool is_ours_alone(const fs::path& home) {
  const auto is_start_marker = [](const fs::directory_entry& entry) { return entry.path().filename() == "starting"; };
  return home.filename() == ".shakedown" || std::all_of(fs::directory_iterator(home), {}, is_start_marker);
}

fs::path database_in_new_home(const fs::path& home) {
  if (!Store::exists(home)) Store::make_home(home);
  return home / kDatabaseName;
}

}  // namespace

std::string_view verdict_word(std::optional<Verdict> verdict, std::optional<Sameness> comparison) {
  if (!verdict) return "unfinished";
  return verdict == Verdict::passed && !is_green(verdict, comparison) ? "undecided" : name_of(*verdict);
}

Store::Store(const fs::path& home) : home_(home), database_(std::make_unique<Database>(database_in_new_home(home))) {
  migrate(*database_, migrations());
}

Store::~Store() = default;

void Store::transaction(const std::function<void()>& work) { database_->transaction(work); }

void Store::make_home(const fs::path& home) {
  make_folders(home);
  if (is_ours_alone(home) && !fs::exists(home / ".gitignore")) write_file(home / ".gitignore", "*\n");
}

bool Store::exists(const fs::path& home) {
  std::error_code ignored;
  return fs::exists(home / kDatabaseName, ignored);
}

std::unique_ptr<Store> Store::open_existing(const fs::path& home) {
  if (!exists(home))
    reject("there are no runs in {}; go to the suite's folder, or name its state with --home", home.native());
  return std::make_unique<Store>(home);
}

fs::path Store::run_folder(RunId run) const { return home_ / "runs" / std::to_string(run); }
fs::path Store::job_folder(RunId run, JobId job) const { return run_folder(run) / std::to_string(job); }

Fd Store::add_run(RunRecord& run) {
  Fd lock;
  database_->transaction([&] {
    database_->execute(
        "INSERT INTO runs (suite, vars, options, git, started, home, started_by) VALUES (?, ?, ?, ?, ?, ?, ?)",
        run.suite.native(), run.vars, run.options, run.git, run.started, home_.native(), run.started_by);
    run.id = database_->last_id();
    run.home = home_;
    run.folder = run_folder(run.id);
    // Files from a store that was deleted must not pass for this run's.
    if (fs::exists(run.folder))
      fs::rename(run.folder, fmt::format("{}.old-{}", run.folder.native(), run.started.time_since_epoch().count()));
    make_folders(run.folder);
    lock = lock_file(run.folder / kOwnerLockName);
  });
  return lock;
}

Fd Store::take_over(RunId run) {
  make_folders(run_folder(run));
  // is_owned() in another process holds the lock for a moment, as does an owner that is dying.
  for (int tries = 0; tries < 20; ++tries) {
    if (Fd lock = try_lock_file(run_folder(run) / kOwnerLockName)) {
      // Its owner will store new paths, and a run has one place for all of them.
      if (const auto move = find_move(*this, run)) settle_at(*this, run, move->suite);
      return lock;
    }
    std::this_thread::sleep_for(Duration(10));
  }
  return {};
}

bool Store::is_owned(RunId run) const { return is_locked(run_folder(run) / kOwnerLockName); }

void Store::save_options(const RunRecord& run) {
  database_->execute("UPDATE runs SET options = ? WHERE id = ?", run.options, run.id);
}

void Store::end_run(RunId run, Time time) { database_->execute("UPDATE runs SET ended = ? WHERE id = ?", time, run); }

void Store::reopen_run(RunId run) {
  database_->execute("DELETE FROM cancellations WHERE run = ?", run);
  database_->execute("UPDATE runs SET ended = NULL WHERE id = ?", run);
}

std::vector<RunRecord> Store::read_runs(Query rows) const {
  std::vector<RunRecord> runs;
  fs::path old_home;
  for (RunRecord run{.home = home_}; rows.next(run.id, run.suite, run.vars, run.options, run.git, run.started,
                                               run.ended, old_home, run.started_by);) {
    if (const auto move = find_move(run.suite, old_home, home_)) run.suite = move->suite;
    runs.emplace_back(run).folder = run_folder(run.id);
  }
  return runs;
}

std::vector<RunRecord> Store::list_runs() {
  return read_runs(
      database_->query("SELECT id, suite, vars, options, git, started, ended, home, started_by FROM runs ORDER BY id"));
}

std::vector<RunTally> Store::tally_runs() {
  std::vector<RunTally> tallies;
  for (const RunRecord& run : list_runs()) {
    RunTally& tally = tallies.emplace_back(RunTally{run, !run.ended && is_owned(run.id)});
    Query rows =
        database_->query("SELECT verdict," SHAKEDOWN_COMPARISON "FROM jobs WHERE run = ? AND label = ''", run.id);
    std::optional<Verdict> verdict;
    for (std::optional<Sameness> comparison; rows.next(verdict, comparison);)
      ++tally.jobs[std::string(verdict_word(verdict, comparison))];
  }
  return tallies;
}

std::optional<RunId> Store::latest_run() {
  return database_
      ->query(
          "SELECT id FROM runs WHERE options ->> 'bisection' IS NULL AND "
          "coalesce(options ->> 'origin', '') NOT IN ('shell', 'copy') ORDER BY id DESC LIMIT 1")
      .first<RunId>();
}

int Store::hosts_in_use(const std::string& target) {
  int hosts = 0;
  Query rows = database_->query(
      "SELECT run, sum(hosts) FROM attempts JOIN jobs ON id = job WHERE target = ? AND NOT released GROUP BY 1",
      target);
  for (RunId run = 0; rows.next(run);) hosts += is_owned(run) ? rows.get<int>(1) : 0;
  return hosts;
}

std::vector<TargetSpec> Store::targets_with_leftovers() {
  std::vector<TargetSpec> targets;
  for (const JobId job :
       database_->query("SELECT max(job) FROM attempts WHERE NOT released GROUP BY target").all<JobId>())
    targets.push_back(load_job(job).spec.where.target);
  return targets;
}

void Store::request_cancel(RunId run, JobId job, const std::string& reason) {
  database_->execute("INSERT OR IGNORE INTO cancellations VALUES (?, ?, ?)", run, job, reason);
}

std::string Store::cancel_reason(RunId run, JobId job) {
  return database_->query("SELECT nullif(reason, '') FROM cancellations WHERE run = ? AND job = ?", run, job)
      .first<std::string>()
      .value_or("on request");
}

std::vector<JobId> Store::cancel_requests(RunId run) {
  return database_->query("SELECT job FROM cancellations WHERE run = ?", run).all<JobId>();
}

}  // namespace shakedown::store
