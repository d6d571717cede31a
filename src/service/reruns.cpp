#include "service/reruns.h"

#include "app/latest.h"
#include "app/rerun.h"
#include "base/json_parts.h"
#include "service/action_parts.h"
#include "service/views/parts.h"
#include "store/history/main_line.h"

namespace shakedown::service {
namespace {

using Previewer = std::function<app::RunPreview(store::Store&)>;

Json preview_json(store::Store& store, const app::RunPreview& preview) {
  Json jobs = Json::array(), left_out = Json::array();
  for (const auto& [name, needed, why_not] : preview.jobs)
    jobs.push_back({{"name", name}, {"needed", needed}, {"counts", why_not.empty()}, {"why_not", or_null(why_not)}});
  for (const app::RunPreview::Job& job : preview.left_out)
    left_out.push_back({{"name", job.name}, {"why", job.why_not}});
  return {{"commit", or_null(preview.git.commit)},
          {"branch", or_null(preview.git.branch)},
          {"dirty", preview.git.dirty},
          {"behind", commits_behind(store, preview.git.commit)},
          {"jobs", std::move(jobs)},
          {"left_out", std::move(left_out)}};
}

void answer_with_preview(const RerunServices& services, Previewer preview, http::Reply reply) {
  const auto work = [home = services.store.home(), preview = std::move(preview), reply = std::move(reply)] {
    try {
      store::Store store(home);
      reply(http::json_response(preview_json(store, unless_in_conflict([&] { return preview(store); }))));
    } catch (const std::exception&) {
      reply(http::response_to_exception());
    }
  };
  services.loop.offload(work, [] {});
}

// Whether a rerun counts depends on where the branch is now, so that is looked at first.
void rerun_by_request(const RerunServices& services, app::RerunRequest request, bool dry_run, http::Reply reply) {
  const auto check_out = [&repository = services.repository, request](store::Store& store) {
    const RunRecord earlier = store.load_run(request.run, false);
    if (earlier.suite.native().starts_with((store.home() / "serve/").native())) repository.suite_at(earlier.git.commit);
  };
  const auto preview = [check_out, request](store::Store& store) {
    check_out(store);
    return app::preview_rerun(store, request);
  };
  const auto create = [check_out, request](app::Session& session, const NewRun& run) {
    check_out(session.store());
    return app::rerun(session, request, run);
  };
  services.keeper.refresh([services, preview, create, dry_run, reply = std::move(reply)] {
    dry_run ? answer_with_preview(services, preview, reply) : services.runs.start(create, answer_with_run(reply));
  });
}

void run_latest(const RerunServices& services, const std::vector<std::string>& names, bool dry_run,
                const http::Reply& reply) {
  const SuiteKeeper& keeper = services.keeper;
  const auto suite = keeper.in_force();
  if (!suite || !keeper.problem().empty())
    return reply(http::error_response(409, "the latest suite cannot be run: " + keeper.problem()));
  const auto preview = [suite, names](store::Store& store) { return app::preview_latest(store, *suite, names); };
  if (dry_run) return answer_with_preview(services, preview, reply);
  const auto create = [&keeper, suite, preview](app::Session& session, NewRun run) {
    suite::PlanOptions options{.now = current_time()};
    for (const app::RunPreview::Job& job : preview(session.store()).jobs) {
      if (!job.needed) options.names.push_back(job.name);
    }
    run.options.kind = LatestRun{};
    return keeper.start(session, *suite, options, std::move(run));
  };
  services.runs.start(create, answer_with_run(reply));
}

}  // namespace

void add_rerun_routes(http::Router& router, const RerunServices& services) {
  router.change("/api/v1/runs/{id}/rerun", [services](const http::Request& request, http::Reply reply) {
    const RunId run = views::find_run(services.store, request.id("id"));
    const ActionBody body(request, {"all", "dry_run"});
    const bool dry_run = body.flag("dry_run");
    rerun_by_request(services, {.run = run, .all = body.flag("all")}, dry_run, std::move(reply));
  });
  router.change("/api/v1/jobs/{id}/rerun", [services](const http::Request& request, http::Reply reply) {
    const store::JobSummary job = views::find_job(services.store, request.id("id"));
    const bool dry_run = ActionBody(request, {"dry_run"}).flag("dry_run");
    rerun_by_request(services, {job.run, job.id}, dry_run, std::move(reply));
  });
  router.change("/api/v1/suite/run", [services](const http::Request& request, http::Reply reply) {
    const ActionBody body(request, {"jobs", "dry_run"});
    const std::vector<std::string> names = body.texts("jobs");
    if (names.empty()) reject("\"jobs\" must name the jobs to run");
    services.keeper.refresh([services, names, dry_run = body.flag("dry_run"), reply = std::move(reply)] {
      run_latest(services, names, dry_run, reply);
    });
  });
}

}  // namespace shakedown::service
