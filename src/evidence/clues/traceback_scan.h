// Finds the exceptions in a log, and which of them ended a thread, a task or a worker process. Clues are dropped once
// training goes on after them, which is just when these matter.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "evidence/clues/clues.h"
#include "evidence/clues/traceback.h"
#include "evidence/log/scanner.h"

namespace shakedown::evidence {

class TracebackScan {
 public:
  explicit TracebackScan(std::string file);
  TracebackScan(const TracebackScan&) = delete;
  TracebackScan& operator=(const TracebackScan&) = delete;

  void feed(std::string_view bytes) { scanner_.feed(bytes); }
  // The first few of each sort.
  std::vector<SeenException> finish();

 private:
  struct Process {
    TracebackReader reader;
    int64_t announced = 0;  // the line that said that a thread or a task has failed
    bool in_background = false;
    bool for_a_request = false;
    bool quoted = false;
  };

  void read(const Line& line);
  void note(const Line& line, Process& process);

  std::string file_;
  std::map<std::string, Process> processes_;
  std::vector<SeenException> seen_;
  LineScanner scanner_;
};

}  // namespace shakedown::evidence
