#include "engine/disruption/outcome.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <string>
#include <utility>

#include "base/text.h"
#include "engine/disruption/comeback.h"
#include "engine/log_checks.h"
#include "model/interrupt_hosts.h"
#include "model/roles.h"

namespace shakedown::engine {
namespace {

// "its `interrupt`", or "interruption 2 of 3".
std::string interruption_called(const JobSpec& job, int number) {
  const size_t count = job.work.interrupts.size();
  return count == 1 ? "its `interrupt`" : fmt::format("interruption {} of {}", number, count);
}

std::string moment_of(const Interrupt& wanted) {
  std::vector<std::string> parts;
  if (wanted.at_step) parts.push_back(fmt::format("at step {}", *wanted.at_step));
  if (!wanted.at_log.empty()) parts.push_back(fmt::format("at a line that fits '{}'", wanted.at_log));
  if (wanted.after) parts.push_back("after " + format_duration(*wanted.after));
  return join(parts, ", ");
}

std::string remedy_for(const JobSpec& job, const Interrupt& wanted) {
  if (!wanted.at_step) {
    return wanted.at_log.empty() ? "Let it run for longer, or shorten `after`."
                                 : "Check `at_log`, and that the job goes on for long enough after that line.";
  }
  const Role* hit = find_role(job, hit_host(job, wanted));
  return "Give it more steps, or an earlier `at_step`; the steps must show in " +
         (hit == nullptr || hit->service
              ? "its log."
              : fmt::format("the log of role {}. If that logs none, use `at_log`.", hit->name));
}

Failure never_landed(const JobSpec& job, int number, const std::string& why) {
  const Interrupt& wanted = job.work.interrupts[number - 1];
  return {.cause = Cause::incomplete,
          .hint = why.empty() ? fmt::format("The job ended before it could be interrupted, so its recovery from {} is "
                                            "untested. {}",
                                            interruption_called(job, number), remedy_for(job, wanted))
                              : fmt::format("The job's recovery from {} is untested, since it never landed: {}.",
                                            interruption_called(job, number), why),
          .evidence = {{protocol::log_name(hit_host(job, wanted)), 0, "not interrupted " + moment_of(wanted)}}};
}

// The runner's own word counts, and not that the launcher asked.
bool has_landed(const JobSpec& job, const Interruption& each, const Signs& signs,
                const judge::Circumstances& circumstances) {
  if (job.work.interrupts[each.number - 1].way == Disruption::signal)
    return signs[each.host].line_of(each.number, protocol::Mark::Kind::signalled).has_value();
  if (job.work.recovery == Recovery::in_place) return each.landed;
  const auto& result = circumstances.hosts[each.host];
  return each.note.empty() && (!result || result->stopped_by == protocol::StoppedBy::signal);
}

// Whatever else the hosts print or exit with follows from the interruption.
bool is_no_effect_of(const Interruption& each, const Failure& failure, const judge::Circumstances& circumstances) {
  const auto failed_first = [&](const auto& result) {
    return result && result->status != 0 && result->stopped_by == protocol::StoppedBy::nobody &&
           Time(Duration(result->ended_ms)) < each.at;
  };
  return failure.cause == Cause::non_finite_loss || std::ranges::any_of(circumstances.hosts, failed_first);
}

Failure planned_ending(const backend::Launch& launch, const Interruption& each) {
  const std::string text =
      fmt::format("{} was interrupted ({}){}, as the test asks", host_with_role(launch.job, each.host), each.how,
                  each.step ? " after " + count_of(*each.step, "step") : "");
  write_file(launch.folder / kInterruptedName, text + "\n");
  return {.cause = Cause::preempted,
          .host = each.host,
          .hint = "The next attempt must resume from a checkpoint.",
          .evidence = {{kInterruptedName, 1, text}}};
}

// Returns the first recovery that went wrong.
std::optional<Failure> note_recoveries(const backend::Launch& launch, Interruptions& interruptions) {
  const Lives lives = read_lives(launch, interruptions);
  const auto asks_for_a_line = [](const LogExpectation& wanted) { return !wanted.patterns.empty() && wanted.min > 0; };
  std::optional<Failure> failure;
  auto next = lives.after.begin();
  for (Interruption& each : interruptions) {
    if (!each.landed) continue;
    judge::Comeback found = comeback_from(launch, each, lives, *next++);
    each.restored_step = found.restored_step;
    each.resumed_step = found.resumed_step;
    if (!found.seen && std::ranges::none_of(launch.job.checks.expect_log, asks_for_a_line)) {
      found.fault =
          "It logs no loss and no restore to tell by; with `expect_log`, name a line that shows its recovery.";
    } else if (!found.seen && !has_an_expected_line_after(launch, each)) {
      found.fault =
          "It logs no loss and no restore to tell by, and no line that `expect_log` asks for came afterwards.";
    }
    if (failure || found.fault.empty()) continue;
    if (found.evidence.empty()) found.evidence = {{protocol::log_name(each.host), 0, found.fault}};
    failure = {.cause = Cause::expectation,
               .hint = fmt::format("The job did not recover from {}. {}", interruption_called(launch.job, each.number),
                                   found.fault),
               .evidence = std::move(found.evidence)};
  }
  return failure;
}

// A retry would come back in a new attempt, which is not what the test is to show. So unless the job had recovered,
// either the failure is the interruption's own doing, or the interruption must be made again.
Failure weigh_loss_in_place(const backend::Launch& launch, const judge::Circumstances& circumstances,
                            Interruptions& interruptions, Failure failure) {
  note_recoveries(launch, interruptions);
  Interruption& last = interruptions.back();
  const Interrupt& wanted = launch.job.work.interrupts[last.number - 1];
  const bool was_restarted = wanted.way == Disruption::signal && wanted.process.empty();
  if (last.resumed_step && (was_restarted || last.restored_step || last.resumed_step < last.step)) return failure;
  const auto was_taken = [](const auto& result) {
    return !result || result->stopped_by == protocol::StoppedBy::signal;
  };
  if (was_restarted || !circumstances.reported.empty() || std::ranges::any_of(circumstances.hosts, was_taken)) {
    last.landed = false;
    last.note = "the attempt was lost before the job had recovered";
    return failure;
  }
  failure.cause = Cause::expectation;
  failure.hint = fmt::format("The job did not recover from {}. It ended instead, and Shakedown restarts nothing here.",
                             interruption_called(launch.job, last.number));
  return failure;
}

bool was_cut_by_a_stop(const backend::Launch& launch, const Signs& signs, const Doubt& doubt) {
  for (int host = 0; host < std::ssize(signs); ++host) {
    if (doubt.file != protocol::log_name(host)) continue;
    return doubt.kind == DoubtKind::unread_line && std::ranges::any_of(signs[host].marks, [&](const auto& mark) {
             return mark.first.second == protocol::Mark::Kind::stopped && mark.second == doubt.line + 1;
           });
  }
  struct stat status{};
  if ((doubt.kind != DoubtKind::unread_file && doubt.kind != DoubtKind::unread_line) ||
      !contains(doubt.text, "cut off") || stat((launch.folder / doubt.file).c_str(), &status) != 0)
    return false;
  const Time written(std::chrono::seconds(status.st_mtim.tv_sec) + Duration(status.st_mtim.tv_nsec / 1'000'000));
  return written <= std::ranges::max(signs, {}, &HostSigns::last_stop).last_stop;
}

}  // namespace

void excuse_cut_files(const backend::Launch& launch, const Signs& signs, Doubts& doubts) {
  if (signs.empty() || launch.job.work.recovery != Recovery::in_place) return;
  std::erase_if(doubts, [&](const Doubt& doubt) { return was_cut_by_a_stop(launch, signs, doubt); });
}

std::optional<Failure> judge_interruptions(const backend::Launch& launch, const Signs& signs,
                                           const judge::Circumstances& circumstances, Interruptions& interruptions,
                                           std::optional<Failure> failure) {
  const JobSpec& job = launch.job;
  if (job.work.interrupts.empty()) return failure;
  if (!interruptions.empty() && interruptions.back().attempt == launch.attempt) {
    Interruption& last = interruptions.back();
    const bool stands = failure && is_no_effect_of(last, *failure, circumstances);
    if (!last.note.empty()) return stands ? failure : never_landed(job, last.number, last.note);
    last.landed = has_landed(job, last, signs, circumstances);
    if (!last.landed) last.note = "the attempt ended first";
    if (last.landed && job.work.recovery == Recovery::new_attempt)
      return stands ? failure : planned_ending(launch, last);
    if (last.landed && failure && failure->blame() == Blame::infra)
      return weigh_loss_in_place(launch, circumstances, interruptions, std::move(*failure));
  }
  // A retry follows, if any is left.
  if (failure && failure->blame() == Blame::infra) return failure;
  const auto landed = static_cast<int>(std::ranges::count(interruptions, true, &Interruption::landed));
  auto unrecovered = landed > 0 ? note_recoveries(launch, interruptions) : std::nullopt;
  // A job that starts over in place leaves its first training short, and this says why.
  if (unrecovered && (!failure || failure->cause == Cause::incomplete)) return unrecovered;
  return failure || landed == std::ssize(job.work.interrupts) ? failure : never_landed(job, landed + 1, "");
}

}  // namespace shakedown::engine
