#include "app/history/exchange.h"

#include "evidence/metrics/formats.h"
#include "judge/history/regression.h"

namespace shakedown::app {
namespace {

std::string known_name(const std::string& name) {
  std::string plain = evidence::plain_name(name);
  if (!name.empty() && name.find('#') == std::string::npos && judge::regression_rule(plain)) return plain;
  // XLML keeps TensorBoard's tags.
  const auto catalogue = evidence::catalogue_for({});
  for (const evidence::LogFormat& format : catalogue->formats) {
    for (const evidence::FormatField& tag : format.tags) {
      const bool as_it_is = tag.use == evidence::FormatField::Use::metric && tag.shift == 0 && tag.scale == 1;
      if (as_it_is && tag.label == name) return catalogue->metrics[tag.metric].name;
    }
  }
  return name;
}

}  // namespace

HistoryValue imported_value(const std::string& name, double value, const ImportOptions& options) {
  const auto given = options.metrics.find(name);
  return {
      .metric = given != options.metrics.end() ? given->second : known_name(name), .value = value, .imported_as = name};
}

void use_imported_names(std::span<HistoryEntry> entries_of_one_job) {
  std::string job;
  std::map<std::string, std::string> metrics;
  for (const HistoryEntry& entry : entries_of_one_job) {
    if (!entry.imported_as.empty()) job = entry.imported_as;
    for (const HistoryValue& value : entry.values) {
      if (!value.imported_as.empty()) metrics[value.metric] = value.imported_as;
    }
  }
  for (HistoryEntry& entry : entries_of_one_job) {
    if (!job.empty()) entry.name = job;
    for (HistoryValue& value : entry.values) {
      if (const auto found = metrics.find(value.metric); found != metrics.end())
        value.metric = value.imported_as = found->second;
    }
  }
}

}  // namespace shakedown::app
