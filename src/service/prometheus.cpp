#include "service/prometheus.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>

#include "base/escape.h"
#include "base/text.h"
#include "store/browse/summaries.h"
#include "store/history/main_line.h"
#include "store/serving/schedules.h"

namespace shakedown::service {
namespace {

class Exposition {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  void begin(std::string_view name, std::string_view help) {
    name_ = name;
    text_ +=
        fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, name.ends_with("_total") ? "counter" : "gauge");
  }

  void add(double value, Labels labels = {}) {
    std::vector<std::string> pairs;
    for (const auto& [label, text] : labels) {
      const std::string quoted = replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"");
      pairs.push_back(fmt::format("{}=\"{}\"", label, replace_all(quoted, "\n", "\\n")));
    }
    const std::string number = std::isnan(value)   ? "NaN"
                               : std::isinf(value) ? (value > 0 ? "+Inf" : "-Inf")
                                                   : fmt::format("{}", value);
    text_ += fmt::format("{}{} {}\n", name_, pairs.empty() ? "" : '{' + join(pairs, ",") + '}', number);
  }

  void add(Time time, Labels labels) { add(to_seconds(time.time_since_epoch()), labels); }
  std::string take() { return std::move(text_); }

 private:
  std::string_view name_;
  std::string text_;
};

// The label is `name`, since Prometheus keeps `job` for itself.
void expose_jobs(Exposition& out, store::Store& store) {
  const std::vector<store::JobSummary> jobs = latest_served_jobs(store);
  out.begin("shakedown_job_verdict", "1 for each job's latest verdict on the main branch.");
  for (const store::JobSummary& job : jobs) {
    const bool in_doubt = failed_rerun_after(store, job.id).has_value();
    out.add(1, {{"name", job.name},
                {"test", job.test},
                {"owner", job.owner},
                {"verdict", store::verdict_word(job.verdict, in_doubt ? Sameness::unknown : job.comparison)},
                {"quarantined", job.quarantined ? "true" : "false"}});
  }
  out.begin("shakedown_job_timestamp_seconds", "When the run of that verdict started.");
  for (const store::JobSummary& job : jobs) out.add(store.load_run(job.run, false).started, {{"name", job.name}});
  out.begin("shakedown_job_commits_behind", "By how many commits the main branch is ahead of that verdict.");
  for (const store::JobSummary& job : jobs) {
    if (job.behind) out.add(*job.behind, {{"name", job.name}});
  }
  out.begin("shakedown_job_metric", "What that job measured.");
  for (const store::JobSummary& job : jobs) {
    for (const auto& [metric, value] : metric_values(store, job.id))
      out.add(value, {{"name", job.name}, {"metric", metric}});
  }
}

void expose_schedules(Exposition& out, store::Store& store) {
  const std::vector<store::ScheduleRecord> schedules = load_schedules(store);
  out.begin("shakedown_schedule_next_timestamp_seconds", "When each schedule is next due.");
  for (const store::ScheduleRecord& schedule : schedules) {
    if (schedule.next) out.add(*schedule.next, {{"schedule", schedule.name}});
  }
  out.begin("shakedown_schedule_firings_total", "The times that each schedule was due, by what became of them.");
  using enum store::Firing::Kind;
  for (const store::ScheduleRecord& schedule : schedules) {
    // Zeros too, or increase() would not see the first missed night.
    for (const store::Firing::Kind outcome : {ran, missed, overlap, error}) {
      out.add(static_cast<double>(count_firings(store, schedule.name, outcome)),
              {{"schedule", schedule.name}, {"outcome", name_of(outcome)}});
    }
  }
  out.begin("shakedown_suite_broken", "1 while the newest suite cannot be fetched or loaded.");
  out.add(load_suite_record(store).value_or(store::SuiteRecord()).problem.empty() ? 0 : 1);
}

void expose_work(Exposition& out, store::Store& store) {
  double going = 0;
  double cut_off = 0;
  double jobs = 0;
  for (const auto& [run, unfinished] : unfinished_runs(store)) {
    ++(store.is_owned(run) ? going : cut_off);
    jobs += static_cast<double>(unfinished);
  }
  out.begin("shakedown_runs_unfinished", "Runs that have not ended, by whether a process is carrying them out.");
  out.add(going, {{"state", "going"}});
  out.add(cut_off, {{"state", "cut_off"}});
  out.begin("shakedown_jobs_unfinished", "Their jobs that have no verdict yet.");
  out.add(jobs);
}

}  // namespace

std::string prometheus_text(store::Store& store, const http::ResponseCounts& responses) {
  Exposition out;
  expose_jobs(out, store);
  expose_schedules(out, store);
  expose_work(out, store);
  out.begin("shakedown_http_responses_total", "Responses, by the class of their status.");
  for (size_t digit = 2; digit < responses.size(); ++digit)
    out.add(static_cast<double>(responses[digit]), {{"class", fmt::format("{}xx", digit)}});
  const std::string pages = read_file("/proc/self/statm");
  out.begin("process_resident_memory_bytes", "Resident memory size in bytes.");
  out.add(parse_double(split(pages, ' ').at(1)).value_or(0) * static_cast<double>(sysconf(_SC_PAGESIZE)));
  return out.take();
}

}  // namespace shakedown::service
