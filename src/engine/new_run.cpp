#include "engine/new_run.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/user.h"
#include "engine/admission.h"
#include "engine/fixtures/job_fixtures.h"
#include "engine/test_cases/shards.h"
#include "model/compile_only.h"
#include "model/planned_job.h"
#include "model/roles.h"
#include "model/secret_variables.h"
#include "stack/build/sweep.h"
#include "store/history/history.h"
#include "store/history/main_line.h"
#include "suite/checkout.h"

namespace shakedown::engine {
namespace {

std::string no_place(size_t) { return "(the shared folder of a needed job)"; }

std::string shared_place_of(Services& services, const JobRecord& job) {
  return services.backend_for(job.spec.where.target).shared_place(job.spec, job.shared_folder());
}

// Without a shared folder the mention would stand for nothing, and "${{ needs.a.shared }}/x" for "/x".
JobSpec checked_spec(Services& services, const suite::Plan& plan, size_t index) {
  return plan.spec(index, [&](size_t need) {
    const JobSpec needed = plan.spec(need, no_place);
    if (shared_place_of(services, {.spec = needed, .folder = services.home / "runs/0/0"}).empty()) {
      reject(R"(job {} uses needs.{}.shared, but target "{}" has no shared folder; give it a "shared")",
             plan.jobs()[index].name, needed.test, needed.where.target.name);
    }
    return no_place(need);
  });
}

// All that bears on a job's output and on its verdict, but for the lock, which it gets only once it is prepared.
Json what_it_does(JobSpec job) {
  job.name.clear();
  job.matrix.clear();
  job.work.stack.lock.clear();
  for (Role& role : job.roles) {
    if (role.stack) role.stack->lock.clear();
    role.image.clear();
  }
  job.checks.quarantine.reset();
  job.checks.unsteady_dimensions.clear();
  job.owner.clear();
  job.tags.clear();
  job.paths.clear();
  return job;
}

// The needed job's last run, if that passed with the same specification, and `gc` has spared its output.
std::optional<JobRecord> reusable_job(store::Store& store, const JobSpec& wanted) {
  const auto last = store.earlier_jobs(series_of(wanted), store.next_job_id(), 1);
  if (last.empty()) return std::nullopt;
  JobRecord job = store.load_job(last[0]);
  const bool same = what_it_does(job.spec) == what_it_does(wanted);
  std::error_code ignored;
  if (job.verdict != Verdict::passed || !same || !fs::is_directory(job.shared_folder(), ignored)) return std::nullopt;
  return job;
}

void add_jobs(Services& services, const suite::Plan& plan, const NewRun& request, Admission& admission,
              RunRecord& run) {
  store::Store& store = services.store();
  std::vector<JobId> ids;
  std::vector<std::string> places;
  run.jobs.reserve(plan.jobs().size());
  for (size_t index = 0; index < plan.jobs().size(); ++index) {
    const PlannedJob& planned = plan.jobs()[index];
    JobRecord job{.run = run.id, .spec = plan.spec(index, [&](size_t need) { return places[need]; })};
    admission.decide(index, job);
    if (!admission.is_scheduled()) store::keep_out_if_superseded(store, job, run.git.commit);
    job.spec.checks.unsteady_dimensions = store::History(store).unsteady_dimensions(history_name(job.spec));
    apply_case_quarantines(job.spec, run.started);
    if (request.adjust) request.adjust(job.spec);
    if (const auto earlier = request.reuse_needs && planned.pulled_in ? reusable_job(store, job.spec) : std::nullopt) {
      ids.push_back(earlier->id);
      places.push_back(shared_place_of(services, *earlier));
      continue;
    }
    for (const size_t need : planned.needs) job.needs.push_back(ids[need]);
    job.quarantined = job.spec.checks.quarantine && job.spec.checks.quarantine->holds_at(run.started);
    job.provenance = {.setup = shown_setup(job.spec), .run = shown_run(job.spec), .git = run.git};
    store.add_job(job);
    ids.push_back(job.id);
    places.push_back(shared_place_of(services, job));
    run.jobs.push_back(std::move(job));
  }
}

// As comments, since the target is not given them.
std::string describe_fixtures(const JobSpec& job) {
  std::string text;
  for (const FixtureSpec& fixture : job.work.fixtures) {
    text += fmt::format("# fixture {}{}{}, on this machine\n", fixture.name, fixture.exclusive ? ", exclusive" : "",
                        fixture.per.empty() ? "" : " for " + printable_line(fixture.per));
    const Json keys = {{"env", fixture.env}, {"secrets", fixture.secrets}, {"up", fixture.up}, {"down", fixture.down}};
    for (const auto& [key, value] : keys.items()) {
      const bool is_blank = value.is_string() ? value.get<std::string>().empty() : value.empty();
      if (!is_blank) text += fmt::format("#   {}: {}\n", key, dump_json(value));
    }
  }
  return text;
}

}  // namespace

store::OwnedRun create_run(Services& services, const suite::Plan& plan, const NewRun& request) {
  RunOptions options = request.options;
  for (size_t index = 0; index < plan.jobs().size(); ++index) {
    const JobSpec job = checked_spec(services, plan, index);
    services.backend_for(job.where.target).check(job);
    require_fixture_secrets(job);
    options.secrets.merge(secret_variables(job));
  }
  // Also of the stacks that no selected job uses, whose variables a CI job sets all the same.
  for (const StackSpec& stack : plan.stacks()) {
    for (const std::string& name : build_secret_variables(stack)) options.secrets.insert(name);
  }
  stack::cache_limit(services.cache);  // rejects a wrong one
  const suite::Checkout checkout = suite::inspect_checkout(plan.file().parent_path());
  Admission admission(plan, request, checkout);
  store::OwnedRun run{{.suite = plan.file(),
                       .vars = request.vars,
                       .options = std::move(options),
                       .git = request.git.value_or(checkout.git),
                       .started_by = request.options.as<CommandRun>() != nullptr ? current_user() : request.started_by,
                       .started = services.loop.now()}};
  services.store().transaction([&] {
    run.lock = services.store().add_run(run.record);
    add_jobs(services, plan, request, admission, run.record);
    plan_shards(services.store(), run.record.jobs);
    if (request.stored) request.stored(run.record);
  });
  return run;
}

std::string preview_manifest(Services& services, const suite::Plan& plan, size_t index) {
  checked_spec(services, plan, index);
  const auto planned = [&](size_t job, const suite::Plan::SharedPlace& place) {
    const auto id = static_cast<JobId>(job + 1);
    return JobRecord{.id = id, .spec = plan.spec(job, place), .folder = services.home / "runs/0" / std::to_string(id)};
  };
  const JobRecord job = planned(index, [&](size_t need) { return shared_place_of(services, planned(need, no_place)); });
  return describe_fixtures(job.spec) + services.backend_for(job.spec.where.target)
                                           .manifest({.resource = "sd-" + std::to_string(job.id) + "-1-plan",
                                                      .job = job.spec,
                                                      .job_id = job.id,
                                                      .folder = job.attempt_folder(1),
                                                      .shared = job.shared_folder()});
}

std::optional<store::OwnedRun> take_over_run(Services& services, RunId id) {
  Fd lock = services.store().take_over(id);
  if (!lock) return std::nullopt;
  return store::OwnedRun{services.store().load_run(id), std::move(lock)};
}

}  // namespace shakedown::engine
