#include "github/gate/merged_suite.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/json.h"
#include "github/gate/forks.h"
#include "model/planned_job.h"

namespace shakedown::github {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;

const std::string kLab = "targets: {lab: {backend: ssh, machines: [a, b], ssh_config: ./ssh_config}}\n";

class Merging : public ::testing::Test {
 protected:
  void write(const std::string& name, std::string_view text) const {
    make_folders((folder_.path() / name).parent_path());
    write_file(folder_.path() / name, text);
  }

  suite::Plan load(const std::string& side, std::string_view text) const {
    write(side + "/shakedown.yaml", text);
    write(side + "/ssh_config", "");
    return suite::load_plan(folder_.path() / side, {.now = *parse_date("2027-01-15"), .within = folder_.path() / side});
  }

  MergedSuite merge(const std::string& base, const std::string& proposed) const {
    return merge_suites({load("base", base), load("pull", proposed), fork_, allowed_, changed_, variables_, passed_});
  }

  static JobSpec job(const MergedSuite& merged, size_t index = 0) {
    return merged.plan.spec(index, [&](size_t need) { return "/shared/" + merged.plan.jobs().at(need).name; });
  }

  static std::vector<std::string> names(const MergedSuite& merged) {
    std::vector<std::string> all;
    for (const PlannedJob& each : merged.plan.jobs()) all.push_back(each.name);
    return all;
  }

  TempFolder folder_;
  bool fork_ = false;
  ForkAllowance allowed_;
  std::vector<fs::path> changed_;
  std::vector<std::string> variables_;
  std::set<std::string> passed_;
};

TEST_F(Merging, AnUnchangedSuiteIsToldNothing) {
  const std::string text = kLab + "tests: {t: {run: x, target: lab, steps: 3, expect: {loss: {max: 2}}, secrets: [A]}}";
  const MergedSuite merged = merge(text, text);
  EXPECT_THAT(merged.overruled, IsEmpty());
  EXPECT_THAT(merged.held_back, IsEmpty());
  EXPECT_THAT(job(merged).work.secrets, ElementsAre("A"));
  EXPECT_THAT(job(merged).work.source, ::testing::EndsWith("/pull"));
  EXPECT_THAT(job(merged).where.target.ssh.value().config, ::testing::EndsWith("/base/ssh_config"));
}

TEST_F(Merging, ABuildGetsOnlyTheBasesSecretsAndAForksChangedOneNone) {
  const auto suite = [](const std::string& keys) {
    return "stacks: {b: {containerfile: C, " + keys + "}, s: {containerfile: d/C, build_args: {B: {stack: b}}}}\n" +
           "tests: {t: {run: x, stack: s}}";
  };
  const std::string base = suite("build_secrets: [INDEX]");
  EXPECT_THAT(merge(base, suite("build_secrets: {id: {env: INDEX}}, stage: a")).held_back, IsEmpty());
  for (const char* more : {"build_secrets: [DEPLOY]", "build_secrets: {INDEX: {file: /key}}", "build_ssh: true"})
    EXPECT_THAT(merge(base, suite(more)).held_back, ElementsAre(Key(HasSubstr("no stack of the base branch")))) << more;

  fork_ = allowed_.local = allowed_.builds = true;
  EXPECT_THAT(merge(base, base).held_back, IsEmpty());
  changed_ = {"C"};
  EXPECT_THAT(merge(base, base).held_back, ElementsAre(Key(HasSubstr("a fork's build gets no secrets"))));
}

TEST_F(Merging, NoWayOfLoweringTheBarHasAnEffectAndEachIsTold) {
  const std::vector<std::pair<std::string, std::string>> changes = {
      {"expect: {loss: {max: 2}}", "expect: {loss: {max: 3}}"},
      {"expect: {rate: {min: 2, max: 9}}", "expect: {rate: {max: 9}}"},
      {"expect: {loss: {max: 2}}", ""},
      {"", "quarantine: {reason: r, until: 2027-02-01}"},
      {"quarantine: {reason: r, until: 2027-01-01}", "quarantine: {reason: r, until: 2027-02-01}"},
      {"steps: 9", "steps: 8"},
      {"steps: 9", ""},
      {"timeout: 1m", "timeout: 2m"},
      {"stall: 1m", ""},
      {"strict: true", ""},
      {"allow: [stray-point]", "allow: [stray-point, unread-line]"},
      {"", "dimensions: []"},
      {"", "warmup: 5"},
      {"expect_files: [a]", ""},
      {"slower_cases: {by: 1%, at_least: 1s}", "slower_cases: {by: 9%, at_least: 1s}"},
      {"", "run_on: first-host"},
      {"metrics: {x: {formula: y}}", "metrics: {x: {formula: 2 * y}}"},
      {"metrics: {x: {formula: y}}", "metrics: {x: {formula: y}, y: {aggregate: max}}"},
      {"", "confirm: 9"},
      {"", "retries: 9"},
      {"", "hosts: 2"},
      {"", "collect: {exclude: [junit.xml]}"},
      {"", "metrics: {step_time: {better: higher}}"},
      {"expect: {rate: {min: 2}}", "expect: {rate: {min: 2}}, metrics: {rate: {aggregate: max}}"},
      {"metrics: {rate: {pattern: 'r=(.*)', better: higher}}", ""},
      {"resume: {steps: 9}", ""},
      {"interrupt: {at_step: 2}", ""},
      {"interrupt: [{at_step: 2}, {at_step: 4}]", "interrupt: [{at_step: 2}]"},
      {"interrupt: {at_step: 2}", "interrupt: {at_step: 2, how: term}"},
      {"interrupt: {at_step: 2}, recovery: in-place", "interrupt: {at_step: 2}"},
      {"expect_log: [{pattern: a}, {pattern: b, max: 0}]", "expect_log: [{pattern: a}]"},
      {"", "secrets: [DEPLOY_KEY]"},
  };
  for (const auto& [before, after] : changes) {
    const std::string base = "tests: {t: {run: x, " + before + "}}";
    const MergedSuite merged = merge(base, "tests: {t: {run: x, " + after + "}}");
    EXPECT_EQ(merged.overruled.size(), 1) << after;
    EXPECT_EQ(Json(job(merged)), Json(job(merge(base, base)))) << after;
  }
}

TEST_F(Merging, AChangedLogCheckHoldsBesideTheBases) {
  const MergedSuite merged = merge("tests: {t: {run: x, expect_log: {pattern: a, min: 2}}}",
                                   "tests: {t: {run: x, expect_log: {pattern: a, min: 1}}}");
  EXPECT_EQ(merged.overruled.size(), 1);
  EXPECT_THAT(job(merged).checks.expect_log,
              ElementsAre(LogExpectation{.patterns = {"a"}, .min = 2}, LogExpectation{.patterns = {"a"}}));
}

TEST_F(Merging, ARolesScriptIsThePullRequestsButNotItsPartOrItsMachines) {
  const auto text = [](const std::string& client) {
    return "tests: {t: {roles: {other: {run: x}, client: {" + client + "}}}}";
  };
  EXPECT_EQ(job(merge(text("run: old"), text("run: new"))).roles.at(1).run, "new");
  for (const char* client : {"run: new, service: true", "run: new, hosts: 9", "run: new, accelerator: v5p-8"}) {
    const MergedSuite merged = merge(text("run: old"), text(client));
    EXPECT_FALSE(merged.overruled.empty()) << client;
    EXPECT_EQ(Json(job(merged)), Json(job(merge(text("run: old"), text("run: old"))))) << client;
  }
}

TEST_F(Merging, AForksRoleGetsNoStackOfItsOwnBuilt) {
  const auto text = [](const std::string& package) {
    return kLab + "stacks: {s: {pip: [" + package +
           "]}}\ntests: {t: {target: lab, roles: {a: {run: x}, b: {run: x, stack: s}}}}";
  };
  fork_ = true;
  EXPECT_THAT(merge(text("six"), text("six")).held_back, IsEmpty());
  EXPECT_THAT(merge(text("six"), text("other")).held_back, ElementsAre(Key(HasSubstr("--allow-forks builds"))));
}

TEST_F(Merging, ARaisedBarAndANewCommandHold) {
  const MergedSuite merged =
      merge("tests: {t: {run: x, steps: 2, expect: {loss: {max: 3}}, quarantine: {reason: r, until: 2027-02-01}}}",
            "tests: {t: {run: y, steps: 4, strict: true,"
            " expect: {loss: {max: 2}, rate: {min: 1}}, metrics: {rate: {pattern: (.)}}}}");
  EXPECT_THAT(merged.overruled, IsEmpty());
  const JobSpec held = job(merged);
  EXPECT_EQ(std::tuple(held.work.run, held.checks.steps, held.checks.expect.at("loss").max,
                       held.checks.expect.at("rate").min),
            std::tuple("y", 4, 2, 1));
  EXPECT_EQ(held.checks.metrics.at("rate").pattern, "(.)");
  EXPECT_FALSE(held.checks.quarantine);
  EXPECT_TRUE(held.checks.strict);
}

TEST_F(Merging, AJobThatIsRemovedOrTaggedAwayStillRunsOnThePullRequestsCode) {
  const MergedSuite merged = merge(
      "github: {select: not slow}\n"
      "tests: {big: {run: x, tags: slow}, a: {run: x}, b: {run: 'x ${{ needs.a.shared }}', needs: a}}",
      "github: {select: new}\ntests: {big: {run: x, tags: slow}, new: {run: x}, a: {run: x, tags: slow}}");
  EXPECT_THAT(names(merged), ElementsAre("new", "a", "b"));
  EXPECT_EQ(job(merged, 2).work.run, "x /shared/a");
  EXPECT_THAT(job(merged, 2).work.source, ::testing::EndsWith("/pull"));
  EXPECT_THAT(merged.overruled, ElementsAre(::testing::Pair(HasSubstr("removes a job"), ElementsAre("b"))));
}

TEST_F(Merging, TargetsAreTheBasesForOldAndNewJobs) {
  const MergedSuite merged =
      merge(kLab + "tests: {t: {run: x}}",
            "targets: {lab: {backend: ssh, machines: [theirs]}, other: {backend: ssh, machines: [c]}}\n"
            "tests: {t: {run: x, target: lab}, u: {run: x, target: lab}, v: {run: x, target: other}, "
            "w: {run: x, needs: v}}");
  EXPECT_THAT(names(merged), ElementsAre("t", "u"));
  EXPECT_EQ(job(merged, 0).where.target.name, "local");
  EXPECT_THAT(job(merged, 1).where.target.ssh.value().machines, ElementsAre("a", "b"));
  EXPECT_THAT(merged.held_back, ElementsAre(Key(HasSubstr("that it needs")), Key(HasSubstr("no target other"))));
}

TEST_F(Merging, ARetestRunsWhatDidNotPassAndWhatThatNeeds) {
  const std::string text = "tests: {a: {run: x}, b: {run: x}, c: {run: x, needs: b}}";
  passed_ = {"a", "b"};
  const MergedSuite merged = merge(text, text);
  EXPECT_THAT(names(merged), ElementsAre("b", "c"));
  EXPECT_THAT(merged.plan.jobs()[1].needs, ElementsAre(0));
}

TEST_F(Merging, AForkStaysOffTheServersMachineAndAccountUnlessAllowed) {
  const std::string text =
      "targets: {lab: {backend: ssh, machines: [a]}, dgx: {backend: slurm}}\n"
      "tests: {t: {run: x, matrix: {target: [local, dgx, lab]}}}\n";
  fork_ = true;
  EXPECT_THAT(names(merge(text, text)), ElementsAre("t[target=lab]"));
  allowed_ = {.slurm = true};
  EXPECT_THAT(names(merge(text, text)), ElementsAre("t[target=dgx]", "t[target=lab]"));
  EXPECT_THAT(names(merge(text + "github: {fork_targets: dgx}", text)), ElementsAre("t[target=dgx]"));
  EXPECT_THAT(merge(text + "github: {fork_select: lab}", text).held_back, IsEmpty());
}

TEST_F(Merging, NeitherSideOfAForksJobHasASecretOrTheServersVariables) {
  const std::string text = "github: {against: true}\ntests: {t: {run: x, secrets: [HF_TOKEN]}}";
  fork_ = true;
  allowed_ = {.builds = true, .local = true};
  variables_ = {"PATH", "XLA_FLAGS", "AWS_PROFILE", "SLURM_JWT"};
  const MergedSuite merged = merge(text, text);
  JobSpec old_side = load("base", text).spec(0, nullptr);
  ASSERT_TRUE(merged.admit_old_side(old_side));
  for (const JobSpec& side : {job(merged), old_side}) {
    EXPECT_THAT(side.work.secrets, IsEmpty());
    EXPECT_EQ(Json(side.work.env).dump(), R"({"AWS_PROFILE":null,"HF_TOKEN":null,"SLURM_JWT":null})");
  }
}

TEST_F(Merging, AForkCanNeitherDefineNorAlterAFixture) {
  const auto suite = [](const std::string& fixture, const std::string& test) {
    return kLab + "github: {against: true}\nfixtures: {f: {" + fixture + "}, g: {up: other}}\n" +
           "tests: {t: {run: x, target: lab, " + test + "}}";
  };
  const std::string fixture = "up: 'make ${{ matrix.size }}', exclusive: true, secrets: KEY";
  const std::string test = "uses: f, matrix: {n: [1], include: [{n: 1, size: big}]}";
  const std::string base = suite(fixture, test);
  fork_ = true;
  EXPECT_THAT(merge(base, base).overruled, IsEmpty());
  const std::vector<FixtureSpec> kept = job(merge(base, base)).work.fixtures;
  EXPECT_EQ(kept.at(0).up, "make big");
  EXPECT_THAT(kept.at(0).source, ::testing::EndsWith("/base"));
  for (const std::string& proposed :
       {suite("up: theirs", test), suite(fixture + ", env: {A: b}", test),
        suite(fixture, "uses: f, matrix: {n: [1], include: [{n: 1, size: theirs}]}"),
        suite(fixture, "uses: g, matrix: {n: [1]}"), suite(fixture, "matrix: {n: [1]}")}) {
    const MergedSuite merged = merge(base, proposed);
    EXPECT_EQ(job(merged).work.fixtures, kept) << proposed;
    EXPECT_THAT(merged.overruled, ElementsAre(Key(HasSubstr("changes fixtures")))) << proposed;
  }
  const MergedSuite added = merge(base, suite(fixture, "uses: f, matrix: {n: [1, 2], include: [{size: big}]}"));
  EXPECT_THAT(names(added), ElementsAre("t[n=1]"));
  EXPECT_THAT(added.held_back, ElementsAre(Key(HasSubstr("Fixtures run on the server"))));
}

TEST_F(Merging, ABranchMayChangeAFixtureButGetsNoMoreSecrets) {
  const MergedSuite merged = merge(
      "fixtures: {f: {up: a, secrets: KEY}}\ntests: {t: {run: x, uses: f}, u: {run: x, secrets: OTHER}}",
      "fixtures: {f: {up: b, secrets: [KEY, OTHER]}}\ntests: {t: {run: x, uses: f}, u: {run: x, secrets: OTHER}}");
  const FixtureSpec fixture = job(merged).work.fixtures.at(0);
  EXPECT_EQ(fixture.up, "b");
  EXPECT_THAT(fixture.secrets, ElementsAre("KEY"));
  EXPECT_EQ(Json(fixture.env).dump(), R"({"OTHER":null})");
  EXPECT_THAT(merged.overruled, ElementsAre(Key(HasSubstr("asks for the secret OTHER"))));
}

TEST_F(Merging, NeitherSideOfAForksJobHasTheSecretsOfItsCluster) {
  for (const std::string secrets : {"[deploy]", "{HF_TOKEN: hub/token}"}) {
    const std::string text =
        "github: {against: true}\ntests: {t: {run: x, target: k}}\ntargets: {k: {backend: kubernetes, image: python, "
        "volumes: {/data: claim, /key: {secret: {secretName: a}}, /all: {projected: {sources: [{secret: {name: "
        "a}}]}}}, "
        "secrets: " +
        secrets + "}}";
    JobSpec old_side = load("base", text).spec(0, nullptr);
    fork_ = false;
    EXPECT_EQ(job(merge(text, text)).where.target, old_side.where.target);
    fork_ = true;
    const MergedSuite merged = merge(text, text);
    EXPECT_THAT(merged.overruled, ElementsAre(Key(HasSubstr("without its secrets"))));
    ASSERT_TRUE(merged.admit_old_side(old_side));
    for (const JobSpec& side : {job(merged), old_side}) {
      const KubernetesSettings cluster = side.where.target.kubernetes.value();
      EXPECT_THAT(cluster.secrets, IsEmpty());
      EXPECT_THAT(cluster.secret_variables, IsEmpty());
      EXPECT_THAT(cluster.volumes, ElementsAre(Key("/data")));
    }
  }
}

TEST_F(Merging, AForksStackIsBuiltOnlyIfNothingOfItIsTheForks) {
  write("base/requirements/all.txt", "\xEF\xBB\xBF-r more.txt\r\njax==0.10.2  # ./notes\r\n");
  write("base/requirements/more.txt", "-f ../wheels\nkernels[cuda] @ ./kernels ; python_version > '3'\n");
  const auto is_built = [&](const std::string& stack, const fs::path& changed, const std::string& proposed = "") {
    const auto text = [](const std::string& keys) {
      return kLab + "stacks: {s: {" + keys + "}}\ntests: {t: {run: x, stack: s, target: lab}}";
    };
    changed_ = {changed};
    return merge(text(stack), text(proposed.empty() ? stack : proposed)).held_back.empty();
  };
  fork_ = true;
  const std::string from_file = "requirements: requirements/all.txt";
  for (const char* path : {"requirements/all.txt", "requirements/more.txt", "wheels/a.whl", "kernels/setup.py",
                           "shakedown.locks/s.lock", "shakedown.locks"}) {
    EXPECT_FALSE(is_built(from_file, path)) << path;
  }
  for (const char* path : {"train.py", "jax/core.py", "notes", "kernels2/a", "../kernels/a"})
    EXPECT_TRUE(is_built(from_file, path)) << path;
  EXPECT_FALSE(is_built("pip: [jax]", "train.py", "pip: [jax, extra]"));
  EXPECT_FALSE(is_built("pip: ['-e .']", "train.py"));
  EXPECT_FALSE(is_built("pip: ['..']", "../setup.py"));
  EXPECT_FALSE(is_built("containerfile: Containerfile", "train.py"));
  EXPECT_TRUE(is_built("containerfile: image/Containerfile", "train.py"));
  EXPECT_FALSE(is_built("git: [{url: 'https://example.org/a', patches: [a.patch]}]", "a.patch"));
  allowed_.builds = true;
  EXPECT_TRUE(is_built("pip: [jax]", "train.py", "pip: [jax, extra]"));
  EXPECT_FALSE(is_built("pip: [jax], indexes: ['https://u:${TOKEN}@example.org/simple']", "train.py"));
}

TEST(Forks, NothingAllowsOneOnABackEndThatHasNotSaidWhatItKeepsApart) {
  JobSpec job;
  const ForkRules everything{.allowed = {.builds = true, .local = true, .slurm = true}};
  EXPECT_EQ(fork_refusal(job, {}, everything), "");
  job.where.target.backend = "new";
  EXPECT_THAT(fork_refusal(job, {}, everything), HasSubstr("not known to keep it apart"));
}

TEST_F(Merging, AProposedSuiteCannotReadFilesOutsideItsCheckout) {
  write("private.yaml", "tests: {t: {run: x}}");
  EXPECT_THROW(load("pull", "include: [../private.yaml]"), InputError);
  fs::create_symlink("../private.yaml", folder_.path() / "pull/link.yaml");
  EXPECT_THROW(load("pull", "include: [link.yaml]"), InputError);
  EXPECT_THROW(suite::load_plan(folder_.path() / "pull/link.yaml", {.within = folder_.path() / "pull"}), InputError);
  EXPECT_NO_THROW(suite::load_plan(folder_.path() / "pull/link.yaml", {}));
}

}  // namespace
}  // namespace shakedown::github
