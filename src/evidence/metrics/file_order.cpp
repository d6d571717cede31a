#include "evidence/metrics/file_order.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <tuple>

#include "base/text.h"

namespace shakedown::evidence {
namespace {

// The current file's name, and how many rotations ago this part was: train.log.2.gz, or train.log-20260101.
std::pair<std::string_view, int64_t> rotation_of(std::string_view name) {
  for (const std::string_view ending : {".gz", ".zst"}) {
    if (name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  const size_t end = name.find_last_not_of("0123456789-_.") + 1;
  const std::string_view suffix = name.substr(end);
  if (suffix.size() < 2 || (suffix[0] != '.' && !name.substr(0, end).ends_with(".log"))) return {name, 0};
  // Dates are in order already.
  return {name.substr(0, end), suffix.size() <= 5 ? parse_int(suffix.substr(1)).value_or(1) : 1};
}

struct NameWords {
  bool train = false;
  bool evaluation = false;
  bool test = false;
};

NameWords words_of_name(const std::string& name) {
  std::string text = lower(name);
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
  NameWords found;
  for (const std::string_view word : split(text, ' ')) {
    found.train |= word == "train" || word == "training";
    found.evaluation |= means_evaluation(word) || word == "evaluate";
    found.test |= word == "test" || word == "dev";
  }
  return found;
}

}  // namespace

std::vector<std::vector<const FoundFile*>> group_by_host(const std::vector<const FoundFile*>& files) {
  std::map<std::pair<std::optional<int>, std::optional<int>>, std::vector<const FoundFile*>> by_host;
  std::map<std::string_view, size_t> places;
  std::map<const FoundFile*, std::tuple<size_t, int64_t, size_t>> keys;
  for (const FoundFile* file : files) {
    by_host[{file->host, rank_in_name(file->name)}].push_back(file);
    const auto [current, age] = rotation_of(file->name);
    keys.emplace(file, std::tuple(places.try_emplace(current, places.size()).first->second, -age, keys.size()));
  }
  std::vector<std::vector<const FoundFile*>> groups;
  groups.reserve(by_host.size());
  for (auto& [host, group] : by_host) {
    std::ranges::sort(group, {}, [&](const FoundFile* file) { return keys.at(file); });
    groups.push_back(std::move(group));
  }
  return groups;
}

bool means_evaluation(std::string_view word) {
  return word == "val" || word == "valid" || word == "validation" || word == "eval" || word == "evals" ||
         word == "evaluation";
}

std::optional<int> rank_in_name(const std::string& name) {
  static const RE2 kDevice(R"((?i)(?:^|[^a-z])(?:gpu|device|tpu|chip)[-_]?(\d{1,4})\.\w+$)", RE2::Latin1);
  int rank = 0;
  return RE2::PartialMatch(name, kDevice, &rank) ? rank : host_in_name(name);
}

std::map<const FoundFile*, EvaluationSign> evaluation_signs(const std::vector<const FoundFile*>& files,
                                                            bool logs_have_steps) {
  const bool training_elsewhere =
      logs_have_steps || std::ranges::any_of(files, [](const FoundFile* file) {
        const NameWords own = words_of_name(fs::path(file->name).filename());
        return own.train && !own.evaluation && is_named_as_evidence(file->name) && !file->name.ends_with(".json");
      });
  std::map<const FoundFile*, EvaluationSign> signs;
  for (const FoundFile* file : files) {
    const NameWords own = words_of_name(fs::path(file->name).filename());
    // A path that the user typed may lead through any folder.
    const NameWords above = words_of_name(file->named ? "" : fs::path(file->name).parent_path());
    const bool may_be = own.train ? own.evaluation && !logs_have_steps
                                  : own.evaluation || own.test || (above.evaluation && !above.train);
    signs.emplace(file, training_elsewhere && may_be   ? EvaluationSign::beside_a_training
                        : own.evaluation && !own.train ? EvaluationSign::alone
                                                       : EvaluationSign::none);
  }
  return signs;
}

}  // namespace shakedown::evidence
