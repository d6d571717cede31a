#include "protocol/letters.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>

#include "protocol/posix.h"

namespace shakedown::protocol {
namespace {

TEST(Letters, ComeInOrderAndOnlyWhole) {
  const std::string folder = testing::TempDir() + "letters-" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  for (const int number : {10, 9, 0}) ASSERT_TRUE(write_letter(folder, "s", number, "text " + std::to_string(number)));
  ASSERT_TRUE(replace_file(folder + "/0000000001.s.4.letter.7.tmp", "text"));
  const std::vector<Letter> letters = letters_in(folder);
  ASSERT_EQ(letters.size(), 3);
  EXPECT_EQ(take_letter(letters[0]), "text 0");
  EXPECT_EQ(take_letter(letters[1]), "text 9");
  std::filesystem::resize_file(letters[2].path, 2);
  EXPECT_EQ(take_letter(letters[2]), std::nullopt);
  EXPECT_EQ(letters_in(folder).size(), 1);
  std::filesystem::remove_all(folder);
}

TEST(Letters, APadHidesAndGivesBackButIsNeverUsedTwice) {
  const std::string sealed = under_pad("abc", "ff6201").value_or("");
  EXPECT_EQ(sealed, std::string("\x9e\0b", 3));
  EXPECT_EQ(under_pad(sealed, "ff6201"), "abc");
  EXPECT_EQ(under_pad("abcd", "ff6201"), std::nullopt);
}

}  // namespace
}  // namespace shakedown::protocol
