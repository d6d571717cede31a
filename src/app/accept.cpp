#include "app/accept.h"

#include <algorithm>

#include "app/history/names.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "model/green.h"

namespace shakedown::app {
namespace {

// And is otherwise sound.
bool has_less_evidence(store::Store& store, const HistoryEntry& entry) {
  if (!entry.job) return false;
  const JobRecord job = store.load_job(*entry.job);
  return std::ranges::count(job.doubts, DoubtKind::less_evidence, &Doubt::kind) > 0;
}

// That very job for an id; otherwise the latest run of each job meant that is still red.
std::vector<HistoryEntry> regressions_named(store::Store& store, const std::string& word) {
  const std::optional<int64_t> id = parse_int(word);
  if (id && store.load_job(*id).purpose != Purpose::main) {
    reject(
        "job {} is not in the history, which only clean runs of the upstream main branch with the usual vars enter; "
        "accept the regression once it is there",
        *id);
  }
  std::vector<HistoryEntry> found;
  for (const std::string& name : histories_named(store, word)) {
    const std::vector<HistoryEntry> entries = store::History(store).entries(name);
    const auto entry = std::find_if(entries.rbegin(), entries.rend(), [&](const HistoryEntry& each) {
      return id ? each.job == id : ran_well(each.verdict) || has_less_evidence(store, each);
    });
    if (entry != entries.rend() && (entry->verdict == Verdict::regressed || has_less_evidence(store, *entry)))
      found.push_back(*entry);
  }
  if (found.empty())
    reject("{} has no regression to accept; `shakedown history show` marks those that there are",
           id ? "job " + word : word);
  return found;
}

}  // namespace

std::vector<HistoryEntry> accept_regressions(store::Store& store, const std::string& word, const std::string& reason) {
  if (trim(reason).empty()) reject("--reason must say why the regression is acceptable");
  std::vector<HistoryEntry> entries;
  store.transaction([&] {
    entries = regressions_named(store, word);
    for (const HistoryEntry& entry : entries) store::History(store).accept(entry, reason);
  });
  return entries;
}

Json accepted_levels(const HistoryEntry& entry) {
  Json levels = Json::object();
  for (const HistoryValue& value : entry.values) {
    if (value.regressed) levels[value.metric] = json_number(value.value);
  }
  return levels;
}

}  // namespace shakedown::app
