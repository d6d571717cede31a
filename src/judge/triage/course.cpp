#include "judge/triage/course.h"

#include <algorithm>
#include <csignal>

#include "base/text.h"

namespace shakedown::judge {
namespace {

using evidence::Clue;
using evidence::LogClues;
using ClueRole = evidence::Signature::Role;

// More than a program and its launcher print as they give up, a tracker's summary included.
constexpr int64_t kLinesOfAnEnding = 60;
// Python's 8 KB buffer, in short lines. Also the most that may follow a framework's closing line.
constexpr int64_t kLinesOfABuffer = 200;

// For each machine, in a file that several share.
int64_t lines_after(const Citation& line, const LogClues& log) {
  return (log.extent.last_line - line.line) / log.extent.machines;
}

// In a shared file, one machine's steps speak for those that log none.
bool work_follows(const Clue& clue, const LogClues& log) {
  return lines_after(clue.where, log) > kLinesOfAnEnding || (!log.last_step && log.extent.last_step > clue.where.line);
}

bool is_later(const Citation* mark, const Clue& clue) {
  return mark != nullptr && mark->file == clue.where.file && mark->line > clue.where.line;
}

// A progress bar, or a Python warning.
bool is_from_a_running_program(std::string_view line) {
  return contains(line, "%|") || contains(line, "Warning: ") || contains(line, "warn(");
}

// A crash after other lines, such as "Saving checkpoint", may have cut that work short.
bool trouble_comes_right_after(const Citation* word, const Clue& clue, const HostRecord& record) {
  if (word == nullptr || word->file != clue.where.file || word->line > clue.where.line) return false;
  return std::ranges::any_of(record.logs, [&](const LogClues* log) {
    return log->file == word->file &&
           std::ranges::any_of(log->clues, [&](const Clue& first) { return first.where.line == word->line + 1; });
  });
}

// A program that logs every so many steps may not log its last ones.
bool is_short_of_plan(const LogClues& log) {
  if (!log.steps_done || !log.steps_planned || log.reached_plan()) return false;
  return log.plan_is_announced || *log.steps_done < *log.steps_planned * 3 / 4;
}

}  // namespace

bool is_clean_exit(const Clue& clue) { return clue.signature->role == ClueRole::ending && clue.status == 0; }

bool comes_before(const Clue& left, const Clue& right) { return left.where.file == right.where.file && &left < &right; }

Cause cause_of(const Clue& clue) {
  if (clue.signature->mutual) return Cause::unknown;
  if (clue.signature->midway && !clue.midway)
    return clue.signature->at_start.value_or(clue.raised ? Cause::exception : Cause::unknown);
  return clue.signature->cause;
}

Course::Course(const HostRecord& record, const KnownEnd& end)
    : record_(record), end_(end), exited_with_one_(end.status == 1 || end.job_status == 1) {
  for (const LogClues* log : record.logs) follow(*log);
}

void Course::follow(const LogClues& log) {
  if (log.reached_plan()) finished_ = &*log.last_step;
  if (log.claimed) claimed_ = &*log.claimed;
  // A log that goes on for long has begun other work.
  if (log.finished) (lines_after(*log.finished, log) <= kLinesOfABuffer ? finished_ : claimed_) = &*log.finished;
  reached_plan_ |= log.reached_plan();
  if (is_short_of_plan(log) && !log.finished) short_of_plan_ = &log;
  stepped_ |= log.last_step.has_value();
  printed_much_ |= log.last_line && log.last_line->line > kLinesOfAnEnding;
  for (const Clue& clue : log.clues) {
    // One program of several may have exited well.
    const bool is_last =
        clue.signature->whole_job || !clue.signature->status || lines_after(clue.where, log) <= kLinesOfABuffer;
    const bool steps_follow = clue.signature->whole_job && !clue.signature->lasting && clue.overtaken;
    if (is_clean_exit(clue) && is_last && !steps_follow) clean_exit_ = &clue;
    exited_with_one_ |= clue.status == 1;
  }
}

bool Course::outlasts_the_end(const Clue& clue, const LogClues& log) const {
  if (clue.signature->whole_job && !end_.status) return true;
  if (!clue.signature->lasting) return false;
  if (blame_of(cause_of(clue)) == Blame::workload || clue.signature->role == ClueRole::vague) return true;
  // A job that was preempted or ran out of time may have been started again, into the same log.
  return !reached_plan_ && !(clue.overtaken && (log.finished || log.claimed || !clue.midway));
}

bool Course::excuses(const Clue& clue, const LogClues& log) const {
  // Such as JAX's word that it has caught SIGTERM, which would pass for a preemption.
  const protocol::HostResult* result = record_.result;
  if (result != nullptr && result->role_end == protocol::RoleEnd::dismissed && result->lines_before_stop >= 0 &&
      log.file.ends_with(protocol::log_name(record_.host)) && clue.where.line > result->lines_before_stop)
    return true;
  if (outlasts_the_end(clue, log)) return false;
  if (end_.status == 0 || clue.overtaken) return true;
  if (end_.status) return false;
  const bool exited_later = end_.job_status == 0 || (clean_exit_ != nullptr && !comes_before(*clean_exit_, clue));
  if (exited_later && good_exit_excuses(clue, log)) return true;
  if (clue.signature->role == ClueRole::ending) {
    // A pod's sidecars are stopped once its work is done.
    const bool was_stopped = clue.status == 128 + SIGTERM || clue.status == 128 + SIGKILL;
    return was_stopped && (finished_ || claimed_) && clean_exit_ && comes_before(*clean_exit_, clue);
  }
  if (clue.raised || cause_of(clue) == Cause::assertion) return false;
  return is_later(finished_, clue) || (finished_ && clean_exit_ && cause_of(clue) != Cause::hang);
}

// Scripts announce success, and exit 0, after a crash too. So there must be work to show after the error.
bool Course::good_exit_excuses(const Clue& clue, const LogClues& log) const {
  if (is_teardown(clue)) return true;
  const bool went_on = work_follows(clue, log);
  const ClueRole role = clue.signature->role;
  if (role == ClueRole::ending) return clue.cut_off && went_on;
  if (clue.uncaught) return clue.origin.may_be_a_probe && (went_on || stepped_) && !clue.midway;
  if (clue.raised)
    return went_on || clue.origin.in_thread || (finished_ && (!is_later(finished_, clue) || reached_plan_));
  if (role == ClueRole::stopped || cause_of(clue) == Cause::assertion) return false;
  if (cause_of(clue) == Cause::hang && finished_) return went_on || is_later(finished_, clue);
  if (went_on || finished_) return true;
  if (role == ClueRole::peer || role == ClueRole::suspect) return !short_of_plan_;
  // Libraries complain as they load, on standard error, and the work is in the other file.
  const bool worked_elsewhere = record_.logs.size() > 1 && !log.last_step && (stepped_ || printed_much_);
  return worked_elsewhere && !short_of_plan_ && (role == ClueRole::vague || blame_of(cause_of(clue)) == Blame::stack);
}

bool Course::ran_on_after(const Clue& clue, const LogClues& log) const {
  if (!clue.signature->goes_on || !clue.origin.frame.empty()) return false;
  if (work_follows(clue, log) || (stepped_ && !log.last_step)) return true;
  if (log.last_line && log.last_line->line > clue.where.line && is_from_a_running_program(log.last_line->text))
    return true;
  return std::ranges::any_of(log.clues, [&](const Clue& later) {
    const bool was_still_running = later.signature->role == ClueRole::stopped || cause_of(later) == Cause::timeout;
    return comes_before(clue, later) && (was_still_running || (later.uncaught && later.raised));
  });
}

bool Course::may_be_flushed_after(const Clue& clue, const LogClues& log) const {
  return !end_.status && !clue.origin.may_be_a_probe && lines_after(clue.where, log) <= kLinesOfABuffer;
}

bool Course::is_teardown(const Clue& clue) const {
  const ClueRole role = clue.signature->role;
  const bool says_little =
      cause_of(clue) == Cause::exception || cause_of(clue) == Cause::unknown || role == ClueRole::peer;
  if (!says_little || role == ClueRole::stopped || role == ClueRole::suspect || clue.overtaken) return false;
  const Citation* done = finished_ != nullptr ? finished_ : claimed_;
  if (done == nullptr || is_later(done, clue)) return clue.origin.in_teardown && clue.doubtful && exited_well();
  if (clue.raised) return clue.origin.in_teardown || clue.doubtful;
  // Only the order of one file shows that a crash came after the work.
  const bool is_native = role == ClueRole::vague || clue.status == 128 + SIGSEGV || clue.status == 128 + SIGABRT;
  if (clue.doubtful) return false;
  if (role == ClueRole::peer) return cause_of(clue) != Cause::hang;
  return is_native && finished_ && finished_->file == clue.where.file &&
         (trouble_comes_right_after(finished_, clue, record_) || trouble_comes_right_after(claimed_, clue, record_));
}

}  // namespace shakedown::judge
