#include "judge/changed/changed.h"

#include <gmock/gmock.h>

#include "judge/changed/flags.h"

namespace shakedown::judge {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<std::string> names_in(const std::vector<Change>& changes) {
  std::vector<std::string> names;
  names.reserve(changes.size());
  for (const Change& change : changes) names.push_back(change.name);
  return names;
}

Provenance with_packages(Packages packages) { return {.packages = std::make_shared<Packages>(std::move(packages))}; }

TEST(Changed, ListsADroppedVariable) {
  EXPECT_THAT(changes_between({.env = {{"OFI_NCCL_PROTOCOL", "SENDRECV"}, {"A", "1"}}}, {.env = {{"A", "1"}}}),
              ElementsAre(Change{ChangeKind::env, "OFI_NCCL_PROTOCOL", "SENDRECV", std::nullopt}));
}

TEST(Changed, ListsEachFlagAndIgnoresTheirOrder) {
  const Provenance before{.env = {{"XLA_FLAGS", "--a=1 --b=2 --c='x y' --xla_dump_to=/1"}}};
  const Provenance after{.env = {{"XLA_FLAGS", " --c=\"x y\"\n--b=2 --b=3 --a=1 --d --xla_dump_to=/2"}}};
  EXPECT_THAT(changes_between(before, after),
              ElementsAre(Change{ChangeKind::env, "XLA_FLAGS --b", "2", "3"},
                          Change{ChangeKind::env, "XLA_FLAGS --d", std::nullopt, "true"}));
}

TEST(Changed, TakesOneFlagFromAnotherValue) {
  EXPECT_EQ(take_flag("--a=1 --b 'x y'", "--a", "--a=2 --c"), "--b 'x y' --a=2");
  EXPECT_EQ(take_flag("--a=1 --b 'x y'", "--b", "--c"), "--a=1");
  EXPECT_EQ(take_flag("", "--c", "--c"), "--c");
}

TEST(Changed, PutsTheLikeliestCauseFirst) {
  Provenance before = with_packages({{"attrs", "1"}, {"jaxlib", "0.10.1"}, {"ml-dtypes", "1"}});
  Provenance after = with_packages({{"attrs", "2"}, {"jaxlib", "0.10.2"}, {"ml-dtypes", "2"}});
  before.git.commit = "aa";
  after.git.commit = "bb";
  before.machines = {"h1"};
  after.machines = {"h2"};
  after.image = "new";
  after.env = {{"COLOUR", "red"}, {"NCCL_ALGO", "Ring"}};
  EXPECT_THAT(names_in(changes_between(before, after)),
              ElementsAre("NCCL_ALGO", "COLOUR", "jaxlib", "attrs", "ml-dtypes", "suite", "image", "machines"));
  EXPECT_EQ(changes_between(before, after, "module 'ml_dtypes' has no attribute 'getattrs'").front().name, "ml-dtypes");
}

TEST(Changed, LeavesOutWhatDiffersInEveryRunOrWasNotSeen) {
  Provenance before = with_packages({{"jax", "1"}});
  before.env = {{"JAX_COORDINATOR_ADDRESS", "h:1"}, {"SHAKEDOWN_RUN", "1"}};
  before.machines = {"h1", "h2"};
  before.python = "3.12";
  EXPECT_THAT(changes_between(before, {.env = {{"SHAKEDOWN_RUN", "2"}}, .machines = {"h2", "h1"}}), IsEmpty());
}

TEST(Changed, ShowsUncommittedEdits) {
  EXPECT_THAT(changes_between({.git = {"aa"}}, {.git = {"aa", "main", true}}),
              ElementsAre(Change{ChangeKind::commit, "suite", "aa", "aa-dirty"}));
}

}  // namespace
}  // namespace shakedown::judge
