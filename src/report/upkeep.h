// What `gc` and `doctor` print.
#pragma once

#include <string>
#include <vector>

#include "model/records.h"
#include "report/terminal.h"

namespace shakedown::report {

struct Examined {
  std::string target;
  bool ok = false;
  std::string subject;
  std::string detail;
};

std::string gc_report(const Garbage& collected, bool dry_run, bool as_json);
std::string doctor_report(const std::vector<Examined>& found, const Terminal& terminal, bool as_json);

}  // namespace shakedown::report
