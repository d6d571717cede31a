// Delimited text to rows of cells and back, whatever the separator and the line ends.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown::evidence {

struct CsvRow {
  int line = 0;  // where it starts, from 1
  bool after_blank = false;
  std::vector<std::string> cells;  // trimmed, and never none
};

struct CsvText {
  char separator = ',';      // '\n' if there is one column
  std::vector<CsvRow> rows;  // without blank ones
};

// Finds the separator by itself. Text that is not UTF-8 is read as Latin-1. Rejects a quote that is never closed.
CsvText split_csv(std::string_view bytes, std::string_view file);

}  // namespace shakedown::evidence
