#include "github/gate/merged_suite.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>

#include "base/error.h"
#include "github/gate/bar.h"
#include "github/gate/build_secrets.h"
#include "github/gate/fixtures.h"
#include "github/gate/forks.h"
#include "model/compile_only.h"
#include "model/names.h"
#include "model/planned_job.h"
#include "model/roles.h"
#include "model/secret_variables.h"
#include "suite/jobs/keywords.h"
#include "suite/keys/github.h"
#include "suite/touched.h"

namespace shakedown::github {
namespace {

using suite::Plan;

constexpr size_t kMostAddedJobs = 2000;

std::string no_place_yet(size_t) { return ""; }
std::string no_place_at_all(size_t) { return kPlaceOfNoNeed; }

// A job of either suite, or of both.
struct MergedJob {
  std::optional<size_t> in_base;
  std::optional<size_t> in_proposal;
  PlannedJob planned;  // its needs are indexes of merged jobs
  bool selected = false;
  bool compared = false;
  std::string refusal;
};

class SuiteMerger {
 public:
  explicit SuiteMerger(Proposal proposal) : proposal_(std::move(proposal)) {
    pair_jobs();
    for (size_t index = 0; index < base().jobs().size(); ++index) learn_from(base().spec(index, no_place_yet));
    select_jobs();
    leave_out_untouched_jobs();
  }

  const Plan& base() const { return proposal_.base; }
  const Plan& proposed() const { return proposal_.proposed; }
  const std::vector<MergedJob>& jobs() const { return jobs_; }
  bool has_passed(const MergedJob& job) const { return proposal_.passed.contains(job.planned.name); }

  // Looks at the selected jobs and at all that they need.
  void examine(Remarks& overruled, Remarks& held_back) {
    const std::vector<bool> wanted = with_needs([](const MergedJob& job) { return job.selected; });
    const ForkRules rules{proposal_.allowed, base().github().fork_targets, base().stacks(), proposal_.changed};
    for (size_t index = 0; index < jobs_.size(); ++index) {
      if (!wanted[index]) continue;
      MergedJob& job = jobs_[index];
      HeldJob held = hold(job, no_place_yet);
      if (!job.in_base) job.refusal = place_new_job(held.spec);
      if (proposal_.fork && !proposal_.compile_only && !job.in_base &&
          !proposed().spec(*job.in_proposal, no_place_yet).work.fixtures.empty())
        job.refusal = "Fixtures run on the server, so a job that a fork adds cannot use any";
      // Before the rules for forks, since it then runs on the server's own machine.
      if (proposal_.compile_only) held.spec = as_compile_only(std::move(held.spec));
      for (const JobSpec& role : role_jobs(held.spec)) {
        if (job.refusal.empty() && proposal_.fork) job.refusal = fork_refusal(role, inputs_for(role), rules);
      }
      if (job.refusal.empty()) job.refusal = build_secret_refusal(held.spec, rules.stacks);
      const auto is_refused = [&](size_t need) { return !jobs_[need].refusal.empty(); };
      if (job.refusal.empty() && std::ranges::any_of(job.planned.needs, is_refused))
        job.refusal = "A job that it needs is not run";
      if (!job.refusal.empty()) held_back[job.refusal].push_back(job.planned.name);
      for (const std::string& change : held.overruled)
        overruled["This pull request " + change].push_back(job.planned.name);
      const auto& cluster = held.spec.where.target.kubernetes;
      const bool has_secrets = !held.spec.work.secrets.empty() ||
                               (cluster && !(cluster->secrets.empty() && cluster->secret_variables.empty()));
      if (proposal_.fork && job.refusal.empty() && has_secrets)
        overruled["Code from a fork runs without its secrets"].push_back(job.planned.name);
    }
  }

  template <typename Predicate>
  std::vector<bool> with_needs(Predicate chosen) const {
    std::vector<bool> wanted(jobs_.size());
    for (size_t index = jobs_.size(); index-- > 0;) {
      if (!wanted[index] && !chosen(jobs_[index])) continue;
      wanted[index] = true;
      for (const size_t need : jobs_[index].planned.needs) wanted[need] = true;
    }
    return wanted;
  }

  // `place` takes the index of a merged job.
  JobSpec spec(size_t index, const Plan::SharedPlace& place) const {
    JobSpec job = hold(jobs_[index], proposal_.compile_only ? no_place_at_all : place).spec;
    if (!jobs_[index].in_base) place_new_job(job);
    if (proposal_.compile_only) job = as_compile_only(std::move(job));
    confine(job);
    return job;
  }

  // The old side may read what the pull request's jobs wrote, so it too must be confined.
  bool admit_old_side(JobSpec& job) const {
    if (!jobs_[index_of_.at(canonical_name(job.name))].compared) return false;
    confine(job);
    return true;
  }

 private:
  // The proposal's jobs come first: the base's may need them, but they need none that only the base has.
  void pair_jobs() {
    for (size_t index = 0; index < proposed().jobs().size(); ++index) {
      index_of_[canonical_name(proposed().jobs()[index].name)] = index;
      jobs_.push_back({.in_proposal = index, .planned = proposed().jobs()[index]});
    }
    for (size_t index = 0; index < base().jobs().size(); ++index) {
      PlannedJob planned = base().jobs()[index];
      const auto [found, removed] = index_of_.try_emplace(canonical_name(planned.name), jobs_.size());
      index_of_base_job_.push_back(found->second);
      for (size_t& need : planned.needs) need = index_of_base_job_[need];
      if (removed) jobs_.push_back({.planned = std::move(planned)});
      jobs_[found->second].in_base = index;
    }
    if (jobs_.size() - base().jobs().size() > kMostAddedJobs)
      reject("the pull request adds more than {} jobs; add them in several steps", kMostAddedJobs);
  }

  void learn_from(const JobSpec& job) {
    base_tags_.push_back(job.tags);
    base_targets_.try_emplace(job.where.target.name, job.where.target);
    std::vector<std::string>& granted = secrets_of_test_[job.test];
    all_secrets_.merge(secret_variables(job));
    for (const std::string& name : job.work.secrets) {
      if (std::ranges::count(granted, name) == 0) granted.push_back(name);
    }
    for (const FixtureSpec& fixture : job.work.fixtures) {
      fixture_secrets_[fixture.name].insert(fixture.secrets.begin(), fixture.secrets.end());
    }
    signatures_ = job.checks.signatures;
    formats_ = job.checks.formats;
  }

  // Either side's tags can bring a job in, so neither can take it out.
  void select_jobs() {
    const suite::GithubSettings& settings = base().github();
    const suite::Keywords select(proposal_.compile_only ? settings.compile_only.value_or("") : settings.select);
    const suite::Keywords fork_select(proposal_.fork ? settings.fork_select : "");
    const suite::Keywords against(settings.against.value_or(""));
    for (MergedJob& job : jobs_) {
      const std::string& name = job.planned.name;
      const auto is_selected = [&](const std::vector<std::string>& tags) {
        return select.matches(name, tags) && fork_select.matches(name, tags);
      };
      if (job.in_base) {
        job.selected = is_selected(base_tags_[*job.in_base]);
        job.compared = settings.against && against.matches(name, base_tags_[*job.in_base]);
      }
      if (!job.selected && job.in_proposal)
        job.selected = is_selected(proposed().spec(*job.in_proposal, no_place_yet).tags);
      if (!proposal_.compile_only) continue;
      job.selected = job.selected && has_a_step_to_compile(hold(job, no_place_yet).spec);
      job.compared = job.in_base.has_value();
      job.planned.needs.clear();
    }
  }

  // By the base branch's `paths`. A status needs a job behind it, so where none is touched all run.
  void leave_out_untouched_jobs() {
    if (proposal_.changed.empty()) return;
    const std::vector<bool> touched = suite::jobs_touched_by(base(), proposal_.changed);
    const auto is_untouched = [&](const MergedJob& job) { return job.in_base && !touched[*job.in_base]; };
    if (std::ranges::none_of(jobs_, [&](const MergedJob& job) { return job.selected && !is_untouched(job); })) return;
    for (MergedJob& job : jobs_) job.selected &= !is_untouched(job);
  }

  HeldJob hold(const MergedJob& job, const Plan::SharedPlace& place) const {
    if (!job.in_proposal) {
      HeldJob held{base().spec(*job.in_base, [&](size_t need) { return place(index_of_base_job_[need]); }),
                   {"removes a job, which is run all the same"}};
      held.spec.checks.base_source = std::exchange(held.spec.work.source, proposed().file().parent_path());
      return held;
    }
    const JobSpec theirs = proposed().spec(*job.in_proposal, place);
    HeldJob held = job.in_base ? hold_to_base(base().spec(*job.in_base, no_place_yet), theirs) : hold_new(theirs);
    hold_fixtures(theirs, proposal_.fork, fixture_secrets_, held);
    return held;
  }

  HeldJob hold_new(const JobSpec& theirs) const {
    const auto secrets = secrets_of_test_.find(theirs.test);
    HeldJob held =
        hold_new_job(theirs, secrets == secrets_of_test_.end() ? std::vector<std::string>() : secrets->second);
    held.spec.checks.signatures = signatures_;
    held.spec.checks.formats = formats_;
    return held;
  }

  // Gives it the base branch's target and accelerator of those names, or says why it cannot.
  std::string place_new_job(JobSpec& job) const {
    const auto used = base_targets_.find(job.where.target.name);
    const auto target = used != base_targets_.end() ? used->second : base().target(job.where.target.name);
    if (!target) return fmt::format("The base branch has no target {}", job.where.target.name);
    job.where.target = *target;
    if (target->capacity && job.where.total_hosts() > *target->capacity)
      return fmt::format("On the base branch, the target {} has too few hosts", target->name);
    std::string unknown;
    const auto take_hardware = [&](auto& place) {
      if (place.accelerator.empty()) return;
      place.hardware = base().accelerator(place.accelerator, *target);
      if (!place.hardware) unknown = place.accelerator;
    };
    take_hardware(job.where);
    std::ranges::for_each(job.roles, take_hardware);
    return unknown.empty() ? "" : fmt::format("The base branch knows no accelerator {}", unknown);
  }

  const app::StackInputs& inputs_for(const JobSpec& job) {
    const auto known = std::ranges::find(inputs_, job.work.stack, &decltype(inputs_)::value_type::first);
    if (known != inputs_.end()) return known->second;
    return inputs_.emplace_back(job.work.stack, app::inputs_of(job.work.stack, base().file().parent_path())).second;
  }

  // A run hides only the secrets of its own jobs, and this one may have few.
  void confine(JobSpec& job) const {
    if (proposal_.fork) confine_fork(job, proposal_.variables, proposal_.allowed);
    for (const std::string& name : all_secrets_) {
      if (std::ranges::count(job.work.secrets, name) > 0) {
        job.work.env.erase(name);
      } else if (job.where.target.can().inherits_variables) {
        job.work.env.try_emplace(name, std::nullopt);
      }
      for (FixtureSpec& fixture : job.work.fixtures) {
        if (std::ranges::count(fixture.secrets, name) == 0) fixture.env.try_emplace(name, std::nullopt);
      }
    }
  }

  Proposal proposal_;
  std::vector<MergedJob> jobs_;
  std::map<std::string, size_t> index_of_;
  std::vector<size_t> index_of_base_job_;
  std::vector<std::vector<std::string>> base_tags_;
  std::map<std::string, TargetSpec> base_targets_;
  std::map<std::string, std::vector<std::string>> secrets_of_test_;
  FixtureSecrets fixture_secrets_;
  std::set<std::string> all_secrets_;
  std::string signatures_;
  std::string formats_;
  std::vector<std::pair<StackSpec, app::StackInputs>> inputs_;
};

}  // namespace

MergedSuite merge_suites(Proposal proposal) {
  const auto merger = std::make_shared<SuiteMerger>(std::move(proposal));
  Remarks overruled;
  Remarks held_back;
  merger->examine(overruled, held_back);

  const std::vector<bool> wanted = merger->with_needs([](const MergedJob& job) { return job.selected; });
  const auto is_due = [&](const MergedJob& job) {
    return wanted[static_cast<size_t>(&job - merger->jobs().data())] && job.refusal.empty() && !merger->has_passed(job);
  };
  const std::vector<bool> runs = merger->with_needs(is_due);
  std::vector<PlannedJob> planned;
  std::vector<size_t> merged_index;
  std::vector<size_t> planned_index(runs.size());
  bool compares = false;
  for (size_t index = 0; index < runs.size(); ++index) {
    if (!runs[index]) continue;
    const MergedJob& job = merger->jobs()[index];
    planned_index[index] = planned.size();
    merged_index.push_back(index);
    planned.push_back(job.planned);
    planned.back().pulled_in = !job.selected || !is_due(job);
    for (size_t& need : planned.back().needs) need = planned_index[need];
    compares |= job.compared && !planned.back().pulled_in;
  }
  const auto make = [merger, merged_index, planned_index](size_t index, const Plan::SharedPlace& place) {
    return merger->spec(merged_index[index], [&](size_t need) { return place(planned_index[need]); });
  };
  MergedSuite merged{merger->proposed().with_jobs(std::move(planned), make), std::move(overruled),
                     std::move(held_back)};
  if (compares) merged.admit_old_side = [merger](JobSpec& job) { return merger->admit_old_side(job); };
  return merged;
}

}  // namespace shakedown::github
