#include "engine/against/reviewer.h"

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "engine/against/sides.h"
#include "model/comparison/training.h"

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

// What a host records of its variables may be from before or after the dumps were turned on.
bool comes_from_dumping(const Change& change) {
  const auto plain = [](const std::optional<std::string>& path) {
    const std::string text = path.value_or("");
    const size_t ours = text.find("/hlo/.site");
    return ours == std::string::npos ? text : text.substr(std::min(text.find(':', ours), text.size() - 1) + 1);
  };
  return change.name.starts_with("XLA_FLAGS --xla_dump_") ||
         (change.name == "PYTHONPATH" && plain(change.before) == plain(change.after));
}

// A log that starts in the middle does not show whether its steps count from 0 or from 1, but the old side's does.
bool got_far_enough(const ResumeCheck& check, const JobSpec& job) {
  return job.checks.steps && !check.saved.empty() && !check.resumed.empty() &&
         check.resumed.back().step - check.saved.back().step >= *job.work.resume_steps - *job.checks.steps;
}

// One job's comparison. It keeps itself alive through its callbacks.
class JobComparison : public std::enable_shared_from_this<JobComparison> {
 public:
  JobComparison(Run& run, JobRecord& job, JobSpec old, AgainstHooks hooks, Callback done)
      : run_(run), job_(job), old_(std::move(old)), hooks_(std::move(hooks)), done_(std::move(done)) {
    runs_[1].push_back(job);
    runs_[1][0].verdict = job.failure ? Verdict::failed : Verdict::passed;
  }

  // The sides take turns, so that a machine's drift falls on both.
  void run_next() {
    const bool all_passed = std::ranges::all_of(runs_[0], went_through) && std::ranges::all_of(runs_[1], went_through);
    if (runs_[0].empty() || (all_passed && std::ssize(runs_[0]) < baseline().request.repeats)) {
      return run_side(runs_[0].size() < runs_[1].size() ? 0 : 1);
    }
    if (!job_.spec.work.resume_steps || !went_through(runs_[0][0]) || !went_through(runs_[1][0])) return compare_all();
    // Checkpoints at a cluster are too large to fetch, and the old side's evidence has been collected by now.
    if (!shares_a_local_folder()) return resume({.shared_with = runs_[0][0].folder});
    offload_result(
        loop(), [old = runs_[0][0], copy = copy_folder()] { return copy_shared_folder(old, copy); },
        [self = shared_from_this()](const std::string& problem) { self->resume_from_copy(problem); });
  }

 private:
  Loop& loop() { return run_.services().loop; }
  const Baseline& baseline() const { return *hooks_.baseline; }
  fs::path copy_folder() const { return job_.folder / "old-shared"; }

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
    run_.run_side_job(std::move(next), [self = shared_from_this(), side](const JobRecord& finished) {
      self->runs_[side].push_back(finished);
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
    next.spec.checks.expect.clear();
    if (!job_.spec.work.resume_run.empty()) next.spec.work.run = job_.spec.work.resume_run;
    run_.run_side_job(std::move(next), [self = shared_from_this()](const JobRecord& finished) {
      self->resumed_ = finished;
      self->compare_all();
    });
  }

  void compare_all() {
    offload_result(
        loop(), [self = shared_from_this(), tree = work_tree_of(run_.record())] { return self->compare_sides(tree); },
        [self = shared_from_this()](const Comparison& comparison) { self->conclude(comparison); });
  }

  // Off the loop, so it reads only this object's own copies.
  Comparison compare_sides(const fs::path& tree) {
    remove_tree(runs_[1][0].folder / "old-shared");
    std::vector<std::string> warnings;
    for (auto& side : runs_) {
      if (side.size() == 1 || went_through(side.back())) continue;
      warnings.push_back(fmt::format("a repeat did not pass, and is left out; see shakedown logs {}", side.back().id));
      side.pop_back();
    }
    const bool on_stack = baseline().commit.empty();
    const JobSpec& spec = runs_[1][0].spec;
    std::array sides = {
        side_of_jobs(on_stack ? "stack " + old_.work.stack.name : baseline().request.reference, runs_[0]),
        side_of_jobs(spec.name, runs_[1])};
    if (!on_stack) sides[0].copy_of = {baseline().repository, tree};
    Comparison comparison = compare(sides, baseline().request.options);
    comparison.resume = resumed_ ? judge_resume() : resume_;
    std::erase_if(comparison.changed, comes_from_dumping);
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
    job_.diff = comparison_record(comparison_json(comparison));
    job_.changed = comparison.changed;
    if (comparison.verdict() == Sameness::different && job_.under_review == Verdict::passed)
      job_.under_review = Verdict::regressed;
    if (hooks_.compared) hooks_.compared(job_, comparison);
    done_();
  }

  Run& run_;
  JobRecord& job_;
  JobSpec old_;
  AgainstHooks hooks_;
  Callback done_;
  std::array<std::vector<JobRecord>, 2> runs_;
  std::optional<JobRecord> resumed_;
  std::optional<ResumeCheck> resume_;  // where no run could be made
};

}  // namespace

Reviewer against_reviewer(AgainstHooks hooks) {
  return [hooks = std::move(hooks)](Run& run, JobRecord& job, Callback done) mutable {
    if (!hooks.baseline) hooks.baseline = std::make_shared<const Baseline>(load_baseline(run.record()));
    auto old = old_side_of(run.services(), run.record(), *hooks.baseline, job);
    // A job that failed after it had trained is compared too: what changed may be why.
    if (!old || (job.failure && (job.attempts.empty() || job.failure->blame() == Blame::stack))) return done();
    std::make_shared<JobComparison>(run, job, std::move(*old), hooks, std::move(done))->run_next();
  };
}

}  // namespace shakedown::engine
