// What the commands that drive runs share: the loop, the services, the signals and the closing output.
#pragma once

#include <functional>
#include <memory>

#include "cli/command.h"
#include "engine/new_run.h"
#include "engine/run.h"

namespace shakedown::cli {

// Sets the signals and limits of a process that owns runs.
void prepare_process_for_runs();

class Session {
 public:
  explicit Session(const fs::path& home);

  engine::Services& services() { return services_; }

  // Shows the run live until every job has its verdict; Ctrl-C cancels it. `when_done`, if given, is then called once,
  // and what side jobs it starts are waited for too.
  RunRecord drive(RunRecord record, engine::RunSettings settings,
                  const std::function<void(engine::Run&)>& when_done = nullptr);
  // Writes the run's reports and records its end.
  void conclude(RunRecord& run);

 private:
  std::unique_ptr<Loop> loop_;
  engine::Services services_;
};

// The summary or the JSON, on standard output.
void print_run(const RunRecord& run, const Common& common);
Exit exit_status_of(const RunRecord& run);
// The run with this id, or else the latest.
RunId chosen_run(store::Store& store, std::optional<int64_t> id);

}  // namespace shakedown::cli
