// The order that `needs` gives to tests, and the jobs that each job waits for.
#pragma once

#include <span>
#include <vector>

#include "suite/jobs/check.h"
#include "suite/jobs/test.h"

namespace shakedown::suite {

inline constexpr size_t kMostNeeds = 10'000'000;  // pairs of a job and a job that it waits for

struct OrderedJob {
  size_t test = 0;
  size_t row = 0;
  std::vector<size_t> needs;  // indexes of earlier jobs, rising
};

// Every job, in the file's order but after all that it needs. Rejects a cycle, and a need that matches no job.
std::vector<OrderedJob> order_jobs(std::span<const Test> tests, std::span<const CheckedTest> checked);

}  // namespace shakedown::suite
