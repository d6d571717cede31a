#include "service/views/sections.h"

#include "base/json.h"
#include "model/thinning.h"

namespace shakedown::service::views {
namespace {

constexpr size_t kMostCurvePoints = 3000;

Json rules_json(const std::vector<report::html::Rule>& rules) {
  Json json = Json::array();
  for (const report::html::Rule& rule : rules) json.push_back({{"label", rule.label}, {"at", rule.at}});
  return json;
}

Json curves_json(const report::html::Chart& chart) {
  Json curves = Json::array();
  for (const report::html::Series& series : chart.series) {
    Json points = Json::array();
    for (const auto& [x, y] : thinned(series.points, kMostCurvePoints, &report::html::ChartPoint::y))
      points.push_back(Json::array({x, json_number(y)}));
    curves.push_back({{"name", series.name}, {"points", std::move(points)}});
  }
  return {{"title", chart.title},
          {"x_label", chart.x_label},
          {"curves", std::move(curves)},
          {"marks", rules_json(chart.marks)},
          {"levels", rules_json(chart.levels)}};
}

Json timelines_json(const std::vector<StepTimeline>& timelines) {
  Json json = Json::array();
  for (const StepTimeline& timeline : timelines) {
    Json bars = Json::array();
    for (const TimelineBar& bar : timeline.bars) {
      bars.push_back({{"lane", name_of(bar.lane)},
                      {"start", bar.start},
                      {"seconds", bar.seconds},
                      {"busy", bar.busy_seconds},
                      {"count", bar.count},
                      {"name", bar.name}});
    }
    json.push_back(
        {{"title", timeline.title}, {"step", timeline.step}, {"seconds", timeline.seconds}, {"bars", std::move(bars)}});
  }
  return json;
}

Json section_json(const report::diff::Section& section) {
  Json contrasts = Json::array();
  for (const report::diff::Contrast& contrast : section.contrasts) {
    Json sides = Json::array();
    for (const auto& side : contrast.sides)
      sides.push_back({{"instruction", side.instruction}, {"value", side.value}, {"origin", side.origin}});
    contrasts.push_back({{"headline", contrast.headline}, {"sides", std::move(sides)}});
  }
  Json tables = Json::array();
  for (const report::diff::Grid& grid : section.grids) {
    Json numeric = Json::array();
    for (size_t column = 0; column < grid.heads.size(); ++column) numeric.push_back(grid.is_numeric(column));
    tables.push_back({{"heads", grid.heads}, {"numeric", std::move(numeric)}, {"rows", grid.rows}});
  }
  return {{"title", section.title},
          {"verdict", section.verdict ? Json(name_of(*section.verdict)) : Json()},
          {"summary", section.summary},
          {"notes", section.notes},
          {"contrasts", std::move(contrasts)},
          {"tables", std::move(tables)},
          {"timelines", timelines_json(section.timelines)},
          {"chart", section.chart ? curves_json(*section.chart) : Json()}};
}

}  // namespace

Json sections_json(const std::vector<report::diff::Section>& sections) {
  Json json = Json::array();
  for (const report::diff::Section& section : sections) json.push_back(section_json(section));
  return json;
}

}  // namespace shakedown::service::views
