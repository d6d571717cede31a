#include "app/gc.h"

#include <algorithm>
#include <optional>
#include <set>
#include <stdexcept>

#include "base/error.h"
#include "base/trash.h"
#include "base/walk.h"
#include "engine/against/sides.h"
#include "engine/fixtures/leftovers.h"
#include "engine/services.h"
#include "evidence/programs/inventory.h"
#include "stack/build/sweep.h"
#include "store/fixtures.h"

namespace shakedown::app {
namespace {

uintmax_t bytes_below(const fs::path& folder) {
  uintmax_t bytes = 0;
  if (std::error_code gone; fs::is_symlink(folder, gone)) return bytes;
  for (FolderWalk walk(folder, {.must_list = false}); walk.next();) {
    std::error_code gone;
    const uintmax_t size = walk.entry().is_symlink(gone) ? 0 : walk.entry().file_size(gone);
    bytes += gone ? 0 : size;
  }
  return bytes;
}

std::set<RunId> runs_in_use(store::Store& store, const std::vector<RunRecord>& runs, Garbage& collected) {
  std::set<RunId> in_use;
  // A `down` that is tried again needs what its `up` left there.
  for (const store::FixtureRow& row : load_fixtures(store)) in_use.insert(row.run);
  for (const RunRecord& run : runs) {
    if (run.ended && !store.is_owned(run.id)) continue;
    in_use.insert(run.id);
    collected.unfinished.push_back(run.id);
    const auto jobs = store.load_run(run.id).jobs;
    for (const JobRecord& job : jobs) {
      for (const JobId need : job.needs) {
        if (need < jobs.front().id) in_use.insert(store.load_job(need).run);
      }
    }
  }
  return in_use;
}

// `trash` is empty for a dry run.
void remove_shared_folders(const RunRecord& run, const std::optional<Trash>& trash, Garbage& collected) {
  for (const auto& job : fs::directory_iterator(run.folder)) {
    const fs::path shared = job.path() / "shared";
    std::error_code ignored;
    // A job may have left a link there, which leads anywhere or nowhere.
    const fs::file_status status = fs::symlink_status(shared, ignored);
    if (job.is_symlink(ignored) || !fs::exists(status)) continue;
    std::vector<std::string> unread;
    if (trash && fs::is_directory(status) && !evidence::programs::find_program_files(shared, unread).empty())
      write_file(job.path() / engine::kProgramsRemoved, "");
    collected.bytes += bytes_below(shared);
    if (trash) trash->discard(shared);
    ++collected.shared_folders;
  }
}

// One run's files that will not go must not keep the others' on the disk.
void or_warn(Garbage& collected, const Callback& work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    collected.warnings.emplace_back(error.what());
  }
}

void collect_runs(store::Store& store, const Retention& retention, Time now, Garbage& collected) {
  const fs::path all = store.home() / "runs";
  std::optional<Trash> trash;
  if (!retention.dry_run && fs::exists(all)) trash.emplace(all);
  collected.bytes += bytes_below(Trash::place_in(all));
  if (trash) or_warn(collected, [&] { trash->finish_earlier_removals(); });
  std::vector<RunRecord> runs = store.list_runs();
  const std::set<RunId> in_use = runs_in_use(store, runs, collected);
  runs.resize(runs.size() - std::min(runs.size(), retention.latest));
  for (const RunRecord& run : runs) {
    or_warn(collected, [&] {
      if (in_use.contains(run.id) || !fs::exists(run.folder)) return;
      if (now - *run.ended >= retention.files) {
        collected.bytes += bytes_below(run.folder);
        if (trash) trash->discard(run.folder);
        collected.runs.push_back(run.id);
      } else if (now - *run.ended >= retention.shared) {
        remove_shared_folders(run, trash, collected);
      }
    });
  }
}

}  // namespace

Garbage collect_garbage(Session& session, const Retention& retention, std::vector<TargetSpec> targets) {
  engine::Services& services = session.services();
  Garbage collected;
  const Time now = services.loop.now();
  if (store::Store::exists(services.home)) {
    engine::collect_fixtures(services, retention, collected);
    collect_runs(services.store(), retention, now, collected);
    // A target may have left the suite.
    for (TargetSpec& target : services.store().targets_with_leftovers()) {
      if (std::ranges::count(targets, target) == 0) targets.push_back(std::move(target));
    }
  }
  const stack::Swept swept =
      stack::sweep_cache(services.cache, now - retention.stacks.value_or(retention.files), retention.dry_run);
  collected.stacks = swept.stacks;
  collected.bytes += swept.bytes + stack::sweep_build_logs(services.home, now - retention.files, retention.dry_run);
  for (const TargetSpec& target : targets) {
    try {
      for (std::string& name : services.backend_for(target).sweep(retention.dry_run))
        collected.resources.push_back(std::move(name));
    } catch (const std::runtime_error& error) {
      collected.warnings.push_back(fmt::format("target \"{}\" was not swept: {}", target.name, error.what()));
    }
  }
  return collected;
}

}  // namespace shakedown::app
