
#include "app/history/import.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/history_input.h"

namespace shakedown::cli {
namespace {

Exit run_import(const app::ImportRequest& flags, const Common& common) {
  const auto [added, known, jobs] = app::import_history(flags, common);
  if (common.json) {
    print_json({{"imported", added}, {"already_there", known}, {"jobs", jobs}});
  } else {
    print(fmt::format("Imported {} of {}{}.\n", count_of(added, "run"), count_of(jobs.size(), "job"),
                      known > 0 ? fmt::format("; {} were there already", known) : ""));
  }
  return Exit::fine;
}

}  // namespace

void add_history_import(Command& root) {
  auto flags = std::make_shared<app::ImportRequest>();
  Command command = history_group(root).add("import", "Add past runs from CSV files or from XLML's tables",
                                            "shakedown history import nightly.csv --job train");
  command.option("PATH", flags->paths, "CSV files, the JSON lines of XLML's three tables, or a folder of them")
      .required()
      .option("--format", flags->format, "By default the content decides")
      .one_of({"csv", "xlml"})
      .option("--job", flags->job, "The job that a CSV file's rows belong to")
      .option("-m,--metric", flags->metrics,
              "OLD=NEW: the name that Shakedown has for one of the file's metrics; may repeat");
  add_table_options(command, flags->table);
  command.action([flags](const Common& common) { return run_import(*flags, common); });
}

}  // namespace shakedown::cli
