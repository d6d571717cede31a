#include "engine/admission.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace shakedown::engine {

Admission::Admission(const suite::Plan& plan, const NewRun& request, const suite::Checkout& checkout)
    : plan_(plan),
      purpose_(request.purpose.value_or(checkout.purpose)),
      scheduled_(request.options.as<ScheduledRun>() != nullptr || request.options.as<LatestRun>() != nullptr ||
                 suite::is_scheduled_workflow()) {
  if (purpose_ != Purpose::main || request.purpose || scheduled_) return;
  if (!checkout.ahead_of.empty()) {
    purpose_ = Purpose::pull_request;
    note_ = fmt::format("it stays out of the history, since its commit is not on {}", checkout.ahead_of);
    return;
  }
  if (plan.unusual_vars().empty()) return;
  note_ = fmt::format(
      "it stays out of the history, since --var {} is not the default; a var with `history: true` lets such runs in",
      join(plan.unusual_vars(), " or "));
  experiments_.resize(plan.jobs().size());
  usual_ = plan.with_usual_vars();
  for (size_t index = 0; usual_ && index < usual_->jobs().size(); ++index)
    usual_jobs_[usual_->jobs()[index].name] = index;
}

void Admission::decide(size_t index, JobRecord& job) {
  job.purpose = purpose_;
  if (!experiments_.empty()) {
    experiments_[index] =
        std::ranges::any_of(plan_.jobs()[index].needs, [&](size_t need) -> bool { return experiments_[need]; }) ||
        is_changed_by_vars(index);
    if (!experiments_[index]) return;
    job.purpose = Purpose::experiment;
  }
  if (!note_.empty()) job.history_notes.push_back(note_);
}

// A var reaches a job only through its specification, so a job whose specification is as ever is the usual job.
bool Admission::is_changed_by_vars(size_t index) const {
  const auto same = usual_jobs_.find(plan_.jobs()[index].name);
  if (!usual_ || same == usual_jobs_.end()) return true;
  const auto form = [](const suite::Plan& plan, size_t job) {
    return Json(plan.spec(job, [&](size_t need) { return plan.jobs()[need].name; }));
  };
  return form(plan_, index) != form(*usual_, same->second);
}

}  // namespace shakedown::engine
