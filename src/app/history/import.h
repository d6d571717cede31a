// Adds past runs to the history, from CSV files or from XLML's tables.
#pragma once

#include <set>

#include "app/history/series.h"

namespace shakedown::app {

struct ImportRequest {
  std::vector<std::string> paths;
  std::string format;
  std::string job;
  std::vector<std::string> metrics;  // OLD=NEW
  TableHints table;
};

struct Imported {
  size_t added = 0;
  size_t known = 0;  // were there already
  std::set<std::string> jobs;
};

Imported import_history(const ImportRequest& request, const Caller& caller);

}  // namespace shakedown::app
