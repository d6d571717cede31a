#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/history_input.h"
#include "store/history/exchange.h"
#include "store/store.h"

namespace shakedown::cli {
namespace {

struct ImportFlags {
  std::vector<std::string> paths;
  std::string format;
  std::string job;
  std::vector<std::string> metrics;
  TableFlags table;
};

std::vector<store::TextFile> files_to_import(const std::vector<std::string>& paths) {
  std::vector<store::TextFile> files;
  for (const std::string& path : paths) {
    std::set<fs::path> found;
    if (!fs::is_directory(path)) {
      found.insert(path);
    } else {
      for (const auto& entry : fs::directory_iterator(path)) {
        const std::string name = lower(entry.path().filename().native());
        if (entry.is_regular_file() && (contains(name, "json") || contains(name, ".csv") || contains(name, "_history")))
          found.insert(entry.path());
      }
    }
    if (found.empty()) reject("{} holds no CSV or JSON lines file", path);
    for (const fs::path& file : found) files.push_back({file.native(), evidence::read_whole_text(file)});
  }
  return files;
}

store::ImportOptions import_options(const ImportFlags& flags, const fs::path& home) {
  store::ImportOptions options{.job = flags.job, .table = flags.table.options(), .undated_before = current_time()};
  for (const std::string& pair : flags.metrics) {
    const size_t equals = pair.rfind('=');
    if (equals == std::string::npos || equals + 1 == pair.size())
      reject("--metric takes OLD=NEW, such as tflops=tflops_per_device, not \"{}\"", pair);
    options.metrics[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  if (store::Store::exists(home)) {
    const std::vector<RunRecord> runs = store::Store(home).list_runs();
    if (!runs.empty()) options.undated_before = runs.front().started;
  }
  return options;
}

std::vector<HistoryEntry> entries_to_import(const ImportFlags& flags, const store::ImportOptions& options) {
  std::vector<HistoryEntry> entries;
  std::vector<store::TextFile> tables;
  for (store::TextFile& file : files_to_import(flags.paths)) {
    const std::string_view text = trim(file.text);
    const bool json = text.starts_with('{') || text.starts_with('[') || (text.empty() && contains(file.name, "json"));
    if (flags.format.empty() ? json : flags.format == "xlml") {
      tables.push_back(std::move(file));
    } else {
      std::ranges::move(store::entries_from_csv(file, options), std::back_inserter(entries));
    }
  }
  if (!tables.empty() && !flags.job.empty())
    reject("--job is for CSV files; import the tables, then use `shakedown history rename`");
  if (!tables.empty()) std::ranges::move(store::entries_from_xlml(tables, options), std::back_inserter(entries));
  return entries;
}

// Under its old name, the metric would quietly be no baseline.
void check_renamed_metrics(const store::ImportOptions& options, const std::vector<HistoryEntry>& entries) {
  std::set<std::string> names;
  for (const HistoryEntry& entry : entries) {
    for (const HistoryValue& value : entry.values) names.insert(value.imported_as);
  }
  for (const auto& [old_name, new_name] : options.metrics) {
    if (names.contains(old_name)) continue;
    reject("--metric: the files have no metric \"{}\"{}", old_name,
           suggest(old_name, std::vector(names.begin(), names.end())));
  }
}

// A name that was once typed another way takes its run out of the job's history.
void warn_of_lone_runs(const std::vector<HistoryEntry>& entries) {
  constexpr size_t kUsualRuns = 4;
  std::map<std::string, size_t> runs;
  for (const HistoryEntry& entry : entries) ++runs[entry.name];
  const auto lone = std::ranges::find_if(runs, [](const auto& job) { return job.second == 1; });
  if (lone == runs.end() || entries.size() < kUsualRuns * runs.size()) return;
  warn(fmt::format(R"(only one run is of "{}"; if that is misspelt, use `shakedown history rename`)",
                   printable_line(lone->first, 80)));
}

Exit import_history(const ImportFlags& flags, const Common& common) {
  const store::ImportOptions options = import_options(flags, common.home());
  const std::vector<HistoryEntry> entries = entries_to_import(flags, options);
  check_renamed_metrics(options, entries);
  std::set<std::string> jobs;
  for (const HistoryEntry& entry : entries) jobs.insert(entry.name);
  if (std::ranges::any_of(entries,
                          [](const auto& entry) { return entry.time > current_time() + std::chrono::days(1); })) {
    warn("some dates are in the future, so those rows count as newer than tonight's run");
  }
  warn_of_lone_runs(entries);
  store::Store store(common.home());
  const size_t added = store::History(store).import(entries);
  const size_t known = entries.size() - added;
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
  auto flags = std::make_shared<ImportFlags>();
  Command command = history_group(root).add("import", "Add past runs from CSV files or from XLML's tables",
                                            "shakedown history import nightly.csv --job train");
  command.option("PATH", flags->paths, "CSV files, the JSON lines of XLML's three tables, or a folder of them")
      .required()
      .option("--format", flags->format, "By default the content decides")
      .one_of({"csv", "xlml"})
      .option("--job", flags->job, "The job that a CSV file's rows belong to")
      .option("-m,--metric", flags->metrics,
              "OLD=NEW: the name that Shakedown has for one of the file's metrics; may repeat");
  flags->table.add_to(command);
  command.action([flags](const Common& common) { return import_history(*flags, common); });
}

}  // namespace shakedown::cli
