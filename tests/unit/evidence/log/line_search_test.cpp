#include "evidence/log/line_search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

namespace shakedown::evidence {
namespace {

TEST(LineSearch, FindsWhatTryingEachLineFindsHoweverTheLogIsCut) {
  constexpr auto kWords = std::to_array<std::string_view>({"saved", "SAVED", "step", "12", "é", "\xff", "local", "a"});
  const std::vector<std::vector<std::string>> entries = {{"saved step"},      {"(?i)saved.*local"}, {"local$", "^step"},
                                                         {"step (12|local)"}, {"é step"},           {"a|saved"}};
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same logs every time
  for (const auto& entry : entries) {
    const std::vector<LazyPattern> patterns(entry.begin(), entry.end());
    std::string log;
    std::vector<int64_t> wanted;
    for (int64_t number = 1; number <= 3000; ++number) {
      std::string line(kWords.at(random() % kWords.size()));
      while (random() % 4 != 0) line.append(" ").append(kWords.at(random() % kWords.size()));
      if (std::ranges::all_of(patterns, [&](const LazyPattern& pattern) { return pattern.found_in(line); }))
        wanted.push_back(number);
      log.append(line).append("\n");
    }
    const LineSearch search({entry});
    std::vector<int64_t> found;
    auto scanner = search.scanner([&](size_t, const Line& line) { found.push_back(line.number); }, [](const Line&) {});
    for (std::string_view rest = log; !rest.empty();) {
      const std::string_view piece = rest.substr(0, 1 + random() % 200);
      scanner.feed(piece);
      rest.remove_prefix(piece.size());
    }
    scanner.finish();
    EXPECT_FALSE(wanted.empty()) << entry[0];
    EXPECT_EQ(found, wanted) << entry[0];
  }
}

}  // namespace
}  // namespace shakedown::evidence
