#include "store/encoding.h"

#include "base/error.h"
#include "base/json.h"

namespace shakedown::store {
namespace {

constexpr const char* kFailureName = "failure.json";

}  // namespace

void write_provenance(const fs::path& job_folder, const Provenance& provenance) {
  Json json = provenance;
  json["packages"] = provenance.packages ? Json(*provenance.packages) : Json();
  write_file(job_folder / kProvenanceName, dump_json(json, 1) + "\n");
}

std::optional<Provenance> read_provenance(const fs::path& job_folder) {
  const fs::path file = job_folder / kProvenanceName;
  const auto text = read_file_if_exists(file);
  if (!text) return std::nullopt;
  try {
    const Json json = parse_json(*text, file.native());
    auto provenance = json.get<Provenance>();
    if (json.at("packages").is_object())
      provenance.packages = std::make_shared<Packages>(json["packages"].get<Packages>());
    return provenance;
  } catch (const Json::exception& error) {
    reject("{}: not a job's provenance: {}", file.native(), error.what());
  }
}

void write_failure(const fs::path& attempt_folder, const Failure& failure) {
  write_file(attempt_folder / kFailureName, dump_json(Json(failure), 1) + "\n");
}

std::optional<Failure> read_failure(const fs::path& attempt_folder) {
  const fs::path file = attempt_folder / kFailureName;
  const auto text = read_file_if_exists(file);
  if (!text) return std::nullopt;
  try {
    return parse_json(*text, file.native()).get<Failure>();
  } catch (const Json::exception& error) {
    reject("{}: not an attempt's failure: {}", file.native(), error.what());
  }
}

}  // namespace shakedown::store
