#include "evidence/table/layout.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"
#include "evidence/table/dates.h"
#include "evidence/table/numbers.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kMostRowsAboveTheData = 50;

// Nothing for a gap.
std::optional<ColumnKind> kind_of_cell(const CsvRow& row, size_t column) {
  if (column >= row.cells.size() || is_gap_cell(row.cells[column])) return std::nullopt;
  const std::string& cell = row.cells[column];
  if (WrittenNumber::parse(cell)) return ColumnKind::number;
  const bool date = parse_written_date(cell, DateOrder::day_first) || parse_written_date(cell, DateOrder::month_first);
  return date ? ColumnKind::date : ColumnKind::text;
}

size_t used_width(const CsvRow& row) {
  size_t width = row.cells.size();
  while (width > 0 && row.cells[width - 1].empty()) --width;
  return width;
}

// By the last cells of each column, which are not the header's unless it has hardly any others.
std::vector<ColumnKind> column_kinds(std::span<const CsvRow> rows) {
  constexpr size_t kSample = 60;
  size_t width = 0;
  for (const CsvRow& row : rows) width = std::max(width, used_width(row));
  std::vector<ColumnKind> kinds;
  for (size_t column = 0; column < width; ++column) {
    size_t numbers = 0, dates = 0, seen = 0;
    for (auto row = rows.rbegin(); row != rows.rend() && seen < kSample; ++row) {
      const auto kind = kind_of_cell(*row, column);
      seen += kind.has_value();
      numbers += kind == ColumnKind::number;
      dates += kind == ColumnKind::date;
    }
    const size_t most = std::max(numbers, dates);
    kinds.push_back(most == 0 || 3 * most < seen ? ColumnKind::text
                    : numbers > dates            ? ColumnKind::number
                                                 : ColumnKind::date);
  }
  return kinds;
}

// Over the columns of numbers and dates.
struct RowFit {
  size_t fitting = 0;
  size_t other = 0;
};

RowFit fit_of(const CsvRow& row, std::span<const ColumnKind> kinds) {
  RowFit fit;
  for (size_t column = 0; column < kinds.size(); ++column) {
    const auto kind = kinds[column] == ColumnKind::text ? std::nullopt : kind_of_cell(row, column);
    if (kind) ++(kind == kinds[column] ? fit.fitting : fit.other);
  }
  return fit;
}

bool is_unit_cell(const std::string& cell) {
  constexpr std::array kUnits = {"",  "-", "s",  "ms", "us", "µs",  "ns",  "sec", "min",  "h",
                                 "%", "b", "kb", "mb", "gb", "mib", "gib", "utc", "unit", "units"};
  return cell.starts_with('[') || cell.starts_with('(') || cell.ends_with("/s") ||
         std::ranges::find(kUnits, lower(cell)) != kUnits.end();
}

size_t distinct_names(const CsvRow& row) {
  std::set<std::string_view> names(row.cells.begin(), row.cells.end());
  names.erase("");
  return names.size();
}

// Of the rows above the data, the one with most names; the later of two, unless it holds units.
std::optional<size_t> header_among(std::span<const CsvRow> rows) {
  std::optional<size_t> best;
  for (size_t i = 0; i < rows.size(); ++i) {
    const bool units = std::ranges::all_of(rows[i].cells, is_unit_cell);
    if (!best || distinct_names(rows[i]) >= distinct_names(rows[*best]) + (units ? 1 : 0)) best = i;
  }
  return best;
}

// A row of the header, or a title or the units above or below it. `above` is the best header so far.
bool is_heading(const CsvRow& row, std::span<const ColumnKind> kinds, const CsvRow* above) {
  const RowFit fit = fit_of(row, kinds);
  if (above == nullptr) return fit.other > 0 || (fit.fitting == 0 && used_width(row) == 1 && kinds.size() > 1);
  if (fit.fitting > 0) return false;
  if (std::ranges::all_of(row.cells, is_unit_cell)) return kinds.size() > 1 || fit.other > 0;
  // One word among the numbers is a spoilt cell, unless the row above lacks names.
  return fit.other > 1 || (fit.other == 1 && (row.after_blank || distinct_names(*above) < kinds.size()));
}

size_t first_data_row(std::span<const CsvRow> rows, std::span<const ColumnKind> kinds) {
  size_t first = 0, fitting_rows = 0;
  const CsvRow* header = nullptr;
  for (size_t i = 0; i + 1 < std::min(rows.size(), kMostRowsAboveTheData) && fitting_rows < 6; ++i) {
    const size_t names = distinct_names(rows[i]);
    // Details such as "Rows: 40" can look like data, but then a blank line sets them off.
    const bool may_be_heading = fitting_rows == 0 || (rows[i].after_blank && names + 1 >= kinds.size());
    if (may_be_heading && is_heading(rows[i], kinds, header) && (i == first || fit_of(rows[i], kinds).fitting == 0)) {
      first = i + 1;
      fitting_rows = 0;
      if (names > 1 || kinds.size() == 1) header = &rows[i];
    } else {
      fitting_rows += fit_of(rows[i], kinds).fitting > 0;
    }
  }
  return first;
}

bool is_summary_row(const CsvRow& row) {
  constexpr std::array kWords = {"total", "totals", "grand total", "sum", "summe", "gesamt", "average",
                                 "avg",   "mean",   "median",      "min", "max",   "stdev",  "count"};
  const auto is_date = [](const std::string& cell) {
    return parse_written_date(cell, DateOrder::day_first).has_value();
  };
  return std::ranges::none_of(row.cells, is_date) && std::ranges::any_of(row.cells, [&](const std::string& cell) {
           return std::ranges::find(kWords, lower(cell.substr(0, cell.find(':')))) != kWords.end();
         });
}

std::vector<std::string> names_from(const std::vector<std::string>& header, size_t width) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (size_t column = 0; column < width; ++column) {
    std::string name = column < header.size() ? unguarded_text(header[column]) : "";
    if (column == 0 && name.starts_with("# ")) name.erase(0, 2);
    if (name.empty()) name = fmt::format("column {}", column + 1);
    while (!taken.insert(name).second) name += fmt::format(" ({})", column + 1);
    names.push_back(name);
  }
  return names;
}

// `below` is what stands under the name, in a row of units.
std::string unit_of(std::string_view name, std::string_view below) {
  const std::string_view text = below.empty() ? name : below;
  const size_t open = text.find_last_of("([");
  if (open != std::string_view::npos && (text.ends_with(')') || text.ends_with(']')))
    return std::string(trim(text.substr(open + 1, text.size() - open - 2)));
  if (!below.empty()) return std::string(below);
  // Not "min", which at the end of a name is more often the minimum.
  constexpr std::array kEndings = {"ms", "us", "ns", "kb", "mb", "gb", "kib", "mib", "gib"};
  const std::string last_word = lower(name.substr(name.find_last_of("_ ") + 1));
  return std::ranges::count(kEndings, last_word) > 0 ? last_word : "";
}

}  // namespace

TableLayout find_layout(std::vector<CsvRow> rows, std::string_view file) {
  TableLayout layout{.kinds = column_kinds(rows)};
  const size_t first = first_data_row(rows, layout.kinds);
  const std::optional<size_t> header_row = header_among(std::span(rows).first(first));
  std::vector<std::string> header = header_row ? rows[*header_row].cells : std::vector<std::string>();
  const bool title_only = header.size() == 1 && layout.kinds.size() > 1 && rows[first].cells.size() > 1;
  if (title_only) header.clear();
  std::vector<std::string> units =
      header_row && *header_row + 1 < first ? rows[first - 1].cells : std::vector<std::string>();

  // A word that also stands in the first row is a value, such as the test "mean".
  const bool has_summaries = first < rows.size() && !is_summary_row(rows[first]);
  while (has_summaries && is_summary_row(rows.back())) rows.pop_back();
  for (CsvRow& row : std::span(rows).subspan(first)) {
    const bool comment = row.cells[0].starts_with("# ");
    const bool note = layout.kinds.size() > 1 && row.cells.size() == 1 && kind_of_cell(row, 0) == ColumnKind::text;
    if (comment || note || row.cells == header) continue;
    if (!header.empty() && used_width(row) > header.size()) {
      reject("{}:{}: this row has {} cells and the header has {}; put quotes around cells that hold the separator",
             file, row.line, used_width(row), header.size());
    }
    layout.rows.push_back(std::move(row));
  }
  layout.kinds = column_kinds(layout.rows);
  layout.kinds.resize(std::max(layout.kinds.size(), used_width({.cells = header})), ColumnKind::text);
  for (CsvRow& row : layout.rows) row.cells.resize(layout.kinds.size());
  layout.names = names_from(header, layout.kinds.size());
  units.resize(layout.names.size());
  for (size_t column = 0; column < units.size(); ++column) units[column] = unit_of(layout.names[column], units[column]);
  layout.units = std::move(units);
  return layout;
}

}  // namespace shakedown::evidence
