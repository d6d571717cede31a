// Makes rows of one log's parsed lines, and gives each its step and its writer.
#pragma once

#include "evidence/events/log_timeline.h"
#include "evidence/metrics/file_order.h"
#include "evidence/metrics/line_checks.h"

namespace shakedown::evidence {

class LogRows {
 public:
  // Where the rows come from, and where they go. All of it must outlive them.
  struct Setting {
    const FormatCatalogue& catalogue;
    RowRecorder& recorder;
    RowBatch& batch;
    LogTimeline& timeline;
    const FoundFile& file;
    size_t order = 0;
    EvaluationSign evaluation = EvaluationSign::none;
  };

  LogRows(const Setting& setting, ParsedLine& parsed, LineDoubts& doubts, LineChecks& checks)
      : in_(setting), parsed_(parsed), doubts_(doubts), checks_(checks) {}

  // Of the line that was just parsed. Returns whether it is a row.
  bool add(const LineRule& rule, const Line& line, Stream& stream);
  void see_bar(Bar bar, Stream& stream);
  void add_waiting(Stream& stream);

  bool any() const { return file_id_.has_value(); }

 private:
  bool is_a_row(const LineRule& rule, const Line& line, Stream& stream);
  bool evaluates(const LineRule& rule) const;
  void name_result_row(const LineRule& rule);
  void wait_for_bar(const Line& line, Stream& stream, bool is_step);
  int64_t number_in_blocks(Stream& stream) const;
  void time_step(const Stream& stream, int64_t step, const Line& line, std::span<const Reading> readings) const;
  void open_writer(Stream& stream, const Line& line);
  Row& new_row(const Stream& stream, std::span<const Reading> readings, std::string_view text, int64_t line);

  Setting in_;
  ParsedLine& parsed_;
  LineDoubts& doubts_;
  LineChecks& checks_;
  std::optional<uint32_t> file_id_;
};

}  // namespace shakedown::evidence
