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

namespace shakedown::evidence {
namespace {

// A longer one is a measurement, even in quotes.
constexpr size_t kLongestRoundNumber = 8;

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
    const bool is_number = (!scalar.quoted || scalar.text.size() > kLongestRoundNumber) &&
                           leading_number(scalar.text).length == scalar.text.size();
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

// A size or a rate of requests is a round number, like some measurements. The first of them that tell rows apart are
// dimensions.
void tell_apart_by_numbers(std::vector<ResultObject>& objects, const MetricOptions& options) {
  if (objects.empty()) return;
  for (const Dimension& candidate : std::vector(objects.front().numbers)) {
    const size_t before = distinct_rows(objects, options);
    if (before == objects.size()) return;
    const auto field_in = [&](ResultObject& object) {
      return std::ranges::find(object.numbers, candidate.name, &Dimension::name);
    };
    const auto is_round = [&](ResultObject& object) {
      const auto field = field_in(object);
      return field != object.numbers.end() && object.numbers.size() > 1 &&
             (parse_int(field->value) || field->value.size() <= 4);
    };
    if (is_asked_for(candidate.name, options) || !std::ranges::all_of(objects, is_round)) continue;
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
      R"((?i)(?:^|[^a-z])results?(?:[^a-z/][^/]*)?\.jsonl?(?:\.gz|\.zst)?$|(?:^|/)results?/[^/]*\.json$)", RE2::Latin1);
  // These hold a line for each example of a data set.
  static const RE2 kExamples(R"((?i)(?:sample|prediction|generation|example)s[^/]*$)", RE2::Latin1);
  return file.role != FileRole::record && RE2::PartialMatch(file.name, kName) &&
         !RE2::PartialMatch(file.name, kExamples);
}

Read<std::vector<ResultLine>> read_result_file(const FoundFile& file, const MetricOptions& options) {
  std::vector<ResultObject> objects;
  JsonSplitter splitter(0, [&](std::string_view outer, int64_t line) {
    const ResultObject whole = result_object(outer, line, options);
    const size_t before = objects.size();
    // The rows may be a list in it, as in {"model": "a", "results": [{...}, {...}]}.
    JsonSplitter(1, [&](std::string_view inner, int64_t offset) {
      if (trim(outer.substr(0, inner.data() - outer.data())).ends_with(':')) return;
      objects.push_back(result_object(inner, line + offset - 1, options));
    }).feed(outer);
    if (!whole.numbers.empty() || objects.size() == before) objects.push_back(whole);
  });
  Input input(file.path, file.start);
  for (auto bytes = input.next(); !bytes.empty(); bytes = input.next()) splitter.feed(bytes);
  Doubts doubts;
  if (const int64_t line = splitter.finish()) {
    doubts.push_back(doubt_at(DoubtKind::unread_line, file.name, line,
                              "damaged, cut off or too large; the other results were read", stakes_of_bounds(options)));
  }
  // An object with no number is a row that failed only if it begins as a row with numbers does.
  std::set<std::string> first_keys;
  for (const ResultObject& object : objects) {
    if (!object.numbers.empty() && !object.texts.empty()) first_keys.insert(object.texts[0].name);
  }
  std::erase_if(objects, [&](const ResultObject& object) {
    return object.numbers.empty() && (object.texts.empty() || !first_keys.contains(object.texts[0].name));
  });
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
