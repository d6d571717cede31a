#include "engine/against/reviewer.h"

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "base/work_tree.h"
#include "engine/against/compiled_before.h"
#include "engine/against/layers.h"
#include "engine/against/measured_run.h"
#include "engine/against/redirect.h"
#include "engine/against/sides.h"
#include "engine/against/watch.h"
#include "engine/approvals/facts.h"
#include "judge/diff/allowances.h"
#include "model/comparison/training.h"
#include "model/roles.h"

namespace shakedown::engine {
namespace {

bool went_through(const JobRecord& job) { return job.verdict == Verdict::passed; }

// Returns what went wrong, if anything did.
std::string copy_shared_folder(const JobRecord& old, const fs::path& copy) {
  remove_tree(copy);
  const ProgramResult result = run_program({{"cp", "-a", "--reflink=auto", "--", old.shared_folder(), copy}});
  if (!result.ok()) return "the old side's shared folder could not be copied: " + std::string(trim(result.err));
  // A workload that appends its losses to a file there would seem to have started over.
  std::vector<std::string> ignored;
  for (const MetricRecord& record : old.metrics) {
    const fs::path cited = record.metric.source.file;
    if (record.metric.name != "loss" || !contains(cited.string(), "shared/")) continue;
    for (const evidence::FoundFile& file : evidence::walk_folder(copy, {}).warning_in(ignored)) {
      const bool is_its_like =
          cited.string().ends_with(file.name) || (file.host && file.path.extension() == cited.extension());
      if (is_its_like && contains(fs::canonical(file.path).string(), fs::canonical(copy).string()))
        fs::remove(file.path);
    }
  }
  return "";
}

// Listing the trees blocks, and one listing serves all jobs of a run.
class SharedTrees {
 public:
  SharedTrees(const Baseline& baseline, const RunRecord& run)
      : current_(baseline.repository),
        suite_folder_(run.suite.parent_path()),
        old_(work_tree_of(run)),
        home_(run.home) {}

  // Null for two stacks. Off the loop.
  const Trees* get() {
    const std::scoped_lock lock(mutex_);
    if (current_.empty()) return nullptr;
    // The project may have moved since the run was cut off.
    if (!fs::exists(current_)) current_ = top_of_tree(suite_folder_);
    return trees_ ? &*trees_ : &trees_.emplace(current_, old_, home_);
  }

  // One job at a time, since this writes to the old checkout.
  JobSpec confined(JobSpec old) {
    const Trees* trees = get();
    if (trees == nullptr) return old;
    const std::scoped_lock lock(mutex_);
    redirect_to_old_tree(*trees, old);
    watch_old_side(old, *trees);
    return old;
  }

 private:
  fs::path current_;
  fs::path suite_folder_;
  fs::path old_;
  fs::path home_;
  std::mutex mutex_;
  std::optional<Trees> trees_;
};

// A log that starts in the middle does not show whether its steps count from 0 or from 1, but the old side's does.
bool got_far_enough(const ResumeCheck& check, const JobSpec& job) {
  return job.checks.steps && !check.saved.empty() && !check.resumed.empty() &&
         check.resumed.back().step - check.saved.back().step >= *job.work.resume_steps - *job.checks.steps;
}

// One job's comparison. It keeps itself alive through its callbacks.
class JobComparison : public std::enable_shared_from_this<JobComparison> {
 public:
  JobComparison(Run& run, JobRecord& job, std::shared_ptr<SharedTrees> trees, AgainstHooks hooks, Callback done)
      : run_(run),
        job_(job),
        trees_(std::move(trees)),
        hooks_(std::move(hooks)),
        done_(std::move(done)),
        repeats_(static_cast<size_t>(baseline().request.repeats)) {
    runs_[1].push_back(job);
    runs_[1][0].verdict = passed_by_itself(job) ? Verdict::passed : Verdict::failed;
  }

  void start(JobSpec old) {
    written_ = old.work;
    written_.run = shown_run(old);
    written_.setup = shown_setup(old);
    offload_result(
        loop(), [trees = trees_, old = std::move(old)] { return trees->confined(old); },
        [self = shared_from_this()](JobSpec confined) {
          self->old_ = std::move(confined);
          self->run_next();
        });
  }

 private:
  // The sides take turns, so that a machine's drift falls on both. Each choice rests on the stored jobs alone, so after
  // a kill the same ones are made again.
  void run_next() {
    if (has_added_runs_ && runs_[0].size() == repeats_ && needs_more_runs()) ++repeats_;
    if (runs_[0].empty() || (all_passed() && runs_[0].size() < repeats_))
      return run_side(runs_[0].size() < runs_[1].size() ? 0 : 1);
    if (has_added_runs_) return compare_all();
    if (!job_.spec.work.resume_steps || !went_through(runs_[0][0]) || !went_through(runs_[1][0])) return compare_all();
    // Checkpoints at a cluster are too large to fetch, and the old side's evidence has been collected by now.
    if (!shares_a_local_folder()) return resume({.shared_with = runs_[0][0].folder});
    offload_result(
        loop(), [old = runs_[0][0], copy = copy_folder()] { return copy_shared_folder(old, copy); },
        [self = shared_from_this()](const std::string& problem) { self->resume_from_copy(problem); });
  }

  Loop& loop() { return run_.services().loop; }
  const Baseline& baseline() const { return *hooks_.baseline; }
  fs::path copy_folder() const { return job_.folder / "old-shared"; }

  ComparisonOptions options() const {
    const JobSpec& spec = runs_[1][0].spec;
    ComparisonOptions options = baseline().request.options;
    Allowances& held_to = options.held_to = spec.checks.compare.value_or(Allowances());
    options.array_tolerance = held_to.array_tolerance;
    if (spec.work.compile_only && !held_to.reported.contains("hlo"))
      held_to.max_change.emplace("device_memory", kEquivalentDeviceMemoryGrowth);
    // A workload may leave any arrays, such as timings.
    if (!spec.checks.compare) held_to.reported.emplace("arrays");
    return options;
  }

  bool all_passed() const {
    return std::ranges::all_of(runs_[0], went_through) && std::ranges::all_of(runs_[1], went_through);
  }

  bool needs_more_runs() const {
    if (!all_passed() || repeats_ >= kMostRunsForSpeed) return false;
    judge::SideRuns metrics;
    for (size_t side = 0; side < 2; ++side)
      std::ranges::transform(runs_[side], std::back_inserter(metrics[side]), stored_metrics);
    return judge::needs_more_runs(options().held_to, metrics);
  }

  bool shares_a_local_folder() {
    const fs::path folder = job_.shared_folder();
    return run_.services().backend_for(job_.spec.where.target).shared_place(job_.spec, folder) == folder;
  }

  void run_side(size_t side) {
    const size_t number = runs_[side].size() + 1;
    SideJob next{.parent = job_.id,
                 .label = (side == 0 ? "before" : "after") + (number == 1 ? "" : fmt::format("-{}", number)),
                 .spec = side == 0 ? old_ : job_.spec,
                 .git = side == 0 && !baseline().commit.empty() ? GitState{baseline().commit} : job_.provenance.git};
    // A repeat is only a sample: the first run has been held to these.
    next.spec.checks.expect.clear();
    next.spec.checks.expect_log.clear();
    next.spec.checks.expect_files.clear();
    next.spec.checks.golden.clear();
    next.spec.checks.strict = false;
    run_.run_side_job(std::move(next), [self = shared_from_this(), side](const JobRecord& finished) {
      self->runs_[side].push_back(compiled_before(self->run_.services().store(), finished).value_or(finished));
      self->run_next();
    });
  }

  void resume_from_copy(const std::string& problem) {
    if (!problem.empty()) {
      resume_ = {.reason = problem};
      return compare_all();
    }
    resume({.shared_from = copy_folder()});
  }

  void resume(SideJob next) {
    next.parent = job_.id;
    next.label = "resume";
    next.spec = job_.spec;
    next.git = job_.provenance.git;
    next.spec.checks.steps = job_.spec.work.resume_steps;
    next.spec.work.interrupts.clear();
    next.spec.checks.expect.clear();
    next.spec.checks.expect_log.clear();
    next.spec.checks.expect_files.clear();
    next.spec.checks.golden.clear();
    if (!job_.spec.work.resume_run.empty()) next.spec.work.run = job_.spec.work.resume_run;
    run_.run_side_job(std::move(next), [self = shared_from_this()](const JobRecord& finished) {
      self->resumed_ = finished;
      self->compare_all();
    });
  }

  void compare_all() {
    offload_result(
        loop(), [self = shared_from_this()] { return self->compare_sides(); },
        [self = shared_from_this()](const Comparison& comparison) { self->repeat_or_conclude(comparison); });
  }

  // More runs are worth their time only if they can still change the verdict.
  void repeat_or_conclude(const Comparison& comparison) {
    const bool is_open = comparison.verdict() != Sameness::different && comparison.obstacle.empty();
    if (can_record_layers(comparison, runs_[0][0], runs_[1][0])) return record_layers(comparison, {});
    if (has_added_runs_ || !is_open || !needs_more_runs()) return conclude(comparison);
    run_.listener().on_note(fmt::format("{} may have become slower, so both sides run again", job_.spec.name));
    has_added_runs_ = true;
    run_next();
  }

  void record_layers(Comparison comparison, std::vector<JobRecord> recorded) {
    const auto self = shared_from_this();
    if (recorded.size() == 2) {
      const auto add_layers = [comparison, recorded]() mutable {
        compare_layers({recorded[0], recorded[1]}, comparison);
        return comparison;
      };
      return offload_result(loop(), add_layers, [self](const Comparison& whole) { self->conclude(whole); });
    }
    const JobRecord& first = runs_[recorded.size()][0];
    run_.run_side_job({.parent = job_.id,
                       .label = recorded.empty() ? "before-layers" : "after-layers",
                       .spec = recording_one_step(recorded.empty() ? old_ : job_.spec),
                       .git = first.provenance.git},
                      [self, comparison = std::move(comparison), recorded](const JobRecord& finished) mutable {
                        recorded.push_back(finished);
                        self->record_layers(comparison, recorded);
                      });
  }

  // Off the loop, so it reads only this object's own copies.
  Comparison compare_sides() {
    remove_tree(runs_[1][0].folder / "old-shared");
    std::vector<std::string> warnings;
    std::array runs = runs_;
    for (auto& side : runs) {
      // A repeat that fails by its own fault is a finding.
      if (side.size() == 1 || went_through(side.back()) || side.back().verdict == Verdict::failed) continue;
      warnings.push_back(fmt::format("a repeat did not pass, and is left out; see shakedown logs {}", side.back().id));
      side.pop_back();
    }
    const Trees* trees = trees_->get();
    std::array sides = {
        side_of_jobs(trees == nullptr ? "stack " + old_.work.stack.name : baseline().request.reference, runs[0]),
        side_of_jobs(runs[1][0].spec.name, runs[1])};
    sides[0].trees = trees;
    Comparison comparison = compare(sides, options());
    comparison.resume = resumed_ ? judge_resume() : resume_;
    drop_own_changes(comparison.changed, written_);
    if (!comparison.hlo)
      warnings.emplace_back("neither side dumped HLO; the workload may not use XLA, or may clear its environment");
    std::ranges::move(warnings, std::back_inserter(comparison.warnings));
    return comparison;
  }

  ResumeCheck judge_resume() const {
    const std::string see = fmt::format("; see shakedown logs {}", resumed_->id);
    if (resumed_->verdict != Verdict::passed && resumed_->verdict != Verdict::failed) {
      return {.reason = fmt::format("the resumed run's verdict is {}{}", name_of(*resumed_->verdict), see)};
    }
    const judge::RunMetrics saved = metrics_of(runs_[0][0]);
    const judge::RunMetrics resumed = metrics_of(*resumed_);
    ResumeCheck check = judge::check_resume(saved, resumed, "");
    const auto& failure = resumed_->failure;
    if (!failure || (failure->cause == Cause::incomplete && got_far_enough(check, runs_[1][0].spec))) return check;
    const std::string line = failure->evidence.empty() ? "" : " (" + failure->evidence.back().text + ")";
    return judge::check_resume(saved, resumed, std::string(name_of(failure->cause)) + line + see);
  }

  void conclude(const Comparison& comparison) {
    Json diff = comparison_json(comparison);
    if (auto facts = facts_of(comparison)) {
      add_shifts(runs_, *facts);
      diff["to_approve"] = {{"base", baseline().commit}, {"facts", *facts}};
    }
    job_.diff = comparison_record(std::move(diff));
    // A cell that fitted before the change is no expected failure.
    if (job_.failure && went_through(runs_[0][0]) && !std::exchange(job_.spec.checks.may_fail, {}).empty())
      run_.services().store().save_spec(job_);
    job_.changed = comparison.changed;
    if (comparison.verdict() == Sameness::different && job_.under_review == Verdict::passed)
      job_.under_review = Verdict::regressed;
    if (hooks_.compared) hooks_.compared(job_, comparison);
    done_();
  }

  Run& run_;
  JobRecord& job_;
  std::shared_ptr<SharedTrees> trees_;
  AgainstHooks hooks_;
  Callback done_;
  size_t repeats_;
  bool has_added_runs_ = false;
  Workload written_;  // the old side's, before its paths were turned
  JobSpec old_;
  std::array<std::vector<JobRecord>, 2> runs_;
  std::optional<JobRecord> resumed_;
  std::optional<ResumeCheck> resume_;  // where no run could be made
};

}  // namespace

Reviewer against_reviewer(AgainstHooks hooks) {
  return [hooks = std::move(hooks), trees = std::shared_ptr<SharedTrees>()](Run& run, JobRecord& job,
                                                                            Callback done) mutable {
    if (!hooks.baseline) hooks.baseline = std::make_shared<const Baseline>(load_baseline(run.record()));
    if (!trees) trees = std::make_shared<SharedTrees>(*hooks.baseline, run.record());
    auto old = old_side_of(run.services(), run.record(), *hooks.baseline, job);
    // A job that failed after it had trained is compared too: what changed may be why.
    const bool is_the_stacks = job.failure && job.failure->blame() == Blame::stack && job.spec.checks.may_fail.empty();
    if (!old || is_the_stacks || (job.failure && job.attempts.empty())) return done();
    mark_for_reuse(*old, hooks.baseline->commit, job, run.record());
    std::make_shared<JobComparison>(run, job, trees, hooks, std::move(done))->start(std::move(*old));
  };
}

}  // namespace shakedown::engine
