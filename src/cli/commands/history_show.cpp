#include <unistd.h>

#include <algorithm>

#include "base/json.h"
#include "cli/history_input.h"
#include "model/series.h"

namespace shakedown::cli {
namespace {

void print_history(std::vector<MetricSeries> all, const app::SeriesRequest& flags) {
  constexpr size_t kMostCharts = 12;
  if (all.empty())
    return print("There is no history yet. Clean runs of the main branch enter it, as do runs outside git.\n");
  const size_t total = all.size();
  const auto is_judged = [](const MetricSeries& series) { return series.higher_is_better.has_value(); };
  if (flags.metrics.empty() && total > kMostCharts && std::ranges::any_of(all, is_judged))
    std::erase_if(all, std::not_fn(is_judged));
  const report::Terminal terminal = report::Terminal::of(STDOUT_FILENO);
  if (all.size() > kMostCharts) {
    print(report::series_overview(all, terminal) + "\n`shakedown history show JOB` draws one job's series.\n");
  } else {
    for (const MetricSeries& series : all)
      print((&series == all.data() ? "" : "\n") + report::series_chart(series, terminal));
  }
  if (all.size() < total)
    print(std::to_string(total - all.size()) + " series that are not judged are left out; -m '*' shows them.\n");
}

}  // namespace

void add_history_show(Command& root) {
  auto flags = std::make_shared<app::SeriesRequest>();
  Command command = history_group(root).add("show", "Draw series with their changes of level",
                                            "shakedown history show 'train[stack=nightly]' -m step_time");
  add_series_options(command, *flags);
  command.action([flags](const Common& common) {
    std::vector<MetricSeries> all = load_series(*flags, common);
    if (!common.json) {
      print_history(std::move(all), *flags);
      return Exit::fine;
    }
    Json list = Json::array();
    for (const MetricSeries& series : all) list.push_back(report::series_json(series));
    print_json({{"series", std::move(list)}});
    return Exit::fine;
  });
}

}  // namespace shakedown::cli
