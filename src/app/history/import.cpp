#include "app/history/import.h"

#include <algorithm>
#include <map>

#include "app/history/exchange.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"
#include "store/history/history.h"

namespace shakedown::app {
namespace {

std::vector<TextFile> files_to_import(const std::vector<std::string>& paths) {
  std::vector<TextFile> files;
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

ImportOptions import_options(const ImportRequest& request, const fs::path& home) {
  ImportOptions options{.job = request.job, .table = table_options(request.table), .undated_before = current_time()};
  for (const std::string& pair : request.metrics) {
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

std::vector<HistoryEntry> entries_to_import(const ImportRequest& request, const ImportOptions& options) {
  std::vector<HistoryEntry> entries;
  std::vector<TextFile> tables;
  for (TextFile& file : files_to_import(request.paths)) {
    const std::string_view text = trim(file.text);
    const bool json = text.starts_with('{') || text.starts_with('[') || (text.empty() && contains(file.name, "json"));
    if (request.format.empty() ? json : request.format == "xlml") {
      tables.push_back(std::move(file));
    } else {
      std::ranges::move(entries_from_csv(file, options), std::back_inserter(entries));
    }
  }
  if (!tables.empty() && !request.job.empty())
    reject("--job is for CSV files; import the tables, then use `shakedown history rename`");
  if (!tables.empty()) std::ranges::move(entries_from_xlml(tables, options), std::back_inserter(entries));
  return entries;
}

// Under its old name, the metric would quietly be no baseline.
void check_renamed_metrics(const ImportOptions& options, const std::vector<HistoryEntry>& entries) {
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
void warn_of_lone_runs(const std::vector<HistoryEntry>& entries, const Caller& caller) {
  constexpr size_t kUsualRuns = 4;
  std::map<std::string, size_t> runs;
  for (const HistoryEntry& entry : entries) ++runs[entry.name];
  const auto lone = std::ranges::find_if(runs, [](const auto& job) { return job.second == 1; });
  if (lone == runs.end() || entries.size() < kUsualRuns * runs.size()) return;
  caller.warn(fmt::format(R"(only one run is of "{}"; if that is misspelt, use `shakedown history rename`)",
                          printable_line(lone->first, 80)));
}

}  // namespace

Imported import_history(const ImportRequest& request, const Caller& caller) {
  const ImportOptions options = import_options(request, caller.home());
  const std::vector<HistoryEntry> entries = entries_to_import(request, options);
  check_renamed_metrics(options, entries);
  std::set<std::string> jobs;
  for (const HistoryEntry& entry : entries) jobs.insert(entry.name);
  if (std::ranges::any_of(entries,
                          [](const auto& entry) { return entry.time > current_time() + std::chrono::days(1); })) {
    caller.warn("some dates are in the future, so those rows count as newer than tonight's run");
  }
  warn_of_lone_runs(entries, caller);
  store::Store store(caller.home());
  const size_t added = store::History(store).import(entries);
  return {added, entries.size() - added, std::move(jobs)};
}

}  // namespace shakedown::app
