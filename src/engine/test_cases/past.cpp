#include "engine/test_cases/past.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/text.h"
#include "engine/test_cases/slowdowns.h"
#include "model/compile_only.h"
#include "store/history/main_line.h"
#include "suite/plan.h"

namespace shakedown::engine {
namespace {

// Whether each executed test passed. Several hosts may have run the same one.
std::map<std::string, bool> passes_of(const JobRecord& job) {
  std::map<std::string, bool> passes;
  for (const auto& test : job.test_cases) {
    if (test.outcome == TestOutcome::skipped) continue;
    passes.emplace(test.name, true).first->second &= test.outcome == TestOutcome::passed;
  }
  return passes;
}

bool ran_the_same_code(const Provenance& a, const Provenance& b) {
  const bool same_commit = !a.git.commit.empty() && a.git.commit == b.git.commit && !a.git.dirty && !b.git.dirty;
  return same_commit && a.packages && b.packages && *a.packages == *b.packages && a.env == b.env && a.run == b.run &&
         a.setup == b.setup && a.image == b.image && a.servers == b.servers;
}

// Against the slowest of its earlier passes, since a case's time is one noisy measurement.
void warn_of_slower_cases(const std::map<std::string, std::vector<double>>& earlier, JobRecord& job) {
  constexpr double kMuchSlower = 3;
  constexpr double kLeastSeconds = 1;
  constexpr size_t kMostWarnings = 5;
  size_t warned = 0;
  for (const TestCaseRecord& test : job.test_cases) {
    const auto times = earlier.find(test.name);
    if (test.outcome != TestOutcome::passed || times == earlier.end()) continue;
    const double slowest = std::ranges::max(times->second);
    if (test.seconds < std::max(kMuchSlower * slowest, slowest + kLeastSeconds) || ++warned > kMostWarnings) continue;
    job.warnings.push_back(fmt::format("the test case {} became much slower: {} s, and at most {} s in its last {}",
                                       test.name, format_number(test.seconds), format_number(slowest),
                                       count_of(times->second.size(), "run")));
  }
}

void warn_of_quarantined_cases(JobRecord& job) {
  for (const TestCaseRecord& test : job.test_cases) {
    const Quarantine* quarantine = job.spec.checks.quarantine_of(test.name);
    if (quarantine == nullptr || test.outcome == TestOutcome::passed) continue;
    job.warnings.push_back(fmt::format("the test case {} did not pass, and is in quarantine until {}: {}", test.name,
                                       format_date(quarantine->until), quarantine->reason));
  }
}

}  // namespace

void compare_test_cases(store::Store& store, JobRecord& job) {
  constexpr size_t kRunsBack = 9;
  constexpr int kFlipsOfAFlakyTest = 3;
  struct Past {
    bool now = false;
    bool later = false;  // in the run after the one being looked at
    std::optional<bool> last_time;
    int runs = 0;
    int flips = 0;
    bool contradicted = false;
  };
  if (job.test_cases.empty()) return;
  std::map<std::string, Past> pasts;
  std::map<std::string, std::vector<double>> times;
  for (const auto& [name, passed] : passes_of(job)) pasts[name] = {passed, passed};
  const std::string series = series_of(job.spec);
  const std::vector<JobId> on_main = main_jobs_before(store, series, original_run(store, job.run), kRunsBack);
  // Any run of the very same code can contradict this one.
  std::set<JobId, std::greater<>> ids(on_main.begin(), on_main.end());
  for (const JobId id : store.earlier_jobs(series, job.id, kRunsBack)) ids.insert(id);
  for (const JobId id : ids) {
    const JobRecord earlier = store.load_job(id);
    const bool is_past = std::ranges::count(on_main, id) > 0;
    // Cases may share a name, and the longer must not be held to the shorter's time.
    std::map<std::string, double> longest;
    for (const TestCaseRecord& test : earlier.test_cases) {
      if (is_past && test.outcome == TestOutcome::passed)
        longest[test.name] = std::max(longest[test.name], test.seconds);
    }
    for (const auto& [name, seconds] : longest) times[name].push_back(seconds);
    const bool same_code = ran_the_same_code(job.provenance, earlier.provenance);
    for (const auto& [name, passed] : passes_of(earlier)) {
      const auto found = pasts.find(name);
      if (found == pasts.end()) continue;
      Past& past = found->second;
      past.contradicted |= same_code && passed != past.now;
      if (!is_past) continue;
      past.last_time = past.last_time.value_or(passed);
      // A branch that mends or breaks a test is no flip of the main branch's.
      const bool comparable = job.purpose == Purpose::main || past.runs++ > 0;
      past.flips += std::exchange(past.later, passed) != passed && comparable ? 1 : 0;
    }
  }
  for (auto& test : job.test_cases) {
    if (test.outcome == TestOutcome::skipped) continue;
    const Past& past = pasts[test.name];
    test.newly_failing = test.outcome != TestOutcome::passed && past.last_time == true;
    test.flaky |= past.contradicted || past.flips >= kFlipsOfAFlakyTest;
  }
  warn_of_slower_cases(times, job);
  judge_case_times(times, job);
  warn_of_quarantined_cases(job);
}

}  // namespace shakedown::engine
