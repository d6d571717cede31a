// Two jobs compared: what `diff --json` prints, the outline that its pages are laid out from, and all their metrics.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/compare.h"
#include "base/json.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/comparison/comparison.h"
#include "model/metric_kinds.h"
#include "model/regressed_metrics.h"
#include "report/diff/outline.h"
#include "report/diff/worsening.h"
#include "report/run/wording.h"
#include "service/http/message.h"
#include "service/views/job_files.h"
#include "service/views/kept_views.h"
#include "service/views/metrics.h"
#include "service/views/parts.h"
#include "service/views/sections.h"
#include "service/views/views.h"

namespace shakedown::service::views {
namespace {

constexpr report::diff::Limits kDiffLimits = {50, 100};

struct MetricPair {
  std::string name;
  std::array<const Metric*, 2> sides{};
  enum Finding { regressed, worse, gone, none } finding = none;  // the most pressing first
};

Better better_of(const Metric& metric) {
  const std::optional<bool> higher = direction_of(metric.name);
  return metric.better != Better::unknown || !higher ? metric.better : *higher ? Better::higher : Better::lower;
}

std::vector<MetricPair> metric_pairs(const std::vector<JobRecord>& jobs) {
  std::vector<MetricPair> pairs;
  std::map<std::string_view, size_t> places;
  for (const size_t side : {1, 0}) {
    for (const MetricRecord& each : jobs[side].metrics) {
      const auto [place, is_new] = places.try_emplace(each.metric.name, pairs.size());
      (is_new ? pairs.emplace_back(MetricPair{each.metric.name}) : pairs[place->second]).sides[side] = &each.metric;
    }
  }
  const std::set<std::string> regressed = regressed_metrics(jobs[1]);
  for (auto& [name, sides, finding] : pairs) {
    const auto [before, after] = sides;
    // It falls with a longer queue too, so only the history can call it worse.
    const bool is_goodput = name == "goodput" && (after != nullptr ? after : before)->derived;
    if (after != nullptr && regressed.contains(name)) {
      finding = MetricPair::regressed;
    } else if (is_goodput) {
      continue;
    } else if (after == nullptr) {
      finding = MetricPair::gone;
    } else if (before != nullptr && report::diff::looks_worse(name, better_of(*after), {before->value, after->value})) {
      finding = MetricPair::worse;
    }
  }
  sort_by(pairs, [](const MetricPair& pair) { return pair.finding; });
  return pairs;
}

Json metric_pairs_json(const std::vector<JobRecord>& jobs) {
  constexpr std::array kFindings = {"regressed", "worse", "gone", ""};
  Json list = Json::array();
  for (const MetricPair& pair : metric_pairs(jobs)) {
    const auto [before, after] = pair.sides;
    const auto text = [](const Metric* it) {
      return it != nullptr ? Json(report::metric_text(it->name, it->value)) : Json();
    };
    const bool has_both = before != nullptr && after != nullptr;
    list.push_back({{"name", pair.name},
                    {"before", text(before)},
                    {"after", text(after)},
                    {"shift", or_null(has_both ? report::diff::shift_between({before->value, after->value}) : "")},
                    {"finding", or_null(std::string(kFindings[pair.finding]))}});
  }
  return list;
}

Json compared_json(std::vector<JobRecord> jobs) {
  std::array<app::Side, 2> sides;
  std::string obstacle;
  for (size_t side = 0; side < 2; ++side) {
    JobRecord& job = jobs[side];
    // The readers of programs and profiles follow links, as they should for a folder of the user's own.
    if (const auto link = link_that_leads_out(job.folder)) {
      obstacle = fmt::format(
          "the files of job {0} were not read, since its {1} leads out of its folder; "
          "`shakedown diff {2} {3}` reads them",
          job.id, *link, jobs[0].id, jobs[1].id);
      job.folder.clear();
    }
    sides[side] = {fmt::format("job {}", job.id), {job}};
  }
  Comparison comparison = app::compare(sides);
  if (!obstacle.empty()) comparison.obstacle = obstacle;
  return {{"diff", comparison_json(comparison)},
          {"sections", sections_json(report::diff::outline_of(comparison, kDiffLimits))}};
}

}  // namespace

Json diff_json(store::Store& store, JobId before, JobId after) {
  Json summaries = Json::array();
  std::vector<JobRecord> jobs;
  jobs.reserve(2);
  for (const JobId id : {before, after}) {
    const store::JobSummary summary = find_job(store, id);
    if (!summary.verdict) throw http::Refusal(409, fmt::format("job {} has not finished", id));
    jobs.push_back(store.load_job(id));
    summaries.push_back(
        summary_json(summary, store::Standings(store).is_accepted(summary.series, id, summary.verdict)));
  }
  Json json = kept_view("diff", jobs, [&] { return compared_json(jobs); });
  json["jobs"] = std::move(summaries);
  json["metrics"] = metric_pairs_json(jobs);
  return json;
}

}  // namespace shakedown::service::views
