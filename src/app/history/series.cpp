#include "app/history/series.h"

#include <algorithm>

#include "app/history/exchange.h"
#include "app/history/names.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "evidence/table/series.h"
#include "judge/history/change_points.h"
#include "model/metric_kinds.h"
#include "store/history/history.h"

namespace shakedown::app {
namespace {

std::vector<MetricSeries> series_of_file(const SeriesRequest& request, const Caller& caller) {
  evidence::DataTable table =
      evidence::parse_table(evidence::read_whole_text(request.source), request.source, table_options(request.table));
  const evidence::TableColumn* commits = table.find({"commit", "sha", "revision"});
  std::vector<MetricSeries> all;
  for (const evidence::TableSeries& series : evidence::series_in(table, request.by)) {
    const std::string_view last_word = split(series.name, ' ').back();
    MetricSeries& view = all.emplace_back(MetricSeries{"", series.name, direction_of(last_word)});
    for (size_t i = 0; i < series.rows.size(); ++i) {
      const size_t row = series.rows[i];
      view.points.push_back({series.values[i], row, table.times.empty() ? std::nullopt : table.times[row],
                             commits != nullptr ? commits->cells[row] : ""});
    }
  }
  for (const std::string& warning : table.warnings) caller.warn(warning);
  for (const std::string& guess : table.guesses) caller.warn(guess);
  if (all.empty())
    reject("{} has no column of measurements; each series needs a column of numbers, one row a run", request.source);
  return all;
}

std::vector<MetricSeries> series_of_store(const SeriesRequest& request, const Caller& caller) {
  const auto store = store::Store::open_existing(caller.home());
  std::vector<MetricSeries> all;
  for (const std::string& name : histories_named(*store, request.source))
    std::ranges::move(stored_series(store::History(*store).entries(name)), std::back_inserter(all));
  return all;
}

bool names_a_file(const std::string& source, const Caller& caller) {
  std::error_code ignored;
  if (source.empty() || (fs::is_directory(source, ignored) && store::Store::exists(caller.home()))) return false;
  const std::string extension = lower(fs::path(source).extension().native());
  return source == "-" || fs::exists(source, ignored) || extension == ".csv" || extension == ".tsv" ||
         !store::Store::exists(caller.home());
}

void keep_metrics(std::vector<MetricSeries>& all, const std::vector<std::string>& metrics) {
  const auto matches = [](const MetricSeries& series, const std::string& metric) {
    return glob_matches(metric, series.name) || series.name == metric || series.name.ends_with(" " + metric);
  };
  std::vector<std::string> names;
  for (const MetricSeries& series : all) {
    if (std::ranges::count(names, series.name) == 0) names.push_back(series.name);
  }
  for (const std::string& metric : metrics) {
    if (std::ranges::none_of(all, [&](const auto& series) { return matches(series, metric); })) {
      reject("there is no series \"{}\"{}", metric, suggest(metric, names));
    }
  }
  std::erase_if(all, [&](const MetricSeries& series) {
    return std::ranges::none_of(metrics, [&](const std::string& metric) { return matches(series, metric); });
  });
}

}  // namespace

evidence::TableOptions table_options(const TableHints& hints) {
  const auto& [decimal, dates] = hints;
  evidence::TableOptions options;
  if (!decimal.empty()) options.decimal_mark = decimal == "point" ? '.' : ',';
  if (!dates.empty())
    options.date_order = dates == "day-first" ? evidence::DateOrder::day_first : evidence::DateOrder::month_first;
  return options;
}

std::vector<MetricSeries> load_series(const SeriesRequest& request, const Caller& caller) {
  std::vector<MetricSeries> all =
      names_a_file(request.source, caller) ? series_of_file(request, caller) : series_of_store(request, caller);
  if (!request.metrics.empty()) keep_metrics(all, request.metrics);
  parallel_for(all.size(), [&](size_t index) { judge::find_changes(all[index]); });
  return all;
}

}  // namespace shakedown::app
