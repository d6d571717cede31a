#include "model/run_kind.h"

#include <fmt/core.h>

#include <array>
#include <sstream>

#include "base/json.h"

namespace shakedown {
namespace {

constexpr std::string_view kOnce = " once";

// From "GOOD BAD METRIC[ once]".
BisectionRun stored_bisection(std::string text) {
  BisectionRun bisection{.once = text.ends_with(kOnce)};
  std::istringstream words(text.erase(text.size() - (bisection.once ? kOnce.size() : 0)));
  std::getline((words >> bisection.good >> bisection.bad).ignore(), bisection.metric, '\0');
  return bisection;
}

}  // namespace

std::string RunOptions::schedule() const {
  return as<ScheduledRun>() ? as<ScheduledRun>()->schedule : as<Rerun>() ? as<Rerun>()->schedule : "";
}

std::string_view RunOptions::origin() const {
  constexpr std::array kOrigins = {"",      "schedule", "rerun",  "pull_request", "bisect",
                                   "probe", "shell",    "upload", "copy",         "latest"};
  static_assert(kOrigins.size() == std::variant_size_v<decltype(kind)>);
  return kOrigins[kind.index()];
}

// The stored form has text for every value.
void to_json(Json& json, const RunOptions& options) {
  json = Json::object();
  const auto set = [&](const char* key, const auto& value) {
    if (std::string text = fmt::format("{}", value); !text.empty()) json[key] = std::move(text);
  };
  set("origin", options.origin());
  set("schedule", options.schedule());
  set("against", options.against);
  if (options.most_jobs) set("jobs", *options.most_jobs);
  if (options.promote) set("promote", "yes");
  if (options.publish) set("publish", "yes");
  if (!options.publications.empty()) set("publications", dump_json(options.publications));
  if (!options.secrets.empty()) set("secrets", dump_json(options.secrets));
  if (options.compile_only) set("compile_only", "yes");
  if (const auto* rerun = options.as<Rerun>()) set("rerun_of", rerun->of);
  if (const auto* pull = options.as<PullRequestRun>()) {
    set("pull_request", pull->number);
    set("head", pull->head);
    set("base", pull->base);
  }
  if (const auto* it = options.as<BisectionRun>())
    set("bisection", fmt::format("{} {} {}{}", it->good, it->bad, it->metric, it->once ? kOnce : ""));
}

void from_json(const Json& json, RunOptions& options) {
  const auto text = [&](const char* key) { return json.value(key, ""); };
  options = {
      .promote = json.contains("promote"), .compile_only = json.contains("compile_only"), .against = text("against")};
  options.publish = json.contains("publish");
  if (json.contains("publications")) Json::parse(text("publications")).get_to(options.publications);
  if (json.contains("secrets")) Json::parse(text("secrets")).get_to(options.secrets);
  if (json.contains("jobs")) options.most_jobs = std::stoi(text("jobs"));
  if (json.contains("bisection")) {
    options.kind = stored_bisection(text("bisection"));
  } else if (text("origin") == "pull_request" || json.contains("pull_request")) {
    options.kind = PullRequestRun{std::stoll(json.value("pull_request", "0")), text("head"), text("base")};
  } else if (text("origin") == "probe") {
    options.kind = ProbeRun{};
  } else if (text("origin") == "shell") {
    options.kind = ShellRun{};
  } else if (text("origin") == "upload") {
    options.kind = UploadedRun{};
  } else if (text("origin") == "copy") {
    options.kind = CopiedRun{};
  } else if (text("origin") == "latest") {
    options.kind = LatestRun{};
  } else if (json.contains("rerun_of")) {
    options.kind = Rerun{std::stoll(text("rerun_of")), text("schedule")};
  } else if (json.contains("schedule")) {
    options.kind = ScheduledRun{text("schedule")};
  }
}

}  // namespace shakedown
