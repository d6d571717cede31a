#include "engine/log_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/escape.h"
#include "base/parallel.h"
#include "base/text.h"
#include "engine/disruption/lives.h"
#include "engine/earlier_attempts.h"
#include "evidence/log/input.h"
#include "evidence/log/line_search.h"
#include "judge/doubts.h"
#include "model/alike_doubts.h"
#include "model/interrupt_hosts.h"
#include "model/records.h"
#include "model/roles.h"

namespace shakedown::engine {
namespace {

constexpr size_t kMostCitedLines = 5;

struct LineTally {
  int64_t count = 0;
  int64_t last_line = 0;  // within one log
  std::vector<Citation> first;

  void add(const LineTally& more) {
    count += more.count;
    std::copy_n(more.first.begin(), std::min(more.first.size(), kMostCitedLines - first.size()),
                std::back_inserter(first));
  }
};

// One host's log in one attempt, or a file of its output.
struct SearchedLog {
  int attempt = 1;
  int host = 0;
  std::string file;             // as an entry names it
  std::vector<size_t> entries;  // that are about it
  bool is_there = false;
  std::map<size_t, LineTally> tallies;
  Doubts doubts;

  std::string name() const {
    return file.empty() ? protocol::log_name(host) : protocol::output_name(host) + "/" + file;
  }
};

std::vector<int> hosts_checked_by(const JobSpec& job, const LogExpectation& wanted) {
  const std::vector<int> hosts = hosts_of_role(job, wanted.role);
  return wanted.host ? std::vector{hosts.at(*wanted.host)} : hosts;
}

int first_attempt_checked_by(const backend::Launch& launch, const LogExpectation& wanted) {
  return wanted.last_attempt ? launch.attempt : 1;
}

std::vector<SearchedLog> logs_to_search(const backend::Launch& launch) {
  std::map<std::tuple<int, int, std::string>, std::vector<size_t>> entries;
  const std::vector<LogExpectation>& all = launch.job.checks.expect_log;
  for (size_t entry = 0; entry < all.size(); ++entry) {
    if (all[entry].patterns.empty()) continue;
    for (const int host : hosts_checked_by(launch.job, all[entry])) {
      for (int attempt = first_attempt_checked_by(launch, all[entry]); attempt <= launch.attempt; ++attempt)
        entries[{attempt, host, all[entry].file}].push_back(entry);
    }
  }
  std::vector<SearchedLog> logs;
  logs.reserve(entries.size());
  for (auto& [key, its] : entries)
    logs.push_back({std::get<0>(key), std::get<1>(key), std::get<2>(key), std::move(its)});
  return logs;
}

void search_log(const backend::Launch& launch, const evidence::LineSearch& search, SearchedLog& log) {
  const fs::path folder = attempt_folder(launch.folder.parent_path(), log.attempt);
  const std::string cited_as = cited_folder(launch, log.attempt) / log.name();
  // What was not read can only hold more lines, so it matters where there is a most.
  const bool has_a_most = std::ranges::any_of(
      log.entries, [&](size_t entry) { return launch.job.checks.expect_log[entry].max.has_value(); });
  const auto doubt = [&](DoubtKind kind, int64_t line, const std::string& problem, bool bears = true) {
    if (has_a_most)
      log.doubts.push_back(
          doubt_at(kind, cited_as, line, problem + ", so `expect_log` may have missed a line", {.anything = bears}));
  };
  auto scanner = search.scanner(
      [&](size_t entry, const evidence::Line& line) {
        LineTally& tally = log.tallies[entry];
        tally.last_line = line.number;
        if (++tally.count <= static_cast<int64_t>(kMostCitedLines))
          tally.first.push_back({cited_as, line.number, printable_line(line.whole.substr(0, 2000))});
      },
      [&](const evidence::Line& line) {
        if (line.piece && log.doubts.empty()) doubt(DoubtKind::unread_line, line.number, "this line is over 16 MiB");
      });
  std::error_code missing;
  log.is_there = fs::is_regular_file(folder / log.name(), missing);
  if (log.is_there) {
    evidence::Input input(folder / log.name());
    for (std::string_view bytes = input.next(); !bytes.empty(); bytes = input.next()) scanner.feed(bytes);
    if (!input.problem().empty()) doubt(DoubtKind::unread_file, 0, "this file " + input.problem());
  }
  const int64_t lines = scanner.line_number();
  scanner.finish();
  if (!log.file.empty()) return;
  protocol::HostResult result;
  if (!protocol::decode(read_file_if_exists(folder / protocol::result_name(log.host)).value_or(""), result)) {
    // Otherwise a lost machine would fail the job that came through it.
    if (lines > 1) doubt(DoubtKind::unread_file, 0, "this host was lost, perhaps with the end of its log", false);
  } else if (!result.line_times.empty() && (!log.is_there || lines <= result.line_times.back().lines)) {
    doubt(DoubtKind::unread_file, 0, "this log is shorter than its host wrote it");
  }
}

// Empty if the entry holds.
std::string fault_in_count(const LogExpectation& wanted, int64_t count, const std::string& where) {
  const bool too_few = count < wanted.min;
  if (!too_few && count <= wanted.max.value_or(count)) return "";
  return fmt::format("{} {} {} '{}', but `expect_log` wants {}.", count == 0 ? "No line" : count_of(count, "line"),
                     where, count > 1 ? "fit" : "fits", join(wanted.patterns, "' and '"),
                     too_few          ? fmt::format("at least {}", wanted.min)
                     : wanted.max > 0 ? fmt::format("at most {}", *wanted.max)
                                      : "none");
}

// The hosts whose lines are counted together.
std::vector<std::vector<int>> groups_checked_by(const JobSpec& job, const LogExpectation& wanted) {
  const std::vector<int> hosts = hosts_checked_by(job, wanted);
  if (!wanted.each_host) return {hosts};
  std::vector<std::vector<int>> groups(hosts.size());
  std::ranges::transform(hosts, groups.begin(), [](int host) { return std::vector{host}; });
  return groups;
}

std::string place_of_group(const JobSpec& job, const LogExpectation& wanted, const std::vector<int>& hosts) {
  const std::string what = wanted.file.empty() ? "log" : wanted.file;
  if (wanted.host || wanted.each_host) return fmt::format("of the {} of {}", what, host_with_role(job, hosts[0]));
  return fmt::format("of {}{}", wanted.file.empty() ? "the logs" : what,
                     wanted.role.empty() ? "" : " of " + wanted.role);
}

// A save in the background that was cut short does not count, where the framework tells of those that were not.
std::set<int64_t> steps_saved(const std::vector<CheckpointEvent>& events, const std::vector<int>& hosts) {
  std::vector<const CheckpointEvent*> saves;
  std::set<std::string> confirmed_in;
  for (const CheckpointEvent& event : events) {
    if (event.kind != CheckpointEvent::Kind::save || !event.step) continue;
    if (event.host && !std::ranges::binary_search(hosts, *event.host)) continue;
    saves.push_back(&event);
    if (event.stored) confirmed_in.insert(event.directory);
  }
  std::set<int64_t> steps;
  for (const CheckpointEvent* save : saves) {
    if (save->stored || !confirmed_in.contains(save->directory)) steps.insert(*save->step);
  }
  return steps;
}

std::vector<SearchedLog> searched_logs(const backend::Launch& launch) {
  std::vector<SearchedLog> logs = logs_to_search(launch);
  std::vector<std::vector<std::string>> patterns(launch.job.checks.expect_log.size());
  std::ranges::transform(launch.job.checks.expect_log, patterns.begin(), &LogExpectation::patterns);
  const evidence::LineSearch search(patterns);
  parallel_for(logs.size(), [&](size_t index) { search_log(launch, search, logs[index]); });
  return logs;
}

class LogChecker {
 public:
  LogChecker(const backend::Launch& launch, Doubts& doubts)
      : launch_(launch), logs_(searched_logs(launch)), doubts_(doubts) {
    for (const SearchedLog& log : logs_) {
      for (const Doubt& doubt : log.doubts) add_unless_enough_alike(doubts_, doubt);
    }
  }

  std::optional<Failure> check(size_t entry, const std::vector<int>& hosts) {
    const LogExpectation& wanted = launch_.job.checks.expect_log[entry];
    const std::string where = place_of_group(launch_.job, wanted, hosts);
    Failure failure{.cause = Cause::expectation};
    if (wanted.patterns.empty()) {
      failure.hint = fault_in_saves(wanted, hosts, where);
    } else {
      LineTally tally = count(entry, hosts);
      failure.hint = fault_in_count(wanted, tally.count, where);
      failure.evidence = std::move(tally.first);
    }
    if (failure.hint.empty()) return std::nullopt;
    if (hosts.size() == 1) failure.host = hosts[0];
    if (failure.evidence.empty()) failure.evidence = {{protocol::log_name(hosts[0]), 0, failure.hint}};
    return failure;
  }

 private:
  LineTally count(size_t entry, const std::vector<int>& hosts) {
    const LogExpectation& wanted = launch_.job.checks.expect_log[entry];
    LineTally tally;
    bool is_there = wanted.file.empty();
    for (SearchedLog& log : logs_) {
      if (!std::ranges::binary_search(hosts, log.host) || !std::ranges::binary_search(log.entries, entry)) continue;
      tally.add(log.tallies[entry]);
      is_there |= log.is_there;
    }
    if (!is_there) {
      add_unless_enough_alike(doubts_,
                              doubt_at(DoubtKind::unread_file, protocol::output_name(hosts[0]) + "/" + wanted.file, 0,
                                       "`expect_log` is about this file, which is not there", {.anything = true}));
    }
    return tally;
  }

  std::string fault_in_saves(const LogExpectation& wanted, const std::vector<int>& hosts, const std::string& where) {
    std::vector<CheckpointEvent> events;
    for (int attempt = first_attempt_checked_by(launch_, wanted); attempt <= launch_.attempt; ++attempt) {
      if (!events_.contains(attempt)) events_[attempt] = measure_attempt(launch_, attempt).checkpoints;
      std::ranges::copy(events_[attempt], std::back_inserter(events));
    }
    const std::set<int64_t> saved = steps_saved(events, hosts);
    std::vector<int64_t> missing = wanted.saved_steps;
    std::erase_if(missing, [&](int64_t step) { return saved.contains(step); });
    if (missing.empty()) return "";
    return printable_line(fmt::format(
        "No line {} shows a whole save of step {}, which `expect_log` wants. {}.", where, fmt::join(missing, " or "),
        saved.empty() ? "They show no save" : fmt::format("Saved: {}", fmt::join(saved, ", "))));
  }

  const backend::Launch& launch_;
  std::vector<SearchedLog> logs_;
  Doubts& doubts_;
  std::map<int, std::vector<CheckpointEvent>> events_;  // by attempt
};

}  // namespace

bool has_an_expected_line_after(const backend::Launch& launch, const Interruption& interruption) {
  const bool in_place = launch.job.work.recovery == Recovery::in_place;
  const Signs signs =
      in_place ? signs_of_attempt(launch, attempt_folder(launch.folder.parent_path(), interruption.attempt)) : Signs();
  return std::ranges::any_of(searched_logs(launch), [&](const SearchedLog& log) {
    if (log.attempt < interruption.attempt + (in_place ? 0 : 1)) return false;
    // A file does not say when its lines were written.
    const bool is_cut = log.attempt == interruption.attempt && log.file.empty();
    const int64_t before = is_cut ? last_line_before(interruption, signs, log.host) : 0;
    return std::ranges::any_of(log.entries, [&](size_t entry) {
      const auto tally = log.tallies.find(entry);
      return launch.job.checks.expect_log[entry].min > 0 && tally != log.tallies.end() &&
             tally->second.last_line > before;
    });
  });
}

std::optional<Failure> check_logs(const backend::Launch& launch, Doubts& doubts) {
  const std::vector<LogExpectation>& all = launch.job.checks.expect_log;
  if (all.empty()) return std::nullopt;
  LogChecker checker(launch, doubts);
  for (size_t entry = 0; entry < all.size(); ++entry) {
    for (const std::vector<int>& hosts : groups_checked_by(launch.job, all[entry])) {
      if (auto failure = checker.check(entry, hosts)) return failure;
    }
  }
  return judge::judge_doubts(doubts, launch.job.checks);
}

}  // namespace shakedown::engine
