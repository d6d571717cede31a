#include <algorithm>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/history_input.h"
#include "cli/history_store.h"

namespace shakedown::cli {
namespace {

struct AcceptFlags {
  std::string job;
  std::string reason;
};

// That very job for an id; otherwise the latest run of each job meant that is still red.
std::vector<HistoryEntry> regressions_named(store::Store& store, const std::string& word) {
  const std::optional<int64_t> id = parse_int(word);
  if (id && store.load_job(*id).purpose != Purpose::main) {
    reject(
        "job {} is not in the history, which only clean runs of the main branch enter; accept the regression once it "
        "is there",
        *id);
  }
  std::vector<HistoryEntry> found;
  for (const std::string& name : histories_named(store, word)) {
    const std::vector<HistoryEntry> entries = store::History(store).entries(name);
    const auto entry = std::find_if(entries.rbegin(), entries.rend(), [&](const HistoryEntry& each) {
      return id ? each.job == id : each.verdict == Verdict::passed || each.verdict == Verdict::regressed;
    });
    if (entry != entries.rend() && entry->verdict == Verdict::regressed) found.push_back(*entry);
  }
  if (found.empty())
    reject("{} has no regression to accept; `shakedown history show` marks those that there are",
           id ? "job " + word : word);
  return found;
}

Exit accept_regressions(const AcceptFlags& flags, const Common& common) {
  if (trim(flags.reason).empty()) reject("--reason must say why the regression is acceptable");
  const auto store = store::Store::open_existing(common.home());
  Json accepted = Json::array();
  std::string text;
  store->transaction([&] {
    for (const HistoryEntry& entry : regressions_named(*store, flags.job)) {
      store::History(*store).accept(entry, flags.reason);
      Json levels = Json::object();
      for (const HistoryValue& value : entry.values) {
        if (!value.regressed) continue;
        levels[value.metric] = json_number(value.value);
        text += printable_line(fmt::format("{}: {} is judged against {} from now on", entry.name, value.metric,
                                           format_number(value.value))) +
                "\n";
      }
      accepted.push_back(
          {{"job", entry.name}, {"job_id", entry.job}, {"reason", flags.reason}, {"levels", std::move(levels)}});
    }
  });
  common.json ? print_json({{"accepted", std::move(accepted)}}) : print(text);
  return Exit::fine;
}

}  // namespace

void add_history_accept(Command& root) {
  auto flags = std::make_shared<AcceptFlags>();
  history_group(root)
      .add("accept", "Make a regression the new level", "shakedown history accept 41 --reason 'larger vocabulary'")
      .option("JOB", flags->job, "A job's id or name, a test's name, or a glob")
      .required()
      .option("-r,--reason", flags->reason, "Why; kept in the history")
      .required()
      .action([flags](const Common& common) { return accept_regressions(*flags, common); });
}

}  // namespace shakedown::cli
