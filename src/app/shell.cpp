#include "app/shell.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <unistd.h>

#include "app/rerun.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "base/user.h"
#include "base/work_tree.h"
#include "engine/services.h"
#include "model/roles.h"
#include "protocol/attempt.h"
#include "suite/checkout.h"

namespace shakedown::app {

JobShell::JobShell(Session& session, ShellRequest request) : session_(session), request_(std::move(request)) {}

JobSpec JobShell::holder_for(JobRecord job) {
  using namespace std::chrono_literals;
  const std::string role = request_.role.empty() && job.failure ? job.failure->role : request_.role;
  if (!role.empty() || !job.spec.roles.empty())
    job.spec = role_job(job.spec, role.empty() ? leading_role(job.spec) : role_named(job.spec, role));
  JobSpec spec{.name = fmt::format("shell[job={}]", job.id),
               .test = "shell",
               .work = job.spec.work,
               .where = job.spec.where,
               .checks = {.timeout = 12h, .retries = 0, .confirm = 0}};
  spec.work.run = data_file("shell/hold.sh");
  spec.work.interrupts.clear();
  spec.work.compile_only = false;
  spec.where.mpi = false;
  if (request_.here) spec.where = {};
  const backend::Backend& backend = session_.services().backend_for(spec.where.target);
  spec.work.env["SHAKEDOWN_SHELL_SHARED"] = backend.shared_place(spec, job.shared_folder());
  spec.work.env["SHAKEDOWN_SHELL_RUN"] = job.spec.work.run;
  if (job.spec.checks.steps) spec.work.env["SHAKEDOWN_STEPS"] = std::to_string(*job.spec.checks.steps);
  if (spec.where.target.can().sees_the_home) spec.work.env["SHAKEDOWN_SHELL_JOB"] = job.folder;

  // Edits were not recorded, so a job that had some gets the folder as it is now.
  const GitState& then = job.provenance.git;
  if (then.commit.empty() || then.dirty || suite::inspect_checkout(spec.work.source).git.commit == then.commit)
    return spec;
  const fs::path top = top_of_tree(spec.work.source);
  const fs::path tree = checkout_.emplace(session_.home()).path() / "tree";
  check_out({top, then.commit}, tree);
  spec.work.source = fs::weakly_canonical(tree / fs::relative(spec.work.source, top));
  return spec;
}

OpenRun JobShell::open() {
  store::Store& store = session_.store();
  const JobRecord job = store.load_job(request_.job);
  const RunRecord earlier = store.load_run(job.run, false);
  refuse_foreign_code(earlier);
  if (job.spec.work.compile_only) {
    reject("job {} was only compiled, and a shell would run its script for real; use `shakedown run --compile-only`",
           job.id);
  }
  if (!fs::is_directory(job.spec.work.source)) reject("job {} ran in {}, which is gone", job.id, job.spec.work.source);
  JobRecord holder{.spec = holder_for(job), .purpose = Purpose::trial, .provenance = {.git = job.provenance.git}};
  session_.services().backend_for(holder.spec.where.target).check(holder.spec);
  if (const auto& cluster = holder.spec.where.target.kubernetes; cluster && cluster->exec == false)
    reject("target \"{}\" has \"exec: false\", so no shell can be opened there; add --here",
           holder.spec.where.target.name);

  OpenRun run{{{.options = {.kind = ShellRun{}, .secrets = earlier.options.secrets},
                .git = job.provenance.git,
                .started_by = current_user(),
                .started = current_time()}}};
  store.transaction([&] {
    run.lock = store.add_run(run.record);
    holder.run = run.record.id;
    store.add_job(holder);
  });
  holder_ = run.record.jobs.emplace_back(holder).id;
  enter_when_ready();
  return run;
}

void JobShell::enter_when_ready() {
  static const RE2 kReady(R"(shakedown-shell-holder (\d+) ready)", RE2::Latin1);
  Loop& loop = session_.services().loop;
  const JobRecord job = session_.store().load_job(holder_);
  std::string pid;
  if (job.attempts.empty() || job.attempts.back().ended ||
      !RE2::PartialMatch(read_file_end(job.attempt_folder(job.attempts.back().number) / protocol::log_name(0), 1 << 16),
                         kReady, &pid)) {
    next_look_ = loop.after(Duration(50), [this] { enter_when_ready(); });
    return;
  }
  const AttemptRecord& attempt = job.attempts.back();
  const std::string script(data_file("shell/enter.sh"));
  const std::string container = job.spec.work.stack.has_image() ? attempt.resource + "-0" : "";
  const Program program =
      session_.services()
          .backend_for(job.spec.where.target)
          .enter({.resource = attempt.resource, .handle = attempt.handle, .job = job.spec},
                 {"bash", "-c", script, script, pid, container, request_.command}, isatty(STDIN_FILENO) != 0);
  offload_result(
      loop, [program] { return run_in_foreground(program); },
      [this, run = job.run](int status) {
        status_ = status;
        session_.store().request_cancel(run, 0, "its shell has ended");
      });
}

}  // namespace shakedown::app
