#include "suite/keys/disruptions.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <limits>

#include "base/escape.h"
#include "base/text.h"
#include "model/interrupt_hosts.h"
#include "model/roles.h"
#include "protocol/disruption.h"

namespace shakedown::suite {
namespace {

constexpr int kHighestHost = 1'000'000;
constexpr int64_t kHighestCount = 1'000'000'000'000'000;

// With the options that it is searched with, since those decide what is valid.
std::string read_line_pattern(const yaml::Node& node, const std::string& what) {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  options.set_max_mem(1 << 20);
  const RE2 pattern(node.text(what), options);
  if (!pattern.ok()) {
    node.reject(fmt::format("the pattern is not valid: {}; patterns are RE2's, with no look-around or back-reference",
                            printable_line(pattern.error())));
  }
  if (contains(node.text(), "\n") || contains(replace_all(node.text(), "\\\\", ""), "\\n"))
    node.reject("the pattern has a line break, but is held against one line at a time; remove it");
  if (RE2::PartialMatch("", pattern) && RE2::PartialMatch("\x01", pattern))
    node.reject("the pattern fits every line; give a text that the line must hold");
  return node.text();
}

void read_how(const Field& field, Interrupt& interrupt) {
  const std::string word = lower(field.text());
  if (word == "evict" || word == "drain") {
    interrupt.way = word == "evict" ? Disruption::evict : Disruption::drain;
    return;
  }
  interrupt.signal = word.starts_with("sig") ? word : "sig" + word;
  for (char& letter : interrupt.signal) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  if (protocol::signal_number(interrupt.signal) == 0)
    field.must_be("kill, term, evict, drain, or a signal such as SIGILL");
}

constexpr Key<Interrupt> kInterruptKeys[] = {
    {"role", [](const Field& field, Interrupt& interrupt) { interrupt.role = field.text(); }},
    {"host", [](const Field& field, Interrupt& interrupt) { interrupt.host = field.count(0, kHighestHost); }},
    {"at_step", [](const Field& field, Interrupt& interrupt) { interrupt.at_step = field.integer(1, kHighestCount); }},
    {"at_log",
     [](const Field& field, Interrupt& interrupt) { interrupt.at_log = read_line_pattern(field.node, field.what); }},
    {"after", [](const Field& field, Interrupt& interrupt) { interrupt.after = field.duration(); }},
    {"how", read_how},
    {"grace", [](const Field& field, Interrupt& interrupt) { interrupt.grace = field.duration(); }},
    {"process",
     [](const Field& field, Interrupt& interrupt) {
       interrupt.process = field.text();
       if (contains(interrupt.process, "\n")) field.must_be("a text on one line");
     }},
};

constexpr Key<LogExpectation> kLogExpectationKeys[] = {
    {"pattern",
     [](const Field& field, LogExpectation& wanted) {
       for (const yaml::Node& item : items_of(field.node, field.what))
         wanted.patterns.push_back(read_line_pattern(item, field.what));
     }},
    {"min", [](const Field& field, LogExpectation& wanted) { wanted.min = field.integer(0, kHighestCount); }},
    {"max", [](const Field& field, LogExpectation& wanted) { wanted.max = field.integer(0, kHighestCount); }},
    {"saved_steps",
     [](const Field& field, LogExpectation& wanted) {
       for (const yaml::Node& item : items_of(field.node, field.what)) {
         const auto step = parse_int(item.text("each item of " + field.what));
         if (!step || *step < 0) item.reject("each item of \"saved_steps\" must be a step's number");
         wanted.saved_steps.push_back(*step);
       }
     }},
    {"file",
     [](const Field& field, LogExpectation& wanted) {
       wanted.file = field.text();
       if (wanted.file.starts_with('/') || std::ranges::count(split(wanted.file, '/'), "..") > 0)
         field.must_be("a path within SHAKEDOWN_OUTPUT, such as server.log");
     }},
    {"role", [](const Field& field, LogExpectation& wanted) { wanted.role = field.text(); }},
    {"host",
     [](const Field& field, LogExpectation& wanted) {
       wanted.each_host = field.text() == "each";
       if (!wanted.each_host && !parse_int(field.text())) field.must_be("a host's number, or each");
       if (!wanted.each_host) wanted.host = field.count(0, kHighestHost);
     }},
    {"attempts",
     [](const Field& field, LogExpectation& wanted) { wanted.last_attempt = field.one_of({"all", "last"}) == "last"; }},
};

// A list's items, or the one map.
std::vector<yaml::Node> maps_in(const yaml::Node& node, std::string_view what) {
  return node.is_map() ? std::vector{node} : items_of(node, what);
}

void check_named_host(const yaml::Node& entry, const JobSpec& job, const std::string& role, int host) {
  const size_t hosts = hosts_of_role(job, role).size();
  if (hosts == 0) {
    std::vector<std::string> names(job.roles.size());
    std::ranges::transform(job.roles, names.begin(), &Role::name);
    entry.at("role").reject(fmt::format("job {} has no role {}{}", job.name, in_quotes(role),
                                        names.empty() ? "; remove \"role\"" : suggest(role, names)));
  }
  if (std::cmp_less(host, hosts)) return;
  entry.at("host").reject(fmt::format("{}job {} has {}, numbered from 0; name one of those",
                                      role.empty() ? "" : fmt::format("role {} of ", role), job.name,
                                      count_of(hosts, "host")));
}

void check_way_of_interrupting(const yaml::Node& entry, const Interrupt& interrupt, const JobSpec& job) {
  const int host = hit_host(job, interrupt);
  const bool in_place = job.work.recovery == Recovery::in_place;
  if (interrupt.way == Disruption::signal) {
    if (!has_runner(job, host))
      entry.reject(
          fmt::format("no signal can reach {}, which has no host runner; write how: evict", host_with_role(job, host)));
    if (!interrupt.process.empty() && !in_place)
      entry.at("process").reject("\"process\" leaves the job to restart it, so the test needs recovery: in-place");
    const Role* role = find_role(job, host);
    const bool mpi = role == nullptr ? job.where.mpi : role->mpi;
    if (in_place && mpi && interrupt.process.empty())
      entry.reject("a job that MPI launches cannot be started again in place; remove \"recovery\"");
    return;
  }
  for (const char* key : {"process", "grace"}) {
    if (const yaml::Node* node = entry.find(key))
      node->reject(fmt::format("\"{}\" is for signals, and not for {}", key, interrupt.how()));
  }
  if (!job.where.target.can().evicts) {
    entry.at("how").reject(
        fmt::format("target {} cannot {} a host, as Kubernetes can; write how: term, which is what the job would feel",
                    in_quotes(job.where.target.name), interrupt.how()));
  }
  if (in_place && has_runner(job, host)) {
    entry.at("how").reject(
        "an evicted pod takes the host's files with it, so the job cannot recover in place; write how: term, which "
        "keeps the pod, or remove \"recovery\"");
  }
  if (!in_place && !has_runner(job, host))
    entry.at("how").reject(fmt::format("{} is replaced within the attempt, so the test needs recovery: in-place",
                                       host_with_role(job, host)));
}

}  // namespace

void read_interrupts(const Field& field, JobSpec& job) {
  if (field.node.is_scalar()) field.must_be("a map such as {host: 1, at_step: 10}, or a list of them");
  for (const yaml::Node& entry : maps_in(field.node, field.what)) {
    Interrupt& interrupt = job.work.interrupts.emplace_back();
    if (entry.is_map()) read_keys(kInterruptKeys, entry, field.what, interrupt);
    if (!interrupt.at_step && interrupt.at_log.empty() && !interrupt.after)
      entry.reject(
          "an interruption needs \"at_step\", \"at_log\" or \"after\"; write a map such as {host: 1, at_step: 10}");
  }
}

void read_recovery(const Field& field, JobSpec& job) {
  job.work.recovery = *enum_named<Recovery>(field.one_of(names_from(Recovery::new_attempt, Recovery::in_place)));
}

void read_log_expectations(const Field& field, JobSpec& job) {
  for (const yaml::Node& entry : maps_in(field.node, field.what)) {
    LogExpectation& wanted = job.checks.expect_log.emplace_back();
    if (entry.is_map()) read_keys(kLogExpectationKeys, entry, field.what, wanted);
    if (wanted.patterns.empty() == wanted.saved_steps.empty())
      entry.reject(
          "each item of \"expect_log\" needs either \"pattern\" or \"saved_steps\"; write a map such as {pattern: "
          "'restored', min: 2}");
    for (const char* key : {"min", "max", "file"}) {
      if (const yaml::Node* node = entry.find(key); node != nullptr && wanted.patterns.empty())
        node->reject(fmt::format(R"("{}" goes with "pattern", and not with "saved_steps")", key));
    }
    if (wanted.max && !entry.find("min")) wanted.min = 0;
    if (wanted.min > wanted.max.value_or(std::numeric_limits<int64_t>::max()))
      entry.reject(fmt::format("this can never hold: min {} is above max {}; correct one", wanted.min, *wanted.max));
    if (wanted.min == 0 && !wanted.max)
      entry.reject("this always holds; raise \"min\", or write max: 0 to forbid the line");
  }
}

void check_disruptions(const yaml::Node& settings, const JobSpec& job) {
  if (!job.work.interrupts.empty()) {
    auto interrupt = job.work.interrupts.begin();
    for (const yaml::Node& entry : maps_in(settings.at("interrupt"), "\"interrupt\"")) {
      check_named_host(entry, job, interrupt->role, interrupt->host);
      if (job.checks.steps && interrupt->at_step >= job.checks.steps)
        entry.at("at_step").reject(
            "training ends by this step, so nothing would be left to resume; pick an earlier one");
      check_way_of_interrupting(entry, *interrupt++, job);
    }
  }
  if (job.checks.expect_log.empty()) return;
  auto wanted = job.checks.expect_log.begin();
  for (const yaml::Node& entry : maps_in(settings.at("expect_log"), "\"expect_log\"")) {
    check_named_host(entry, job, wanted->role, wanted->host.value_or(0));
    ++wanted;
  }
}

}  // namespace shakedown::suite
