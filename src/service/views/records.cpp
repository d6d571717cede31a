#include "service/views/records.h"

#include <algorithm>

#include "base/json.h"
#include "base/json_parts.h"
#include "model/approval.h"
#include "model/green.h"
#include "store/history/acceptances.h"
#include "store/history/history.h"

namespace shakedown::service::views {
namespace {

Json bisection_in_brief_json(store::Store& store, const store::BisectionRecord& record) {
  const bool going = !record.ended && record.run && !store.load_run(*record.run, false).ended;
  return {{"run", record.run},
          {"time", format_time(record.time)},
          {"state", record.ended ? "ended"
                    : going      ? "going"
                                 : "stopped"},
          {"summary", record.ended ? Json(record.summary) : Json()}};
}

Json acceptance_json(const store::Acceptance& record, const HistoryEntry& entry) {
  Json jobs = Json::array();
  for (const store::AcceptedRun& run : record.runs) {
    if (run.job) jobs.push_back(*run.job);
  }
  return {{"id", record.id == 0 ? Json() : Json(record.id)},
          {"metrics", std::ranges::find(record.runs, entry.uuid, &store::AcceptedRun::uuid)->metrics},
          {"jobs", std::move(jobs)},
          {"reason", record.reason},
          {"by", or_null(record.by)},
          {"time", or_null(record.time)},
          {"approved", entry.metadata.contains(kApprovalsKey)},
          {"undone", or_null(record.undone)},
          {"undone_by", or_null(record.undone_by)}};
}

}  // namespace

Json bisections_json(store::Store& store, const std::vector<store::BisectionRecord>& records) {
  Json list = Json::array();
  for (const store::BisectionRecord& record : records)
    list.emplace_back(bisection_in_brief_json(store, record))["answer"] = parse_json(record.answer, "the store");
  return list;
}

void add_records(store::Store& store, const store::JobSummary& job, Json& json) {
  Json regressions = Json::array(), acceptances = Json::array();
  if (const auto entry = store::History(store).entry(job.series, job.id)) {
    for (const HistoryValue& value : entry->values) {
      if (value.regressed)
        regressions.push_back(
            {{"metric", value.metric}, {"accepted", !value.accepted.empty() || !entry->accepted.empty()}});
    }
    for (const store::Acceptance& record : acceptances_of(store, *entry))
      acceptances.push_back(acceptance_json(record, *entry));
  }
  json["regressions"] = std::move(regressions);
  json["acceptances"] = std::move(acceptances);
  json["bisections"] = bisections_json(store, bisections_of_job(store, job.id));
}

void add_records_in_brief(store::Store& store, const store::JobSummary& job, JobId since, Json& json) {
  if (!is_broken(job.verdict)) return;
  if (const auto record = best_bisection(store, job.series, since, job.id))
    json["bisection"] = bisection_in_brief_json(store, *record);
  const auto entry = job.verdict == Verdict::regressed ? store::History(store).entry(job.series, job.id) : std::nullopt;
  if (!entry) return;
  for (const HistoryValue& value : entry->values) {
    if (!value.accepted.empty()) json["accepted_metrics"].push_back(value.metric);
  }
}

}  // namespace shakedown::service::views
