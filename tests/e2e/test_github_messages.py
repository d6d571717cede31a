"""Issues, chat, logging in, GitHub's limits and outages, and the comment from a workflow, against the stand-in."""

import json
import subprocess
from contextlib import closing

import pytest
import yaml
from github_description import TOOLS, webhook_example
from github_site import Site
from github_stand_in import APP_ID, REPOSITORY, TOKEN, RefusalError
from serving import NEVER
from support import ROOT, require_micromamba

WORKFLOW = ROOT / "examples/github-actions/shakedown.yml"
NIGHTLY = f"""
    github: {{owners: {{perf-team: [writer, has-left]}}, labels: [nightly]}}
    tests:
      train: {{matrix: {{size: [1, 2]}}, run: bash train.sh, owner: perf-team, schedule: "{NEVER}"}}
      lint: {{run: 'true', schedule: "{NEVER}"}}
"""
PASSING = {"shakedown.yaml": "tests: {check: {run: 'true'}}"}


@pytest.fixture
def site(tmp_path):
    with closing(Site(tmp_path)) as made:
        yield made


def night(site, files):
    site.land(files)
    site.server.refresh()
    run = site.server.fire()
    site.server.wait_for(run)
    return run


def test_a_scheduled_failure_opens_one_issue_and_its_recovery_closes_it(site):
    github = site.github
    site.land({"shakedown.yaml": NIGHTLY})
    site.serve(env={"SHAKEDOWN_SLACK_WEBHOOK": f"{github.url}/chat"})
    night(site, {"train.sh": "true"})
    github.lost_replies.add("issues/create")
    night(site, {"train.sh": "python3 -c 'import missing_kernels'"})
    site.wait(lambda: github.issues and github.chat)
    site.wait_until_idle()
    (issue,) = github.issues.values()
    assert issue["title"] == "missing-module: ModuleNotFoundError: No module named 'missing_kernels'"
    assert (issue["state"], issue["assignees"][0], issue["labels"]) == ("open", {"login": "writer"}, ["nightly"])
    assert ["size=1" in issue["body"], "size=2" in issue["body"], "lint" in issue["body"]] == [True, True, False]

    run = night(site, {})
    site.wait(lambda: f"[run {run}]" in issue["body"])
    assert (len(github.issues), issue["state"], len(github.chat)) == (1, "open", 1)

    run = night(site, {"train.sh": "true"})
    site.wait(lambda: issue["state"] == "closed" and len(github.chat) == 2)
    assert issue["state_reason"] == "completed"
    assert f"**Recovered** in [run {run}]" in issue["body"]
    assert ["*Broken:*" in github.chat[0], "*Recovered:*" in github.chat[1]] == [True, True]

    night(site, {"train.sh": "python3 -c 'import missing_kernels'"})
    site.wait(lambda: issue["state"] == "open")
    site.land(PASSING)
    github.send("push", None, {"ref": "refs/heads/main"})
    site.wait(lambda: issue["state"] == "closed")
    assert (len(github.issues), issue["state_reason"]) == (1, "not_planned")


def test_only_a_rerun_of_the_latest_night_is_a_recovery(site, tmp_path):
    def rerun(run):
        again = server.post(f"/api/v1/runs/{run}/rerun", {"all": True})["run"]
        verdict = server.wait_for(again)["t"]["verdict"]
        site.wait(lambda: server.sql("SELECT 1 FROM served_runs WHERE run = ? AND announced", again))
        site.wait_until_idle()
        (row,) = server.get("/api/v1/overview")["rows"]
        return verdict, row["job"]["state"], [issue["state"] for issue in site.github.issues.values()]

    broken = tmp_path / "broken"
    site.land({"shakedown.yaml": f"tests: {{t: {{run: 'test ! -e {broken}', schedule: '{NEVER}'}}}}"})
    server = site.serve()
    older = night(site, {})
    broken.touch()
    server.wait_for(latest := server.fire())
    assert rerun(latest) == ("failed", "failed", ["open"])
    broken.unlink()
    assert rerun(older) == ("passed", "failed", ["open"])
    assert rerun(latest) == ("passed", "passed", ["closed"])


def test_a_schedule_that_cannot_start_has_an_issue_until_it_runs(site):
    github = site.github
    suite = "tests: {t: {run: 'true', secrets: [%s], schedule: '* * * * *'}}"
    site.land({"shakedown.yaml": suite % "NOT_SET"})
    server = site.serve(env={"SHAKEDOWN_SLACK_WEBHOOK": f"{github.url}/chat"})
    server.stop()
    server.sql("UPDATE schedules SET settled = settled - 60000")
    server.start()
    site.wait(lambda: github.chat and any("NOT_SET" in issue["body"] for issue in github.issues.values()))
    (issue,) = github.issues.values()
    assert (issue["title"], issue["state"]) == ("Scheduled tests did not run: * * * * * UTC", "open")

    site.land({"shakedown.yaml": suite % ""})
    server.refresh()
    # It is refused if the minute has turned, and a run is going already.
    login = {"Authorization": f"Bearer {server.token}"}
    server.request("POST", "/api/v1/schedules/run", json.dumps({"name": "* * * * * UTC"}), login)
    site.wait(lambda: issue["state"] == "closed" and len(github.chat) == 2)
    assert (issue["state_reason"], "*Recovered:*" in github.chat[1]) == ("completed", True)


def test_what_could_not_be_sent_survives_a_kill(site):
    github = site.github
    site.land({"shakedown.yaml": NIGHTLY})
    server = site.serve(env={"SHAKEDOWN_SLACK_WEBHOOK": f"{github.url}/chat"})
    github.outage = True
    night(site, {"train.sh": "exit 1"})
    _, _, commit = site.propose("writer", {"train.sh": "true"}, fork=False)
    site.wait(lambda: github.count("chat", 503) and github.count("pulls/get", 503))
    server.kill()
    github.outage, github.hook = False, None
    _, _, missed = site.propose("outsider", {})
    server.start()
    site.wait_for_status(commit, "success")
    site.wait_for_status(missed, "pending", "approval")
    site.wait_until_idle()
    assert (len(github.issues), len(github.chat)) == (1, 1)
    assert TOKEN not in server.log
    assert "/chat" not in server.log


def test_a_rate_limit_silences_every_request_and_a_lost_reply_makes_no_second_comment(site):
    github = site.github
    site.land(PASSING)
    site.serve()
    github.faults["repos/create-commit-status"] = [RefusalError(403, "secondary rate limit", {"Retry-After": 2})]
    github.faults["pulls/get"] = [RefusalError(301, "Moved", {"Location": f"/repos/{REPOSITORY}/pulls/1"})]
    github.lost_replies.add("issues/create-comment")
    number, _, commit = site.propose("writer", {}, fork=False)
    site.wait_for_status(commit, "success")
    site.wait_for_comment(number, "1 passed")
    site.wait_until_idle()
    limited = next(index for index, each in enumerate(github.requests) if each[2] == 403)
    assert github.requests[limited + 1][0] - github.requests[limited][0] >= 2
    assert github.count("issues/create-comment") == 1


def test_an_app_logs_in_and_again_when_its_token_ends(site, tmp_path):
    github, key = site.github, tmp_path / "app.pem"
    github.app_public_key = tmp_path / "public.pem"
    subprocess.run(["openssl", "genrsa", "-traditional", "-out", key, "2048"], check=True, capture_output=True)
    subprocess.run(["openssl", "pkey", "-in", key, "-pubout", "-out", github.app_public_key], check=True)
    site.land(PASSING)
    app = {"SHAKEDOWN_GITHUB_APP_ID": str(APP_ID), "SHAKEDOWN_GITHUB_APP_KEY": str(key)}
    site.serve(env=app | {"SHAKEDOWN_GITHUB_TOKEN": ""})
    number, clone, commit = site.propose("writer", {}, fork=False)
    site.wait_for_status(commit, "success")
    site.wait_until_idle()
    assert github.count("apps/create-installation-access-token") == 1
    with github.lock:
        github.tokens = {"another": "shakedown-app[bot]"}
    site.wait_for_comment(number, site.push(number, clone, {}))
    assert github.count("apps/create-installation-access-token") == 2


@pytest.mark.parametrize(
    ("flags", "env", "words"),
    [
        (["--github", "models"], {}, "OWNER/NAME"),
        (["--github", REPOSITORY], {"SHAKEDOWN_GITHUB_TOKEN": ""}, "needs one login"),
        (["--github", REPOSITORY], {}, "would hear of no pull request"),
        (["--github", REPOSITORY, "--github-poll", "5"], {}, "such as 30s"),
        (["--github", REPOSITORY, "--github-poll", "5s"], {}, "in a clone of"),
        (["--github", REPOSITORY, "--allow-forks", "all"], {}, "builds, local and slurm"),
        (["--github", REPOSITORY], {"SHAKEDOWN_GITHUB_APP_ID": "1"}, "needs both"),
        (["--github-poll", "5s"], {}, "add --github"),
    ],
)
def test_a_wrong_set_up_is_refused_at_the_start(site, flags, env, words):
    project = type(site.main)(site.github.folder / "plain")
    project.suite("tests: {t: {run: x}}")
    env = {"SHAKEDOWN_GITHUB_API": site.github.url, "SHAKEDOWN_GITHUB_TOKEN": TOKEN} | env
    assert words in project.call("serve", "--listen", "127.0.0.1:0", *flags, env=env, status=2).stderr


def test_the_shipped_workflow_passes_actionlint(tmp_path):
    require_micromamba()
    broken = tmp_path / "broken.yml"
    broken.write_text(WORKFLOW.read_text().replace("github.token", "github.tokn"))
    files = (WORKFLOW, WORKFLOW.with_name("compile-only.yml"), broken)
    results = [subprocess.run([TOOLS / "conda/bin/actionlint", file], check=False) for file in files]
    assert [result.returncode for result in results] == [0, 0, 1]


def test_the_workflows_command_keeps_one_comment(site, tmp_path):
    github = site.github
    github.tokens["workflow-token"] = "github-actions[bot]"
    script = 'env >>"$HOME/variables"; echo "completed step: 0, seconds: 0.5, TFLOP/s/device: 200.0, loss: %s"'
    site.land({"shakedown.yaml": "tests: {train: {run: bash train.sh}}", "train.sh": script % "2.5"})
    number, clone, first = site.propose("writer", {"train.sh": script % "2.6"}, fork=False)
    command = yaml.safe_load(WORKFLOW.read_text())["jobs"]["suite"]["steps"][-2]["run"].removeprefix("exec ")
    arguments = [
        word.replace('"$HOME/shakedown/$GITHUB_REPOSITORY"', str(tmp_path / "home")) for word in command.split()
    ]
    env = {"GITHUB_API_URL": github.url, "GITHUB_REPOSITORY": REPOSITORY, "SHAKEDOWN_GITHUB_TOKEN": "workflow-token"}
    env |= {"GITHUB_EVENT_PATH": str(tmp_path / "event.json"), "HOME": str(tmp_path), "no_proxy": "127.0.0.1"}

    def workflow(head, status):
        event = webhook_example("pull_request", "synchronize")
        event["pull_request"]["number"], event["pull_request"]["head"]["sha"] = number, head
        (tmp_path / "event.json").write_text(json.dumps(event))
        return clone.call(*arguments[1:], env=env, status=status).stderr

    github.lost_replies.add("issues/create-comment")
    workflow(first, 1)
    assert "| train | **different** |" in github.comments_of_ours(number)[0]
    second = site.push(number, clone, {"notes": "no change"})
    assert "has a newer commit" in workflow(first, 0)
    github.faults["issues/update-comment"] = [RefusalError(403, "Resource not accessible by integration")]
    assert "pull-requests: write" in workflow(second, 0)
    workflow(second, 0)
    (comment,) = github.comments_of_ours(number)
    assert ["1 passed" in comment, second in comment] == [True, True]
    assert "workflow-token" not in (tmp_path / "variables").read_text()
    env["SHAKEDOWN_GITHUB_TOKEN"] = ""
    assert "needs a token" in workflow(second, 2)


def test_an_old_commits_rerun_closes_no_issue_and_a_run_on_latest_main_does(site, tmp_path):
    def after(path, body):
        run = server.post(f"/api/v1/{path}", body)["run"]
        verdict = server.wait_for(run)["t"]["verdict"]
        site.wait(lambda: server.sql("SELECT 1 FROM served_runs WHERE run = ? AND announced", run))
        site.wait_until_idle()
        return verdict, [issue["state"] for issue in site.github.issues.values()]

    mended = tmp_path / "mended"
    site.land({"shakedown.yaml": f"tests: {{t: {{run: 'test -e {mended}', schedule: '{NEVER}'}}}}"})
    server = site.serve()
    failed = night(site, {})
    mended.touch()
    site.land({"newer": ""})
    assert after(f"runs/{failed}/rerun", {}) == ("passed", ["open"])
    assert after("suite/run", {"jobs": ["t"]}) == ("passed", ["closed"])
