#include "engine/bisect/bisection.h"

#include <algorithm>

#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"

namespace shakedown::engine {
namespace {

using judge::bisect::kAsBad;
using judge::bisect::kAsGood;
using judge::bisect::Mix;
using judge::bisect::Trial;

std::string trial_result(const JobRecord& job, const Trial& trial, const std::string& metric) {
  if (trial.outcome == TrialResult::passed)
    return metric.empty() ? "passed" : metric + " " + format_number(trial.value);
  if (trial.outcome == TrialResult::same_failure) return "failed in the same way";
  if (!job.failure) return "no " + metric + ", so it is stepped around";
  return fmt::format("{}, so it is {}", name_of(job.failure->cause),
                     trial.outcome == TrialResult::infra ? "not counted" : "stepped around");
}

std::string changes_in_short(const std::vector<std::string>& names, size_t levers) {
  if (names.empty()) return "no change";
  if (names.size() <= 3) return printable_line(join(names, ", "), 120);
  return fmt::format("{} of {} changes", names.size(), levers);
}

}  // namespace

Bisection::Bisection(Services& services, BisectRequest request)
    : services_(services),
      request_(std::move(request)),
      differences_(services.home, services.store().load_job(request_.good), services.store().load_job(request_.bad)),
      criterion_(services.store(), differences_.good(), differences_.bad(), request_.metric) {
  for (const JobRecord* job : {&differences_.good(), &differences_.bad()}) {
    if (services.store().load_run(job->run, false).options.as<UploadedRun>() != nullptr)
      reject("job {} was uploaded, and its scripts never run here; bisect it where it ran", job->id);
  }
  for (const JobRecord* job : {&differences_.good(), &differences_.bad()})
    services.backend_for(job->spec.where.target).check(job->spec);
  if (!fs::is_directory(differences_.bad().spec.work.source))
    reject("job {} ran in {}, which is gone", request_.bad, differences_.bad().spec.work.source);
  if (!request_.only.empty()) only_ = requested_mix();
}

Mix Bisection::requested_mix() {
  std::vector<std::string> names;
  for (const Lever& lever : differences_.levers()) names.push_back(lever.name());
  Mix mix(names.size(), kAsGood);
  for (const std::string& word : request_.only) {
    if (word == "none") continue;
    const size_t equals = word.find('=');
    const size_t index = std::ranges::find(names, word.substr(0, equals)) - names.begin();
    if (index == names.size())
      reject("--try: \"{}\" does not differ between the two jobs{}", word.substr(0, equals),
             suggest(word.substr(0, equals), names));
    mix[index] = kAsBad;
    if (equals == std::string::npos) continue;
    const Waypoints& all = journal_.waypoints[index] =
        find_waypoints(differences_, differences_.levers()[index], fs::temp_directory_path());
    const std::string wanted = word.substr(equals + 1);
    const bool is_commit = differences_.levers()[index].change.kind == ChangeKind::commit && wanted.size() >= 7;
    const auto found = std::ranges::find_if(all.list, [&](const Waypoint& each) {
      return each.value == wanted || (is_commit && each.value.starts_with(wanted));
    });
    if (found == all.list.end())
      reject("--try: {} is not between the two jobs' versions of {}. {}", wanted, names[index], all.problem);
    if (found + 1 != all.list.end()) mix[index] = static_cast<int>(found - all.list.begin()) + 1;
  }
  return mix;
}

store::OwnedRun Bisection::open_run() {
  store::Store& store = services_.store();
  const BisectionRun key{request_.good, request_.bad, criterion_.metric(), only_.has_value()};
  const auto settle_in = [&](const RunRecord& record) {
    run_id_ = record.id;
    folder_ = record.folder;
    sources_.emplace(differences_.bad().spec.work.source, folder_ / "sources", services_.home);
  };
  std::vector<RunRecord> earlier = store.list_runs();
  std::erase_if(earlier, [&](const RunRecord& run) {
    return !run.options.as<BisectionRun>() || *run.options.as<BisectionRun>() != key;
  });
  if (!earlier.empty() && !only_ && !request_.fresh) {
    auto owned = take_over_run(services_, earlier.back().id);
    if (!owned)
      reject("another process is searching between these jobs, as run {0}; wait for it, or `shakedown cancel {0}`",
             earlier.back().id);
    settle_in(owned->record);
    journal_ = Journal::load(folder_);
    load_trials();
    // What kept the ends from reproducing may have been put right since.
    if (judge::bisect::next_step(problem(), trials_).ending <= BisectionEnding::infra &&
        journal_.mixes.size() >= started_) {
      store.reopen_run(run_id_);
      return std::move(*owned);
    }
    journal_ = {};
  }
  const JobRecord& bad = differences_.bad();
  store::OwnedRun run{{.options = {.kind = key,
                                   .compile_only = bad.spec.work.compile_only,
                                   .secrets = store.load_run(bad.run, false).options.secrets},
                       .started = services_.loop.now()}};
  run.lock = store.add_run(run.record);
  settle_in(run.record);
  return run;
}

void Bisection::load_trials() {
  trials_.clear();
  trial_jobs_.clear();
  const std::vector<JobRecord> jobs = services_.store().load_side_jobs(run_id_);
  started_ = jobs.size();
  for (size_t i = 0; i < std::min(jobs.size(), journal_.mixes.size()); ++i) {
    // An outage that ended the last search says nothing about now.
    const bool was_lost = criterion_.read(jobs[i]).outcome == TrialResult::infra;
    if (!was_lost && journal_.mixes[i].size() == differences_.levers().size()) add_trial(jobs[i], journal_.mixes[i]);
  }
}

void Bisection::add_trial(const JobRecord& job, const Mix& mix) {
  if (!job.verdict || job.verdict == Verdict::cancelled) return;
  if (mix == Mix(mix.size(), kAsBad)) criterion_.learn_from_bad_end(job);
  trials_.push_back(criterion_.read(job));
  trials_.back().mix = mix;
  trial_jobs_.push_back(job.id);
}

judge::bisect::Problem Bisection::problem() const {
  judge::bisect::Problem problem{{}, criterion_.shift(), request_.most_trials, request_.most_host_hours};
  const std::vector<Lever>& levers = differences_.levers();
  for (size_t i = 0; i < levers.size(); ++i) {
    auto& difference = problem.differences.emplace_back();
    difference.is_suspected = levers[i].is_mentioned;
    difference.tied_to_previous =
        i > 0 && levers[i].kind == Lever::Kind::source && levers[i - 1].kind == Lever::Kind::source;
    const auto listed = journal_.waypoints.find(i);
    if (listed == journal_.waypoints.end()) continue;
    difference.moments.emplace();
    for (const Waypoint& waypoint : listed->second.list) difference.moments->push_back(waypoint.moment);
  }
  return problem;
}

void Bisection::start(Run& run, Callback progressed) {
  progressed_ = std::move(progressed);
  load_trials();
  if (only_) return run_trial(run, *only_);
  run.listener().on_note(fmt::format("searching {} for {}{}", count_of(differences_.levers().size(), "difference"),
                                     printable_line(criterion_.describe(), 160),
                                     trials_.empty() ? "" : ", going on after " + count_of(trials_.size(), "trial")));
  go_on(run);
}

void Bisection::go_on(Run& run) {
  if (run.is_cancelled()) return;
  const judge::bisect::Step step = only_ ? judge::bisect::Step() : judge::bisect::next_step(problem(), trials_);
  if (step.run) progressed_();
  if (step.run) return run_trial(run, *step.run);
  if (step.list_versions) return list_waypoints(run, *step.list_versions);
  over_ = true;
}

void Bisection::list_waypoints(Run& run, size_t lever) {
  offload_result(
      services_.loop, [this, lever] { return find_waypoints(differences_, differences_.levers()[lever], folder_); },
      [this, &run, lever, busy = run.hold()](Waypoints found) {
        if (found.list.size() > 1)
          run.listener().on_note(
              fmt::format("{} has {} versions to search", differences_.levers()[lever].name(), found.list.size()));
        journal_.waypoints[lever] = std::move(found);
        go_on(run);
      });
}

void Bisection::run_trial(Run& run, const Mix& mix) {
  const auto prepare = [this, settings = settings_of(mix), label = fmt::format("trial {}", started_ + 1)] {
    const std::string commit = differences_.commit_for(settings);
    SideJob side{.label = label,
                 .spec = differences_.spec_for(settings),
                 .git = {std::string(committed_part(commit)), "", commit.ends_with("-dirty")}};
    side.spec.work.source = sources_->at(commit);
    criterion_.adjust(side.spec);
    return side;
  };
  const auto finished = [this, &run, mix](const JobRecord& job) {
    if (job.verdict == Verdict::cancelled) return;
    add_trial(job, mix);
    run.listener().on_note(fmt::format("{}, job {}, with {}: {}", job.label, job.id,
                                       changes_in_short(names_of(mix), mix.size()),
                                       trial_result(job, trials_.back(), criterion_.metric())));
    go_on(run);
  };
  offload_result(services_.loop, prepare, [this, &run, mix, finished, busy = run.hold()](SideJob side) {
    journal_.mixes.resize(started_++);
    journal_.mixes.push_back(mix);
    journal_.save(folder_);
    run.run_side_job(std::move(side), finished);
  });
}

void Bisection::close() {
  journal_.save(folder_);
  sources_->remove();
}

}  // namespace shakedown::engine
