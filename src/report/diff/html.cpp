#include <fmt/core.h>

#include "base/escape.h"
#include "report/diff/gating.h"
#include "report/diff/outline.h"
#include "report/diff/views.h"
#include "report/diff/worsening.h"
#include "report/html/page.h"
#include "report/html/timeline.h"

namespace shakedown::report {
namespace {

constexpr diff::Limits kPageLimits = {200, 256};

std::string verdict_badge(Sameness verdict) {
  using enum Sameness;
  return html::badge(verdict == different ? html::Tone::bad
                     : verdict == unknown ? html::Tone::warning
                                          : html::Tone::good,
                     name_of(verdict));
}

std::string worsening_badges(const Comparison& comparison) {
  constexpr size_t kMostBadges = 3;
  std::string badges;
  size_t count = 0;
  for (const SpeedChange& change : comparison.speed) {
    if (change.finding != SpeedChange::Finding::too_few_runs ||
        !diff::looks_worse(change.metric, change.better, change.values) || ++count > kMostBadges)
      continue;
    badges += html::badge(html::Tone::warning, fmt::format("{} {}, in too few runs to say", change.metric,
                                                           diff::shift_between(change.values)));
  }
  return badges;
}

// With the part that differs marked, where it stands in the instruction's text.
std::string instruction_html(const diff::Contrast::Side& side) {
  if (side.instruction.empty()) return html::element("p", "none", "muted");
  const std::string_view text = side.instruction;
  const size_t at = side.value.empty() ? std::string::npos : text.find(side.value, text.find('='));
  const std::string marked = at == std::string::npos
                                 ? escape_markup(text)
                                 : escape_markup(text.substr(0, at)) + html::element("mark", side.value) +
                                       escape_markup(text.substr(at + side.value.size()));
  return html::wrap("pre", marked) + html::element("small", side.origin, "muted");
}

std::string contrast_html(const diff::Contrast& contrast) {
  std::string sides;
  for (size_t side = 0; side < 2; ++side) {
    sides +=
        html::wrap("div", html::element("h4", side == 0 ? "Before" : "After") + instruction_html(contrast.sides[side]));
  }
  return html::wrap("div", html::element("h3", contrast.headline) + html::wrap("div", sides, "sides"), "card");
}

std::string grid_html(const diff::Grid& grid) {
  std::vector<html::Column> columns;
  columns.reserve(grid.heads.size());
  for (const std::string& head : grid.heads) columns.push_back({head, grid.is_numeric(columns.size())});
  std::vector<std::vector<std::string>> rows = grid.rows;
  for (auto& row : rows) {
    for (std::string& cell : row) cell = escape_markup(cell);
  }
  return html::wrap("div", html::table(columns, rows), "card");
}

std::string list_html(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list += html::element("li", item);
  return items.empty() ? "" : html::wrap("ul", list);
}

}  // namespace

std::string section_html(const diff::Section& section) {
  std::string page;
  page += html::wrap("h2", section.title + (section.verdict ? ' ' + verdict_badge(*section.verdict) : ""));
  page += html::element("p", section.summary) + list_html(section.notes);
  for (const diff::Contrast& contrast : section.contrasts) page += contrast_html(contrast);
  if (section.chart) page += html::wrap("div", html::line_chart(*section.chart), "card");
  if (!section.timelines.empty()) page += html::wrap("div", html::timeline_figure(section.timelines), "card");
  for (const diff::Grid& grid : section.grids) page += grid_html(grid);
  return page;
}

std::string comparison_html(const Comparison& comparison) {
  const std::string title = fmt::format("{} → {}", diff::side_title(comparison, 0), diff::side_title(comparison, 1));
  std::string page =
      html::page_start(title) +
      html::wrap("h1", escape_markup(title) + ' ' + verdict_badge(comparison.verdict()) + worsening_badges(comparison));
  for (const std::string& line : diff::lead_lines(comparison)) page += html::element("p", line);
  if (!comparison.reason().empty()) page += html::element("p", comparison.reason());
  page += html::facts(
      {{"Before", escape_markup(comparison.contents[0])}, {"After", escape_markup(comparison.contents[1])}});
  for (const diff::Section& section : outline_of(comparison, kPageLimits)) page += section_html(section);
  if (!comparison.warnings.empty()) page += html::element("h2", "Warnings") + list_html(comparison.warnings);
  return page + html::page_end();
}

}  // namespace shakedown::report
