"""`compare:`, which says what `--against` holds a change to, and `approve`."""

import numpy as np
import pytest
from gating import commit, start_repository, suite_with


def against(project, status, **files):
    for name, text in files.items():
        project.write(name, text)
    return project.run("--against", "main", status=status)["train"]


def test_hlo_that_is_only_reported_is_shown_and_leaves_the_rest_to_decide(project):
    start_repository(project, "compare: {hlo: report, loss: {tolerance: 1e-2}}")
    diff = against(project, 0, model="tanh cosine", loss="2.51")["diff"]
    assert (diff["verdict"], diff["hlo"]["verdict"], diff["reported"]) == ("equivalent", "different", ["hlo"])
    assert against(project, 1, loss="2.6")["diff"]["why"].startswith("loss: the curves part at step 0")


def test_the_command_lines_tolerance_goes_before_the_tests_even_where_it_is_the_default(project):
    start_repository(project, "compare: {loss: {tolerance: 1e-2}}")
    against(project, 0, loss="2.51")
    project.run("--against", "main", "--tolerance", "1e-4", status=1)


def test_a_comparison_that_only_reports_is_no_pass(project):
    start_repository(project, "compare: {hlo: report, loss: report}")
    assert "only reports" in against(project, 3, loss="9")["diff"]["reason"]


def test_an_allowance_takes_the_place_of_the_usual_bar_and_gets_its_runs(project):
    start_repository(project, "compare: {step_time: {max_change: 30%}}")
    assert against(project, 0, seconds="1.28")["diff"]["speed"]["step_time"]["runs"] == {"before": 1, "after": 1}
    against(project, 0, seconds="0.5")
    diff = against(project, 1, seconds="1.4")["diff"]
    assert diff["why"] == "step_time: changed by +40.0%, and 30% is allowed"
    assert diff["speed"]["step_time"]["runs"] == {"before": 3, "after": 3}


def test_a_metric_that_nobody_gave_is_no_pass(project):
    start_repository(project, "compare: {acuracy: {max_change: 1%}}")
    assert against(project, 3)["diff"]["reason"] == "neither side has acuracy"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("compare: {hlo: ignore}", '"hlo" cannot be "ignore"'),
        ("compare: {step_time: {max_change: 3}}", "a share, such as 3%"),
        ("compare: {loss: {max_change: 3%}}", 'unknown key "max_change"'),
        ("compare: {step_time: 3%}", "{max_change: 3%} or report"),
        ("golden: ../other.json", "within the suite's folder"),
        ("may_fail: [device-ooom]", 'did you mean "device-oom"'),
        ("may_fail: [node-lost]", "no cause that a test may fail with"),
        ("shards: 0", "at least 1"),
    ],
)
def test_slips_in_the_keys_are_refused(project, keys, words):
    assert words in start_repository(project, keys).call("plan", status=2).stderr


def test_the_report_leads_with_why_and_names_the_commits(project):
    start_repository(project).git("checkout", "-qb", "change")
    commit(project, "Use a larger loss", loss="3.5")
    out = project.call("run", "--against", "main", status=1).stdout
    assert "Why: loss: the curves part at step 0: 2.5 before, 3.5 after" in out
    assert f"Before: {project.git('rev-parse', 'main')[:10]} The first model" in out
    assert f"After: {project.git('rev-parse', 'HEAD')[:10]} Use a larger loss" in out
    assert "shakedown approve 1 --reason TEXT" in out
    page = (project.path / ".shakedown/runs/1/report.html").read_text()
    assert '<a href="1/diff.html">' in page and "Loss, before and after" in page


@pytest.fixture
def approved(project):
    """Six nights, and a branch whose slower model and higher loss are approved."""
    start_repository(project)
    for _ in range(6):
        project.run()
    project.git("checkout", "-qb", "change")
    commit(project, model="tanh cosine", loss="3.5", seconds="1.5")
    job = against(project, 1)
    project.call("approve", job["id"], "--reason", "a new activation", env={"USER": "maintainer"})
    assert project.json("report", job["run"])["jobs"][0]["verdict"] == "passed"
    return project


def test_an_approval_holds_for_its_differences_and_lapses_with_them(approved):
    commit(approved, README="A word more")
    job = against(approved, 0)
    assert job["diff"]["verdict"] == "different"
    assert (job["diff"]["approval"]["by"], job["diff"]["approval"]["reason"]) == ("maintainer", "a new activation")
    assert "by maintainer: a new activation" in approved.call("report").stdout
    # The first is behind the approved cause, where no list of first causes shows it.
    for slip in ({"model": "tanh sine"}, {"loss": "3.6"}, {"seconds": "2.5"}):
        job = against(approved, 1, **slip)
        assert "approval" not in job["diff"] and any("does not hold here" in note for note in job["history"])
        approved.git("checkout", "-q", ".")


def squash(project):
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--squash", "change")
    commit(project)


def test_after_the_merge_the_approved_level_is_the_baseline(approved):
    squash(approved)
    assert "it is at the level that maintainer approved: a new activation" in approved.run()["train"]["history"]
    for _ in range(3):
        assert approved.run()["train"]["metrics"]["step_time"]["baseline"] == pytest.approx(1.5)
    commit(approved, seconds="1.7")
    approved.run(status=1)


def test_an_approval_excuses_neither_a_worse_level_nor_another_change(approved):
    approved.git("checkout", "-q", "main")
    commit(approved, seconds="1.5")
    approved.run(status=1)
    approved.git("reset", "-q", "--hard", "HEAD^")
    squash(approved)
    commit(approved, seconds="2.0")
    approved.run(status=1)


def test_what_was_not_seen_cannot_be_approved(project):
    start_repository(project)
    for status, files, words in (
        (0, {}, "it has passed"),
        (1, {"loss": "nan"}, "did not pass its own checks"),
        (
            1,
            {
                "loss": "2.5",
                "model": "tanh sine",
                "train.sh": (project.path / "train.sh").read_text().replace(" 2 3;", ";"),
            },
            "leaves something open",
        ),
    ):
        job = against(project, status, **files)
        assert words in project.call("approve", job["id"], "--reason", "meant", status=2).stderr


def test_removing_a_test_case_from_a_strict_test_can_be_approved(project):
    report = (
        """echo "<testsuite>$(sed 's|.*|<testcase name="&"/>|' cases)</testsuite>" >"$SHAKEDOWN_OUTPUT/junit.xml"\n"""
    )
    start_repository(project, "strict: true")
    commit(project, cases="a\nb\n", **{"train.sh": (project.path / "train.sh").read_text() + report})
    project.run()
    project.git("checkout", "-qb", "change")
    commit(project, cases="a\n")
    job = against(project, 1)
    assert job["failure"]["cause"] == "doubt"
    project.call("approve", job["id"], "--reason", "b tested what is gone")
    against(project, 1, cases="b\n")
    against(project, 0, cases="a\n")
    squash(project)
    for _ in range(2):
        assert project.run()["train"]["doubts"] == []


def approve_on_a_branch(project, **files):
    project.git("checkout", "-qb", "change")
    commit(project, **files)
    project.call("approve", against(project, 1)["id"], "--reason", "meant")
    against(project, 0)


def test_the_approval_of_one_slowdown_does_not_pass_the_next(project):
    start_repository(project, "compare: {hlo: report, step_time: {max_change: 3%}}")
    approve_on_a_branch(project, seconds="1.5", note="the first change\n")
    project.git("checkout", "-q", "main")
    against(project, 1, seconds="1.49")
    project.git("checkout", "-q", ".")
    squash(project)
    script = (project.path / "train.sh").read_text()
    against(project, 1, **{"train.sh": script.replace("$(cat seconds)", "2.25")})


def test_an_approval_on_a_slow_machine_does_not_lower_the_bar(project):
    start_repository(project)
    commit(project, seconds="2.0")
    approve_on_a_branch(project, model="tanh cosine")
    project.git("checkout", "-q", "main")
    commit(project, seconds="1.0")
    for _ in range(6):
        project.run()
    squash(project)
    commit(project, seconds="1.9")
    project.run(status=1)


def test_an_allowance_holds_against_the_history_too(project):
    start_repository(project, "compare: {step_time: {max_change: 30%}}")
    for _ in range(6):
        project.run()
    against(project, 0, seconds="1.2")
    commit(project)
    project.run()
    commit(project, seconds="1.7")
    project.run(status=1)


def test_arrays_count_only_with_compare_and_are_approved_byte_for_byte(project):
    def save(**arrays):
        for name, values in arrays.items():
            np.save(project.path / name, np.array(values, dtype=np.float32))

    start_repository(project)
    save(a=[1, 2, 3], b=[1, 2])
    commit(project, **{"train.sh": (project.path / "train.sh").read_text() + 'cp ?.npy "$SHAKEDOWN_OUTPUT"\n'})
    save(a=[1, 2, 3, 4])
    assert against(project, 0)["diff"]["arrays"]["verdict"] == "different"
    approve_on_a_branch(project, **{"shakedown.yaml": suite_with("compare: {hlo: same}")})
    save(a=[1, 2, 3, 99])
    against(project, 1)
    save(a=[1, 2, 3, 4])
    (project.path / "b.npy").unlink()
    against(project, 1)
