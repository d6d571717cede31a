// What must hold among the keys of one job, once each has been read.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/escape.h"
#include "base/text.h"
#include "suite/document/values.h"
#include "suite/keys/disruptions.h"
#include "suite/keys/parse.h"

namespace shakedown::suite {
namespace {

void check_size(const yaml::Entry& test, const yaml::Node& settings, const JobSpec& job) {
  const yaml::Node* written = settings.find(job.where.hosts > 1 ? "hosts" : "slices");
  const yaml::Node& at = written != nullptr ? *written : test.key;
  if (int64_t{job.where.hosts} * job.where.slices > kMostHosts) {
    at.reject(fmt::format("job {} has more than the limit of {} hosts; ask for fewer", job.name, kMostHosts));
  }
  if (job.where.target.capacity && job.where.total_hosts() > *job.where.target.capacity) {
    at.reject(
        fmt::format("job {} needs {} hosts and can never fit target {}, whose capacity is {}; ask for fewer, "
                    "exclude the job, or raise the capacity",
                    job.name, job.where.total_hosts(), in_quotes(job.where.target.name), *job.where.target.capacity));
  }
}

void check_secrets(const yaml::Node& secrets, const JobSpec& job) {
  for (const yaml::Node& name : items_of(secrets, "\"secrets\"")) {
    const auto sets_it = [&](const Role& role) { return role.env.contains(name.text()); };
    if (!job.work.env.contains(name.text()) && std::ranges::none_of(job.roles, sets_it)) continue;
    name.reject(fmt::format("{} is both a secret and in \"env\", which is stored; remove it from one", name.text()));
  }
}

}  // namespace

void JobChecker::check(const yaml::Entry& test, const yaml::Node& settings, const JobSpec& job) {
  if (job.work.run.empty() && job.roles.empty()) {
    test.key.reject(fmt::format("{} has no \"run\"; add the command to test",
                                job.matrix.empty() ? "test " + in_quotes(job.test) : "job " + job.name));
  }
  check_scripts(settings);
  check_size(test, settings, job);
  if (job.work.resume_steps && job.checks.steps && *job.work.resume_steps <= *job.checks.steps) {
    settings.at("resume").at("steps").reject(
        fmt::format("this is the new total, so it must be above the test's {} steps", *job.checks.steps));
  }
  check_disruptions(settings, job);
  if (job.work.first_host_only && (job.where.mpi || !job.roles.empty()))
    settings.at("run_on").reject("MPI, Pathways and roles need a program on each host; remove \"run_on\"");
  const TargetSpec& target = job.where.target;
  if (!job.checks.expect_files.empty() && !target.can().sees_the_home && !target.shared.starts_with("gs://") &&
      !target.shared.starts_with("s3://")) {
    settings.at("expect_files")
        .reject(fmt::format(
            "the shared folder of target {} cannot be listed from this machine; give it a bucket as \"shared\"",
            in_quotes(target.name)));
  }
  if (!job.work.secrets.empty()) check_secrets(settings.at("secrets"), job);
  for (const auto& [name, metric] : job.checks.metrics) {
    if (!metric.pattern.empty()) check_pattern(settings.at("metrics").at(name).at("pattern"));
  }
  if (job.checks.quarantine && !job.checks.quarantine->holds_at(now_)) {
    warn(settings.at("quarantine").at("until"),
         fmt::format("the quarantine in test {} ended on {}, so failures count again; remove it or move the date",
                     in_quotes(job.test), format_date(job.checks.quarantine->until)));
  }
  for (const auto& [glob, quarantine] : job.checks.quarantined_cases) {
    if (quarantine.holds_at(now_)) continue;
    warn(settings.at("quarantine_cases").at(glob).at("until"),
         fmt::format("the quarantine of {} ended on {}, so its failures count again; remove it or move the date",
                     in_quotes(glob), format_date(quarantine.until)));
  }
  if (job.checks.steps && job.checks.warmup >= *job.checks.steps) {
    warn(settings.at("warmup"), "\"warmup\" takes all the steps, so none is left for rates and times; lower it");
  }
}

void JobChecker::check_scripts(const yaml::Node& settings) {
  for (const char* key : {"setup", "run", "compile"}) {
    const yaml::Node* script = settings.find(key);
    if (script == nullptr) continue;
    for (const std::string& warning : check_script(*script)) warn(*script, warning);
  }
  if (const yaml::Node* resume = settings.find("resume"); resume != nullptr && resume->is_map()) check_scripts(*resume);
  if (const yaml::Node* roles = settings.find("roles")) {
    for (const yaml::Entry& role : roles->entries()) check_scripts(role.value);
  }
}

void JobChecker::check_pattern(const yaml::Node& pattern) {
  if (!patterns_.insert(pattern.text()).second) return;
  const RE2 compiled(pattern.text(), RE2::Quiet);
  if (!compiled.ok()) {
    pattern.reject(
        fmt::format("the pattern is not valid: {}; patterns are RE2's, with no look-around or back-reference",
                    printable_line(compiled.error())));
  }
  // A group named "step" gives the step, not the value.
  if (compiled.NumberOfCapturingGroups() == static_cast<int>(compiled.NamedCapturingGroups().count("step"))) {
    pattern.reject("the pattern has no group for the value; put parentheses around it, as in 'speed=([0-9.]+)'");
  }
}

void JobChecker::warn(const yaml::Node& at, const std::string& text) {
  std::string line = at.place().to_string() + ": " + text;
  if (warned_.insert(line).second) warnings_.push_back(std::move(line));
}

}  // namespace shakedown::suite
