// Windows on a log of any size, and searches in it. Each call reads a bounded part, found by its offset.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/json_fwd.h"

namespace shakedown::service::views {

// The start of a line.
struct LogPlace {
  uint64_t offset = 0;
  std::optional<int64_t> number;  // from 1; unknown far into a log, unless the reader came by way of a known one
};

struct LogLine {
  LogPlace place;
  std::string text;  // printable
};

struct LogWindow {
  LogPlace start;
  LogPlace next;  // where to go on: after the last line, or at its start if it has no newline yet
  bool at_end = false;
  std::vector<LogLine> lines;
};

class LogFile {
 public:
  static constexpr size_t kWindowBytes = size_t{64} << 10;

  // With no descriptor, the log is empty: a host that has not started has none yet.
  explicit LogFile(Fd file, size_t window_bytes = kWindowBytes);
  LogFile(const fs::path& job_folder, int attempt, int host, size_t window_bytes = kWindowBytes);

  bool exists() const { return static_cast<bool>(file_); }
  uint64_t size() const { return size_; }
  // By its start.
  bool is_text() const;

  LogWindow from(LogPlace start) const;
  LogWindow before(LogPlace end) const;
  LogWindow tail() const { return before({size_}); }
  LogWindow around(LogPlace middle) const;
  // The end of the log if it has fewer lines. This one reads all from `place`, which has a number, up to the line.
  LogPlace find_line(int64_t number, LogPlace place = {0, 1}) const;
  // The lines that show the text, in either case and whatever colours it has. Goes only so far; `next` says where it
  // stopped.
  LogWindow search(std::string_view text, LogPlace start) const;

  Json json(const LogWindow& window) const;

 private:
  std::string read(uint64_t offset, uint64_t most) const;
  LogPlace numbered(LogPlace place) const;
  LogPlace step_back(LogPlace end, size_t bytes, size_t lines) const;
  // Unless `to_the_byte`, a line that `end` cuts is left to the next window.
  LogWindow lines_between(LogPlace start, uint64_t end, bool to_the_byte) const;

  Fd file_;
  uint64_t size_ = 0;
  size_t window_bytes_;
};

}  // namespace shakedown::service::views
