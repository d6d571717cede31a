#include "service/views/log_file.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <random>

#include "base/text.h"

namespace shakedown::service::views {
namespace {

class LogFileTest : public ::testing::Test {
 protected:
  LogFile log_of(std::string_view bytes, size_t window = LogFile::kWindowBytes) {
    write_file(folder_.path() / "log", bytes);
    return LogFile(open_file(folder_.path() / "log", O_RDONLY), window);
  }

  static std::vector<std::string> numbered_texts(const LogWindow& window) {
    std::vector<std::string> texts;
    texts.reserve(window.lines.size());
    for (const LogLine& line : window.lines)
      texts.push_back(std::to_string(line.place.number.value_or(0)) + " " + line.text);
    return texts;
  }

  TempFolder folder_;
};

using LogTexts = std::vector<std::string>;

TEST_F(LogFileTest, PagingEitherWayGivesEveryByteOnceWithItsLineNumber) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string bytes;
    LogTexts lines(random() % 30);
    for (std::string& line : lines) {
      // Some are longer than the window.
      for (size_t length = random() % 8 == 0 ? random() % 100 : random() % 6; length > 0; --length)
        line += static_cast<char>('a' + random() % 26);
      bytes += line + '\n';
    }
    const LogFile log = log_of(bytes, 32);
    LogTexts forwards(lines.size()), backwards(lines.size());
    for (LogWindow window = log.from({});; window = log.from(window.next)) {
      for (const LogLine& line : window.lines) forwards.at(*line.place.number - 1) += line.text;
      if (window.at_end) break;
    }
    for (LogWindow window = log.tail();; window = log.before(window.start)) {
      for (const LogLine& line : window.lines) backwards.at(*line.place.number - 1).insert(0, line.text);
      if (window.start.offset == 0) break;
    }
    ASSERT_EQ(forwards, lines);
    ASSERT_EQ(backwards, lines);
  }
}

TEST_F(LogFileTest, ALineWithNoEndIsShownAndThenComesAgain) {
  const LogWindow first = log_of("one\ntw").tail();
  EXPECT_EQ(numbered_texts(first), (LogTexts{"1 one", "2 tw"}));
  EXPECT_TRUE(first.at_end);
  EXPECT_EQ(numbered_texts(log_of("one\ntwo\n").from(first.next)), LogTexts{"2 two"});
}

TEST_F(LogFileTest, AWindowOfShortLinesIsCutAtAThousand) {
  const LogFile log = log_of(std::string(2500, '\n'));
  EXPECT_FALSE(log.from({}).at_end);
  EXPECT_EQ(log.from({}).next.number, 1001);
  EXPECT_EQ(log.tail().start.number, 1501);
  EXPECT_TRUE(log.tail().at_end);
}

TEST_F(LogFileTest, APlaceBeyondTheEndIsTheEnd) {
  const LogFile log = log_of("one\ntwo\n");
  EXPECT_EQ(log.find_line(2).offset, 4U);
  EXPECT_EQ(log.find_line(99).offset, 8U);
  EXPECT_EQ(log.from({99, 7}).next.number, 3);
  EXPECT_TRUE(LogFile(Fd()).search("a", {}).at_end);
  EXPECT_TRUE(LogFile(Fd()).tail().lines.empty());
}

TEST_F(LogFileTest, ControlCharactersAreDisarmed) {
  EXPECT_EQ(numbered_texts(log_of("\x1b[31mred\x1b[0m\r\n").tail()), LogTexts{"1 red"});
}

TEST_F(LogFileTest, ASearchGoesOnWhereItStopped) {
  std::string bytes;
  for (int line = 0; line < 300; ++line) bytes += "quiet\nan Error, error\n";
  const LogFile log = log_of(bytes);
  const LogWindow first = log.search("ERROR", {});
  const LogWindow second = log.search("ERROR", first.next);
  EXPECT_FALSE(first.at_end);
  EXPECT_TRUE(second.at_end);
  EXPECT_EQ(first.lines.size() + second.lines.size(), 300U);
  EXPECT_EQ(numbered_texts(second).front(), "402 an Error, error");
}

TEST_F(LogFileTest, ASearchFindsTheTextAsItIsShownInAnyCase) {
  const LogFile log = log_of("\xff\r\n\x1b[31mlink\x1b[0m down\nK İ ẞ\n\nОшибка: " + std::string(300, '.') + "\n");
  EXPECT_EQ(numbered_texts(log.search("LINK DOWN", {})), LogTexts{"2 link down"});
  EXPECT_EQ(numbered_texts(log.search("оШИБКА", {})), LogTexts{"5 Ошибка: " + std::string(198, '.') + "…"});
  EXPECT_TRUE(log.search("31m", {}).lines.empty());
}

TEST_F(LogFileTest, ASearchComesBackToALineWithNoEnd) {
  const LogWindow first = log_of("a hit\nhalf a h").search("hit", {});
  EXPECT_EQ(numbered_texts(log_of("a hit\nhalf a hit\n").search("hit", first.next)), LogTexts{"2 half a hit"});
}

TEST_F(LogFileTest, AMatchAcrossTwoBlocksOfAHugeLineIsFound) {
  for (size_t before = (256 << 10) - 7; before <= (256 << 10) + 1; ++before) {
    const LogWindow found = log_of(std::string(before, '.') + "needle" + std::string(999, '.')).search("needle", {});
    ASSERT_EQ(found.lines.size(), 1U) << before;
    EXPECT_TRUE(contains(found.lines[0].text, "needle"));
    EXPECT_LT(found.lines[0].text.size(), 500U);
  }
}

}  // namespace
}  // namespace shakedown::service::views
