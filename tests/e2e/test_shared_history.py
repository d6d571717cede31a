"""`run --server`: runners with empty homes, and one history."""

import io
import itertools
import json
import zipfile

import pytest
from gating import commit, start_repository, suite_with
from serving import TOKEN
from standing import states_of
from support import Project, step_lines

UPLOAD_TOKEN = "a-token-for-uploads-alone"


class Team:
    """A repository, its server, and a clone whose every run has a home of its own."""

    def __init__(self, folder, serve, fill=start_repository):
        (folder / "origin").mkdir()
        self.origin = fill(Project(folder / "origin"))
        self.origin.git("config", "receive.denyCurrentBranch", "updateInstead")
        self.server = serve(self.origin, "--no-gc", env={"SHAKEDOWN_UPLOAD_TOKEN": UPLOAD_TOKEN})
        self.origin.git("clone", "-q", ".", str(folder / "runner"))
        self.runner = Project(folder / "runner")
        self.homes = (folder / f"home-{number}" for number in itertools.count())

    def call(self, *flags, token=UPLOAD_TOKEN, home=None, status=0):
        self.home = home or next(self.homes)
        env = {"SHAKEDOWN_TOKEN": token, "no_proxy": "127.0.0.1", "GITHUB_ACTOR": "a-runner"}
        return self.runner.call(*flags, "--home", self.home, env=env, status=status)

    def run(self, *flags, **options):
        return json.loads(self.call("run", "--json", "--server", self.server.url, *flags, **options).stdout)["jobs"][0]

    def land(self, **files):
        commit(self.runner, **files)
        self.runner.git("push", "-q", "origin", "main")

    def history(self):
        return [value for (value,) in self.server.sql("SELECT value FROM history_values WHERE metric = 'step_time'")]

    def upload(self, body):
        return self.server.request("POST", "/api/v1/shared/runs", body, {"Authorization": f"Bearer {UPLOAD_TOKEN}"})


@pytest.fixture
def team(tmp_path, serve):
    return Team(tmp_path, serve)


def test_runners_with_empty_homes_are_judged_by_one_history(team):
    for _ in range(5):
        team.run()
    team.land(seconds="1.3")
    job = team.run(status=1)
    assert (job["verdict"], job["metrics"]["step_time"]["baseline"]) == ("regressed", 1)
    assert [change["name"] for change in job["changed"]] == ["suite"]
    assert team.history() == [1] * 5 + [1.3]

    there = team.server.get("/api/v1/jobs/6")
    assert there["verdict"] == "regressed" and "`shakedown bisect 5 6`" in there["history"][-1]
    assert "seconds: 1.3" in team.origin.call("logs", 6).stdout
    summary = team.server.get("/api/v1/runs/6")["summary"]
    assert (summary["started_by"], summary["branch"], summary["origin"]) == ("a-runner", "main", "upload")

    team.server.post("/api/v1/jobs/6/accept", {"reason": "meant"}, 200)
    laptop = next(team.homes)
    team.run(home=laptop)
    for run in (6, 7):
        team.origin.call("history", "drop", run)
    team.run(home=laptop, status=1)


def test_a_late_upload_of_an_old_commit_does_not_hide_a_newer_failure(team):
    team.land(loss="nan")
    team.run(status=1)
    team.runner.git("reset", "-q", "--hard", "HEAD~")
    assert "which it has from a newer commit" in team.call("run", "--server", team.server.url).stderr
    assert states_of(team.server) == {"train": "failed"}
    assert team.server.sql("SELECT verdict, purpose FROM jobs") == [("failed", "main"), ("passed", "outdated")]


def test_a_lost_run_of_a_newer_commit_does_not_keep_a_failure_out(team):
    team.land(loss="nan")
    lost = "echo 'NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.'; exit 1"
    team.land(**{"train.sh": lost, "shakedown.yaml": suite_with("retries: 0")})
    assert team.run(status=3)["verdict"] == "infra"
    team.runner.git("reset", "-q", "--hard", "HEAD~")
    team.run(status=1)
    assert states_of(team.server) == {"train": "failed"}


def test_what_is_uploaded_never_runs_on_the_server(team):
    team.run()
    team.land(loss="nan")
    team.run(status=1)
    for path in ("jobs/2/rerun", "runs/2/rerun", "jobs/2/bisect"):
        assert "ran on another machine" in team.server.post(f"/api/v1/{path}", status=409)["error"]
    team.origin.call("bisect", 1, 2, status=2)
    team.origin.call("shell", 2, status=2)


def test_a_forks_main_branch_stays_out_of_the_history(team):
    team.runner.git("remote", "remove", "origin")
    commit(team.runner, seconds="9")
    assert "stays out of the server's history" in team.call("run", "--server", team.server.url).stderr
    assert (team.history(), team.server.get("/api/v1/jobs/1")["purpose"]) == ([], "pull-request")


def test_tokens(team):
    for token, words in (("", "needs a token"), ("not-the-token-at-all", "does not take the token")):
        assert words in team.call("run", "--server", team.server.url, token=token, status=2).stderr
    team.runner.write("train.sh", step_lines(1) + '; test -z "${SHAKEDOWN_TOKEN:-}"')
    team.run()
    headers = {"Authorization": f"Bearer {UPLOAD_TOKEN}"}
    for method, path in (("GET", "runs"), ("POST", "jobs/1/approve"), ("POST", "jobs/1/rerun"), ("POST", "session")):
        assert team.server.request(method, f"/api/v1/{path}", None, headers).status == 401
    assert team.server.request("POST", "/api/v1/shared/runs", b"x").status == 401


def waiting_upload(team):
    team.server.stop()
    assert "it waits in" in team.call("run", "--server", team.server.url).stderr
    team.call("history", "send", "--server", team.server.url, home=team.home, status=3)
    team.server.start()
    (file,) = team.home.glob("outbox/*/*.zip")
    return file


def test_an_upload_waits_while_the_server_is_down_and_counts_once(team):
    file = waiting_upload(team)
    answers = [team.upload(file.read_bytes()).json for _ in range(2)]
    assert answers[0] == answers[1] and team.history() == [1]
    team.run(home=team.home)
    assert not file.exists() and team.history() == [1, 1]


def test_a_strict_test_is_not_judged_without_its_history(team):
    team.land(**{"shakedown.yaml": "strict: true\ntests: {train: {run: bash train.sh}}"})
    team.server.stop()
    assert "does not answer" in team.call("run", "--server", team.server.url, status=3).stderr


def test_an_upload_cannot_write_outside_its_run_or_fill_the_disk(team, tmp_path):
    index = zipfile.ZipFile(waiting_upload(team)).read("run.json")

    def zipped(files):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
            for name, content in files.items():
                out.writestr(name, content)
        return buffer.getvalue()

    for name in ("../escaped", "1/../../../../escaped", str(tmp_path / "escaped"), "store.db"):
        assert "in no job's folder" in team.upload(zipped({"run.json": index, name: "x"})).json["error"]
    assert "unpacks to more than" in team.upload(zipped({"run.json": index, "1/zeros": bytes(257 << 20)})).json["error"]
    for body in (b"", b"no zip", zipped({}), zipped({"run.json": "{}"}), zipped({"run.json": index[:-9]})):
        assert team.upload(body).status == 400
    assert not list(tmp_path.rglob("escaped")) and team.server.sql("SELECT id FROM runs") == []


def test_what_does_not_fit_is_left_out_and_said(team):
    team.runner.write("train.sh", 'head -c 30M /dev/urandom >"$SHAKEDOWN_OUTPUT/picture.png"; ' + step_lines(1))
    team.run()
    assert "1 file did not fit into the upload" in team.server.get("/api/v1/jobs/1")["warnings"][0]
    assert team.origin.call("logs", 1).stdout.startswith("completed step: 0,")


def test_approving_a_job_that_was_uploaded_approves_it_on_the_server(team):
    team.runner.write("loss", "3")
    job = team.run("--against", "main", status=1)
    approve = ("approve", job["id"], "--reason", "meant")
    assert "serves `run --server` alone" in team.call(*approve, home=team.home, status=2).stderr
    team.call(*approve, home=team.home, token=TOKEN)
    assert team.server.get("/api/v1/jobs/1")["state"] == "passed"
    assert team.run("--against", "main")["diff"]["approval"]["by"] == "a-runner"
