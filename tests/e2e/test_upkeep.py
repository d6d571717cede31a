"""What happens to a home over time: a job's files are damaged, a project moves, `gc` is killed, the cache fills."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import pytest
import yaml
from support import Project, is_running, wait_until
from wheels import make_project, make_wheel

JOB, ATTEMPT = '"${SHAKEDOWN_SHARED%/*}"', '"${SHAKEDOWN_OUTPUT%/*}"'
LOG, RESULT = f"{ATTEMPT}/host-0.log", f"{ATTEMPT}/host-0.result.json"
DAMAGE = {
    "job deleted": f"rm -rf {JOB}",
    "job deleted and made again": f'rm -rf {JOB}; mkdir -p "$SHAKEDOWN_OUTPUT" "$SHAKEDOWN_SHARED"; touch {LOG}',
    "job is a file": f"rm -rf {JOB}; touch {JOB}",
    "attempt deleted": f"rm -rf {ATTEMPT}",
    "attempt is a loop": f"rm -rf {ATTEMPT}; ln -s attempt-1 {ATTEMPT}",
    "log deleted": f"rm {LOG}",
    "log replaced": f"rm {LOG}; touch {LOG}",
    "log is a folder": f"rm {LOG}; mkdir {LOG}",
    "log is a pipe": f"rm {LOG}; mkfifo {LOG}",
    "result is a folder": f"mkdir {RESULT}",
    "provenance is a folder": f"mkdir {JOB}/provenance.json",
    "shared is a loop": 'rmdir "$SHAKEDOWN_SHARED"; ln -s shared "$SHAKEDOWN_SHARED"',
}
WAIT = "echo $$ >pid; until [ -e go ]; do sleep 0.05; done"


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("caches")
    monkeypatch.setenv("SHAKEDOWN_CACHE", str(folder / "shakedown"))
    monkeypatch.setenv("UV_CACHE_DIR", str(folder / "uv"))
    monkeypatch.setenv("PATH", "/usr/bin:" + os.environ["PATH"])
    return folder / "shakedown"


def use(project, tests, **more):
    project.suite(yaml.safe_dump(more | {"tests": tests}, sort_keys=False))


def assert_only_a_failed(project, jobs):
    assert (jobs["a"]["verdict"], jobs["a"]["failure"]["cause"], jobs["a"]["attempts"]) == ("infra", "storage", 1)
    assert jobs["b"]["verdict"] == "passed"
    assert len(json.loads((project.path / ".shakedown/runs/1/report.json").read_text())["jobs"]) == len(jobs)


def cut_off(project, *flags):
    """Kills a run once its job waits, and returns that job's process."""
    run = project.start("run", "-j", 1, *flags)
    pid = project.path / "pid"
    wait_until(lambda: pid.exists() and pid.read_text() or run.poll() is not None)
    assert run.poll() is None, run.communicate()
    run.kill()
    run.communicate()
    return int(pid.read_text())


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_one_jobs_files_fails_it_alone(project, damage):
    use(project, {"a": {"run": DAMAGE[damage]}, "b": {"run": "true"}})
    assert_only_a_failed(project, project.run("-j", 1, status=3))
    assert project.json("report", status=3)["jobs"][0]["verdict"] == "infra"
    project.call("gc")


# Only an owner that saw the first log can tell another file from it.
@pytest.mark.parametrize("damage", [name for name in DAMAGE if name != "log replaced"])
def test_damage_is_found_on_resuming(project, damage):
    use(project, {"a": {"run": f"{WAIT}; {DAMAGE[damage]}"}, "b": {"run": "true"}})
    pid = cut_off(project)
    project.write("go", "")
    wait_until(lambda: not is_running(pid))
    assert_only_a_failed(project, project.run("--resume", status=3))


def test_a_doomed_job_is_stopped_and_a_cut_off_one_can_be_cancelled(project):
    use(project, {"a": {"run": f"{DAMAGE['job deleted']}; sleep 600"}, "b": {"run": "true"}})
    assert_only_a_failed(project, project.run(status=3))
    use(project, {"a": {"run": f"{WAIT}; {DAMAGE['shared is a loop']}; touch done; sleep 600"}, "b": {"run": "true"}})
    pid = cut_off(project)
    project.write("go", "")
    wait_until((project.path / "done").exists)
    project.call("cancel")
    assert not is_running(pid) and project.json("status")["state"] == "finished"


@pytest.mark.parametrize("folder", ["OUTPUT", "SHARED"])
def test_a_job_that_removes_its_own_folder_is_doubted(project, folder):
    test = {"run": f'rm -r "$SHAKEDOWN_{folder}"'}
    use(project, {"lax": test, "strict": test | {"strict": True}})
    lax, strict = project.run(status=1).values()
    assert (lax["verdict"], [doubt["kind"] for doubt in lax["doubts"]]) == ("passed", ["unread-file"])
    assert strict["failure"]["cause"] == "doubt"


def test_a_folder_that_cannot_be_made_fails_its_job_alone(project):
    use(project, {"b": {"run": f"touch {JOB}/../2"}, "a": {"run": "true"}})
    assert_only_a_failed(project, project.run("-j", 1, status=3))


def test_a_comparison_goes_on_when_its_old_side_damages_its_files(project):
    use(project, {"a": {"run": ". ./work.sh"}})
    project.write("work.sh", DAMAGE["shared is a loop"])
    project.git("init", "-q")
    project.git("add", "-A")
    project.git("commit", "-qm", "Old")
    project.write("work.sh", "true")
    assert project.run("--against", "HEAD", status=3)["a"]["diff"]["verdict"] == "unknown"


@pytest.fixture
def movable(tmp_path):
    project = Project(tmp_path / "old")
    make_project(project.path / "lib", "lib", "1.0", "VALUE = 7\n")
    use(
        project,
        {
            "make": {"run": 'echo data >"$SHAKEDOWN_SHARED/data"'},
            "wait": {"run": WAIT, "retries": 0},
            "use": {
                "needs": ["make"],
                "stack": "s",
                "run": 'python -c "import lib"; cp "${{ needs.make.shared }}/data" used',
            },
        },
        stacks={"s": {"pip": ["./lib", "--no-index"]}},
    )
    return project


def move(project):
    project.path = project.path.rename(project.path.with_name(project.path.name + "er"))


def attempts(jobs):
    return {name: job["attempts"] for name, job in jobs.items()}


@pytest.mark.parametrize("stored_by_a_release", [False, True])
def test_a_moved_project_resumes(movable, cache, stored_by_a_release):
    pid = cut_off(movable)
    movable.write("go", "")
    wait_until(
        lambda: not is_running(pid) and (movable.path / ".shakedown/runs/1/2/attempt-1/host-0.result.json").exists()
    )
    if stored_by_a_release:
        with closing(sqlite3.connect(movable.path / ".shakedown/store.db")) as store, store:
            store.execute("UPDATE runs SET home = ''")
    move(movable)
    shutil.rmtree(cache)
    assert attempts(movable.run("--resume")) == {"make": 1, "wait": 1, "use": 1}
    assert (movable.path / "used").read_text() == "data\n"
    move(movable)
    report = movable.json("report")
    assert (report["run"], report["suite"]) == (1, str(movable.path / "shakedown.yaml"))


def test_an_attempt_that_ran_through_a_move_is_stopped_and_run_again(movable):
    pid = cut_off(movable)
    move(movable)
    resumed = movable.start("run", "--resume", "--json")
    wait_until(lambda: not is_running(pid))
    movable.write("go", "")
    jobs = json.loads(resumed.communicate()[0])["jobs"]
    assert [(job["verdict"], job["attempts"]) for job in jobs] == [("passed", 1), ("passed", 2), ("passed", 1)]


def test_a_project_that_left_its_home_behind_resumes_but_no_other_does(movable, tmp_path):
    home = ["--home", tmp_path / "home"]
    cut_off(movable, *home)
    move(movable)
    movable.write("go", "")
    other = Project(tmp_path / "other")
    use(other, {name: {"run": "true"} for name in ("make", "wait", "use")})
    assert other.json("run", "--resume", *home)["run"] == 2
    assert movable.json("run", "--resume", *home)["run"] == 1 and (movable.path / "used").exists()


def test_a_moved_project_reruns(movable, serve):
    movable.write("go", "")
    movable.run()
    move(movable)
    (movable.path / "used").unlink()
    server = serve(movable, "--no-gc")
    assert attempts(server.wait_for(server.post("/api/v1/jobs/3/rerun")["run"])) == {"use": 1}
    assert (movable.path / "used").exists()


def test_a_killed_gc_leaves_each_folder_whole_or_gone(project):
    use(project, {"t": {"run": 'cd "$SHAKEDOWN_SHARED"; seq 3000 | xargs mkdir; cp -r . "$SHAKEDOWN_OUTPUT"'}})
    runs = project.path / ".shakedown/runs"
    job = Path(project.run()["t"]["folder"])
    for flags, folder in [([], job / "shared"), (["--older-than", "0s"], job / "attempt-1/host-0")]:
        gc = project.start("gc", *flags)
        with suppress(FileNotFoundError):
            while gc.poll() is None and len(os.listdir(folder)) == 3000:
                pass
        gc.kill()
        gc.communicate()
        assert not folder.exists()
        project.call("gc")
        assert [path.name for path in runs.iterdir()] == ([] if flags else ["1"])


def use_stacks(project, count, **tests):
    """Stack sN takes about 20 MB, and test tN uses it."""
    stacks = {}
    (project.path / "wheels").mkdir()
    for n in range(count):
        make_wheel(project.path / "wheels", f"big{n}", "1.0", files={f"big{n}.txt": "x" * 20_000_000})
        stacks[f"s{n}"] = {"pip": [f"big{n}", "--find-links wheels", "--no-index"]}
    use(project, {f"t{n}": {"stack": f"s{n}", "run": "true"} for n in range(count)} | tests, stacks=stacks)


def installed(cache):
    return sorted(file.stem for file in cache.glob("stacks/environments/*/master/lib/*/site-packages/big?.txt"))


def test_the_least_recently_used_stack_goes_as_others_are_built(project, cache, monkeypatch):
    use_stacks(project, 3)
    project.call("stack", "build", "s0", "s1")
    taken = int(subprocess.check_output(["du", "-sB1", cache / "stacks"]).split()[0])
    monkeypatch.setenv("SHAKEDOWN_CACHE_LIMIT", f"{taken * 1.2}B")
    project.call("stack", "build", "s0")
    project.call("stack", "build", "s2")
    assert installed(cache) == ["big0", "big2"]
    assert project.json("gc", "--dry-run")["stacks"] == 0
    (cache / "uv").mkdir()
    (cache / "uv/filler").write_bytes(b"x" * taken)
    assert project.json("gc", "--dry-run", env={"UV_CACHE_DIR": str(cache / "uv")})["stacks"] == 1
    assert project.json("gc", env={"SHAKEDOWN_CACHE_LIMIT": "1kB"})["stacks"] == 1 and installed(cache) == ["big2"]
    for command in (["run"], ["gc"], ["stack", "build"]):
        assert "such as 50GB" in project.call(*command, env={"SHAKEDOWN_CACHE_LIMIT": "lots"}, status=2).stderr


def test_a_stack_that_a_job_uses_or_waits_for_stays(project, cache, monkeypatch):
    monkeypatch.setenv("SHAKEDOWN_CACHE_LIMIT", "1kB")
    use_stacks(project, 3, t0={"stack": "s0", "run": WAIT}, t1={"stack": "s1", "run": "true", "needs": ["t0"]})
    run = project.start("run", "-k", "t1")
    wait_until(lambda: (project.path / "pid").exists() and project.json("status", "--job", 2)["ran_on"]["lock"])
    project.call("stack", "build", "s2")
    before = installed(cache)
    project.call("gc", "--stacks-older-than", 0)
    after = installed(cache)
    project.write("go", "")
    run.communicate()
    assert (run.returncode, before, after) == (0, ["big0", "big1", "big2"], ["big0", "big1"])
    assert installed(cache) == ["big1"]


def test_the_stack_of_one_role_stays_while_the_next_is_built(project, cache, monkeypatch):
    monkeypatch.setenv("SHAKEDOWN_CACHE_LIMIT", "1kB")
    roles = {f"r{n}": {"stack": f"s{n}", "run": "true"} for n in range(3)}
    use_stacks(project, 3, first={"run": WAIT}, cast={"roles": roles, "needs": ["first"]})
    run = project.start("run", "-k", "cast")
    wait_until(lambda: (project.path / "pid").exists() and project.json("status", "--job", 2)["ran_on"]["lock"])
    during = installed(cache)
    project.write("go", "")
    run.communicate()
    assert (run.returncode, during) == (0, ["big0", "big1", "big2"])


def test_gc_finishes_removing_a_stack(project, cache):
    left = cache / "stacks/.shakedown-trash/0123/master"
    left.mkdir(parents=True)
    (left / "file").write_text("half")
    assert project.json("gc")["bytes"] == 4 and not left.parent.exists()
