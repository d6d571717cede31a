#include "engine/host_results.h"

#include <fmt/core.h>

#include <algorithm>

#include "judge/changed/changed.h"
#include "judge/devices.h"
#include "model/roles.h"

namespace shakedown::engine {
namespace {

std::vector<Change> package_changes(const protocol::ObservedStack& before, const protocol::ObservedStack& after) {
  if (&before == &after) return {};
  const auto only_packages = [](const protocol::ObservedStack& stack) {
    return Provenance{.python = stack.python, .packages = std::make_shared<Packages>(stack.packages)};
  };
  return judge::changes_between(only_packages(before), only_packages(after));
}

void set_measured(const JobSpec& job, Measurements& measurements, const std::string& name, double value,
                  Citation source) {
  if (const auto own = job.checks.metrics.find(name); own != job.checks.metrics.end() && !own->second.pattern.empty())
    return;
  std::erase_if(measurements.metrics, [&](const Metric& metric) { return metric.name == name; });
  measurements.metrics.push_back(
      {.name = name, .value = value, .count = 1, .better = Better::lower, .source = std::move(source)});
}

}  // namespace

HostResults::HostResults(const backend::Launch& launch, const backend::Ending& ending)
    : launch_(launch), ending_(ending) {
  for (int host = 0; host < launch.job.where.total_hosts(); ++host) {
    protocol::HostResult result;
    const bool whole =
        protocol::decode(read_file_if_exists(launch.folder / protocol::result_name(host)).value_or(""), result);
    results_.push_back(whole ? std::optional(std::move(result)) : std::nullopt);
  }
}

judge::Circumstances HostResults::circumstances() const {
  judge::Circumstances known{results_, ending_.reported};
  const auto stopped_by = [](protocol::StoppedBy who) {
    return [who](const auto& result) { return result && result->stopped_by == who; };
  };
  const auto failed_itself = [](const auto& result) {
    return !result || !result->error.empty() || result->stopped_by == protocol::StoppedBy::signal ||
           result->role_end < protocol::RoleEnd::never_started ||
           (result->status != 0 && result->stopped_by == protocol::StoppedBy::nobody);
  };
  if (!known.reported.empty() || std::ranges::any_of(results_, failed_itself)) return known;
  if (const auto late = std::ranges::find_if(results_, stopped_by(protocol::StoppedBy::timeout));
      late != results_.end()) {
    const std::string limit = format_duration(launch_.job.checks.timeout.value_or(Duration()));
    known.reported.push_back(
        {.cause = Cause::timeout,
         .hint = "The job was still running at its `timeout`. Any Python stacks at the end of the logs show where.",
         .evidence = {{protocol::result_name(static_cast<int>(late - results_.begin())), 0,
                       "stopped at the time limit of " + limit}}});
  } else if (const auto cut = std::ranges::find_if(results_, stopped_by(protocol::StoppedBy::engine));
             cut != results_.end()) {
    known.reported.push_back(
        {.cause = Cause::preempted,
         .hint = "A Shakedown process that could not go on stopped this attempt.",
         .evidence = {{protocol::result_name(static_cast<int>(cut - results_.begin())), 0, "stopped from outside"}}});
  }
  return known;
}

const protocol::ObservedStack* HostResults::first_stack(const protocol::HostResult& result) const {
  if (result.stack_observed) return &result.stack;
  return ending_.known ? &ending_.known->stack : nullptr;
}

const protocol::ObservedStack* HostResults::final_stack(const protocol::HostResult& result) const {
  return result.stack_changed ? &result.stack_after : first_stack(result);
}

std::vector<const protocol::ObservedStack*> HostResults::final_stacks() const {
  // A host that passed must have shown its stack, or `verify` would hold by default.
  static const protocol::ObservedStack kNothing;
  std::vector<const protocol::ObservedStack*> stacks;
  for (const auto& result : results_) {
    const bool ran = result && !result->in_setup && has_runner(launch_.job, static_cast<int>(stacks.size()));
    const protocol::ObservedStack* stack = ran ? final_stack(*result) : nullptr;
    stacks.push_back(stack == nullptr && ran && result->status == 0 ? &kNothing : stack);
  }
  return stacks;
}

const protocol::HostResult* HostResults::first_result(size_t role) const {
  const JobSpec& job = launch_.job;
  for (int host = first_host(job, role); host < std::ssize(results_) && role_of_host(job, host) == role; ++host) {
    if (results_[host]) return &*results_[host];
  }
  return nullptr;
}

void HostResults::add_metrics(Measurements& measurements) const {
  const auto& first_step = measurements.first_step;
  if (first_step && first_step->host && *first_step->host < std::ssize(results_) && results_[*first_step->host]) {
    const auto& times = results_[*first_step->host]->line_times;
    const auto after = std::ranges::lower_bound(times, first_step->citation.line, {}, &protocol::LineTime::lines);
    if (after != times.begin())
      set_measured(launch_.job, measurements, "time_to_first_step", to_seconds(Duration(std::prev(after)->ms)),
                   first_step->citation);
  }
  const auto memory_of = [](const auto& result) { return result ? result->peak_memory : 0; };
  const auto largest = std::ranges::max_element(results_, {}, memory_of);
  if (memory_of(*largest) > 0) {
    set_measured(launch_.job, measurements, "peak_memory", static_cast<double>(memory_of(*largest)),
                 {protocol::result_name(static_cast<int>(largest - results_.begin()))});
  }
}

Provenance HostResults::provenance() const {
  const JobSpec& job = launch_.job;
  Provenance provenance{.setup = shown_setup(job),
                        .run = shown_run(job),
                        .lock = job.work.stack.lock,
                        .image = launch_.image,
                        .servers = launch_.servers};
  for (const auto& result : results_) provenance.machines.push_back(result ? result->machine : "");
  const protocol::HostResult* result = first_result(leading_role(job));
  if (result == nullptr) return provenance;
  provenance.env = result->env;
  for (const std::string& name : result->own_variables)
    provenance.own_env[name] = result->given.contains(name) ? std::optional(result->given.at(name)) : std::nullopt;
  provenance.devices = judge::describe_devices(result->devices);
  provenance.hardware = result->hardware.empty() && ending_.known ? ending_.known->hardware : result->hardware;
  const protocol::ObservedStack* stack = final_stack(*result);
  if (stack == nullptr) return provenance;
  provenance.python = stack->python;
  const bool as_known = ending_.known && stack == &ending_.known->stack;
  provenance.packages = as_known ? std::shared_ptr<const Packages>(ending_.known, &stack->packages)
                                 : std::make_shared<Packages>(stack->packages);
  if (const auto* first = first_stack(*result)) provenance.changed_during_job = package_changes(*first, *stack);
  return provenance;
}

std::vector<Change> HostResults::differences(const protocol::HostResult& one, const protocol::HostResult& other) const {
  const auto changes_of = [](const protocol::ObservedStack* left, const protocol::ObservedStack* right) {
    return left != nullptr && right != nullptr ? package_changes(*left, *right) : std::vector<Change>();
  };
  if (auto changes = changes_of(first_stack(one), first_stack(other)); one.machine != other.machine && !changes.empty())
    return changes;
  const protocol::ObservedStack* left = final_stack(one);
  const protocol::ObservedStack* right = final_stack(other);
  if (left == nullptr || right == nullptr) return {};
  // One machine's folders differ only by when each host looked.
  if (one.machine == other.machine && left->folders == right->folders) return {};
  std::vector<Change> changes = changes_of(left, right);
  // A package that one host's Python did not have on its path may well be installed.
  if (one.machine == other.machine || left->folders.size() != right->folders.size())
    std::erase_if(changes, [](const Change& change) { return !change.before || !change.after; });
  return changes;
}

std::vector<std::string> HostResults::warnings() const {
  for (int host = 0; host < std::ssize(results_); ++host) {
    const protocol::HostResult* first = first_result(role_of_host(launch_.job, host));
    const auto& result = results_[host];
    const auto changes = result ? differences(*first, *result) : std::vector<Change>();
    if (changes.empty()) continue;
    return {fmt::format("the hosts' packages differ: {} is {} on the first host and {} on host {}", changes[0].name,
                        changes[0].before.value_or("missing"), changes[0].after.value_or("missing"), host)};
  }
  return {};
}

std::optional<Time> HostResults::ended() const {
  int64_t last = 0;
  for (const auto& result : results_) {
    if (!result) return std::nullopt;
    last = std::max(last, result->ended_ms);
  }
  return Time(Duration(last));
}

Duration HostResults::ran() const {
  int64_t longest = 0;
  for (const auto& result : results_) {
    if (result) longest = std::max(longest, result->ended_ms - result->started_ms - result->setup_ms);
  }
  return Duration(longest);
}

}  // namespace shakedown::engine
