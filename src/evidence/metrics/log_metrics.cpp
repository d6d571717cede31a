#include "evidence/metrics/log_metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "evidence/log/loose_json.h"
#include "evidence/log/reader.h"
#include "evidence/metrics/json_rows.h"
#include "evidence/metrics/result_file.h"
#include "protocol/marks.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kMostCachedNames = 10'000;

// As when two processes write to one file.
bool holds_several_objects(std::string_view text) { return contains(text, "}{") || contains(text, "} {"); }

// A job's output may hold source code and data, whose words are no evidence. Results have a reader of their own.
bool is_worth_guessing_at(const FoundFile& file) {
  return (file.role == FileRole::log || file.named || is_named_as_evidence(file.name)) && !is_named_as_results(file);
}

// A job's only log may be named train_and_eval.log.
bool is_guessed_as_evaluation(const FoundFile& file, EvaluationSign sign) {
  return sign == EvaluationSign::beside_a_training || (sign == EvaluationSign::alone && file.role != FileRole::log);
}

}  // namespace

LogMetrics::LogMetrics(const FormatCatalogue& catalogue, RowRecorder& recorder, RowBatch& batch,
                       guess::Guesses& guesses, FoundFile file, size_t order, EvaluationSign evaluation)
    : catalogue_(catalogue),
      recorder_(recorder),
      guesses_(guesses),
      file_(std::move(file)),
      is_worth_guessing_at_(is_worth_guessing_at(file_)),
      guessing_(guesses.are_wanted() && is_worth_guessing_at_),
      scanner_(
          guessing_ ? *catalogue.guessing_filter : *catalogue.filter, [this](const Line& line) { on_line(line); },
          kLongestMetricLine),
      checks_(catalogue, recorder, file_, parsed_, doubts_),
      timeline_(catalogue.events, file_),
      rows_({catalogue, recorder, batch, timeline_, file_, order, evaluation}, parsed_, doubts_, checks_),
      guesser_(guesses, timeline_, file_, order, is_guessed_as_evaluation(file_, evaluation)) {
  scanner_.follow(1);
  scanner_.tap([this](std::string_view, int64_t, const Prefix* entry) {
    if (entry != nullptr) timeline_.see_entry(*entry);
  });
}

void LogMetrics::feed(std::string_view bytes) {
  scanner_.feed(bytes);
  guesser_.flush();
}

void LogMetrics::read(Input& input) {
  const std::string_view head = input.head();
  for (const LogFormat& format : catalogue_.formats) {
    if (format.document.empty() || !trim(head).starts_with('{') || !contains(head, format.document)) continue;
    read_document(format, input);
    return;
  }
  if (holds_json_rows(head, catalogue_)) {
    read_json_rows(input);
  } else {
    Doubts skipped;
    const bool is_text = read_log(file_, input, scanner_).keeping(skipped);
    if (is_text && !rows_.any() && skipped.empty() && is_named_as_results(file_)) read_plain_results();
    for (Doubt& doubt : skipped) doubts_.add(std::move(doubt));
  }
}

Doubts LogMetrics::finish(Timeline& timeline) {
  scanner_.finish();
  guesser_.flush();
  for (Stream* stream : streams_.all()) {
    rows_.add_waiting(*stream);
    checks_.doubt_lost_row(*stream, true);
  }
  scanner_.last_line([this](const Line& line) { timeline_.see_last_line(line); });
  timeline_.finish(timeline);
  return doubts_.finish();
}

void LogMetrics::read_plain_results() {
  const auto rule = std::ranges::find(catalogue_.rules, "dimensions.", &LineRule::dimensions_below);
  if (rule == catalogue_.rules.end()) return;
  Doubts skipped;
  for (const ResultLine& result : read_result_file(file_, recorder_.options()).keeping(skipped)) {
    const std::string text = json_on_one_line(result.text);
    parse(*rule, {.text = text, .number = result.line}, result.as_xlml);
  }
  for (Doubt& doubt : skipped) doubts_.add(std::move(doubt));
}

void LogMetrics::read_json_rows(Input& input) {
  JsonSplitter splitter(0, [&](std::string_view object, int64_t number) {
    const std::string text = json_on_one_line(object);
    for (const LineRule& rule : catalogue_.rules) {
      if (takes_json_rows(rule, catalogue_)) apply(rule, {.text = text, .whole = text, .number = number});
    }
  });
  read_objects(input, splitter);
}

void LogMetrics::read_document(const LogFormat& format, Input& input) {
  JsonSplitter splitter(1, [&](std::string_view object, int64_t number) {
    const Line line{.text = object, .whole = object, .number = number};
    for (const LineRule& rule : catalogue_.rules) {
      if (&catalogue_.formats[rule.format] == &format) apply(rule, line);
    }
  });
  read_objects(input, splitter);
}

void LogMetrics::read_objects(Input& input, JsonSplitter& splitter) {
  for (auto bytes = input.next(); !bytes.empty(); bytes = input.next()) splitter.feed(bytes);
  if (!input.problem().empty()) doubts_.add(doubt_of_input(file_, input));
  if (const int64_t line = splitter.finish()) {
    doubts_.add(doubt_at(DoubtKind::unread_line, file_.name, line, "damaged or cut off; the other records were read",
                         {.anything = true}));
  }
}

void LogMetrics::on_line(const Line& line) {
  if (timeline_.seeks_first_stamp()) {
    timeline_.see_early_line(line);
    scanner_.follow(1);
  }
  candidates_.clear();
  for (const size_t index : catalogue_.rules_for_any_line) candidates_.push_back(index);
  bool may_hold_a_guess = false;
  bool may_tell_of_reruns = false;
  bool may_tell_of_an_event = false;
  for (const uint32_t literal : line.literals) {
    if (literal < catalogue_.rule_of_literal.size()) {
      candidates_.push_back(catalogue_.rule_of_literal[literal]);
      continue;
    }
    const OtherLiteral other = catalogue_.other_literal(literal);
    if (other == OtherLiteral::mark) take_mark(line);
    may_tell_of_an_event |= other == OtherLiteral::event;
    may_tell_of_reruns |= other == OtherLiteral::rerun;
    may_hold_a_guess |= other == OtherLiteral::guess;
  }
  // A shell that echoes its commands may quote a step's line.
  if (part_ == Part::setup || line.text.starts_with("+ ") || line.text.starts_with("++ ")) return;
  if (candidates_.size() > 1) {
    std::ranges::sort(candidates_);
    candidates_.erase(std::unique(candidates_.begin(), candidates_.end()), candidates_.end());
  }
  if (may_tell_of_an_event) timeline_.read_event(line);
  if (json_rule_ != nullptr) check_json_line(line);
  line_is_known_ = false;
  for (const size_t index : candidates_) {
    const LineRule& rule = catalogue_.rules[index];
    if (catalogue_.formats[rule.format].document.empty()) apply(rule, line);
  }
  if (line.number <= follow_until_) continue_blocks(line);
  if (json_rule_ != nullptr) scanner_.follow(1);
  if (may_hold_a_guess && guessing_) guess_at(line);
  if (!guessing_ && (may_hold_a_guess || evaluations_.finding())) watch_evaluation(line);
  if (may_tell_of_reruns) reruns_.read(line.text);
}

void LogMetrics::guess_at(const Line& line) {
  guessing_ = guesses_.are_wanted();
  // Searching for "loss" slows down a log in which each line has one.
  if (!guessing_) scanner_.search_with(*catalogue_.filter);
  if (guessing_ && !line_is_known_) guesser_.read(line);
}

void LogMetrics::watch_evaluation(const Line& line) {
  if (!is_worth_guessing_at_) return;
  evaluations_.read(line, file_);
  // The search may be for known lines only.
  if (evaluations_.finding()) scanner_.follow(1);
}

// In a file of JSON lines, a line may be cut off before the text by which its rule would know it.
void LogMetrics::check_json_line(const Line& line) {
  if (!line.text.starts_with("{\"") || match_position(*json_rule_, line.text) != std::string_view::npos) return;
  if (line.piece || walk_json(line.text, [](const JsonScalar&) {})) return;
  parsed_.clear();
  parse_json_line(*json_rule_, line.text, [](std::string_view, bool) { return std::nullopt; }, parsed_);
  checks_.doubt_line(*json_rule_, line, streams_.of(line.prefix, json_rule_->format), line.cut ? "cut off" : "damaged");
}

// A workload that prints another job's log does not go back to `setup`.
void LogMetrics::take_mark(const Line& line) {
  if (line.text == protocol::kSetupMark && part_ == Part::unmarked && !rows_.any()) part_ = Part::setup;
  if (line.text.ends_with(protocol::kRunMark)) part_ = Part::run;
}

void LogMetrics::continue_blocks(const Line& line) {
  scanner_.follow(1);
  // A summary's labels may be those of another format's step lines too.
  const bool is_step_line = std::ranges::any_of(candidates_, [&](size_t index) {
    return catalogue_.rules[index].syntax == Syntax::labels && catalogue_.rules[index].following == 0;
  });
  std::vector<Stream>& streams = streams_.of(line.prefix);
  // By index, since parsing may add a stream.
  for (size_t i = 0; i < streams.size(); ++i) {
    const LineRule* rule = streams[i].following;
    if (rule != nullptr && line.number <= streams[i].follow_until && !is_step_line) parse(*rule, line, line.text);
  }
}

void LogMetrics::apply(const LineRule& rule, const Line& line) {
  const size_t start = match_position(rule, line.text);
  if (start == std::string_view::npos) return;
  if (rule.syntax == Syntax::bar) {
    if (const auto bar = parse_bar(line.text)) rows_.see_bar(*bar, streams_.of(line.prefix, rule.format));
  } else if (rule.following > 0) {
    begin_block(rule, line);
  } else if (rule.syntax == Syntax::json && line.text.starts_with('{') && holds_several_objects(line.text)) {
    JsonSplitter splitter(0, [&](std::string_view object, int64_t) {
      if (match_position(rule, object) != std::string_view::npos) parse(rule, line, object);
    });
    splitter.feed(line.text);
    if (splitter.finish() != 0) checks_.doubt_line(rule, line, streams_.of(line.prefix, rule.format), "damaged");
  } else {
    parse(rule, line, line.text.substr(start));
  }
}

void LogMetrics::begin_block(const LineRule& rule, const Line& line) {
  Stream& stream = streams_.of(line.prefix, rule.format);
  checks_.doubt_lost_row(stream, true);
  stream.following = &rule;
  stream.follow_until = line.number + rule.following;
  follow_until_ = std::max(follow_until_, stream.follow_until);
  stream.table_is_new = rule.syntax == Syntax::table;
  if (stream.table_is_new) stream.table = ColumnLayout(rule, line.text);
}

void LogMetrics::parse(const LineRule& rule, const Line& line, std::string_view text) {
  parsed_.clear();
  if (rule.syntax == Syntax::json) return parse_json(rule, line, text);
  if (rule.syntax == Syntax::table) return parse_table_row(rule, line);
  if (rule.syntax == Syntax::labels) {
    std::string_view own_text = text;
    for (text = labels_.parse(rule, text, parsed_); !text.empty(); text = labels_.parse(rule, text, parsed_)) {
      emit(rule, line);
      parsed_.clear();
      own_text = text;
    }
    note_missing_value(rule, own_text, catalogue_.loss, parsed_);
    emit(rule, line);
  } else if (parse_pattern(rule, text, parsed_)) {
    emit(rule, line);
  } else if (line.whole.size() != text.size() && parse_pattern(rule, line.whole, parsed_)) {
    // The pattern was written with what looks like a prefix in it.
    emit(rule, {.text = line.whole, .number = line.number, .cut = line.cut});
  }
}

void LogMetrics::parse_json(const LineRule& rule, const Line& line, std::string_view text) {
  const auto lookup = [this](std::string_view name, bool if_asked_for) -> std::optional<MetricId> {
    if (if_asked_for && !is_asked_for(name, recorder_.options())) return std::nullopt;
    if (const auto found = metric_ids_.find(name); found != metric_ids_.end()) return found->second;
    if (metric_ids_.size() == kMostCachedNames) metric_ids_.clear();
    return metric_ids_[std::string(name)] = recorder_.metric_id(name);
  };
  parse_json_line(rule, text, lookup, parsed_);
  parsed_.broken |= line.piece;
  if (!parsed_.process || !line.prefix.process.empty()) return emit(rule, line);
  const std::string process = fmt::format("rank{}", *parsed_.process);
  Line labelled = line;
  labelled.prefix.process = process;
  emit(rule, labelled);
}

void LogMetrics::parse_table_row(const LineRule& rule, const Line& line) {
  Stream& stream = streams_.of(line.prefix, rule.format);
  const bool is_row = stream.table.parse_row(line, parsed_);
  checks_.doubt_lost_row(stream, false);
  if (!is_row) return;
  // Any number of other lines may come before the next row.
  stream.follow_until = line.number + rule.following;
  follow_until_ = std::max(follow_until_, stream.follow_until);
  emit(rule, line);
}

void LogMetrics::emit(const LineRule& rule, const Line& line) {
  line_is_known_ |= !rule.has_metrics;
  if (parsed_.wrong > 0) checks_.doubt_wrong_results(rule, line);
  const bool suspect =
      parsed_.broken && (line.cut || line.piece || rule.syntax == Syntax::pattern || json_rule_ == &rule);
  if (!parsed_.step && parsed_.readings.empty() && parsed_.valueless.empty() && rule.has_metrics && !suspect) {
    if (rule.dimensions_below && !parsed_.dimensions.empty() && !parsed_.broken) checks_.doubt_empty_result(line);
    return;
  }
  if (!rows_.add(rule, line, streams_.of(line.prefix, rule.format))) {
    // It has a doubt already.
    line_is_known_ |= std::ranges::any_of(parsed_.readings, [&](const Reading& reading) {
      return reading.metric == catalogue_.loss && !std::isfinite(reading.value);
    });
    return;
  }
  const LogFormat& format = catalogue_.formats[rule.format];
  if (format.file && rule.syntax == Syntax::json && format.document.empty() &&
      (file_.role == FileRole::output || line.number == 1) && line.text.starts_with('{'))
    json_rule_ = &rule;
  if (!guessing_ || !guesses_.are_wanted()) return;
  for (const Reading& reading : parsed_.readings) {
    const std::string name = recorder_.name_of(reading.metric);
    line_is_known_ |= contains(name, "loss");
    if (name == "loss") guesses_.note_known_loss();
  }
}

}  // namespace shakedown::evidence
