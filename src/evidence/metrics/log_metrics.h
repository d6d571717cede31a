// Reads the rows out of one log or file of metrics.
#pragma once

#include <map>
#include <unordered_map>

#include "evidence/log/discovery.h"
#include "evidence/log/input.h"
#include "evidence/metrics/file_order.h"
#include "evidence/metrics/line_doubts.h"
#include "evidence/metrics/line_syntax.h"
#include "evidence/metrics/recorder.h"

namespace shakedown::evidence {

class JsonSplitter;

class LogMetrics {
 public:
  // All but `file` must outlive it. The caller flushes the batch.
  LogMetrics(const FormatCatalogue& catalogue, RowRecorder& recorder, RowBatch& batch, FoundFile file, size_t order,
             EvaluationSign evaluation = EvaluationSign::none);
  LogMetrics(const LogMetrics&) = delete;
  LogMetrics& operator=(const LogMetrics&) = delete;

  // Either feed() or read(), and then finish(), which gives what was skipped. The rows go to the batch.
  void feed(std::string_view bytes) { scanner_.feed(bytes); }
  void read(Input& input);
  [[nodiscard]] Doubts finish();

 private:
  // What is known of one process's lines in one format.
  struct Stream {
    size_t format = 0;
    int id = 0;
    std::optional<WriterId> writer;
    int64_t rows = 0;
    std::optional<int64_t> bar;
    std::optional<int64_t> last_step;
    const LineRule* last_rule = nullptr;  // these three: of the last row, to tell whether the next is cut short
    size_t last_readings = 0;
    uint32_t last_decimals = 0;
    const LineRule* following = nullptr;
    int64_t follow_until = 0;
    ColumnLayout table;
    bool table_is_new = false;
  };
  using Streams = std::vector<Stream>;
  enum class Part : uint8_t { unmarked, setup, run };

  void on_line(const Line& line);
  void take_mark(const Line& line);
  void continue_blocks(const Line& line);
  void apply(const LineRule& rule, const Line& line);
  void parse(const LineRule& rule, const Line& line, std::string_view text);
  void emit(const LineRule& rule, const Line& line);
  bool is_sound(const LineRule& rule, const Line& line, const Stream& stream);
  void doubt_line(const LineRule& rule, const Line& line, const Stream& stream, std::string_view problem);
  void doubt_stepless_loss(const Line& line, const Stream& stream, double loss);
  void doubt_empty_result(const Line& line);
  bool evaluates(const LineRule& rule) const;
  void doubt_values(const LineRule& rule, const Line& line, const Stream& stream);
  void check_json_line(const Line& line);
  void name_result_row(const LineRule& rule);
  bool is_cut_short(const LineRule& rule, const Stream& stream) const;
  WriterId writer_of(Stream& stream, const Line& line);
  Streams& streams_of(const Prefix& prefix);
  Stream& stream_of(const Line& line, size_t format);
  void read_json_rows(Input& input);
  void read_objects(Input& input, JsonSplitter& splitter);
  void read_document(const LogFormat& format, Input& input);
  void read_plain_results();

  const FormatCatalogue& catalogue_;
  RowRecorder& recorder_;
  RowBatch& batch_;
  FoundFile file_;
  size_t order_;
  std::optional<uint32_t> file_id_;
  Part part_ = Part::unmarked;
  LineScanner scanner_;
  Streams unlabelled_;
  std::unordered_map<std::string, Streams> labelled_;
  std::string label_;
  std::map<std::string, std::optional<MetricId>, std::less<>> metric_ids_;
  std::vector<size_t> candidates_;
  LabelParser labels_;
  ParsedLine parsed_;
  int64_t follow_until_ = 0;
  EvaluationSign evaluation_;
  const LineRule* json_rule_ = nullptr;  // once the file has shown itself to be of JSON lines
  int streams_ = 0;
  LineDoubts doubts_;
};

}  // namespace shakedown::evidence
