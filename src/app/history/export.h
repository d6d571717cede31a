// Writes the history as CSV, or as XLML's three tables.
#pragma once

#include <string>
#include <vector>

#include "app/caller.h"

namespace shakedown::app {

struct ExportRequest {
  std::string path;
  std::string format = "csv";
  std::string job;
  std::string since;
  bool imported_names = false;
};

struct Exported {
  size_t runs = 0;
  std::vector<std::string> files;
  std::string csv;  // where the request names no file
};

Exported export_history(const ExportRequest& request, const Caller& caller);

}  // namespace shakedown::app
