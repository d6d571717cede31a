// Accounts for the processes and threads that the script does not wait for: those that fail, and those that are still
// running at its end. The shell and Python send notes (hooks/), and the runner sees the ends of the orphans it adopts.
#pragma once

#include <sys/types.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "protocol/attempt.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

class Background {
 public:
  explicit Background(const AttemptSpec& spec);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  // Adds where the notes go.
  Variables watching(Variables variables, bool in_setup) const;
  // What runs now is what `setup` left, such as a server.
  void note_end_of_setup();
  // One that has failed, before it is reaped.
  void note_orphan(pid_t pid, int status);
  // These are interrupted on purpose, so however they end, it is no error.
  void excuse(const std::vector<pid_t>& pids) { excused_.insert(pids.begin(), pids.end()); }
  bool is_of_setup(pid_t pid) const;

  // The commands of the processes that `run` started, that are still there, and that nobody has told to stop.
  std::vector<std::string> unfinished() const;
  // Whether the script stops processes by a program, of which the shell sends no note.
  bool stops_by_name() const { return stops_by_name_; }
  std::vector<BackgroundError> errors() const;

 private:
  struct Orphan {
    pid_t pid = 0;
    int status = 0;
    std::string name;
    bool in_background = false;
  };

  int notes_;
  bool stops_by_name_;
  std::map<pid_t, std::string> of_setup_;  // with their commands
  std::vector<Orphan> orphans_;
  std::set<pid_t> excused_;
};

}  // namespace shakedown::runner
