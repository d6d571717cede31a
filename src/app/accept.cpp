#include "app/accept.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>

#include "app/history/names.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/history/baselines.h"
#include "judge/history/regression.h"
#include "model/approval.h"
#include "model/green.h"

namespace shakedown::app {
namespace {

using MetricNames = std::vector<std::string>;
// An entry, and then all later ones of its series.
using EntryOnwards = std::vector<HistoryEntry>;

// And is otherwise sound.
bool has_less_evidence(store::Store& store, const HistoryEntry& entry) {
  if (!entry.job) return false;
  const JobRecord job = store.load_job(*entry.job);
  return std::ranges::count(job.doubts, DoubtKind::less_evidence, &Doubt::kind) > 0;
}

// That very job for an id; otherwise the latest run that fits, of each job meant.
std::vector<EntryOnwards> entries_named(store::Store& store, const std::string& word,
                                        const std::function<bool(const HistoryEntry&)>& fits) {
  const std::optional<int64_t> id = parse_int(word);
  if (id && store.load_job(*id).purpose != Purpose::main) {
    reject(
        "job {} is not in the history, which only clean runs of the upstream main branch with the usual vars enter; "
        "accept the regression once it is there",
        *id);
  }
  std::vector<EntryOnwards> found;
  for (const std::string& name : histories_named(store, word)) {
    const std::vector<HistoryEntry> entries = store::History(store).entries(name);
    const auto entry = std::find_if(entries.rbegin(), entries.rend(),
                                    [&](const HistoryEntry& each) { return id ? each.job == id : fits(each); });
    if (entry != entries.rend()) found.emplace_back(std::prev(entry.base()), entries.end());
  }
  return found;
}

std::string subject_of(const std::string& word) { return parse_int(word) ? "job " + word : word; }

const HistoryValue* value_named(const HistoryEntry& entry, const std::string& metric) {
  const auto found = std::ranges::find(entry.values, metric, &HistoryValue::metric);
  return found == entry.values.end() ? nullptr : &*found;
}

MetricNames regressed_metrics(const HistoryEntry& entry, const MetricNames& among = {}) {
  MetricNames names;
  for (const HistoryValue& value : entry.values) {
    if (value.regressed && (among.empty() || std::ranges::count(among, value.metric) > 0))
      names.push_back(value.metric);
  }
  return names;
}

MetricNames still_regressed(const HistoryEntry& entry) {
  MetricNames names = entry.accepted.empty() ? regressed_metrics(entry) : MetricNames();
  std::erase_if(names, [&](const std::string& name) { return !value_named(entry, name)->accepted.empty(); });
  return names;
}

// What the regression check would have said of it, had the runs before it been accepted by then.
bool is_at_accepted_level(store::Store& store, const HistoryEntry& entry, const HistoryValue& value) {
  JobRecord job = store.load_job(*entry.job);
  job.spec.name = entry.name;  // which follows a rename
  const auto rule = engine::regression_rule_of(job.spec, value.metric);
  if (!rule) return false;
  const MetricPast past = store::History(store).past_of(job, value.metric, entry.time);
  const judge::MetricState state = judge::judge_metric(*rule, past, std::array{value.value}, 0).state;
  return state == judge::MetricState::steady || state == judge::MetricState::improved;
}

// A metric is followed while it stays red. Once it has mended, or become worse again, what comes is another regression.
void accept_later_runs(store::Store& store, const EntryOnwards& entries, store::Acceptance& record) {
  MetricNames open = record.runs.front().metrics;
  const HistoryEntry& first = entries.front();
  for (const HistoryEntry& later : std::span(entries).subspan(1)) {
    if (!ran_well(later.verdict) || later.accelerator != first.accelerator || later.hosts != first.hosts) continue;
    if (!later.job || later.verdict != Verdict::regressed) return;
    if (has_less_evidence(store, later) && !has_less_evidence(store, first)) return;
    std::erase_if(open, [&](const std::string& metric) {
      const HistoryValue* value = value_named(later, metric);
      return value == nullptr || !value->regressed || !is_at_accepted_level(store, later, *value);
    });
    if (open.empty()) return;
    adopt_acceptance(store, later);
    add_accepted_run(store, record, later, open);
  }
}

Accepted as_it_is_now(store::Store& store, const HistoryEntry& entry, store::Acceptance record) {
  std::vector<HistoryEntry> entries = store::History(store).entries(entry.name);
  return {std::move(*std::ranges::find(entries, entry.uuid, &HistoryEntry::uuid)), std::move(record)};
}

void require_regressed(const std::vector<EntryOnwards>& found, const AcceptRequest& request) {
  if (found.empty())
    reject("{} has no regression to accept; `shakedown history show` marks those that there are",
           subject_of(request.word));
  MetricNames all;
  for (const EntryOnwards& entries : found)
    std::ranges::copy(regressed_metrics(entries.front()), std::back_inserter(all));
  for (const std::string& metric : request.metrics) {
    if (std::ranges::count(all, metric) == 0)
      reject("\"{}\" has not regressed in {}{}", metric, subject_of(request.word),
             all.empty() ? "" : suggest(metric, all));
  }
}

void refuse_if_built_on(store::Store& store, const store::Acceptance& record, const std::string& name) {
  const std::vector<HistoryEntry> entries = store::History(store).entries(name);
  const store::AcceptedRun& own = record.runs.front();
  const auto first = std::ranges::find(entries, own.uuid, &HistoryEntry::uuid);
  if (first == entries.end()) return;
  if (first->metadata.contains(kApprovalsKey)) reject("this level came with an approved change, which has been merged");
  const std::vector<MetricRecord> measured = own.job ? store.load_job(*own.job).metrics : std::vector<MetricRecord>();
  const auto keeps_the_level = [&](const HistoryEntry& later, const std::string& metric) {
    const HistoryValue* value = value_named(later, metric);
    if (value == nullptr || value->regressed || (later.verdict != Verdict::passed && later.accepted.empty()))
      return false;
    const auto old =
        std::ranges::find_if(measured, [&](const MetricRecord& each) { return each.metric.name == metric; });
    return old == measured.end() || !old->baseline ||
           std::abs(value->value - old->metric.value) < std::abs(value->value - *old->baseline);
  };
  // A level that another acceptance holds as well stays whatever becomes of this one.
  MetricNames metrics = own.metrics;
  for (const store::Acceptance& other : acceptances_of(store, *first)) {
    if (other.id == record.id || other.undone) continue;
    for (const std::string& metric : std::ranges::find(other.runs, own.uuid, &store::AcceptedRun::uuid)->metrics)
      std::erase(metrics, metric);
  }
  std::vector<std::string> runs;
  for (const HistoryEntry& later : std::ranges::subrange(std::next(first), entries.end())) {
    if (!later.job || std::ranges::count(record.runs, later.uuid, &store::AcceptedRun::uuid) > 0) continue;
    if (std::ranges::any_of(metrics, std::bind_front(keeps_the_level, std::cref(later))))
      runs.push_back(std::to_string(store.load_job(*later.job).run));
  }
  if (!runs.empty()) {
    reject(
        "{} has passed at that level since, in run{} {}, which would keep it as the baseline; first take {} out with "
        "`shakedown history drop RUN`",
        name, runs.size() > 1 ? "s" : "", join(runs, ", "), runs.size() > 1 ? "those" : "that");
  }
}

}  // namespace

std::vector<Accepted> accept_regressions(store::Store& store, const AcceptRequest& request) {
  if (trim(request.reason).empty()) reject("--reason must say why the regression is acceptable");
  std::vector<Accepted> accepted;
  store.transaction([&] {
    std::vector<EntryOnwards> found = entries_named(store, request.word, [&](const HistoryEntry& entry) {
      return ran_well(entry.verdict) || has_less_evidence(store, entry);
    });
    std::erase_if(found, [&](const EntryOnwards& entries) {
      return entries.front().verdict != Verdict::regressed && !has_less_evidence(store, entries.front());
    });
    require_regressed(found, request);
    for (const EntryOnwards& entries : found) {
      const HistoryEntry& entry = entries.front();
      MetricNames metrics = regressed_metrics(entry, request.metrics);
      if (metrics.empty() && !request.metrics.empty()) continue;
      adopt_acceptance(store, entry);
      store::Acceptance record{.reason = request.reason, .by = request.by, .time = current_time()};
      add_acceptance(store, record);
      add_accepted_run(store, record, entry, std::move(metrics));
      accept_later_runs(store, entries, record);
      accepted.push_back(as_it_is_now(store, entry, std::move(record)));
    }
  });
  return accepted;
}

std::vector<Accepted> undo_acceptance(store::Store& store, const AcceptRequest& request, std::optional<int64_t> id) {
  const auto latest_of = [&](const HistoryEntry& entry) {
    std::optional<store::Acceptance> latest;
    for (store::Acceptance& record : acceptances_of(store, entry)) {
      const MetricNames& has = record.runs.front().metrics;
      const bool fits = request.metrics.empty() || std::ranges::find_first_of(has, request.metrics) != has.end();
      if (!record.undone && fits && id.value_or(record.id) == record.id) latest = std::move(record);
    }
    return latest;
  };
  std::vector<Accepted> undone;
  store.transaction([&] {
    const auto has_one = [&](const HistoryEntry& entry) { return latest_of(entry).has_value(); };
    for (const EntryOnwards& entries : entries_named(store, request.word, has_one)) {
      const HistoryEntry& entry = entries.front();
      adopt_acceptance(store, entry);
      std::optional<store::Acceptance> record = latest_of(entry);
      if (!record) continue;
      refuse_if_built_on(store, *record, entry.name);
      record->undone = current_time();
      record->undone_by = request.by;
      save_undoing(store, *record);
      undone.push_back(as_it_is_now(store, entry, std::move(*record)));
    }
    if (undone.empty()) reject("{} has no acceptance to undo", subject_of(request.word));
  });
  return undone;
}

Json accepted_json(const Accepted& accepted) {
  const auto& [entry, record] = accepted;
  const auto own = std::ranges::find(record.runs, entry.uuid, &store::AcceptedRun::uuid);
  Json levels = Json::object(), later = Json::array();
  for (const std::string& metric : own->metrics) levels[metric] = json_number(value_named(entry, metric)->value);
  for (const store::AcceptedRun& run : std::ranges::subrange(std::next(own), record.runs.end()))
    later.push_back(run.job);
  return {{"job", entry.name},
          {"job_id", entry.job},
          {"reason", record.reason},
          {"levels", std::move(levels)},
          {"later_jobs", std::move(later)},
          {"still_regressed", still_regressed(entry)}};
}

}  // namespace shakedown::app
