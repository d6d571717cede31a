
#include "app/accept.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/history_input.h"

namespace shakedown::cli {
namespace {

struct AcceptFlags {
  std::string job;
  std::string reason;
};

Exit run_accept(const AcceptFlags& flags, const Common& common) {
  Json accepted = Json::array();
  std::string text;
  for (const HistoryEntry& entry :
       app::accept_regressions(*store::Store::open_existing(common.home()), flags.job, flags.reason)) {
    const Json levels = app::accepted_levels(entry);
    for (const auto& [metric, level] : levels.items())
      text += printable_line(fmt::format("{}: {} is judged against {} from now on", entry.name, metric,
                                         format_number(number_from_json(level)))) +
              "\n";
    if (levels.empty()) text += printable_line(entry.name + ": this run's evidence is the measure from now on") + "\n";
    accepted.push_back({{"job", entry.name}, {"job_id", entry.job}, {"reason", flags.reason}, {"levels", levels}});
  }
  common.json ? print_json({{"accepted", std::move(accepted)}}) : print(text);
  return Exit::fine;
}

}  // namespace

void add_history_accept(Command& root) {
  auto flags = std::make_shared<AcceptFlags>();
  history_group(root)
      .add("accept", "Make a regression, or less evidence, the new level",
           "shakedown history accept 41 --reason 'larger vocabulary'")
      .option("JOB", flags->job, "A job's id or name, a test's name, or a glob")
      .required()
      .option("-r,--reason", flags->reason, "Why; kept in the history")
      .required()
      .action([flags](const Common& common) { return run_accept(*flags, common); });
}

}  // namespace shakedown::cli
