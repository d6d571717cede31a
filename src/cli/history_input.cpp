#include "cli/history_input.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/history_store.h"
#include "evidence/table/series.h"
#include "report/history/stored.h"

namespace shakedown::cli {
namespace {

std::vector<report::SeriesView> series_of_file(const SeriesFlags& flags) {
  evidence::DataTable table =
      evidence::parse_table(evidence::read_whole_text(flags.source), flags.source, flags.table.options());
  const evidence::TableColumn* commits = table.find({"commit", "sha", "revision"});
  std::vector<report::SeriesView> all;
  for (const evidence::TableSeries& series : evidence::series_in(table, flags.by)) {
    const std::string_view last_word = split(series.name, ' ').back();
    report::SeriesView& view = all.emplace_back(report::SeriesView{"", series.name, report::direction_of(last_word)});
    for (size_t i = 0; i < series.rows.size(); ++i) {
      const size_t row = series.rows[i];
      view.points.push_back({series.values[i], row, table.times.empty() ? std::nullopt : table.times[row],
                             commits != nullptr ? commits->cells[row] : ""});
    }
  }
  for (const std::string& warning : table.warnings) warn(warning);
  for (const std::string& guess : table.guesses) warn(guess);
  if (all.empty())
    reject("{} has no column of measurements; each series needs a column of numbers, one row a run", flags.source);
  return all;
}

std::vector<report::SeriesView> series_of_store(const SeriesFlags& flags, const Common& common) {
  const auto store = store::Store::open_existing(common.home());
  std::vector<report::SeriesView> all;
  for (const std::string& name : histories_named(*store, flags.source))
    std::ranges::move(report::stored_series(store::History(*store).entries(name)), std::back_inserter(all));
  return all;
}

bool names_a_file(const std::string& source, const Common& common) {
  std::error_code ignored;
  if (source.empty() || (fs::is_directory(source, ignored) && store::Store::exists(common.home()))) return false;
  const std::string extension = lower(fs::path(source).extension().native());
  return source == "-" || fs::exists(source, ignored) || extension == ".csv" || extension == ".tsv" ||
         !store::Store::exists(common.home());
}

void keep_metrics(std::vector<report::SeriesView>& all, const std::vector<std::string>& metrics) {
  const auto matches = [](const report::SeriesView& series, const std::string& metric) {
    return glob_matches(metric, series.name) || series.name == metric || series.name.ends_with(" " + metric);
  };
  std::vector<std::string> names;
  for (const report::SeriesView& series : all) {
    if (std::ranges::count(names, series.name) == 0) names.push_back(series.name);
  }
  for (const std::string& metric : metrics) {
    if (std::ranges::none_of(all, [&](const auto& series) { return matches(series, metric); })) {
      reject("there is no series \"{}\"{}", metric, suggest(metric, names));
    }
  }
  std::erase_if(all, [&](const report::SeriesView& series) {
    return std::ranges::none_of(metrics, [&](const std::string& metric) { return matches(series, metric); });
  });
}

}  // namespace

Command history_group(Command& root) { return root.group("history", "Look at and look after the history of metrics"); }

void TableFlags::add_to(Command& command) {
  command.option("--decimal", decimal, "The decimal mark of a CSV file that leaves it open").one_of({"point", "comma"});
  command.option("--dates", dates, "How to read 01/02/2026 in a CSV file that leaves it open")
      .one_of({"day-first", "month-first"});
}

evidence::TableOptions TableFlags::options() const {
  evidence::TableOptions options;
  if (!decimal.empty()) options.decimal_mark = decimal == "point" ? '.' : ',';
  if (!dates.empty())
    options.date_order = dates == "day-first" ? evidence::DateOrder::day_first : evidence::DateOrder::month_first;
  return options;
}

void SeriesFlags::add_to(Command& command) {
  command.option("SOURCE", source,
                 "A CSV file with one series a column, or a job's name or id; by default all stored jobs");
  command.option("-m,--metric", metrics, "Only this series; may be a glob, and may repeat");
  command.option("--by", by, "A column of the file whose values each have series of their own; may repeat");
  table.add_to(command);
}

std::vector<report::SeriesView> load_series(const SeriesFlags& flags, const Common& common) {
  std::vector<report::SeriesView> all =
      names_a_file(flags.source, common) ? series_of_file(flags) : series_of_store(flags, common);
  if (!flags.metrics.empty()) keep_metrics(all, flags.metrics);
  parallel_for(all.size(), [&](size_t index) { all[index].find_changes(); });
  return all;
}

}  // namespace shakedown::cli
