// A test of a suite, and the specification of each of its jobs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/job_spec.h"
#include "suite/document/document.h"
#include "suite/jobs/matrix.h"

namespace shakedown::suite {

struct Override {
  struct Condition {
    std::string key;
    std::vector<std::string> values;  // any of them
  };
  std::vector<Condition> when;
  yaml::Node settings;

  bool applies_to(const Row& row) const;
};

struct Test {
  yaml::Entry written;
  ExpandedMatrix matrix;
  std::vector<Override> overrides;

  const std::string& name() const { return written.name(); }
};

Test read_test(const yaml::Entry& written, const SuiteValues& values, Allowance& allowance,
               std::vector<std::string>& warnings);

// The axes that set the test's key of the same name.
bool sets_a_key(std::string_view axis);

// What only the caller knows of a job.
struct JobHooks {
  // ${{ needs.TEST.shared }}.
  std::function<std::string(std::string_view test, const yaml::Node& at)> shared;
  // Hears of each use of a matrix key that other jobs have and this one lacks, which is empty.
  std::function<void(std::string_view key, const yaml::Node& at)> missing;
  // A stack's definition, in place of the one that the test names; null for the built-in stack.
  std::optional<const yaml::Entry*> stack;
};

struct ResolvedJob {
  yaml::Node settings;  // the test's keys, with the axes and the overrides merged in and all values filled in
  JobSpec spec;
};

ResolvedJob resolve_job(const Document& document, const Test& test, const Row& row, const JobHooks& hooks);
// With ${{ needs.TEST.shared }} left as it is written.
Matrix matrix_of(const Document& document, const Test& test, const Row& row);

}  // namespace shakedown::suite
