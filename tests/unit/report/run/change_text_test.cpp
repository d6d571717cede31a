#include <gmock/gmock.h>

#include "report/run/wording.h"

namespace shakedown::report {
namespace {

TEST(ChangeText, ShowsWhereTwoLongValuesPart) {
  std::string flags;
  for (int i = 0; i < 40; ++i) flags += "--flag_" + std::to_string(i) + "=true ";
  const auto text = [](const std::string& before, const std::string& after) {
    return change_text({.kind = ChangeKind::env, .name = "F", .before = before, .after = after});
  };
  EXPECT_EQ(text(flags + "--last=1", flags + "--last=2"),
            "env F: …--flag_38=true --flag_39=true --last=1 → …--flag_38=true --flag_39=true --last=2");
  EXPECT_THAT(text("a " + flags, "b " + flags), ::testing::StartsWith("env F: a --flag_0=true"));
  EXPECT_EQ(text("one two", "one three"), "env F: one two → one three");
}

TEST(ChangeText, SaysInWordsWhatBecameOfAProgram) {
  EXPECT_EQ(change_text({ChangeKind::hlo, "step", "a.txt", "b.txt"}), "hlo step: the compiled program is different");
  EXPECT_EQ(change_text({ChangeKind::hlo, "step", {}, "b.txt"}), "hlo step: a new program is compiled");
  EXPECT_EQ(change_text({ChangeKind::hlo, "step", "a.txt", {}}), "hlo step: this program is no longer compiled");
}

}  // namespace
}  // namespace shakedown::report
