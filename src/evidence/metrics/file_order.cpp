#include "evidence/metrics/file_order.h"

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

}  // namespace

std::vector<std::vector<const FoundFile*>> group_by_host(const std::vector<const FoundFile*>& files) {
  std::map<std::pair<std::optional<int>, std::optional<int>>, std::vector<const FoundFile*>> by_host;
  std::map<std::string_view, size_t> places;
  std::map<const FoundFile*, std::tuple<size_t, int64_t, size_t>> keys;
  for (const FoundFile* file : files) {
    by_host[{file->host, host_in_name(file->name)}].push_back(file);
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

bool is_named_as_evaluation(const FoundFile& file) {
  const fs::path name = file.name;
  // The file's own name says more than its folder's.
  for (const fs::path& part : {name.filename(), name.parent_path().filename()}) {
    std::string text = lower(part.native());
    std::ranges::replace_if(text, [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
    const auto words = split(text, ' ');
    if (std::ranges::count(words, "train") + std::ranges::count(words, "training") > 0) return false;
    if (std::ranges::any_of(words, means_evaluation)) return true;
  }
  return false;
}

}  // namespace shakedown::evidence
