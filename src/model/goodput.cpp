#include "model/goodput.h"

#include <numeric>

#include "base/json.h"

namespace shakedown {

double Goodput::total() const { return std::accumulate(seconds.begin(), seconds.end(), 0.0); }

void to_json(Json& json, const Goodput& goodput) {
  json = nullptr;
  if (!goodput.problem.empty()) json["problem"] = goodput.problem;
  if (goodput.spans.empty()) return;
  json["share"] = goodput.of(TimeUse::progress) / goodput.total();
  json["seconds"] = goodput.total();
  for (size_t use = 0; use < kTimeUses; ++use)
    json["parts"][std::string(name_of(static_cast<TimeUse>(use)))] = goodput.seconds.at(use);
  json["restarts"] = goodput.restarts;
  json["steps_lost"] = goodput.lost_steps;
  for (const auto& [use, seconds] : goodput.spans)
    json["spans"].push_back({{"part", name_of(use)}, {"seconds", seconds}});
}

void from_json(const Json& json, Goodput& goodput) {
  goodput = {};
  if (!json.is_object()) return;
  goodput.problem = json.value("problem", "");
  if (!json.contains("spans")) return;
  for (size_t use = 0; use < kTimeUses; ++use)
    goodput.seconds.at(use) = json.at("parts").value(std::string(name_of(static_cast<TimeUse>(use))), 0.0);
  goodput.restarts = json.value("restarts", int64_t{0});
  goodput.lost_steps = json.value("steps_lost", int64_t{0});
  for (const Json& span : json.at("spans")) {
    goodput.spans.push_back(
        {enum_named<TimeUse>(span.value("part", "")).value_or(TimeUse::other), span.value("seconds", 0.0)});
  }
}

}  // namespace shakedown
