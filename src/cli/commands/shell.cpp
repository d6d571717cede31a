#include "app/shell.h"

#include <fmt/core.h>

#include <memory>

#include "cli/command.h"
#include "cli/console.h"

namespace shakedown::cli {
namespace {

// Progress that is redrawn would write over the shell.
class NotesOnly final : public RunListener {
 public:
  void on_note(const std::string& text) override { tell(text); }
  void on_progress(const JobRecord& job, const JobProgress& progress) override {
    if (progress.phase == JobProgress::Phase::queued && !job.reason.empty()) tell("waiting: " + job.reason);
  }
  void on_retry(const JobRecord&) override {}
  void on_finished(const JobRecord&) override {}
};

Exit open_shell(const app::ShellRequest& request, const Common& common) {
  store::Store::open_existing(common.home());
  Console console(common.home());
  app::JobShell shell(console.session(), request);
  app::OpenRun run = shell.open();
  if (request.command.empty())
    tell(fmt::format(
        R"(opening a shell like job {}; `eval "$SHAKEDOWN_SHELL_RUN"` runs its script, and `exit` gives its hosts back)",
        request.job));
  NotesOnly notes;
  console.drive(run, {}, &notes);
  if (const auto status = shell.status()) return static_cast<Exit>(*status);
  print_run(run.record, common);
  return Exit::no_finding;
}

}  // namespace

void add_shell(Command& root) {
  const auto request = std::make_shared<app::ShellRequest>();
  root.add("shell", "Open a shell with a job's stack, variables and files", "shakedown shell 41")
      .option("JOB", request->job, "The job's id")
      .required()
      .flag("--here", request->here, "On this machine, and not on the job's target")
      .option("--role", request->role, "As this role, on its hosts alone (default: the one that failed)")
      .option("-c,--command", request->command, "Run this in the shell, and exit as it does")
      .action([request](const Common& common) { return open_shell(*request, common); });
}

}  // namespace shakedown::cli
