"""Formulas, `expect_files`, `slower_cases` and `run_on`."""

import json

import buckets
import pytest
from beds.ssh import Bed
from lab import Lab
from standing import commit
from support import step_lines


def write(project, **test):
    project.write("shakedown.yaml", json.dumps({"tests": {"t": {"run": step_lines(3)} | test}}))


def values(job):
    return {name: metric["value"] for name, metric in job["metrics"].items()}


def test_a_formula_makes_a_metric_that_is_bounded_like_any_other(project):
    formulas = {"mfu": "tflops_per_device / 800", "order": "1 - -step_time * 4 / (1 + 1e0) - .5", "loss": "loss * 2"}
    metrics = {name: {"formula": formula} for name, formula in formulas.items()}
    write(project, metrics=metrics, expect={"mfu": {"min": 0.25}})
    job = project.run()["t"]
    assert [values(job)[name] for name in formulas] == [0.25, 1.5, 5]
    assert project.json("metrics", job["folder"])["metrics"]["mfu"]["value"] == 0.25
    write(project, metrics=metrics, expect={"mfu": {"min": 0.3}})
    assert "mfu is 0.25" in project.run(status=1)["t"]["failure"]["hint"]


def test_a_formula_is_worked_out_for_every_row(project):
    metrics = {"hits": {"pattern": r"(?P<task>\w+) hits=(?P<value>\d+)"}, "share": {"formula": "hits / 10"}}
    write(project, run="echo a hits=2; echo b hits=9; echo c hits=9", metrics=metrics, expect={"share": {"min": 0.5}})
    assert "share[task=a] is 0.2" in project.run(status=1)["t"]["failure"]["hint"]


@pytest.mark.parametrize(
    ("formula", "cause"), [("step_time * speed", "missing-metric"), ("step_time / 0", "expectation")]
)
def test_a_formula_with_no_value_is_no_pass(project, formula, cause):
    write(project, metrics={"x": {"formula": formula}}, expect={"x": {"min": 0}})
    assert project.run(status=1)["t"]["failure"]["cause"] == cause


def test_a_row_that_one_part_lacks_is_not_made_up_from_its_other_rows(project):
    metrics = {name: {"pattern": rf"(?P<task>\w+) {name}=(?P<value>\d+)"} for name in ("hits", "total")}
    keys = {"metrics": metrics | {"share": {"formula": "hits / total"}}, "expect": {"share": {"min": 0.5}}}
    lines = "echo a hits=9; echo a total=10; echo b hits=8"
    write(project, run=lines, **keys)
    assert project.run(status=1)["t"]["failure"]["cause"] == "missing-metric"
    write(project, run=f"{lines}; echo b total=16", **keys)
    assert values(project.run()["t"])["share[task=b]"] == 0.5


def test_a_formula_that_the_history_judges_must_give_a_number(project):
    write(project, metrics={"x": {"formula": "step_time / 0", "better": "higher"}})
    assert project.run(status=1)["t"]["failure"]["cause"] == "missing-metric"


SAVES = 'cd "$SHAKEDOWN_SHARED"; mkdir -p ckpt/10/a ckpt/20 ckpt/300; touch ckpt/10/a/x ckpt/300/done'


def test_expected_files_must_be_in_the_shared_folder(project):
    write(project, run=SAVES, expect_files=["ckpt/10", "ckpt/10/", "ckpt/*/done"])
    project.run()
    write(project, run=SAVES, expect_files=["ckpt/10", "ckpt/20", "ckpt/30"])
    failure = project.run(status=1)["t"]["failure"]
    assert [line["text"] for line in failure["evidence"]] == ["no file at ckpt/20", "no file at ckpt/30"]


def test_a_resumed_side_may_drop_the_checkpoint_that_the_job_must_leave(project):
    script = f'cd "$SHAKEDOWN_SHARED"; if rm 3; then touch 6; {step_lines(6, 3)}; else touch 3; {step_lines(3)}; fi'
    write(project, run=script, steps=3, resume={"steps": 6}, expect_files=["3"])
    commit(project)
    assert project.run("--against", "HEAD", status=None)["t"]["verdict"] == "passed"


@pytest.mark.xdist_group("expected-files")
def test_expected_files_are_looked_for_in_a_bucket(tmp_path):
    buckets.install()
    with Bed().running() as bed, buckets.serving(bed, "s3") as variables:
        lab = Lab(tmp_path, bed)
        env = variables | {"PATH": f"{buckets.PROGRAMS}:/usr/sbin:/usr/bin:/bin"}
        put = f'echo x | {buckets.PROGRAMS}/rclone rcat --s3-endpoint "$AWS_ENDPOINT_URL" ":s3,env_auth:${{SHAKEDOWN_SHARED#s3://}}/ckpt/10/x"'
        lab.test({"shared": "s3://bucket/ci"}, run=put, env=variables, expect_files=["ckpt/10", "ckpt/20"])
        failure = lab.run(env=env, status=1)["t"]["failure"]
        assert [line["text"] for line in failure["evidence"]] == ["no file at ckpt/20"]


def test_a_case_fails_only_if_it_is_slower_by_both_measures(project):
    def run(status, **seconds):
        cases = "".join(f'<testcase name="{name}" time="{time}"/>' for name, time in seconds.items())
        project.write("junit.xml", f"<testsuite>{cases}</testsuite>")
        return project.run(status=status)["t"]

    write(project, run='cp junit.xml "$SHAKEDOWN_OUTPUT"', slower_cases={"by": "20%", "at_least": "15s"})
    run(0, short=1, long=100)
    run(0, short=15, long=119, new=500)
    failure = run(1, short=1, long=121)["failure"]
    assert [line["text"] for line in failure["evidence"]] == ["long took 121 s, and usually 100 s in its last 2 runs"]


def test_cases_that_share_a_name_are_not_slower_than_each_other(project):
    project.write("junit.xml", '<testsuite><testcase name="a" time="1"/><testcase name="a" time="100"/></testsuite>')
    write(project, run='cp junit.xml "$SHAKEDOWN_OUTPUT"', slower_cases={"by": "20%", "at_least": "15s"})
    assert [project.run()["t"]["verdict"] for _ in range(2)] == ["passed"] * 2


def test_only_the_first_host_runs_and_all_are_set_up(project):
    write(
        project,
        hosts=3,
        run_on="first-host",
        setup="touch set-$SHAKEDOWN_HOST",
        steps=3,
        strict=True,
        run=f"touch ran-$SHAKEDOWN_HOST; {step_lines(3)}",
    )
    project.run()
    assert sorted(file.name for file in project.path.glob("*-?")) == ["ran-0", "set-0", "set-1", "set-2"]
    write(project, hosts=3, run_on="first-host", run="false")
    assert project.run(status=1)["t"]["failure"]["host"] == 0


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        *(
            (f"metrics: {{x: {{formula: '{bad}'}}}}", "must be made of")
            for bad in ("a +", "(a", "a b", "2", "a ^ 2", "(" * 9999)
        ),
        ("metrics: {x: {formula: a, aggregate: max}}", "no points"),
        ("expect_files: [../x]", "outside the job's folders"),
        ("expect_files: [x], target: far", "cannot be listed"),
        ("slower_cases: {by: 20%}", "must be a map such as"),
        ("run_on: first-host, launcher: mpi", "a program on each host"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_input_is_refused(project, keys, said):
    project.suite(f"targets: {{far: {{backend: ssh, machines: [a]}}}}\ntests: {{t: {{run: x, {keys}}}}}")
    assert said in project.call("plan", status=2).stderr
