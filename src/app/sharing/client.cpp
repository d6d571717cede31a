#include "app/sharing/client.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/approve.h"
#include "app/sharing/baselines.h"
#include "app/sharing/upload.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "model/compile_only.h"
#include "model/credentials.h"

namespace shakedown::app {
namespace {

// In the folder of a run that is meant for a server: its address, and once it has arrived, its ids there.
constexpr const char* kServerNote = "server.json";

std::string complaint_in(const HttpReply& reply) {
  if (reply.status == 0) return reply.error;
  const Json body = Json::parse(reply.body, nullptr, false);
  const bool explains = body.is_object() && body.contains("error") && body["error"].is_string();
  return printable_line(explains ? body["error"].get<std::string>() : fmt::format("status {}", reply.status));
}

bool is_down(const HttpReply& reply) { return reply.status == 0 || reply.status >= 500 || reply.status == 429; }

}  // namespace

SharedHistory::SharedHistory(std::string url, const Caller& caller) : url_(std::move(url)), caller_(caller) {
  while (url_.ends_with('/')) url_.pop_back();
  if (const auto address = parse_web_address(url_); !address || !address->is_plain)
    reject("--server {}: write the address of a `shakedown serve`, such as https://shakedown.example.org",
           printable_line(without_credentials(url_)));
  const std::string for_uploads(trim(take_variable("SHAKEDOWN_UPLOAD_TOKEN")));
  token_ = trim(take_variable("SHAKEDOWN_TOKEN"));
  if (token_.empty()) token_ = for_uploads;
  if (token_.empty())
    reject("{} needs a token; set SHAKEDOWN_TOKEN to the server's, or to its token for uploads", url_);
}

HttpReply SharedHistory::post(const std::string& path, const char* type, std::string body) const {
  HttpReply reply = call_http({.method = "POST",
                               .url = url_ + path,
                               .headers = {"Authorization: Bearer " + token_, fmt::format("Content-Type: {}", type)},
                               .body = std::move(body),
                               .timeout = std::chrono::minutes(3)});
  if (reply.status == 401)
    reject("{} does not take the token in SHAKEDOWN_TOKEN for this: {}", url_, complaint_in(reply));
  return reply;
}

fs::path SharedHistory::outbox(const store::Store& store) const {
  return store.home() / "outbox" / sha256_hex(url_).substr(0, 16);
}

void SharedHistory::prepare(store::Store& store, const suite::Plan& plan, bool compile_only) {
  send_waiting(store);
  std::set<std::string> series;
  bool any_strict = false;
  for (size_t index = 0; index < plan.jobs().size(); ++index) {
    JobSpec job = plan.spec(index, [](size_t) { return ""; });
    job.work.compile_only = compile_only;
    series.insert(series_of(job));
    any_strict |= job.checks.strict;
  }
  const HttpReply reply = post("/api/v1/shared/baselines", "application/json", dump_json({{"series", series}}));
  if (is_down(reply) && any_strict)
    throw SystemError(fmt::format("{} does not answer ({}), and a strict test is not judged without its history", url_,
                                  complaint_in(reply)));
  if (is_down(reply)) {
    return caller_.warn(
        fmt::format("{} does not answer ({}), so the jobs are judged only by the history that this machine has, and a "
                    "slowdown may not show",
                    url_, complaint_in(reply)));
  }
  if (!reply.ok()) reject("{} gives no baselines: {}", url_, complaint_in(reply));
  try {
    take_baselines(store, Json::parse(reply.body));
  } catch (const Json::exception&) {
    reject("{} does not answer as `shakedown serve` does; check --server", url_);
  }
}

void SharedHistory::send(store::Store& store, RunId run) {
  make_folders(outbox(store));
  write_file(store.load_run(run, false).folder / kServerNote, dump_json({{"url", url_}}));
  const TempFolder drafts(store.home());
  pack_upload(store, run, drafts.path() / "upload");
  fs::rename(drafts.path() / "upload", outbox(store) / fmt::format("{}.zip", run));
  send_waiting(store);
}

size_t SharedHistory::send_waiting(store::Store& store) {
  if (!fs::exists(outbox(store))) return 0;
  const Fd lock = lock_file(outbox(store) / "lock");
  std::set<RunId> runs;
  for (const fs::directory_entry& entry : fs::directory_iterator(outbox(store))) {
    if (const auto run = parse_int(entry.path().stem().native()); run && entry.path().extension() == ".zip")
      runs.insert(*run);
  }
  size_t waiting = runs.size();
  for (const RunId run : runs) {
    const fs::path file = outbox(store) / fmt::format("{}.zip", run);
    const HttpReply reply = post("/api/v1/shared/runs", "application/zip", read_file(file));
    const Json answer = Json::parse(reply.body, nullptr, false);
    if (reply.ok() && answer.contains("jobs")) {
      tell_of_upload(store, run, answer);
      fs::remove(file);
      --waiting;
      continue;
    }
    caller_.warn(fmt::format(
        "run {} was not uploaded ({}); it waits in {} for the next run, or for `shakedown history send --server {}`",
        run, complaint_in(reply), file.native(), url_));
    if (is_down(reply)) break;
  }
  return waiting;
}

void SharedHistory::tell_of_upload(store::Store& store, RunId run, const Json& answer) const {
  const RunRecord record = store.load_run(run);
  if (fs::exists(record.folder))
    write_file(record.folder / kServerNote, dump_json({{"url", url_}, {"jobs", answer.at("jobs")}}));
  caller_.tell(fmt::format("run {} is on the server: {}/#/runs/{}", run, url_, dump_json(answer.at("run"))));
  const auto is_of_main = [](const JobRecord& job) { return job.purpose == Purpose::main; };
  if (!answer.value("in_history", false) && std::ranges::any_of(record.jobs, is_of_main))
    caller_.warn("it stays out of the server's history, since its commit is not on the server's main branch");
  if (const size_t outdated = answer.value("outdated", size_t{0}); outdated > 0)
    caller_.warn(
        fmt::format("the server's history leaves out {}, which it has from a newer commit", count_of(outdated, "job")));
  for (const JobRecord& job : record.jobs) {
    if (!why_not_approvable(job).empty()) continue;
    caller_.tell(fmt::format("to approve {} from anywhere: shakedown approve {} --server {} --reason TEXT",
                             job.spec.name, dump_json(answer["jobs"].at(std::to_string(job.id))), url_));
  }
}

Json SharedHistory::approve(JobId job, const std::string& by, const std::string& reason) {
  const HttpReply reply = post(fmt::format("/api/v1/jobs/{}/approve", job), "application/json",
                               dump_json({{"by", by}, {"reason", reason}}));
  if (is_down(reply))
    throw SystemError(fmt::format("{} does not answer ({}), so nothing was approved", url_, complaint_in(reply)));
  if (!reply.ok()) reject("{} says: {}", url_, complaint_in(reply));
  return parse_json(reply.body, url_);
}

std::optional<UploadedJob> find_on_server(const JobRecord& job) {
  const fs::path file = job.folder.parent_path() / kServerNote;
  const auto text = read_file_if_exists(file);
  if (!text) return std::nullopt;
  const Json note = parse_json(*text, file.native());
  const std::string url = note.at("url");
  if (!note.contains("jobs"))
    reject("job {} has not reached its server yet; first run `shakedown history send --server {}`", job.id, url);
  return UploadedJob{url, note["jobs"].at(std::to_string(job.id))};
}

}  // namespace shakedown::app
