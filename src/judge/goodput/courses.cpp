#include "judge/goodput/courses.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <set>

#include "base/sort.h"

namespace shakedown::judge {
namespace {

// By how much two hosts' clocks, or their first steps, may differ.
constexpr double kPeerSlack = 5;
// Less than this backwards is a clock's correction.
constexpr double kClockJump = 60;

bool has_times(const Stint& stint) {
  return std::ranges::any_of(stint.steps, [](const TimedStep& each) { return each.at.time.has_value(); });
}

std::optional<StepSource> best_step_source(const Timeline& timeline) {
  struct Weight {
    bool timed = false;
    int rank = 0;
    int64_t lines = 0;
    auto operator<=>(const Weight&) const = default;
  };
  std::map<StepSource, Weight> weights;
  for (const ProcessLog& process : timeline.processes) {
    for (const Stint& stint : process.stints) {
      Weight& weight = weights[stint.source];
      weight = {weight.timed || has_times(stint), stint.source.rank, weight.lines + stint.lines};
    }
  }
  if (weights.empty()) return std::nullopt;
  return std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; })->first;
}

// Returns false if its clock was set back.
bool keep_timed_steps(Stint& stint) {
  std::erase_if(stint.steps, [](const TimedStep& each) { return !each.at.time; });
  for (size_t i = 1; i < stint.steps.size(); ++i) {
    std::optional<double>& time = stint.steps[i].at.time;
    if (*time < *stint.steps[i - 1].at.time - kClockJump) return false;
    time = std::max(time, stint.steps[i - 1].at.time);
  }
  return true;
}

// A launcher's stamps may lack the year that the step lines give.
double in_the_year_of(double other, double time) {
  using namespace std::chrono;
  const auto off = years(std::lround((other - time) / static_cast<double>(seconds(years(1)).count())));
  const auto day = floor<days>(sys_seconds(seconds(std::llround(time))));
  return time + static_cast<double>(seconds(sys_days(year_month_day(day) + off) - day).count());
}

// A date near the start of a log may be that of a build.
void set_line_times(Course& course) {
  constexpr double kDay = 86400;
  const double first = in_the_year_of(course.begins(), course.process->first_time.value_or(course.begins()));
  const double last = in_the_year_of(course.ends(), course.process->last_time.value_or(course.ends()));
  const double earliest = course.process->stints.front().steps.front().at.time.value_or(course.begins());
  course.first_line_time = first > earliest - kDay ? std::min(first, course.begins()) : course.begins();
  course.last_line_time = last < course.ends() + 30 * kDay ? std::max(last, course.ends()) : course.ends();
}

std::vector<Course> courses_of_processes(const Timeline& timeline, size_t attempt, std::string& problem) {
  const auto source = best_step_source(timeline);
  std::vector<Course> all;
  std::map<int64_t, std::string> untimed;  // by the first step
  for (const ProcessLog& process : timeline.processes) {
    for (const Stint& stint : process.stints) {
      if (stint.source != source) continue;
      if (!has_times(stint)) {
        untimed.emplace(stint.steps.front().step, process.file);
        continue;
      }
      Course& course = all.emplace_back(Course{attempt, &process, stint});
      if (!keep_timed_steps(course.stint)) problem = fmt::format("the times in {} run backwards", process.file);
      set_line_times(course);
    }
  }
  for (const Course& course : all) untimed.erase(course.stint.steps.front().step);
  if (!untimed.empty()) problem = fmt::format("the step lines of {} have no times", untimed.begin()->second);
  sort_by(all, [](const Course& course) { return course.begins(); });
  return all;
}

int64_t steps_spanned(const Course& course) { return course.stint.steps.back().step - course.stint.steps.front().step; }

// As the next part of a rotated log does.
bool carries_on(const Course& earlier, const Course& later) {
  const int64_t steps = later.stint.steps.front().step - earlier.stint.steps.back().step;
  if (later.stint.announced || steps <= 0 || steps_spanned(earlier) == 0) return false;
  const double pace = (earlier.ends() - earlier.begins()) / static_cast<double>(steps_spanned(earlier));
  return later.begins() - earlier.ends() <= 3 * pace * static_cast<double>(steps);
}

// Of those that ran at the same time, one stays.
std::vector<Course> without_peers(std::vector<Course> all) {
  std::vector<Course> leads;
  std::set<const ProcessLog*> peers;
  for (Course& course : all) {
    Course* lead = leads.empty() ? nullptr : &leads.back();
    const bool starts_alike =
        lead != nullptr && !peers.contains(course.process) &&
        course.stint.steps.front().step == lead->stint.steps.front().step &&
        course.begins() - lead->begins() < kPeerSlack &&
        (course.process->host != lead->process->host || course.process->file == lead->process->file);
    if (lead == nullptr || (!starts_alike && course.begins() >= lead->ends())) {
      peers = {course.process};
      leads.push_back(std::move(course));
      continue;
    }
    peers.insert(course.process);
    if (steps_spanned(course) > steps_spanned(*lead)) std::swap(course, *lead);
    lead->first_line_time = std::min(lead->first_line_time, course.first_line_time);
    lead->last_line_time = std::max(lead->last_line_time, course.last_line_time);
  }
  return leads;
}

// The process that logs the steps need not be the one that logs the restore.
void find_restore(Course& course, const Timeline& timeline, double since) {
  for (const ProcessLog& process : timeline.processes) {
    for (const TimedEvent& event : process.events) {
      const auto time = event.ended ? event.ended->time : std::nullopt;
      if (course.stint.restored) return;
      if (event.kind == EventKind::restore && time > since && time <= course.begins())
        course.stint.restored = event.facts.step;
    }
  }
}

// A line may stand for several steps.
int64_t step_before_first(const Stint& stint) {
  const int64_t first = stint.steps.front().step;
  const int64_t interval = stint.steps.size() > 1 ? stint.steps[1].step - first : 1;
  const int64_t known = stint.restored && *stint.restored <= first ? *stint.restored : stint.origin - 1;
  return first - std::clamp<int64_t>(first - known, 1, interval);
}

// Starting over is a restart with no checkpoint, unless something shows that it is not.
bool is_further_training(const std::vector<Course>& list, const Course& later, std::optional<int64_t> promised_steps) {
  constexpr double kOtherLoss = 0.05;
  const Course& earlier = list.back();
  const Stint& one = earlier.stint;
  const Stint& other = later.stint;
  if (earlier.attempt != later.attempt || later.resumed_after >= other.origin) return false;
  if (promised_steps) return one.steps.back().step - one.origin + 1 >= *promised_steps;
  if (one.steps.back().step == other.steps.back().step) return true;
  const Stint& first =
      std::find_if(list.rbegin(), list.rend(), [](const Course& each) { return !each.is_restart; })->stint;
  return first.steps.front().step == other.steps.front().step && first.first_loss && other.first_loss &&
         std::abs(*first.first_loss - *other.first_loss) > kOtherLoss * std::abs(*first.first_loss);
}

}  // namespace

Courses courses_of(const std::vector<TimedAttempt>& attempts, std::optional<int64_t> promised_steps) {
  Courses courses;
  std::vector<Course>& list = courses.list;
  for (size_t attempt = 0; attempt < attempts.size(); ++attempt) {
    const Timeline& timeline = attempts[attempt].timeline;
    if (!timeline.overflow.empty()) return {{}, fmt::format("{} has too many restarts or events", timeline.overflow)};
    for (Course& course : without_peers(courses_of_processes(timeline, attempt, courses.problem))) {
      Course* earlier = !list.empty() && list.back().attempt == attempt ? &list.back() : nullptr;
      if (earlier != nullptr && earlier->process != course.process && carries_on(*earlier, course)) {
        earlier->stint.steps.insert(earlier->stint.steps.end(), course.stint.steps.begin(), course.stint.steps.end());
        earlier->last_line_time = course.last_line_time;
        continue;
      }
      find_restore(course, timeline, earlier != nullptr ? earlier->ends() : 0);
      course.resumed_after = step_before_first(course.stint);
      course.is_restart = !list.empty() && !is_further_training(list, course, promised_steps);
      list.push_back(std::move(course));
    }
  }
  if (!courses.problem.empty()) list.clear();
  for (size_t i = list.size(); i-- > 1;) {
    if (list[i].is_restart) list[i - 1].lasting_until = std::min(list[i].lasting_until, list[i].resumed_after);
  }
  return courses;
}

}  // namespace shakedown::judge
