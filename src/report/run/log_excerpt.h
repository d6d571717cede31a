// As much of a log as fits a budget: all of it, or its start, its end and the lines around the evidence.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/files.h"

namespace shakedown::report {

struct ExcerptLine {
  uint64_t bytes_skipped = 0;  // between the line before and this one
  int64_t number = 0;          // from 1; 0 at the end of a log too large to count through
  std::string text;            // as in the file, but that a very long line loses its middle
  bool cited = false;
};

struct LogExcerpt {
  uint64_t size = 0;
  std::vector<ExcerptLine> lines;
};

// `budget` is in bytes as a page will hold them, escaped and marked up. The cited lines are there even beyond it.
// Memory does not grow with the log. Returns nothing unless `path` is a plain file below `folder`, with no link on the
// way: a workload can put a link or a pipe in the place of its log, or of the log's folder.
std::optional<LogExcerpt> read_log_excerpt(const fs::path& folder, const fs::path& path, const std::set<int64_t>& cited,
                                           size_t budget);

}  // namespace shakedown::report
