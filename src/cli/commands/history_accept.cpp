#include "app/accept.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "base/user.h"
#include "cli/history_input.h"

namespace shakedown::cli {
namespace {

struct AcceptFlags : app::AcceptRequest {
  bool undo = false;
};

std::string acceptance_text(const Json& accepted, bool undone) {
  std::string text;
  const auto say = [&](const std::string& line) {
    text += printable_line(fmt::format("{}: {}", accepted["job"].get<std::string>(), line)) + "\n";
  };
  if (undone) {
    say(fmt::format("the acceptance \"{}\" is undone", accepted["reason"].get<std::string>()));
  } else {
    for (const auto& [metric, level] : accepted["levels"].items())
      say(fmt::format("{} is judged against {} from now on", metric, format_number(number_from_json(level))));
    if (accepted["levels"].empty()) say("this run's evidence is the measure from now on");
    for (const Json& job : accepted["later_jobs"]) say(fmt::format("job {} is at that level too", dump_json(job)));
  }
  for (const Json& metric : accepted["still_regressed"]) say(metric.get<std::string>() + " counts as regressed");
  return text;
}

Exit run_accept(AcceptFlags flags, const Common& common) {
  if (flags.undo && !flags.reason.empty()) reject("--undo takes no --reason");
  if (!flags.undo && flags.reason.empty()) reject("--reason is required; say why the regression is acceptable");
  flags.by = current_user();
  const auto store = store::Store::open_existing(common.home());
  Json list = Json::array();
  std::string text;
  for (const app::Accepted& each :
       flags.undo ? app::undo_acceptance(*store, flags) : app::accept_regressions(*store, flags))
    text += acceptance_text(list.emplace_back(app::accepted_json(each)), flags.undo);
  common.json ? print_json({{flags.undo ? "undone" : "accepted", std::move(list)}}) : print(text);
  return Exit::fine;
}

}  // namespace

void add_history_accept(Command& root) {
  auto flags = std::make_shared<AcceptFlags>();
  history_group(root)
      .add("accept", "Make a regression, or less evidence, the new level",
           "shakedown history accept 41 --reason 'larger vocabulary'")
      .option("JOB", flags->word, "A job's id or name, a test's name, or a glob")
      .required()
      .option("-r,--reason", flags->reason, "Why; kept in the history")
      .option("-m,--metric", flags->metrics, "Only this metric (default: all that regressed); may repeat")
      .flag("--undo", flags->undo, "Take the latest acceptance back")
      .action([flags](const Common& common) { return run_accept(*flags, common); });
}

}  // namespace shakedown::cli
