"""Evidence that is not read, or that does not fit, is never a clean pass; and a healthy job has no doubt."""

import json

import pytest
import yaml
from support import STEADY_START, step_lines

FAILING_REPORT = """echo '<testsuite><testcase name="a"><failure/></testcase></testsuite>'"""
PREEMPTED = "kill -TERM $PPID; while :; do sleep 0.05; done"


def job_with(project, status=None, **test):
    project.suite(yaml.safe_dump({"tests": {"t": test}}))
    return project.run(status=status)["t"]


def outcome(job):
    return job["failure"]["cause"] if job["failure"] else job["verdict"], [doubt["kind"] for doubt in job["doubts"]]


def copies(project, files):
    """A script that puts these files in the output folder."""
    for name, text in files.items():
        project.write(f"given/{name}", text)
    return 'cp -r given/. "$SHAKEDOWN_OUTPUT"'


def losses(*values, first=1):
    return "".join(f'{{"step": {step}, "loss": {value}}}\n' for step, value in enumerate(values, first))


@pytest.mark.parametrize(
    ("files", "checks", "expected"),
    [
        ({"m.jsonl": losses(2, 2, 2)}, {"steps": 3}, ("passed", [])),
        ({"m.jsonl": losses(2, "null", 2)}, {}, ("doubt", ["unread-value"])),
        ({"m.jsonl": losses(2, '"n/a"', 2)}, {}, ("doubt", ["unread-value"])),
        ({"m.jsonl": losses(2, '{"total": NaN}')}, {}, ("doubt", ["unread-value"])),
        ({"m.jsonl": losses(2, 2) + losses("null", first=2)}, {}, ("passed", ["unread-value"])),
        ({"m.jsonl": losses(2) + '{"step": 2, "lo'}, {}, ("doubt", ["unread-line"])),
        ({"m.jsonl": losses(2) + '{"step": 2, "loss": Na\n' + losses(2, first=3)}, {}, ("doubt", ["unread-line"])),
        ({"m.jsonl": losses(2) + '{"step": 2, "loss": 1\n' + losses(2, 2, first=2)}, {}, ("passed", [])),
        ({"m.jsonl": '{"loss": NaN}\n'}, {}, ("doubt", ["unread-line"])),
        ({"m.log": 'config {"loss": 0.5, "f": <function f at 0x1>}\n'}, {}, ("passed", [])),
        ({"m.jsonl.xz": b"\xfd7zXZ\0\0\4"}, {}, ("doubt", ["unread-file"])),
        ({"pictures.zip": b"PK\3\4\0\0\0\0"}, {}, ("passed", ["unread-file"])),
        ({"pictures.zip": b"PK\3\4\0\0\0\0"}, {"collect": {"exclude": ["*.zip"]}}, ("passed", [])),
        ({"m.yaml": losses("NaN")}, {}, ("non-finite-loss", [])),
        ({"train.py": f"print('{losses('NaN').strip()}')"}, {}, ("passed", [])),
        ({"m.jsonl": losses(2)}, {"collect": {"include": ["*.png"]}}, ("passed", ["unmatched-include"])),
        (
            {"train.jsonl": losses(50), "eval.jsonl": losses(2, first=2)},
            {"expect": {"loss": {"max": 3}}},
            ("expectation", []),
        ),
        ({"train.jsonl": losses(2), "eval.jsonl": losses(2, first=9)}, {"steps": 9}, ("incomplete", [])),
        ({"eval.jsonl": losses(2)}, {"expect": {"loss": {"max": 3}}}, ("passed", ["unread-value"])),
        ({"eval.jsonl": losses(2)}, {"expect": {"eval/loss": {"max": 3}}}, ("passed", [])),
        ({"eval.jsonl": losses("NaN")}, {}, ("non-finite-loss", [])),
        ({"train_eval.jsonl": losses(2, 2)}, {"steps": 2}, ("passed", [])),
        ({"rank0.jsonl": losses(*[2] * 9), "rank1.jsonl": losses(2, 2)}, {}, ("passed", ["short-rank"])),
        ({"rank0.jsonl": losses(*[2] * 9), "rank1.jsonl": losses(2, 2)}, {"steps": 9}, ("incomplete", ["short-rank"])),
        ({"m.jsonl": losses(2, 0)}, {}, ("passed", ["implausible-value"])),
        ({"m.jsonl": losses(2, 0)}, {"expect": {"loss": {"max": 3}}}, ("doubt", ["implausible-value"])),
        ({"m.jsonl": losses(2, 0.01, 0, 0)}, {}, ("passed", ["implausible-value"])),
        ({"m.jsonl": losses(2, 'NaN, "val": 1', 2)}, {}, ("non-finite-loss", [])),
        ({"m.jsonl": losses(2).strip() + losses("NaN", first=2)}, {}, ("non-finite-loss", [])),
        ({"m.jsonl": losses(2) + losses('1, "split": "dev"', first=9)}, {"steps": 9}, ("incomplete", [])),
        ({"m.jsonl": losses(*['2, "rank": 0'] * 9) + losses('2, "rank": 1')}, {}, ("passed", ["short-rank"])),
        ({"gpu0.log": "{'loss': 2}\n" * 9, "gpu1.log": "{'loss': 2}\n" * 2}, {}, ("passed", ["short-rank"])),
        ({"m.jsonl": losses("null", 2)}, {}, ("passed", ["unread-value"])),
        ({"m.log": "{'loss': 'mse'}\n" + losses(2)}, {}, ("passed", [])),
        ({"train.jsonl": losses(2), "test.jsonl": losses(2, first=9)}, {"steps": 9}, ("incomplete", [])),
        ({"train.jsonl": losses(2), "eval/a/m.jsonl": losses(2, first=9)}, {"steps": 9}, ("incomplete", [])),
        ({"test.jsonl": losses(2), "validation-run/m.jsonl": losses(2, 2)}, {"steps": 2}, ("passed", [])),
        ({"a.jsonl": losses(2.001, 2), "b.jsonl": losses(2.003, 2, 2, 2)}, {"steps": 4}, ("incomplete", [])),
        (
            {"train.jsonl": losses(2), "eval_results.json": '{"loss": 9}'},
            {"expect": {"loss": {"max": 3}}},
            ("passed", []),
        ),
        ({"all_results.json": '{"train_loss": NaN}'}, {}, ("doubt", ["implausible-value"])),
        (
            {"result.json": '[{"task": "a", "acc": 1}, {"task": "b", "error": "OOM"}]'},
            {"expect": {"acc": {"min": 1}}},
            ("doubt", ["unread-value"]),
        ),
        ({"w.pt": b"PK\3\4\0\0\0\0"}, {"collect": {"include": ["*.pt"]}}, ("passed", [])),
        ({"m.jsonl": losses(2, 0.5, 0.001, 0)}, {"expect": {"loss": {"max": 3}}}, ("passed", [])),
    ],
)
def test_what_a_jobs_files_leave_open(project, files, checks, expected):
    job = job_with(project, run=copies(project, files), **checks)
    assert outcome(job) == expected
    assert {doubt["text"] for doubt in job["doubts"]} <= set(job["warnings"])


@pytest.mark.parametrize("include", ["*.png", "**/results", "./results"])
@pytest.mark.parametrize("place", ["junit.xml", "results/junit.xml", "5/junit.xml", ".kept/junit.xml"])
def test_include_and_markers_hide_no_report(project, include, place):
    script = f'cd "$SHAKEDOWN_OUTPUT"; mkdir results 5 .kept; touch 5/.metadata; {FAILING_REPORT} > {place}'
    assert outcome(job_with(project, run=script, collect={"include": [include]}))[0] == "assertion"


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("latency=12.5", ("passed", [])),
        ("latency=1,234.5", ("doubt", ["unread-value"])),
        ("latency=5,256,3.2", ("passed", [])),
        ("latency=5\n+ grep latency=500", ("passed", [])),
        ("latency=5\nlatency=n/a", ("doubt", ["unread-value"])),
        ("latency=n/a\nlatency=5", ("passed", ["unread-value"])),
        ("latency=5\nlatency=500\nlatency=5", ("passed", ["stray-point"])),
        ("latency=5\nlatency=-7\nlatency=-7", ("expectation", [])),
    ],
)
def test_what_a_pattern_leaves_open(project, printed, expected):
    checks = {"metrics": {"latency": {"pattern": "latency=([0-9.]+)"}}, "expect": {"latency": {"min": 1, "max": 100}}}
    assert outcome(job_with(project, run=f"echo '{printed}'", **checks)) == expected


def test_a_file_that_breaks_a_bound_is_not_outvoted_by_the_log(project):
    lines = "".join(f'{{"learning/loss": 3.5, "step": {step}}}\n' for step in range(3))
    script = f"{step_lines(3)}; {copies(project, {'metrics.txt': lines})}"
    assert outcome(job_with(project, run=script, expect={"loss": {"max": 3}})) == ("doubt", ["disagreement"])


def test_strict_fails_any_doubt_and_allow_spares_one_kind(project):
    project.suite("""
        strict: true
        tests:
          strict: {run: "true", collect: {include: [x]}}
          lax: {run: "true", collect: {include: [x]}, strict: false}
          allowed: {run: "true", collect: {include: [x]}, allow: [unmatched-include]}
          other: {run: "true", collect: {include: [x]}, allow: [stray-point]}
    """)
    verdicts = {name: outcome(job) for name, job in project.run(status=1).items()}
    shown, failed = ("passed", ["unmatched-include"]), ("doubt", ["unmatched-include"])
    assert verdicts == {"strict": failed, "lax": shown, "allowed": shown, "other": failed}
    project.suite("tests: {t: {run: x, allow: [stray-points]}}")
    assert 'did you mean "stray-point"' in project.call("plan", status=2).stderr


def test_every_report_shows_a_doubt_beside_the_pass(project, serve, browser):
    project.suite('tests: {t: {run: "true", collect: {include: [never-written]}}}')
    ran = project.call("run")
    assert "1 passed (1 with doubts)" in ran.stdout
    assert "passed, with 1 doubt" in project.call("status", 1).stdout
    reports = [path.read_text() for path in (project.path / ".shakedown/runs/1").glob("*.*") if path.stat().st_size]
    assert len(reports) >= 3
    for report in (ran.stdout, project.call("status", "--job", 1).stdout, *reports):
        assert "never-written" in report.replace("\\", "")
    page = browser.new_page()
    url = serve(project, "--no-gc").url
    for place, text in (("", "1 doubt"), ("#/runs/1", "1 doubt"), ("#/jobs/1", "never-written")):
        page.goto(f"{url}/{place}")
        page.get_by_text(text).first.wait_for()


def test_a_training_that_starts_over_is_judged_by_what_followed(project):
    checks = {"steps": 10, "strict": True}
    again = job_with(project, run=f"{step_lines(4)}; {step_lines(10)}", **checks)
    assert (outcome(again), again["metrics"]["loss"]["count"], "loss#2" in again["metrics"]) == (
        ("passed", []),
        10,
        False,
    )
    for other in (f"{step_lines(4, loss=7)}; {step_lines(10)}", f"{step_lines(10)}; {step_lines(4)}"):
        assert outcome(job_with(project, run=other, **checks))[0] == "incomplete"


@pytest.mark.parametrize(
    ("steps", "loss", "expected"), [(10, 2, "passed"), (9, 2, "incomplete"), (10, 4, "expectation")]
)
def test_a_job_that_is_preempted_after_its_last_step_is_judged_by_those_steps(project, steps, loss, expected):
    script = f'[ "$SHAKEDOWN_ATTEMPT" = 2 ] || {{ {step_lines(steps, loss=loss)}; {PREEMPTED}; }}'
    assert outcome(job_with(project, run=script, steps=10, expect={"loss": {"max": 3}})) == (expected, [])


def test_a_later_attempt_does_not_replace_the_evidence_of_the_one_that_trained(project):
    first = f'{step_lines(3)}; {FAILING_REPORT} > "$SHAKEDOWN_OUTPUT/a.xml"; {PREEMPTED}'
    script = f'[ "$SHAKEDOWN_ATTEMPT" = 2 ] || {{ {first}; }}; {copies(project, {"b.xml": report_of(1)})}'
    assert outcome(job_with(project, run=script, steps=3))[0] == "assertion"


def test_a_zero_is_no_improvement_and_no_baseline(project):
    line = "completed step: $i, seconds: $(cat time), TFLOP/s/device: $(cat rate), loss: $(cat time)"
    test = {"run": f'for i in 0 1 2; do echo "{line}"; done', "metrics": yaml.safe_load(STEADY_START)}
    project.suite(yaml.safe_dump({"tests": {"t": test}}))

    def night(time, rate):
        project.write("time", time)
        project.write("rate", rate)
        return project.run()["t"]

    for _ in range(3):
        night("2.0", "100")
    for _ in range(4):
        broken = night("0.000", "inf")
        assert outcome(broken) == ("passed", ["implausible-value"] * 3)
        assert not any("improved" in note for note in broken["history"])
    assert night("2.0", "100")["metrics"]["step_time"]["baseline"] == 2


def report_of(passing, skipped=0):
    cases = [f"<testcase name='p{n}'/>" for n in range(passing)]
    cases += ["<testcase name='s'><skipped/></testcase>"] * skipped
    return f"<testsuite>{''.join(cases)}</testsuite>"


def rows_of(*ops):
    return "".join(json.dumps({"metrics": {"bw": 5}, "dimensions": {"op": op}}) + "\n" for op in ops)


@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        ({"j.xml": report_of(5)}, {"j.xml": report_of(1, 4)}, "fewer test cases"),
        ({"j.xml": report_of(5)}, None, "fewer test cases"),
        ({"rank0.jsonl": losses(2), "rank1.jsonl": losses(2)}, {"rank1.jsonl": ""}, "fewer ranks"),
        ({"r.jsonl": rows_of("a", "b")}, {"r.jsonl": rows_of("a")}, "missing: [op=b]"),
        ({"r.jsonl": rows_of("a", "b")}, {"r.jsonl": rows_of("a", "c")}, "missing: [op=b]"),
        ({"m.jsonl": losses('2, "gain": 1')}, {"m.jsonl": losses(2)}, "missing: gain"),
        ({"m.jsonl": losses(2, 2, 2)}, {"m.jsonl": losses(2, 2)}, "loss has 2, not 3"),
    ],
)
def test_less_evidence_is_a_doubt_until_it_is_accepted(project, before, after, told):
    script = copies(project, before)
    assert outcome(job_with(project, run=script)) == ("passed", [])
    if after is None:
        (project.path / "given/j.xml").unlink()
    else:
        copies(project, after)
    for strict, verdict in ((False, "passed"), (False, "passed"), (True, "doubt")):
        job = job_with(project, run=script, strict=strict)
        assert outcome(job) == (verdict, ["less-evidence"])
        assert told in job["doubts"][0]["text"]
    project.call("history", "accept", "t", "--reason", "meant")
    assert outcome(job_with(project, run=script, strict=True)) == ("passed", [])


def test_a_host_that_falls_silent_is_a_doubt(project):
    script = f'[ "$SHAKEDOWN_HOST" = 1 -a -e quiet ] || {step_lines(3)}'
    assert outcome(job_with(project, run=script, hosts=2, steps=3)) == ("passed", [])
    project.write("quiet", "")
    assert "fewer hosts" in job_with(project, run=script, hosts=2, steps=3)["doubts"][0]["text"]
