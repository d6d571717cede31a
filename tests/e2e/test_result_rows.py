"""Results with different dimensions are each a series, with their own bounds and history."""

import json
import re

import pytest
import yaml

NCCL = "#  size  count  type  time  algbw  busbw\n 8 2 float 9.0 0.01 0.01\n 1024 256 float 9.0 80 90\n"


def xlml(*rows):
    return "".join(
        json.dumps({"metrics": {"bw": value}, "dimensions": dimensions}) + "\n" for value, dimensions in rows
    )


def run_with(project, text, name="rows.txt", status=None, **test):
    project.write("given", text)
    project.suite(yaml.safe_dump({"tests": {"t": {"run": f'cp given "$SHAKEDOWN_OUTPUT/{name}"'} | test}}))
    return project.run(status=status)["t"]


def rows_of(job):
    return {name: metric["value"] for name, metric in job["metrics"].items() if "[" in name}


@pytest.mark.parametrize(
    ("name", "text", "test", "rows"),
    [
        (
            "r",
            xlml((1, {"op": "a", "n": 8}), (2, {"n": 8, "op": "b c"})),
            {},
            {"bw[n=8,op=a]": 1, 'bw[n=8,op="b c"]': 2},
        ),
        ("r", xlml((1, {"op": "a", "n": 8}), (3, {"op": "a", "n": 9})), {"dimensions": ["op"]}, {"bw[op=a]": 2}),
        (
            "r",
            xlml((1, {"model_id": "m", "run_id": 7, "git_commit": "c0", "at": "2027-01-01T00:00"})),
            {},
            {"bw[model_id=m]": 1},
        ),
        (
            "r",
            "a: 1\nb: 2\n",
            {"metrics": {"bw": {"pattern": r"(?P<op>\w): (?P<value>\d)"}}},
            {"bw[op=a]": 1, "bw[op=b]": 2},
        ),
        ("r", "1 2 0.1\n2 3 0.2\n", {"metrics": {"x": {"pattern": r"(?P<step>\d) (?P<value>\d) (?P<lr>.*)"}}}, {}),
        ("r", NCCL, {}, {"bus_bandwidth[size=8]": 0.01, "bus_bandwidth[size=1024]": 90}),
        ("result.json", '{"task": "a", "acc": 0.5}', {}, {"acc[task=a]": 0.5}),
        ("result.json", '[{"n": 1, "bw": 5}, {"n": 2, "bw": 7}]', {}, {"bw[n=1]": 5, "bw[n=2]": 7}),
        (
            "results.json",
            '{"v": "x", "rows": [\n {"op": "a", "bw": 5},\n {"op": "b", "bw": NaN}]}',
            {},
            {"bw[op=a]": 5, "bw[op=b]": "nan"},
        ),
        ("result.json", '[{"qps": 0.5, "bw": 5}, {"qps": 1.5, "bw": 7}]', {}, {"bw[qps=0.5]": 5, "bw[qps=1.5]": 7}),
        ("config.json", '{"task": "a", "acc": 0.5}', {}, {}),
    ],
)
def test_rows_are_named_by_the_dimensions_that_count(project, name, text, test, rows):
    job = run_with(project, text, name, **test)
    assert (rows_of(job), job["doubts"]) == (rows, [])


@pytest.mark.parametrize(
    ("expect", "cause"),
    [
        ({"bw": {"min": 1}}, None),
        ({"bw": {"min": 50}}, "expectation"),
        ({"bw[op=b]": {"min": 50}}, None),
        ({"bw[op=a]": {"min": 50}}, "expectation"),
        ({"bw[op=b,n=8]": {"max": 50}}, "expectation"),
        ({"bw[op=z]": {"min": 0}}, "missing-metric"),
    ],
)
def test_a_bound_holds_for_each_row_that_it_names(project, expect, cause):
    job = run_with(
        project, xlml(*((bw, {"op": op, "n": 8}) for bw, op in ((1, "a"), (90, "b"), (91, "c")))), expect=expect
    )
    assert (job["failure"] or {}).get("cause") == cause
    assert job["metrics"]["bw"]["value"] == 90


def test_a_minimum_for_nccl_tests_holds_from_the_first_size_that_reaches_it(project):
    expect = {"bus_bandwidth": {"min": 40}}
    healthy = run_with(project, NCCL, expect=expect)
    assert (healthy["verdict"], healthy["doubts"]) == ("passed", [])
    collapsed = NCCL + " 2048 512 float 9.0 80 95\n 4096 1024 float 9.0 80 96\n 8192 2048 float 9.0 8 9\n"
    assert "bus_bandwidth[size=8192] is 9" in run_with(project, collapsed, expect=expect)["failure"]["hint"]
    peak = run_with(project, collapsed, expect=expect, metrics={"bus_bandwidth": {"aggregate": "max"}})
    assert (peak["verdict"], peak["doubts"]) == ("passed", [])


def named_lines(*values):
    return "".join(f"op={op} bw={value}\n" for op, value in values)


def row_lines(*values):
    return xlml(*((value, {"op": op}) for op, value in values))


def plain_lines(*values):
    return "".join(json.dumps({"metrics": {f"bw_{op}": value}, "dimensions": {}}) + "\n" for op, value in values)


@pytest.mark.parametrize("aggregate", [{}, {"aggregate": "last"}])
@pytest.mark.parametrize("others", [[("a", 90)], []], ids=["reordered", "fewer"])
@pytest.mark.parametrize(
    ("lines", "metric", "rule", "name"),
    [
        (named_lines, "bw", {"pattern": r"op=(?P<op>\w) bw=(?P<value>\d+)"}, "bw[op=b]"),
        (row_lines, "bw", {}, "bw[op=b]"),
        (plain_lines, "bw_b", {}, "bw_b"),
    ],
)
def test_a_bad_value_counts_wherever_its_host_prints_it(project, lines, metric, rule, name, others, aggregate):
    project.write("given-0", lines(("a", 90), ("b", 90)))
    project.write("given-1", lines(("b", 10), *others))
    test = {"hosts": 2, "run": "cat given-$SHAKEDOWN_RANK", "expect": {metric: {"min": 40}}}
    project.suite(
        yaml.safe_dump({"tests": {"t": test | {"metrics": {metric: {"better": "higher"} | rule | aggregate}}}})
    )
    job = project.run(status=1)["t"]
    assert job["failure"]["cause"] == "expectation"
    assert (job["metrics"][name]["value"], job["metrics"][name]["count"]) == (10, 1)


def test_a_long_row_keeps_the_places_of_its_lines(project):
    project.write("rows.log", named_lines(*[("a", 1), ("b", 2), ("b", 3)] * 5000))
    table = project.call("metrics", "rows.log", "--pattern", r"bw=op=(?P<op>\w) bw=(?P<value>\d+)").stdout
    assert re.search(r"^bw\[op=a\] +1 +median +5000 +0 +14997 ", table, re.M)


def test_one_slow_row_regresses_although_a_dimension_changes_every_run(project):
    def night(number, slowest):
        rows = [(bw, {"op": op, "ticket": f"t{number}"}) for bw, op in ((slowest, "a"), (100, "b"), (100, "c"))]
        return run_with(project, xlml(*rows), metrics={"bw": {"better": "higher"}}, strict=True)

    assert [night(number, 100)["verdict"] for number in range(8)] == ["passed"] * 8
    slow = night(8, 10)
    assert slow["verdict"] == "regressed"
    assert "bw[op=a] 10 is 90.0% below" in slow["reason"]


def test_a_row_keeps_its_past_when_a_version_in_its_name_changes(project):
    def night(version, slowest):
        rows = [(bw, {"op": op, "jax": version}) for bw, op in ((slowest, "a"), (100, "b"), (100, "c"))]
        return run_with(project, xlml(*rows), metrics={"bw": {"better": "higher"}})

    assert [night("0.7", 100)["verdict"] for _ in range(3)] == ["passed"] * 3
    slow = night("0.8", 10)
    assert (slow["verdict"], slow["doubts"]) == ("regressed", [])
