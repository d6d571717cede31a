#include "store/browse/usage.h"

#include <set>
#include <unordered_map>

#include "base/json.h"
#include "model/interruption.h"
#include "store/database.h"

namespace shakedown::store {
namespace {

using Machines = std::vector<std::string>;

// A machine is not to blame for being taken away, or for there being none.
std::string machine_at_fault(const Failure& failure, const Machines& machines) {
  if (failure.cause == Cause::preempted || failure.cause == Cause::capacity) return "";
  if (failure.host && *failure.host >= 0 && *failure.host < std::ssize(machines)) return machines[*failure.host];
  return std::set(machines.begin(), machines.end()).size() == 1 ? machines.front() : "";
}

void add_failure(TargetUsage& usage, InfraFailure failure) {
  if (!failure.machine.empty()) {
    MachineRecord& machine = usage.machines[failure.machine];
    ++machine.blamed[failure.cause];
    machine.last_blamed_job = failure.job;
    machine.last_blamed = failure.time;
  }
  usage.failures.push_back(std::move(failure));
}

}  // namespace

std::vector<std::string> used_targets(Store& store) {
  return database_of(store).distinct(
      "SELECT target FROM attempts INDEXED BY attempts_by_target WHERE target > ? ORDER BY target LIMIT 1");
}

TargetUsage usage_of(Store& store, const std::string& target, Time since) {
  TargetUsage usage;
  std::unordered_map<std::string, size_t> machine_lists;  // as stored, so that each is parsed once
  Query rows = database_of(store).query(
      "SELECT job, number, hosts, submitted, started, ended, machines, failure, "
      "(SELECT queued FROM jobs INDEXED BY queue_times WHERE id = job AND verdict IS NOT NULL AND number = 1) "
      "FROM attempts INDEXED BY attempts_by_target WHERE target = ? AND submitted >= ? AND ended IS NOT NULL "
      "ORDER BY submitted",
      target, since);
  JobId job = 0;
  int number = 0, hosts = 0;
  Time submitted, ended;
  std::optional<Time> started;
  std::string machines;
  Failure failure;
  for (std::optional<Duration> queued;
       rows.next(job, number, hosts, submitted, started, ended, machines, failure, queued);) {
    const double hours = hosts * to_seconds(ended - started.value_or(ended)) / 3600;
    const bool lost = failure.blame() == Blame::infra && !is_planned(failure);
    for (Usage* part : {&usage.total, &usage.days[std::chrono::floor<std::chrono::days>(submitted)]}) {
      ++part->attempts;
      part->infra_failures += lost;
      part->host_hours += hours;
      part->lost_host_hours += lost ? hours : 0;
      if (queued) part->queue_seconds.push_back(to_seconds(*queued));
    }
    ++machine_lists[machines];
    if (lost) add_failure(usage, {job, number, ended, failure.cause, machine_at_fault(failure, rows.get<Machines>(6))});
  }
  for (const auto& [list, attempts] : machine_lists) {
    for (const std::string& name : parse_json(list, "the store").get<std::set<std::string>>())
      usage.machines[name].attempts += attempts;
  }
  return usage;
}

}  // namespace shakedown::store
