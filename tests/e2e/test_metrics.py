"""`shakedown metrics` as its user meets it: folders, standard input, flags, output and bad input."""

import csv
import json
import random

import pytest
from support import ROOT


def steps(count, seconds=1.0):
    return "".join(f"completed step: {step}, seconds: {seconds:.3f}, loss: {9 - step:.3f}\n" for step in range(count))


def test_a_folder_gives_a_table_with_charts_and_names_the_slow_host(project):
    for host, seconds in enumerate((1.0, 1.5, 1.0)):
        project.write(f"logs/worker-{host}/stdout", steps(8, seconds))
    result = project.call("metrics", "logs")
    assert result.stdout.splitlines()[1].split() == ["loss", "2", "last", "8", "0", "7", "█▇▆▅▄▃▂▁"]
    assert "host 1 is slower than its peers" in result.stderr
    assert project.json("metrics", "logs")["slow_hosts"] == [{"host": 1, "name": "host 1", "ratio": 1.5}]


def test_standard_input_with_a_pattern_and_an_aggregate(project):
    with project.write("a", "rate=1\nrate=9\nrate=2\nrate=3\n").open() as log:
        flags = ("--pattern", "rate=rate=(\\d+)", "--aggregate", "rate=mean", "--warmup", 2)
        metric = project.json("metrics", "-", *flags, stdin=log)["metrics"]["rate"]
    assert (metric["value"], metric["count"]) == (2.5, 4)


def test_only_the_last_attempt_of_a_job_counts(project):
    project.write("job/attempt-1/host-0.log", steps(9))
    project.write("job/attempt-2/host-0.log", steps(3))
    project.write("job/attempt-2/host-0/out.xml", '<testsuite><testcase name="a"><failure/></testcase></testsuite>')
    result = project.json("metrics", "job")
    assert (result["steps"], result["metrics"]["tests_failed"]["value"]) == ([3], 1)


def test_names_stay_text_in_csv_and_on_the_terminal(project):
    project.write("m.jsonl", json.dumps({"metrics": {'=cmd(1,"2")': 1.5, "\x1b[2Jx": 2}, "dimensions": {}}) + "\n")
    rows = list(csv.reader(project.call("metrics", "m.jsonl", "--csv", "--points").stdout.splitlines()))
    assert ['\'=cmd(1,"2")', "0", "1.5"] in rows
    assert "\x1b" not in project.call("metrics", "m.jsonl").stdout


def test_xlml_rows_read_the_same_as_lines_as_an_array_and_indented(project):
    rows = [{"metrics": {"step_time": 2 - run / 4, "a, b": run}, "dimensions": {"note": '} "{'}} for run in range(3)]
    forms = ["\n".join(map(json.dumps, rows)), json.dumps(rows), json.dumps(rows, separators=(",", ":"))]
    forms += [json.dumps(rows, indent=2, sort_keys=True), "\n".join(json.dumps(row, indent=4) for row in rows)]
    for text in forms:
        project.write("out/rows.json", text + "\n")
        for path in ("out/rows.json", "out"):
            result = project.json("metrics", path, "--points")
            assert result["metrics"]["step_time"]["points"] == [[0, 2], [1, 1.75], [2, 1.5]], text
            assert (result["metrics"]["a, b"]["count"], result["warnings"]) == (3, [])


def test_a_cut_off_array_of_rows_gives_the_whole_ones_and_a_warning(project):
    project.write("rows.json", json.dumps([{"metrics": {"step_time": 2}, "dimensions": {}}] * 3, indent=1)[:-20])
    result = project.json("metrics", "rows.json")
    assert result["metrics"]["step_time"]["count"] == 2
    assert "rows.json:14: damaged or cut off" in result["warnings"][0]


def test_a_log_that_starts_with_other_json_is_still_a_log(project):
    project.write("a.log", json.dumps([{"name": "run"}], indent=1) + "\n" + steps(3))
    assert project.json("metrics", "a.log")["metrics"]["loss"]["count"] == 3


def test_nothing_readable_lists_what_was_looked_for(project):
    project.write("empty.log", "")
    project.write("noise.log", random.Random(1).randbytes(50_000))
    result = project.call("metrics", "empty.log", "noise.log", status=3)
    assert result.stdout == ""
    for words in ("empty.log is empty", "noise.log:1: binary data", "MaxText", "TensorBoard", "JUnit"):
        assert words in result.stderr


def test_wrong_usage_is_explained(project):
    project.write("a.log", steps(1))
    project.write("f.yaml", "- name: x\n  lnes: []\n")
    for arguments, words in (
        (["gone.log"], "gone.log"),
        (["a.log", "--aggregate", "loss=meen"], 'did you mean "mean"'),
        (["a.log", "--pattern", "x=(["], "not a valid"),
        (["a.log", "--formats", "f.yaml"], "f.yaml:2:3"),
    ):
        assert words in project.call("metrics", *arguments, status=2).stderr


def test_more_points_than_are_kept_leave_the_count_the_last_and_the_extremes_exact(project):
    names = [f"m{i}" for i in range(8)]
    values = " ".join(f"{name}={{0}}" for name in names)
    project.write("big.log", "".join(f"@ s={step} {values.format(step * 7919 % 200_003)}\n" for step in range(200_003)))
    project.write("f.yaml", json.dumps([{"name": "x", "lines": [{"match": "@ s=", "step": "s", "keep": names}]}]))
    flags = ("--formats", "f.yaml", "--aggregate", "m0=max", "--aggregate", "m1=last")
    result = project.json("metrics", "big.log", *flags)
    metrics = result["metrics"]
    assert "even sample" in result["warnings"][0]
    assert {metric["count"] for metric in metrics.values()} == {200_003}
    assert (metrics["m0"]["value"], metrics["m1"]["value"]) == (200_002, 200_002 * 7919 % 200_003)
    assert all(abs(metrics[name]["value"] - 100_001) < 1000 for name in names[2:])


def test_the_manuals_format_works(project):
    page = (ROOT / "docs/formats.md").read_text()
    project.write("f.yaml", page.split("```yaml\nformats:\n")[1].split("```")[0])
    project.write("a.log", "[train] it=12 nll=2.31 ms/it=412.5 grad=0.8\n")
    metrics = project.json("metrics", "a.log", "--formats", "f.yaml")["metrics"]
    assert {name: metric["value"] for name, metric in metrics.items()} == {
        "loss": 2.31,
        "step_time": 0.4125,
        "grad": 0.8,
    }


def test_a_jobs_folder_is_read_with_its_suites_patterns(project):
    project.suite("""
        tests:
          t:
            run: for n in 9 1 2; do echo "goodput=$n"; done
            warmup: 1
            metrics: {goodput: {pattern: 'goodput=(\\d+)', aggregate: max}}
        """)
    project.run()
    (folder,) = project.path.glob(".shakedown/runs/*/[0-9]*")
    for path in (folder, folder / "attempt-1/host-0.log"):
        assert project.json("metrics", path)["metrics"]["goodput"]["value"] == 2
    assert project.json("metrics", folder, "--warmup", 0)["metrics"]["goodput"]["value"] == 9


def test_wrong_values_in_a_collective_are_no_pass(project):
    project.write(
        "table", "#  size  count  type  time  algbw  busbw  #wrong\n  1024  256  float  28.0  0.04  0.07  3\n"
    )
    project.suite("tests: {t: {run: cat table}}")
    assert "3 of the values that nccl-tests checked are wrong" in project.run(status=1)["t"]["warnings"][0]


def test_megatrons_golden_values_are_compared(project):
    for name, fall in (("a", 0.25), ("b", 0.25), ("c", 0.5)):
        values = {str(step): 10 - fall * step for step in range(1, 5)}
        project.write(f"{name}.json", json.dumps({"lm loss": {"start_step": 1, "values": values}}, indent=4))
    assert project.json("diff", "a.json", "b.json", status=None)["loss"]["verdict"] == "same"
    assert project.json("diff", "a.json", "c.json", status=1)["loss"]["verdict"] == "different"


@pytest.mark.parametrize(
    ("files", "flaky"),
    [
        (["16.7.xml"], True),
        (["16.0.xml", "verbose.log"], True),
        (["16.0.xml", "summary.log"], True),
        (["16.0.xml"], False),
    ],
)
def test_what_pytest_ran_again_is_flaky(project, files, flaky):
    tests = project.json("metrics", *(ROOT / "tests/cases/reruns" / name for name in files))["tests"]
    assert [(test["name"], test["outcome"], test["flaky"]) for test in tests] == [
        ("checks.test_r::test_steady", "passed", False),
        ("checks.test_r.TestGroup::test_flaky[a b]", "passed", flaky),
        ("checks.test_r::test_broken", "failed", False),
    ]


def test_reruns_that_nothing_names_are_a_warning(project):
    project.write("job/junit.xml", '<testsuite name="pytest" tests="1"><testcase name="a"/></testsuite>')
    project.write("job/host-0.log", "===== 1 passed, 2 rerun in 0.03s =====\n")
    assert "give it -rR" in project.json("metrics", "job")["warnings"][0]
