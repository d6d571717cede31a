#include "base/error.h"
#include "base/json.h"
#include "base/sort.h"
#include "base/text.h"
#include "cli/history_input.h"
#include "cli/history_store.h"
#include "store/history/exchange.h"

namespace shakedown::cli {
namespace {

struct ExportFlags {
  std::string path;
  std::string format = "csv";
  std::string job;
  std::string since;
  bool imported_names = false;
};

std::vector<HistoryEntry> entries_to_export(const ExportFlags& flags, store::Store& store) {
  const auto since =
      flags.since.empty() ? Time::min() : evidence::parse_written_date(flags.since, evidence::DateOrder::day_first);
  if (!since) reject("--since takes a date or a time such as 2026-01-31T04:00:00Z, not \"{}\"", flags.since);
  store::record_unjudged_jobs(store);
  std::vector<HistoryEntry> all;
  for (const std::string& name : histories_named(store, flags.job)) {
    std::vector<HistoryEntry> entries = store::History(store).entries(name);
    if (flags.imported_names) store::use_imported_names(entries);
    std::erase_if(entries, [&](const HistoryEntry& entry) { return entry.time < *since; });
    std::ranges::move(entries, std::back_inserter(all));
  }
  sort_by(all, [](const HistoryEntry& entry) { return entry.time; });
  return all;
}

Exit export_history(const ExportFlags& flags, const Common& common) {
  const bool to_file = !flags.path.empty() && flags.path != "-";
  if (flags.format == "xlml" && !to_file)
    reject("the three tables need a folder: shakedown history export --format xlml FOLDER");
  const std::vector<HistoryEntry> entries = entries_to_export(flags, *store::Store::open_existing(common.home()));
  if (!to_file) {
    common.json ? print_json({{"exported", entries.size()}, {"csv", store::entries_as_csv(entries)}})
                : print(store::entries_as_csv(entries));
    return Exit::fine;
  }
  std::vector<std::string> written;
  if (flags.format == "xlml") {
    make_folders(flags.path);
    for (const store::TextFile& table : store::entries_as_xlml(entries))
      write_file(written.emplace_back(fs::path(flags.path) / table.name), table.text);
  } else {
    write_file(written.emplace_back(flags.path), store::entries_as_csv(entries));
  }
  common.json ? print_json({{"exported", entries.size()}, {"files", written}})
              : print(fmt::format("Wrote {} to {}.\n", count_of(entries.size(), "run"), join(written, ", ")));
  return Exit::fine;
}

}  // namespace

void add_history_export(Command& root) {
  auto flags = std::make_shared<ExportFlags>();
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
      .action([flags](const Common& common) { return export_history(*flags, common); });
}

}  // namespace shakedown::cli
