#include "stack/build/recipe.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "model/credentials.h"
#include "suite/plan.h"
#include "support/support.h"

namespace shakedown::stack {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The last stack of the suite.
StackSpec stack_in(const std::string& yaml) {
  const TempFolder folder;
  write_file(folder.path() / "shakedown.yaml", yaml);
  return suite::load_plan(folder.path(), {}).stacks().back();
}

TEST(StackKeys, ExtendsJoinsListsAndReplacesEntriesForOnePackage) {
  const StackSpec spec = stack_in(R"(
    registry: example.org/team/
    stacks:
      a: {image: x, pip: ["Flax_X==1", "jax[tpu]==1", optax], indexes: one, setup: first, refresh: 1h, verify: {a: "==1"}}
      b: {extends: a, pip: [flax-x>2], git: "https://example.org/jax.git", indexes: two, setup: second}
      c: {extends: b, refresh: null, verify: {b: "==2"}}
  )");
  EXPECT_THAT(spec.pip, ElementsAre("optax", "flax-x>2"));
  EXPECT_THAT(spec.indexes, ElementsAre("two", "one"));
  EXPECT_EQ(spec.setup, "first\nsecond");
  EXPECT_EQ(spec.registry, "example.org/team");
  EXPECT_EQ(spec.verify.size(), 2);
  EXPECT_FALSE(spec.refresh);
  EXPECT_EQ(Json(spec).get<StackSpec>(), spec);
}

TEST(StackKeys, RefusesWhatCouldNotWorkWithItsPlace) {
  for (const auto& [yaml, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"stacks: {a: {extends: b}, b: {extends: a}}", "cycle: a -> b -> a"},
           {"stacks: {stable: {}, a: {extends: stabel}}", "did you mean \"stable\""},
           {"stacks: {a: {extends: system}}", "cannot be extended"},
           {"stacks: {a: {pip: x, setup: make}}", "needs an \"image\""},
           {"stacks: {a: {image: x, conda: y}}", "no image"},
           {"stacks: {a: {image: \"x\\nRUN y\"}}", "must be an image"},
           {"stacks: {a: {image: --help}}", "must be an image"},
           {"stacks: {a: {python: latest}}", "must be a version"},
           {"stacks: {a: {pip: x, imports: tensorflow-text}}", "must be a module"},
           {"stacks: {a: {pip: x, as_of: yesterday}}", "as_of"},
           {"stacks: {a: {git: [{branch: main}]}}", "no \"url\""},
           {"stacks: {a: {git: [{url: x, brnch: main}]}}", "did you mean \"branch\""},
           {"{vars: {v: x}, stacks: {a: {image: x, setup: 'echo ${{ vars.v }}'}}}", "never pasted"},
           {"{vars: {v: x}, stacks: {a: {image: x, setup: 'echo ${{ matrix.m }}'}},"
            " tests: {t: {stack: a, run: x, matrix: {m: ['${{ vars.v }}']}}}}",
            "never pasted"},
       }) {
    EXPECT_THAT([&] { stack_in(yaml); }, ::testing::ThrowsMessage<InputError>(
                                             ::testing::AllOf(HasSubstr("shakedown.yaml:1:"), HasSubstr(message))))
        << yaml;
  }
}

TEST(Credentials, LeaveUrlsButLoginsThatAreNoSecretStay) {
  EXPECT_EQ(without_credentials("a @ git+https://token@example.org/a@main"), "a @ git+https://example.org/a@main");
  EXPECT_EQ(without_credentials("https://example.org/a.whl?x=1&token=abc#sha256=1"),
            "https://example.org/a.whl?x=1&token=#sha256=1");
  for (const char* kept :
       {"git+ssh://git@example.org/a", "https://me:${TOKEN}@example.org", "https://example.org/@a"}) {
    EXPECT_EQ(without_credentials(kept), kept);
  }
}

TEST(Credentials, NeverReachTheStoredFormOfAStack) {
  testing::check_property([] {
    const auto password =
        "Zq" + *rc::gen::container<std::string>(rc::gen::elementOf(std::string("aZ09@:%!$&'()*+,;=~?#")));
    const std::string url = "https://me:" + password + "@example.org/simple";
    const StackSpec spec{.pip = {"--index-url " + url}, .indexes = {url}, .git = {{url}}};
    RC_ASSERT(!contains(dump_json(spec), "Zq"));
    RC_ASSERT(Json(spec).get<StackSpec>().indexes[0] == "https://example.org/simple");
  });
}

TEST(Recipe, SetsSourcesApartFromRequirements) {
  const TempFolder folder;
  Builder builder("s", folder.path(), {folder.path(), folder.path()});
  JobSpec job;
  job.work.stack.pip = {"jax[tpu]>=0.7; os_name == 'posix'",
                        "-e .[test]",
                        "a @ file:///some%20where",
                        "b[x] @ git+ssh://git@example.org/b.git@team/fix#subdirectory=py",
                        "c @ https://example.org/c-1-py3-none-any.whl --hash=sha256:1",
                        "--pre"};
  const Recipe recipe = read_recipe(builder, job);
  EXPECT_THAT(recipe.requirements, ElementsAre(job.work.stack.pip[0], "c @ https://example.org/c-1-py3-none-any.whl"));
  ASSERT_EQ(recipe.sources.size(), 3);
  EXPECT_EQ(recipe.sources[0].origin.path + recipe.sources[0].extras, ".[test]");
  EXPECT_EQ(recipe.sources[1].origin.path, "/some where");
  EXPECT_EQ(recipe.sources[2].origin,
            (Origin{.git = "ssh://git@example.org/b.git", .ref = "team/fix", .subdirectory = "py"}));
  EXPECT_TRUE(recipe.pre);
}

TEST(Recipe, TakesExtrasAndPlatformFromTheAccelerator) {
  const auto needs = [](const char* accelerator) {
    const TargetNeeds found =
        target_needs({.where = {.target = {.backend = "kubernetes"}, .accelerator = accelerator}});
    return join(found.extras, ",") + " " + found.platform;
  };
  for (const char* tpu : {"v4-8", "v5p-8", "v5litepod-16", "v6e-32", "tpu7x-8"})
    EXPECT_EQ(needs(tpu), "tpu linux/amd64");
  for (const char* gpu : {"h100-mega-80gb-8", "l4-1", "v100-8"}) EXPECT_EQ(needs(gpu), "cuda12 linux/amd64");
  EXPECT_EQ(needs("gb200-4"), "cuda12 linux/arm64");
  EXPECT_THAT(target_needs({.where = {.target = {.extras = {{"cuda13"}}}, .accelerator = "h100-80gb-8"}}).extras,
              ElementsAre("cuda13"));
}

}  // namespace
}  // namespace shakedown::stack
