// The targets side by side, and one target by day and by machine.
#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/sort.h"
#include "base/text.h"
#include "service/http/message.h"
#include "service/views/parts.h"
#include "service/views/views.h"
#include "store/browse/usage.h"

namespace shakedown::service::views {
namespace {

constexpr size_t kMostMachines = 50;
constexpr size_t kMostInfraFailures = 50;

Time first_day(int days, Time now) { return std::chrono::floor<std::chrono::days>(now) - std::chrono::days(days - 1); }

Json usage_json(const store::Usage& usage) {
  std::vector<double> waits = usage.queue_seconds;
  std::ranges::sort(waits);
  const size_t count = waits.size();
  const Json median = count == 0 ? Json() : Json((waits[(count - 1) / 2] + waits[count / 2]) / 2);
  // The shortest wait that at least 95% of the jobs did not exceed.
  const Json high = count == 0 ? Json() : Json(waits[(count * 95 + 99) / 100 - 1]);
  const double rate = static_cast<double>(usage.infra_failures) / static_cast<double>(usage.attempts);
  return {{"attempts", usage.attempts},
          {"infra_failures", usage.infra_failures},
          {"infra_failure_rate", usage.attempts == 0 ? Json() : Json(rate)},
          {"queue_median_seconds", median},
          {"queue_p95_seconds", high},
          {"host_hours", usage.host_hours},
          {"lost_host_hours", usage.lost_host_hours}};
}

// The most blamed first.
Json blamed_json(const store::TargetUsage& usage, size_t most) {
  std::vector<Json> machines;
  for (const auto& [name, machine] : usage.machines) {
    if (machine.blamed.empty()) continue;
    size_t times = 0;
    Json causes = Json::object();
    for (const auto& [cause, count] : machine.blamed) {
      causes[std::string(name_of(cause))] = count;
      times += count;
    }
    machines.push_back({{"name", name},
                        {"blamed", times},
                        {"attempts", machine.attempts},
                        {"causes", std::move(causes)},
                        {"last_job", machine.last_blamed_job},
                        {"last_time", format_time(machine.last_blamed)}});
  }
  sort_by(machines, [](const Json& machine) { return -machine["blamed"].get<int64_t>(); });
  machines.resize(std::min(most, machines.size()));
  return machines;
}

Json infra_failures_json(store::Store& store, const std::vector<store::InfraFailure>& failures) {
  Json list = Json::array();
  for (auto failure = failures.rbegin(); failure != failures.rend() && list.size() < kMostInfraFailures; ++failure) {
    list.push_back({{"job", failure->job},
                    {"name", find_job(store, failure->job).name},
                    {"attempt", failure->attempt},
                    {"time", format_time(failure->time)},
                    {"cause", name_of(failure->cause)},
                    {"machine", or_null(failure->machine)}});
  }
  return list;
}

}  // namespace

Json targets_json(store::Store& store, int days, Time now) {
  Json targets = Json::array();
  for (const std::string& name : store::used_targets(store)) {
    const store::TargetUsage usage = store::usage_of(store, name, first_day(days, now));
    targets.push_back({{"name", name},
                       {"hosts_in_use", store.hosts_in_use(name)},
                       {"total", usage_json(usage.total)},
                       {"machines", blamed_json(usage, 3)}});
  }
  return {{"days", days}, {"targets", std::move(targets)}};
}

Json target_json(store::Store& store, const std::string& name, int days, Time now) {
  const std::vector<std::string> known = store::used_targets(store);
  if (std::ranges::count(known, name) == 0) {
    throw http::Refusal(
        404, fmt::format("no job has run on a target \"{}\"{}", name, known.empty() ? "" : suggest(name, known)));
  }
  store::TargetUsage usage = store::usage_of(store, name, first_day(days, now));
  Json by_day = Json::array();
  for (Time day = first_day(days, now); day <= now; day += std::chrono::days(1))
    by_day.push_back({{"day", format_date(day)}, {"usage", usage_json(usage.days[day])}});
  return {{"name", name},
          {"days", days},
          {"hosts_in_use", store.hosts_in_use(name)},
          {"total", usage_json(usage.total)},
          {"machines", blamed_json(usage, kMostMachines)},
          {"by_day", std::move(by_day)},
          {"failures", infra_failures_json(store, usage.failures)}};
}

}  // namespace shakedown::service::views
