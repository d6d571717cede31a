#include "evidence/log/line_search.h"

#include <algorithm>
#include <utility>

#include "protocol/marks.h"

namespace shakedown::evidence {
namespace {

constexpr std::string_view kRunnersVoice = "shakedown: ";
constexpr size_t kLongestSearchedLine = size_t{16} << 20;

std::vector<std::vector<LazyPattern>> as_patterns(const std::vector<std::vector<std::string>>& entries) {
  std::vector<std::vector<LazyPattern>> patterns;
  patterns.reserve(entries.size());
  for (const auto& entry : entries) patterns.emplace_back(entry.begin(), entry.end());
  return patterns;
}

// Texts of which every line that fits holds one; none if that cannot be told.
std::vector<std::string> telling_texts(const std::vector<LazyPattern>& entry) {
  const auto is_plain = [](const std::string& text) {
    return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  };
  for (const LazyPattern& pattern : entry) {
    auto texts = pattern.required_texts(3);
    if (!texts.empty() && std::ranges::all_of(texts, is_plain)) return texts;
  }
  return {};
}

LiteralFilter filter_of_entries(const std::vector<std::vector<LazyPattern>>& entries) {
  std::vector<std::string> literals = {std::string(kRunnersVoice)};
  bool every_line = false;
  for (const auto& entry : entries) {
    const auto texts = telling_texts(entry);
    every_line |= texts.empty() && !entry.empty();
    literals.insert(literals.end(), texts.begin(), texts.end());
  }
  std::ranges::sort(literals);
  literals.erase(std::ranges::unique(literals).begin(), literals.end());
  return {std::move(literals), {.ignore_case = true, .every_line = every_line}};
}

}  // namespace

LineSearch::LineSearch(const std::vector<std::vector<std::string>>& entries)
    : entries_(as_patterns(entries)), filter_(filter_of_entries(entries_)) {}

LineScanner LineSearch::scanner(std::function<void(size_t entry, const Line&)> found,
                                LineScanner::Handler other) const {
  const auto take = [this, found = std::move(found), other = std::move(other), in_setup = false,
                     last = std::vector<int64_t>(entries_.size())](const Line& line) mutable {
    if (line.whole.starts_with(protocol::kMarkStart)) in_setup = line.whole == protocol::kSetupMark;
    if (line.whole.starts_with(kRunnersVoice)) return other(line);
    if (in_setup) return;
    if (line.piece) other(line);
    // So `^` holds both before a prefix such as a rank's and after it.
    const auto is_held = [&](const LazyPattern& pattern) {
      return pattern.found_in(line.whole) || (line.text.size() != line.whole.size() && pattern.found_in(line.text));
    };
    for (size_t entry = 0; entry < entries_.size(); ++entry) {
      if (last[entry] == line.number || entries_[entry].empty() || !std::ranges::all_of(entries_[entry], is_held))
        continue;
      last[entry] = line.number;
      found(entry, line);
    }
  };
  return {filter_, take, kLongestSearchedLine};
}

}  // namespace shakedown::evidence
