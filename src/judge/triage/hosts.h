// A job's hosts, and which of them a line means when it names a machine, an address or a task.
#pragma once

#include <map>
#include <set>

#include "judge/triage/finding.h"
#include "judge/triage/triage.h"

namespace shakedown::judge {

class JobHosts {
 public:
  JobHosts(const evidence::Clues& clues, const Circumstances& circumstances);

  // In the order of their numbers. A launcher's own log comes first, as LogClues::kNoHost.
  const std::vector<HostRecord>& records() const { return records_; }
  // Without the launcher.
  size_t count() const;
  // Empty where that is not known, as in a job without roles.
  std::string role_of(int host) const;
  // A task that is no known host's counts as the host of that number, whose log may be missing.
  std::set<int> named_by(const evidence::Clue& clue) const;

 private:
  void add_name(std::string_view name, int host);

  std::vector<HostRecord> records_;
  std::map<std::string, std::set<int>, std::less<>> by_name_;
  std::map<int, std::set<int>> by_task_;
};

}  // namespace shakedown::judge
