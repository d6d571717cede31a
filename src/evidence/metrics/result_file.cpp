#include "evidence/metrics/result_file.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "evidence/log/input.h"
#include "evidence/log/loose_json.h"
#include "evidence/metrics/collector.h"
#include "evidence/metrics/dimensions.h"
#include "evidence/metrics/metric_table.h"
#include "evidence/metrics/number.h"
#include "model/metric_kinds.h"

namespace shakedown::evidence {
namespace {

struct ResultObject {
  int64_t line = 0;
  std::string text;
  std::vector<Dimension> numbers;
  std::vector<Dimension> texts;
};

ResultObject result_object(std::string_view text, int64_t line, const MetricOptions& options) {
  ResultObject object{line, std::string(text.substr(0, kLineOverlap))};
  walk_json(text, [&](const JsonScalar& scalar) {
    if (contains(scalar.path, "[]")) return;
    Dimension field{std::string(scalar.path), unescape_json(scalar.text)};
    const bool is_number = !scalar.quoted && leading_number(scalar.text).length == scalar.text.size();
    const bool is_metric = (is_number || is_asked_for(field.name, options)) && !is_named_by_suite(field.name, options);
    if (is_metric || scalar.text != "null") (is_metric ? object.numbers : object.texts).push_back(std::move(field));
  });
  return object;
}

size_t distinct_rows(const std::vector<ResultObject>& objects, const MetricOptions& options) {
  std::set<std::string> rows;
  for (const ResultObject& object : objects) rows.insert(row_suffix(object.texts, false, options));
  return rows.size();
}

// A size or a batch is a whole number, like some measurements. The first of them that tell rows apart are dimensions.
void tell_apart_by_numbers(std::vector<ResultObject>& objects, const MetricOptions& options) {
  if (objects.empty()) return;
  for (const Dimension& candidate : std::vector(objects.front().numbers)) {
    const size_t before = distinct_rows(objects, options);
    if (before == objects.size()) return;
    const auto field_in = [&](ResultObject& object) {
      return std::ranges::find(object.numbers, candidate.name, &Dimension::name);
    };
    const auto is_whole = [&](ResultObject& object) {
      return field_in(object) != object.numbers.end() && object.numbers.size() > 1 &&
             parse_int(field_in(object)->value);
    };
    if (is_asked_for(candidate.name, options) || !std::ranges::all_of(objects, is_whole)) continue;
    for (ResultObject& object : objects) object.texts.push_back(*field_in(object));
    const bool tells_apart = distinct_rows(objects, options) > before;
    for (ResultObject& object : objects)
      tells_apart ? void(object.numbers.erase(field_in(object))) : object.texts.pop_back();
  }
}

// A number goes in quotes, in which NaN is read too.
Json json_of_fields(const std::vector<Dimension>& fields) {
  Json json = Json::object();
  for (const Dimension& field : fields) json[field.name] = field.value;
  return json;
}

}  // namespace

bool is_named_as_results(const FoundFile& file) {
  static const RE2 kName(
      R"((?i)(?:^|[^a-z])results?(?:[^a-z/][^/]*)?\.jsonl?(?:\.gz|\.zst)?$|(?:^|/)results?/[^/]*\.jsonl?$)",
      RE2::Latin1);
  return file.role != FileRole::record && RE2::PartialMatch(file.name, kName);
}

Read<std::vector<ResultLine>> read_result_file(const FoundFile& file, const MetricOptions& options) {
  std::vector<ResultObject> objects;
  JsonSplitter splitter(0, [&](std::string_view outer, int64_t line) {
    const ResultObject whole = result_object(outer, line, options);
    if (!whole.numbers.empty()) objects.push_back(whole);
    // The rows may be a list in it, as in {"model": "a", "results": [{...}, {...}]}.
    JsonSplitter(1, [&](std::string_view inner, int64_t offset) {
      if (trim(outer.substr(0, inner.data() - outer.data())).ends_with(':')) return;
      ResultObject row = result_object(inner, line + offset - 1, options);
      if (!row.numbers.empty()) objects.push_back(std::move(row));
    }).feed(outer);
  });
  Input input(file.path, file.start);
  for (auto bytes = input.next(); !bytes.empty(); bytes = input.next()) splitter.feed(bytes);
  Doubts doubts;
  if (const int64_t line = splitter.finish()) {
    Stakes stakes;
    for (const auto& [key, bounds] : options.expect) stakes.metrics.emplace_back(metric_kind(key));
    doubts.push_back(doubt_at(DoubtKind::unread_line, file.name, line,
                              "damaged, cut off or too large; the other results were read", std::move(stakes)));
  }
  tell_apart_by_numbers(objects, options);
  std::vector<ResultLine> lines;
  lines.reserve(objects.size());
  for (ResultObject& object : objects) {
    const Json xlml = {{"metrics", json_of_fields(object.numbers)}, {"dimensions", json_of_fields(object.texts)}};
    lines.push_back({object.line, std::move(object.text), dump_json(xlml)});
  }
  return {std::move(lines), std::move(doubts)};
}

}  // namespace shakedown::evidence
