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

FileNames judged_among(const FileNames& names, const FileSelection& selection) {
  const TempFolder folder;
  for (const std::string& name : names) {
    make_folders((folder.path() / name).parent_path());
    append_file(folder.path() / name, "");
  }
  FileNames warnings;
  FileNames judged;
  for (const FoundFile& file : walk_folder(folder.path(), selection).warning_in(warnings)) judged.push_back(file.name);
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
      {{"a/b/junit.xml"}, {.include = {"*.png"}}, judged, judged},
      {{"a/b/plot.png"}, {.include = {"*.xml"}}, stays, stays},
      {{"a/b/plot.png"}, {.include = {"a//"}}, fetched, fetched},
      {{"a/b/plot.png"}, {.include = {"./a"}}, fetched, fetched},
      {{"a/notes.md"}, {.include = {"./a/*.md"}}, judged, judged},
      {{"a/notes.md"}, {.include = {"**"}}, fetched, fetched},
      {{".cache/hub/trainer_state.json"}, {}, stays, stays},
      {{"module_0001.log"}, {}, judged, judged},
      {{"ab/plot.png"}, {.include = {"a"}}, stays, stays},
      {{"a/b/plot.png"}, {.include = {"b"}}, stays, stays},
      {{"notes.md"}, {.include = {"b"}}, fetched, fetched},
      {{"a/junit.xml"}, {.exclude = {"./a"}}, stays, stays},
      {{"a/results/junit.xml"}, {.include = {"**/results"}}, judged, judged},
      {{"results/junit.xml"}, {.include = {"**/results"}}, judged, judged},
      {{"results/junit.xml"}, {.exclude = {"**/results"}}, stays, stays},
      {{"a/junit.xml"}, {.include = {"*.xml"}, .exclude = {"a/"}}, stays, stays},
      {{"plot.png"}, {}, fetched, fetched},
      {{".cache/train.log"}, {}, judged, judged},
      {{".metrics.jsonl.tmp"}, {}, judged, judged},
      {{"module_1_tests.xml"}, {}, judged, judged},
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
      {{"env/lib/site-packages/a/junit.xml"}, {}, stays, stays},
      {{"5/abc", "5/.metadata"}, {.include = {"5"}}, fetched, fetched},
      {{"5/abc", "5/.metadata"}, {.exclude = {"*.metadata"}}, judged, judged},
      {{"5/junit.xml", "5/.metadata"}, {}, judged, judged},
      {{"5/stdout", "5/_CHECKPOINT_METADATA"}, {}, judged, judged},
      {{"5/junit.xml", "5/.metadata"}, {.include = {"*.xml"}}, judged, judged},
      {{"50/junit.xml", "5/.metadata"}, {}, judged, judged},
      {{"junit.xml", ".metadata"}, {}, judged, judged},
      {{"5/junit.xml", "5/.metadata/notes"}, {}, judged, judged},
  };
  for (const Case& one : cases) {
    SCOPED_TRACE(::testing::PrintToString(std::tie(one.files, one.selection.include, one.selection.exclude)));
    for (const auto& [from, fate] : {std::pair(JobFolder::output, one.in_output), {JobFolder::shared, one.in_shared}}) {
      EXPECT_EQ(std::ranges::count(judged_among(one.files, one.selection), one.files[0]), fate == judged);
      EXPECT_EQ(std::ranges::count(choose_files(one.files, one.selection, from), one.files[0]), fate != stays);
    }
  }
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
  const FileNames leaves = {"junit.xml", "m.json", "x.log",     "w.pt",     "tfevents.pt",
                            "p.png",     "0.0",    ".metadata", "zarr.json"};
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
      const FileNames remote = judged_among(choose_files(names, selection, from), selection);
      RC_ASSERT(remote == judged_among(names, selection));
    }
  };
  testing::check_property(same_files, 60);
}

}  // namespace
}  // namespace shakedown::evidence
