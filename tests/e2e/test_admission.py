"""Which runs enter the history: not those with another --var, nor those of a commit that is not upstream."""

import csv
import io

import pytest
from support import Project

SUITE = """
    vars: {seconds: SECONDS_VAR, label: "of-${{ vars.seconds }}"}
    tests:
      train:
        schedule: "0 0 29 2 *"
        env: {S: "${{ vars.seconds }}"}
        run: 'for i in 0 1 2; do echo "completed step: $i, seconds: $S, loss: 2.5"; done'
      derived: {env: {LABEL: "${{ vars.label }}"}, run: "true"}
      after: {needs: [train], run: "true"}
      apart: {run: "true"}
    """
ALL = ["after", "apart", "derived", "train"]


def use_suite(project, seconds='"0.5"'):
    project.suite(SUITE.replace("SECONDS_VAR", seconds))


def history(project):
    """The jobs that have entered it, once for each run."""
    rows = csv.DictReader(io.StringIO(project.call("history", "export").stdout))
    return sorted(job for job, _ in {(row["job"], row["uuid"]) for row in rows})


def commits_in_history(project):
    return {row["commit"] for row in csv.DictReader(io.StringIO(project.call("history", "export").stdout))}


def test_a_var_keeps_out_only_the_jobs_that_it_changes(project):
    use_suite(project)
    jobs = project.run("--var", "seconds=0.1")
    assert history(project) == ["apart"]
    for name, job in jobs.items():
        assert any("--var seconds is not the default" in note for note in job["history"]) == (name != "apart")
    assert project.run()["train"]["verdict"] == "passed"


def test_such_a_run_is_still_judged(project):
    use_suite(project)
    project.run()
    assert project.run("--var", "seconds=5", status=1)["train"]["verdict"] == "regressed"
    assert "usual vars" in project.call("history", "accept", 5, "--reason", "x", status=2).stderr


@pytest.mark.parametrize(
    ("declared", "given", "env"),
    [
        ('"0.5"', "0.5", {}),
        ('{default: "0.5", history: true}', "0.1", {}),
        ('"0.5"', "0.1", {"GITHUB_EVENT_NAME": "schedule"}),
    ],
)
def test_runs_that_enter_with_a_var(project, declared, given, env):
    use_suite(project, declared)
    project.run("--var", f"seconds={given}", env=env)
    assert history(project) == ALL


@pytest.mark.parametrize(("declared", "complaint"), [("{history: true}", "missing"), ("{defualt: 1}", '"default"')])
def test_a_wrong_declaration_is_refused(project, declared, complaint):
    use_suite(project, declared)
    assert complaint in project.call("plan", status=2).stderr


def test_scheduled_runs_enter_and_a_rerun_is_as_its_job_was(project, serve):
    use_suite(project)
    project.run("--var", "seconds=0.1")
    server = serve(project, "--var", "seconds=0.4")

    def purposes(run):
        server.wait_for(run)
        return dict(server.sql("SELECT name, purpose FROM jobs WHERE run = ?", run))

    def rerun(run):
        return server.post(f"/api/v1/runs/{run}/rerun", {"all": True})["run"]

    assert purposes(rerun(1)) == dict.fromkeys(ALL, "experiment") | {"apart": "main"}
    assert purposes(server.fire()) == purposes(rerun(3)) == {"train": "main"}


def commit(project):
    project.git("add", "shakedown.yaml")
    project.git("commit", "-qm", "A change", "--allow-empty")
    return project.git("rev-parse", "HEAD")


@pytest.fixture
def origin(project):
    project.suite("tests: {t: {run: 'true'}}")
    project.git("init", "-q")
    commit(project)
    commit(project)
    return project


def clone_of(origin, *flags):
    origin.git("clone", "-q", *flags, origin.path.as_uri(), "clone")
    return Project(origin.path / "clone")


def enters(project):
    project.run()
    return project.git("rev-parse", "HEAD") in commits_in_history(project)


@pytest.mark.parametrize("flags", [[], ["--depth=1"], ["--origin=upstream"]])
def test_a_commit_enters_once_it_is_upstream(origin, flags):
    assert enters(origin)
    clone = clone_of(origin, *flags)
    assert enters(clone)
    commit(clone)
    assert not enters(clone)
    assert "/main" in clone.run()["t"]["history"][0]
    clone.git("checkout", "-q", "--detach")
    assert not enters(clone)
    origin.git("pull", "-q", "--ff-only", "clone", "main")
    clone.git("fetch", "-q")
    assert enters(clone)


@pytest.mark.parametrize("flags", [[], ["--depth=1"]])
def test_a_checkout_that_is_behind_enters(origin, flags):
    clone = clone_of(origin, *flags)
    for _ in range(3):
        origin.git("commit", "-qm", "Later", "--allow-empty", "--date=2020-01-01T00:00:00Z")
    clone.git("fetch", "-q", *flags)
    assert enters(clone)
