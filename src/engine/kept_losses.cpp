#include "engine/kept_losses.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "model/metric_kinds.h"

namespace shakedown::engine {
namespace {

constexpr const char* kKeptLossesName = "losses.cbor";
constexpr uintmax_t kLeastBytesToKeep = uintmax_t{16} << 20;

std::string stamp_of_files(const fs::path& job_folder, const FileSelection& selection) {
  std::string stamp = "form 1";
  for (const evidence::FoundFile& file : measured_files(job_folder, selection)) {
    stamp += fmt::format("\n{} {} {}", file.name, fs::file_size(file.path),
                         fs::last_write_time(file.path).time_since_epoch().count());
  }
  return sha256_hex(stamp);
}

Json packed_points(const std::vector<Point>& points) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(points.data());
  return Json::binary({bytes, bytes + points.size() * sizeof(Point)});
}

std::vector<Point> unpacked_points(const Json& json) {
  const auto& bytes = json.get_binary();
  if (bytes.empty() || bytes.size() % sizeof(Point) != 0) throw std::runtime_error("damaged points");
  std::vector<Point> points(bytes.size() / sizeof(Point));
  std::memcpy(points.data(), bytes.data(), bytes.size());
  return points;
}

Json packed_losses(const Measurements& measured, const std::vector<evidence::HostLoss>& host_losses) {
  Json json = {{"coverage", Json::array({measured.coverage.hosts, measured.coverage.ranks})}};
  json["losses"] = json["hosts"] = json["doubts"] = Json::array();
  for (const Metric& metric : measured.metrics) {
    if (metric_kind(metric.name) == "loss" && !metric.points.empty())
      json["losses"].push_back(Json::array({metric.name, metric.count, packed_points(metric.points)}));
  }
  // A running attempt names the shared folder from its own.
  const auto from_the_job = [](const std::string& name) { return replace_all(name, "../shared/", "shared/"); };
  for (const evidence::HostLoss& loss : host_losses) {
    json["hosts"].push_back(
        Json::array({loss.host.value_or(-1), from_the_job(loss.name), loss.precision, loss.later_trainings,
                     packed_points(loss.points), from_the_job(loss.process)}));
  }
  for (const Doubt& doubt : measured.doubts)
    json["doubts"].push_back(Json::array({doubt, doubt.stakes.anything, doubt.stakes.steps, doubt.stakes.metrics}));
  return json;
}

Measurements unpacked_losses(const Json& json, std::vector<evidence::HostLoss>& host_losses) {
  Measurements measured{.coverage = {json.at("coverage").at(0), json.at("coverage").at(1)}};
  for (const Json& loss : json.at("losses"))
    measured.metrics.push_back({.name = loss.at(0), .count = loss.at(1), .points = unpacked_points(loss.at(2))});
  for (const Json& loss : json.at("hosts")) {
    const int host = loss.at(0);
    host_losses.push_back({host < 0 ? std::nullopt : std::optional(host), loss.at(1), loss.at(2), loss.at(3),
                           unpacked_points(loss.at(4)), loss.at(5)});
  }
  for (const Json& doubt : json.at("doubts")) {
    measured.doubts.emplace_back(doubt.at(0).get<Doubt>()).stakes = {doubt.at(1), doubt.at(2),
                                                                     doubt.at(3).get<std::vector<std::string>>()};
  }
  return measured;
}

}  // namespace

uintmax_t bytes_in(std::span<const evidence::FoundFile> files) {
  uintmax_t bytes = 0;
  for (const evidence::FoundFile& file : files) {
    std::error_code gone;
    const uintmax_t size = fs::file_size(file.path, gone);
    bytes += gone ? 0 : size;
  }
  return bytes;
}

std::vector<evidence::FoundFile> measured_files(const fs::path& job_folder, const FileSelection& selection) {
  std::vector<std::string> told_elsewhere;
  auto files = evidence::find_files(std::array{job_folder.string()}, selection).warning_in(told_elsewhere);
  std::erase_if(files, [](const evidence::FoundFile& file) { return file.role == evidence::FileRole::record; });
  return files;
}

void keep_losses(const fs::path& job_folder, const FileSelection& selection, uintmax_t bytes,
                 const Measurements& measured, const std::vector<evidence::HostLoss>& host_losses) {
  size_t points = 0;
  for (const evidence::HostLoss& loss : host_losses) points += loss.points.size();
  const auto were_too_many = [](const evidence::HostLoss& loss) { return loss.points.empty(); };
  if (bytes < kLeastBytesToKeep || points > kMostKeptLosses || std::ranges::any_of(host_losses, were_too_many)) return;
  try {
    Json json = packed_losses(measured, host_losses);
    json["stamp"] = stamp_of_files(job_folder, selection);
    std::string packed;
    Json::to_cbor(json, packed);
    write_file(job_folder / kKeptLossesName, packed);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the logs are then read again
  }
}

std::optional<Measurements> kept_losses(const fs::path& job_folder, const FileSelection& selection,
                                        std::vector<evidence::HostLoss>* host_losses) {
  std::error_code ignored;
  if (!fs::is_regular_file(job_folder / kKeptLossesName, ignored)) return std::nullopt;
  try {
    const Json json = Json::from_cbor(read_file(job_folder / kKeptLossesName));
    if (json.at("stamp") != stamp_of_files(job_folder, selection)) return std::nullopt;
    std::vector<evidence::HostLoss> hosts;
    Measurements measured = unpacked_losses(json, hosts);
    if (host_losses != nullptr) *host_losses = std::move(hosts);
    return measured;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace shakedown::engine
