// The keys of a test. A new key is a row here, a member in model/job_spec.h and .cpp, and an entry in the schema.
#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/text.h"
#include "model/compile_only.h"
#include "model/formula.h"
#include "suite/document/values.h"
#include "suite/keys/disruptions.h"
#include "suite/keys/gating.h"
#include "suite/keys/parse.h"

namespace shakedown::suite {
namespace {

constexpr int kMostProcesses = 1024;
constexpr int kMostRetries = 1000;
constexpr int kMostWarmup = 1'000'000'000;
constexpr int64_t kMostSteps = 1'000'000'000'000'000;

std::vector<std::string> read_globs(const Field& field) {
  for (const yaml::Node& glob : items_of(field.node, field.what)) {
    const std::string& text = glob.text("each item of " + field.what);
    if (text.starts_with('/') || std::ranges::count(split(text, '/'), "..") > 0) {
      glob.reject(in_quotes(text) +
                  " is outside the job's folders; give a pattern from within them, such as \"*.json\"");
    }
  }
  return field.texts();
}

// Kubernetes writes half a core as 500m.
double read_cores(const Field& field) {
  const std::string_view text = field.text();
  const bool thousandths = text.ends_with('m');
  const double cores = parse_double(text.substr(0, text.size() - thousandths)).value_or(0) / (thousandths ? 1000 : 1);
  if (!(cores > 0 && cores <= kMostHosts)) field.must_be("a number of cores, such as 16, 0.5 or 500m");
  return cores;
}

constexpr Key<MetricRule> kMetricKeys[] = {
    {"pattern", [](const Field& field, MetricRule& metric) { metric.pattern = field.text(); }},
    {"formula",
     [](const Field& field, MetricRule& metric) {
       metric.formula = field.text();
       if (names_in_formula(metric.formula).value_or(std::vector<std::string>()).empty())
         field.must_be("made of metrics' names, numbers, + - * / and parentheses, such as tflops_per_device / 989");
     }},
    {"better",
     [](const Field& field, MetricRule& metric) {
       metric.better = *enum_named<Better>(field.one_of(names_from(Better::higher, Better::lower)));
     }},
    {"aggregate",
     [](const Field& field, MetricRule& metric) {
       metric.aggregate = *enum_named<Aggregate>(field.one_of(names_from(Aggregate::last, Aggregate::p90)));
     }},
};

constexpr Key<Expectation> kExpectationKeys[] = {
    {"min", [](const Field& field, Expectation& bounds) { bounds.min = field.number(); }},
    {"max", [](const Field& field, Expectation& bounds) { bounds.max = field.number(); }},
};

constexpr Key<Quarantine> kQuarantineKeys[] = {
    {"reason", [](const Field& field, Quarantine& quarantine) { quarantine.reason = field.text(); }},
    {"until", [](const Field& field, Quarantine& quarantine) { quarantine.until = field.date(); }},
};

constexpr Key<Resources> kResourceKeys[] = {
    {"cpu", [](const Field& field, Resources& resources) { resources.cpu = read_cores(field); }},
    {"memory", [](const Field& field, Resources& resources) { resources.memory = field.bytes(); }},
};

constexpr Key<FileSelection> kCollectKeys[] = {
    {"include", [](const Field& field, FileSelection& collect) { collect.include = read_globs(field); }},
    {"exclude", [](const Field& field, FileSelection& collect) { collect.exclude = read_globs(field); }},
};

void read_metrics(const Field& field, JobSpec& job) {
  for (const yaml::Entry& entry : field.node.entries(field.what)) {
    const std::string where = "metric " + in_quotes(entry.name());
    if (!entry.value.is_map() || entry.value.entries().empty()) {
      entry.key.reject(where + " must be a map such as {pattern: 'speed=([0-9.]+)', better: higher}");
    }
    read_keys(kMetricKeys, entry.value, where, job.checks.metrics[entry.name()]);
    if (entry.value.find("formula") && (entry.value.find("pattern") || entry.value.find("aggregate")))
      entry.key.reject(
          where +
          R"( has a "formula", so it has no points for a "pattern" or an "aggregate"; give those to its parts)");
  }
}

void read_expectations(const Field& field, JobSpec& job) {
  for (const yaml::Entry& entry : field.node.entries(field.what)) {
    const std::string where = "the expectation for " + in_quotes(entry.name());
    Expectation& bounds = job.checks.expect[entry.name()];
    if (entry.value.is_map()) read_keys(kExpectationKeys, entry.value, where, bounds);
    if (!bounds.min && !bounds.max)
      entry.key.reject(where + " has no bound; write {min: NUMBER}, {max: NUMBER} or both");
    if (bounds.min && bounds.max && *bounds.min > *bounds.max) {
      entry.key.reject(
          fmt::format("{} can never hold: min {} is above max {}; correct one", where, *bounds.min, *bounds.max));
    }
  }
}

Quarantine read_quarantine(const Field& field) {
  Quarantine quarantine;
  if (field.node.is_map()) read_keys(kQuarantineKeys, field.node, field.what, quarantine);
  if (!field.node.is_map() || !field.node.find("reason") || !field.node.find("until")) {
    field.node.reject("a quarantine needs a reason and an end; write {reason: TEXT, until: 2027-02-01}");
  }
  return quarantine;
}

void read_quarantined_cases(const Field& field, JobSpec& job) {
  for (const yaml::Entry& entry : field.node.entries(field.what))
    job.checks.quarantined_cases[entry.name()] = read_quarantine(Field(entry));
}

constexpr Key<JobSpec> kResumeKeys[] = {
    {"steps", [](const Field& field, JobSpec& job) { job.work.resume_steps = field.integer(1, kMostSteps); }},
    {"run", [](const Field& field, JobSpec& job) { job.work.resume_run = field.text(); }},
};

void read_resume(const Field& field, JobSpec& job) {
  if (field.node.is_map()) read_keys(kResumeKeys, field.node, field.what, job);
  if (!job.work.resume_steps) field.node.reject("\"resume\" needs the new total of steps; write {steps: 40}");
}

void read_secrets(const Field& field, JobSpec& job) {
  for (const yaml::Node& name : items_of(field.node, field.what)) {
    const std::string& text = name.text("each item of \"secrets\"");
    check_variable_name(name);
    if (std::ranges::count(job.work.secrets, text) == 0) job.work.secrets.push_back(text);
  }
}

void read_allowed_doubts(const Field& field, JobSpec& job) {
  const std::vector<std::string> kinds = names_from(DoubtKind::unread_file, DoubtKind::over_limit);
  for (const yaml::Node& kind : items_of(field.node, field.what)) {
    const std::string& word = kind.text("each item of " + field.what);
    if (!enum_named<DoubtKind>(word))
      kind.reject("there is no kind of doubt " + in_quotes(word) + suggest(word, kinds));
    job.checks.allow.push_back(word);
  }
}

void read_elsewhere(const Field&, JobSpec&) {}

constexpr Key<JobSpec> kTestKeys[] = {
    {"matrix", read_elsewhere},
    {"overrides", read_elsewhere},
    {"needs", read_elsewhere},
    {"uses", read_elsewhere},
    {"schedule", read_elsewhere},
    {"stack", read_elsewhere},
    {"target", read_elsewhere},
    {"accelerator", [](const Field& field, JobSpec& job) { job.where.accelerator = field.text(); }},
    {"hosts", [](const Field& field, JobSpec& job) { job.where.hosts = field.count(1, kMostHosts); }},
    {"slices", [](const Field& field, JobSpec& job) { job.where.slices = field.count(1, kMostHosts); }},
    {"processes", [](const Field& field, JobSpec& job) { job.where.processes = field.count(1, kMostProcesses); }},
    {"launcher",
     [](const Field& field, JobSpec& job) { job.where.mpi = field.one_of({"direct", "mpi", "pathways"}) == "mpi"; }},
    {"pathways", read_elsewhere},
    {"resources", [](const Field& field, JobSpec& job) { read_resources(field, job.where.resources); }},
    {"workdir", [](const Field& field, JobSpec& job) { job.work.workdir = field.node.text(field.what); }},
    {"setup", [](const Field& field, JobSpec& job) { job.work.setup = field.node.text(field.what); }},
    {"run", [](const Field& field, JobSpec& job) { job.work.run = field.text(); }},
    {"roles", read_elsewhere},
    {"run_on",
     [](const Field& field, JobSpec& job) {
       job.work.first_host_only = field.one_of({"all-hosts", "first-host"}) == "first-host";
     }},
    {"compile", [](const Field& field, JobSpec& job) { job.work.compile = field.text(); }},
    {"env", [](const Field& field, JobSpec& job) { field.add_env(job.work.env); }},
    {"secrets", read_secrets},
    {"collect",
     [](const Field& field, JobSpec& job) { read_keys(kCollectKeys, field.node, field.what, job.checks.collect); }},
    {"steps", [](const Field& field, JobSpec& job) { job.checks.steps = field.integer(1, kMostSteps); }},
    {"warmup", [](const Field& field, JobSpec& job) { job.checks.warmup = field.count(0, kMostWarmup); }},
    {"timeout", [](const Field& field, JobSpec& job) { job.checks.timeout = field.duration(); }},
    {"stall", [](const Field& field, JobSpec& job) { job.checks.stall = field.duration(); }},
    {"queue_timeout", [](const Field& field, JobSpec& job) { job.where.queue_timeout = field.duration(); }},
    {"retries", [](const Field& field, JobSpec& job) { job.checks.retries = field.count(0, kMostRetries); }},
    {"resume", read_resume},
    {"confirm", [](const Field& field, JobSpec& job) { job.checks.confirm = field.count(0, kMostRetries); }},
    {"metrics", read_metrics},
    {"expect", read_expectations},
    {"expect_log", read_log_expectations},
    {"expect_files", [](const Field& field, JobSpec& job) { job.checks.expect_files = read_globs(field); }},
    {"slower_cases", read_slower_cases},
    {"dimensions", [](const Field& field, JobSpec& job) { job.checks.dimensions = field.texts(); }},
    {"strict", [](const Field& field, JobSpec& job) { job.checks.strict = field.boolean(); }},
    {"allow", read_allowed_doubts},
    {"compare", read_compare},
    {"golden", read_golden},
    {"paths", read_paths},
    {"may_fail", read_may_fail},
    {"shards", read_elsewhere},
    {"quarantine", [](const Field& field, JobSpec& job) { job.checks.quarantine = read_quarantine(field); }},
    {"quarantine_cases", read_quarantined_cases},
    {"interrupt", read_interrupts},
    {"recovery", read_recovery},
    {"owner", [](const Field& field, JobSpec& job) { job.owner = field.node.text(field.what); }},
    {"tags", [](const Field& field, JobSpec& job) { job.tags = field.texts(); }},
};

}  // namespace

void check_test_keys(const yaml::Entry& test) {
  const std::string& name = test.name();
  if (trim(name).empty() || name.find_first_of("[]\t\n") != std::string::npos || printable(name) != name ||
      has_references(name)) {
    test.key.reject(in_quotes(name) + " cannot name a test; use text without brackets, ${{ }} or control characters");
  }
  if (is_compile_only_series(name))
    test.key.reject(fmt::format("names that start with {} are those of compile-only histories", kCompileOnlyPrefix));
  const std::string where = "test " + in_quotes(name);
  if (test.value.is_scalar()) test.value.reject(where + " must be a map; put its command under \"run\"");
  check_keys(kTestKeys, test.value, where);
}

void check_override_keys(const yaml::Node& entry, const std::string& test) {
  std::vector<Key<JobSpec>> keys = {{"when", read_elsewhere}};
  for (const Key<JobSpec>& key : kTestKeys) {
    if (key.name != "matrix" && key.name != "overrides" && key.name != "shards") keys.push_back(key);
  }
  check_keys(keys, entry, "an override of test " + in_quotes(test));
}

void read_resources(const Field& field, Resources& resources) {
  read_keys(kResourceKeys, field.node, field.what, resources);
}

void parse_test(const yaml::Node& settings, JobSpec& job) { read_keys(kTestKeys, settings, "a test", job); }

}  // namespace shakedown::suite
