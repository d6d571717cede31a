#include "cli/selection.h"

#include <algorithm>

#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"
#include "engine/plans.h"

namespace shakedown::cli {

void add_selection_options(Command& command, Selection& selection) {
  command.option("SUITE", selection.suite, "The suite file, or its folder (default: shakedown.yaml)")
      .option("-k", selection.keywords, "Select jobs by name and tag, as in pytest: \"train and not nightly\"")
      .option("--job", selection.jobs, "Select the job with exactly this name; may be repeated")
      .option("--var", selection.vars, "Set one of the suite's vars, as NAME=VALUE; may be repeated");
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

suite::Plan load_suite(const Selection& selection) {
  const suite::PlanOptions options{variables_of(selection), selection.keywords, selection.jobs, current_time()};
  suite::Plan plan = engine::load_checked_plan(selection.suite, options);
  for (const std::string& warning : plan.warnings()) warn(warning);
  return plan;
}

suite::Plan load_selection(const Selection& selection) {
  suite::Plan plan = load_suite(selection);
  if (!plan.jobs().empty()) return plan;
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

}  // namespace shakedown::cli
