#include "base/walk.h"

#include <gmock/gmock.h>

namespace shakedown {
namespace {

class Walking : public ::testing::Test {
 protected:
  Walking() {
    make_folders(root() / "b/deep");
    make_folders(root() / "empty");
    for (const char* name : {"c", "b/z", "b/deep/y"}) write_file(root() / name, "");
    fs::create_directory_symlink("b", root() / "a-link");
  }

  const fs::path& root() const { return folder_.path(); }

  static std::string names_in(FolderWalk walk, std::string_view skipped = "") {
    std::string names;
    while (walk.next()) {
      names += walk.name() + " ";
      if (walk.name() == skipped) walk.skip();
    }
    return names;
  }

 private:
  TempFolder folder_;
};

TEST_F(Walking, VisitsAFolderBeforeItsEntriesAndLinksLast) {
  EXPECT_EQ(names_in(FolderWalk(root())), "b b/deep b/deep/y b/z c empty a-link ");
}

TEST_F(Walking, NamesAreTheSameHoweverTheFolderIsWritten) {
  for (const char* written : {"b", "b/", "b//", "b/.", "empty/../b", "a-link"})
    EXPECT_EQ(names_in(FolderWalk(root() / written)), "deep deep/y z ") << written;
}

TEST_F(Walking, KeepsOutOfWhatIsSkipped) {
  EXPECT_EQ(names_in(FolderWalk(root()), "b"), "b c empty a-link ");
  EXPECT_EQ(names_in(FolderWalk(root() / "b"), "deep/y"), "deep deep/y z ");
}

TEST_F(Walking, FollowsLinksIfAskedButEntersNoFolderTwice) {
  fs::create_directory_symlink("..", root() / "b/up");
  fs::create_symlink("self", root() / "self");
  EXPECT_EQ(names_in(FolderWalk(root(), {.follow_links = true})), "b b/deep b/deep/y b/z b/up c empty a-link self ");
  EXPECT_EQ(names_in(FolderWalk(root(), {.follow_links = true}), "b"),
            "b c empty a-link a-link/deep a-link/deep/y a-link/z a-link/up self ");
}

TEST_F(Walking, AFolderThatCannotBeListedThrowsOrIsNoted) {
  EXPECT_THROW(FolderWalk(root() / "missing"), fs::filesystem_error);
  FolderWalk walk(root(), {.must_list = false});
  ASSERT_TRUE(walk.next());
  remove_tree(root() / "b");
  ASSERT_TRUE(walk.next());
  EXPECT_EQ(walk.name(), "c");
  EXPECT_THAT(walk.unlisted(),
              ::testing::ElementsAre(::testing::Pair(root() / "b", std::errc::no_such_file_or_directory)));
}

}  // namespace
}  // namespace shakedown
