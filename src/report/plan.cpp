#include "report/plan.h"

#include <fmt/core.h>

#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"

namespace shakedown::report {
namespace {

void pass_on_if_long(std::string& text, const Sink& sink) {
  constexpr size_t kPiece = size_t{64} << 10;
  if (text.size() < kPiece) return;
  sink(text);
  text.clear();
}

std::string plan_remarks(const std::vector<PlannedJob>& jobs, const PlannedJob& job) {
  std::string text = job.pulled_in ? "  (needed)" : "";
  if (job.needs.empty()) return text;
  text += "  after " + printable_line(jobs[job.needs[0]].name);
  return job.needs.size() == 1 ? text : fmt::format("{} and {} more", text, job.needs.size() - 1);
}

}  // namespace

void write_plan(const std::vector<PlannedJob>& jobs, const Terminal& terminal, const Sink& sink) {
  std::string text;
  for (const PlannedJob& job : jobs) {
    text += printable(job.name);
    const std::string remarks = terminal.interactive ? plan_remarks(jobs, job) : "";
    if (!remarks.empty()) text += terminal.paint(Ink::dim, remarks);
    text += '\n';
    pass_on_if_long(text, sink);
  }
  sink(text);
}

void write_plan_json(const std::vector<PlannedJob>& jobs, const Sink& sink) {
  std::string text = "{\"jobs\":[";
  const char* separator = "\n";
  for (const PlannedJob& job : jobs) {
    Json json = Json::object();
    json["name"] = job.name;
    json["test"] = job.test;
    json["matrix"] = matrix_json(job.matrix);
    text.append(std::exchange(separator, ",\n")).append(dump_json(json));
    pass_on_if_long(text, sink);
  }
  sink(text + "\n]}\n");
}

std::string plan_summary(const std::vector<PlannedJob>& jobs) {
  size_t tests = 0;
  size_t pulled_in = 0;
  const std::string* last = nullptr;
  for (const PlannedJob& job : jobs) {
    if (last == nullptr || *last != job.test) ++tests;
    if (job.pulled_in) ++pulled_in;
    last = &job.test;
  }
  return fmt::format("{} of {}{}", count_of(jobs.size(), "job"), count_of(tests, "test"),
                     pulled_in > 0 ? fmt::format(", with {} that the selected ones need", pulled_in) : "");
}

}  // namespace shakedown::report
