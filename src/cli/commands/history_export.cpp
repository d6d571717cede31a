#include "app/history/export.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/history_input.h"

namespace shakedown::cli {
namespace {

Exit run_export(const app::ExportRequest& request, const Common& common) {
  const auto [runs, files, csv] = app::export_history(request, common);
  if (common.json) {
    print_json({{"exported", runs}, files.empty() ? Json{"csv", csv} : Json{"files", files}});
  } else {
    print(files.empty() ? csv : fmt::format("Wrote {} to {}.\n", count_of(runs, "run"), join(files, ", ")));
  }
  return Exit::fine;
}

}  // namespace

void add_history_export(Command& root) {
  auto flags = std::make_shared<app::ExportRequest>();
  history_group(root)
      .add("export", "Write the history as CSV, or as XLML's three tables",
           "shakedown history export --format xlml tables/")
      .option("PATH,-o,--output", flags->path,
              "A file for CSV (by default standard output), or a folder for the tables")
      .option("--format", flags->format, "csv by default")
      .one_of({"csv", "xlml"})
      .option("--job", flags->job, "Only this job's: a name or id, a test's name, or a glob")
      .option("--since", flags->since, "Only the runs from this date or time on")
      .flag("--imported-names", flags->imported_names,
            "Name jobs and metrics as the imported files did, for dashboards that go by those")
      .action([flags](const Common& common) { return run_export(*flags, common); });
}

}  // namespace shakedown::cli
