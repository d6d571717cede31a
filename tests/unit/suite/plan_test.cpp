#include "base/json.h"
#include "suite/jobs/keywords.h"
#include "support/support.h"
#include "unit/suite/suite_fixture.h"

namespace shakedown::suite {
namespace {

using namespace std::chrono_literals;
using Plans = SuiteFixture;
using EnvMap = decltype(Workload::env);

constexpr const char* kEveryKey = R"(
version: 1
signatures: [{cause: network, pattern: '^x: "y"$', weight: 2}]
formats: [{name: mine}]
stacks:
  s: {python: 3.10, pip: [jax, flax], pre: true, indexes: [https://example.org/simple], refresh: 24h, verify: {jax: ">=1"}}
targets:
  big: {backend: local, capacity: 6}
tests:
  t:
    matrix: {model: [m], slices: [3]}
    stack: s
    target: big
    hosts: 2
    processes: 4
    launcher: mpi
    resources: {cpu: 500m, memory: 64Gi}
    workdir: /opt/x
    setup: prepare
    run: train ${{ matrix.model }}
    env: {DEBUG: no, GONE: null, EMPTY: ""}
    secrets: [HF_TOKEN]
    collect: {include: ["*.json"], exclude: [ckpt/*]}
    steps: 15
    warmup: 2
    timeout: 1h
    stall: 10m
    queue_timeout: 90s
    retries: 0
    metrics: {goodput: {pattern: 'g=([0-9.]+)', better: higher, aggregate: mean}}
    expect: {loss: {min: 0, max: 9.5}}
    quarantine: {reason: flaky, until: 2027-02-01}
    owner: perf
    tags: nightly
)";

void expect_every_key(const JobSpec& job) {
  EXPECT_EQ(job.name, "t[model=m,slices=3]");
  EXPECT_EQ(job.test, "t");
  EXPECT_EQ(job.matrix, (Matrix{{"model", "m"}, {"slices", "3", true}}));
  EXPECT_EQ(job.work.stack, (StackSpec{.name = "s",
                                       .python = "3.10",
                                       .pip = {"jax", "flax"},
                                       .pre = true,
                                       .indexes = {"https://example.org/simple"},
                                       .refresh = 24h,
                                       .verify = {{"jax", ">=1"}}}));
  EXPECT_EQ(job.where.target, (TargetSpec{.name = "big", .backend = "local", .capacity = 6}));
  EXPECT_EQ(std::tuple(job.where.hosts, job.where.slices, job.where.processes, job.where.mpi),
            std::tuple(2, 3, 4, true));
  EXPECT_EQ(job.where.resources.cpu, 0.5);
  EXPECT_EQ(job.where.resources.memory, int64_t{64} << 30);
  EXPECT_EQ((Texts{job.work.workdir, job.work.setup, job.work.run, job.owner}),
            (Texts{"/opt/x", "prepare", "train m", "perf"}));
  EXPECT_EQ(job.work.env, (EnvMap{{"DEBUG", "no"}, {"GONE", std::nullopt}, {"EMPTY", ""}}));
  EXPECT_THAT(job.work.secrets, ElementsAre("HF_TOKEN"));
  EXPECT_THAT(job.checks.collect.include, ElementsAre("*.json"));
  EXPECT_THAT(job.checks.collect.exclude, ElementsAre("ckpt/*"));
  EXPECT_EQ(job.checks.steps, 15);
  EXPECT_EQ(std::tuple(job.checks.warmup, job.checks.retries), std::tuple(2, 0));
  EXPECT_TRUE(job.checks.timeout == 1h && job.checks.stall == 10min && job.where.queue_timeout == 90s);
  const MetricRule& metric = job.checks.metrics.at("goodput");
  EXPECT_EQ(metric, (MetricRule{"g=([0-9.]+)", Better::higher, Aggregate::mean}));
  EXPECT_EQ(job.checks.expect.at("loss").min, 0.0);
  EXPECT_EQ(job.checks.expect.at("loss").max, 9.5);
  ASSERT_TRUE(job.checks.quarantine);
  EXPECT_EQ(job.checks.quarantine->reason, "flaky");
  EXPECT_EQ(format_date(job.checks.quarantine->until), "2027-02-01");
  EXPECT_THAT(job.tags, ElementsAre("nightly"));
  EXPECT_EQ(job.checks.signatures, R"([{"cause":"network","pattern":"^x: \"y\"$","weight":2}])");
  EXPECT_EQ(job.checks.formats, R"([{"name":"mine"}])");
}

TEST_F(Plans, ReadsEveryKey) {
  const Plan plan = load(kEveryKey);
  expect_every_key(spec(plan));
  EXPECT_EQ(spec(plan).work.source, fs::canonical(folder_.path()));
  EXPECT_THAT(plan.warnings(), IsEmpty());
  ASSERT_EQ(plan.additions("signatures").size(), 1);
  EXPECT_EQ(plan.additions("signatures")[0].items()[0].at("cause").place().line, 3);
}

TEST_F(Plans, StoresEveryKey) { expect_every_key(parse_json(dump_json(spec(load(kEveryKey))), "test").get<JobSpec>()); }

TEST_F(Plans, ReadsCrlfAndAByteOrderMarkAlike) {
  expect_every_key(spec(load("\xEF\xBB\xBF" + replace_all(kEveryKey, "\n", "\r\n"))));
}

TEST_F(Plans, DefaultsToOneLocalHostOnTheSystemStack) {
  const JobSpec job = spec(load("tests: {t: {run: x}}"));
  EXPECT_EQ(job.work.stack, StackSpec());
  EXPECT_EQ(job.where.target, TargetSpec());
  EXPECT_EQ(std::tuple(job.where.total_hosts(), job.checks.retries), std::tuple(1, 2));
}

TEST_F(Plans, SharesKeysThroughAnchors) {
  const JobSpec job = spec(load("x-base: &base {run: x, steps: 1, hosts: 3}\ntests: {t: {<<: *base, steps: 2}}"));
  EXPECT_EQ(job.checks.steps, 2);
  EXPECT_EQ(job.where.hosts, 3);
}

TEST_F(Plans, LayersEnvFromStackToOverride) {
  const Plan plan = load(R"(
stacks: {system: {env: {A: stack, B: stack, C: stack, D: stack, E: stack}}}
targets: {local: {env: {B: target, C: target, D: target}}}
tests:
  t:
    run: x
    matrix: {m: [1, 2]}
    env: {C: test, D: test}
    overrides: [{when: {m: 2}, env: {D: override, E: null}}]
)");
  EXPECT_EQ(spec(plan, 0).work.env,
            (EnvMap{{"A", "stack"}, {"B", "target"}, {"C", "test"}, {"D", "test"}, {"E", "stack"}}));
  EXPECT_EQ(spec(plan, 1).work.env,
            (EnvMap{{"A", "stack"}, {"B", "target"}, {"C", "test"}, {"D", "override"}, {"E", std::nullopt}}));
}

TEST_F(Plans, OverridesMergeMapsReplaceListsAndRemoveWithNull) {
  const Plan plan = load(R"(
tests:
  t:
    run: x
    matrix: {m: [a, b, c]}
    steps: 5
    tags: [one]
    expect: {speed: {min: 1, max: 9}, loss: {max: 2}, gone: {min: 1}}
    overrides:
      - {when: {m: [b, c]}, tags: [two], expect: {speed: {min: 3}, gone: null}, run: y}
      - {when: {m: c}, steps: null, run: z}
)");
  EXPECT_EQ(spec(plan, 0).checks.expect.size(), 3);
  const JobSpec b = spec(plan, 1);
  EXPECT_EQ(b.checks.expect.size(), 2);
  EXPECT_EQ(b.checks.expect.at("speed").min, 3.0);
  EXPECT_EQ(b.checks.expect.at("speed").max, 9.0);
  EXPECT_THAT(b.tags, ElementsAre("two"));
  EXPECT_EQ(b.checks.steps, 5);
  EXPECT_EQ(spec(plan, 2).checks.steps, std::nullopt);
  EXPECT_EQ((Texts{spec(plan, 0).work.run, b.work.run, spec(plan, 2).work.run}), (Texts{"x", "y", "z"}));
}

TEST_F(Plans, FillsInValuesOfEveryType) {
  const Plan plan = load(R"(
vars: {steps: 5, tag: "nightly-${{ run.date }}", note: ""}
stacks:
  s: {pip: ["jax==${{ matrix.jax }}"]}
  unused: {pip: ["${{ vars.tag }}"]}
tests:
  t:
    matrix: {jax: [1, 2], include: [{jax: 2, flags: "--v${{ matrix.jax }}"}]}
    stack: s
    hosts: ${{ matrix.jax }}
    steps: ${{vars.steps}}
    env: {NOTE: "${{ vars.note }}"}
    run: go ${{ matrix.flags }} ${{ run.date }} ${{ '${{' }} x }} ${HOME}
)",
                         {.vars = {{"steps", "7"}, {"note", "${{ run.date }} $(x)"}}});
  const JobSpec job = spec(plan, 1);
  EXPECT_EQ(job.where.hosts, 2);
  EXPECT_EQ(job.checks.steps, 7);
  EXPECT_EQ(job.work.env.at("NOTE"), "${{ run.date }} $(x)");
  EXPECT_EQ(job.work.run, "go --v2 2027-01-15 ${{ x }} ${HOME}");
  EXPECT_EQ(spec(plan, 0).work.run, "go  2027-01-15 ${{ x }} ${HOME}");
  Texts packages;
  for (const StackSpec& stack : plan.stacks()) packages.push_back(stack.pip.at(0));
  EXPECT_THAT(packages, ElementsAre("jax==1", "jax==2", "nightly-2027-01-15"));
}

constexpr const char* kNeeds = R"(
tests:
  report: {run: x, needs: train}
  train:
    matrix: {model: [s, l], v: [a, b]}
    needs: [data]
    run: read ${{ needs.data.shared }}
    overrides: [{when: {model: l}, tags: [Slow]}]
  data: {run: x, matrix: {v: [a, b]}}
)";

TEST_F(Plans, PutsEachJobAfterThoseThatAgreeOnTheAxesBothHave) {
  const Plan plan = load(kNeeds);
  EXPECT_THAT(names(plan), ElementsAre("data[v=a]", "data[v=b]", "train[model=s,v=a]", "train[model=s,v=b]",
                                       "train[model=l,v=a]", "train[model=l,v=b]", "report"));
  EXPECT_THAT(plan.jobs()[5].needs, ElementsAre(1));
  EXPECT_THAT(plan.jobs()[6].needs, ElementsAre(2, 3, 4, 5));
  EXPECT_EQ(spec(plan, 5).work.run, "read /shared/data[v=b]");
}

TEST_F(Plans, MatchesNeedsOnAnOwnJobsKeysButNotOnAddedOnes) {
  const Plan plan = load(R"(
tests:
  a: {run: x, matrix: {v: [1], include: [{x: 1}, {name: extra, v: 2}]}}
  b: {run: x, needs: a, matrix: {v: [1, 2], include: [{x: 2}]}}
)");
  EXPECT_THAT(plan.jobs()[2].needs, ElementsAre(0));
  EXPECT_THAT(plan.jobs()[3].needs, ElementsAre(1));
}

TEST_F(Plans, SelectsByTagAndPullsInWhatIsNeeded) {
  const Plan plan = load(kNeeds, {.select = "slow and v=b"});
  EXPECT_THAT(names(plan), ElementsAre("data[v=b]", "train[model=l,v=b]"));
  EXPECT_TRUE(plan.jobs()[0].pulled_in);
  EXPECT_FALSE(plan.jobs()[1].pulled_in);
  EXPECT_EQ(spec(plan, 1).work.run, "read /shared/data[v=b]");
  EXPECT_EQ(load(kNeeds, {.select = "report"}).jobs().size(), 7);
  EXPECT_THAT(load(kNeeds, {.select = "nothing"}).jobs(), IsEmpty());
}

TEST_F(Plans, SelectsByExactNameInAnyOrderOfAxes) {
  const Plan plan = load(kNeeds, {.names = {"train[v=a,model=s]"}});
  EXPECT_THAT(names(plan), ElementsAre("data[v=a]", "train[model=s,v=a]"));
  EXPECT_THAT(refusal(kNeeds, {.names = {"data[v=c]"}}), HasSubstr("no job \"data[v=c]\"; did you mean data[v=a]?"));
}

TEST_F(Plans, OrdersALongChainOfNeeds) {
  std::string text = "tests:\n";
  for (int i = 0; i < 3000; ++i) text += fmt::format("  t{}: {{run: x, needs: t{}}}\n", i, i + 1);
  const Plan plan = load(text + "  t3000: {run: x}");
  EXPECT_EQ(plan.jobs().front().name, "t3000");
  EXPECT_EQ(plan.jobs().back().name, "t0");
}

TEST_F(Plans, IncludesEachFileOnceRelativeToTheOneThatNamesIt) {
  write("parts/a.yaml", "include: common.yaml\ntests: {a: {run: x, stack: s}}\nsignatures: [{n: 1}]");
  write("parts/b.yaml", "include: [../parts/common.yaml]\ntests: {b: {run: x}}\nsignatures: [{n: 2}]");
  write("parts/common.yaml", "stacks: {s: {pip: [jax]}}");
  const Plan plan = load("vars: {v: b}\ninclude: [parts/a.yaml, 'parts/${{ vars.v }}.yaml']\ntests: {c: {run: x}}");
  EXPECT_THAT(names(plan), ElementsAre("a", "b", "c"));
  EXPECT_EQ(spec(plan).work.source, fs::canonical(folder_.path()));
  EXPECT_EQ(spec(plan).checks.signatures, R"([{"n":1},{"n":2}])");
}

TEST_F(Plans, WarnsOfTwinStacksEndedQuarantinesAndWarmUpsThatLeaveNothing) {
  const Plan plan = load(R"(
stacks: {stable: {pip: [jax]}, nightly: {pip: [jax]}, other: {pip: [jax], env: {A: b}}}
tests:
  last-day: {run: x, quarantine: {reason: r, until: 2027-01-15}}
  t: {run: x, matrix: {hosts: [1, 2]}, steps: 2, warmup: 2, quarantine: {reason: r, until: 2027-01-14}}
)");
  EXPECT_THAT(plan.warnings(), ElementsAre(HasSubstr("\"nightly\" asks for the same software as stack \"stable\""),
                                           HasSubstr("ended on 2027-01-14"), HasSubstr("takes all the steps")));
}

bool selects(std::string_view expression, std::string_view name, const Texts& tags = {}) {
  return Keywords(expression).matches(name, tags);
}

TEST(KeywordExpressions, MatchPartsOfNamesAndTagsWhateverTheCase) {
  EXPECT_TRUE(selects("TRAIN[a=1,", "train[a=1,b=2]"));
  EXPECT_TRUE(selects("night", "t", {"Nightly"}));
  EXPECT_FALSE(selects("tnight", "t", {"nightly"}));
  EXPECT_TRUE(selects(R"-((t[v="a (b) \"c"]))-", R"(t[v="a (b) \"c"])"));
  EXPECT_TRUE(selects("android or notes", "notes"));
  EXPECT_TRUE(selects("  ", "t"));
}

TEST(KeywordExpressions, BindNotBeforeAndBeforeOr) {
  for (unsigned bits = 0; bits < 8; ++bits) {
    const bool x = (bits & 1) != 0;
    const bool y = (bits & 2) != 0;
    const bool z = (bits & 4) != 0;
    const std::string name = std::string(x ? "x" : "") + (y ? "y" : "") + (z ? "z" : "");
    EXPECT_EQ(selects("x or y and not z", name), x || (y && !z));
    EXPECT_EQ(selects("not x and y or z", name), (!x && y) || z);
    EXPECT_EQ(selects("not(x or y)and not not z", name), !(x || y) && z);
  }
}

TEST(KeywordExpressions, AreRefusedWhenMalformed) {
  for (const std::string& text : Texts{"a b", "a and", "or a", "(a", "a)", "()", "not", std::string(100000, '(')}) {
    EXPECT_THROW(selects(text, "a"), InputError) << text.substr(0, 20);
  }
}

}  // namespace
}  // namespace shakedown::suite
