#include "service/prometheus.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>

#include "base/escape.h"
#include "base/text.h"
#include "service/schedule/record.h"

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

struct LatestVerdict {
  JobId id = 0;
  std::string name;
  std::string test;
  std::string owner;
  std::string verdict;
  bool quarantined = false;
  Time started;
};

std::vector<LatestVerdict> latest_verdicts(store::Database& database) {
  std::vector<LatestVerdict> jobs;
  auto row = database.query(
      "SELECT jobs.id, name, json_extract(spec, '$.test'), coalesce(json_extract(spec, '$.owner'), ''), verdict, "
      "quarantined, started FROM served_jobs AS served CROSS JOIN jobs ON jobs.id = (SELECT id FROM jobs "
      "WHERE series = served.series AND purpose = 'main' AND label = '' AND verdict IS NOT NULL "
      "ORDER BY id DESC LIMIT 1) JOIN runs ON runs.id = run");
  while (row.next()) {
    jobs.push_back(
        {row.integer(0), row.text(1), row.text(2), row.text(3), row.text(4), row.integer(5) != 0, *row.time(6)});
  }
  return jobs;
}

// The label is `name`, since Prometheus keeps `job` for itself.
void expose_jobs(Exposition& out, store::Database& database) {
  const std::vector<LatestVerdict> jobs = latest_verdicts(database);
  out.begin("shakedown_job_verdict", "1 for each job's latest verdict on the main branch.");
  for (const LatestVerdict& job : jobs) {
    out.add(1, {{"name", job.name},
                {"test", job.test},
                {"owner", job.owner},
                {"verdict", job.verdict},
                {"quarantined", job.quarantined ? "true" : "false"}});
  }
  out.begin("shakedown_job_timestamp_seconds", "When the run of that verdict started.");
  for (const LatestVerdict& job : jobs) out.add(job.started, {{"name", job.name}});
  out.begin("shakedown_job_metric", "What that job measured.");
  for (const LatestVerdict& job : jobs) {
    for (auto row = database.query("SELECT name, value FROM metrics WHERE job = ? GROUP BY name", job.id); row.next();)
      out.add(row.real(1), {{"name", job.name}, {"metric", row.text(0)}});
  }
}

void expose_schedules(Exposition& out, store::Database& database) {
  const std::vector<ScheduleRecord> schedules = load_schedules(database);
  out.begin("shakedown_schedule_next_timestamp_seconds", "When each schedule is next due.");
  for (const ScheduleRecord& schedule : schedules) {
    if (schedule.next) out.add(*schedule.next, {{"schedule", schedule.name}});
  }
  out.begin("shakedown_schedule_firings_total", "The times that each schedule was due, by what became of them.");
  using enum Firing::Kind;
  for (const ScheduleRecord& schedule : schedules) {
    // Zeros too, or increase() would not see the first missed night.
    for (const Firing::Kind outcome : {ran, missed, overlap, error}) {
      auto row = database.query("SELECT total(times) FROM firings WHERE schedule = ? AND outcome = ?", schedule.name,
                                name_of(outcome));
      out.add(row.next() ? row.real(0) : 0, {{"schedule", schedule.name}, {"outcome", name_of(outcome)}});
    }
  }
  out.begin("shakedown_suite_broken", "1 while the newest suite cannot be fetched or loaded.");
  out.add(load_suite_record(database).value_or(SuiteRecord()).problem.empty() ? 0 : 1);
}

void expose_work(Exposition& out, store::Store& store) {
  double going = 0;
  double cut_off = 0;
  double jobs = 0;
  auto row = store.database().query(
      "SELECT id, (SELECT count(*) FROM jobs WHERE run = runs.id AND verdict IS NULL) FROM runs WHERE ended IS NULL");
  while (row.next()) {
    ++(store.is_owned(row.integer(0)) ? going : cut_off);
    jobs += row.real(1);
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
  expose_jobs(out, store.database());
  expose_schedules(out, store.database());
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
