#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/history_input.h"
#include "cli/history_store.h"
#include "model/names.h"

namespace shakedown::cli {
namespace {

struct RenameFlags {
  std::string from;
  std::string to;
};

Exit rename_histories(const RenameFlags& flags, const Common& common) {
  if (trim(flags.to).empty()) reject("the new name is empty");
  const auto store = store::Store::open_existing(common.home());
  const auto new_id = parse_int(flags.to);
  const std::string to = new_id ? store->load_job(*new_id).spec.name : flags.to;
  Json renamed = Json::array();
  std::string text;
  store->transaction([&] {
    for (const std::string& name : histories_named(*store, flags.from)) {
      const bool whole_test = name.starts_with(flags.from + "[") && !contains(to, "[");
      if (!whole_test && !parse_int(flags.from) && canonical_name(name) != canonical_name(flags.from)) {
        reject("\"{}\" is not one job's name; give two jobs' names, such as \"{}\", or two tests' names", flags.from,
               name);
      }
      const std::string new_name = whole_test ? to + name.substr(flags.from.size()) : to;
      const size_t runs = store::History(*store).rename(name, new_name);
      renamed.push_back({{"from", name}, {"to", new_name}, {"runs", runs}});
      text += printable_line(fmt::format("{} → {} ({})", name, new_name, count_of(runs, "run"))) + "\n";
    }
  });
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
      .action([flags](const Common& common) { return rename_histories(*flags, common); });
}

}  // namespace shakedown::cli
