#include "app/plans.h"

#include <algorithm>
#include <set>

#include "app/stacks/publications.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"
#include "evidence/clues/collector.h"
#include "evidence/metrics/collector.h"
#include "suite/touched.h"

namespace shakedown::app {

suite::Plan load_checked_plan(const fs::path& file, const suite::PlanOptions& options) {
  suite::Plan plan = suite::load_plan(file, options);
  evidence::check_signatures(plan.additions("signatures"));
  for (const yaml::Node& formats : plan.additions("formats")) evidence::check_formats(formats);
  check_publish_rules(plan, options.now);
  return plan;
}

suite::Plan load_with_declared_vars(const fs::path& file, suite::PlanOptions options,
                                    const std::map<std::string, std::string>& vars) {
  suite::Plan plan = load_checked_plan(file, options);
  for (const auto& [name, value] : vars) {
    if (plan.declares_var(name)) options.vars[name] = value;
  }
  return options.vars.empty() ? plan : load_checked_plan(file, options);
}

fs::path suite_file_of(const Selection& selection) {
  const fs::path path = fs::absolute(selection.suite.empty() ? "." : selection.suite);
  std::error_code ignored;
  return (fs::is_directory(path, ignored) ? path / suite::kSuiteFile : path).lexically_normal();
}

std::map<std::string, std::string> variables_of(const Selection& selection) {
  std::map<std::string, std::string> variables;
  for (const std::string& var : selection.vars) {
    const size_t equals = var.find('=');
    if (equals == std::string::npos || equals == 0) reject("--var {}: write it as NAME=VALUE", printable_line(var));
    variables[var.substr(0, equals)] = var.substr(equals + 1);
  }
  return variables;
}

suite::Plan load_suite(const Selection& selection, const Caller& caller) {
  const suite::PlanOptions options{variables_of(selection), selection.keywords, selection.jobs, current_time()};
  suite::Plan plan = load_checked_plan(selection.suite, options);
  for (const std::string& warning : plan.warnings()) caller.warn(warning);
  return plan;
}

namespace {

suite::Plan narrowed_to_change(const suite::Plan& plan, const std::string& reference) {
  const suite::Plan whole = plan.again({.now = current_time()});
  const std::vector<bool> touched =
      jobs_touched_by(whole, suite::files_changed_since(plan.file().parent_path(), reference));
  std::set<std::string> names;
  for (size_t index = 0; index < touched.size(); ++index) {
    if (touched[index]) names.insert(whole.jobs()[index].name);
  }
  suite::PlanOptions options{.now = current_time()};
  for (const PlannedJob& job : plan.jobs()) {
    if (!job.pulled_in && names.contains(job.name)) options.names.push_back(job.name);
  }
  return options.names.empty() ? plan.with_jobs({}, nullptr) : plan.again(options);
}

}  // namespace

suite::Plan load_selection(const Selection& selection, const Caller& caller) {
  suite::Plan plan = load_suite(selection, caller);
  if (!plan.jobs().empty()) return selection.changed_since ? narrowed_to_change(plan, *selection.changed_since) : plan;
  if (trim(selection.keywords).empty())
    reject("{}:1:1: the suite has no job; add one under \"tests\"", plan.file().native());
  reject("-k \"{}\" selects no job{}; `shakedown plan` lists them all", printable_line(selection.keywords),
         selection.jobs.empty() ? "" : " of those that --job names");
}

std::vector<TargetSpec> targets_of(const suite::Plan& plan) {
  std::vector<TargetSpec> targets;
  for (size_t index = 0; index < plan.jobs().size(); ++index) {
    TargetSpec target = plan.spec(index, [](size_t) { return ""; }).where.target;
    if (std::ranges::count(targets, target) == 0) targets.push_back(std::move(target));
  }
  return targets;
}

}  // namespace shakedown::app
