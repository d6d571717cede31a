#include "service/views/board.h"

#include <algorithm>
#include <set>

#include "base/json.h"
#include "model/compile_only.h"
#include "model/names.h"
#include "service/views/parts.h"
#include "service/views/records.h"
#include "service/views/views.h"
#include "store/history/main_line.h"
#include "store/serving/schedules.h"
#include "suite/schedule.h"

namespace shakedown::service::views {
namespace {

// Counted back from the latest job, so that a board that nothing feeds any more does not empty itself. It is longer
// than a month, for monthly schedules.
constexpr std::chrono::days kForgottenAfter{35};
constexpr size_t kMostFirings = 5000;
constexpr size_t kRunsOnFirstPage = 5;

void add_missed_turns(store::Store& store, Time since, std::vector<BoardRow>& rows) {
  std::map<std::string, std::vector<Time>> by_schedule;
  for (const store::Firing& firing : load_firings(store, since, kMostFirings)) {
    if (firing.outcome == store::Firing::Kind::ran) continue;
    std::vector<Time>& times = by_schedule[firing.schedule];
    if (times.size() < kRecentInRow) times.push_back(firing.due);
  }
  if (by_schedule.empty()) return;
  std::map<std::string_view, BoardRow*> by_series;
  for (BoardRow& row : rows) by_series[row.job.series] = &row;
  for (const store::ScheduleRecord& schedule : load_schedules(store)) {
    if (suite::is_compile_only_schedule(schedule.name)) continue;
    for (const std::string& name : schedule.jobs) {
      const auto found = by_series.find(canonical_name(name));
      if (found == by_series.end()) continue;
      BoardRow& row = *found->second;
      std::ranges::copy_if(by_schedule[schedule.name], std::back_inserter(row.missed),
                           [&](Time due) { return due > row.standing.recent.front().time; });
      std::ranges::sort(row.missed);
    }
  }
}

Json recent_json(const BoardRow& row) {
  std::vector<Json> turns;
  auto missed = row.missed.begin();
  const auto add_missed_before = [&](Time time) {
    for (; missed != row.missed.end() && *missed < time; ++missed)
      turns.push_back({{"job", nullptr}, {"time", format_time(*missed)}, {"state", "missed"}});
  };
  for (const store::PastJob& job : row.standing.recent) {
    add_missed_before(job.time);
    turns.push_back(past_json(job));
  }
  add_missed_before(Time::max());
  turns.erase(turns.begin(), turns.end() - std::min<ptrdiff_t>(kRecentInRow, std::ssize(turns)));
  return turns;
}

Json row_json(store::Store& store, const BoardRow& row) {
  Json json = roomy_object(9);
  json["job"] = summary_json(row.job, row.standing.decisive.accepted);
  if (row.standing.first_bad) add_records_in_brief(store, row.job, row.standing.first_bad->id, json["job"]);
  json["time"] = format_time(row.standing.decisive.time);
  json["recent"] = recent_json(row);
  json["since"] = past_json(row.standing.first_bad);
  json["not_good_since"] = past_json(row.standing.first_not_good);
  json["last_good"] = past_json(row.standing.last_good);
  json["missed"] = row.missed_its_last_turn();
  json["retired"] = row.retired;
  json["failed_rerun"] = row.failed_rerun;
  return json;
}

}  // namespace

Board load_board(store::Store& store) {
  store::Standings standings(store);
  const std::vector<std::string> of_suite = served_series(store);
  std::set<std::string> served(of_suite.begin(), of_suite.end());
  const std::optional<store::SuiteRecord> suite = load_suite_record(store);

  std::vector<std::pair<std::string, Time>> last_seen;
  Time newest;
  for (std::string& series : standings.all_series()) {
    if (is_compile_only_series(series)) continue;
    const Time time = standings.recent(series, 1).back().time;
    newest = std::max(newest, time);
    last_seen.emplace_back(std::move(series), time);
  }

  Board board{.main_commit = newest_main_commit(store)};
  const bool knows_suite = !served.empty() && suite && suite->loaded;
  for (const auto& [series, time] : last_seen) {
    const bool in_suite = served.erase(series) > 0;
    if (!in_suite && time < newest - kForgottenAfter) continue;
    BoardRow& row = board.rows.emplace_back(BoardRow{*standings.of(series, kRecentInRow)});
    row.job = find_job(store, row.standing.decisive.id);
    row.failed_rerun = failed_rerun_after(store, row.job.id);
    const auto& first_bad = row.standing.first_bad;
    if (first_bad && first_bad->id != row.job.id) row.job.changed = find_job(store, first_bad->id).changed;
    // One that has run since is from another suite on the same store, or the server is no longer in use.
    row.retired = knows_suite && !in_suite && time < *suite->loaded;
  }
  board.never_ran.assign(served.begin(), served.end());
  add_missed_turns(store, newest - kForgottenAfter, board.rows);
  return board;
}

Json overview_json(store::Store& store, Time now) {
  const Board board = load_board(store);
  Json json = roomy_object(5);
  json["time"] = format_time(now);
  json["main_commit"] = or_null(board.main_commit);
  json["runs"] = runs_json(store, INT64_MAX, kRunsOnFirstPage)["runs"];
  json["never_ran"] = board.never_ran;
  Json& rows = json["rows"] = Json::array();
  for (const BoardRow& row : board.rows) rows.push_back(row_json(store, row));
  return json;
}

}  // namespace shakedown::service::views
