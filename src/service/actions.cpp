#include "service/actions.h"

#include <algorithm>

#include "app/rerun.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/against/baseline.h"
#include "store/browse/summaries.h"
#include "store/history/history.h"

namespace shakedown::service {
namespace {

using http::Refusal;
using http::Reply;
using http::Request;

// A request's JSON body. A key that is not known is refused, since a slip would otherwise do something else.
class ActionBody {
 public:
  ActionBody(const Request& request, const std::vector<std::string>& keys) : json_(request.json()) {
    for (const auto& [key, value] : json_.items()) {
      if (std::ranges::count(keys, key) == 0)
        reject("unknown key \"{}\" in the body{}", key, keys.empty() ? "; it takes none" : suggest(key, keys));
    }
  }

  std::string text(const char* key) const { return read<std::string>(key, &Json::is_string, "text").value_or(""); }
  bool flag(const char* key) const { return read<bool>(key, &Json::is_boolean, "true or false").value_or(false); }
  std::optional<int64_t> id(const char* key) const { return read<int64_t>(key, &Json::is_number_integer, "an id"); }

 private:
  template <typename Value>
  std::optional<Value> read(const char* key, bool (Json::*fits)() const, const char* kind) const {
    const auto found = json_.find(key);
    if (found == json_.end() || found->is_null()) return std::nullopt;
    if (!((*found).*fits)()) reject("\"{}\" must be {}", key, kind);
    return found->get<Value>();
  }

  Json json_;
};

RunRecord existing_run(store::Store& store, RunId id) {
  if (!store::has_run(store.database(), id)) throw Refusal(404, fmt::format("there is no run {}", id));
  return store.load_run(id, false);
}

JobRecord existing_job(store::Store& store, JobId id) {
  if (!store.database().query("SELECT 1 FROM jobs WHERE id = ?", id).next())
    throw Refusal(404, fmt::format("there is no job {}", id));
  return store.load_job(id);
}

// A pull request's code runs only through its gate: a trial could give it another job's secrets or target.
void refuse_gated_run(const RunRecord& run) {
  if (!run.options.as<PullRequestRun>()) return;
  throw Refusal(409, fmt::format("run {} is a pull request's; comment /retest there to run it again", run.id));
}

void refuse_side_job(const JobRecord& job) {
  if (!job.label.empty()) throw Refusal(409, fmt::format("job {} only served another job ({})", job.id, job.label));
}

Runs::OnStarted answer_with_run(Reply reply) {
  return [reply = std::move(reply)](const Started& started) {
    if (!started.error.empty()) return reply(http::error_response(started.bad_input ? 409 : 500, started.error));
    reply(http::json_response({{"run", started.run}}, started.run ? 202 : 200));
  };
}

void start_rerun(Context& context, const RunRecord& run, std::function<bool(const JobRecord&)> wanted, Reply reply) {
  if (run.options.as<BisectionRun>()) throw Refusal(409, fmt::format("run {} is a bisection", run.id));
  refuse_gated_run(run);
  // Without its other side, a job that differed would pass.
  if (engine::is_run_against(run))
    throw Refusal(409, fmt::format("run {} is a comparison; repeat it with `shakedown run --against`", run.id));
  const auto create = [&checkouts = context.checkouts, id = run.id, wanted = std::move(wanted)](
                          engine::Services& services, const engine::NewRun& request) {
    const RunRecord earlier = services.store().load_run(id);
    std::set<JobId> jobs;
    for (const JobRecord& job : earlier.jobs) {
      if (wanted(job)) jobs.insert(job.id);
    }
    if (jobs.empty()) reject("no job of run {} has ended without passing; send {{\"all\": true}} to rerun all", id);
    if (earlier.suite.native().starts_with((services.home / "serve/").native())) checkouts.suite_at(earlier.git.commit);
    return engine::create_rerun(services, earlier, std::move(jobs), request);
  };
  context.runs.start(create, answer_with_run(std::move(reply)));
}

http::Response cancel_by_request(Context& context, const RunRecord& run, std::optional<JobId> job) {
  if (run.ended) throw Refusal(409, fmt::format("run {} has ended", run.id));
  if (job && !context.store.is_owned(run.id))
    throw Refusal(409, fmt::format("run {} was cut off, so only all of it can be cancelled", run.id));
  context.runs.cancel(run.id, job.value_or(0), "from the dashboard or the API");
  return http::json_response({{"run", run.id}, {"job", job}}, 202);
}

http::Response accept_level(store::Store& store, const Request& request) {
  const JobRecord job = existing_job(store, request.id("id"));
  const std::string reason = ActionBody(request, {"reason"}).text("reason");
  if (trim(reason).empty()) reject("\"reason\" must say why the regression is acceptable");
  store::History history(store.database());
  Json levels = Json::object();
  store.database().transaction([&] {
    const std::vector<HistoryEntry> entries = history.entries(job.spec.name);
    const auto entry = std::ranges::find(entries, job.id, &HistoryEntry::job);
    if (entry == entries.end() || entry->verdict != Verdict::regressed)
      throw Refusal(409, fmt::format("job {} is not a regression in the main branch's history", job.id));
    history.accept(*entry, reason);
    for (const HistoryValue& value : entry->values) {
      if (value.regressed) levels[value.metric] = json_number(value.value);
    }
  });
  return http::json_response({{"job", job.id}, {"reason", reason}, {"levels", std::move(levels)}});
}

engine::BisectRequest bisection_asked_for(store::Store& store, const Request& request) {
  const JobRecord bad = existing_job(store, request.id("id"));
  const ActionBody body(request, {"good", "metric", "budget"});
  refuse_side_job(bad);
  const auto good = body.id("good") ? body.id("good") : store::History(store.database()).last_good_job(bad);
  if (!good) throw Refusal(409, fmt::format("job {} has no earlier good run; name one as \"good\"", bad.id));
  if (*good == bad.id) reject("\"good\" is the bad job itself");
  const JobRecord good_job = existing_job(store, *good);
  refuse_side_job(good_job);
  for (const RunId run : {good_job.run, bad.run}) refuse_gated_run(store.load_run(run, false));
  engine::BisectRequest bisection{*good, bad.id, body.text("metric")};
  engine::set_budget(bisection, body.text("budget"));
  return bisection;
}

}  // namespace

void add_action_routes(Context& context, RunHost& runs, Scheduler& scheduler) {
  http::Router& router = context.router;
  router.change("/api/v1/runs/{id}/rerun", [&context](const Request& request, Reply reply) {
    const RunRecord run = existing_run(context.store, request.id("id"));
    const auto wanted = [all = ActionBody(request, {"all"}).flag("all")](const JobRecord& job) {
      return all || (job.verdict && job.verdict != Verdict::passed);
    };
    start_rerun(context, run, wanted, std::move(reply));
  });
  router.change("/api/v1/jobs/{id}/rerun", [&context](const Request& request, Reply reply) {
    const JobRecord job = existing_job(context.store, request.id("id"));
    refuse_side_job(job);
    start_rerun(
        context, context.store.load_run(job.run, false), [id = job.id](const JobRecord& each) { return each.id == id; },
        std::move(reply));
  });
  router.change("/api/v1/runs/{id}/cancel", [&context](const Request& request, const Reply& reply) {
    reply(cancel_by_request(context, existing_run(context.store, request.id("id")), std::nullopt));
  });
  router.change("/api/v1/jobs/{id}/cancel", [&context](const Request& request, const Reply& reply) {
    const JobRecord job = existing_job(context.store, request.id("id"));
    if (job.verdict) throw Refusal(409, fmt::format("job {} has ended", job.id));
    reply(cancel_by_request(context, context.store.load_run(job.run, false), job.id));
  });
  router.change("/api/v1/jobs/{id}/accept", [&context](const Request& request, const Reply& reply) {
    reply(accept_level(context.store, request));
  });
  router.change("/api/v1/jobs/{id}/bisect", [&context, &runs](const Request& request, Reply reply) {
    runs.bisect(bisection_asked_for(context.store, request), answer_with_run(std::move(reply)));
  });
  router.change("/api/v1/schedules/run", [&context, &scheduler](const Request& request, Reply reply) {
    const std::string name = ActionBody(request, {"name"}).text("name");
    std::vector<std::string> names;
    for (ScheduleRecord& schedule : load_schedules(context.store.database())) names.push_back(std::move(schedule.name));
    if (std::ranges::count(names, name) == 0)
      throw Refusal(404, fmt::format("there is no schedule \"{}\"{}", name, suggest(name, names)));
    scheduler.run_now(name, answer_with_run(std::move(reply)));
  });
}

}  // namespace shakedown::service
