#include "app/metrics.h"

#include <algorithm>

#include "app/job_folder.h"
#include "base/error.h"
#include "base/text.h"
#include "engine/inspection.h"
#include "engine/job_metrics.h"
#include "engine/logged_mfu.h"
#include "engine/metric_options.h"
#include "engine/timing.h"
#include "evidence/metrics/collector.h"
#include "evidence/profile/trace_files.h"
#include "model/formula.h"
#include "model/program_files.h"

namespace shakedown::app {
namespace {

std::pair<std::string, std::string> metrics_named_value(const std::string& text, std::string_view usage) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) reject("\"{}\" names no metric; write {}", text, usage);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::optional<JobRecord> metrics_job(const MetricsRequest& request, std::vector<std::string>& warnings) {
  try {
    return request.paths.empty() ? std::nullopt : job_in_folder(request.paths.front());
  } catch (const std::runtime_error& error) {
    warnings.push_back(fmt::format("the patterns and formats of the job's suite were not used: {}", error.what()));
    return std::nullopt;
  }
}

// A stored job is read as its run read it, but for what the flags say.
evidence::MetricOptions metrics_options(const MetricsRequest& request, const std::optional<JobRecord>& job) {
  evidence::MetricOptions options;
  if (job) options = engine::metric_options(job->spec, job->attempts.size() > 1);
  options.relies_on_guessed_loss = true;
  options.warmup = request.warmup.value_or(options.warmup);
  if (options.warmup < 0) reject("--warmup is a number of steps, so it cannot be {}", options.warmup);
  for (const std::string& text : request.patterns) {
    const auto [name, pattern] = metrics_named_value(text, "--pattern 'goodput=goodput: (\\S+)'");
    if (const auto problem = evidence::pattern_problem(pattern))
      reject("the pattern of metric \"{}\" {}", name, *problem);
    options.rules[name].pattern = pattern;
  }
  for (const std::string& text : request.aggregates) {
    const auto [name, how] = metrics_named_value(text, "--aggregate step_time=p90");
    const auto names = names_from(Aggregate::last, Aggregate::p90);
    if (std::ranges::find(names, how) == names.end()) reject("unknown aggregate \"{}\"{}", how, suggest(how, names));
    options.rules[name].aggregate = *enum_named<Aggregate>(how);
  }
  if (request.formats) {
    options.formats = read_file(*request.formats);
    evidence::check_formats(yaml::parse(options.formats, *request.formats));
  }
  return options;
}

bool is_dump_or_profile(const std::string& path) {
  return fs::is_regular_file(path) && (is_named_as_program(path) || evidence::profile::is_trace(path));
}

void metrics_add_programs(const std::vector<std::string>& paths, const evidence::MetricOptions& options,
                          Measurements& measured) {
  std::vector<evidence::programs::HostFiles> hosts;
  // What is wrong with the folders has been said.
  std::vector<std::string> told;
  for (const std::string& path : paths) {
    if (fs::is_directory(path) || is_dump_or_profile(path))
      std::ranges::move(evidence::programs::find_program_files(path, told), std::back_inserter(hosts));
  }
  if (hosts.empty()) return;
  const fs::path folder = paths.size() == 1 && fs::is_directory(paths[0]) ? paths[0] : "";
  engine::add_program_metrics(engine::inspect(hosts, {}), folder, {.metrics = options.rules}, measured);
}

// Of a job's folder only the last attempt has been read, and its time is that of them all.
void metrics_add_goodput(const std::vector<std::string>& paths, const std::optional<JobRecord>& job,
                         const evidence::MetricOptions& options, Measurements& measured) {
  constexpr int64_t kMostAttempts = 10'000;
  const int64_t last = paths.size() == 1 ? evidence::last_attempt(paths[0]).value_or(0) : 0;
  if (last < 1 || last > kMostAttempts) return engine::add_log_goodput(options, measured);
  engine::add_job_goodput(job ? job->spec : JobSpec(), paths[0], static_cast<int>(last),
                          job ? engine::attempt_times(*job) : std::vector<AttemptTimes>(), options, measured);
}

void metrics_note_missing(const evidence::MetricOptions& options, Measurements& measured) {
  if (measured.metrics.empty()) {
    measured.warnings.push_back(fmt::format("no metric was found; looked for {}. --pattern reads any other line",
                                            join(evidence::formats_looked_for(options), ", ")));
    return;
  }
  for (const auto& [name, rule] : options.rules) {
    if (std::ranges::find(measured.metrics, name, &Metric::name) != measured.metrics.end()) continue;
    measured.warnings.push_back(fmt::format("the metric \"{}\" was not found", name));
  }
}

}  // namespace

Measurements measure(const MetricsRequest& request) {
  std::vector<std::string> warnings;
  const std::optional<JobRecord> job = metrics_job(request, warnings);
  const evidence::MetricOptions options = metrics_options(request, job);
  std::vector<std::string> logs = request.paths;
  std::erase_if(logs, is_dump_or_profile);
  Measurements measured = engine::measure_job_paths(job ? job->spec : JobSpec(), logs, options);
  std::ranges::move(warnings, std::back_inserter(measured.warnings));
  metrics_add_programs(request.paths, options, measured);
  if (job) engine::add_logged_mfu(job->spec, measured);
  metrics_add_goodput(logs, job, options, measured);
  add_formula_metrics(options.rules, measured);
  metrics_note_missing(options, measured);
  return measured;
}

}  // namespace shakedown::app
