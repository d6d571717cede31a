#include "service/views/routes.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "base/yaml.h"
#include "service/views/board.h"
#include "service/views/job_files.h"
#include "service/views/log_file.h"
#include "service/views/parts.h"
#include "service/views/views.h"
#include "suite/keys/fields.h"

namespace shakedown::service::views {
namespace {

using http::Request;
using http::Response;
using store::Store;

// index.html repeats what it can of this, for when it is a static file.
constexpr const char* kPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'";
constexpr int64_t kLargest = int64_t{1} << 53;

std::optional<int64_t> number_in(const Request& request, std::string_view name, int64_t least,
                                 int64_t most = kLargest) {
  const std::string_view text = request.parameter(name);
  if (text.empty()) return std::nullopt;
  const std::optional<int64_t> number = parse_int(text);
  if (number && *number >= least && *number <= most) return number;
  reject("{} must be a whole number from {}{}, not \"{}\"", name, least,
         most == kLargest ? "" : fmt::format(" to {}", most), text);
}

std::string required_text(const Request& request, std::string_view name) {
  if (request.parameter(name).empty()) reject("{} needs the parameter {}", request.path, name);
  return std::string(request.parameter(name));
}

int64_t required_id(const Request& request, std::string_view name) {
  required_text(request, name);
  return *number_in(request, name, 1);
}

int days_in(const Request& request) {
  return static_cast<int>(number_in(request, "days", 1, 366).value_or(kUsualDays));
}

fs::path job_folder_in(const Request& request, Store& store) {
  const store::JobSummary job = find_job(store, request.id("job"));
  return store.job_folder(job.run, job.id);
}

Fd file_in(const Request& request, Store& store, std::string_view path) {
  const fs::path folder = job_folder_in(request, store);
  Fd file = path.starts_with('/') ? open_file_or_build_log(store.home(), store.load_job(request.id("job")), path)
                                  : open_job_file(folder, path);
  if (!file) throw http::Refusal(404, fmt::format("the job has no file \"{}\"; links are not followed", path));
  return file;
}

LogFile log_in(const Request& request, Store& store) {
  if (const std::string_view path = request.parameter("path"); !path.empty())
    return LogFile(file_in(request, store, path));
  const fs::path folder = job_folder_in(request, store);
  const store::AttemptCounts counts = count_attempts(store, request.id("job"));
  const int attempts = std::max(counts.attempts, 1);
  const int last_host = counts.hosts ? *counts.hosts - 1 : INT32_MAX;
  return {folder, static_cast<int>(number_in(request, "attempt", 1, attempts).value_or(attempts)),
          static_cast<int>(number_in(request, "host", 0, last_host).value_or(0))};
}

std::optional<LogPlace> place_in(const Request& request, std::string_view name) {
  const std::optional<int64_t> offset = number_in(request, name, 0);
  return offset ? std::optional(LogPlace{static_cast<uint64_t>(*offset), number_in(request, "number", 1)})
                : std::nullopt;
}

Json log_view(const Request& request, Store& store) {
  const LogFile log = log_in(request, store);
  if (const auto line = number_in(request, "line", 1)) return log.json(log.around(log.find_line(*line)));
  if (const auto place = place_in(request, "around")) return log.json(log.around(*place));
  if (const auto place = place_in(request, "before")) return log.json(log.before(*place));
  if (const auto place = place_in(request, "from")) return log.json(log.from(*place));
  return log.json(log.tail());
}

Json log_search_view(const Request& request, Store& store) {
  const std::string text = required_text(request, "text");
  if (text.size() > 1000 || contains(text, "\n")) reject("text must be one line of at most 1000 bytes");
  const LogFile log = log_in(request, store);
  return log.json(log.search(text, place_in(request, "from").value_or(LogPlace())));
}

// Whatever it holds, a browser only ever saves it.
Response job_file(const Request& request, Store& store) {
  const std::string path = required_text(request, "path");
  Response response = http::file_response(request, file_in(request, store, path), "application/octet-stream");
  const std::string name = printable_line(fs::path(path).filename().native());
  std::string plain = name;  // for a client that does not know RFC 8187
  std::ranges::replace_if(plain, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
  response.headers["content-disposition"] = fmt::format("attachment; filename=\"{}\"", plain) +
                                            (plain == name ? "" : "; filename*=UTF-8''" + url_encoded(name));
  response.headers["content-security-policy"] = "default-src 'none'; sandbox";
  return response;
}

Response asset_file(const Request& request, const Assets& assets) {
  const auto asset = assets.find(request.part("name"));
  if (asset == assets.end()) throw http::Refusal(404, fmt::format("there is nothing at {}", request.path));
  const std::string_view type = asset->first.ends_with(".js")    ? "text/javascript"
                                : asset->first.ends_with(".css") ? "text/css"
                                                                 : "image/svg+xml";
  return {200, fmt::format("{}; charset=utf-8", type), asset->second};
}

Response badge_file(const Request& request, Store& store) {
  const auto text = [&](std::string_view name) { return std::string(request.parameter(name)); };
  return {200, "image/svg+xml; charset=utf-8",
          badge_svg(load_board(store), {text("job"), text("test"), text("stack"), text("target"), text("owner"),
                                        text("tag"), text("label")})};
}

void add_view(http::Router& router, const std::string& path, Json (*view)(const Request&, Store&)) {
  router.read("/api/v1/" + path,
              [view](const Request& request, Store& store) { return http::json_response(view(request, store)); });
}

}  // namespace

std::string_view dashboard_page() { return data_file("web/index.html"); }

Assets dashboard_assets() {
  // The scripts are joined, to save the page a request for each. Only app.js acts when it is loaded.
  constexpr std::string_view kLast = "web/dashboard/app.js";
  Assets assets;
  std::string& script = assets["dashboard.js"] = "\"use strict\";\n";
  for (const auto& [path, bytes] : data_files("web/")) {
    const std::string name(path.substr(path.rfind('/') + 1));
    if (path == kLast || name == "index.html") continue;
    const bool is_joined = path.starts_with("web/dashboard/") && name.ends_with(".js") && name != "site.js";
    (is_joined ? script : assets[name]) += bytes;
  }
  script += data_file(kLast);
  return assets;
}

void add_view_routes(http::Router& router) {
  router.asset("/", [](const Request&, Store&) {
    return Response{
        200, "text/html; charset=utf-8", std::string(dashboard_page()), {{"content-security-policy", kPagePolicy}}};
  });
  router.asset("/assets/{name}",
               [assets = dashboard_assets()](const Request& request, Store&) { return asset_file(request, assets); });
  router.asset("/api/v1/openapi.json", [](const Request&, Store&) {
    return http::json_response(suite::json_of(yaml::parse(data_file("openapi.yaml"), "openapi.yaml")));
  });
  router.read("/badge.svg", badge_file);
  router.read("/api/v1/jobs/{job}/file", job_file);

  add_view(router, "overview", [](const Request&, Store& store) { return overview_json(store, current_time()); });
  add_view(router, "schedules", [](const Request&, Store& store) { return schedules_json(store); });
  add_view(router, "runs", [](const Request& request, Store& store) {
    return runs_json(store, number_in(request, "before", 1).value_or(INT64_MAX),
                     number_in(request, "limit", 1, 200).value_or(50));
  });
  add_view(router, "runs/{run}",
           [](const Request& request, Store& store) { return run_json(store, request.id("run")); });
  add_view(router, "jobs/{job}",
           [](const Request& request, Store& store) { return job_json(store, request.id("job")); });
  add_view(router, "jobs/{job}/inspection",
           [](const Request& request, Store& store) { return inspection_json(store, request.id("job")); });
  add_view(router, "jobs/{job}/log", log_view);
  add_view(router, "jobs/{job}/log/search", log_search_view);
  add_view(router, "jobs/{job}/files", [](const Request& request, Store& store) {
    return folder_json(job_folder_in(request, store), request.parameter("folder"));
  });
  add_view(router, "history", [](const Request& request, Store& store) {
    return history_json(store, required_text(request, "job"), std::string(request.parameter("metric")),
                        std::string(request.parameter("hardware")));
  });
  add_view(router, "diff", [](const Request& request, Store& store) {
    const int64_t before = required_id(request, "before");
    return diff_json(store, before, required_id(request, "after"));
  });
  add_view(router, "targets",
           [](const Request& request, Store& store) { return targets_json(store, days_in(request), current_time()); });
  add_view(router, "targets/{target}", [](const Request& request, Store& store) {
    return target_json(store, std::string(request.part("target")), days_in(request), current_time());
  });
}

}  // namespace shakedown::service::views
