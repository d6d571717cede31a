#include "github/gate/gate.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/approve.h"
#include "app/plans.h"
#include "app/run.h"
#include "base/error.h"
#include "base/json.h"
#include "base/url.h"
#include "github/gate/merged_suite.h"
#include "model/green.h"
#include "store/browse/summaries.h"
#include "store/fixtures.h"

namespace shakedown::github {
namespace {

using Stage = Round::Stage;

constexpr std::chrono::days kOneDay(1);
constexpr const char* kFirstSurveyKey = "first survey";

// A status belongs to a commit, so one that was earned under another branch's rules must not pass for the main one's.
std::string context_for(const std::string& name, const Json& pull) {
  const std::string branch = text_at(pull, "/base/ref");
  return branch == text_at(pull, "/base/repo/default_branch") ? name : fmt::format("{} ({})", name, branch);
}

Sight sight_of(const Json& pull, const std::string& name) {
  Sight sight{.open = text_at(pull, "/state") == "open",
              .head = text_at(pull, "/head/sha"),
              .branch = text_at(pull, "/base/ref"),
              .context = context_for(name, pull),
              // A fork that was deleted has no id.
              .fork = number_at(pull, "/head/repo/id") == 0 ||
                      number_at(pull, "/head/repo/id") != number_at(pull, "/base/repo/id")};
  if (!is_full_hash(sight.head) || sight.branch.empty())
    throw CallFailure("GitHub's reply names no commit or no branch", 0, CallFailure::Kind::invalid);
  return sight;
}

suite::Plan load_from(const Checkout& checkout, const std::map<std::string, std::string>& vars) {
  return app::load_with_declared_vars(checkout.suite, {.now = current_time(), .within = checkout.top}, vars);
}

void end_without_run(Round& round, std::string obstacle, bool authors_fault) {
  round.stage = Stage::done;
  round.obstacle = std::move(obstacle);
  round.authors_fault = authors_fault;
}

}  // namespace

struct Gate::Visit {
  Pull pull;
  Sight sight;
  std::map<std::string, std::string> vars;
  bool last_try = false;
  std::string author;
  std::map<std::string, bool> writers;
  std::string tip;                   // of the base branch
  std::optional<suite::Plan> rules;  // its suite there
  std::string why_no_rules;
};

Gate::Gate(GateSettings settings, Client& client, store::Store& store, Workspace workspace)
    : settings_(std::move(settings)), client_(client), store_(store), workspace_(std::move(workspace)) {}

void Gate::survey() {
  store::GithubState state(store_);
  // Pull requests that lay idle before the server first ran are left alone until something happens in them.
  if (state.load(kFirstSurveyKey).is_null()) state.save(kFirstSurveyKey, format_time(current_time() - kOneDay));
  const auto oldest = state.load(kFirstSurveyKey).get<std::string>();
  const std::vector<int64_t> remembered = state.open_pulls();
  std::set<int64_t> due(remembered.begin(), remembered.end());
  client_.for_each("/pulls?state=open", [&](const Json& listed) {
    const Pull pull = load_pull(store_, number_at(listed, "/number"));
    const std::string updated = text_at(listed, "/updated_at");
    const bool moved = pull.open && pull.round.head != text_at(listed, "/head/sha");
    if (moved || (updated != pull.settled_at && updated >= oldest)) {
      due.insert(pull.number);
    } else {
      due.erase(pull.number);
    }
  });
  for (const int64_t number : due) Outbox(store_).ensure_look(number);

  std::vector<std::string> in_use;
  for (const auto& [id, jobs] : store::unfinished_runs(store_)) {
    const RunRecord run = store_.load_run(id, false);
    in_use.push_back(run.suite.native() + dump_json(run.options));
  }
  for (const store::FixtureRow& row : load_fixtures(store_))
    in_use.push_back(store_.load_job(row.job).spec.work.fixtures.at(row.position).source + "/");
  workspace_.sweep(current_time() - kOneDay, in_use);
}

bool Gate::can_write(Visit& visit, const std::string& login) {
  const auto [known, fresh] = visit.writers.try_emplace(login, false);
  if (!fresh || login.empty()) return known->second;
  const std::string permission =
      text_at(client_.find(fmt::format("/collaborators/{}/permission", url_encoded(login))), "/permission");
  return known->second = permission == "write" || permission == "admin";
}

void Gate::read_orders(Visit& visit) {
  const int64_t number = visit.pull.number;
  bool has_short_hash = false;
  client_.for_each(fmt::format("/issues/{}/comments", number), [&](const Json& comment) {
    if (visit.pull.obeyed.contains(number_at(comment, "/id"))) return;
    for (const Order& order : orders_in(text_at(comment, "/body"))) {
      visit.sight.orders.push_back({.comment = number_at(comment, "/id"),
                                    .order = order,
                                    .author = text_at(comment, "/user/login"),
                                    .edited = text_at(comment, "/created_at") != text_at(comment, "/updated_at")});
      has_short_hash |= !order.hash.empty() && !is_full_hash(order.hash);
    }
  });
  if (!has_short_hash) return;
  client_.for_each(fmt::format("/pulls/{}/commits", number),
                   [&](const Json& commit) { visit.sight.commits.push_back(text_at(commit, "/sha")); });
}

void Gate::read_rules(Visit& visit) {
  try {
    visit.tip = workspace_.fetch_branch(visit.sight.branch);
    const Checkout base = workspace_.check_out_base(visit.tip);
    // A branch with no suite has no gate.
    visit.sight.open = fs::exists(base.suite);
    if (visit.sight.open) visit.rules = load_from(base, visit.vars);
    if (visit.rules && settings_.compile_only) visit.sight.open = visit.rules->github().compile_only.has_value();
  } catch (const InputError& error) {
    visit.why_no_rules = fmt::format("the suite of the base branch does not load: {}", error.what());
  } catch (const SystemError& error) {
    if (!visit.last_try) throw;
    visit.why_no_rules = error.what();
  }
}

void Gate::read_trust(Visit& visit, const std::string& author, const std::string& owner) {
  const auto is_trusted = [&](const std::string& login) {
    return (visit.rules && is_listed(visit.rules->github().trusted, login)) || can_write(visit, login);
  };
  // Anyone can open a pull request from another's fork, whose owner then pushes to it.
  visit.sight.author_trusted = is_trusted(author) && (!visit.sight.fork || is_trusted(owner));
  for (OrderSeen& seen : visit.sight.orders) {
    seen.can_write = can_write(visit, seen.author);
    seen.trusted = is_trusted(seen.author);
  }
}

std::optional<RunRecord> Gate::results_of(store::Store& store, const Round& round) const {
  if (round.runs.empty()) return std::nullopt;
  std::vector<RunRecord> runs;
  runs.reserve(round.runs.size());
  for (const RunId id : round.runs) runs.push_back(store.load_run(id));
  RunRecord results = overlay(std::move(runs));
  results.suite = workspace_.without_paths(results.suite.native());
  return results;
}

std::string Gate::accept(const Round& round, const OrderSeen& seen, const std::string& id) {
  std::string why = id.empty() ? "no job has differences to approve"
                               : "its hash is neither the latest commit's nor that of its differences";
  for (const JobRecord& job : results_of(store_, round).value_or(RunRecord()).jobs) {
    if (!app::why_not_approvable(job).empty() || (!id.empty() && job.diff->to_approve != id)) continue;
    app::approve_job(store_, job.id, seen.author, seen.order.reason);
    why.clear();
  }
  return why;
}

Sequel Gate::look(int64_t number, const std::map<std::string, std::string>& vars, bool last_try) {
  Visit visit{.pull = load_pull(store_, number), .vars = vars, .last_try = last_try};
  Pull& pull = visit.pull;
  Round& round = pull.round;
  const Json seen = client_.get(fmt::format("/pulls/{}", number));
  // Times are in whole seconds, so a comment later in the same one would not change updated_at.
  const std::string updated = text_at(seen, "/updated_at");
  pull.settled_at = format_time(client_.their_time() - std::chrono::seconds(1)) > updated ? updated : "";
  visit.sight = sight_of(seen, settings_.name);
  visit.author = text_at(seen, "/user/login");

  if (round.stage == Stage::running && store_.load_run(round.runs.back(), false).ended) round.stage = Stage::done;
  if (visit.sight.open) read_orders(visit);
  const bool is_under_way = round.stage == Stage::running || round.stage == Stage::done;
  if (visit.sight.open && (!is_under_way || !is_current(round, visit.sight) || !visit.sight.orders.empty())) {
    read_rules(visit);
    read_trust(visit, visit.author, text_at(seen, "/head/repo/owner/login"));
    const auto results = round.obstacle.empty() && round.held_back.empty() ? results_of(store_, round) : std::nullopt;
    visit.sight.all_passed =
        results && std::ranges::all_of(results->jobs, [](const JobRecord& job) { return is_green(job); });
  }

  visit.sight.accept = [&](const OrderSeen& order, const std::string& id) { return accept(round, order, id); };
  const Round before = round;
  const std::optional<Round> given_up = advance(pull, visit.sight);
  Sequel sequel;
  if (given_up && !given_up->runs.empty()) sequel.cancel.push_back(given_up->runs.back());
  if (round.stage == Stage::starting) sequel.start = prepare_run(visit);
  store_.transaction([&] {
    for (const RunId run : sequel.cancel) store_.request_cancel(run, 0, "its pull request has moved on");
    if (before.stage != Stage::none && (before.head != round.head || before.context != round.context)) {
      const Status cancelled{before.head, before.context, "error", "cancelled: the pull request has moved on"};
      std::vector<Claim> claims;
      if (given_up) claims.push_back({number, true, Stage::dropped, cancelled});
      publish_status(store_, number, before, std::move(claims));
    }
    publish(store_, pull);
  });
  if (!pull.open && !pull.heads.empty() && !settings_.compile_only) workspace_.forget(number);
  return sequel;
}

app::CreateRun Gate::prepare_run(Visit& visit) {
  Round& round = visit.pull.round;
  const int64_t number = visit.pull.number;
  const auto stop = [&](std::string_view why, bool authors_fault) {
    end_without_run(round, workspace_.without_paths(why), authors_fault);
    return nullptr;
  };
  if (!visit.rules) return stop(visit.why_no_rules, false);
  std::optional<MergedSuite> merged;
  try {
    // What runs again must be the same merge as what has passed.
    if (round.runs.empty()) {
      round.base = visit.tip;
      round.merged = workspace_.merge(number, round.head, round.base).value_or("");
      if (round.merged.empty()) return stop("it conflicts with the base branch; merge that in, or rebase", true);
    }
    if (round.base != visit.tip) visit.rules = load_from(workspace_.check_out_base(round.base), visit.vars);
    Proposal proposal{*visit.rules,
                      load_from(workspace_.check_out_pull(number, round.merged), visit.vars),
                      round.fork,
                      settings_.forks,
                      workspace_.changed_files(round.base, round.merged),
                      settings_.variables};
    proposal.compile_only = settings_.compile_only;
    for (const JobRecord& job : results_of(store_, round).value_or(RunRecord()).jobs) {
      if (is_green(job)) proposal.passed.insert(job.spec.name);
    }
    merged = merge_suites(std::move(proposal));
  } catch (const InputError& error) {
    return stop(error.what(), true);
  } catch (const SystemError& error) {
    if (!visit.last_try) throw;
    return stop(error.what(), false);
  }
  round.overruled = merged->overruled;
  round.held_back = merged->held_back;
  if (merged->plan.jobs().empty()) return stop("", false);

  std::optional<AgainstRequest> against;
  const int repeats = settings_.compile_only ? 1 : visit.rules->github().repeats;
  if (merged->admit_old_side) against = {round.base, repeats, {}, merged->admit_old_side};
  return [this, number, plan = merged->plan, against, vars = visit.vars, author = visit.author](app::Session& session,
                                                                                                NewRun run) {
    Pull pull = load_pull(session.store(), number);
    run.purpose = Purpose::pull_request;
    run.git = {pull.round.merged, fmt::format("pull/{}", number)};
    run.vars = vars;
    run.started_by = author;
    std::erase_if(run.vars, [&](const auto& var) { return !plan.declares_var(var.first); });
    run.options.compile_only = settings_.compile_only;
    run.options.kind = PullRequestRun{number, pull.round.head, pull.round.base};
    run.stored = [&, earlier = std::move(run.stored)](const RunRecord& record) {
      earlier(record);
      pull.round.stage = Stage::running;
      pull.round.runs.push_back(record.id);
      publish(session.store(), pull);
    };
    return app::start_run(session, plan, std::move(run), against);
  };
}

void Gate::record_obstacle(int64_t number, const std::string& error) {
  Pull pull = load_pull(store_, number);
  if (pull.round.stage != Stage::starting) return;
  end_without_run(pull.round, workspace_.without_paths(error), false);
  store_.transaction([&] { publish(store_, pull); });
}

}  // namespace shakedown::github
