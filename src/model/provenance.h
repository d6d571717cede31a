// What a job really ran on, as observed where it ran.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/change.h"
#include "model/packages.h"

namespace shakedown {

struct GitState {
  std::string commit;  // empty outside git
  std::string branch;  // empty if detached
  bool dirty = false;  // tracked files changed
};

struct Provenance {
  std::string setup;
  std::string run;
  // The suite's variables and those that matter to accelerators, as the workload's process had them.
  std::map<std::string, std::string> env;
  // Those of `env` that the workload itself set or changed, each with the value that it was given, if any.
  std::map<std::string, std::optional<std::string>> own_env;
  std::string python;
  // As the workload ended with them. Shared, since most jobs of a run have the same; null if the job never started.
  std::shared_ptr<const Packages> packages;
  std::vector<Change> changed_during_job;
  std::string lock;
  std::string image;
  std::map<std::string, std::string> servers;  // the images of Pathways' servers, by their keys in the stack
  GitState git;
  std::vector<std::string> machines;  // one a host
  std::string hardware;
  std::string devices;  // that the workload saw on a host: "8 x NVIDIA H100", or "cpu"; empty if that is not known
};

void to_json(Json&, const GitState&);
void from_json(const Json&, GitState&);
// Without the packages.
void to_json(Json&, const Provenance&);
void from_json(const Json&, Provenance&);

}  // namespace shakedown
