"""What the API of `serve` can change: rerun, cancel, accept and bisect."""

import json
from pathlib import Path

from serving import NEVER
from support import wait_until


def verdicts(jobs):
    return {name: job["verdict"] for name, job in jobs.items()}


def test_a_rerun_takes_what_did_not_pass_and_the_output_that_it_needs(project, serve):
    project.suite("""
        tests:
          data: {run: 'echo $SHAKEDOWN_JOB > $SHAKEDOWN_SHARED/id'}
          flaky: {needs: data, run: 'cat ${{ needs.data.shared }}/id >> seen; [ -e fixed ]; touch $SHAKEDOWN_SHARED/ok'}
          after: {needs: flaky, run: 'ls ${{ needs.flaky.shared }}/ok'}
    """)
    first = project.run(status=1)
    server = serve(project)
    project.write("fixed", "")
    again = server.wait_for(server.post("/api/v1/runs/1/rerun")["run"])
    assert verdicts(again) == {"flaky": "passed", "after": "passed"}
    assert "without passing" in server.post("/api/v1/runs/2/rerun", status=409)["error"]

    project.call("gc", env={"SHAKEDOWN_CACHE": str(project.path / "cache")})
    third = server.wait_for(server.post(f"/api/v1/jobs/{first['flaky']['id']}/rerun")["run"])
    assert verdicts(third) == {"data": "passed", "flaky": "passed"}
    ids = [first["data"]["id"], first["data"]["id"], third["data"]["id"]]
    assert (project.path / "seen").read_text().split() == list(map(str, ids))


def test_a_job_and_then_its_run_are_cancelled(project, serve):
    project.suite(f"tests: {{t: {{schedule: '{NEVER}', matrix: {{n: [1, 2]}}, run: sleep 600}}}}")
    server = serve(project)
    run = server.fire()
    assert server.post("/api/v1/jobs/1/cancel") == {"run": run, "job": 1}
    wait_until(lambda: server.sql("SELECT verdict FROM jobs ORDER BY id") == [("cancelled",), (None,)])
    assert "has not finished" in server.post("/api/v1/jobs/2/rerun", status=409)["error"]
    rerun = server.post("/api/v1/jobs/1/rerun")["run"]
    assert f"already, in run {rerun}" in server.post("/api/v1/jobs/1/rerun", status=409)["error"]
    server.post(f"/api/v1/runs/{run}/cancel")
    assert set(verdicts(server.wait_for(run)).values()) == {"cancelled"}
    server.post(f"/api/v1/runs/{run}/cancel", status=409)
    assert server.sql("SELECT ended FROM runs WHERE id = ?", rerun) == [(None,)]


def test_an_accepted_regression_becomes_the_new_level(project, serve):
    project.suite(rf"""
        tests:
          t:
            schedule: '{NEVER}'
            metrics: {{speed: {{pattern: 'speed=(\S+)', better: higher}}}}
            run: echo speed=$(cat level).$((SHAKEDOWN_RUN % 3))
    """)
    project.write("level", "100")
    server = serve(project)
    for _ in range(10):
        good = server.wait_for(server.fire())["t"]
    project.write("level", "50")
    bad = server.wait_for(server.fire())["t"]
    assert bad["verdict"] == "regressed"
    server.post(f"/api/v1/jobs/{good['id']}/accept", {"reason": "why not"}, 409)
    server.post(f"/api/v1/jobs/{bad['id']}/accept", {"reason": " "}, 400)
    assert server.post(f"/api/v1/jobs/{bad['id']}/accept", {"reason": "a larger model"}, 200)["levels"] == {
        "speed": 50.2
    }
    assert server.wait_for(server.fire())["t"]["verdict"] == "passed"


def test_a_bisection_finds_the_commit_though_the_server_is_killed_on_the_way(project, serve):
    hold = project.path.parent / f"{project.path.name}-hold"
    project.suite(f"""
        tests:
          t:
            schedule: '{NEVER}'
            run: while [ -e {hold} ]; do touch {hold}.seen; sleep 0.1; done; [ $(cat number) -lt 3 ]
    """)
    project.git("init", "-q")
    commits = []

    def commit():
        project.write("number", str(len(commits)))
        project.git("add", "-A")
        project.git("commit", "-qm", "next")
        commits.append(project.git("rev-parse", "HEAD"))

    commit()
    server = serve(project)
    good = server.wait_for(server.fire())["t"]
    server.post(f"/api/v1/jobs/{good['id']}/bisect", status=409)
    for _ in range(4):
        commit()
    bad = server.wait_for(server.fire())["t"]
    assert "a number of trials" in server.post(f"/api/v1/jobs/{bad['id']}/bisect", {"budget": "much"}, 400)["error"]
    hold.touch()
    server.post(f"/api/v1/jobs/{bad['id']}/bisect")
    wait_until(Path(f"{hold}.seen").exists)
    server.kill()
    hold.unlink()
    server.start()
    notes = "SELECT history_notes FROM jobs WHERE id = ?"
    wait_until(lambda: "found the cause" in server.sql(notes, bad["id"])[0][0], 180)
    culprits = json.loads(Path(bad["folder"], "bisect.json").read_text())["culprits"]
    assert [(each["kind"], each["after"]) for each in culprits] == [("commit", commits[3])]


def test_a_pull_request_or_a_comparison_is_not_rerun_by_itself(project, serve):
    project.suite("tests: {t: {run: 'true'}}")
    project.git("init", "-q")
    project.git("add", "-A")
    project.git("commit", "-qm", "first")
    project.run()
    project.run()
    project.run("--against", "HEAD", status=None)
    server = serve(project)
    server.sql("UPDATE runs SET options = json_object('origin', 'pull_request') WHERE id = 2")
    for path in ("/api/v1/jobs/2/rerun", "/api/v1/jobs/2/bisect"):
        assert "/retest" in server.post(path, status=409)["error"]
    assert "--against" in server.post("/api/v1/runs/3/rerun", {"all": True}, 409)["error"]
    assert server.sql("SELECT count(*) FROM runs") == [(3,)]


def test_wrong_requests_are_refused_with_the_reason(project, serve):
    project.suite("tests: {t: {run: 'true'}}")
    project.run()
    server = serve(project)
    for path, body, status, message in [
        ("runs/9/rerun", None, 404, "no run 9"),
        ("jobs/9/cancel", None, 404, "no job 9"),
        ("jobs/x/accept", None, 404, "not an id"),
        ("runs/1/rerun", {"al": True}, 400, '"all"'),
        ("runs/1/rerun", {"all": "yes"}, 400, "true or false"),
        ("runs/1/rerun", [1], 400, "JSON object"),
        ("jobs/1/bisect", {"good": 1}, 400, "itself"),
        ("schedules/run", {"name": "nightly"}, 404, "no schedule"),
    ]:
        assert message in server.post(f"/api/v1/{path}", body, status)["error"]
    assert server.sql("SELECT count(*) FROM runs") == [(1,)]
