#include "stack/python/requirements_file.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace shakedown::stack {
namespace {

using ::testing::ElementsAre;

std::string parts_of_line(std::string_view text) {
  const RequirementLine line = parse_requirements(text).at(0);
  return fmt::format("{}|{}|{}|{}|{}|{}|{}", line.option, line.name, line.extras, line.target, line.ref,
                     line.subdirectory, line.marker);
}

TEST(RequirementsFile, TakesALineApart) {
  EXPECT_EQ(parts_of_line("jax>=0.7  # why"), "|||jax>=0.7|||");
  EXPECT_EQ(parts_of_line("k[cuda] @ ./k ; os_name == 'posix'"), "|k|[cuda]|./k|||; os_name == 'posix'");
  EXPECT_EQ(parts_of_line("-e '.[test]'"), "||[test]|.|||");
  EXPECT_EQ(parts_of_line("a @ git+ssh://git@host/r.git@fix/x#subdirectory=s&egg=a"),
            "|a||ssh://git@host/r.git|fix/x|s|");
  for (const char* text : {"-r a b.txt", "-ra b.txt", "--requirement=\"a b.txt\"", "--requirement \\\r\n a b.txt"})
    EXPECT_EQ(parts_of_line(text), "--requirement|||a b.txt|||") << text;
}

TEST(RequirementsFile, KeepsHashesAndNotesWithTheirLine) {
  const auto lines =
      parse_requirements("# top\na==1 \\\n  --hash=sha256:1 \\\n  --hash md5:2\n  # from x\n\nb --hash\n");
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_EQ(lines[0].text, "a==1");
  EXPECT_THAT(lines[0].hashes, ElementsAre("sha256:1", "md5:2"));
  EXPECT_THAT(lines[0].notes, ElementsAre("# from x"));
  EXPECT_THAT(lines[1].hashes, ElementsAre(" --hash"));
}

TEST(RequirementsFile, ReadsWhatPowerShellWrites) {
  EXPECT_EQ(parse_requirements(std::string_view("\xFF\xFE.\0/\0\xE9\0\r\0\n\0", 12)).at(0).target, "./é");
}

}  // namespace
}  // namespace shakedown::stack
