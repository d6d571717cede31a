#include "suite/keys/gating.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/failure.h"

namespace shakedown::suite {
namespace {

// "3%" or 0.03. A bare 3 is surely meant as 3%, and would allow nearly anything.
double read_share(const Field& field) {
  const std::string_view text = field.node.is_scalar() ? trim(field.node.text()) : "";
  const bool is_percent = text.ends_with('%');
  const double number = parse_double(trim(text.substr(0, text.size() - (is_percent ? 1 : 0)))).value_or(-1);
  if (!std::isfinite(number) || number < 0 || (!is_percent && number >= 1))
    field.must_be("a share, such as 3% or 0.03");
  return is_percent ? number / 100 : number;
}

void read_allowance(const yaml::Entry& entry, Allowances& allowances) {
  const Field field(entry);
  const std::string& name = entry.name();
  if (name == "hlo") allowances.hlo_must_be_same = field.one_of({"same", "equivalent", "report"}) == "same";
  if (entry.value.is_scalar() && entry.value.text() == "report") allowances.reported.insert(name);
  if (name == "hlo" || allowances.reported.contains(name)) return;

  const bool is_compared_by_value = name == "loss" || name == "arrays";
  const std::string key = is_compared_by_value ? "tolerance" : "max_change";
  if (!entry.value.is_map() || entry.value.entries().empty())
    field.must_be(is_compared_by_value ? "{tolerance: 1e-3} or report" : "{max_change: 3%} or report");
  for (const yaml::Entry& bound : entry.value.entries()) {
    if (bound.name() != key) reject_key(bound.key, field.what + " of \"compare\"", {key});
    const double share = read_share(Field(bound));
    if (is_compared_by_value) {
      (name == "loss" ? allowances.loss_tolerance : allowances.array_tolerance) = share;
    } else {
      allowances.max_change[name] = share;
    }
  }
}

constexpr Key<CaseSlowdown> kSlowdownKeys[] = {
    {"by", [](const Field& field, CaseSlowdown& allowed) { allowed.share = read_share(field); }},
    {"at_least", [](const Field& field, CaseSlowdown& allowed) { allowed.seconds = to_seconds(field.duration()); }},
};

}  // namespace

void read_slower_cases(const Field& field, JobSpec& job) {
  if (field.node.is_map()) read_keys(kSlowdownKeys, field.node, field.what, job.checks.case_slowdown.emplace());
  if (!field.node.is_map() || !field.node.find("by") || !field.node.find("at_least"))
    field.must_be("a map such as {by: 20%, at_least: 15s}");
}

void read_compare(const Field& field, JobSpec& job) {
  Allowances& allowances = job.checks.compare.emplace();
  for (const yaml::Entry& entry : field.node.entries(field.what)) read_allowance(entry, allowances);
}

void read_golden(const Field& field, JobSpec& job) {
  const std::string& file = field.text();
  if (file.starts_with('/') || std::ranges::count(split(file, '/'), "..") > 0)
    field.must_be("a file within the suite's folder, such as golden/train.json");
  job.checks.golden = file;
}

void read_paths(const Field& field, JobSpec& job) {
  job.paths = field.texts();
  if (std::ranges::any_of(job.paths,
                          [](const std::string& glob) { return glob.starts_with('/') || glob.starts_with('!'); }))
    field.node.reject("\"paths\" takes globs from the suite's folder, such as src/models/**, with no / or ! in front");
}

void read_may_fail(const Field& field, JobSpec& job) {
  // What the infrastructure does is no result of a job.
  const std::vector<std::string> causes = names_from(Cause::abi_mismatch, Cause::timeout);
  for (const yaml::Node& cause : items_of(field.node, field.what)) {
    const std::string& word = cause.text("each item of " + field.what);
    if (std::ranges::count(causes, word) == 0)
      cause.reject(in_quotes(word) + " is no cause that a test may fail with" + suggest(word, causes));
    job.checks.may_fail.push_back(word);
  }
}

}  // namespace shakedown::suite
