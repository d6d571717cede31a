#include "github/gate/bar.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "base/json.h"
#include "base/text.h"
#include "model/compile_only.h"
#include "model/interrupt_hosts.h"
#include "model/metric_kinds.h"
#include "model/roles.h"

namespace shakedown::github {
namespace {

// Makes `kept` the stricter of the two, where no value is the least strict. False if the proposed one is looser.
template <typename Value, typename Stricter>
bool tighten(std::optional<Value>& kept, const std::optional<Value>& proposed, Stricter stricter) {
  if (kept && (!proposed || stricter(*kept, *proposed))) return false;
  kept = proposed;
  return true;
}

void hold_expectations(const JobSpec& proposed, HeldJob& held) {
  for (const auto& [name, bounds] : proposed.checks.expect) held.spec.checks.expect.try_emplace(name, bounds);
  for (auto& [name, kept] : held.spec.checks.expect) {
    const auto found = proposed.checks.expect.find(name);
    const Expectation theirs = found == proposed.checks.expect.end() ? Expectation() : found->second;
    if (!tighten(kept.min, theirs.min, std::greater()))
      held.overruled.push_back(fmt::format("loosens the expect of {}, whose min stays {}", name, *kept.min));
    if (!tighten(kept.max, theirs.max, std::less()))
      held.overruled.push_back(fmt::format("loosens the expect of {}, whose max stays {}", name, *kept.max));
  }
}

// Whether a pattern is stricter than another cannot be told, so all of both sides' hold.
void hold_log_expectations(const JobSpec& base, const JobSpec& proposed, HeldJob& held) {
  const auto has = [](const JobSpec& job, const LogExpectation& wanted) {
    return std::ranges::count(job.checks.expect_log, wanted) > 0;
  };
  if (!std::ranges::all_of(base.checks.expect_log, [&](const LogExpectation& each) { return has(proposed, each); }))
    held.overruled.emplace_back("changes or removes an entry of expect_log");
  for (const LogExpectation& each : proposed.checks.expect_log) {
    // The hosts are the base's.
    if (!has(base, each) && std::cmp_less(each.host.value_or(0), hosts_of_role(held.spec, each.role).size()))
      held.spec.checks.expect_log.push_back(each);
  }
}

// Reading a metric in another way moves its bar as surely as a new bound.
void hold_metrics(const JobSpec& base, const JobSpec& proposed, HeldJob& held) {
  const auto form_in = [](const JobSpec& job, const std::string& name) {
    const auto found = job.checks.metrics.find(name);
    const MetricRule metric = found == job.checks.metrics.end() ? MetricRule() : found->second;
    return std::tuple(metric.pattern, metric.better, metric.aggregate, metric.formula);
  };
  const auto is_judged = [&](const std::string& name) {
    const auto is_for_it = [&](const auto& bound) { return bound.first == name || metric_kind(bound.first) == name; };
    const auto is_made_of_it = [&](const auto& other) { return contains(other.second.formula, name); };
    return base.checks.metrics.contains(name) || std::ranges::any_of(base.checks.metrics, is_made_of_it) ||
           std::ranges::any_of(base.checks.expect, is_for_it) || judged_metric(name) != nullptr;
  };
  auto all = proposed.checks.metrics;
  all.insert(base.checks.metrics.begin(), base.checks.metrics.end());
  for (const auto& [name, metric] : all) {
    if (!is_judged(name)) {
      held.spec.checks.metrics[name] = metric;
    } else if (form_in(base, name) != form_in(proposed, name)) {
      held.overruled.push_back(fmt::format("changes how the metric {} is read", name));
    }
  }
}

void hold_quarantine(const JobSpec& proposed, HeldJob& held) {
  auto& kept = held.spec.checks.quarantine;
  if (!proposed.checks.quarantine || (kept && proposed.checks.quarantine->until <= kept->until)) {
    kept = proposed.checks.quarantine;
  } else {
    held.overruled.emplace_back(kept ? "extends a quarantine" : "adds a quarantine");
  }
}

void hold_doubts(const JobSpec& proposed, HeldJob& held) {
  Checks& kept = held.spec.checks;
  if (kept.strict && !proposed.checks.strict) held.overruled.emplace_back("turns strict off");
  kept.strict |= proposed.checks.strict;
  for (const std::string& kind : proposed.checks.allow) {
    if (std::ranges::count(kept.allow, kind) == 0) held.overruled.push_back("allows the doubt " + kind);
  }
  std::erase_if(kept.allow,
                [&](const std::string& kind) { return std::ranges::count(proposed.checks.allow, kind) == 0; });
  if (kept.dimensions != proposed.checks.dimensions) held.overruled.emplace_back("changes dimensions");
}

void hold_gating(const JobSpec& base, const JobSpec& proposed, HeldJob& held) {
  Checks& kept = held.spec.checks;
  if (base.checks.compare != proposed.checks.compare) held.overruled.emplace_back("changes compare");
  if (base.paths != proposed.paths) held.overruled.emplace_back("changes paths");
  if (kept.golden.empty()) {
    kept.golden = proposed.checks.golden;
  } else {
    kept.base_source = base.work.source;
    if (kept.golden != proposed.checks.golden) held.overruled.emplace_back("changes golden");
  }
  for (const std::string& cause : proposed.checks.may_fail) {
    if (std::ranges::count(kept.may_fail, cause) == 0) held.overruled.push_back("lets a job fail with " + cause);
  }
  std::erase_if(kept.may_fail,
                [&](const std::string& cause) { return std::ranges::count(proposed.checks.may_fail, cause) == 0; });
  for (const auto& [glob, quarantine] : proposed.checks.quarantined_cases) {
    const auto own = kept.quarantined_cases.find(glob);
    if (own == kept.quarantined_cases.end() || quarantine.until > own->second.until)
      held.overruled.push_back("quarantines the cases " + glob);
  }
  std::erase_if(kept.quarantined_cases,
                [&](const auto& each) { return !proposed.checks.quarantined_cases.contains(each.first); });
}

void hold_limits(const JobSpec& base, const JobSpec& proposed, HeldJob& held) {
  JobSpec& spec = held.spec;
  const auto unless = [&](bool holds, const char* what) {
    if (!holds) held.overruled.emplace_back(what);
  };
  unless(tighten(spec.checks.steps, proposed.checks.steps, std::greater()), "lowers steps");
  unless(tighten(spec.checks.timeout, proposed.checks.timeout, std::less()), "raises timeout");
  unless(tighten(spec.checks.stall, proposed.checks.stall, std::less()), "raises stall");
  unless(tighten(spec.work.resume_steps, proposed.work.resume_steps, std::greater()),
         "shortens or removes the resume check");
  unless(base.checks.expect_files == proposed.checks.expect_files, "changes expect_files");
  unless(base.checks.case_slowdown == proposed.checks.case_slowdown, "changes slower_cases");
  unless(base.work.first_host_only == proposed.work.first_host_only, "changes run_on");
  unless(base.checks.warmup == proposed.checks.warmup, "changes warmup");
  unless(base.checks.confirm == proposed.checks.confirm, "changes confirm");
  unless(base.checks.retries == proposed.checks.retries, "changes retries");
  unless(base.checks.collect.include == proposed.checks.collect.include &&
             base.checks.collect.exclude == proposed.checks.collect.exclude,
         "changes collect");
  unless(base.work.interrupts == proposed.work.interrupts && base.work.recovery == proposed.work.recovery,
         "changes interrupt");
  unless(base.checks.signatures == proposed.checks.signatures && base.checks.formats == proposed.checks.formats,
         "changes signatures or formats");
}

// A target's files are in each side's own checkout.
std::string target_text(const JobSpec& job) {
  const std::string text = dump_json(Json{job.where.target, job.where.hardware});
  return job.work.source.empty() ? text : replace_all(text, job.work.source, "");
}

// As with a job, a role's scripts and stack are the pull request's, and its machines the base's. So is its part: were
// the client a service, nothing would wait for its verdict.
void hold_roles(const JobSpec& base, const JobSpec& proposed, HeldJob& held) {
  const auto part = [](const Role& role) {
    return dump_json(Json{role.name, role.service, role.command.empty(), role.hosts, role.slices, role.hardware});
  };
  if (std::ranges::equal(base.roles, proposed.roles, {}, part, part)) {
    held.spec.roles = proposed.roles;
    return;
  }
  held.overruled.emplace_back("changes the roles, their accelerators or their hosts, so the base's are run");
  held.spec.work = base.work;
  held.spec.work.source = proposed.work.source;
  held.spec.where = base.where;
}

void hold_secrets(const std::vector<std::string>& granted, const JobSpec& proposed, HeldJob& held) {
  held.spec.work.secrets.clear();
  for (const std::string& name : proposed.work.secrets) {
    if (std::ranges::count(granted, name) > 0) {
      held.spec.work.secrets.push_back(name);
    } else {
      held.overruled.push_back(fmt::format("asks for the secret {}", name));
    }
  }
}

}  // namespace

HeldJob hold_to_base(const JobSpec& base, const JobSpec& proposed) {
  // From the base, so that a key that this file does not know of is the base's.
  HeldJob held{base};
  const auto what_runs = [](auto& job) {
    return std::tie(job.name, job.matrix, job.work.stack, job.work.source, job.work.workdir, job.work.setup,
                    job.work.run, job.work.resume_run, job.work.env, job.where.processes, job.where.mpi,
                    job.where.resources, job.owner, job.tags);
  };
  what_runs(held.spec) = what_runs(proposed);
  hold_roles(base, proposed, held);
  if (target_text(base) != target_text(proposed) || base.where.hosts != proposed.where.hosts ||
      base.where.slices != proposed.where.slices)
    held.overruled.emplace_back("changes the target, the accelerator or the number of hosts");
  if (is_never_compiled(proposed) && !is_never_compiled(base)) {
    held.overruled.emplace_back("turns compile off");
  } else if (!proposed.work.compile.empty() || base.work.compile.empty() || is_never_compiled(base)) {
    held.spec.work.compile = proposed.work.compile;
  } else {
    held.spec.work.compile = "true";  // it is still compiled, now from `run`
  }
  hold_expectations(proposed, held);
  hold_log_expectations(base, proposed, held);
  hold_metrics(base, proposed, held);
  hold_quarantine(proposed, held);
  hold_doubts(proposed, held);
  hold_gating(base, proposed, held);
  hold_limits(base, proposed, held);
  hold_secrets(base.work.secrets, proposed, held);
  return held;
}

HeldJob hold_new_job(const JobSpec& proposed, const std::vector<std::string>& secrets) {
  HeldJob held{proposed};
  held.spec.work.fixtures.clear();
  held.spec.checks.quarantine.reset();
  held.spec.checks.quarantined_cases.clear();
  if (!std::exchange(held.spec.checks.may_fail, {}).empty()) held.overruled.emplace_back("lets a new job fail");
  hold_quarantine(proposed, held);
  hold_secrets(secrets, proposed, held);
  return held;
}

}  // namespace shakedown::github
