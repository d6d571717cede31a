// The history as the rows of XLML's tables job_history, metric_history and metadata_history.
#include <cmath>
#include <utility>

#include "app/history/exchange.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"

namespace shakedown::app {
namespace {

// One line of a table. BigQuery exports integers as strings, and `bq query` all numbers.
class XlmlRow {
 public:
  XlmlRow(Json json, std::string place) : json_(std::move(json)), place_(std::move(place)) {}

  bool has(const char* column) const { return json_.contains(column) && !json_[column].is_null(); }

  std::string text(const char* column) const {
    if (!has(column)) reject("{}: this row has no \"{}\"", place_, column);
    return json_[column].is_string() ? json_[column].get<std::string>() : dump_json(json_[column]);
  }

  double number(const char* column) const {
    const auto value = parse_double(text(column));
    if (!value) refuse(column, "a number");
    return *value;
  }

  Time time(const char* column) const {
    const auto seconds = parse_double(text(column));
    const auto time = seconds ? evidence::date_from_number(*seconds)
                              : evidence::parse_written_date(text(column), evidence::DateOrder::day_first);
    if (!time) refuse(column, "a time such as \"2026-01-31 04:00:00 UTC\"");
    return *time;
  }

  [[noreturn]] void refuse(const char* column, std::string_view wanted) const {
    reject("{}: \"{}\" is {}, and must be {}", place_, column, printable_line(dump_json(json_[column]), 80), wanted);
  }

  const std::string& place() const { return place_; }

 private:
  Json json_;
  std::string place_;
};

template <typename Visit>
void for_each_xlml_row(std::span<const TextFile> files, const Visit& visit) {
  for (const TextFile& file : files) {
    const bool one_list = trim(file.text).starts_with('[');
    size_t number = 0;
    for (const std::string_view line : one_list ? std::vector<std::string_view>{file.text} : split_lines(file.text)) {
      const std::string place = fmt::format("{}:{}", file.name, ++number);
      if (trim(line).empty()) continue;
      Json json = parse_json(line, place);
      if (!one_list) json = Json::array({std::move(json)});
      for (size_t i = 0; i < json.size(); ++i)
        visit(XlmlRow(std::move(json[i]), one_list ? fmt::format("{}, row {}", file.name, i + 1) : place));
    }
  }
}

HistoryEntry entry_of_xlml_job(const XlmlRow& row) {
  const double status = row.number("job_status");
  if (status != 0 && status != 1 && status != 2) row.refuse("job_status", "0, 1 or 2");
  if (row.text("job_name").empty()) row.refuse("job_name", "a name");
  return {.uuid = row.text("uuid"),
          .name = row.text("job_name"),
          .imported_as = row.text("job_name"),
          .time = row.time("timestamp"),
          .verdict = status == 0   ? Verdict::passed
                     : status == 1 ? Verdict::failed
                                   : Verdict::infra,
          .owner = row.has("owner") ? row.text("owner") : ""};
}

// What the three tables have no column for travels as metadata.
std::map<std::string, std::string> xlml_metadata_of(const HistoryEntry& entry) {
  std::map<std::string, std::string> metadata = entry.metadata;
  std::vector<std::string> regressed;
  for (const HistoryValue& value : entry.values) {
    if (value.regressed) regressed.push_back(value.metric);
  }
  const auto put = [&](const char* key, const std::string& value) {
    if (!value.empty()) metadata[key] = value;
  };
  put("accelerator", entry.accelerator.value_or(""));
  put("commit", entry.commit);
  put("shakedown_hosts", entry.hosts ? std::to_string(*entry.hosts) : "");
  put("shakedown_verdict", entry.verdict == Verdict::regressed ? "regressed" : "");
  put("shakedown_regressed", join(regressed, "|"));
  put("shakedown_accepted", entry.accepted);
  return metadata;
}

void take_back_metadata(HistoryEntry& entry) {
  const auto take = [&](const char* key) {
    auto node = entry.metadata.extract(key);
    return node ? std::move(node.mapped()) : std::string();
  };
  entry.commit = take("commit");
  entry.accepted = take("shakedown_accepted");
  entry.verdict = enum_named<Verdict>(take("shakedown_verdict")).value_or(entry.verdict);
  // XLML's own names for accelerators need not be the suite's.
  if (const auto hosts = parse_int(take("shakedown_hosts"))) {
    entry.hosts = static_cast<int>(*hosts);
    entry.accelerator = take("accelerator");
  }
  const std::string regressed = "|" + take("shakedown_regressed") + "|";
  for (HistoryValue& value : entry.values) value.regressed = contains(regressed, "|" + value.metric + "|");
}

int xlml_status_of(const HistoryEntry& entry) {
  if (entry.verdict == Verdict::passed) return 0;
  return entry.verdict == Verdict::failed || entry.verdict == Verdict::regressed ? 1 : 2;
}

}  // namespace

std::vector<HistoryEntry> entries_from_xlml(std::span<const TextFile> files, const ImportOptions& options) {
  std::vector<HistoryEntry> entries;
  struct Details {
    std::string place;
    std::vector<HistoryValue> values;
    std::map<std::string, std::string> metadata;
    bool claimed = false;
  };
  std::map<std::string, Details> details;
  for_each_xlml_row(files, [&](const XlmlRow& row) {
    if (row.has("job_name") || row.has("uuid")) return entries.push_back(entry_of_xlml_job(row));
    if (!row.has("metric_key") && !row.has("metadata_key"))
      reject("{}: this is no row of job_history, metric_history or metadata_history", row.place());
    Details& of_job = details.try_emplace(row.text("job_uuid"), Details{row.place()}).first->second;
    if (row.has("metadata_key")) {
      of_job.metadata[row.text("metadata_key")] = row.has("metadata_value") ? row.text("metadata_value") : "";
    } else if (const double value = row.number("metric_value"); std::isfinite(value)) {
      of_job.values.push_back(imported_value(row.text("metric_key"), value, options));
    }
  });
  if (entries.empty())
    reject("there is no row of job_history in {}; give the files of all three tables at once", files.front().name);
  for (HistoryEntry& entry : entries) {
    Details& of_job = details[entry.uuid];
    entry.values = of_job.values;
    entry.metadata = of_job.metadata;
    of_job.claimed = true;
    take_back_metadata(entry);
  }
  for (const auto& [uuid, of_job] : details) {
    if (!of_job.claimed)
      reject("{}: no row of job_history has the uuid \"{}\"; export the three tables for the same jobs", of_job.place,
             printable_line(uuid, 80));
  }
  return entries;
}

std::vector<TextFile> entries_as_xlml(std::span<const HistoryEntry> entries) {
  std::string jobs, metrics, metadata;
  for (const HistoryEntry& entry : entries) {
    const std::string time = replace_all(replace_all(format_time(entry.time), "T", " "), "Z", " UTC");
    jobs += dump_json({{"uuid", entry.uuid},
                       {"timestamp", time},
                       {"owner", entry.owner},
                       {"job_name", entry.name},
                       {"job_status", xlml_status_of(entry)}}) +
            "\n";
    for (const HistoryValue& value : entry.values) {
      const std::string& key = value.imported_as.empty() ? value.metric : value.imported_as;
      if (std::isfinite(value.value))
        metrics += dump_json({{"job_uuid", entry.uuid}, {"metric_key", key}, {"metric_value", value.value}}) + "\n";
    }
    for (const auto& [key, value] : xlml_metadata_of(entry)) {
      metadata += dump_json({{"job_uuid", entry.uuid}, {"metadata_key", key}, {"metadata_value", value}}) + "\n";
    }
  }
  return {{"job_history.jsonl", std::move(jobs)},
          {"metric_history.jsonl", std::move(metrics)},
          {"metadata_history.jsonl", std::move(metadata)}};
}

}  // namespace shakedown::app
