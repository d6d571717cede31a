#include <algorithm>

#include "base/json.h"
#include "base/json_parts.h"
#include "model/comparison/comparison.h"
#include "model/thinning.h"

namespace shakedown {
namespace {

template <typename Value>
Json by_side(const std::array<Value, 2>& values) {
  return {{"before", values[0]}, {"after", values[1]}};
}

void add_source(Json& json, const HloSource& source) {
  json["scope"] = or_null(source.scope);
  json["file"] = or_null(source.file);
  json["line"] = source.file.empty() ? Json() : Json(source.line);
  json["function"] = or_null(source.function);
}

Json site_json(const std::optional<HloSite>& site) {
  if (!site) return nullptr;
  Json json = {{"value", site->value}, {"name", site->name}, {"instruction", site->text}};
  add_source(json, site->source);
  return json;
}

Json totals_json(const HloTotals& totals) {
  Json collectives = Json::object();
  for (const auto& [opcode, count] : totals.collectives) collectives[opcode] = json_number(count);
  return {{"instructions", totals.instructions},
          {"fusions", json_number(totals.fusions)},
          {"copies", json_number(totals.copies)},
          {"flops", json_number(totals.flops)},
          {"collectives", collectives}};
}

void add_differences(const ComparedProgram& program, const std::vector<HloDifference>& differences, Json& list) {
  for (const HloDifference& difference : differences) {
    list.push_back({{"what", difference.what},
                    {"module", program.names[1]},
                    {"hosts", program.hosts},
                    {"places", difference.places},
                    {"before", site_json(difference.before)},
                    {"after", site_json(difference.after)}});
  }
}

Json hlo_json(const HloComparison& hlo) {
  Json differences = Json::array();
  Json compiled_differences = Json::array();
  Json modules = Json::array();
  for (const ComparedProgram& program : hlo.programs) {
    const ModuleComparison& its = program.comparison;
    add_differences(program, its.differences, differences);
    if (its.compiled_differences) add_differences(program, *its.compiled_differences, compiled_differences);
    const auto side = [&](size_t index, const HloTotals& totals) {
      if (program.names[index].empty()) return Json();
      Json json = {{"name", program.names[index]}, {"file", program.files[index]}};
      json.update(totals_json(totals));
      return json;
    };
    modules.push_back({{"verdict", name_of(its.verdict)},
                       {"reason", or_null(its.reason)},
                       {"hosts", program.hosts},
                       {"before", side(0, its.before)},
                       {"after", side(1, its.after)}});
  }
  return {{"verdict", name_of(hlo.verdict)},
          {"reason", or_null(hlo.reason)},
          {"hosts_agree", hlo.hosts_agree()},
          {"odd_hosts", by_side(hlo.odd_hosts)},
          {"hosts", by_side(hlo.host_counts)},
          {"differences", differences},
          {"compiled_differences", compiled_differences},
          {"modules", modules},
          {"helpers_left_out", by_side(hlo.helpers_left_out)}};
}

Json cost_json(const CostComparison& cost) {
  const auto of_each = [&](const auto& figure) {
    return by_side(std::array{figure(cost.steps[0]), figure(cost.steps[1])});
  };
  using Step = const ProgramCost&;
  Json json = {{"summary", cost.summary()},
               {"program", of_each([](Step step) { return step.name; })},
               {"device_memory", of_each([](Step step) { return step.memory ? Json(step.memory->bytes) : Json(); })},
               {"flops", of_each([](Step step) { return step.work ? json_number(step.work->flops) : Json(); })},
               {"collective_bytes",
                of_each([](Step step) { return step.work ? json_number(step.work->collective_bytes()) : Json(); })}};
  json["flops"]["is_lower_bound"] = of_each([](Step step) { return step.work && !step.work->unknowns.empty(); });
  Json& changes = json["device_memory"]["changes"] = Json::array();
  for (const MemoryChange& change : cost.memory) {
    changes.push_back(by_side(change.bytes));
    add_source(changes.back(), change.source);
  }
  return json;
}

// Thinned, but for the point at which the curves part.
Json curve_json(const Curve& curve, std::optional<int64_t> parting) {
  constexpr size_t kMostPoints = 200;
  Curve kept = thinned(curve, kMostPoints, &Point::value);
  const auto parts = parting ? std::ranges::find(curve, *parting, &Point::step) : curve.end();
  if (parts != curve.end() && std::ranges::count(kept, parts->step, &Point::step) == 0)
    kept = with_peaks(kept, {*parts});
  Json points = Json::array();
  for (const Point& point : kept) points.push_back(Json::array({point.step, json_number(point.value)}));
  return points;
}

Json allowances_json(const std::vector<AllowanceCheck>& checks) {
  Json json = Json::array();
  for (const AllowanceCheck& check : checks) {
    json.push_back({{"metric", check.metric},
                    {"verdict", name_of(check.verdict)},
                    {"reason", check.reason},
                    {"before", json_number(check.values[0])},
                    {"after", json_number(check.values[1])},
                    {"change", json_number(check.change)},
                    {"max_change", check.allowed}});
  }
  return json;
}

Json side_json(const Comparison& comparison, size_t side) {
  return {{"name", comparison.labels[side]},
          {"holds", comparison.contents[side]},
          {"commit", or_null(comparison.commits[side].hash)},
          {"subject", or_null(comparison.commits[side].subject)}};
}

Json loss_json(const LossComparison& loss) {
  return {{"verdict", name_of(loss.verdict)},
          {"first_step", loss.first_step},
          {"reason", loss.reason},
          {"metric", loss.metric},
          {"tolerance", json_number(loss.tolerance)},
          {"steps_compared", loss.steps_compared},
          {"largest_difference", json_number(loss.largest_difference)},
          {"curves", by_side(std::array{curve_json(loss.curves[0], loss.first_step),
                                        curve_json(loss.curves[1], loss.first_step)})}};
}

Json speed_json(const std::vector<SpeedChange>& speed) {
  if (speed.empty()) return nullptr;
  Json json = {{"verdict", name_of(verdict_on(speed))}};
  for (const SpeedChange& change : speed) {
    Json& entry = json[change.metric] = by_side(change.values);
    entry["change"] = json_number(change.change);
    entry["interval"] = change.interval
                            ? Json::array({json_number((*change.interval)[0]), json_number((*change.interval)[1])})
                            : Json();
    entry["runs"] = by_side(change.runs);
    entry["finding"] = name_of(change.finding);
    entry["undecided"] = change.undecided;
  }
  return json;
}

Json time_json(const TimeChange& time) {
  Json json = by_side(time.seconds);
  json["delta"] = time.delta();
  json["noise"] = json_number(time.noise);
  json["significant"] = time.significant;
  return json;
}

Json breakdown_json(const StepBreakdown& breakdown) {
  Json json = {{"steps", by_side(breakdown.steps)}, {"step_time", by_side(breakdown.step_seconds)}};
  for (const TimeCategory category : kTimeCategories) {
    json["categories"][name_of(category)] = time_json(breakdown.categories[category]);
  }
  json["exposed_collective_time"] = time_json(breakdown.categories[TimeCategory::collectives]);
  json["hidden_collective_time"] = by_side(breakdown.hidden_collective_seconds);
  Json& operations = json["ops"] = Json::array();
  for (const OperationChange& operation : breakdown.operations) {
    Json entry = {{"name", operation.names[operation.names[1].empty() ? 0 : 1]},
                  {"category", name_of(operation.category)}};
    entry.update(time_json(operation.time));
    entry["names"] = by_side(std::array{or_null(operation.names[0]), or_null(operation.names[1])});
    entry["module"] = operation.module;
    entry["busy"] = by_side(operation.busy_seconds);
    entry["total"] = by_side(operation.total_seconds);
    entry["count"] = by_side(operation.counts);
    add_source(entry, operation.source);
    operations.push_back(std::move(entry));
  }
  return json;
}

Json profile_json(const ProfileComparison& profile) {
  Json json = breakdown_json(profile.overall);
  json["matched_by"] = profile.matched_by_graph ? "graph" : "name";
  json["stragglers"] = json["hosts"] = Json::array();
  json["notes"] = by_side(profile.notes);
  for (size_t side = 0; side < 2; ++side) {
    for (const Straggler& straggler : profile.stragglers[side]) {
      Json entry = {{"side", side == 0 ? "before" : "after"}};
      entry.update(straggler_json(straggler));
      json["stragglers"].push_back(std::move(entry));
    }
  }
  for (const HostBreakdown& host : profile.hosts) {
    Json entry = {{"host", by_side(host.names)}};
    entry.update(breakdown_json(host.breakdown));
    json["hosts"].push_back(std::move(entry));
  }
  return json;
}

Json resume_json(const ResumeCheck& resume) {
  const auto step = [](const Curve& curve, bool last) {
    return curve.empty() ? Json() : Json((last ? curve.back() : curve.front()).step);
  };
  return {{"verdict", name_of(resume.verdict)},
          {"reason", resume.reason},
          {"saved_step", step(resume.saved, true)},
          {"first_step", step(resume.resumed, false)},
          {"last_step", step(resume.resumed, true)}};
}

Json doubts_json(const std::vector<ComparedDoubt>& doubts) {
  Json json = Json::array();
  for (const auto& [doubt, side, bears] : doubts) {
    Json entry = doubt;
    entry["side"] = side == 0 ? "before" : "after";
    entry["bears"] = bears;
    json.push_back(std::move(entry));
  }
  return json;
}

}  // namespace

Json comparison_json(const Comparison& comparison) {
  const auto& arrays = comparison.arrays ? comparison.arrays : comparison.layers;
  return {{"verdict", name_of(comparison.verdict())},
          {"reason", or_null(comparison.reason())},
          {"why", or_null(comparison.why_different())},
          {"before", side_json(comparison, 0)},
          {"after", side_json(comparison, 1)},
          {"cost", comparison.cost ? cost_json(*comparison.cost) : Json()},
          {"hlo", comparison.hlo ? hlo_json(*comparison.hlo) : Json()},
          {"loss", comparison.loss ? loss_json(*comparison.loss) : Json()},
          {"speed", speed_json(comparison.speed)},
          {"profile", comparison.profile ? profile_json(*comparison.profile) : Json()},
          {"resume", comparison.resume ? resume_json(*comparison.resume) : Json()},
          {"arrays", arrays ? arrays_json(*arrays) : Json()},
          {"layers", comparison.arrays && comparison.layers ? arrays_json(*comparison.layers) : Json()},
          {"allowances", allowances_json(comparison.allowances)},
          {"reported", comparison.held_to.reported},
          {"changed", comparison.changed},
          {"doubts", doubts_json(comparison.doubts)},
          {"warnings", comparison.warnings}};
}

}  // namespace shakedown
