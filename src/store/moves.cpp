#include "store/moves.h"

#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "model/roles.h"
#include "store/database.h"

namespace shakedown::store {
namespace {

constexpr const char* kUsualHomeName = ".shakedown";

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// Whether it lay there.
bool move_path(std::string& path, const fs::path& from, const fs::path& to) {
  if (from.empty() || !(path + "/").starts_with(from.native() + "/")) return false;
  path.replace(0, from.native().size(), to.native());
  return true;
}

// A run that does not say where its home was had the usual one, if its suite has gone from there and is here.
fs::path guess_old_home(const fs::path& suite, const fs::path& home) {
  if (home.filename() != kUsualHomeName || suite.parent_path() == home.parent_path() || is_there(suite)) return {};
  for (fs::path folder = suite; folder.has_relative_path(); folder = folder.parent_path()) {
    if (folder.filename() == kUsualHomeName) return folder;  // one of the server's checkouts
  }
  return is_there(home.parent_path() / suite.filename()) ? suite.parent_path() / kUsualHomeName : fs::path();
}

}  // namespace

void Move::apply(JobRecord& job) const {
  const auto follow = [&](std::string& path) {
    if (!move_path(path, old_home, home)) move_path(path, old_suite.parent_path(), suite.parent_path());
  };
  TargetSpec& target = job.spec.where.target;
  follow(job.spec.work.source);
  for (FixtureSpec& fixture : job.spec.work.fixtures) follow(fixture.source);
  if (target.ssh) follow(target.ssh->config);
  if (target.gcp) follow(target.gcp->ssh_key);
  if (target.kubernetes) follow(target.kubernetes->kubeconfig);
  if (old_home.empty()) return;
  // Of the paths in a job's text, only the shared folders of its needs are ours; the rest is as the user wrote it.
  const auto follow_needs = [&](std::string& text) {
    text = replace_all(text, (old_home / "runs/").native(), (home / "runs/").native());
  };
  for_each_text(job.spec, follow_needs);
  for (auto& [name, value] : job.provenance.env) follow_needs(value);
}

std::optional<Move> find_move(const fs::path& old_suite, fs::path old_home, const fs::path& home) {
  if (old_home.empty() && !old_suite.empty()) old_home = guess_old_home(old_suite, home);
  if (old_home.empty() || old_home == home) return std::nullopt;
  std::string suite = old_suite;
  if (!suite.empty() && !move_path(suite, old_home, home)) {
    // The home may have moved alone.
    const fs::path beside = (home / old_suite.lexically_relative(old_home)).lexically_normal();
    if (is_there(beside)) suite = beside;
  }
  return Move{old_suite, suite, std::move(old_home), home};
}

std::optional<Move> find_move(Store& store, RunId run) {
  fs::path suite;
  fs::path home;
  database_of(store).query("SELECT suite, home FROM runs WHERE id = ?", run).next(suite, home);
  return find_move(suite, home, store.home());
}

void settle_at(Store& store, RunId run, const fs::path& suite) {
  store.transaction([&] {
    RunRecord record = store.load_run(run);
    std::ranges::move(store.load_side_jobs(run), std::back_inserter(record.jobs));
    for (JobRecord& job : record.jobs) {
      Move{record.suite, suite, {}, store.home()}.apply(job);
      store.save_spec(job);
    }
    database_of(store).execute("UPDATE runs SET suite = ?, home = ? WHERE id = ?", suite.native(),
                               store.home().native(), run);
  });
}

}  // namespace shakedown::store
