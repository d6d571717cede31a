#include "engine/timing.h"

#include <algorithm>
#include <functional>
#include <map>

#include "engine/arrivals.h"
#include "engine/job_metrics.h"
#include "judge/goodput/goodput.h"
#include "protocol/attempt.h"

namespace shakedown::engine {
namespace {

using ResultsByHost = std::map<int, protocol::HostResult>;

double seconds_since_1970(Time time) { return to_seconds(time.time_since_epoch()); }

ResultsByHost results_in(const fs::path& folder) {
  ResultsByHost results;
  std::error_code error;
  for (fs::directory_iterator next(folder, error), end; !error && next != end; next.increment(error)) {
    const int host = protocol::host_of_result(next->path().filename().native());
    protocol::HostResult result;
    if (host >= 0 && protocol::decode(read_file_if_exists(next->path()).value_or(""), result))
      results[host] = std::move(result);
  }
  return results;
}

// The lines between two notes are taken to have come evenly. The runner makes one as soon as 5 ms or 0.5% have passed.
std::optional<double> arrival_of(int64_t line, const protocol::HostResult& result, bool of_runner) {
  const auto after = std::ranges::lower_bound(result.line_times, line, {}, &protocol::LineTime::lines);
  if (after == result.line_times.begin()) return std::nullopt;
  const protocol::LineTime& before = *std::prev(after);
  auto ms = static_cast<double>(before.ms);
  if (after != result.line_times.end()) {
    const int64_t gap = after->ms - before.ms;
    const int64_t window = of_runner ? std::min(gap, std::max<int64_t>(5, before.ms / 200)) : gap;
    ms += static_cast<double>(window) * static_cast<double>(line - 1 - before.lines) /
          static_cast<double>(after->lines - before.lines);
  }
  return (static_cast<double>(result.started_ms) + static_cast<double>(result.setup_ms) + ms) / 1000;
}

void retime(ProcessLog& process, const std::function<std::optional<double>(const LineMoment&)>& time_of) {
  process.first_time = process.last_time = std::nullopt;
  for (Stint& stint : process.stints) {
    for (TimedStep& step : stint.steps) step.at.time = time_of(step.at);
  }
  for (TimedEvent& event : process.events) {
    if (event.began) event.began->time = time_of(*event.began);
    if (event.ended) event.ended->time = time_of(*event.ended);
  }
}

// A copy of a log among a job's output has no clock.
bool is_hosts_log(const ProcessLog& process) {
  return process.host && fs::path(process.file).filename() == protocol::log_name(*process.host);
}

// The runners' clocks are moved by `shift`. A lost host's lines count only where no other host's show the steps.
void put_on_one_clock(Timeline& timeline, const fs::path& folder, const ResultsByHost& results, double shift,
                      double started) {
  const auto has_result = [&](const ProcessLog& process) {
    return is_hosts_log(process) && results.contains(*process.host);
  };
  const auto has_timed_steps = [&](const ProcessLog& process) {
    return !process.stints.empty() && has_result(process);
  };
  if (std::ranges::any_of(timeline.processes, has_timed_steps))
    std::erase_if(timeline.processes, std::not_fn(has_result));
  for (ProcessLog& process : timeline.processes) {
    if (has_result(process)) {
      retime(process, [&, &result = results.at(*process.host)](const LineMoment& moment) {
        const auto time = arrival_of(moment.line, result, true);
        return time ? std::optional(*time + shift) : std::nullopt;
      });
    } else if (const auto notes = is_hosts_log(process) ? Arrivals::read(folder, *process.host) : std::nullopt) {
      retime(process, [&](const LineMoment& moment) { return arrival_of(moment.line, *notes, false); });
    } else {
      // Its stamps are in an unknown zone, so the first is taken for the attempt's start.
      retime(process, [started, first = process.first_time](const LineMoment& moment) {
        return moment.time && first ? std::optional(*moment.time - *first + started) : std::nullopt;
      });
    }
  }
}

judge::TimedAttempt timed_attempt(const fs::path& folder, const Measurements& measured, const AttemptTimes* times) {
  judge::TimedAttempt attempt{measured.timeline ? *measured.timeline : Timeline()};
  const ResultsByHost results = results_in(folder);
  for (const auto& [host, result] : results) {
    const double started = static_cast<double>(result.started_ms) / 1000;
    attempt.submitted = attempt.started = std::min(attempt.started.value_or(started), started);
    attempt.ended = std::max(attempt.ended.value_or(0), static_cast<double>(result.ended_ms) / 1000);
  }
  double shift = 0;
  if (times != nullptr) {
    const double submitted = seconds_since_1970(times->submitted);
    const double ended = seconds_since_1970(times->ended.value_or(times->started.value_or(times->submitted)));
    const double started = times->started ? seconds_since_1970(*times->started) : ended;
    // The hosts' clocks may be off.
    if (attempt.started && *attempt.started < submitted) shift = started - *attempt.started;
    if (attempt.ended > ended - shift) shift = std::max(ended - *attempt.ended, submitted - *attempt.started);
    attempt.submitted = submitted;
    attempt.started = std::min(started, attempt.started.value_or(started) + shift);
    attempt.ended = attempt.ended ? *attempt.ended + shift : ended;
  }
  if (attempt.started) put_on_one_clock(attempt.timeline, folder, results, shift, *attempt.started);
  return attempt;
}

Measurements logs_of_earlier_attempt(const JobSpec& job, const fs::path& folder, const fs::path& cited_as,
                                     const evidence::MetricOptions& options) {
  std::vector<std::string> told_at_the_time;
  std::vector<evidence::FoundFile> logs;
  if (std::error_code gone; fs::is_directory(folder, gone))
    logs = evidence::find_files(std::array{folder.string()}).warning_in(told_at_the_time);
  std::erase_if(logs, [](const evidence::FoundFile& file) { return file.role != evidence::FileRole::log; });
  for (evidence::FoundFile& log : logs) log.name = cited_as / log.name;
  JobMetrics collector(job, options);
  collector.read_files(logs);
  return collector.finish();
}

}  // namespace

std::vector<AttemptTimes> attempt_times(const JobRecord& job) {
  std::vector<AttemptTimes> times;
  times.reserve(job.attempts.size());
  for (const AttemptRecord& attempt : job.attempts)
    times.push_back({attempt.submitted, attempt.started, attempt.ended});
  return times;
}

void add_job_goodput(const JobSpec& job, const fs::path& job_folder, int last, std::span<const AttemptTimes> times,
                     const evidence::MetricOptions& options, Measurements& measured) {
  if (last <= 1 && !measured.timeline) return;
  std::vector<judge::TimedAttempt> attempts;
  for (int number = 1; number <= last; ++number) {
    const fs::path folder = attempt_folder(job_folder, number);
    const AttemptTimes* known = number <= std::ssize(times) ? &times[number - 1] : nullptr;
    if (number == last) {
      attempts.push_back(timed_attempt(folder, measured, known));
    } else if (std::error_code gone; known != nullptr || fs::is_directory(folder, gone)) {
      attempts.push_back(
          timed_attempt(folder, logs_of_earlier_attempt(job, folder, ".." / folder.filename(), options), known));
    }
  }
  judge::add_goodput(attempts, options.steps, options.rules, measured);
  const bool is_expected = options.expect.contains("goodput") || options.expect.contains("time_to_recover");
  if (is_expected && !measured.goodput.problem.empty())
    measured.warnings.push_back("there is no goodput or time_to_recover, since " + measured.goodput.problem);
}

void add_log_goodput(const evidence::MetricOptions& options, Measurements& measured) {
  if (measured.timeline) judge::add_goodput({{*measured.timeline}}, options.steps, options.rules, measured);
}

}  // namespace shakedown::engine
