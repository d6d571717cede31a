"""A run as a whole: needs, limits, cancelling, resuming, and looking after its state."""

import fcntl
import json
import os
import random
import shlex
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from support import BINARY, is_running, job_of, wait_until

WAITS = "echo $$ >> pids; echo started; until [ -e go ]; do sleep 0.05; done; echo done"


def started_pids(project, count):
    file = project.path / "pids"
    wait_until(lambda: file.exists() and len(file.read_text().split()) >= count)
    return file.read_text().split()


def test_the_starter_suite_passes(project):
    project.call("init")
    result = project.json("run")
    assert Path(result["report"]).exists() and {job["verdict"] for job in result["jobs"]} == {"passed"}


def test_a_later_job_reads_an_earlier_ones_checkpoint_and_its_rerun_reuses_it(project):
    project.suite("""
        tests:
          convert:
            matrix: {model: [a, b]}
            run: echo ${{ matrix.model }} | tee -a converted > "$SHAKEDOWN_SHARED/checkpoint"
          train:
            matrix: {model: [a, b]}
            needs: [convert]
            run: grep -x ${{ matrix.model }} "${{ needs.convert.shared }}/checkpoint"; test -e ok-${{ matrix.model }}
    """)
    project.write("ok-a", "")
    summary = project.call("run", status=1).stdout
    (rerun,) = [line[line.index("shakedown run") :] for line in summary.splitlines() if "shakedown run" in line]
    project.write("ok-b", "")
    assert list(project.run(*shlex.split(rerun)[2:])) == ["train[model=b]"]
    assert len((project.path / "converted").read_text().split()) == 2
    project.call("gc", env={"SHAKEDOWN_CACHE": str(project.path / "cache")})
    assert list(project.run(*shlex.split(rerun)[2:])) == ["convert[model=b]", "train[model=b]"]


def test_a_rerun_says_what_it_reuses_and_reuses_nothing_that_the_suite_has_changed(project):
    suite = "tests: {data: {run: 'true', %s}, train: {needs: data, run: 'true'}}"
    project.suite(suite % "owner: a")
    project.run()
    project.suite(suite % "owner: b")
    assert "reusing the output of data from run 1" in project.call("run", "--job", "train").stderr
    project.suite(suite % "steps: 5")
    jobs = project.run("--job", "train", status=1)
    assert (jobs["data"]["verdict"], jobs["train"]["verdict"]) == ("failed", "skipped")


def test_capacity_holds_across_concurrent_runs(project):
    project.suite("""
        targets: {small: {backend: local, capacity: 1}}
        tests: {t: {target: small, matrix: {n: [1, 2, 3]}, run: "mkdir busy; sleep 0.2; rmdir busy"}}
    """)
    runs = [project.start("run", "-j", 4) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_cleanly(project, number):
    project.suite(f"tests: {{t: {{run: '{WAITS}', hosts: 2, matrix: {{n: [1, 2]}}}}}}")
    run = project.start("run", "-j", 1, "--json")
    pids = started_pids(project, 2)
    run.send_signal(number)
    jobs = json.loads(run.communicate()[0])["jobs"]
    assert (run.returncode, [job["verdict"] for job in jobs]) == (3, ["cancelled", "cancelled"])
    assert not any(map(is_running, pids))


def test_status_logs_and_cancel_work_on_a_live_run(project):
    project.suite(f"tests: {{t: {{run: '{WAITS}', matrix: {{n: [1, 2, 3]}}}}}}")
    run = project.start("run", "-j", 2)
    started_pids(project, 2)
    wait_until(lambda: [job["state"] for job in project.json("status")["jobs"]] == ["running", "running", "waiting"])
    assert "still going" in project.call("run", "--resume", status=2).stderr
    assert project.json("gc", "--older-than", 0, env={"SHAKEDOWN_CACHE": str(project.path)})["unfinished"] == [1]
    follower = project.start("logs", 1, "-f")
    assert follower.stdout.readline() == "started\n"
    assert "nothing was cancelled" in project.call("cancel", 7, "--job", 1, status=2).stderr
    assert project.json("cancel", "--job", 2)["cancelled"] == [2]
    project.write("go", "")
    assert (follower.stdout.read(), follower.wait(), run.wait()) == ("done\n", 0, 3)
    assert [job["verdict"] for job in project.json("report", status=3)["jobs"]] == ["passed", "cancelled", "passed"]


def test_cancel_stops_what_a_killed_run_left_running(project):
    project.suite(f"tests: {{t: {{run: '{WAITS}', hosts: 2}}}}")
    run = project.start("run")
    pids = started_pids(project, 2)
    run.kill()
    run.wait()
    assert project.json("status")["state"] == "cut-off" and all(map(is_running, pids))
    assert project.json("cancel")["cancelled"] == [1]
    assert not any(map(is_running, pids))


def test_resume_attaches_to_running_jobs_even_if_the_suite_is_gone(project):
    project.suite(f"tests: {{t: {{run: '{WAITS}', hosts: 2, retries: 0}}, later: {{run: 'true', needs: [t]}}}}")
    run = project.start("run")
    started_pids(project, 2)
    run.kill()
    run.wait()
    (project.path / "shakedown.yaml").unlink()
    resumed = project.start("run", "--resume", "--json")
    wait_until(lambda: project.json("status")["state"] == "running")
    project.write("go", "")
    jobs = json.loads(resumed.communicate()[0])["jobs"]
    assert [(job["verdict"], job["attempts"]) for job in jobs] == [("passed", 1)] * 2
    assert len(started_pids(project, 2)) == 2


def test_resume_does_not_answer_for_other_jobs_or_values(project):
    project.suite("vars: {size: '1'}\ntests: {good: {run: 'true'}, bad: {run: 'false'}}")
    project.run("-k", "good", "--var", "size=2")
    assert list(project.run("--resume", "-k", "good", "--var", "size=2")) == ["good"]
    assert "--var size" in project.call("run", "--resume", "--var", "size=3", status=2).stderr
    for flag in ("-k", "--job"):
        assert "has no job bad" in project.call("run", "--resume", flag, "bad", status=2).stderr


def test_a_job_whose_launcher_is_gone_still_ends_at_its_time_limit(project):
    project.suite(f"tests: {{t: {{run: '{WAITS}', timeout: 2s}}}}")
    run = project.start("run")
    (pid,) = started_pids(project, 1)
    run.kill()
    run.wait()
    wait_until(lambda: not is_running(pid))
    assert project.run("--resume", status=1)["t"]["failure"]["cause"] == "timeout"


@pytest.mark.parametrize("seed", range(3))
def test_after_kills_at_any_moment_each_host_has_run_exactly_once(project, seed):
    project.suite(f"""
        tests:
          t:
            matrix: {{n: {list(range(40))}}}
            hosts: 2
            retries: 0
            run: echo ${{{{ matrix.n }}}}.$SHAKEDOWN_HOST >> ran; sleep 0.02
    """)
    chance = random.Random(seed)
    for kill in range(12):
        run = project.start("run", *["--resume"] * (kill > 0), env={"PATH": "/usr/bin:/bin"})
        time.sleep(chance.uniform(0, 0.02 * (kill + 1)))
        run.kill()
        run.wait()
    # A child that was forked just before the kill holds the run's lock until it has started its program.
    for lock in project.path.glob(".shakedown/runs/*/owner.lock"):
        with lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX)
    assert len(project.run("--resume")) == 40
    assert sorted((project.path / "ran").read_text().split()) == sorted(f"{n}.{h}" for n in range(40) for h in (0, 1))


def test_a_runner_that_ends_while_it_is_looked_up_does_not_end_the_run(project):
    project.suite(f"tests: {{t: {{run: '{WAITS}'}}}}")
    run = project.start("run")
    started_pids(project, 1)
    run.kill()
    run.communicate()
    runner = (project.path / ".shakedown/runs/1/1/attempt-1/host-0.pid").readlink()
    # What the kernel answers if a process is gone between the opening of its file and the reading.
    calls = project.write("calls", "")
    gone = ["strace", "-o", calls, "-P", f"/proc/{runner}/cmdline", "-e", "inject=read:error=ESRCH"]
    resumed = project.start("run", "--resume", "--json", prefix=gone)
    wait_until(lambda: "INJECTED" in calls.read_text())
    project.write("go", "")
    job = job_of(resumed, 0)
    assert (job["verdict"], job["attempts"]) == ("passed", 1)


def test_gc_removes_files_and_keeps_verdicts(project):
    project.suite("tests: {t: {run: 'echo hi; mkdir -m 500 $SHAKEDOWN_SHARED/locked; ln -s $PWD $SHAKEDOWN_SHARED/'}}")
    first, second = (Path(project.run()["t"]["folder"]) for _ in range(2))
    own_cache = {"SHAKEDOWN_CACHE": str(project.path / "cache")}
    assert project.json("gc", "--dry-run", env=own_cache)["shared_folders"] == 2 and (first / "shared").exists()
    project.call("gc", "--keep", 1, env=own_cache)
    assert not (first / "shared").exists() and (second / "shared").exists()
    assert project.call("logs", 1).stdout == "hi\n"
    assert project.json("gc", "--older-than", "0s", env=own_cache)["runs"] == [1, 2]
    assert "gc" in project.call("logs", 1, status=2).stderr
    assert project.json("report", 1)["jobs"][0]["verdict"] == "passed" and (project.path / "shakedown.yaml").exists()


def test_a_newer_or_damaged_store_is_refused_untouched(project):
    project.suite("tests: {t: {run: 'echo >> ran'}}")
    project.run()
    store = project.path / ".shakedown/store.db"
    connection = sqlite3.connect(store)
    connection.execute("PRAGMA user_version = 9999")
    connection.close()
    for content, complaint in [(store.read_bytes(), "newer Shakedown"), (b"not a store" * 100, "not a database")]:
        store.write_bytes(content)
        assert complaint in project.call("run", status=2).stderr
        assert store.read_bytes() == content
    assert (project.path / "ran").read_text() == "\n"


def test_a_full_disk_gives_a_clear_error_and_a_store_that_still_opens(project):
    namespace = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    if subprocess.run([*namespace, "true"], check=False).returncode != 0:
        pytest.skip("making a small disk needs a mount namespace")
    project.suite("tests: {t: {run: 'test -e calm || head -c 20M /dev/zero'}, u: {run: 'true', needs: [t]}}")
    script = f"""
        mkdir small; mount -t tmpfs -o size=4M tmpfs small; export SHAKEDOWN_HOME=small
        {BINARY} run 2> error > /dev/null; echo $? > status
        mount -o remount,size=40M small; touch calm
        {BINARY} run --resume --json
    """
    resumed = subprocess.run([*namespace, "sh", "-c", script], cwd=project.path, capture_output=True, check=True)
    assert (project.path / "status").read_text() == "3\n" and "disk is full" in (project.path / "error").read_text()
    assert [job["verdict"] for job in json.loads(resumed.stdout)["jobs"]] == ["passed", "passed"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "-j", 0],
        ["run", "-k", "nothing"],
        ["rnu"],
        ["logs", 9],
        ["report", 9],
        ["logs", 1, "--host", 1],
        ["status", 1, "--all"],
        ["status", "--packages"],
    ],
)
def test_wrong_usage_exits_2_with_one_json_object(project, arguments):
    project.suite("tests: {t: {run: 'true'}}")
    project.run()
    result = project.call(*arguments, *["--json"] * (arguments != ["rnu"]), status=2)
    assert result.stderr and (not result.stdout or json.loads(result.stdout)["error"] in result.stderr)


@pytest.mark.parametrize(("arguments", "advice"), [(["logs", "train"], "give a job's id"), (["history"], "accept")])
def test_a_wrong_guess_at_a_command_gets_advice(project, arguments, advice):
    assert advice in project.call(*arguments, status=2).stderr


def test_logs_disarm_control_characters_unless_raw(project):
    project.suite(r"""tests: {t: {run: 'printf "a\033]0;title\007b\nno newline"'}}""")
    project.run()
    assert "\x1b" not in project.call("logs", 1).stdout
    assert project.call("logs", 1, "--raw").stdout == "a\x1b]0;title\x07b\nno newline"
    assert project.json("logs", 1)["lines"][1] == {"attempt": 1, "host": 0, "line": 2, "text": "no newline"}
