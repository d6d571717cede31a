// Reads one log or file of metrics: hands each line to the rules that it may fit, and the rest to the generic reader.
#pragma once

#include <map>

#include "evidence/junit/reruns.h"
#include "evidence/log/input.h"
#include "evidence/metrics/guess/evaluation_watch.h"
#include "evidence/metrics/guess/log_guesser.h"
#include "evidence/metrics/log_rows.h"

namespace shakedown::evidence {

class JsonSplitter;

class LogMetrics {
 public:
  // All but `file` must outlive it. The caller flushes the batch.
  LogMetrics(const FormatCatalogue& catalogue, RowRecorder& recorder, RowBatch& batch, guess::Guesses& guesses,
             FoundFile file, size_t order, EvaluationSign evaluation = EvaluationSign::none);
  LogMetrics(const LogMetrics&) = delete;
  LogMetrics& operator=(const LogMetrics&) = delete;

  // Either feed() or read(), and then finish(), which gives what was skipped. The rows go to the batch.
  void feed(std::string_view bytes);
  void read(Input& input);
  [[nodiscard]] Doubts finish(Timeline& timeline);

  const RerunNotes& reruns() const { return reruns_; }
  const std::optional<HostCitation>& non_finite_evaluation() const { return evaluations_.finding(); }

 private:
  enum class Part : uint8_t { unmarked, setup, run };

  void on_line(const Line& line);
  void take_mark(const Line& line);
  void continue_blocks(const Line& line);
  void apply(const LineRule& rule, const Line& line);
  void begin_block(const LineRule& rule, const Line& line);
  void parse(const LineRule& rule, const Line& line, std::string_view text);
  void parse_json(const LineRule& rule, const Line& line, std::string_view text);
  void parse_table_row(const LineRule& rule, const Line& line);
  void emit(const LineRule& rule, const Line& line);
  void guess_at(const Line& line);
  void watch_evaluation(const Line& line);
  void check_json_line(const Line& line);
  void read_json_rows(Input& input);
  void read_objects(Input& input, JsonSplitter& splitter);
  void read_document(const LogFormat& format, Input& input);
  void read_plain_results();

  const FormatCatalogue& catalogue_;
  RowRecorder& recorder_;
  guess::Guesses& guesses_;
  FoundFile file_;
  bool is_worth_guessing_at_;
  bool guessing_;
  LineScanner scanner_;
  Part part_ = Part::unmarked;
  LineStreams streams_;
  std::map<std::string, std::optional<MetricId>, std::less<>> metric_ids_;
  std::vector<size_t> candidates_;
  LabelParser labels_;
  ParsedLine parsed_;
  int64_t follow_until_ = 0;
  const LineRule* json_rule_ = nullptr;  // once the file has shown itself to be of JSON lines
  bool line_is_known_ = false;           // a rule took its loss, or knows it for a closing line
  LineDoubts doubts_;
  LineChecks checks_;
  LogTimeline timeline_;
  LogRows rows_;
  guess::LogGuesser guesser_;
  guess::EvaluationWatch evaluations_;
  RerunNotes reruns_;
};

}  // namespace shakedown::evidence
