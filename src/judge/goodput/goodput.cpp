#include "judge/goodput/goodput.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/escape.h"
#include "base/sort.h"
#include "evidence/metrics/aggregate.h"
#include "judge/goodput/ledger.h"
#include "model/metric_kinds.h"

namespace shakedown::judge {
namespace {

// A program may be compiled again in these, as its inputs' types settle.
constexpr int64_t kCompilingSteps = 5;

// Lays the courses out in the ledger.
class TimeAccount {
 public:
  TimeAccount(const std::vector<TimedAttempt>& attempts, const std::vector<Course>& courses,
              const std::vector<Pause>& pauses)
      : attempts_(attempts), courses_(courses), ledger_(first_moment(pauses), pauses) {
    for (const Pause& pause : pauses) {
      if (pause.ends < courses.back().ends() + kDay) last_pause_ = std::max(last_pause_, pause.ends.value_or(0));
    }
    std::vector<double> all;
    for (const Course& course : courses) add_paces(course, all);
    usual_pace_ = lower_median(all);
  }

  bool knows_the_pace() const { return usual_pace_.has_value(); }
  const std::vector<Point>& recoveries() const { return recoveries_; }

  Goodput finish() {
    auto course = courses_.begin();
    for (size_t index = 0; index < attempts_.size(); ++index) {
      const TimedAttempt& attempt = attempts_[index];
      if (attempt.started) ledger_.spend_until(*attempt.started, TimeUse::queueing);
      const Course* earlier = nullptr;
      for (; course != courses_.end() && course->attempt == index; earlier = &*course++) {
        if (!attempt.started || earlier != nullptr) pass_the_gap(earlier, *course);
        follow(*course);
      }
      const double end = attempt.ended.value_or(earlier != nullptr ? earlier->last_line_time : 0);
      ledger_.spend_until(end, earlier != nullptr ? TimeUse::other : TimeUse::start_up);
    }
    if (!attempts_.back().ended) ledger_.spend_until(last_pause_, TimeUse::other);
    Goodput goodput = ledger_.finish();
    goodput.restarts = std::ssize(recoveries_);
    for (const Course& each : courses_) {
      const int64_t lasting = std::max(each.lasting_until, each.resumed_after);
      goodput.lost_steps += std::max<int64_t>(0, each.stint.steps.back().step - lasting);
    }
    return goodput;
  }

 private:
  static constexpr double kDay = 86400;

  static std::optional<double> lower_median(std::vector<double>& values) {
    if (values.empty()) return std::nullopt;
    const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
  }

  double first_moment(const std::vector<Pause>& pauses) const {
    if (attempts_.front().submitted) return *attempts_.front().submitted;
    const double first_line = courses_.front().first_line_time;
    double first = first_line;
    for (const Pause& pause : pauses) {
      if (pause.ends > first_line - kDay) first = std::min(first, *pause.ends - pause.seconds);
    }
    return first;
  }

  void add_paces(const Course& course, std::vector<double>& paces) const {
    const std::vector<TimedStep>& steps = course.stint.steps;
    for (size_t i = 1; i < steps.size(); ++i) {
      paces.push_back(ledger_.free_time(*steps[i - 1].at.time, *steps[i].at.time) /
                      static_cast<double>(steps[i].step - steps[i - 1].step));
    }
  }

  // Of the last such event that is still to come before the course's first step.
  std::optional<double> time_of(EventKind kind, const Course& course) const {
    std::optional<double> latest;
    for (const ProcessLog& process : attempts_[course.attempt].timeline.processes) {
      for (const TimedEvent& event : process.events) {
        const auto time = event.kind == kind ? event.ended->time : std::nullopt;
        if (time >= ledger_.now() && time <= course.begins()) latest = std::max(latest, time);
      }
    }
    return latest;
  }

  // Up to where the course's program started, if that shows.
  void pass_the_gap(const Course* earlier, const Course& course) {
    if (const auto restarted = time_of(EventKind::restart, course)) {
      ledger_.spend_until(*restarted, TimeUse::other);
    } else if (course.first_line_time > ledger_.now() && &course != courses_.data()) {
      if (earlier != nullptr)
        ledger_.spend_until(std::min(earlier->last_line_time, course.first_line_time), TimeUse::other);
      ledger_.spend_until(course.first_line_time, TimeUse::queueing);
    } else if (earlier != nullptr) {
      // Far more than the first start took was a hang, or a wait.
      constexpr double kLongGap = 60;
      const double gap = ledger_.free_time(ledger_.now(), time_of(EventKind::start, course).value_or(course.begins()));
      if (gap > std::max(3 * first_start_, kLongGap)) ledger_.spend(gap - first_start_, TimeUse::other);
    }
  }

  void spend_on_steps(double seconds, int64_t after, int64_t last, const Course& course) {
    const auto lasting = static_cast<double>(std::clamp(course.lasting_until, after, last) - after);
    const double kept = seconds * lasting / static_cast<double>(last - after);
    ledger_.spend(kept, TimeUse::progress);
    ledger_.spend(seconds - kept, TimeUse::lost_steps);
  }

  void reach_first_step(const Course& course, double pace) {
    const int64_t step = course.stint.steps.front().step;
    const auto count = static_cast<double>(step - course.resumed_after);
    const double all = ledger_.free_time(ledger_.now(), course.begins());
    if (&course == courses_.data()) first_start_ = all;
    const double own = std::min(all, pace * count);
    const double logged_start = course.begins() - count * course.stint.first_step_time.value_or(0);
    const double loop_start = time_of(EventKind::start, course).value_or(logged_start);
    const double in_loop = std::clamp(ledger_.free_time(loop_start, course.begins()), own, all);
    ledger_.spend(all - in_loop, TimeUse::start_up);
    ledger_.spend(in_loop - own, TimeUse::compiling);
    spend_on_steps(own, course.resumed_after, step, course);
    ledger_.spend_until(course.begins(), TimeUse::start_up);
    if (!course.is_restart) return;
    // Where a line stands for several steps, the first of them ended earlier.
    const double first_ended = course.begins() - own * (count - 1) / count;
    recoveries_.push_back({course.resumed_after + 1, std::max(0.0, first_ended - std::prev(&course)->ends())});
  }

  void follow(const Course& course) {
    std::vector<double> paces;
    add_paces(course, paces);
    const double pace = paces.size() < kCompilingSteps ? *usual_pace_ : *lower_median(paces);
    reach_first_step(course, pace);
    const std::vector<TimedStep>& steps = course.stint.steps;
    for (size_t i = 1; i < steps.size(); ++i) {
      const double took = ledger_.free_time(ledger_.now(), *steps[i].at.time);
      const double usual = pace * static_cast<double>(steps[i].step - steps[i - 1].step);
      const bool is_early = steps[i - 1].step + 1 - steps[0].step < kCompilingSteps;
      // A stamp may be in whole seconds.
      const bool is_held_up =
          took - usual > (is_early ? std::max(usual / 2, pace > 0 ? 0.05 : 1) : std::max(2 * usual, 1.0));
      if (is_held_up) ledger_.spend(took - usual, is_early ? TimeUse::compiling : TimeUse::other);
      spend_on_steps(is_held_up ? usual : took, steps[i - 1].step, steps[i].step, course);
      ledger_.spend_until(*steps[i].at.time, TimeUse::other);
    }
  }

  const std::vector<TimedAttempt>& attempts_;
  const std::vector<Course>& courses_;
  TimeLedger ledger_;
  double last_pause_ = 0;
  double first_start_ = 0;  // the free time up to the first step line
  std::optional<double> usual_pace_;
  std::vector<Point> recoveries_;
};

void add_timeline_metric(Metric metric, const std::map<std::string, MetricRule>& rules, Measurements& measured) {
  const auto found = rules.find(metric.name);
  const MetricRule rule = found != rules.end() ? found->second : MetricRule();
  const auto is_namesake = [&](const Metric& other) { return metric_kind(other.name) == metric.name; };
  if (metric.points.empty() || !rule.pattern.empty() || std::ranges::any_of(measured.metrics, is_namesake)) return;
  sort_by(metric.points, [](const Point& point) { return point.step; });
  for (Point& point : metric.points) point.value = std::round(point.value * 1e6) / 1e6;
  if (rule.aggregate != Aggregate::unknown) metric.aggregate = rule.aggregate;
  metric.value = evidence::aggregate_points(metric.aggregate, metric.points);
  metric.count = std::ssize(metric.points);
  metric.better = rule.better != Better::unknown ? rule.better
                  : *direction_of(metric.name)   ? Better::higher
                                                 : Better::lower;
  metric.derived = true;
  measured.metrics.push_back(std::move(metric));
}

Metric metric_of_pauses(std::string name, EventKind kind, const std::vector<Pause>& pauses) {
  Metric metric{.name = std::move(name), .aggregate = Aggregate::median};
  for (const Pause& pause : pauses) {
    if (pause.event->kind != kind) continue;
    const CheckpointEvent& facts = pause.event->facts;
    metric.points.push_back({facts.step.value_or(facts.step_before.value_or(0)), pause.seconds});
    metric.source = facts.citation;
  }
  return metric;
}

std::string parts_in_words(const Goodput& goodput) {
  std::string text = fmt::format("of {:.1f} s", goodput.total());
  for (size_t use = 0; use < kTimeUses; ++use) {
    if (goodput.seconds.at(use) >= 0.05)
      text += fmt::format(", {} {:.1f}", name_of(static_cast<TimeUse>(use)), goodput.seconds.at(use));
  }
  return text;
}

}  // namespace

void add_goodput(const std::vector<TimedAttempt>& attempts, std::optional<int64_t> promised_steps,
                 const std::map<std::string, MetricRule>& rules, Measurements& measured) {
  const std::vector<Pause> pauses = pauses_of(attempts);
  const auto [courses, problem] = courses_of(attempts, promised_steps);
  Goodput& goodput = measured.goodput = {.problem = printable_line(problem)};
  if (!courses.empty()) {
    TimeAccount account(attempts, courses, pauses);
    if (account.knows_the_pace()) goodput = account.finish();
    if (goodput.spans.empty()) {
      goodput = {.problem = "it takes two step lines with some time between them"};
    } else {
      const Course& last = courses.back();
      add_timeline_metric({.name = "goodput",
                           .points = {{last.stint.steps.back().step, goodput.of(TimeUse::progress) / goodput.total()}},
                           .source = {last.process->file, 0, parts_in_words(goodput)},
                           .aggregate = Aggregate::last},
                          rules, measured);
      add_timeline_metric({.name = "time_to_recover",
                           .points = account.recoveries(),
                           .source = {last.process->file, last.stint.steps.front().at.line},
                           .aggregate = Aggregate::max},
                          rules, measured);
    }
  }
  if (std::ranges::any_of(attempts, [](const TimedAttempt& each) { return !each.timeline.overflow.empty(); })) return;
  add_timeline_metric(metric_of_pauses("checkpoint_save_time", EventKind::save, pauses), rules, measured);
  add_timeline_metric(metric_of_pauses("checkpoint_restore_time", EventKind::restore, pauses), rules, measured);
}

}  // namespace shakedown::judge
