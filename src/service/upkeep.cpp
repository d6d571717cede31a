#include "service/upkeep.h"

#include <fmt/core.h>

#include "app/gc.h"
#include "app/plans.h"
#include "base/log.h"
#include "base/text.h"
#include "store/serving/schedules.h"

namespace shakedown::service {
namespace {

size_t sweep_checkouts(store::Store& store, Repository& repository) {
  // A run that is being made has its checkout, but is not in the store yet.
  constexpr Duration kGrace = std::chrono::hours(1);
  std::vector<fs::path> in_use = {load_suite_record(store).value_or(store::SuiteRecord()).file};
  for (const RunRecord& run : store.list_runs()) {
    if (fs::exists(run.folder)) in_use.push_back(run.suite);
  }
  return repository.sweep(in_use, kGrace);
}

}  // namespace

void clean_up(app::Session& session, const Retention& retention, const app::SuiteInForce* suite,
              Repository& repository) {
  try {
    const Garbage collected = app::collect_garbage(
        session, retention, suite != nullptr ? app::targets_of(suite->plan) : std::vector<TargetSpec>());
    for (const std::string& warning : collected.warnings) log_line("gc: " + warning);
    const size_t checkouts = sweep_checkouts(session.store(), repository);
    if (collected.bytes == 0 && collected.resources.empty() && checkouts == 0) return;
    log_line(fmt::format("gc: removed {}: the files of {}, {} and {}; also {} and {}",
                         format_bytes(static_cast<double>(collected.bytes)), count_of(collected.runs.size(), "run"),
                         count_of(collected.shared_folders, "shared folder"), count_of(collected.stacks, "stack"),
                         count_of(checkouts, "checkout"), count_of(collected.resources.size(), "expired resource")));
  } catch (const std::exception& error) {
    log_line(fmt::format("gc: {}", error.what()));
  }
}

}  // namespace shakedown::service
