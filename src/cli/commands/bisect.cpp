#include <unistd.h>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/bisecting.h"
#include "model/bisection.h"
#include "report/history/bisection.h"

namespace shakedown::cli {
namespace {

struct BisectFlags {
  BisectRequest request;
  std::string budget;
};

Exit print_one_trial(const BisectionAnswer& answer, bool bad, const Common& common) {
  if (answer.log.empty()) throw SystemError("the trial was interrupted");
  const TrialSummary& trial = answer.log.back();
  const bool decided = trial.outcome == TrialResult::passed || trial.outcome == TrialResult::same_failure;
  const char* side = !decided ? "neither good nor bad" : bad ? "bad" : "good";
  if (common.json) {
    Json json = report::trial_json(trial);
    json["side"] = decided ? Json(side) : Json();
    print_json(json);
  } else {
    print(fmt::format("{}{}; see `shakedown logs {}`\n", side,
                      trial.value ? fmt::format(": {} {}", answer.metric, format_number(*trial.value)) : "",
                      trial.job));
  }
  return !decided ? Exit::no_finding : bad ? Exit::finding : Exit::fine;
}

Exit bisect_jobs(BisectFlags flags, const Common& common) {
  if (flags.request.good == flags.request.bad)
    reject("GOOD and BAD are the same job; give the id of one that was good, then of one that is bad");
  app::set_budget(flags.request, flags.budget);
  store::Store::open_existing(common.home());
  Console console(common.home());
  app::Search bisection(console.session(), flags.request);
  const BisectionAnswer answer = drive_bisection(console, bisection);
  if (!flags.request.only.empty()) return print_one_trial(answer, bisection.looks_bad(), common);
  const std::string home = home_flag_for(common.home());
  common.json ? print_json(report::bisection_json(answer, home))
              : print(report::bisection_text(answer, home, report::Terminal::of(STDOUT_FILENO)));
  return answer.is_found() ? Exit::fine : Exit::no_finding;
}

}  // namespace

void add_bisect(Command& root) {
  auto flags = std::make_shared<BisectFlags>();
  root.add("bisect", "Find the change that made a job fail or regress", "shakedown bisect 37 41 --budget 20")
      .option("GOOD", flags->request.good, "The id of a job that was good")
      .required()
      .option("BAD", flags->request.bad, "The id of a job that failed or regressed")
      .required()
      .option("-m,--metric", flags->request.metric,
              "Search for this metric's shift (default: the failure, or else the worst metric)")
      .option("--budget", flags->budget, "Stop after this many trials (20) or host-hours (6h), and give a range")
      .flag("--fresh", flags->request.fresh, "Start again, rather than go on with an earlier search between these jobs")
      .option("--try", flags->request.only,
              "Only run the good job once with this change, such as env:NAME, package:jax=0.7.1 or none; may repeat")
      .action([flags](const Common& common) { return bisect_jobs(*flags, common); });
}

}  // namespace shakedown::cli
