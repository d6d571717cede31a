// The status and the comment of a pull request, as text. Pure.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "github/gate/pull.h"
#include "model/records.h"

namespace shakedown::github {

// The first run, with the jobs of each later one in place of those that they ran again.
RunRecord overlay(std::vector<RunRecord> runs);

struct Findings {
  RunRecord run;
  std::set<std::string> broken_on_base;  // jobs whose last run on the main branch did not pass either
  std::vector<std::string> comparisons;  // the Markdown of those that differ
  std::string url;                       // of the run
};

struct Notice {
  std::string state;  // of the status
  std::string description;
  std::string comment;
};

// `findings` has a run only if the round has had one.
Notice notice_of(const Pull& pull, const Findings& findings);
// For a run that no server made. `again` says how to run it again, in Markdown.
std::string comment_on_run(const Findings& findings, const std::string& head, const std::string& again);

}  // namespace shakedown::github
