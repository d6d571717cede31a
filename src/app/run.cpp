#include "app/run.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "app/compare.h"
#include "app/plans.h"
#include "app/stacks/publications.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/git.h"
#include "base/process.h"
#include "base/text.h"
#include "base/work_tree.h"
#include "engine/against/baseline.h"
#include "engine/against/watch.h"
#include "model/names.h"
#include "model/roles.h"
#include "suite/checkout.h"

namespace shakedown::app {
namespace {

constexpr std::string_view kStackPrefix = "stack=";

suite::Plan::SharedPlace mentions_in(const suite::Plan& plan) {
  return [&plan](size_t need) { return engine::mention_of_shared(plan.jobs()[need].test); };
}

Revision find_revision(const fs::path& folder, const std::string& reference) {
  fs::path top;
  try {
    top = top_of_tree(folder);
  } catch (const InputError& error) {
    reject("--against {} needs a git repository: {}; for a stack, write --against stack=NAME",
           printable_line(reference), error.what());
  }
  const ProgramResult commit =
      run_program(git_in(folder, {"rev-parse", "--verify", "--quiet", "--end-of-options", reference + "^{commit}"}));
  if (!commit.ok())
    reject("--against {}: git knows no such commit here; check the name, or fetch it first", printable_line(reference));
  return {top, std::string(trim(commit.out))};
}

void add_jobs_on_stack(const suite::Plan& plan, const std::string& stack, engine::Baseline& baseline) {
  for (size_t index = 0; index < plan.jobs().size(); ++index) {
    const JobSpec current = plan.spec(index, mentions_in(plan));
    const auto old = plan.spec_on_stack(index, mentions_in(plan), plan, stack);
    if (!old) {
      std::vector<std::string> names = {kSystemStack};
      for (const StackSpec& known : plan.stacks()) names.push_back(known.name);
      reject("--against stack={0}: the suite has no stack \"{0}\"{1}", stack, suggest(stack, names));
    }
    if (!plan.jobs()[index].pulled_in && current.work.stack.name != stack) baseline.jobs[old->name] = *old;
  }
  if (baseline.jobs.empty())
    reject("--against stack={0}: every selected job runs on {0} already; select jobs on another stack", stack);
}

// What runs is the old job's own. Where it runs and how it is judged stay the current job's, so that the two are alike,
// except where the old scripts could not pass with that.
void take_old_workload(const JobSpec& old, JobSpec& job) {
  const bool has_own_steps = shown_run(old) != shown_run(job) && !contains(shown_run(old), "SHAKEDOWN_STEPS");
  if (has_own_steps && old.checks.steps < job.checks.steps) job.checks.steps = old.checks.steps;
  const auto what_runs = [](auto& spec) {
    return std::tie(spec.work.stack, spec.work.env, spec.work.workdir, spec.work.setup, spec.work.run,
                    spec.where.processes, spec.where.mpi);
  };
  what_runs(job) = what_runs(old);
  if (!old.roles.empty() || !job.roles.empty()) {
    const auto cast = [](auto& spec) {
      return std::tie(spec.roles, spec.where.hosts, spec.where.slices, spec.where.accelerator, spec.where.hardware,
                      spec.where.pathways);
    };
    cast(job) = cast(old);
  }
  if (job.where.compiled_for && old.where.compiled_for) {
    const int processes = old.where.compiled_for->processes;
    if (!job.where.hardware || job.where.hardware->chips % processes == 0)
      job.where.compiled_for->processes = processes;
  }
  for (const std::string& secret : old.work.secrets) {
    if (get_env(secret) && std::ranges::count(job.work.secrets, secret) == 0) job.work.secrets.push_back(secret);
  }
  for (auto& [name, rule] : job.checks.metrics) {
    const auto own = old.checks.metrics.find(name);
    if (own != old.checks.metrics.end() && !own->second.pattern.empty()) rule.pattern = own->second.pattern;
  }
  std::ranges::copy(old.checks.allow, std::back_inserter(job.checks.allow));
  if (job.checks.timeout && old.checks.timeout) job.checks.timeout = std::max(job.checks.timeout, old.checks.timeout);
}

void add_jobs_at_commit(const suite::Plan& plan, const std::optional<suite::Plan>& old_plan, const fs::path& source,
                        engine::Baseline& baseline) {
  std::map<std::string, size_t> old_jobs;
  for (size_t index = 0; old_plan && index < old_plan->jobs().size(); ++index) {
    old_jobs[canonical_name(old_plan->spec(index, mentions_in(*old_plan)).name)] = index;
  }
  for (size_t index = 0; index < plan.jobs().size(); ++index) {
    if (plan.jobs()[index].pulled_in) continue;
    JobSpec job = plan.spec(index, mentions_in(plan));
    if (const auto same = old_jobs.find(canonical_name(job.name)); same != old_jobs.end()) {
      take_old_workload(old_plan->spec(same->second, mentions_in(*old_plan)), job);
    } else if (old_plan) {
      job = plan.spec_on_stack(index, mentions_in(plan), *old_plan, job.work.stack.name).value_or(job);
    }
    job.work.source = source;
    if (baseline.request.admit && !baseline.request.admit(job)) continue;
    baseline.jobs[job.name] = job;
  }
}

void add_commit(const suite::Plan& plan, const NewRun& run, Time now, const fs::path& tree,
                engine::Baseline& baseline) {
  const fs::path folder = fs::canonical(plan.file().parent_path());
  const Revision revision = find_revision(folder, baseline.request.reference);
  baseline.commit = revision.commit;
  baseline.repository = revision.repository;
  check_out(revision, tree);
  const fs::path source = fs::relative(folder, revision.repository);
  const fs::path old_suite = tree / source / plan.file().filename();
  make_folders(old_suite.parent_path());
  std::optional<suite::Plan> old_plan;
  try {
    if (fs::exists(old_suite)) old_plan = load_with_declared_vars(old_suite.lexically_normal(), {.now = now}, run.vars);
  } catch (const InputError& error) {
    reject("the suite at {} cannot be read, so what its jobs ran is not known: {}", baseline.request.reference,
           replace_all(error.what(), tree.string() + '/', ""));
  }
  if (old_plan && run.options.compile_only) old_plan = old_plan->compile_only(false);
  add_jobs_at_commit(plan, old_plan, source, baseline);
}

void check_old_jobs(engine::Services& services, const engine::Baseline& baseline) {
  for (const auto& [name, job] : baseline.jobs) {
    const backend::Backend& backend = services.backend_for(job.where.target);
    if (job.work.resume_steps && backend.shared_place(job, services.home / "runs/0/0/shared").empty()) {
      reject(R"(job {} has "resume", which needs a place for checkpoints; give target "{}" a "shared")", name,
             job.where.target.name);
    }
  }
}

store::OwnedRun create_run_against(engine::Services& services, const suite::Plan& plan, NewRun run,
                                   const AgainstRequest& request, engine::Baseline& baseline) {
  baseline = {request};
  const bool on_stack = request.reference.starts_with(kStackPrefix);
  if (on_stack) {
    add_jobs_on_stack(plan, request.reference.substr(kStackPrefix.size()), baseline);
  } else {
    find_revision(plan.file().parent_path(), request.reference);
  }
  const TempFolder staging(services.store().home());
  if (!on_stack) add_commit(plan, run, services.loop.now(), staging.path() / "tree", baseline);
  check_old_jobs(services, baseline);
  engine::save_baseline(baseline, staging.path());

  run.options.against = staging.path().filename();
  // Dumping slows the first step, so these jobs stay out of the history.
  const bool of_a_pull_request = run.options.as<PullRequestRun>() != nullptr || suite::is_pull_request_workflow();
  run.purpose = of_a_pull_request ? Purpose::pull_request : Purpose::comparison;
  run.adjust = [&baseline, home = services.store().home(), earlier = std::move(run.adjust)](JobSpec& job) {
    if (earlier) earlier(job);
    if (!baseline.jobs.contains(job.name)) return;
    engine::turn_on_dumps(job);
    if (!baseline.commit.empty()) engine::watch_new_side(job, home);
  };
  store::OwnedRun owned = engine::create_run(services, plan, run);
  engine::work_tree_of(owned.record);  // moves the folder, before `staging` removes it
  return owned;
}

}  // namespace

OpenRun start_run(Session& session, const suite::Plan& selected, NewRun run,
                  const std::optional<AgainstRequest>& against) {
  if (run.options.compile_only && run.options.promote)
    reject("--promote needs jobs that have run, and --compile-only runs none; leave out one");
  if (run.options.publish && (run.options.compile_only || against))
    reject("--publish needs a plain run of the jobs; leave out {}", against ? "--against" : "--compile-only");
  run.options.publications = plan_publications(selected, run, session.services().loop.now());
  // A job that is not run again says nothing of this image.
  if (!run.options.publications.empty()) run.reuse_needs = false;
  if (run.options.compile_only && against && against->repeats > 1)
    reject("a compiler gives the same figures each time, so --compile-only needs no --repeats");
  const suite::Plan plan = run.options.compile_only ? selected.compile_only() : selected;
  if (!against) return {engine::create_run(session.services(), plan, run)};
  if (against->repeats < 1) reject("--repeats must be at least 1, but it is {}", against->repeats);
  check_comparison_options(against->options);
  const auto baseline = std::make_shared<engine::Baseline>();
  store::OwnedRun owned = create_run_against(session.services(), plan, std::move(run), *against, *baseline);
  // A pull request's old side is read back from the run's folder, and so has no credentials.
  const bool of_a_pull_request = owned.record.options.as<PullRequestRun>() != nullptr;
  return {std::move(owned), of_a_pull_request ? nullptr : baseline};
}

void require_comparison(const RunRecord& run, const AgainstRequest& request) {
  const std::string reference = printable_line(request.reference);
  if (run.options.against.empty())
    reject("run {} was started without --against; leave out --resume to compare with {}", run.id, reference);
  if (!fs::exists(engine::work_tree_of(run).parent_path()))
    reject("what run {} compared with is gone; leave out --resume to compare with {}", run.id, reference);
  const engine::Baseline baseline = engine::load_baseline(run);
  const AgainstRequest& first = baseline.request;
  if (request.reference.starts_with(kStackPrefix)
          ? request.reference != first.reference
          : find_revision(run.suite.parent_path(), request.reference).commit != baseline.commit) {
    reject("run {} compares with {}, which is not what {} is now; leave out --against or --resume", run.id,
           baseline.commit.empty() ? first.reference : baseline.commit.substr(0, 12), reference);
  }
  const ComparisonOptions& options = request.options;
  if (request.repeats > first.repeats || (!options.modules.empty() && options.modules != first.options.modules) ||
      (options.tolerance && options.tolerance != first.options.tolerance.value_or(kDefaultLossTolerance)))
    reject("run {} was started with other --repeats, --tolerance or --module; leave out those or --resume", run.id);
}

std::string preview_manifest(Session& session, const suite::Plan& plan, size_t index) {
  return engine::preview_manifest(session.services(), plan, index);
}

}  // namespace shakedown::app
