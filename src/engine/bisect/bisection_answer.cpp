// A bisection's mixes and culprits, in terms of the two jobs.
#include <fmt/core.h>

#include "engine/bisect/bisection.h"
#include "model/bisection.h"

namespace shakedown::engine {

std::vector<Setting> Bisection::settings_of(const judge::bisect::Mix& mix) const {
  std::vector<Setting> settings;
  for (size_t lever = 0; lever < mix.size(); ++lever) {
    const bool at_an_end = mix[lever] == judge::bisect::kAsGood || mix[lever] == judge::bisect::kAsBad;
    settings.push_back({mix[lever] != judge::bisect::kAsGood,
                        at_an_end ? "" : journal_.waypoints.at(lever).list.at(mix[lever] - 1).value});
  }
  return settings;
}

std::vector<std::string> Bisection::names_of(const judge::bisect::Mix& mix) const {
  const std::vector<Setting> settings = settings_of(mix);
  std::vector<std::string> names;
  for (size_t index = 0; index < mix.size(); ++index) {
    const Lever& lever = differences_.levers()[index];
    const std::string version =
        settings[index].between.substr(0, lever.change.kind == ChangeKind::commit ? 12 : std::string::npos);
    if (settings[index].bad) names.push_back(lever.name() + (version.empty() ? "" : "=" + version));
  }
  return names;
}

NamedCulprit Bisection::name_culprit(const judge::bisect::Explanation::Culprit& culprit) const {
  NamedCulprit named{differences_.levers()[culprit.difference].change};
  const auto listed = journal_.waypoints.find(culprit.difference);
  if (listed == journal_.waypoints.end()) return named;
  const std::vector<Waypoint>& list = listed->second.list;
  const int first_bad = std::min(culprit.first_bad, static_cast<int>(list.size()));
  if (culprit.last_good > 0) named.change.before = list[culprit.last_good - 1].value;
  if (culprit.first_bad != judge::bisect::kAsBad) named.change.after = list[first_bad - 1].value;
  named.untested = first_bad - culprit.last_good - 1;
  if (named.untested == 0) named.note = list[first_bad - 1].note;
  return named;
}

BisectionAnswer Bisection::answer() const {
  BisectionAnswer answer{.good_job = request_.good,
                         .bad_job = request_.bad,
                         .job_name = differences_.bad().spec.name,
                         .metric = criterion_.metric(),
                         .criterion = criterion_.describe(),
                         .interrupted = has_work() && !over_,
                         .differences = differences_.levers().size(),
                         .not_varied = differences_.not_varied(),
                         .trials = judge::bisect::counted_trials(trials_)};
  for (size_t i = 0; i < trials_.size(); ++i) {
    const judge::bisect::Trial& trial = trials_[i];
    const bool measured = criterion_.shift() && trial.outcome == TrialResult::passed;
    answer.log.push_back(
        {trial_jobs_[i], names_of(trial.mix), trial.outcome, measured ? std::optional(trial.value) : std::nullopt});
    answer.host_hours += trial.host_hours;
  }
  for (const auto& [lever, waypoints] : journal_.waypoints) {
    if (waypoints.problem.empty()) continue;
    answer.warnings.push_back(fmt::format("versions of {} may be missing from the search: {}",
                                          differences_.levers()[lever].name(), waypoints.problem));
  }
  if (differences_.good().provenance.git.dirty || differences_.bad().provenance.git.dirty) {
    answer.warnings.emplace_back(
        "uncommitted edits are not recorded, so the trials used those that the work tree has now");
  }
  if (only_ || !has_work()) return answer;
  const judge::bisect::Step step = judge::bisect::next_step(problem(), trials_);
  answer.ending = step.ending;
  for (const judge::bisect::Explanation& explanation : step.explanations) {
    answer.causes.push_back({{}, explanation.exact, names_of(explanation.good), names_of(explanation.bad)});
    for (const auto& culprit : explanation.culprits) answer.causes.back().culprits.push_back(name_culprit(culprit));
  }
  return answer;
}

}  // namespace shakedown::engine
