// The history as files that other tools read and write: CSV, and XLML's three BigQuery tables as JSON lines.
#pragma once

#include <span>

#include "app/history/series.h"
#include "evidence/table/table.h"
#include "model/history.h"

namespace shakedown::app {

evidence::TableOptions table_options(const TableHints& hints);

struct ImportOptions {
  std::string job;                             // for a CSV file that names none
  std::map<std::string, std::string> metrics;  // the file's names to Shakedown's
  evidence::TableOptions table;
  Time undated_before;  // where rows without dates are put
};

struct TextFile {
  std::string name;
  std::string text;
};

// Each rejects what it cannot read for certain, with file and line.
std::vector<HistoryEntry> entries_from_csv(const TextFile& file, const ImportOptions& options);
// The rows of the three tables, in any files and any order.
std::vector<HistoryEntry> entries_from_xlml(std::span<const TextFile> files, const ImportOptions& options);

std::string entries_as_csv(std::span<const HistoryEntry> entries);
std::vector<TextFile> entries_as_xlml(std::span<const HistoryEntry> entries);

// An imported value under its canonical name, if the options or the known log formats give one.
HistoryValue imported_value(const std::string& name, double value, const ImportOptions& options);
// Gives all of a job's entries the job name and the metric names that its past was imported under.
void use_imported_names(std::span<HistoryEntry> entries_of_one_job);

}  // namespace shakedown::app
