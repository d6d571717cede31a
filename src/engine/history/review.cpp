#include "engine/history/review.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "engine/against/baseline.h"
#include "engine/approvals/merged.h"
#include "engine/history/baselines.h"
#include "engine/history/changes.h"
#include "engine/history/evidence.h"
#include "engine/history/lost_history.h"
#include "engine/history/timeline_rules.h"
#include "model/compile_only.h"
#include "store/history/approvals.h"

namespace shakedown::engine {
namespace {

using judge::MetricState;

// The review of one job. It keeps itself alive through the confirming runs, which the run remembers across a kill.
class HistoryReview : public std::enable_shared_from_this<HistoryReview> {
 public:
  HistoryReview(Run& run, JobRecord& job, LostHistoryFinder& lost, std::vector<ApprovedChange> merged, Callback done)
      : run_(run),
        job_(job),
        store_(run.services().store()),
        history_(store_),
        lost_(lost),
        merged_(std::move(merged)),
        baselines_(history_, job, good_run_for_circumstances(store_, job), review_evidence(store_, job, merged_),
                   job.spec.work.compile_only ? !run.record().options.against.empty() : has_dumps_on(job.spec)),
        done_(std::move(done)) {}

  void go_on() {
    for (const ApprovedChange& approval : merged_) {
      if (job_.under_review == Verdict::passed && baselines_.take_levels_of(approval.facts))
        notes_.push_back(fmt::format("it is at the level that {} approved: {}", approval.by, approval.reason));
    }
    if (job_.under_review != Verdict::passed || !baselines_.any(MetricState::suspect)) return conclude();
    // On another machine if there is one, since a slow machine is no regression.
    SideJob rerun{job_.id,
                  fmt::format("confirmation {}", ++reruns_),
                  job_.spec,
                  Purpose::confirmation,
                  job_.provenance.git,
                  job_.provenance.machines};
    run_.run_side_job(std::move(rerun),
                      [self = shared_from_this()](const JobRecord& result) { self->on_rerun(result); });
  }

 private:
  void on_rerun(const JobRecord& rerun) {
    if (rerun.verdict == Verdict::passed) {
      baselines_.add_confirming_run(job_, rerun);
    } else if (rerun.verdict == Verdict::failed) {
      baselines_.uphold_suspicions();
      notes_.push_back(
          fmt::format("job {}, run to confirm the regression, failed ({})", rerun.id, name_of(rerun.failure->cause)));
    } else {
      job_.under_review = rerun.verdict;
      job_.reason = fmt::format("a suspected regression could not be confirmed, since job {} ended as {}: {}", rerun.id,
                                name_of(*rerun.verdict), baselines_.describe(MetricState::suspect));
    }
    go_on();
  }

  void conclude() {
    if (job_.under_review == Verdict::passed && baselines_.any(MetricState::regressed)) {
      job_.under_review = Verdict::regressed;
      job_.reason = baselines_.describe(MetricState::regressed);
    }
    baselines_.annotate(job_);
    if (job_.under_review == Verdict::passed || job_.under_review == Verdict::regressed)
      note_the_state_of_its_history();
    const bool broke = job_.under_review == Verdict::failed || job_.under_review == Verdict::regressed;
    const std::optional<JobId> good = broke ? history_.last_good_job(job_) : std::nullopt;
    good ? explain(store_.load_job(*good)) : record();
  }

  void record() {
    std::ranges::move(notes_, std::back_inserter(job_.history_notes));
    store_.transaction([&] {
      if (job_.purpose == Purpose::main) {
        HistoryEntry entry = store::entry_of(job_, *job_.under_review, run_.record().started);
        baselines_.annotate(entry);
        if (entry.verdict == Verdict::passed) spend_approvals(entry);
        history_.record(entry);
      }
      done_();
    });
  }

  // From this entry on the approved levels are the baseline, and the approvals excuse nothing more.
  void spend_approvals(HistoryEntry& entry) const {
    for (const ApprovedChange& approval : merged_) {
      entry.metadata[kApprovalsKey] += approval.id + " ";
      entry.accepted = fmt::format("{} (approved by {})", approval.reason, approval.by);
    }
  }

  void note_the_state_of_its_history() {
    std::ranges::move(baselines_.notes(), std::back_inserter(notes_));
    if (history_.has_good_entry(job_)) return;
    if (std::string why = lost_.explain(store_, job_); !why.empty()) notes_.push_back(std::move(why));
  }

  void explain(JobRecord good) {
    const JobId id = good.id;
    const auto find_changes = [home = store_.home(), good = std::move(good), bad = job_] {
      std::vector<Change> changes = changes_between_jobs(home, good, bad);
      std::ranges::move(changed_programs(good, bad), std::back_inserter(changes));
      return changes;
    };
    offload_result(run_.services().loop, find_changes,
                   [this, self = shared_from_this(), id](std::vector<Change> changes) {
                     job_.changed = std::move(changes);
                     notes_.push_back(
                         job_.changed.empty()
                             ? fmt::format("nothing that Shakedown records differs from its last good run, job {}", id)
                             : fmt::format("its last good run was job {0}; `shakedown bisect {0} {1}` finds the cause",
                                           id, job_.id));
                     record();
                   });
  }

  Run& run_;
  JobRecord& job_;
  store::Store& store_;
  store::History history_;
  LostHistoryFinder& lost_;
  std::vector<ApprovedChange> merged_;  // into the job's tree, and not yet into the history
  Baselines baselines_;
  Callback done_;
  int reruns_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace

Reviewer history_reviewer() {
  return [lost = std::make_shared<LostHistoryFinder>()](Run& run, JobRecord& job, Callback done) {
    const auto review = [&run, &job, lost, done = std::move(done)](std::vector<ApprovedChange> merged) {
      std::make_shared<HistoryReview>(run, job, *lost, std::move(merged), done)->go_on();
    };
    const auto open = store::open_approvals(run.services().store(), series_of(job.spec));
    if (open.empty()) return review({});
    offload_result(
        run.services().loop, [folder = job.spec.work.source, open] { return merged_into(folder, open); }, review);
  };
}

}  // namespace shakedown::engine
