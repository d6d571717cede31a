"""What GET /api/v1 says of real runs, the files of jobs, badges, and the OpenAPI description of every route."""

import json
import os
import re
from pathlib import Path
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

import pytest
from nights import MARKUP, NIGHTS, ODD_NAME, OPENAPI, SLOW, check_reply
from openapi_spec_validator import validate
from serving import NEVER, TOKEN
from support import ROOT, step_lines, wait_until

pytestmark = pytest.mark.xdist_group("dashboard")


def view(server, path, /, status=200, **query):
    url = f"/api/v1/{path}?{urlencode(query)}"
    reply = server.request("GET", url)
    assert reply.status == status, reply.text
    check_reply("GET", url, reply)
    return reply.json


def rows_of(server):
    return {row["job"]["name"]: row for row in view(server, "overview")["rows"]}


def badge_of(server, **query):
    return ElementTree.fromstring(server.request("GET", f"/badge.svg?{urlencode(query)}").body).get("aria-label")


def test_the_overview_says_what_is_broken_since_when_why_and_whose(nights, nights_server):
    rows = rows_of(nights_server)
    states = {name: row["job"]["state"] for name, row in rows.items() if row["job"]["state"] != "passed"}
    assert (len(rows), states) == (7, {SLOW: "regressed", "broken": "failed", "unlucky": "infra"})
    slow = rows[SLOW]
    assert [turn["state"] for turn in slow["recent"]] == ["passed"] * 4 + ["regressed"] * 3
    assert (slow["last_good"]["job"], slow["since"]["job"]) == (
        nights.nights[4][SLOW]["id"],
        nights.nights[5][SLOW]["id"],
    )
    assert slow["job"]["changed"][0] == "env NCCL_PROTOCOL: RDMA → TCP"
    assert slow["job"]["owner"] == "perf-team"
    assert "step_time 0.75 is" in slow["job"]["reason"]
    assert rows[ODD_NAME]["since"] is None


def test_a_failure_holds_through_a_night_that_was_lost_to_infrastructure(nights, nights_server):
    row = rows_of(nights_server)["broken"]
    assert [turn["state"] for turn in row["recent"]][-4:] == ["passed", "failed", "failed", "infra"]
    assert row["job"]["id"] == nights.nights[6]["broken"]["id"]
    assert row["since"]["job"] == nights.nights[5]["broken"]["id"]
    assert MARKUP in row["job"]["failure"]["evidence"][0]["text"]


def test_runs_come_in_pages_with_the_outcome_that_report_gives(nights, nights_server):
    first = view(nights_server, "runs", limit=4)
    second = view(nights_server, "runs", limit=4, before=first["next"])
    runs = first["runs"] + second["runs"]
    assert ([run["run"] for run in runs], second["next"]) == (list(range(NIGHTS, 0, -1)), None)
    assert [run["outcome"] for run in runs] == ["failed"] * 3 + ["passed"] * 4
    assert runs[0]["jobs"] == {"infra": 2, "passed": 4, "regressed": 1}
    run = view(nights_server, "runs/5")
    assert [job["id"] for job in run["jobs"]] == [job["id"] for job in nights.nights[5].values()]
    assert "confirmation 1" in [job["label"] for job in run["side_jobs"]]


def test_a_job_has_its_points_and_its_place_in_the_history(nights, nights_server):
    job = view(nights_server, f"jobs/{nights.nights[6][SLOW]['id']}")
    assert job["metrics"]["loss"]["points"] == [[0, 9], [1, 8], [2, 7], [3, 6], [4, 5]]
    assert job["since"]["job"] == nights.nights[5][SLOW]["id"]
    assert job["last_good"]["job"] == nights.nights[4][SLOW]["id"]
    assert len(view(nights_server, f"jobs/{nights.nights[7][ODD_NAME]['id']}")["test_cases"]) == 2


def test_a_metric_has_its_levels_noise_changes_and_limit(nights, nights_server):
    past = view(nights_server, "history", job="train[target=east,stack=nightly]")
    assert (past["series"], len(past["points"])) == ("step_time", 30 + NIGHTS)
    assert [change["job_id"] for change in past["changes"]] == [nights.nights[5][SLOW]["id"]]
    before, after = past["levels"]
    assert (before["first"], before["last"], after["first"], after["value"]) == (0, 33, 34, 0.75)
    assert 0.494 < before["low"] < 0.499 and 0.501 < before["high"] < 0.506
    assert 0.505 < past["gate"]["limit"] < 0.52
    # The imported runs have no loss, and take no room on its chart.
    assert [point["index"] for point in view(nights_server, "history", job=SLOW, metric="loss")["points"]] == [
        *range(7)
    ]
    assert 'did you mean "loss"' in view(nights_server, "history", 404, job=SLOW, metric="los")["error"]


def test_the_diff_is_that_of_the_command(nights, nights_server):
    before, after = nights.nights[4][SLOW]["id"], nights.nights[5][SLOW]["id"]
    diff = view(nights_server, "diff", before=before, after=after)
    assert diff["diff"] == nights.json("diff", before, after, status=None)
    assert {"HLO", "Loss", "Speed", "Changed"} <= {section["title"] for section in diff["sections"]}


def test_a_target_counts_its_attempts_and_blames_its_machine(nights, nights_server):
    west = view(nights_server, "targets/west", days=30)
    # On a busy machine, a slow start may add a confirming run.
    ((attempts,),) = nights_server.sql("SELECT count(*) FROM attempts WHERE target = 'west'")
    assert attempts >= 3 * NIGHTS + 1
    assert (west["total"]["attempts"], west["total"]["infra_failures"]) == (attempts, 2)
    assert west["total"]["infra_failure_rate"] == pytest.approx(2 / attempts)
    ((hours,),) = nights_server.sql(
        "SELECT sum(hosts * (ended - started)) / 3.6e6 FROM attempts WHERE target = 'local'"
    )
    assert view(nights_server, "targets/local")["total"]["host_hours"] == pytest.approx(hours)
    (machine,) = west["machines"]
    assert (machine["causes"], machine["attempts"]) == ({"device-fault": 2}, attempts)
    assert machine["last_job"] == nights.nights[7]["unlucky"]["id"]
    assert sum(day["usage"]["attempts"] for day in west["by_day"]) == attempts
    assert view(nights_server, "targets/west", days=3)["total"]["attempts"] < attempts
    assert [target["name"] for target in view(nights_server, "targets")["targets"]] == ["east", "local", "west"]


def test_a_log_opens_at_its_end_or_at_a_line_and_is_searched(nights, nights_server):
    log = f"jobs/{nights.nights[6]['broken']['id']}/log"
    tail = view(nights_server, log, host=1)
    assert (tail["lines"][-1]["number"], tail["lines"][-1]["text"], tail["at_end"]) == (200003, "100000", True)
    around = {line["number"]: line["text"] for line in view(nights_server, log, host=1, line=100003)["lines"]}
    assert around[100003] == f"AssertionError: {MARKUP}"
    found = view(nights_server, f"{log}/search", host=1, text="assertionERROR")
    assert [line["number"] for line in found["lines"]] == [100003]
    assert [line["text"] for line in view(nights_server, log, host=0)["lines"]] == ["healthy host"]


@pytest.mark.parametrize(
    ("path", "query", "status", "words"),
    [
        ("jobs/99999", {}, 404, "there is no job 99999"),
        ("runs/99999", {}, 404, "there is no run 99999"),
        ("runs", {"limit": "many"}, 400, "limit must be a whole number from 1 to 200"),
        ("jobs/1/log", {"host": 1}, 400, "host must be a whole number from 0 to 0"),
        ("jobs/1/log", {"from": -1}, 400, "from must be"),
        ("jobs/1/log/search", {}, 400, "needs the parameter text"),
        ("diff", {"before": 1}, 400, "needs the parameter after"),
        ("history", {"job": "' OR 1 --"}, 404, "has no metric in the history"),
        ("targets/wets", {}, 404, 'did you mean "west"'),
    ],
)
def test_bad_input_gets_a_clear_error(nights_server, path, query, status, words):
    assert words in view(nights_server, path, status, **query)["error"]


def test_a_jobs_file_is_only_ever_a_download(nights, nights_server):
    job = nights.nights[7][ODD_NAME]["id"]
    entries = view(nights_server, f"jobs/{job}/files", folder="attempt-1/host-0")["entries"]
    assert [entry["name"] for entry in entries] == ["error.txt", "junit.xml", "page.html"]
    reply = nights_server.request("GET", f"/api/v1/jobs/{job}/file?path=attempt-1/host-0/page.html")
    assert MARKUP in reply.text
    assert reply.headers["content-type"] == "application/octet-stream"
    assert reply.headers["content-disposition"] == 'attachment; filename="page.html"'
    assert reply.headers["x-content-type-options"] == "nosniff"


def test_no_path_or_link_leads_out_of_a_jobs_folder(project, serve):
    outside = project.write("outside/host-0.log", "private\n")
    project.suite("tests: {a: {run: echo public}, b: {run: echo public}}")
    a, b = project.run().values()
    folder = Path(a["folder"])
    (folder / "file-link").symlink_to(outside)
    (folder / "folder-link").symlink_to(outside.parent)
    os.mkfifo(folder / "pipe")
    (folder / "attempt-1/host-0.log").unlink()
    (folder / "attempt-1/host-0.log").symlink_to(outside)
    server = serve(project)
    assert server.request("GET", f"/api/v1/jobs/{a['id']}/file?path=provenance.json").status == 200
    up = os.path.relpath(outside, folder)
    for path in (up, f"attempt-1/../{up}", outside, "file-link", "folder-link/host-0.log", "pipe", "attempt-1"):
        view(server, f"jobs/{a['id']}/file", 404, path=path)
    for path in ("..", "folder-link", outside.parent):
        view(server, f"jobs/{a['id']}/files", 404, folder=path)
    assert {"name": "file-link", "kind": "link", "size": None} in view(server, f"jobs/{a['id']}/files")["entries"]
    assert view(server, f"jobs/{a['id']}/log")["lines"] == []
    assert view(server, f"jobs/{a['id']}/log/search", text="private")["lines"] == []
    assert "leads out of its folder" in view(server, "diff", before=a["id"], after=b["id"])["diff"]["reason"]
    project.call("report", "--site", "site")
    assert not any("private" in file.read_text() for file in (project.path / "site/data").rglob("*.*"))


def test_a_badge_is_green_only_if_all_that_it_covers_passed(nights_server):
    assert badge_of(nights_server) == "shakedown: 2 of 7 failing"
    assert badge_of(nights_server, target="west") == "west: 1 of 3 undecided"
    assert badge_of(nights_server, stack="stable", tag="training") == "stable: 2 passing"
    assert badge_of(nights_server, job=ODD_NAME) == f"{ODD_NAME}: 1 passing"
    assert badge_of(nights_server, test="none", label=MARKUP[:30]) == f"{MARKUP[:30]}: no verdict"


def test_the_board_follows_the_main_branch_the_suite_and_its_schedule(project, serve):
    project.suite(f"tests: {{kept: {{run: 'true', schedule: '{NEVER}'}}, dropped: {{run: 'false'}}}}")
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "first")
    project.run(status=1)
    project.suite(f"tests: {{kept: {{run: 'test ! -e off', schedule: '{NEVER}'}}, new: {{run: 'true'}}}}")
    project.write("off", "")
    project.run("-k", "kept", status=1)  # from an edited tree
    project.git("commit", "-am", "second")
    server = serve(project)
    rows = rows_of(server)
    assert (rows["kept"]["job"]["state"], rows["kept"]["retired"], rows["dropped"]["retired"]) == (
        "passed",
        False,
        True,
    )
    assert view(server, "overview")["never_ran"] == ["new"]
    assert badge_of(server) == "shakedown: 1 passing, latest commit untested"
    server.sql("INSERT INTO firings SELECT name, (SELECT max(ended) FROM runs), 'missed', NULL, 1, '' FROM schedules")
    row = rows_of(server)["kept"]
    assert (row["missed"], [turn["state"] for turn in row["recent"]]) == (True, ["passed", "missed"])
    assert badge_of(server) == "shakedown: 1 of 1 undecided"


def test_quarantine_and_an_undecided_comparison_count_as_they_do_for_report(project, serve):
    project.suite(
        "tests: {good: {run: 'true'}, flaky: {run: 'false', quarantine: {reason: a link, until: 2999-01-01}}}"
    )
    project.run()
    server = serve(project)
    (run,) = view(server, "runs")["runs"]
    assert (run["outcome"], run["jobs"]) == ("passed", {"passed": 1, "quarantined": 1})
    assert rows_of(server)["flaky"]["job"]["state"] == "quarantined"
    assert badge_of(server, test="flaky") == "flaky: no verdict"
    server.sql("UPDATE jobs SET diff = ? WHERE name = 'good'", '{"verdict": "unknown"}')
    (run,) = view(server, "runs")["runs"]
    assert run["outcome"] == project.json("report", status=3)["outcome"] == "undecided"
    assert run["jobs"] == {"undecided": 1, "quarantined": 1}
    assert badge_of(server, test="good") == "good: 1 of 1 undecided"


def test_the_description_is_valid_and_has_every_route(nights_server):
    assert view(nights_server, "openapi.json") == OPENAPI
    validate(OPENAPI)
    source = "".join(file.read_text() for file in (ROOT / "src/service").rglob("*.cpp"))
    routes = re.findall(r'router_?\.(?:read|asset|change|hook|add)\(\s*(?:\{"(?:GET|POST)", )?"(/[^"]*)",', source)
    routes += [f"/api/v1/{path}" for path in re.findall(r'add_view\(\s*router, "([^"]+)"', source)]
    unnamed = {re.sub(r"\{\w+\}", "{}", route) for route in routes} - {"/", "/assets/{}"}
    assert unnamed == {re.sub(r"\{\w+\}", "{}", path) for path in OPENAPI["paths"]}


def test_every_described_operation_answers_as_described(project, serve):
    slow = step_lines(3).replace("0.5", "$SECONDS_A_STEP")
    project.suite(f"""
        vars: {{seconds: {{default: "0.5", history: true}}}}
        tests:
          train:
            env: {{SECONDS_A_STEP: "${{{{ vars.seconds }}}}"}}
            run: '{slow}'
          waits: {{run: sleep 600, schedule: "{NEVER}", matrix: {{n: [1, 2]}}}}
        """)
    good = project.run("-k", "train")["train"]["id"]
    bad = project.run("-k", "train", "--var", "seconds=5", status=1)["train"]["id"]
    server = serve(project)
    answered = set()

    def call(method, path, body=None, status=200):
        reply = server.request(method, path, body and json.dumps(body), {"Authorization": f"Bearer {TOKEN}"})
        assert reply.status == status, reply.text
        answered.add(check_reply(method, path, reply))
        return reply

    run = call("POST", "/api/v1/schedules/run", {"name": f"{NEVER} UTC"}, 202).json["run"]
    waiting = call("GET", f"/api/v1/runs/{run}").json["jobs"][0]["id"]
    wait_until(lambda: call("GET", f"/api/v1/jobs/{waiting}").json["phase"] == "running")
    call("GET", f"/api/v1/diff?before={good}&after={waiting}", status=409)
    call("POST", f"/api/v1/jobs/{waiting}/cancel", status=202)
    call("POST", f"/api/v1/runs/{run}/cancel", status=202)
    call("POST", f"/api/v1/jobs/{bad}/accept", {"reason": "a larger model"})
    assert rows_of(server)["train"]["job"]["state"] == "accepted"
    call("POST", f"/api/v1/jobs/{bad}/accept/undo")
    search = call("POST", f"/api/v1/jobs/{bad}/bisect", {"budget": "2"}, 202).json["run"]
    assert view(server, f"runs/{search}")["summary"]["bisected"] == bad
    wait_until(lambda: view(server, f"runs/{search}")["summary"]["state"] == "finished")
    assert [len(view(server, f"jobs/{bad}")[kind]) for kind in ("acceptances", "bisections")] == [1, 1]
    call("POST", "/api/v1/suite/run", {"jobs": ["train", "gone"], "dry_run": True})
    rerun = call("POST", f"/api/v1/jobs/{good}/rerun", status=202).json["run"]
    assert view(server, f"runs/{rerun}")["summary"]["rerun_of"] == 1
    server.wait_for(rerun)
    call("POST", "/api/v1/runs/1/rerun", {"all": True}, 202)
    call("POST", "/api/v1/suite/refresh", status=202)
    for method in ("POST", "GET", "DELETE"):
        call(method, "/api/v1/session")
    call("POST", f"/api/v1/jobs/{good}/approve", {"by": "a maintainer", "reason": "it has passed anyway"}, 409)
    call("POST", "/api/v1/shared/baselines", {"series": ["train"]})
    call("POST", "/api/v1/shared/runs", {"this": "is no zip file"}, 400)
    call("POST", "/webhooks/github", status=401)
    of_job = ("inspection", "log", "log/search?text=step", "files", f"file?path={quote('attempt-1/host-0.log')}")
    others = ("overview", "runs", "history?job=train", "targets", "targets/local", "schedules", "openapi.json")
    for path in (*(f"jobs/{good}/{part}" for part in of_job), *others):
        call("GET", f"/api/v1/{path}")
    for path in ("/healthz", "/metrics", "/badge.svg"):
        call("GET", path)
    assert answered == {(method, path) for path, item in OPENAPI["paths"].items() for method in item}
