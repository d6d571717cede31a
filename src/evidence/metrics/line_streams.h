// What is known of each process's lines in each format, within one log.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "evidence/events/step_track.h"
#include "evidence/log/discovery.h"
#include "evidence/metrics/bar_steps.h"
#include "evidence/metrics/column_layout.h"
#include "evidence/metrics/writer.h"

namespace shakedown::evidence {

// Further ones count as one process.
inline constexpr size_t kMostStreamLabels = 20'000;

// A row whose step is known only once its progress bar has moved on.
struct WaitingRow {
  std::vector<Reading> readings;
  std::string text;
  int64_t line = 0;
  bool non_finite = false;
  bool is_step = true;
};

struct Stream {
  size_t format = 0;
  int id = 0;
  std::optional<WriterId> writer;
  StepTrack* track = nullptr;  // from its first row on
  int64_t rows = 0;
  std::optional<int64_t> last_step;
  const LineRule* last_rule = nullptr;  // these three: of the last row, to tell whether the next is cut short
  size_t last_readings = 0;
  uint32_t last_decimals = 0;
  const LineRule* following = nullptr;
  int64_t follow_until = 0;
  ColumnLayout table;
  bool table_is_new = false;
  BarSteps bar;
  std::vector<WaitingRow> waiting;
  std::vector<MetricId> in_block;  // the metrics that the current block has given
};

class LineStreams {
 public:
  // A later call may move the streams of that prefix.
  Stream& of(const Prefix& prefix, size_t format);
  std::vector<Stream>& of(const Prefix& prefix);
  // In the order of their first lines.
  std::vector<Stream*> all();

 private:
  std::vector<Stream> unlabelled_;
  std::unordered_map<std::string, std::vector<Stream>> labelled_;
  std::string label_;
  int count_ = 0;
};

// What the file and the prefix say of a writer, whatever its format.
WriterInfo writer_in(const FoundFile& file, const Prefix& prefix, size_t order);

}  // namespace shakedown::evidence
