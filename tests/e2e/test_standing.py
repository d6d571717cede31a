"""Which results count for the main branch, the record of acceptances, and a target's hours."""

import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

from serving import NEVER
from standing import commit, night_at, states_of
from support import Project, is_running, wait_until

LOST = "echo 'NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.'; exit 1"


def test_each_job_of_a_rerun_counts_by_itself_and_none_hides_a_newer_commit(project, serve, tmp_path_factory):
    outside = Project(tmp_path_factory.mktemp("outside"))
    tests = {"flaky": "exit 1", "lost": LOST, "overtaken": LOST}
    for name, script in tests.items():
        outside.write(name, script)
    test = "{run: 'bash %s && test ! -e bug', retries: 0, schedule: '%s'}"
    project.suite("tests: {" + ", ".join(f"{name}: {test % (outside.path / name, NEVER)}" for name in tests) + "}")
    commit(project)
    server = serve(project)
    server.wait_for(server.fire())
    for name in tests:
        outside.write(name, "")
    newer = commit(project, bug="")
    assert "no such job" in server.post("/api/v1/suite/run", {"jobs": ["gone"]}, 409)["error"]
    server.wait_for(server.post("/api/v1/suite/run", {"jobs": ["overtaken", "gone"]})["run"])

    preview = server.post("/api/v1/runs/1/rerun", {"dry_run": True}, 200)
    assert preview["behind"] == 1
    assert {job["name"]: job["why_not"] for job in preview["jobs"]} == {
        "flaky": f"the main branch has moved on to {newer[:10]}",
        "lost": None,
        "overtaken": "the main branch has run it since, in run 2",
    }
    again = server.wait_for(server.post("/api/v1/runs/1/rerun")["run"])
    assert {job["verdict"] for job in again.values()} == {"passed"}
    assert states_of(server) == {"flaky": "failed", "lost": "passed", "overtaken": "failed"}
    assert server.sql("SELECT name FROM history WHERE verdict = 'passed'") == [("lost",)]
    assert 'shakedown_job_commits_behind{name="lost"} 1' in server.request("GET", "/metrics").text

    project.suite("tests: {flaky: {rnu: 'true'}}")
    commit(project)
    assert 'unknown key "rnu"' in server.post("/api/v1/suite/run", {"jobs": ["flaky"]}, 409)["error"]


def test_a_run_of_a_clone_that_is_behind_does_not_pass_for_the_newer_commit(project, serve, tmp_path_factory):
    project.suite(f"tests: {{t: {{run: 'test ! -e bug', schedule: '{NEVER}'}}}}")
    commit(project)
    clone = Project(tmp_path_factory.mktemp("clone"))
    clone.git("clone", "-q", project.path, ".")
    commit(project, bug="")
    server = serve(clone)
    server.wait_for(server.fire())
    job = clone.run()["t"]
    assert "job 1 ran at a newer commit" in job["history"][0]
    assert states_of(server) == {"t": "failed"}


def test_a_case_is_newly_failing_and_flaky_only_against_the_main_branch(project, serve):
    project.suite("tests: {t: {run: 'cp junit.xml $SHAKEDOWN_OUTPUT'}}")
    report = "<testsuite><testcase name='c'>%s</testcase></testsuite>"
    good, bad = report % "", report % "<failure/>"

    def marks(job):
        return [(case["newly_failing"], case["flaky"]) for case in job["test_cases"]]

    commit(project, **{"junit.xml": good})
    project.run()
    for edit in (bad, good + " ", bad):
        project.write("junit.xml", edit)
        assert marks(project.run(status=None)["t"]) == [(edit == bad, False)]
    commit(project)
    job = project.run(status=1)["t"]
    assert marks(job) == [(True, False)]
    server = serve(project)
    assert marks(server.wait_for(server.post(f"/api/v1/jobs/{job['id']}/rerun")["run"])["t"]) == [(True, False)]
    assert marks(project.run(status=1)["t"]) == [(False, False)]


def test_an_acceptance_covers_its_own_level_and_metric_and_no_more(project):
    night_at(project, 1, 1)
    first, same, worse = (night_at(project, latency, 9, status=1) for latency in (5, 5, 50))
    assert "has not regressed" in project.call("history", "accept", first, "-r", "x", "-m", "loss", status=2).stderr
    (accepted,) = project.json("history", "accept", first, "-r", "larger", "-m", "latency")["accepted"]
    assert (accepted["levels"], accepted["later_jobs"], accepted["still_regressed"]) == (
        {"latency": 5},
        [same],
        ["memory"],
    )
    night_at(project, 5, 9, status=1)
    reason = project.json("report", status=1)["jobs"][0]["reason"]
    assert "memory 9" in reason and "latency" not in reason
    project.call("history", "accept", first, "-r", "and wider")
    assert "accepted: larger; and wider" in project.call("history", "show", "train", "-m", "latency").stdout
    assert project.json("history", "accept", worse, "--undo")["undone"][0]["levels"] == {"memory": 9}
    assert "no acceptance to undo" in project.call("history", "accept", worse, "--undo", status=2).stderr


def test_undoing_waits_for_the_passes_that_rest_on_an_acceptance_to_be_dropped(project):
    night_at(project, 1, 1)
    bad = night_at(project, 5, 1, status=1)
    # As a release that kept no records left it.
    with closing(sqlite3.connect(project.path / ".shakedown/store.db")) as store, store:
        store.execute("UPDATE history SET accepted = 'from long ago' WHERE job = ?", (bad,))
    night_at(project, 5, 1)
    assert "in run 3" in project.call("history", "accept", "train", "--undo", status=2).stderr
    project.call("history", "drop", 3)
    assert '"from long ago" is undone' in project.call("history", "accept", "train", "--undo").stdout
    night_at(project, 5, 1, status=1)


def test_host_hours_leave_out_the_time_after_a_host_was_lost_unwatched(project, serve):
    project.suite(f"tests: {{t: {{run: 'echo $PPID $$; exec sleep 600', retries: 0, schedule: '{NEVER}'}}}}")
    server = serve(project)
    run = server.fire()
    log = Path(server.home / "runs/1/1/attempt-1/host-0.log")
    pids = wait_until(lambda: log.exists() and server.sql("SELECT 1 FROM attempts WHERE started") and log.read_text())
    server.kill()
    for pid in pids.split():
        os.kill(int(pid), signal.SIGKILL)
        wait_until(lambda pid=pid: not is_running(pid))
    # It started an hour ago, and wrote its last line after 90 s.
    server.sql("UPDATE attempts SET submitted = submitted - 3600000, started = started - 3600000")
    ((started,),) = server.sql("SELECT started FROM attempts")
    os.utime(log, (started / 1000 + 90,) * 2)
    assert server.start().wait_for(run)["t"]["verdict"] == "infra"
    assert round(server.get("/api/v1/targets/local")["total"]["host_hours"], 3) == 0.025
