#include "report/run/log_excerpt.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "support/support.h"

namespace shakedown::report {
namespace {

LogExcerpt excerpt_of(std::string_view text, const std::set<int64_t>& cited, size_t budget) {
  const TempFolder folder;
  write_file(folder.path() / "log", text);
  return read_log_excerpt(folder.path(), "log", cited, budget).value();
}

TEST(LogExcerpt, HoldsASmallLogWhole) {
  const LogExcerpt excerpt = excerpt_of("a\n\nc", {3, 9}, 1000);
  ASSERT_EQ(excerpt.lines.size(), 3);
  EXPECT_EQ(excerpt.lines[2].text, "c");
  EXPECT_EQ(excerpt.lines[2].number, 3);
  EXPECT_TRUE(excerpt.lines[2].cited && !excerpt.lines[0].cited);
  EXPECT_TRUE(excerpt_of("", {1}, 1000).lines.empty());
}

TEST(LogExcerpt, HoldsTheEndsAndTheEvidenceOfALargeOne) {
  std::string text;
  for (int i = 1; i <= 100'000; ++i) text += fmt::format("line {}\n", i);
  const LogExcerpt excerpt = excerpt_of(text, {60'000}, 10'000);
  EXPECT_LT(excerpt.lines.size(), 300);
  std::set<int64_t> numbers;
  for (const ExcerptLine& line : excerpt.lines) {
    EXPECT_EQ(line.text, fmt::format("line {}", line.number));
    EXPECT_EQ(line.bytes_skipped > 0, line.number > 1 && !numbers.contains(line.number - 1));
    numbers.insert(line.number);
  }
  for (const int64_t number : {1, 59'990, 60'000, 60'010, 100'000}) EXPECT_TRUE(numbers.contains(number)) << number;
}

TEST(LogExcerpt, StaysSmallWithNoNewlineOrNothingElse) {
  const LogExcerpt one_line = excerpt_of("start" + std::string(3'000'000, 'x') + "end", {1}, 10'000);
  ASSERT_EQ(one_line.lines.size(), 2);
  EXPECT_TRUE(one_line.lines[0].text.starts_with("start") && one_line.lines[1].text.ends_with("end"));
  EXPECT_LT(one_line.lines[0].text.size() + one_line.lines[1].text.size(), 5000);
  EXPECT_EQ(std::ranges::count(one_line.lines, true, &ExcerptLine::cited), 1);
  EXPECT_LT(excerpt_of(std::string(9000, '\n'), {}, 10'000).lines.size(), 400);
}

TEST(LogExcerpt, NumbersEveryLineRightlyAndAccountsForEveryByte) {
  testing::check_property([](const std::vector<uint8_t>& lengths, uint8_t cited, uint16_t budget) {
    std::string text;
    for (size_t i = 0; i < lengths.size(); ++i) text += fmt::format("{} {}\n", i + 1, std::string(lengths[i] * 7, 'x'));
    size_t bytes = 0;
    bool found = false;
    for (const ExcerptLine& line : excerpt_of(text, {cited % 50 + 1}, budget).lines) {
      RC_ASSERT(line.text.starts_with(fmt::format("{} ", line.number)));
      bytes += line.bytes_skipped + line.text.size() + 1;
      found = found || line.cited;
    }
    RC_ASSERT(bytes == text.size());
    RC_ASSERT(found == (cited % 50U < lengths.size()));
  });
}

TEST(LogExcerpt, ReadsOnlyPlainFiles) {
  const TempFolder folder;
  write_file(folder.path() / "private", "key");
  fs::create_symlink("private", folder.path() / "link");
  fs::create_directory_symlink(".", folder.path() / "linked");
  ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
  for (const char* name : {"link", "linked/private", "pipe", "missing", "."})
    EXPECT_FALSE(read_log_excerpt(folder.path(), name, {}, 99));
}

}  // namespace
}  // namespace shakedown::report
