#include "service/github/findings.h"

#include <fmt/core.h>

#include "model/green.h"
#include "model/names.h"
#include "suite/plan.h"

namespace shakedown::service::github {

Findings findings_of(store::Store& store, RunRecord run, std::string url) {
  constexpr size_t kMostComparisons = 5;
  Findings findings{.run = std::move(run), .url = std::move(url)};
  for (const JobRecord& job : findings.run.jobs) {
    if (is_green(job)) continue;
    store::Query last = store.database().query(
        "SELECT verdict = 'passed' OR accepted != '' FROM history WHERE series = ? "
        "AND verdict IN ('passed', 'failed', 'regressed') ORDER BY time DESC, id DESC LIMIT 1",
        canonical_name(job.spec.name));
    if (last.next() && last.integer(0) == 0) findings.broken_on_base.insert(job.spec.name);
    if (!job.diff || findings.comparisons.size() == kMostComparisons) continue;
    if (auto markdown = read_file_if_exists(job.folder / "diff.md"))
      findings.comparisons.push_back(std::move(*markdown));
  }
  return findings;
}

std::string run_url(const std::string& dashboard, RunId run) {
  return dashboard.empty() ? "" : fmt::format("{}/#/runs/{}", dashboard, run);
}

}  // namespace shakedown::service::github
