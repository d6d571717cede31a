#include <algorithm>
#include <map>

#include "base/json.h"
#include "model/names.h"
#include "support/support.h"
#include "unit/suite/suite_fixture.h"

namespace shakedown::suite {
namespace {

using Matrices = SuiteFixture;

Texts matrices_of(const Plan& plan) {
  Texts all;
  for (const PlannedJob& job : plan.jobs()) all.push_back(dump_json(matrix_json(job.matrix)));
  return all;
}

TEST_F(Matrices, NamesJobsByAxesInTheFilesOrder) {
  EXPECT_THAT(names(load("tests: {t: {run: x, matrix: {z: [1, 2], a: [x, y], exclude: [{z: 2, a: x}]}}, u: {run: x}}")),
              ElementsAre("t[z=1,a=x]", "t[z=1,a=y]", "t[z=2,a=y]", "u"));
}

TEST_F(Matrices, WritesAmbiguousValuesAsJsonStrings) {
  EXPECT_THAT(names(load(R"(tests: {t: {run: x, matrix: {v: ["a,b", "a]", "k=v", "a b", "", "a\nb", "a/b[é"]}}})")),
              ElementsAre(R"(t[v="a,b"])", R"(t[v="a]"])", R"(t[v="k=v"])", R"(t[v="a b"])", R"(t[v=""])",
                          R"(t[v="a\nb"])", "t[v=a/b[é]"));
}

TEST_F(Matrices, KeepsNumbersAsWritten) {
  EXPECT_THAT(matrices_of(load("tests: {t: {run: x, matrix: {v: [2, '3', 3.10, 0.5, 1.0, 007, true, no, nan]}}}")),
              ElementsAre(R"({"v":2})", R"({"v":"3"})", R"({"v":"3.10"})", R"({"v":0.5})", R"({"v":1.0})",
                          R"({"v":"007"})", R"({"v":true})", R"({"v":"no"})", R"({"v":"nan"})"));
}

TEST_F(Matrices, IncludeAddsKeysButNeverChangesAnAxisOrExtendsAnotherEntrysJob) {
  const Plan plan = load(R"(
tests:
  t:
    run: x
    matrix:
      model: [small, large]
      exclude: [{model: large, dtype: f32}]
      dtype: [bf16, f32]
      include:
        - {batch: 8}
        - {batch: 16, dtype: bf16}
        - {model: large, hosts: 4}
        - {name: exact, model: large, dtype: f32}
        - {name: huge, model: huge}
        - {name: huge-too, model: huge, batch: 1}
)");
  EXPECT_THAT(names(plan),
              ElementsAre("t[model=small,dtype=bf16]", "t[model=small,dtype=f32]", "t[model=large,dtype=bf16]",
                          "t[name=exact]", "t[name=huge]", "t[name=huge-too]"));
  EXPECT_THAT(
      matrices_of(plan),
      ElementsAre(R"({"model":"small","dtype":"bf16","batch":16})", R"({"model":"small","dtype":"f32","batch":8})",
                  R"({"model":"large","dtype":"bf16","batch":16,"hosts":4})",
                  R"({"name":"exact","model":"large","dtype":"f32"})", R"({"name":"huge","model":"huge"})",
                  R"({"name":"huge-too","model":"huge","batch":1})"));
  EXPECT_EQ(spec(plan, 0).where.hosts, 1);
  EXPECT_EQ(spec(plan, 2).where.hosts, 4);
}

TEST_F(Matrices, MakesAJobOfEachIncludeEntryWhenThereIsNoAxis) {
  const Plan plan =
      load("tests: {t: {run: x, matrix: {include: [{name: 'on-${{ matrix.hosts }}', hosts: 2}, {name: b}]}}}");
  EXPECT_THAT(names(plan), ElementsAre("t[name=on-2]", "t[name=b]"));
  EXPECT_EQ(spec(plan).where.hosts, 2);
}

TEST_F(Matrices, KeepsVarsOutOfNames) {
  const Plan plan = load("vars: {v: a}\ntests: {t: {run: x, matrix: {tag: ['${{vars.v}}']}}}", {.vars = {{"v", "b"}}});
  EXPECT_THAT(names(plan), ElementsAre("t[tag=${{vars.v}}]"));
  EXPECT_EQ(plan.jobs()[0].matrix[0].value, "b");
}

TEST_F(Matrices, WarnsOfEntriesThatDoNotDoWhatTheySeemTo) {
  const Plan plan = load(R"(tests: {t: {run: 'x ${{ matrix.a }}', matrix: {
a: [1],
exclude: [{a: 2}],
include: [{name: n, b: 1}, {name: own, a: 3}]}}})");
  EXPECT_THAT(plan.warnings(), ElementsAre(HasSubstr(":3:11: this \"exclude\" entry matches no job"),
                                           HasSubstr(":4:11: this \"include\" entry fits jobs")));
  EXPECT_THAT(
      load("tests: {t: {run: 'x ${{ matrix.b }}', matrix: {a: [1], b: [1], include: [{name: n, a: 2}]}}}").warnings(),
      ElementsAre(HasSubstr("matrix.b is empty in job t[name=n]")));
}

TEST_F(Matrices, RefusesAHugeMatrixWithoutExpandingIt) {
  std::string text = "tests: {t: {run: x, matrix: {";
  for (int i = 0; i < 70; ++i) text += fmt::format("a{}: [0, 1], ", i);
  EXPECT_THAT(refusal(text + "}}}"), HasSubstr("limit of 250000 jobs"));
}

using Combination = std::map<std::string, int>;

bool agrees(const Combination& job, const Combination& entry, const Combination& sizes) {
  return std::ranges::all_of(
      entry, [&](const auto& part) { return !sizes.contains(part.first) || job.at(part.first) == part.second; });
}

// The rules, applied in the plainest way.
std::vector<Combination> by_the_rules(const Combination& sizes, const std::vector<Combination>& excludes,
                                      const std::vector<Combination>& includes) {
  std::vector<Combination> jobs(1);
  for (const auto& [axis, size] : sizes) {
    for (Combination job : std::exchange(jobs, {})) {
      for (job[axis] = 0; job[axis] < size; ++job[axis]) jobs.push_back(job);
    }
  }
  for (const auto& entry : excludes) std::erase_if(jobs, [&](const auto& job) { return agrees(job, entry, sizes); });
  const size_t originals = jobs.size();
  for (const auto& entry : includes) {
    bool matched = false;
    for (size_t i = 0; i < originals; ++i) {
      if (!agrees(jobs[i], entry, sizes)) continue;
      matched = true;
      for (const auto& [key, value] : entry) jobs[i][key] = value;
    }
    if (!matched) jobs.push_back(entry);
  }
  return jobs;
}

std::vector<Combination> some_entries(const Texts& keys) {
  std::vector<Combination> entries(*rc::gen::inRange(0, 5));
  for (Combination& entry : entries) {
    for (int i = *rc::gen::inRange(1, 4); i > 0; --i) entry[*rc::gen::elementOf(keys)] = *rc::gen::inRange(0, 4);
  }
  return entries;
}

TEST_F(Matrices, AgreesWithThePlainRulesOnRandomMatrices) {
  testing::check_property([&] {
    Combination sizes;
    Json matrix;
    for (const char* axis : {"a", "b", "c"}) {
      sizes[axis] = *rc::gen::resize(100, rc::gen::inRange(1, 4));
      for (int i = 0; i < sizes[axis]; ++i) matrix[axis].push_back(i);
    }
    const auto excludes = some_entries({"a", "b", "c"});
    auto includes = some_entries({"a", "b", "c", "x", "y"});
    for (size_t i = 0; i < includes.size(); ++i) includes[i]["name"] = static_cast<int>(i);
    matrix["exclude"] = excludes;
    matrix["include"] = includes;
    const auto expected = by_the_rules(sizes, excludes, includes);
    const std::string text = "tests: {t: {run: x, matrix: " + dump_json(matrix) + "}}";
    if (expected.empty()) {
      RC_ASSERT(contains(refusal(text), "leaves no job"));
      return;
    }
    std::vector<Combination> found;
    const Plan plan = load(text);
    for (const PlannedJob& job : plan.jobs()) found.push_back(matrix_json(job.matrix).get<Combination>());
    RC_ASSERT(found == expected);
  });
}

TEST(Names, AreTheSameForAnyOrderOfAxesAndDifferForOtherValues) {
  testing::check_property(
      [] {
        const auto value = rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab,]=\"\\ [")));
        const std::string a = name_part("a", *value);
        const std::string b = name_part("b", *value);
        const std::string c = name_part("c", *value);
        RC_ASSERT(canonical_name(fmt::format("t[{},{},{}]", c, a, b)) == fmt::format("t[{},{},{}]", a, b, c));
      },
      300);
  EXPECT_NE(name_part("a", "\"\""), name_part("a", ""));
}

}  // namespace
}  // namespace shakedown::suite
