// What `shakedown triage` prints.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "model/diagnosis.h"
#include "report/terminal.h"

namespace shakedown::report {

// Jobs that failed in the same way, with the diagnosis of the first.
struct TriageGroup {
  std::vector<std::string> jobs;
  Diagnosis diagnosis;
};

std::string triage_text(const Diagnosis& diagnosis, const Terminal& terminal);
std::string triage_text(std::span<const TriageGroup> groups, const Terminal& terminal);
Json triage_json(const Diagnosis& diagnosis);
Json triage_json(std::span<const TriageGroup> groups);

}  // namespace shakedown::report
