// Prints a job's logs as they grow, in bounded memory.
#pragma once

#include <string>
#include <vector>

#include "model/records.h"
#include "report/terminal.h"

namespace shakedown::report {

// `text` disarms control characters, and puts the host before each line where there are several.
enum class LogStyle { text, raw, json };

struct HostRange {
  int first = 0;
  int count = 1;
};

class LogPrinter {
 public:
  LogPrinter(const JobRecord& job, HostRange hosts, LogStyle style, Sink sink);

  // Puts the output of their `up` before the hosts', and of their `down` after. With a name, prints only that one's.
  void add_fixtures(const std::optional<std::string>& only);

  // What the logs of this attempt have gained. A line with no end is kept back until `last`.
  void print_more(int attempt, bool last);
  void finish();

 private:
  struct Cursor {
    int host = 0;
    std::string fixture;  // empty for a host
    std::string script;
    int64_t offset = 0;
    int64_t line = 1;
    std::string unfinished;
  };

  void read_more(Cursor& cursor);
  void add_line(Cursor& cursor, std::string_view text, bool whole);

  const JobRecord& job_;
  LogStyle style_;
  Sink sink_;
  std::vector<Cursor> cursors_;
  bool names_hosts_ = false;
  int attempt_ = 0;
  bool any_line_ = false;
  std::string output_;
};

}  // namespace shakedown::report
