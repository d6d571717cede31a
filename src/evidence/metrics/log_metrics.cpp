#include "evidence/metrics/log_metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "evidence/log/export.h"
#include "evidence/log/loose_json.h"
#include "evidence/log/reader.h"
#include "evidence/metrics/file_order.h"
#include "evidence/metrics/result_file.h"
#include "protocol/marks.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kMostLabels = 20'000;
constexpr size_t kMostCachedNames = 10'000;
// A line of metrics may have thousands of values.
constexpr size_t kLongestMetricLine = size_t{16} << 20;

// Where the rule's text starts in the line, if the rule applies to it.
size_t match_position(const LineRule& rule, std::string_view text) {
  const auto held = [&](const std::string& word) { return contains(text, word); };
  if (!std::ranges::all_of(rule.needs, held) || std::ranges::any_of(rule.unless, held)) return std::string_view::npos;
  if (rule.syntax == Syntax::pattern) return 0;
  for (const std::string& word : rule.match) {
    if (const size_t at = text.find(word); at != std::string_view::npos) return rule.from_match ? at : 0;
  }
  return std::string_view::npos;
}

// Spaced as Python's json.dumps spaces a line, which is what the rules' texts expect.
std::string json_on_one_line(std::string_view object) {
  std::string line;
  bool in_string = false;
  bool escaped = false;
  for (const char c : object) {
    if (in_string) {
      in_string = escaped || c != '"';
      escaped = !escaped && c == '\\';
      line += c;
    } else if (c != ' ' && c != '\t' && c != '\r' && c != '\n') {
      in_string = c == '"';
      line += c;
      if (c == ':' || c == ',') line += ' ';
    }
  }
  return line;
}

// As when two processes write to one file.
bool holds_several_objects(std::string_view text) { return contains(text, "}{") || contains(text, "} {"); }

bool takes_json_rows(const LineRule& rule, const FormatCatalogue& catalogue) {
  return rule.syntax == Syntax::json && catalogue.formats[rule.format].document.empty();
}

// Whether JSON lines were saved as one array, or with indentation. A log may start with other JSON, such as settings.
bool holds_json_rows(std::string_view head, const FormatCatalogue& catalogue) {
  head = trim(head);
  const bool is_array = head.starts_with('[') && trim(head.substr(1)).starts_with('{');
  if (!is_array && !head.starts_with("{\n") && !head.starts_with("{\r")) return false;
  std::string first;
  JsonSplitter(0, [&](std::string_view object, int64_t) {
    if (first.empty()) first = json_on_one_line(object);
  }).feed(head);
  // Settings and summaries are indented objects too.
  if (!is_array && !first.starts_with(R"({"metrics": {)") && !contains(first, R"("dimensions": {)")) return false;
  return !is_log_export(head) && std::ranges::any_of(catalogue.rules, [&](const LineRule& rule) {
    return takes_json_rows(rule, catalogue) && catalogue.formats[rule.format].file &&
           match_position(rule, first) != std::string_view::npos;
  });
}

}  // namespace

LogMetrics::LogMetrics(const FormatCatalogue& catalogue, RowRecorder& recorder, RowBatch& batch, FoundFile file,
                       size_t order, EvaluationSign evaluation)
    : catalogue_(catalogue),
      recorder_(recorder),
      batch_(batch),
      file_(std::move(file)),
      order_(order),
      scanner_(
          *catalogue.filter, [this](const Line& line) { on_line(line); }, kLongestMetricLine),
      evaluation_(evaluation) {}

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
    if (is_text && !file_id_ && skipped.empty() && is_named_as_results(file_)) read_plain_results();
    for (Doubt& doubt : skipped) doubts_.add(std::move(doubt));
  }
}

Doubts LogMetrics::finish() {
  scanner_.finish();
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
  candidates_.clear();
  for (const size_t index : catalogue_.rules_for_any_line) candidates_.push_back(index);
  for (const uint32_t literal : line.literals) {
    if (literal < catalogue_.rule_of_literal.size()) {
      candidates_.push_back(catalogue_.rule_of_literal[literal]);
    } else {
      take_mark(line);
    }
  }
  // A shell that echoes its commands may quote a step's line.
  if (part_ == Part::setup || line.text.starts_with("+ ") || line.text.starts_with("++ ")) return;
  if (candidates_.size() > 1) {
    std::ranges::sort(candidates_);
    candidates_.erase(std::unique(candidates_.begin(), candidates_.end()), candidates_.end());
  }
  if (json_rule_ != nullptr) check_json_line(line);
  for (const size_t index : candidates_) {
    const LineRule& rule = catalogue_.rules[index];
    if (catalogue_.formats[rule.format].document.empty()) apply(rule, line);
  }
  if (line.number <= follow_until_) continue_blocks(line);
  if (json_rule_ != nullptr) scanner_.follow(1);
}

// In a file of JSON lines, a line may be cut off before the text by which its rule would know it.
void LogMetrics::check_json_line(const Line& line) {
  if (!line.text.starts_with("{\"") || match_position(*json_rule_, line.text) != std::string_view::npos) return;
  if (line.piece || walk_json(line.text, [](const JsonScalar&) {})) return;
  parsed_.clear();
  parse_json_line(*json_rule_, line.text, [](std::string_view, bool) { return std::nullopt; }, parsed_);
  doubt_line(*json_rule_, line, stream_of(line, json_rule_->format), line.cut ? "cut off" : "damaged");
}

// A workload that prints another job's log does not go back to `setup`.
void LogMetrics::take_mark(const Line& line) {
  if (line.text == protocol::kSetupMark && part_ == Part::unmarked && !file_id_) part_ = Part::setup;
  if (line.text.ends_with(protocol::kRunMark)) part_ = Part::run;
}

void LogMetrics::continue_blocks(const Line& line) {
  scanner_.follow(1);
  // A summary's labels may be those of another format's step lines too.
  const bool is_step_line = std::ranges::any_of(candidates_, [&](size_t index) {
    return catalogue_.rules[index].syntax == Syntax::labels && catalogue_.rules[index].following == 0;
  });
  Streams& streams = streams_of(line.prefix);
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
    if (const auto count = parse_bar(line.text)) stream_of(line, rule.format).bar = count;
  } else if (rule.following > 0) {
    Stream& stream = stream_of(line, rule.format);
    stream.following = &rule;
    stream.follow_until = line.number + rule.following;
    follow_until_ = std::max(follow_until_, stream.follow_until);
    stream.table_is_new = rule.syntax == Syntax::table;
    if (stream.table_is_new) stream.table = ColumnLayout(rule, line.text);
  } else if (rule.syntax == Syntax::json && line.text.starts_with('{') && holds_several_objects(line.text)) {
    JsonSplitter splitter(0, [&](std::string_view object, int64_t) {
      if (match_position(rule, object) != std::string_view::npos) parse(rule, line, object);
    });
    splitter.feed(line.text);
    if (splitter.finish() != 0) doubt_line(rule, line, stream_of(line, rule.format), "damaged");
  } else {
    parse(rule, line, line.text.substr(start));
  }
}

void LogMetrics::parse(const LineRule& rule, const Line& line, std::string_view text) {
  parsed_.clear();
  if (rule.syntax == Syntax::labels) {
    std::string_view own_text = text;
    for (text = labels_.parse(rule, text, parsed_); !text.empty(); text = labels_.parse(rule, text, parsed_)) {
      emit(rule, line);
      parsed_.clear();
      own_text = text;
    }
    note_missing_value(rule, own_text, catalogue_.loss, parsed_);
  } else if (rule.syntax == Syntax::json) {
    const auto lookup = [this](std::string_view name, bool if_asked_for) -> std::optional<MetricId> {
      if (if_asked_for && !is_asked_for(name, recorder_.options())) return std::nullopt;
      if (const auto found = metric_ids_.find(name); found != metric_ids_.end()) return found->second;
      if (metric_ids_.size() == kMostCachedNames) metric_ids_.clear();
      return metric_ids_[std::string(name)] = recorder_.metric_id(name);
    };
    parse_json_line(rule, text, lookup, parsed_);
    parsed_.broken |= line.piece;
    if (parsed_.process && line.prefix.process.empty()) {
      const std::string process = fmt::format("rank{}", *parsed_.process);
      Line labelled = line;
      labelled.prefix.process = process;
      return emit(rule, labelled);
    }
  } else if (rule.syntax == Syntax::table) {
    if (!stream_of(line, rule.format).table.parse_row(text, line.cut, parsed_) && !(line.cut && parsed_.broken)) return;
  } else if (!parse_pattern(rule, text, parsed_)) {
    // The pattern may have been written with what looks like a prefix in it.
    if (line.whole.size() == text.size() || !parse_pattern(rule, line.whole, parsed_)) return;
    emit(rule, {.text = line.whole, .number = line.number, .cut = line.cut});
    return;
  }
  emit(rule, line);
}

bool LogMetrics::is_cut_short(const LineRule& rule, const Stream& stream) const {
  if (rule.syntax != Syntax::labels || rule.summary || stream.last_rule != &rule) return false;
  const auto finite = [](const Reading& reading) { return std::isfinite(reading.value); };
  if (!std::ranges::all_of(parsed_.readings, finite)) return false;
  return parsed_.readings.size() < stream.last_readings ||
         (parsed_.open_ended && parsed_.decimals < stream.last_decimals);
}

// Doubts a line that is not.
bool LogMetrics::is_sound(const LineRule& rule, const Line& line, const Stream& stream) {
  const bool lacking = parsed_.valueless.empty() && ((rule.required && !parsed_.has(*rule.required)) ||
                                                     (rule.has_metrics && parsed_.readings.empty()));
  const bool torn = lacking && stream.last_rule == &rule && parsed_.readings.size() < stream.last_readings &&
                    (!parsed_.readings.empty() || rule.syntax == Syntax::labels);
  if (line.piece && parsed_.broken) {
    doubt_line(rule, line, stream, "longer than " + format_bytes(kLongestMetricLine));
  } else if (line.cut && (parsed_.broken || lacking || is_cut_short(rule, stream))) {
    doubt_line(rule, line, stream, "cut off");
  } else if (parsed_.broken || torn) {
    doubt_line(rule, line, stream, "damaged");
  } else {
    return true;
  }
  return false;
}

void LogMetrics::doubt_line(const LineRule& rule, const Line& line, const Stream& stream, std::string_view problem) {
  Stakes stakes{.anything = rule.keep_below.has_value()};
  for (const FormatField& field : rule.fields) {
    if (field.use == FormatField::Use::metric) stakes.metrics.push_back(catalogue_.metrics[field.metric].name);
  }
  // It may only quote the step that was just logged.
  if (parsed_.readings.empty() && parsed_.step && parsed_.step == stream.last_step && !line.cut) stakes = {};
  Doubt doubt = doubt_at(DoubtKind::unread_line, file_.name, line.number,
                         fmt::format("this line is {}, and was left out", problem), std::move(stakes));
  // Settings that a program prints may look like a damaged row.
  const bool may_be_no_row = rule.syntax == Syntax::json && stream.rows == 0 && !parsed_.step && !line.cut &&
                             !line.piece && !(rule.dimensions_below && line.text.starts_with("{\""));
  may_be_no_row ? doubts_.add_if_stream_has_rows(std::move(doubt), stream.id)
                : doubts_.add_lost_line(std::move(doubt), {stream.id, parsed_.step});
}

void LogMetrics::doubt_values(const LineRule& rule, const Line& line, const Stream& stream) {
  const bool is_result = catalogue_.formats[stream.format].axis == Axis::run || !parsed_.dimensions.empty();
  const auto doubt = [&](MetricId metric, std::string_view problem, bool lasting) {
    const std::string name = recorder_.name_of(metric);
    // A table's row for an evaluation has no loss, and follows the training's row for the same step.
    const bool was_given = name == "loss" && parsed_.step && parsed_.step == stream.last_step;
    // A result file's "loss" is a summary or a setting, and not the training's.
    const bool of_no_check = was_given || (name == "loss" && is_result && !recorder_.options().expect.contains(name));
    Doubt found = doubt_at(DoubtKind::unread_value, file_.name, line.number, fmt::format("{} {}", name, problem),
                           of_no_check ? Stakes() : Stakes{.metrics = {name}});
    if (rule.syntax == Syntax::json && !is_result && !parsed_.step && stream.rows == 0) {
      found.stakes = {};
      return doubts_.add_if_stream_has_rows(std::move(found), stream.id);
    }
    doubts_.add_bad_value(std::move(found), stream.id, metric,
                          lasting || is_result || (name == "loss" && stream.rows > 0));
  };
  for (const MetricId metric : parsed_.valueless) doubt(metric, "is not a number here", false);
  for (const MetricId metric : parsed_.clipped)
    doubt(metric, "is read from only a part of the number here; let its pattern take all of it", true);
}

void LogMetrics::doubt_stepless_loss(const Line& line, const Stream& stream, double loss) {
  const auto bound = recorder_.options().expect.find("loss");
  const bool too_high =
      stream.rows > 0 && bound != recorder_.options().expect.end() && bound->second.is_broken_by(loss);
  if (std::isfinite(loss) && !too_high) return;
  doubts_.add(doubt_at(DoubtKind::unread_line, file_.name, line.number,
                       fmt::format("this line has no step, and was left out, but its loss is {}", format_number(loss)),
                       std::isfinite(loss) ? Stakes() : Stakes{.metrics = {"loss"}}));
}

void LogMetrics::doubt_empty_result(const Line& line) {
  Stakes stakes = stakes_of_bounds(recorder_.options());
  std::erase(stakes.metrics, "loss");
  doubts_.add(
      doubt_at(DoubtKind::unread_value, file_.name, line.number, "this result has no value", std::move(stakes)));
}

// An evaluation's JSON lines look like a training's. A framework's own step lines are a training's, unless that is
// plainly in another file.
bool LogMetrics::evaluates(const LineRule& rule) const {
  const LogFormat& format = catalogue_.formats[rule.format];
  if (evaluation_ == EvaluationSign::none || !format.document.empty()) return false;
  if (evaluation_ == EvaluationSign::beside_a_training && format.axis == Axis::step) return true;
  // An evaluation's results keep their names, but for a loss beside the training's.
  if (format.axis == Axis::run) return evaluation_ == EvaluationSign::beside_a_training && parsed_.has(catalogue_.loss);
  return format.file && std::ranges::count(rule.fields, "loss", &FormatField::label) > 0;
}

void LogMetrics::name_result_row(const LineRule& rule) {
  const bool by_size = catalogue_.formats[rule.format].axis == Axis::size && parsed_.step;
  if (by_size) parsed_.dimensions.push_back({"size", std::to_string(*parsed_.step)});
  if (parsed_.dimensions.empty()) return;
  const bool is_curve = (parsed_.step && !by_size) ||
                        (rule.syntax == Syntax::pattern && contains(catalogue_.formats[rule.format].name, "loss"));
  const std::string row = row_suffix(parsed_.dimensions, is_curve, recorder_.options());
  if (!row.empty()) recorder_.add_result_row(row, parsed_.readings);
}

void LogMetrics::emit(const LineRule& rule, const Line& line) {
  const bool suspect =
      parsed_.broken && (line.cut || line.piece || rule.syntax == Syntax::pattern || json_rule_ == &rule);
  if (!parsed_.step && parsed_.readings.empty() && parsed_.valueless.empty() && rule.has_metrics && !suspect) {
    if (rule.dimensions_below && !parsed_.dimensions.empty() && !parsed_.broken) doubt_empty_result(line);
    return;
  }
  Stream& stream = stream_of(line, rule.format);
  if (!is_sound(rule, line, stream)) return;
  const LogFormat& format = catalogue_.formats[rule.format];
  if (!parsed_.step && rule.without_step == WithoutStep::bar) parsed_.step = stream.bar;
  const auto loss = std::ranges::find(parsed_.readings, catalogue_.loss, &Reading::metric);
  const bool bad_loss = loss != parsed_.readings.end() && !std::isfinite(loss->value);
  if (!parsed_.step && (rule.without_step == WithoutStep::ignore || !rule.has_metrics)) {
    if (loss != parsed_.readings.end()) doubt_stepless_loss(line, stream, loss->value);
    return;
  }
  if (!parsed_.valueless.empty() || !parsed_.clipped.empty()) doubt_values(rule, line, stream);
  const bool lacks_required = rule.required && rule.syntax == Syntax::json && !parsed_.has(*rule.required);
  if ((rule.has_metrics && parsed_.readings.empty()) || lacks_required) return;
  if (doubts_.awaits_rows()) doubts_.on_row({stream.id, parsed_.step}, line.number, parsed_.readings);
  stream.last_rule = &rule;
  stream.last_step = parsed_.step;
  stream.last_readings = parsed_.readings.size();
  stream.last_decimals = parsed_.decimals;
  if (format.file && rule.syntax == Syntax::json && format.document.empty() &&
      (file_.role == FileRole::output || line.number == 1) && line.text.starts_with('{'))
    json_rule_ = &rule;

  const bool of_evaluation = evaluates(rule);
  if (of_evaluation) {
    parsed_.non_finite |= bad_loss;
    recorder_.move_to_evaluation(parsed_.readings);
  }
  name_result_row(rule);
  const WriterId writer = writer_of(stream, line);
  Row& row = batch_.add(parsed_.readings, line.text);
  row.writer = writer;
  row.file = *file_id_;
  row.line = line.number;
  row.non_finite = parsed_.non_finite;
  row.counted = !parsed_.step;
  row.step = parsed_.step.value_or(stream.rows);
  if (rule.summary) {
    row.kind = Row::Kind::summary;
  } else {
    ++stream.rows;
    if (std::exchange(stream.table_is_new, false)) row.kind = Row::Kind::first_of_table;
    if (format.axis == Axis::step && !of_evaluation)
      row.reach = std::min(format.reach, row.counted ? Reach::guessed : Reach::known);
  }
}

WriterId LogMetrics::writer_of(Stream& stream, const Line& line) {
  if (stream.writer) return *stream.writer;
  if (!file_id_) file_id_ = recorder_.add_file(file_.name);
  const LogFormat& format = catalogue_.formats[stream.format];
  const Prefix& prefix = line.prefix;
  const bool both = !prefix.machine.empty() && !prefix.process.empty();
  stream.writer =
      recorder_.add_writer({.source = format.file || file_.role != FileRole::log ? RowSource::file : RowSource::log,
                            .host = file_.host ? file_.host : prefix.host(),
                            .label = fmt::format("{}{}{}", prefix.machine, both ? " " : "", prefix.process),
                            .order = order_,
                            .axis = format.axis,
                            .first_step = format.first_step,
                            .rank = rank_in_name(file_.name),
                            .kind = 2 * stream.format + (file_.role == FileRole::log ? 0 : 1),
                            .exact = format.file,
                            .evaluation = evaluation_ != EvaluationSign::none});
  return *stream.writer;
}

LogMetrics::Streams& LogMetrics::streams_of(const Prefix& prefix) {
  if (prefix.machine.empty() && prefix.process.empty()) return unlabelled_;
  label_.assign(prefix.machine).append(1, ' ').append(prefix.process);
  if (const auto found = labelled_.find(label_); found != labelled_.end()) return found->second;
  return labelled_.size() < kMostLabels ? labelled_[label_] : unlabelled_;
}

LogMetrics::Stream& LogMetrics::stream_of(const Line& line, size_t format) {
  Streams& streams = streams_of(line.prefix);
  const auto found = std::ranges::find(streams, format, &Stream::format);
  return found != streams.end() ? *found : streams.emplace_back(Stream{.format = format, .id = ++streams_});
}

}  // namespace shakedown::evidence
