#include "service/views/site.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "model/green.h"
#include "report/run/reports.h"
#include "service/http/message.h"
#include "service/views/board.h"
#include "service/views/job_files.h"
#include "service/views/routes.h"
#include "service/views/site_logs.h"
#include "service/views/views.h"
#include "store/browse/usage.h"

namespace shakedown::service::views {
namespace {

constexpr auto kSiteParts = std::to_array<std::string_view>({"data", "badges", "assets", "index.html"});
constexpr const char* kSiteMark = "assets/site.js";
constexpr std::string_view kSiteMarkStart = "globalThis.shakedownSite = ";
constexpr size_t kMostMetricsOfAJob = 12;

// FNV-1a, which data/web/dashboard/static-site.js repeats: the page must find a view's file from its key alone.
std::string name_of_view(std::string_view key) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : key) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

class SiteWriter {
 public:
  SiteWriter(store::Store& store, fs::path folder, Time now) : store_(store), folder_(std::move(folder)), now_(now) {}

  WrittenSite write(size_t most_runs) {
    for (const char* part : {"assets", "data", "badges"}) make_folders(folder_ / part);
    put("index.html", dashboard_page());
    for (const auto& [name, bytes] : dashboard_assets()) put("assets/" + name, bytes);
    put_view("overview", overview_json(store_, now_));
    put_view("schedules", schedules_json(store_));
    put_board();
    put_runs(most_runs);
    put_targets();
    for (const JobId id : jobs_) put_job(id);
    for (const std::string& series : series_) put_history(series);
    for (const auto& [before, after] : pairs_)
      put_view(fmt::format("diff?after={}&before={}", after, before), diff_json(store_, before, after));
    put(kSiteMark, fmt::format("{}{};\n", kSiteMarkStart, dump_json({{"time", format_time(now_)}, {"views", views_}})));
    written_.jobs = jobs_.size();
    return written_;
  }

 private:
  void put(const fs::path& name, std::string_view bytes) {
    write_file(folder_ / name, bytes);
    written_.bytes += bytes.size();
  }

  // A script, since a page that was opened from a local folder may not fetch. The key is the API's path and its
  // parameters, in the order of their names and not encoded.
  void put_data(const std::string& key, const Json& json) {
    // As a string: in a literal, a member named __proto__ would be no member.
    put(fmt::format("data/{}.js", name_of_view(key)),
        fmt::format("receiveView({},{});\n", dump_json(key), dump_json(dump_json(json))));
  }

  // What a link can lead to is listed, so that the pages link to nothing else.
  void put_view(const std::string& key, const Json& json) {
    put_data(key, json);
    views_.push_back(name_of_view(key));
  }

  void put_board() {
    const Board board = load_board(store_);
    std::set<std::string> tests;
    for (const BoardRow& row : board.rows) {
      const store::Standing& standing = row.standing;
      jobs_.insert(row.job.id);
      inspected_.insert(row.job.id);
      if (standing.first_bad) jobs_.insert(standing.first_bad->id);
      if (standing.last_good) jobs_.insert(standing.last_good->id);
      if (standing.last_good && is_broken(row.job.verdict)) {
        pairs_.emplace(standing.last_good->id, standing.first_bad->id);
        pairs_.emplace(standing.last_good->id, row.job.id);
      }
      if (!row.retired && !contains(row.job.test, "/")) tests.insert(row.job.test);
    }
    put("badges/all.svg", badge_svg(board, {}));
    for (const std::string& test : tests)
      put(fmt::format("badges/test-{}.svg", test), badge_svg(board, {.test = test}));
  }

  void put_runs(size_t most) {
    Json list = runs_json(store_, INT64_MAX, most);
    list["next"] = nullptr;
    put_view("runs", list);
    for (const Json& summary : list["runs"]) {
      const auto id = summary["run"].get<RunId>();
      const Json run = run_json(store_, id);
      put_view(fmt::format("runs/{}", id), run);
      put_report(id);
      for (const char* kind : {"jobs", "side_jobs"}) {
        for (const Json& job : run[kind]) jobs_.insert(job["id"].get<JobId>());
      }
      for (const Json& job : run["jobs"]) {
        if (written_.runs == 0) inspected_.insert(job["id"].get<JobId>());
      }
      ++written_.runs;
    }
  }

  void put_targets() {
    for (const int days : {7, kUsualDays, 90}) {
      put_view(fmt::format("targets?days={}", days), targets_json(store_, days, now_));
      for (const std::string& name : store::used_targets(store_))
        put_view(fmt::format("targets/{}?days={}", name, days), target_json(store_, name, days, now_));
    }
  }

  // Laid out as in the run's folder, since a report links to the diffs of its jobs.
  void put_report(RunId id) {
    const RunRecord run = store_.load_run(id);
    const fs::path folder = fmt::format("data/reports/{}", id);
    make_folders(folder_ / folder);
    std::string page;
    report::write_run_html(run, [&](std::string_view text) { page += text; });
    put(folder / "report.html", page);
    for (const JobRecord& job : run.jobs) {
      if (!job.diff || !open_job_file(job.folder, "diff.html")) continue;
      make_folders(folder_ / folder / std::to_string(job.id));
      put(folder / std::to_string(job.id) / "diff.html", read_file(job.folder / "diff.html"));
    }
  }

  void put_job(JobId id) {
    const Json json = job_json(store_, id);
    put_view(fmt::format("jobs/{}", id), json);
    series_.insert(json["series"].get<std::string>());
    if (json["has_programs"].get<bool>() && inspected_.contains(id))
      put_view(fmt::format("jobs/{}/inspection", id), inspection_json(store_, id));
    excerpt_logs(store_.home(), store_.load_job(id), std::bind_front(&SiteWriter::put_data, this));
  }

  void put_history(const std::string& series) {
    try {
      const Json first = history_json(store_, series, "");
      put_view("history?job=" + series, first);
      for (size_t index = 0; index < std::min(kMostMetricsOfAJob, first["metrics"].size()); ++index) {
        const auto metric = first["metrics"][index].get<std::string>();
        const Json latest = history_json(store_, series, metric);
        put_view(fmt::format("history?job={}&metric={}", series, metric), latest);
        for (const Json& name : latest["all_hardware"]) {
          if (latest["all_hardware"].size() == 1) break;
          const auto hardware = name.get<std::string>();
          put_view(fmt::format("history?hardware={}&job={}&metric={}", hardware, series, metric),
                   history_json(store_, series, metric, hardware));
        }
      }
    } catch (const http::Refusal&) {  // NOLINT(bugprone-empty-catch): it has no history yet, so nothing links to one
    }
  }

  store::Store& store_;
  fs::path folder_;
  Time now_;
  WrittenSite written_;
  std::vector<std::string> views_;
  std::set<JobId> jobs_;
  std::set<JobId> inspected_;
  std::set<std::string> series_;
  std::set<std::pair<JobId, JobId>> pairs_;
};

void check_site_folder(const fs::path& folder) {
  if (read_file_if_exists(folder / kSiteMark).value_or("").starts_with(kSiteMarkStart)) return;
  for (const std::string_view part : kSiteParts) {
    if (fs::exists(fs::symlink_status(folder / part)))
      reject("{} is not from an earlier site, and would be replaced; give --site a folder of its own",
             (folder / part).native());
  }
}

}  // namespace

WrittenSite write_site(store::Store& store, const fs::path& folder, size_t runs, Time now) {
  make_folders(folder);
  check_site_folder(folder);
  // A failure half way leaves the earlier site whole.
  const TempFolder staging(folder);
  const WrittenSite written = SiteWriter(store, staging.path(), now).write(runs);
  for (const std::string_view part : kSiteParts) {
    if (fs::exists(fs::symlink_status(folder / part)))
      fs::rename(folder / part, staging.path() / fmt::format("old-{}", part));
    fs::rename(staging.path() / part, folder / part);
  }
  return written;
}

}  // namespace shakedown::service::views
