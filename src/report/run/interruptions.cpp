#include "report/run/interruptions.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "model/roles.h"

namespace shakedown::report {
namespace {

std::string interruption_text(const JobRecord& job, const Interruption& each) {
  std::string text = fmt::format("{} on {}", each.how, host_with_role(job.spec, each.host));
  if (each.step) text += " after " + count_of(*each.step, "step");
  if (!each.note.empty()) text += "; does not count: " + each.note;
  if (each.restored_step) text += fmt::format("; restored step {}", *each.restored_step);
  if (each.resumed_step) text += fmt::format("; went on from step {}", *each.resumed_step);
  return text;
}

}  // namespace

std::vector<std::string> interruption_lines(const JobRecord& job) {
  std::vector<std::string> lines(job.interruptions.size());
  std::ranges::transform(job.interruptions, lines.begin(),
                         [&](const Interruption& each) { return interruption_text(job, each); });
  return lines;
}

Json interruptions_json(const JobRecord& job) {
  Json list = Json::array();
  for (const Interruption& each : job.interruptions) {
    list.push_back({{"number", each.number},
                    {"attempt", each.attempt},
                    {"host", each.host},
                    {"how", each.how},
                    {"time", format_time(each.at)},
                    {"step", each.step},
                    {"landed", each.landed},
                    {"restored_step", each.restored_step},
                    {"resumed_step", each.resumed_step},
                    {"text", interruption_text(job, each)}});
  }
  return list;
}

}  // namespace shakedown::report
