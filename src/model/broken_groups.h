// Sorts the jobs that broke in one run by what they share.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/change.h"

namespace shakedown {

struct JobTraits {
  std::map<std::string, std::string> axes;  // the matrix, and "test", "stack" and "target"
  bool broke = false;                       // otherwise it passed; leave out all other jobs
  std::vector<Change> changed;
};

struct BrokenGroup {
  std::vector<size_t> jobs;     // at least two
  std::string summary;          // "all on stack nightly, none on stable"
  std::vector<Change> changed;  // for every one of them
};

// Largest first. A job is in one group at most.
std::vector<BrokenGroup> group_broken_jobs(std::span<const JobTraits> jobs);

}  // namespace shakedown
