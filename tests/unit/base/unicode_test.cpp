#include "base/unicode.h"

#include <gtest/gtest.h>

#include "base/escape.h"
#include "base/yaml.h"

namespace shakedown {
namespace {

std::string utf16_bytes(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    for (const bool high : {big_endian, !big_endian}) bytes += static_cast<char>(high ? unit >> 8 : unit & 0xFF);
  }
  return bytes;
}

TEST(DecodeText, ReadsUnicodeWithOrWithoutAMark) {
  for (const Legacy legacy : {Legacy::unchanged, Legacy::latin1}) {
    // ICU's own best guess for this is Latin-1.
    const std::string english = "the state of the station and the rest of the test é\n";
    EXPECT_EQ(decode_text(english, legacy), english);
    EXPECT_EQ(decode_text("\uFEFF" + english, legacy), english);
    EXPECT_EQ(decode_text("", legacy), "");
    for (const bool big_endian : {false, true}) {
      EXPECT_EQ(decode_text(utf16_bytes(u"\uFEFF日付,é😀\r\n", big_endian), legacy), "日付,é😀\r\n");
      EXPECT_EQ(decode_text(utf16_bytes(u"day\té😀\r\n1\t2", big_endian), legacy), "day\té😀\r\n1\t2");
      EXPECT_EQ(decode_text(utf16_bytes(u"a\n1\n", big_endian), legacy), "a\n1\n");
      EXPECT_EQ(decode_text(utf16_bytes(u"\uFEFF", big_endian), legacy), "");
    }
  }
}

TEST(DecodeText, ReadsUtf32AsPipDoes) {
  const std::u32string_view text = U"\uFEFFjax==0.7.1 # é\n";
  EXPECT_EQ(decode_text({reinterpret_cast<const char*>(text.data()), 4 * text.size()}), "jax==0.7.1 # é\n");
}

TEST(DecodeText, ReadsLatin1WhereverItsFirstLetterIs) {
  // ICU's own best guess for this is UTF-16.
  EXPECT_EQ(decode_text("Datum;Gr\xF6\xDF"
                        "e\n1.1.2026;5\n",
                        Legacy::latin1),
            "Datum;Größe\n1.1.2026;5\n");
  const std::string start(20'000, '1');
  EXPECT_EQ(decode_text(start + "\xB5s", Legacy::latin1), start + "µs");
  EXPECT_EQ(decode_text(start + "µs", Legacy::latin1), start + "µs");
}

TEST(DecodeText, LeavesDamagedLogsAndBinaryFilesAlone) {
  using namespace std::string_literals;
  for (const std::string& bytes : {"KeyError: '\xff\xfe'\n"s, "abc\0 loss=1, and more of it\n"s, "+/v8 text"s,
                                   std::string(5000, '\0') + "two\n", "\x18\0\0\0\0\0\0\0\xa3\x7f\x4b\x22\t"s}) {
    EXPECT_EQ(decode_text(bytes), bytes);
    EXPECT_FALSE(TextDecoder(bytes).changes_bytes());
  }
}

TEST(DecodeText, GivesTheSameWhereverAStreamIsCut) {
  const std::string bytes = utf16_bytes(u"\uFEFFa😀é漢\xDC00z", false);
  for (size_t size = 1; size < bytes.size(); ++size) {
    TextDecoder decoder(bytes.substr(0, 4));
    std::string text(decoder.decode(std::string_view(bytes).substr(0, 4)));
    for (size_t at = 4; at < bytes.size(); at += size) text += decoder.decode(std::string_view(bytes).substr(at, size));
    EXPECT_EQ(text, "a😀é漢\uFFFDz") << size;
  }
}

TEST(DecodeText, IsWhatYamlReadsThrough) {
  const yaml::Node root = yaml::parse(utf16_bytes(u"\uFEFFrun: é\n  b\n", false), "f.yaml");
  EXPECT_EQ(root.at("run").folded_lines(), (std::vector<std::string>{"run: é", "  b"}));
}

TEST(WithoutMarks, TakesOutNothingElse) {
  EXPECT_EQ(without_marks("\uFEFF\uFEFF\"\uFEFFa\",+/v8,１\u200D\n\uFEFFb"), "\"a\",+/v8,１\u200D\nb");
}

TEST(DisplayWidth, CountsColumns) {
  EXPECT_EQ(display_width("\x1b[31mé\x1b[0m ✓"), 3U);
  EXPECT_EQ(display_width("漢字"), 4U);
  EXPECT_EQ(display_width("e\u0301"), 1U);
}

}  // namespace
}  // namespace shakedown
