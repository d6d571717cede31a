#include "evidence/log/reader.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/process.h"
#include "evidence/log/loose_json.h"
#include "support/support.h"

namespace shakedown::evidence {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class LogFiles : public ::testing::Test {
 protected:
  void put(const std::string& name, std::string_view bytes = "") {
    make_folders((folder_.path() / name).parent_path());
    write_file(folder_.path() / name, bytes);
  }

  std::vector<std::string> lines_of(std::string_view bytes) {
    put("a.log", bytes);
    std::vector<std::string> lines;
    const LiteralFilter everything({}, {.every_line = true});
    LineScanner scanner(everything, [&](const Line& line) {
      lines.push_back(fmt::format("{}|{}|{}", line.number, line.prefix.machine, line.text));
    });
    Input input(folder_.path() / "a.log");
    read_log({.path = folder_.path() / "a.log", .name = "a.log", .named = true}, input, scanner).warning_in(warnings_);
    return lines;
  }

  std::vector<std::string> found() {
    std::vector<std::string> names;
    for (const FoundFile& file : find_files(std::vector{folder_.path().string()}).warning_in(warnings_)) {
      names.push_back(fmt::format("{} {} {}", file.name, file.host.value_or(-1), "lor"[static_cast<int>(file.role)]));
    }
    return names;
  }

  static std::string gzipped(const std::string& text) { return run_program({{"gzip"}}, {.input = text}).out; }

  TempFolder folder_;
  std::vector<std::string> warnings_;
};

TEST_F(LogFiles, ReadsEveryMemberOfAGzipFile) {
  EXPECT_THAT(lines_of(gzipped("one\n") + gzipped("two\n") + std::string(9, '\0')), ElementsAre("1||one", "2||two"));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(LogFiles, ReadsTheStartOfACutOffGzipFileAndSaysSo) {
  std::string text;
  for (int i = 0; i < 50000; ++i) text += fmt::format("line {}\n", i);
  const std::string packed = gzipped(text);
  EXPECT_EQ(lines_of(packed).size(), 50000U);
  EXPECT_GT(lines_of(packed.substr(0, packed.size() / 2)).size(), 20000U);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("a.log is cut off after")));
}

TEST_F(LogFiles, ReadsZstd) {
  // One frame with one raw block of four bytes.
  const std::string frame("\x28\xB5\x2F\xFD\x20\x04\x21\x00\x00one\n", 13);
  EXPECT_THAT(lines_of(frame + frame), ElementsAre("1||one", "2||one"));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(LogFiles, ReadsUtf16InBothOrdersWithOrWithoutAMark) {
  for (const bool big_endian : {false, true}) {
    for (const std::u16string_view text : {u"\uFEFFsome loss é😀\r\n", u"some loss é😀\r\n"}) {
      std::string bytes;
      for (const char16_t unit : text) {
        for (const bool high : {big_endian, !big_endian}) bytes += static_cast<char>(high ? unit >> 8 : unit & 0xFF);
      }
      EXPECT_THAT(lines_of(bytes), ElementsAre("1||some loss é😀"));
    }
  }
}

TEST_F(LogFiles, ReadsLongCompressedUtf16) {
  std::string bytes = "\xFF\xFE";
  for (int i = 0; i < 40000; ++i) bytes.append("a\0\x3D\xD8\x00\xDE\n\0", 8);
  const auto lines = lines_of(gzipped(bytes));
  ASSERT_EQ(lines.size(), 40000U);
  for (size_t i = 0; i < lines.size(); ++i) ASSERT_EQ(lines[i], fmt::format("{}||a😀", i + 1));
}

TEST_F(LogFiles, DropsTheMarksOfJoinedFilesAndKeepsOtherBytes) {
  EXPECT_THAT(lines_of("\uFEFFone\n\uFEFFtwo \xE4\n+/v8 é\njob\tstep\t\uFEFF2026-01-05T10:00:00.2Z four\n"),
              ElementsAre("1||one", "2||two \xE4", "3||+/v8 é", "4||four"));
}

TEST_F(LogFiles, NamesTheLineOfAHole) {
  EXPECT_THAT(lines_of("one\n" + std::string(5000, '\0') + "two\n"), ElementsAre("1||one", "2||two"));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("a.log:2: binary data")));
}

TEST_F(LogFiles, OrdersAnExportByTimeAndReadsPastADamagedEntry) {
  EXPECT_THAT(lines_of(R"({"textPayload": "c\nd", "timestamp": "2026-03-09T08:00:01.5Z"}
{"textPayload": "lost
{"jsonPayload": {"message": "b \u00e9"}, "timestamp": "2026-03-09T08:00:01Z", "resource": {"labels": {"pod_name": "p"}}}
{"jsonPayload": {"loss": 1}, "timestamp": "2026-03-08T23:00:00Z"}
)"),
              ElementsAre("4||{\"loss\": 1}", "3|p|b é", "1||c", "1||d"));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("a.log:2: this entry is damaged")));
}

TEST_F(LogFiles, OrdersAnExportThatOutgrowsMemory) {
  std::string text;
  for (int i = 599; i >= 0; --i) {
    text += fmt::format(R"({{"textPayload": "{} {}", "timestamp": "2026-03-09T08:00:00.{:03}Z"}})", i,
                        std::string(8000, 'x'), i) +
            "\n";
  }
  const auto lines = lines_of(text);
  ASSERT_EQ(lines.size(), 600U);
  for (int i = 0; i < 600; ++i) ASSERT_EQ(lines[i], fmt::format("{}||{} {}", 600 - i, i, std::string(8000, 'x')));
}

TEST_F(LogFiles, TakesTheLastAttemptOfAJobFolder) {
  for (const char* name : {"job.json", "attempt-9/host-0.log", "attempt-10/host-10.log", "attempt-10/host-2.log",
                           "attempt-10/host-2.result.json", "attempt-10/host-2/rank7.log", "shared/m.txt"}) {
    put(name);
  }
  EXPECT_THAT(found(),
              ElementsAre("attempt-10/host-2.log 2 l", "attempt-10/host-2.result.json 2 r",
                          "attempt-10/host-2/rank7.log 2 o", "attempt-10/host-10.log 10 l", "shared/m.txt -1 o"));
}

TEST_F(LogFiles, PassesOverCheckpointsPipesAndLinkLoops) {
  for (const char* name : {"worker_1/stderr", "ckpt/5/_CHECKPOINT_METADATA", "ckpt/5/d/abc", "w.safetensors"})
    put(name);
  ASSERT_EQ(::mkfifo((folder_.path() / "pipe.log").c_str(), 0600), 0);
  fs::create_directory_symlink("..", folder_.path() / "worker_1/up");
  fs::create_symlink("self", folder_.path() / "self");
  EXPECT_THAT(found(), ElementsAre("worker_1/stderr 1 l"));
}

TEST_F(LogFiles, RejectsAMissingPath) {
  EXPECT_THROW(find_files(std::vector{(folder_.path() / "no").string()}).warning_in(warnings_), InputError);
}

TEST(LooseJson, ReadsWhatPythonPrints) {
  std::vector<std::string> seen;
  const auto note = [&](const JsonScalar& scalar) { seen.push_back(fmt::format("{}={}", scalar.path, scalar.text)); };
  EXPECT_TRUE(walk_json(R"({'a': NaN, "b": {"c": [1, "x\"y"]}, 'd': tensor(2, x=1)} rest)", note));
  EXPECT_THAT(seen, ElementsAre("a=NaN", "b.c[]=1", "b.c[]=x\\\"y", "d=tensor(2, x=1)"));
  EXPECT_FALSE(walk_json(R"({"a": 1.2)", note));
  EXPECT_EQ(seen.size(), 4U);
}

}  // namespace
}  // namespace shakedown::evidence
