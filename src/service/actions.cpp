#include "service/actions.h"

#include <algorithm>

#include "app/accept.h"
#include "app/approve.h"
#include "app/bisect.h"
#include "app/rerun.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "service/action_parts.h"
#include "service/views/parts.h"
#include "store/browse/summaries.h"

namespace shakedown::service {
namespace {

using http::Refusal;
using http::Reply;
using http::Request;

http::Response cancel_by_request(store::Store& store, RunHost& runs, const Request& request, RunId run,
                                 std::optional<JobId> job) {
  const std::string by(trim(ActionBody(request, {"by"}).text("by")));
  if (store.load_run(run, false).ended) throw Refusal(409, fmt::format("run {} has ended", run));
  if (job && !store.is_owned(run))
    throw Refusal(409, fmt::format("run {} was cut off, so only all of it can be cancelled", run));
  runs.cancel(run, job.value_or(0),
              (by.empty() ? "" : "by " + printable_line(by, 100) + ", ") + "from the dashboard or the API");
  return http::json_response({{"run", run}, {"job", job}}, 202);
}

http::Response answer_with_acceptance(JobId job, const app::Accepted& accepted) {
  Json json = app::accepted_json(accepted);
  json["job"] = job;
  json.erase("job_id");
  return http::json_response(json);
}

http::Response accept_level(store::Store& store, const Request& request) {
  const JobId job = views::find_job(store, request.id("id")).id;
  const ActionBody body(request, {"reason", "metrics", "by"});
  if (trim(body.text("reason")).empty()) reject("\"reason\" must say why the regression is acceptable");
  if (body.texts("metrics").empty() && request.json().value("metrics", Json()).is_array())
    reject("\"metrics\" names none; leave it out to accept all that regressed");
  const app::AcceptRequest asked{std::to_string(job), body.texts("metrics"), body.text("reason"), body.text("by")};
  return answer_with_acceptance(job, unless_in_conflict([&] { return app::accept_regressions(store, asked); }).front());
}

http::Response undo_accepted_level(store::Store& store, const Request& request) {
  const JobId job = views::find_job(store, request.id("id")).id;
  const ActionBody body(request, {"acceptance", "by"});
  const app::AcceptRequest asked{.word = std::to_string(job), .by = body.text("by")};
  const std::optional<int64_t> id = body.id("acceptance");
  return answer_with_acceptance(job,
                                unless_in_conflict([&] { return app::undo_acceptance(store, asked, id); }).front());
}

http::Response approve_by_request(store::Store& store, github::Integration& github, const Request& request) {
  const store::JobSummary job = views::find_job(store, request.id("id"));
  const ActionBody body(request, {"reason", "by"});
  if (trim(body.text("reason")).empty()) reject("\"reason\" must say why the differences are meant");
  if (trim(body.text("by")).empty()) reject("\"by\" must say who approves them");
  Json approval = approval_json(
      unless_in_conflict([&] { return app::approve_job(store, job.id, body.text("by"), body.text("reason")); }));
  approval["job"] = job.id;
  const RunOptions options = store.load_run(job.run, false).options;
  if (const auto* pull = options.as<PullRequestRun>()) github.look_at(pull->number);
  return http::json_response(approval);
}

BisectRequest bisection_asked_for(store::Store& store, const Request& request) {
  const auto repeatable = [&](JobId id) {
    JobRecord job = store.load_job(views::find_job(store, id).id);
    unless_in_conflict([&] { app::require_repeatable(store, job); });
    return job;
  };
  const JobRecord bad = repeatable(request.id("id"));
  const ActionBody body(request, {"good", "metric", "budget"});
  std::optional<JobId> good = body.id("good");
  if (const auto last =
          good ? std::nullopt : views::last_good_before(store, views::find_job(store, bad.id).series, bad.id))
    good = last->id;
  if (!good) throw Refusal(409, fmt::format("job {} has no earlier good run; name one as \"good\"", bad.id));
  if (*good == bad.id) reject("\"good\" is the bad job itself");
  BisectRequest bisection{repeatable(*good).id, bad.id, body.text("metric")};
  app::set_budget(bisection, body.text("budget"));
  return bisection;
}

}  // namespace

void add_action_routes(http::Router& router, store::Store& store, RunHost& runs, Scheduler& scheduler,
                       github::Integration& github) {
  router.change("/api/v1/runs/{id}/cancel", [&](const Request& request, const Reply& reply) {
    reply(cancel_by_request(store, runs, request, views::find_run(store, request.id("id")), std::nullopt));
  });
  router.change("/api/v1/jobs/{id}/cancel", [&](const Request& request, const Reply& reply) {
    const store::JobSummary job = views::find_job(store, request.id("id"));
    if (job.verdict) throw Refusal(409, fmt::format("job {} has ended", job.id));
    reply(cancel_by_request(store, runs, request, job.run, job.id));
  });
  router.change("/api/v1/jobs/{id}/accept",
                [&](const Request& request, const Reply& reply) { reply(accept_level(store, request)); });
  router.change("/api/v1/jobs/{id}/accept/undo",
                [&](const Request& request, const Reply& reply) { reply(undo_accepted_level(store, request)); });
  router.change("/api/v1/jobs/{id}/approve",
                [&](const Request& request, const Reply& reply) { reply(approve_by_request(store, github, request)); });
  router.change("/api/v1/jobs/{id}/bisect", [&](const Request& request, Reply reply) {
    runs.bisect(bisection_asked_for(store, request), answer_with_run(std::move(reply)));
  });
  router.change("/api/v1/schedules/run", [&](const Request& request, Reply reply) {
    const std::string name = ActionBody(request, {"name"}).text("name");
    std::vector<std::string> names;
    for (store::ScheduleRecord& schedule : load_schedules(store)) names.push_back(std::move(schedule.name));
    if (std::ranges::count(names, name) == 0)
      throw Refusal(404, fmt::format("there is no schedule \"{}\"{}", name, suggest(name, names)));
    scheduler.run_now(name, answer_with_run(std::move(reply)));
  });
}

}  // namespace shakedown::service
