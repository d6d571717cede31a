"""The overview, the badges, /metrics and the issues tell one story of a rerun; and what a report may show."""

import shutil
from contextlib import closing

import pytest
from github_site import Site
from serving import NEVER
from standing import commit, states_of
from support import wait_until


@pytest.fixture
def site(tmp_path):
    with closing(Site(tmp_path)) as made:
        yield made


def story_of(server):
    """Of the one job: its state, its failed rerun, the badge's words and the verdict in /metrics."""
    (row,) = server.get("/api/v1/overview")["rows"]
    badge = server.request("GET", "/badge.svg").text.split("<title>shakedown: ")[1].split("<")[0]
    verdict = server.request("GET", "/metrics").text.split(',verdict="')[1].split('"')[0]
    return row["job"]["state"], row["failed_rerun"], badge, verdict


@pytest.mark.parametrize("counts", [True, False])
def test_cancelling_a_rerun_does_not_hide_the_regression_that_it_measured(project, serve, tmp_path_factory, counts):
    outside = tmp_path_factory.mktemp("outside")
    project.suite(f"""
        tests:
          t:
            schedule: '{NEVER}'
            metrics: {{latency: {{pattern: 'latency=(\\S+)', better: lower}}}}
            run: |
              cd {outside}
              if test -e measured; then touch confirming; sleep 600; fi
              if test -e slow; then touch measured; echo latency=9; else echo latency=1; fi
        """)
    commit(project)
    server = serve(project)
    first = server.wait_for(server.fire())["t"]
    if not counts:
        commit(project)
    (outside / "slow").touch()
    run = server.post(f"/api/v1/jobs/{first['id']}/rerun")["run"]
    wait_until((outside / "confirming").exists)
    server.post(f"/api/v1/runs/{run}/cancel")
    job = server.wait_for(run)["t"]
    assert (job["verdict"], "latency 9" in job["reason"]) == ("cancelled", True)
    assert story_of(server) == (
        ("cancelled", None, "1 of 1 undecided", "cancelled")
        if counts
        else ("passed", job["id"], "1 of 1 undecided", "undecided")
    )

    for name in ("slow", "measured"):
        (outside / name).unlink()
    server.wait_for(server.fire())
    assert story_of(server) == ("passed", None, "1 passing", "passed")


def test_a_job_that_is_skipped_only_for_a_cancelled_rerun_stands_as_it_did(project, serve, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    project.suite(f"""
        tests:
          data: {{run: 'test ! -e {outside}/slow || sleep 600'}}
          other: {{run: 'test ! -e {outside}/broken'}}
          train: {{run: 'true', needs: [data]}}
          score: {{run: 'true', needs: [train], schedule: '{NEVER}'}}
          both: {{run: 'true', needs: [data, other], schedule: '{NEVER}'}}
        """)
    commit(project)
    server = serve(project, "-j", "4")
    night = server.fire()
    green = dict.fromkeys(server.wait_for(night), "passed")
    (outside / "slow").touch()

    def cancel_data_in(run):
        ((job,),) = server.sql("SELECT id FROM jobs WHERE run = ? AND name = 'data'", run)
        server.post(f"/api/v1/jobs/{job}/cancel")
        jobs = server.wait_for(run)
        assert [jobs[name]["verdict"] for name in ("data", "train", "score")] == ["cancelled", "skipped", "skipped"]
        return states_of(server)

    assert cancel_data_in(server.post(f"/api/v1/runs/{night}/rerun", {"all": True})["run"]) == green
    (outside / "broken").touch()
    latest = server.post("/api/v1/suite/run", {"jobs": ["score", "both"]})["run"]
    assert cancel_data_in(latest) == green | {"other": "failed", "both": "skipped"}
    assert cancel_data_in(server.fire())["score"] == "skipped"


def issues_after(site, path, body=None):
    run = site.server.post(f"/api/v1/{path}", body)["run"]
    site.wait(lambda: site.server.sql("SELECT 1 FROM served_runs WHERE run = ? AND announced", run))
    site.wait_until_idle()
    return run, [issue["state"] for issue in site.github.issues.values()]


def test_a_failed_rerun_that_does_not_count_reaches_prometheus_and_the_issues(site, tmp_path):
    broken = tmp_path / "broken"
    site.land({"shakedown.yaml": f"tests: {{t: {{run: 'test ! -e {broken}', schedule: '{NEVER}'}}}}"})
    server = site.serve()
    server.wait_for(older := server.fire())
    site.land({"newer": ""})
    server.wait_for(latest := server.fire())
    site.land({"newest": ""})
    broken.touch()
    assert issues_after(site, f"runs/{older}/rerun", {"all": True})[1] == []
    assert story_of(server) == ("passed", None, "1 passing, latest commit untested", "passed")

    run, states = issues_after(site, f"runs/{latest}/rerun", {"all": True})
    assert states == ["open"]
    assert "This rerun does not count" in next(iter(site.github.issues.values()))["body"]
    doubted = ("passed", server.wait_for(run)["t"]["id"], "1 of 1 undecided", "undecided")
    assert story_of(server) == doubted
    broken.unlink()
    assert (issues_after(site, f"runs/{run}/rerun")[1], story_of(server)) == (["open"], doubted)
    assert issues_after(site, "suite/run", {"jobs": ["t"]})[1] == ["closed"]
    assert story_of(server) == ("passed", None, "1 passing", "passed")


def test_the_rerun_of_a_run_on_latest_main_closes_its_issue(site, tmp_path):
    mended = tmp_path / "mended"
    site.land({"shakedown.yaml": f"tests: {{t: {{run: 'test -e {mended}', schedule: '{NEVER}'}}}}"})
    server = site.serve()
    run, states = issues_after(site, "suite/run", {"jobs": ["t"]})
    assert states == ["open"]
    mended.touch()
    assert (issues_after(site, f"runs/{run}/rerun")[1], states_of(server)) == (["closed"], {"t": "passed"})


def test_a_published_report_follows_no_link_in_the_place_of_an_attempts_folder(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    project.suite("tests: {t: {run: 'echo $((111 * 1111))'}}")
    project.run()

    def report():
        project.call("report", "--site", outside / "site")
        return (outside / "site/data/reports/1/report.html").read_text()

    assert "123321" in report()
    (attempt,) = project.path.glob(".shakedown/runs/1/*/attempt-1")
    shutil.move(attempt, outside / "moved")
    attempt.symlink_to(outside / "moved")
    (outside / "moved/host-0.log").write_text("not of this job\n")
    page = report()
    assert ("not of this job" in page, "attempt-1/host-0.log is not there" in page) == (False, True)


def test_a_failed_rerun_puts_an_accepted_job_in_doubt(project, serve, tmp_path_factory):
    latency = tmp_path_factory.mktemp("outside") / "latency"
    project.suite(f"""
        tests:
          t:
            schedule: '{NEVER}'
            confirm: 0
            metrics: {{latency: {{pattern: 'latency=(\\S+)', better: lower}}}}
            run: cat {latency}
        """)
    commit(project)
    server = serve(project)
    for value in (1, 9):
        latency.write_text(f"latency={value}\n")
        slow = server.wait_for(server.fire())["t"]
    server.post(f"/api/v1/jobs/{slow['id']}/accept", {"reason": "meant"}, 200)
    assert story_of(server) == ("accepted", None, "1 passing", "regressed")
    commit(project)
    latency.unlink()
    rerun = server.wait_for(server.post(f"/api/v1/jobs/{slow['id']}/rerun")["run"])["t"]
    assert story_of(server) == ("accepted", rerun["id"], "1 of 1 undecided", "regressed")


@pytest.mark.parametrize("change", ["none", "edit", "commit"])
def test_what_is_resumed_on_other_files_stays_out_of_the_history(project, change):
    project.suite("""
        tests:
          first: {run: 'touch up; until [ -e go ]; do sleep 0.05; done'}
          t: {needs: first, run: cat log, metrics: {size: {pattern: 'size=(.)', better: lower}}}
        """)
    commit(project, log="size=2\n")
    with project.start("run") as run:
        wait_until((project.path / "up").exists)
        run.kill()
    project.write("go", "")
    if change != "none":
        project.write("log", "size=1\n")
    if change == "commit":
        commit(project)
    job = project.run("--resume")["t"]
    assert any("the files had changed" in note for note in job["history"]) == (change != "none")
    project.git("reset", "-q", "--hard")
    assert project.run()["t"]["metrics"]["size"]["baseline"] == (2 if change == "none" else None)
