#include "engine/test_cases/slowdowns.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace shakedown::engine {

void judge_case_times(const std::map<std::string, std::vector<double>>& earlier, JobRecord& job) {
  constexpr size_t kMostCitedCases = 5;
  const std::optional<CaseSlowdown>& allowed = job.spec.checks.case_slowdown;
  if (!allowed || job.under_review != Verdict::passed) return;
  Failure failure{.cause = Cause::expectation};
  size_t slower = 0;
  for (const TestCaseRecord& test : job.test_cases) {
    const auto found = earlier.find(test.name);
    if (test.outcome != TestOutcome::passed || found == earlier.end() ||
        job.spec.checks.quarantine_of(test.name) != nullptr)
      continue;
    std::vector<double> times = found->second;
    std::ranges::sort(times);
    const double usual = times[(times.size() - 1) / 2];
    if (test.seconds - usual <= std::max(usual * allowed->share, allowed->seconds) || ++slower > kMostCitedCases)
      continue;
    failure.evidence.push_back(
        {"", 0,
         fmt::format("{} took {} s, and usually {} s in its last {}", test.name, format_number(test.seconds),
                     format_number(usual), count_of(times.size(), "run"))});
  }
  if (slower == 0) return;
  failure.hint = fmt::format("{} took longer than `slower_cases` allows.", count_of(slower, "test case"));
  job.failure = std::move(failure);
  job.under_review = Verdict::failed;
}

}  // namespace shakedown::engine
