#include "stack/build/remote.h"

#include "stack/build/recipe.h"
#include "unit/stack/build/fixture.h"

namespace shakedown::stack {
namespace {

// The script runs on this machine, with a cache and a copy of the suite's folder of its own.
class RemoteInstall : public Prepare {
 protected:
  ProgramResult install(const std::string& copy) {
    const RemoteBuild build = remote_build(job, options);
    const fs::path source = folder.path() / "their source";
    for (const std::string& file : build.files) {
      make_folders((source / file).parent_path());
      fs::copy(fs::path(job.work.source) / file, source / file,
               fs::copy_options::recursive | fs::copy_options::skip_existing);
    }
    write_file(folder.path() / "install.sh", build.script);
    return run_program({{"bash", "install.sh", "theirs", source, copy}, folder.path()});
  }
};

TEST_F(RemoteInstall, InstallsOnceAndGivesEachAttemptItsOwnCopy) {
  job.work.stack.lock = prepared().lock;
  const ProgramResult first = install("attempt 1");
  ASSERT_TRUE(first.ok()) << first.err;
  EXPECT_EQ(said_by(folder.path() / "attempt 1"), "one\n");
  ASSERT_TRUE(
      run_program({{"sh", "-c", "echo 'def main(): print(2)' >$(echo lib/*/*/lib.py)"}, folder.path() / "attempt 1"})
          .ok());
  EXPECT_EQ(said_by(folder.path() / "attempt 1"), "2\n");

  remove_tree(folder.path() / "their source/wheels/lib-1.0-py3-none-any.whl");
  remove_tree(job.work.source + "/wheels/lib-1.0-py3-none-any.whl");
  ASSERT_TRUE(install("attempt 2").ok());
  EXPECT_EQ(said_by(folder.path() / "attempt 2"), "one\n");
}

TEST_F(RemoteInstall, RefusesAWheelThatIsNotTheLockedOne) {
  job.work.stack.pip = {"wheels/lib-1.0-py3-none-any.whl"};
  job.work.stack.lock = prepared().lock;
  write_wheel("1.0", "two");
  const ProgramResult result = install("attempt");
  ASSERT_FALSE(result.ok());
  EXPECT_THAT(remote_build_failure(job, result.err).text, ::testing::HasSubstr("has changed since the lock was made"));
  EXPECT_FALSE(fs::exists(folder.path() / "theirs" / (job.work.stack.lock + ".ready")));
}

TEST_F(RemoteInstall, KeepsCredentialsOutOfTheScript) {
  job.work.stack.indexes = {"https://me:hush-hush@example.org/simple"};
  job.work.stack.lock = save_lock(
      options.home, {.python = "3.12", .platform = "linux/amd64", .indexes = {{"https://example.org/simple"}}});
  const RemoteBuild build = remote_build(job, options);
  EXPECT_FALSE(contains(build.script, "hush"));
  EXPECT_THAT(build.secrets,
              ::testing::ElementsAre(::testing::Pair("SHAKEDOWN_STACK_URL_0", job.work.stack.indexes[0])));
}

TEST_F(RemoteInstall, ResolvesForTheTargetsPlatform) {
  const bool on_arm = native_platform() == "linux/arm64";
  job.where.target = {.name = "far", .backend = "ssh", .platform = on_arm ? "linux/amd64" : "linux/arm64"};
  write_wheel("2.0", "x86", "py3-none-manylinux2014_x86_64");
  write_wheel("3.0", "arm", "py3-none-manylinux2014_aarch64");
  const PreparedStack stack = prepared();
  EXPECT_EQ(stack.packages, (Packages{{"lib", on_arm ? "2.0" : "3.0"}}));
  job.work.stack.lock = stack.lock;
  EXPECT_THAT(install("attempt").err, ::testing::HasSubstr("set the target's \"platform\""));
}

}  // namespace
}  // namespace shakedown::stack
