#include "app/history/names.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/history_input.h"

namespace shakedown::cli {
namespace {

struct RenameFlags {
  std::string from;
  std::string to;
};

Exit run_rename(const RenameFlags& flags, const Common& common) {
  Json renamed = Json::array();
  std::string text;
  for (const auto& [from, to, runs] :
       app::rename_histories(*store::Store::open_existing(common.home()), flags.from, flags.to)) {
    renamed.push_back({{"from", from}, {"to", to}, {"runs", runs}});
    text += printable_line(fmt::format("{} → {} ({})", from, to, count_of(runs, "run"))) + "\n";
  }
  common.json ? print_json({{"renamed", std::move(renamed)}}) : print(text);
  return Exit::fine;
}

}  // namespace

void add_history_rename(Command& root) {
  auto flags = std::make_shared<RenameFlags>();
  history_group(root)
      .add("rename", "Carry a job's or a test's history over to a new name", "shakedown history rename train pretrain")
      .option("OLD", flags->from, "A job's name or id, or a test's name for all its jobs")
      .required()
      .option("NEW", flags->to, "The new name; any history that it has is kept too")
      .required()
      .action([flags](const Common& common) { return run_rename(*flags, common); });
}

}  // namespace shakedown::cli
