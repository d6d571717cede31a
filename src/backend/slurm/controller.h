// Calls to Slurm's own commands. They block, for up to a minute where the controller is down.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/process.h"

namespace shakedown::backend::slurm {

struct Job {
  std::string id;
  std::string state;  // "PENDING", "NODE_FAIL", ...
  std::string comment;
  std::string partition;  // perhaps several, with commas
  std::string start;      // as Slurm expects it; "N/A" if it has no plan yet
  std::string reason;     // why it is pending

  bool is_over() const;
};
using JobsByName = std::multimap<std::string, Job>;

// Runs one of Slurm's commands, without the variables that would change its output or tie it to an enclosing job.
ProgramResult call(std::vector<std::string> arguments, const EnvChanges& env = {});
// Whether a call failed only for now: the controller did not answer, or a limit on queued jobs is reached.
bool is_passing_trouble(const ProgramResult& result);
std::string complaint_of(const ProgramResult& result);

// All of this user's jobs that the controller remembers, in one call; nothing if it does not answer.
std::optional<JobsByName> list_jobs();
JobsByName parse_jobs(std::string_view squeue_output);
// For the pending jobs of these partitions, by id: "3 of 17", by priority, among all that this user may see.
using Places = std::map<std::string, std::string>;
Places list_places(const std::set<std::string>& partitions);
Places parse_places(std::string_view squeue_output);
// Of a job that the controller has forgotten, from slurmdbd or else the completion log; empty if neither knows.
std::string recorded_state(const std::string& id);
// Those of these nodes that are down or do not respond.
std::vector<std::string> lost_nodes(const std::vector<std::string>& nodes);

}  // namespace shakedown::backend::slurm
