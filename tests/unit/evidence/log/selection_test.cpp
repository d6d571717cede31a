// The file selection as both of its users see it: the walk that finds what is judged, and the choice of what is
// fetched.
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "evidence/log/discovery.h"
#include "model/file_selection.h"
#include "support/support.h"

namespace shakedown::evidence {
namespace {

using FileNames = std::vector<std::string>;

FileNames judged_among(const FileNames& names, const FileSelection& selection, JobFolder from) {
  const TempFolder folder;
  for (const std::string& name : names) {
    make_folders((folder.path() / name).parent_path());
    append_file(folder.path() / name, "");
  }
  FileNames warnings;
  FileNames judged;
  for (const FoundFile& file : walk_folder(folder.path(), selection, warnings, from)) judged.push_back(file.name);
  EXPECT_THAT(warnings, ::testing::IsEmpty());
  return judged;
}

TEST(FileSelection, DecidesWhatIsJudgedAndWhatIsFetched) {
  enum class Fate { stays, fetched, judged };
  using enum Fate;
  struct Case {
    FileNames files;  // the first is the one in question
    FileSelection selection;
    Fate in_output;
    Fate in_shared;
  };
  const std::vector<Case> cases = {
      {{"a/b/junit.xml"}, {}, judged, judged},
      {{"a/b/junit.xml"}, {.include = {"*.xml"}}, judged, judged},
      {{"a/b/junit.xml"}, {.include = {"*.png"}}, stays, stays},
      {{"a/b/junit.xml"}, {.include = {"a//"}}, judged, judged},
      {{"ab/junit.xml"}, {.include = {"a"}}, stays, stays},
      {{"a/b/junit.xml"}, {.include = {"b"}}, stays, stays},
      {{"a/results/junit.xml"}, {.include = {"**/results"}}, judged, judged},
      {{"results/junit.xml"}, {.include = {"**/results"}}, judged, judged},
      {{"results/junit.xml"}, {.exclude = {"**/results"}}, stays, stays},
      {{"a/junit.xml"}, {.include = {"*.xml"}, .exclude = {"a/"}}, stays, stays},
      {{"plot.png"}, {}, fetched, fetched},
      {{".cache/train.log"}, {}, fetched, fetched},
      {{"module_0001.jit_f.txt"}, {}, fetched, fetched},
      {{"module_a1.txt"}, {}, judged, judged},
      {{"weights.npz"}, {}, fetched, stays},
      {{"weights.npz"}, {.include = {"*.npz"}}, fetched, fetched},
      {{"events.out.tfevents.1.node.example.pt"}, {}, judged, judged},
      {{"5.orbax-checkpoint-tmp-1/d/abc"}, {}, fetched, stays},
      {{"5/ocdbt.process_0/d/abc"}, {}, fetched, stays},
      {{"5/d/abc", "5/_CHECKPOINT_METADATA"}, {}, fetched, stays},
      {{"5/d/abc", "5/manifest.ocdbt"}, {}, fetched, stays},
      {{"5/0.0", "5/.zarray"}, {}, fetched, stays},
      {{"5/c/0", "5/zarr.json"}, {}, fetched, stays},
      {{"env/LICENSE", "env/pyvenv.cfg"}, {}, fetched, stays},
      {{"5/abc", "5/.metadata"}, {.include = {"5"}}, fetched, fetched},
      {{"5/abc", "5/.metadata"}, {.exclude = {"*.metadata"}}, judged, stays},
      {{"5/junit.xml", "5/.metadata"}, {.include = {"*.xml"}}, judged, judged},
      {{"50/junit.xml", "5/.metadata"}, {}, judged, judged},
      {{"junit.xml", ".metadata"}, {}, judged, judged},
      {{"5/junit.xml", "5/.metadata/notes"}, {}, judged, judged},
  };
  for (const Case& one : cases) {
    SCOPED_TRACE(::testing::PrintToString(std::tie(one.files, one.selection.include, one.selection.exclude)));
    for (const auto& [from, fate] : {std::pair(JobFolder::output, one.in_output), {JobFolder::shared, one.in_shared}}) {
      EXPECT_EQ(std::ranges::count(judged_among(one.files, one.selection, from), one.files[0]), fate == judged);
      EXPECT_EQ(std::ranges::count(choose_files(one.files, one.selection, from), one.files[0]), fate != stays);
    }
  }
}

TEST(FileSelection, SaysWhyAFileIsLeftOut) {
  const FileSelection selection{.include = {"a"}, .exclude = {"*.log"}};
  EXPECT_EQ(why_file_is_left_out("a/x.log", selection), LeftOut::excluded);
  EXPECT_EQ(why_file_is_left_out("b/x.xml", selection), LeftOut::not_included);
  EXPECT_EQ(why_file_is_left_out("a/x.pt", selection), LeftOut::checkpoint);
  EXPECT_EQ(why_file_is_left_out("a/x.py", selection), LeftOut::by_product);
  EXPECT_EQ(why_file_is_left_out("a/x.xml", selection), std::nullopt);
}

TEST(FileSelection, FetchesNoNameThatAHostGivesAsAbsolute) {
  EXPECT_THAT(choose_files({"", "/x.log", "x.log"}, {}, JobFolder::output), ::testing::ElementsAre("x.log"));
}

TEST(FileSelection, ALocalAndARemoteJobAreJudgedOnTheSameFiles) {
  const auto some_of = [](int most, const FileNames& words) {
    return *rc::gen::container<FileNames>(*rc::gen::resize(100, rc::gen::inRange(0, most + 1)),
                                          rc::gen::elementOf(words));
  };
  const FileNames folders = {
      "a/", "a/", "results/", "results/", ".cache/", "ocdbt.process_0/", "5.orbax-checkpoint-tmp/"};
  const FileNames leaves = {"junit.xml", "m.json", "x.log", "w.pt", "tfevents.pt", "p.png", ".metadata", "zarr.json"};
  const FileNames globs = {"*", "a", "a/", "a/*", "**/results", "*/results", "*.xml", "*.json", "**/.metadata", "*.pt"};
  const auto same_files = [&] {
    std::set<std::string> unique;
    for (const std::string& leaf : some_of(16, leaves)) {
      std::string name;
      for (const std::string& folder : some_of(2, folders)) name += folder;
      unique.insert(name + leaf);
    }
    const FileNames names(unique.begin(), unique.end());
    const FileSelection selection{some_of(2, globs), some_of(1, globs)};
    for (const JobFolder from : {JobFolder::output, JobFolder::shared}) {
      const FileNames remote = judged_among(choose_files(names, selection, from), selection, from);
      RC_ASSERT(remote == judged_among(names, selection, from));
    }
  };
  testing::check_property(same_files, 60);
}

}  // namespace
}  // namespace shakedown::evidence
