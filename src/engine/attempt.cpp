#include "engine/attempt.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "judge/doubts.h"
#include "model/roles.h"
#include "store/encoding.h"

namespace shakedown::engine {
namespace {

using namespace std::chrono_literals;
using Phase = JobProgress::Phase;

constexpr Duration kLastWords = 5s;
// The host runner enforces `timeout`; the engine steps in only if that goes unheard of.
constexpr Duration kRunnerIsLate = 2min;

struct Look {
  Activity activity;
  std::optional<Failure> trouble;
  bool hang = false;
};

// Trouble with one job's files must not end the run.
std::optional<Failure> trouble_in(const Callback& work) {
  try {
    work();
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    auto trouble = file_trouble_from(error);
    if (!trouble) throw;
    return trouble;
  }
}

}  // namespace

Attempt::Attempt(Loop& loop, backend::Backend& backend, backend::Launch launch, AttemptRecord& record,
                 Interruptions& interruptions, GitState git, std::optional<TemplateDigest> baseline, Events events)
    : loop_(loop),
      backend_(backend),
      launch_(std::move(launch)),
      record_(record),
      git_(std::move(git)),
      events_(std::move(events)),
      reader_(launch_, std::move(baseline)),
      files_(launch_),
      interruptions_(interruptions),
      interrupter_(loop, backend, launch_, interruptions, events_.changed) {}

// Without its folder the back end can do nothing for it but release it.
bool Attempt::open_files() {
  trouble_ = trouble_in([this] { files_.open(record_.started.has_value()); });
  if (!trouble_ && !files_.can_be_read()) trouble_ = files_.find_trouble(false);
  if (trouble_) on_ended({});
  return !trouble_;
}

void Attempt::submit() {
  if (!open_files()) return;
  backend_.submit(launch_, *this);
  limit_queueing();
  report(Phase::queued);
}

void Attempt::attach() {
  unwatched_.emplace(launch_, record_, loop_.now());
  if (!open_files()) return;
  backend_.attach(launch_, *this);
  if (!record_.started) limit_queueing();
  report(Phase::queued);
  // The reason for a stop is stored first, so the last owner may have died in between.
  const bool given_up = record_.failure && (is_file_trouble(*record_.failure) || was_cut_by_a_move(*record_.failure));
  if (auto trouble = given_up ? record_.failure : files_.find_trouble(false)) return give_up(std::move(*trouble));
  stopping_ = record_.failure.has_value();
  if (stopping_) backend_.stop(launch_, backend::Stop::with_stack_dumps);
}

void Attempt::give_up(Failure trouble) {
  if (trouble_) return;
  record_.failure = trouble_ = std::move(trouble);
  events_.changed();
  stopping_ = true;
  limit_.reset();
  if (!ending_) backend_.stop(launch_, backend::Stop::plainly);
}

void Attempt::cancel() {
  if (ending_ || cancelled_) return;
  cancelled_ = !stopping_;
  stopping_ = true;
  limit_.reset();
  backend_.stop(launch_, backend::Stop::plainly);
}

void Attempt::release(backend::Released done) { backend_.release(launch_, std::move(done)); }

void Attempt::limit_queueing() {
  const auto limit = launch_.job.where.queue_timeout;
  if (!limit) return;
  // After attaching, the back end gets time to say that the attempt has in fact started.
  const Duration left = std::max(record_.submitted + *limit - loop_.now(), std::min<Duration>(*limit, 30s));
  limit_ = loop_.after(left, [this, limit] {
    stop_for(Cause::capacity, "The target had no room for the job within its `queue_timeout`.",
             "still queued after " + format_duration(*limit) + (waits_for_.empty() ? "" : ": " + waits_for_));
  });
}

void Attempt::on_handle(const std::string& handle) {
  record_.handle = handle;
  events_.changed();
}

// Most waits are over before they are worth a word.
void Attempt::on_waiting(const std::string& why) {
  waits_for_ = why;
  if (next_word_on_waiting_ || record_.started || ending_) return;
  next_word_on_waiting_ = loop_.after(1s, [this] {
    events_.waits(waits_for_);
    next_word_on_waiting_.reset();
  });
}

void Attempt::stop_waiting() {
  next_word_on_waiting_.reset();
  events_.waits("");
}

void Attempt::on_started(const std::vector<std::string>& machines) {
  stop_waiting();
  last_progress_ = loop_.now();
  record_.started = record_.started.value_or(last_progress_);
  record_.machines = machines;
  events_.changed();
  report(Phase::running);
  if (launch_.job.where.target.can().runs_here) files_.open_logs();
  schedule_look();
  if (stopping_) return;
  limit_.reset();
  if (const auto timeout = launch_.job.checks.timeout) {
    limit_ = loop_.after(std::max(*record_.started + *timeout - loop_.now(), 0ms) + kRunnerIsLate, [this, timeout] {
      stop_for(Cause::timeout, "The job was still running at its `timeout`, and its hosts did not end it.",
               "past the time limit of " + format_duration(*timeout));
    });
  }
}

void Attempt::on_host_failed() {
  if (std::exchange(stopping_, true)) return;
  host_failed_ = true;
  limit_ = loop_.after(kLastWords, [this] {
    host_failed_ = false;
    backend_.stop(launch_, wants_stacks_ ? backend::Stop::with_stack_dumps : backend::Stop::plainly);
  });
}

void Attempt::on_contact(bool in_contact) {
  if (!std::exchange(in_contact_, in_contact)) last_progress_ = loop_.now();
}

void Attempt::on_ended(const backend::Ending& ending) {
  ending_ = ending;
  stop_waiting();
  // A back end that knows why an attempt never left the queue, or why it fell silent, says more than the engine can.
  if (record_.failure) ending_->reported.push_back(*record_.failure);
  limit_.reset();
  next_look_.reset();
  report(Phase::collecting);
  judge_when_idle();
}

// Reading the logs only shows progress and finds hangs; nothing else waits for it.
void Attempt::schedule_look() {
  Duration gap = std::clamp<Duration>((loop_.now() - *record_.started) / 20, 100ms, 2s);
  if (launch_.job.checks.stall) gap = std::clamp<Duration>(*launch_.job.checks.stall / 8, 10ms, gap);
  if (interrupter_.has_work()) gap = 10ms;
  next_look_ = loop_.after(gap, [this] {
    if (std::exchange(reading_, true)) return;
    const auto look = [this, ask = host_failed_ && !wants_stacks_] {
      Look found{.trouble = files_.find_trouble(false)};
      if (!found.trouble) found.trouble = trouble_in([&] { found.activity = reader_.read_more(); });
      if (ask && !found.trouble) trouble_in([&] { found.hang = a_host_gave_up_waiting(launch_); });
      return found;
    };
    offload_result(loop_, look, [this](const Look& found) {
      if (found.trouble) give_up(*found.trouble);
      wants_stacks_ |= found.hang;
      after_look(found.activity);
    });
  });
}

void Attempt::after_look(const Activity& activity) {
  reading_ = false;
  if (ending_) return judge_when_idle();
  if (unwatched_ && in_contact_) unwatched_->note_life(loop_.now());
  if (trouble_) return;
  if (shows_progress(activity) || !in_contact_) last_progress_ = loop_.now();
  const bool stepped = activity.steps.step_lines != activity_.steps.step_lines;
  activity_ = activity;
  if (stepped) report(Phase::running);
  if (!stopping_ && !interrupter_.advance(activity.steps_of_roles, activity.signs, *record_.started))
    stop_for(Cause::incomplete, "An interruption never landed.", interruptions_.back().note);
  schedule_look();
  const auto stall = launch_.job.checks.stall;
  if (!stall || stopping_ || loop_.now() - last_progress_ < *stall) return;
  const std::string where = activity.steps.steps ? fmt::format(" after {} steps", *activity.steps.steps) : "";
  stop_for(Cause::hang,
           "The job stopped making progress. Any Python stacks at the end of the logs show where it waited.",
           fmt::format("no progress for {}{}", format_duration(*stall), where));
}

// Between the first step and the last that was promised, only a step counts: hung jobs often keep printing warnings.
bool Attempt::shows_progress(const Activity& activity) const {
  const auto& [step_lines, steps, loss, guessed] = activity.steps;
  const bool in_training = steps && !guessed && launch_.job.checks.steps && *steps < *launch_.job.checks.steps;
  return in_training && !interrupter_.awaits_a_step() ? step_lines != activity_.steps.step_lines
                                                      : activity.bytes != activity_.bytes;
}

void Attempt::stop_for(Cause cause, std::string hint, std::string text) {
  stopping_ = true;
  record_.failure = {
      .cause = cause, .hint = std::move(hint), .evidence = {{protocol::log_name(0), 0, std::move(text)}}};
  events_.changed();
  backend_.stop(launch_, record_.started ? backend::Stop::with_stack_dumps : backend::Stop::plainly);
}

void Attempt::judge_when_idle() {
  if (std::exchange(reading_, true)) return;
  const auto conclude = [this, trouble = trouble_, interruptions = interruptions_,
                         times = AttemptTimes{record_.submitted, record_.started, loop_.now()}]() mutable {
    JudgedAttempt judged;
    if (!trouble) trouble = files_.find_trouble(ending_->reported.empty());
    // Even then it is read if it can be: that records what it ran on, and masks its secrets.
    const auto unreadable = trouble && !files_.can_be_read()
                                ? trouble
                                : trouble_in([&] { judged = reader_.finish(*ending_, git_, times, interruptions); });
    if (!trouble) trouble = unreadable;
    if (unreadable)
      judged = {.provenance = {.setup = shown_setup(launch_.job),
                               .run = shown_run(launch_.job),
                               .lock = launch_.job.work.stack.lock,
                               .image = launch_.image,
                               .servers = launch_.servers,
                               .git = git_}};
    if (!trouble && !judged.failure) {
      const Doubts missing = files_.doubt_missing_folders();
      std::ranges::copy(missing, std::back_inserter(judged.doubts));
      trouble = judge::judge_doubts(missing, launch_.job.checks);
    }
    if (!trouble) return judged;
    judged.failure = trouble;
    trouble_in([&] { store::write_failure(launch_.folder, *trouble); });
    return judged;
  };
  offload_result(loop_, conclude, [this](JudgedAttempt judged) {
    if (unwatched_) unwatched_->correct(record_, judged);
    events_.judged(std::move(judged));
  });
}

void Attempt::report(Phase phase) {
  events_.progressed({phase, record_.number, record_.started.value_or(record_.submitted), activity_.steps.steps,
                      activity_.steps.loss});
}

}  // namespace shakedown::engine
