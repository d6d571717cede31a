#include "report/html/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/escape.h"
#include "base/text.h"
#include "model/thinning.h"
#include "report/html/page.h"

namespace shakedown::report::html {
namespace {

constexpr double kChartWidth = 540;
constexpr double kChartHeight = 226;
constexpr double kPlotLeft = 58;
constexpr double kPlotRight = kChartWidth - 16;
constexpr double kPlotTop = 14;
constexpr double kPlotBottom = kChartHeight - 36;
constexpr size_t kMostDrawnPoints = 450;
constexpr size_t kMostDots = 40;

// Values beyond this are drawn at it, so that a range cannot overflow.
double bounded(double value) { return std::clamp(value, -1e300, 1e300); }

struct Range {
  double low = INFINITY;
  double high = -INFINITY;

  bool empty() const { return low > high; }
  void cover(double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, bounded(value));
    high = std::max(high, bounded(value));
  }
};

struct Scale {
  double low = 0;
  double high = 1;
  double tick = 1;
  double from = 0;  // in the picture
  double to = 1;

  bool holds(double value) const { return bounded(value) >= low && bounded(value) <= high; }
  double place(double value) const { return from + (std::clamp(value, low, high) - low) / (high - low) * (to - from); }

  std::vector<double> ticks() const {
    std::vector<double> values;
    const double first = std::ceil(low / tick - 1e-6);
    for (int i = 0; (first + i) * tick <= high + tick * 1e-6; ++i) values.push_back((first + i) * tick);
    return values;
  }

  // With as many digits as tell neighbouring ticks apart.
  std::string label(double value) const {
    const double size = std::max(std::abs(low), std::abs(high));
    const int tick_place = static_cast<int>(std::floor(std::log10(tick) + 1e-9));
    if (size < 1e7 && tick_place >= -6) return fmt::format("{:.{}f}", value, std::max(0, -tick_place));
    return fmt::format("{:.{}g}", value, static_cast<int>(std::log10(size / tick)) + 2);
  }
};

double round_tick(double span) {
  const double power = std::pow(10, std::floor(std::log10(span / 5)));
  const double ratio = span / 5 / power;
  return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

Range widened(Range range, double least_margin) {
  if (range.empty()) return {0, 1};
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  if (range.high - range.low > std::max(size * 1e-9, 1e-290)) return range;
  const double margin = std::max(least_margin, size > 1e-280 ? size / 10 : 1);
  return {range.low - margin, range.high + margin};
}

Scale horizontal_scale(const Chart& chart) {
  Range range;
  bool whole = true;
  for (const Series& series : chart.series) {
    for (const ChartPoint& point : series.points) {
      range.cover(point.x);
      whole = whole && point.x == std::floor(point.x);
    }
  }
  for (const Rule& mark : chart.marks) range.cover(mark.at);
  range = widened(range, 1);
  return {range.low, range.high, std::max(round_tick(range.high - range.low), whole ? 1.0 : 0.0), kPlotLeft,
          kPlotRight};
}

Scale vertical_scale(const Chart& chart) {
  Range all;
  Range range;
  for (const Series& series : chart.series) {
    for (const ChartPoint& point : series.points) {
      all.cover(point.y);
      if (!chart.scale_from || point.x >= *chart.scale_from) range.cover(point.y);
    }
  }
  if (range.empty()) range = all;
  for (const Rule& level : chart.levels) range.cover(level.at);
  range = widened(range, 0);
  const double tick = round_tick(range.high - range.low);
  return {std::min(range.low, std::floor(range.low / tick) * tick),
          std::max(range.high, std::ceil(range.high / tick) * tick), tick, kPlotBottom, kPlotTop};
}

std::string svg_text(double x, double y, std::string_view anchor, std::string_view html,
                     std::string_view classes = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x, y, anchor,
                     classes.empty() ? "" : fmt::format(R"( class="{}")", classes), html);
}

std::string draw_axes(const Chart& chart, const Scale& x, const Scale& y) {
  std::string grid;
  std::string labels;
  for (const double value : y.ticks()) {
    grid += fmt::format("M{} {:.1f}H{}", kPlotLeft, y.place(value), kPlotRight);
    labels += svg_text(kPlotLeft - 8, y.place(value) + 4, "end", y.label(value));
  }
  for (const double value : x.ticks()) {
    grid += fmt::format("M{:.1f} {}v4", x.place(value), kPlotBottom);
    labels += svg_text(x.place(value), kPlotBottom + 17, "middle", x.label(value));
  }
  labels += svg_text((kPlotLeft + kPlotRight) / 2, kChartHeight - 4, "middle", escape_markup(chart.x_label));
  return fmt::format(R"(<path class="grid" d="{}"/>{})", grid, labels);
}

std::string draw_rules(const Chart& chart, const Scale& x, const Scale& y) {
  std::string svg;
  std::string labels;
  bool on_right = true;  // by turns, so that the labels of close levels stay apart
  for (const Rule& level : chart.levels) {
    if (!std::isfinite(level.at)) continue;
    svg += fmt::format(R"(<path class="rule" d="M{} {:.1f}H{}"/>)", kPlotLeft, y.place(level.at), kPlotRight);
    labels += svg_text(on_right ? kPlotRight - 2 : kPlotLeft + 14, y.place(level.at) - 4, on_right ? "end" : "start",
                       escape_markup(level.label), "rule-label");
    on_right = !on_right;
  }
  for (const Rule& mark : chart.marks) {
    if (!std::isfinite(mark.at)) continue;
    const double at = x.place(mark.at);
    const bool leftwards = at > kChartWidth / 2;
    svg += fmt::format(R"(<path class="rule" d="M{:.1f} {}V{}"/>)", at, kPlotTop, kPlotBottom);
    labels += svg_text(at + (leftwards ? -5 : 5), kPlotTop + 12, leftwards ? "end" : "start", escape_markup(mark.label),
                       "rule-label");
  }
  return svg + labels;
}

std::string draw_marker(const ChartPoint& point, const std::string& tip, const Scale& x, const Scale& y) {
  const double left = x.place(point.x);
  if (!std::isfinite(point.y)) return svg_text(left, kPlotTop + 4, "middle", "×" + tip, "non-finite");
  const double top = y.place(point.y);
  if (y.holds(point.y)) return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.2">{}</circle>)", left, top, tip);
  return fmt::format(R"(<polygon points="{:.1f},{:.1f} {:.1f},{:.1f} {:.1f},{:.1f}">{}</polygon>)", left - 4, top, left,
                     top + (point.y > y.high ? -8 : 8), left + 4, top, tip);
}

std::string draw_series(const Chart& chart, size_t index, const Scale& x, const Scale& y) {
  const Series& series = chart.series[index];
  const std::vector<ChartPoint> points = thinned(series.points, kMostDrawnPoints, &ChartPoint::y);
  const auto drawn = [&](size_t i) { return i < points.size() && std::isfinite(points[i].y) && y.holds(points[i].y); };
  const std::string name = chart.series.size() > 1 ? series.name + ", " : "";
  std::string path;
  std::string markers;
  for (size_t i = 0; i < points.size(); ++i) {
    const ChartPoint& point = points[i];
    if (!std::isfinite(point.x)) continue;
    const bool joined = i > 0 && drawn(i - 1) && !path.empty();
    if (drawn(i)) path += fmt::format("{}{:.1f} {:.1f}", joined ? 'L' : 'M', x.place(point.x), y.place(point.y));
    if (points.size() <= kMostDots || !drawn(i) || (!joined && !drawn(i + 1))) {
      const std::string tip = fmt::format("{}{} {}: {}", name, chart.x_label, point.x, format_number(point.y));
      markers += draw_marker(point, element("title", tip), x, y);
    }
  }
  return fmt::format(R"(<g class="series s{}"><path d="{}"/>{}</g>)", index % kDistinctSeries, path, markers);
}

std::string draw_legend(const Chart& chart, const Scale& y) {
  std::string items;
  bool any_broken = false;
  bool any_beyond = false;
  for (size_t i = 0; i < chart.series.size(); ++i) {
    for (const ChartPoint& point : chart.series[i].points) {
      any_broken = any_broken || !std::isfinite(point.y);
      any_beyond = any_beyond || (std::isfinite(point.y) && !y.holds(point.y));
    }
    if (chart.series.size() < 2) continue;
    items += fmt::format(R"(<li><svg width="28" height="8" class="series s{}"><path d="M0 4H28"/></svg>{}</li>)",
                         i % kDistinctSeries, escape_markup(chart.series[i].name));
  }
  if (any_beyond) items += element("li", "▲▼ warm-up, off the scale", "muted");
  if (any_broken) items += element("li", "× not finite", "muted");
  return items.empty() ? items : wrap("ul", items, "legend");
}

}  // namespace

std::string line_chart(const Chart& chart) {
  if (std::ranges::all_of(chart.series, [](const Series& series) { return series.points.empty(); })) return "";
  const Scale x = horizontal_scale(chart);
  const Scale y = vertical_scale(chart);
  std::string svg = draw_axes(chart, x, y);
  for (size_t i = 0; i < chart.series.size(); ++i) svg += draw_series(chart, i, x, y);
  return fmt::format(R"(<figure><figcaption>{0}</figcaption><svg class="chart" viewBox="0 0 {1} {2}" role="img" )"
                     R"(aria-label="{0}, by {3}">{4}{5}</svg>{6}</figure>)"
                     "\n",
                     escape_markup(chart.title), kChartWidth, kChartHeight, escape_markup(chart.x_label), svg,
                     draw_rules(chart, x, y), draw_legend(chart, y));
}

}  // namespace shakedown::report::html
