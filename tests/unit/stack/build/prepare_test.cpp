#include "stack/build/prepare.h"

#include "base/parallel.h"
#include "stack/build/builder.h"
#include "stack/build/sweep.h"
#include "unit/stack/build/fixture.h"

namespace shakedown::stack {
namespace {

using ::testing::HasSubstr;

TEST_F(Prepare, LeasesEachCopyToOneHolderAndDropsOneThatChanged) {
  const std::string lock = prepared().lock;
  const fs::path first = lease(lock, holder("a"), options);
  const fs::path second = lease(lock, holder("b"), options);
  EXPECT_NE(first, second);
  EXPECT_EQ(lease(lock, holder("a"), options), first);

  // Running leaves __pycache__ behind, which is no change.
  EXPECT_EQ(said_by(first), "one\n");
  const auto made = fs::last_write_time(first);
  end_lease(lock, holder("a"), options);
  EXPECT_EQ(lease(lock, holder("c"), options), first);
  EXPECT_EQ(fs::last_write_time(first), made);

  // An edit in place, of the same size and with the time put back.
  const auto edit = run_program({{"sh", "-ec",
                                  "f=$(echo lib/*/site-packages/lib.py); t=$(stat -c %y $f);"
                                  "printf \"def main(): print('two')\" 1<>$f; touch -d \"$t\" $f"},
                                 second});
  ASSERT_TRUE(edit.ok()) << edit.err;
  EXPECT_EQ(said_by(second), "two\n");
  end_lease(lock, holder("b"), options);
  EXPECT_FALSE(fs::exists(second));
  EXPECT_EQ(said_by(lease(lock, holder("d"), options)), "one\n");
}

TEST_F(Prepare, PipInACopyChangesThatCopyAlone) {
  const std::string lock = prepared().lock;
  const fs::path copy = lease(lock, holder("a"), options);
  const auto removed = run_program({{copy / "bin/pip", "uninstall", "-y", "lib"}});
  EXPECT_TRUE(removed.ok()) << removed.err;
  EXPECT_FALSE(fs::exists(copy / "bin/lib"));
  end_lease(lock, holder("a"), options);
  EXPECT_EQ(said_by(lease(lock, holder("b"), options)), "one\n");
}

TEST_F(Prepare, AWheelRebuiltUnderItsOldNameChangesTheLock) {
  for (const StackSpec& spec : {job.work.stack, StackSpec{.name = "file", .pip = {"wheels/lib-1.0-py3-none-any.whl"}},
                                StackSpec{.name = "index", .pip = {"lib"}, .indexes = {"wheels"}}}) {
    job.work.stack = spec;
    write_wheel("1.0", "one");
    const PreparedStack before = prepared();
    EXPECT_EQ(before.packages, (Packages{{"lib", "1.0"}}));
    write_wheel("1.0", "two");
    const PreparedStack after = prepared();
    EXPECT_EQ(said_by(before.folder), "one\n") << spec.name;
    EXPECT_EQ(said_by(after.folder), "two\n") << spec.name;
  }
}

TEST_F(Prepare, BuildsOnceWhenAskedFromManyThreads) {
  std::atomic<int> installs = 0;
  options.progress = [&](const std::string& step) { installs += contains(step, "installing") ? 1 : 0; };
  parallel_for(
      4, [&](size_t i) { EXPECT_EQ(said_by(lease(prepared().lock, holder(std::to_string(i)), options)), "one\n"); });
  EXPECT_EQ(installs, 1);
}

TEST_F(Prepare, GivesTheResolversReasonAndItsPlaceInTheLog) {
  job.work.stack.pip.emplace_back("lib>=2");
  const auto failure = prepare(job, options).failure;
  ASSERT_TRUE(failure);
  EXPECT_EQ(failure->cause, Cause::version_conflict);
  EXPECT_THAT(failure->text, HasSubstr("lib>=2"));
  const std::string log = read_file(failure->file);
  EXPECT_THAT(split_lines(log).at(failure->line - 1), HasSubstr("No solution found"));
}

TEST_F(Prepare, SweepsOldStacksButNotOneInUse) {
  const PreparedStack stack = prepared();
  const fs::path copy = lease(stack.lock, holder("a"), options);
  const Time tomorrow = current_time() + std::chrono::days(1);
  EXPECT_EQ(sweep_cache(options.cache, tomorrow, false).stacks, 0);
  EXPECT_TRUE(fs::exists(copy));

  remove_tree(holder("a"));
  EXPECT_EQ(sweep_cache(options.cache, tomorrow, true).stacks, 1);
  EXPECT_TRUE(fs::exists(copy));
  EXPECT_EQ(sweep_cache(options.cache, Time(), false).stacks, 0);
  EXPECT_FALSE(fs::exists(copy));
  EXPECT_EQ(sweep_cache(options.cache, tomorrow, false).stacks, 1);
  EXPECT_FALSE(fs::exists(stack.folder));

  job.work.stack.lock = stack.lock;
  EXPECT_EQ(said_by(prepared().folder), "one\n");
}

TEST_F(Prepare, HandsOverAStackWithNoMomentInWhichItCanBeSwept) {
  const Time tomorrow = current_time() + std::chrono::days(1);
  options.marks = std::make_shared<std::vector<Fd>>();
  for (const char* kind : {"new", "cached"}) {
    const PreparedStack stack = prepared();
    EXPECT_EQ(sweep_cache(options.cache, tomorrow, false).stacks, 0) << kind;
    EXPECT_TRUE(fs::exists(stack.folder)) << kind;
    options.marks->clear();
  }
  EXPECT_EQ(sweep_cache(options.cache, tomorrow, false).stacks, 1);
}

TEST_F(Prepare, SweepsEveryCopyThatNoJobHoldsHoweverNew) {
  const PreparedStack stack = prepared();
  const fs::path held = lease(stack.lock, holder("a"), options);
  const fs::path spare = lease(stack.lock, holder("b"), options);
  const fs::path unfinished = lease(stack.lock, holder("c"), options);
  for (const char* name : {"b", "c"}) end_lease(stack.lock, holder(name), options);
  remove_tree(unfinished.native() + ".stamp");

  EXPECT_GT(sweep_cache(options.cache, Time(), false).bytes, 0);
  EXPECT_FALSE(fs::exists(spare) || fs::exists(unfinished));
  EXPECT_EQ(said_by(held), "one\n");
  EXPECT_EQ(said_by(lease(stack.lock, holder("d"), options)), "one\n");
}

TEST_F(Prepare, SweepsDownloadsOnlyOnceNoBuildUsesThem) {
  const Time tomorrow = current_time() + std::chrono::days(1);
  std::optional<Builder> builder(std::in_place, "s", job.work.source, options);
  const fs::path downloads = builder->shared_downloads("mamba");
  sweep_cache(options.cache, tomorrow, false);
  builder.reset();
  sweep_cache(options.cache, Time(), false);
  EXPECT_TRUE(fs::exists(downloads));
  sweep_cache(options.cache, tomorrow, false);
  EXPECT_FALSE(fs::exists(downloads));
}

TEST_F(Prepare, SweepsWhatSlurmNodesInstalledButNotTheirInterpreter) {
  for (const std::string name : {"0123456789abcdef", "python-3.12"}) {
    make_folders(options.cache / "remote" / name);
    for (const char* suffix : {".busy", ".ready"}) touch(options.cache / "remote" / (name + suffix));
  }
  EXPECT_EQ(sweep_cache(options.cache, current_time() + std::chrono::days(1), false).stacks, 1);
  EXPECT_TRUE(fs::exists(options.cache / "remote/python-3.12"));
}

}  // namespace
}  // namespace shakedown::stack
