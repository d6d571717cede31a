"""What every back end must do, against real servers. Each module in beds/ gets all of these tests."""

import contextlib
import importlib
import os
import pkgutil
import shutil
import signal
import subprocess
import uuid
from pathlib import Path

import beds
import pytest
import yaml
from recovering import TWICE, story, trainer
from saboteur import FAULTS, escapes, random_ways
from skips import does_not_apply
from support import ROOT, Project, is_running, job_of, step_lines, wait_until

NAMES = [module.name for module in pkgutil.iter_modules(beds.__path__)]
ODD_TEXT = "a b'c\"d $(touch pwned) `x` %j \\n é\nsecond line"
# Both hosts wait here for Trial.open_gate(). No file would do, as the beds' hosts have no path in common with the test.
UP_AND_AT_GATE = "sleep 617 & echo up; wait $! || :"


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in NAMES])
def bed(request):
    with importlib.import_module(f"beds.{request.param}").Bed().running() as running:
        yield running


class Trial(Project):
    """A project whose test `t` runs on the bed. Every process of its jobs carries a mark, by which it can be found."""

    def __init__(self, path, bed):
        super().__init__(path, bed.prefix())
        self.bed = bed
        self.mark = uuid.uuid4().hex

    def test(self, stacks=None, **test):
        target = self.bed.target()
        target["env"] = target.get("env", {}) | {"MARK": self.mark}
        tests = {"t": {"target": "bed", "hosts": 2, "timeout": "5m"} | test}
        self.suite(yaml.safe_dump({"stacks": stacks or {}, "targets": {"bed": target}, "tests": tests}))

    def start_until_up(self):
        """For both hosts, and with their machines."""
        run = super().start_until_up(hosts=2)
        return run, wait_until(lambda: self.json("status", "--job", 1)["attempt_log"][0]["machines"])

    def processes(self):
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if f"MARK={self.mark}".encode() in (process / "environ").read_bytes() and is_running(process.name):
                    found.append(process.name)
            except OSError:
                continue
        return found

    def at_gate(self):
        found = []
        for pid in self.processes():
            with contextlib.suppress(OSError):
                if Path(f"/proc/{pid}/cmdline").read_text().split("\0")[:2] == ["sleep", "617"]:
                    found.append(int(pid))
        return found

    def open_gate(self):
        wait_until(lambda: len(self.at_gate()) == 2)
        for pid in self.at_gate():
            os.kill(pid, signal.SIGPIPE)  # of which bash says nothing in the log


@pytest.fixture
def trial(tmp_path, bed):
    (tmp_path / "a folder's %j").mkdir()
    trial = Trial(tmp_path / "a folder's %j", bed)
    yield trial
    wait_until(lambda: not trial.processes() and not bed.leftovers(), 90)


FIRST_ATTEMPT_WAITS = "echo up; if [ $SHAKEDOWN_ATTEMPT = 1 ]; then sleep 600; fi"


def test_the_demos_training_passes_on_a_pip_stack(trial):
    demo = yaml.safe_load((ROOT / "examples/demo/shakedown.yaml").read_text())
    for name in ("train.py", "moe.py"):
        shutil.copy(ROOT / "examples/demo" / name, trial.path)
    train = {key: value for key, value in demo["tests"]["train"].items() if key not in ("matrix", "needs")}
    trial.test(stacks={"current": demo["stacks"]["current"]}, stack="current", **train)
    trial.bed.provide_stacks(trial)
    job = trial.run()["t"]
    assert job["metrics"]["loss"]["count"] == train["steps"] and job["metrics"]["time_to_first_step"]["value"] > 0
    assert trial.json("status", "--job", 1)["ran_on"]["packages"]["jax"] == "0.10.2"


def test_an_image_stack_runs_in_its_image(trial):
    if trial.bed.image is None:
        does_not_apply("this bed has no container runtime")
    trial.write("../outside", "")
    trial.test(
        stacks={"boxed": {"image": trial.bed.image}}, stack="boxed", run=f"test ! -e {trial.path.parent}/outside"
    )
    assert trial.run()["t"]["verdict"] == "passed"


def test_edits_values_secrets_and_output_arrive_unchanged(trial):
    trial.write("data.txt", "committed")
    trial.write(".gitignore", "ignored\n")
    trial.git("init")
    trial.git("add", ".")
    trial.git("commit", "-m", "data")
    trial.write("data.txt", "edited")
    trial.write("ignored", "")
    script = f"""
        test {"" if trial.bed.shares_our_folders else "!"} -e ignored
        printf %s "$(cat data.txt) $SHAKEDOWN_HOST/$SHAKEDOWN_HOSTS $ODD" > "$SHAKEDOWN_OUTPUT/it's here"
        echo "token $TOKEN of ${{#TOKEN}}"
        if [ $SHAKEDOWN_HOST = 0 ]; then {step_lines(3)} > "$SHAKEDOWN_SHARED/train.log"; fi
    """
    trial.test(run=script, env={"ODD": ODD_TEXT}, secrets=["TOKEN"], steps=3, matrix={"long": ["x y" * 40]})
    (job,) = trial.run(env={"TOKEN": "s3cr3t 'value'"}).values()
    for host in (0, 1):
        assert Path(job["folder"], f"attempt-1/host-{host}/it's here").read_text() == f"edited {host}/2 {ODD_TEXT}"
        assert "token *** of 14" in trial.call("logs", 1, "--host", host).stdout
    assert [file for file in trial.path.rglob("*") if file.is_file() and b"s3cr3t" in file.read_bytes()] == []


def test_one_host_failing_is_named_and_not_retried(trial):
    trial.test(run="if [ $SHAKEDOWN_HOST = 1 ]; then echo 'AssertionError: off by 0.3'; exit 1; fi; sleep 600")
    job = trial.run(status=1)["t"]
    assert (job["attempts"], job["failure"]["cause"], job["failure"]["host"]) == (1, "assertion", 1)


def test_a_hang_and_a_time_limit_end_the_job(trial):
    overrides = [{"when": {"by": "stall"}, "stall": "3s"}, {"when": {"by": "timeout"}, "timeout": "3s"}]
    trial.test(run="(setsid sleep 600 &); sleep 600", hosts=1, matrix={"by": ["stall", "timeout"]}, overrides=overrides)
    assert [job["failure"]["cause"] for job in trial.run(status=1).values()] == ["hang", "timeout"]


def test_cancel_stops_the_job(trial):
    trial.test(run="echo up; sleep 600")
    run, _ = trial.start_until_up()
    trial.call("cancel")
    assert job_of(run, 3)["verdict"] == "cancelled"


def test_a_job_whose_folder_is_deleted_is_stopped_and_the_run_ends_in_order(trial):
    trial.test(run="echo up; while sleep 0.1; do echo on; done")
    run, _ = trial.start_until_up()
    (trial.path / ".shakedown/runs/1/1").rename(trial.path / "taken")
    shutil.rmtree(trial.path / "taken", ignore_errors=True)
    job = job_of(run, 3)
    assert (job["attempts"], job["failure"]["cause"]) == (1, "storage")


def test_resume_attaches_after_a_kill(trial):
    trial.test(run=f'{UP_AND_AT_GATE}; echo once >> "$SHAKEDOWN_OUTPUT/ran"', retries=0)
    run, _ = trial.start_until_up()
    run.kill()
    run.communicate()
    resumed = trial.start("run", "--resume", "--json")
    trial.open_gate()
    job = job_of(resumed, 0)
    assert job["attempts"] == 1
    assert [file.read_text() for file in Path(job["folder"]).glob("attempt-1/host-?/ran")] == ["once\n"] * 2
    assert trial.call("logs", 1, "--host", 1).stdout.splitlines().count("up") == 1


def test_a_preempted_job_is_retried(trial):
    trial.test(run=FIRST_ATTEMPT_WAITS)
    trial.bed.require("preempting")
    run, machines = trial.start_until_up()
    with trial.bed.preempting(machines[1]):
        job = job_of(run, 0)
    assert [attempt["failure"] and attempt["failure"]["cause"] for attempt in job["attempt_log"]] == [
        "preempted",
        None,
    ]


def test_a_controller_that_is_down_changes_no_verdict(trial):
    trial.test(run=f"{UP_AND_AT_GATE}; echo 'AssertionError: late'; exit 1")
    trial.bed.require("controller_down")
    run, _ = trial.start_until_up()
    with trial.bed.controller_down():
        trial.open_gate()
        wait_until(lambda: not trial.processes())
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(3)
    job = job_of(run, 1)
    assert (job["attempts"], job["failure"]["cause"]) == (1, "assertion")


def test_a_lost_machine_is_named(trial):
    trial.test(run=FIRST_ATTEMPT_WAITS, retries=0)
    trial.bed.require("losing")
    run, machines = trial.start_until_up()
    with trial.bed.losing(machines[1]):
        job = job_of(run, 3)
    assert (job["verdict"], job["failure"]["cause"], job["failure"]["host"]) == ("infra", "node-lost", 1)


RESUMES = """
    first=$(cat "$SHAKEDOWN_SHARED/step" 2>/dev/null || echo 0)
    for step in $(seq $first 19); do
      echo "completed step: $step, seconds: 0.4, loss: $((100 - step))"
      if [ $SHAKEDOWN_HOST$((step % 2)) = 01 ]; then
        echo $((step + 1)) > "$SHAKEDOWN_SHARED/new"; mv "$SHAKEDOWN_SHARED/new" "$SHAKEDOWN_SHARED/step"
      fi
      if [ $SHAKEDOWN_ATTEMPT = 1 ]; then sleep $((step < 6 ? 0 : 3)).2; fi
    done
"""


def test_an_interrupted_job_passes_by_resuming(trial):
    trial.test(run=RESUMES, steps=20, retries=0, interrupt={"host": 1, "at_step": 5})
    assert trial.run()["t"]["attempts"] == 2


@pytest.mark.parametrize(("recovery", "attempts"), [("new-attempt", (1, 2)), ("in-place", (1, 1))])
def test_a_job_recovers_from_two_signals_on_the_same_machines(trial, recovery, attempts):
    # In place, what a host keeps to itself is still there, as on a RAM disk.
    twist = 'disk="$SHAKEDOWN_OUTPUT"; saved=$(cat "$disk/step-$SHAKEDOWN_HOST" 2>/dev/null || echo -1)'
    run = trainer(twist if recovery == "in-place" else ":")
    lines = {"pattern": "'restore'", "host": "each", "min": 2, "max": 2}
    trial.test(run=run, steps=20, retries=0, strict=True, interrupt=TWICE, recovery=recovery, expect_log=lines)
    job = trial.run()["t"]
    assert story(job) == [(attempts[0], 1, "SIGKILL", 7, True, 4, 5), (attempts[1], 0, "SIGTERM", 14, True, 12, 13)]


def test_a_job_recovers_from_an_eviction_and_a_drain_or_they_are_refused(trial):
    interrupt = [{"host": 1, "at_step": 7, "how": "evict"}, {"at_step": 14, "how": "drain"}]
    trial.test(run=trainer(), steps=20, retries=0, interrupt=interrupt)
    if not hasattr(trial.bed, "cordoned"):
        assert "cannot evict a host" in trial.call("run", status=2).stderr
        return
    assert story(trial.run()["t"]) == [(1, 1, "evict", 7, True, 4, 5), (2, 0, "drain", 14, True, 12, 13)]
    assert trial.bed.cordoned() == []


def test_mpi_starts_the_processes_on_each_host(trial):
    trial.bed.require("mpi")
    trial.write(
        "sum.c",
        """
        #include <mpi.h>
        #include <stdio.h>
        int main() {
          int one = 1, sum = 0;
          MPI_Init(0, 0);
          MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
          printf("%d", sum);
          return MPI_Finalize();
        }
        """,
    )
    subprocess.run(["mpicc", "sum.c", "-o", "sum"], cwd=trial.path, check=True)
    script = 'echo "$(./sum) $SHAKEDOWN_HOST $SHAKEDOWN_RANKS $ODD" > "$SHAKEDOWN_OUTPUT/rank-$SHAKEDOWN_RANK"'
    # The beds' hosts share one /dev/shm, which real ones do not.
    trial.test(run=script, processes=2, launcher="mpi", env={"ODD": ODD_TEXT, "OMPI_MCA_btl": "self,tcp"})
    folder = Path(trial.run()["t"]["folder"], "attempt-1")
    for rank in range(4):
        assert (folder / f"host-{rank // 2}/rank-{rank}").read_text() == f"4 {rank // 2} 4 {ODD_TEXT}\n"


def test_doctor_finds_nothing_wrong(trial):
    trial.test(run="true")
    assert trial.json("doctor")["ok"]


def test_new_code_resumes_the_old_sides_checkpoint(trial):
    script = """
        first=$(cat "$SHAKEDOWN_SHARED/step" 2>/dev/null || echo 0)
        for ((i = first; i < SHAKEDOWN_STEPS; i++)); do echo "completed step: $i, seconds: 1, loss: $((99 - i))"; done
        echo "$SHAKEDOWN_STEPS" >"$SHAKEDOWN_SHARED/step"
    """
    trial.test(hosts=1, run=script, steps=10, resume={"steps": 15})
    trial.git("init")
    trial.git("add", ".")
    trial.git("commit", "-m", "old")
    resume = trial.run("--against", "HEAD")["t"]["diff"]["resume"]
    assert (resume["verdict"], resume["first_step"], resume["last_step"]) == ("same", 10, 14)


def test_a_linked_folder_hides_nothing_and_is_read_once(trial):
    script = """
        cd "$SHAKEDOWN_OUTPUT"; mkdir -p ../elsewhere/real; ln -s real ../elsewhere/latest
        echo '<testsuite><testcase name="a"><failure/></testcase></testsuite>' > ../elsewhere/real/j.xml
        ln -s ../elsewhere '100% \\linked'; ln -s . again; ln -s loop loop; ln -s "$PWD" ../elsewhere/back
    """
    trial.test(run=script, hosts=1)
    failure = trial.run(status=1)["t"]["failure"]
    assert [cited["file"] for cited in failure["evidence"]] == ["host-0/100% \\linked/real/j.xml"]


def test_only_the_attempts_own_files_count_and_its_background_is_watched(trial):
    setup = f'{step_lines(9, loss=9)} | tee "$SHAKEDOWN_OUTPUT/a.log" > "$SHAKEDOWN_SHARED/a$SHAKEDOWN_HOST.log"'
    script = f"""
        cd "$SHAKEDOWN_SHARED"
        if [ $SHAKEDOWN_ATTEMPT = 1 ]; then
          {step_lines(7, loss=9)} | tee stale.log > gone.log; kill -TERM $PPID; while :; do sleep 0.05; done
        fi
        rm -f gone.log; echo $TOKEN > settings$SHAKEDOWN_HOST
        if [ $SHAKEDOWN_HOST = 1 ]; then {step_lines(3)} >> a1.log; (exit 3) & wait; fi
    """
    trial.test(setup=setup, run=script, secrets=["TOKEN"])
    job = trial.run(env={"TOKEN": "s3cr3t"})["t"]
    assert (job["attempts"], job["metrics"]["loss"]["count"], job["metrics"]["loss"]["value"]) == (2, 3, 2.5)
    assert [doubt["kind"] for doubt in job["doubts"]] == ["background-error"]
    assert Path(job["folder"], "shared/settings0").read_text() == "***\n"


def test_no_fault_gets_through_however_its_evidence_travels(bed, tmp_path):
    # Each back end has ways of its own, and a third of the faults, as its jobs are slow to start.
    turn = NAMES.index(type(bed).__module__.removeprefix("beds."))
    ways = random_ways(turn, 4, most_hosts=2)
    assert escapes(Project(tmp_path, bed.prefix()), ways, bed.target(), FAULTS[turn % 3 :: 3]) == []


def test_the_probe_tries_devices_network_and_files(trial):
    trial.test(run="exit 1")
    has_made_up_gpus = "gpus" in trial.bed.target()
    found = {it["subject"]: it["ok"] for it in trial.json("doctor", "--probe", status=int(has_made_up_gpus))["checks"]}
    assert found["probe: network"] and found["probe: output"] and found["probe: shared"]
    assert found["probe: devices"] != has_made_up_gpus


def test_a_shell_opens_on_the_first_host_with_the_jobs_variables_and_files(trial):
    trial.write("given.txt", "from the suite")
    trial.test(setup='touch "$SHAKEDOWN_OUTPUT/set-up"', run="exit 1", env={"ODD": ODD_TEXT}, retries=0)
    trial.run(status=1)
    command = 'cat given.txt; ls "$SHAKEDOWN_OUTPUT"; echo "$SHAKEDOWN_HOST/$SHAKEDOWN_HOSTS $ODD"; exit 5'
    assert trial.call("shell", 1, "-c", command, status=5).stdout == f"from the suiteset-up\n0/2 {ODD_TEXT}\n"
    wait_until(lambda: not trial.processes())


# Perl is wherever bash is, which Python is not.
PERL_SERVER = """exec perl -MIO::Socket::INET -e '$SIG{PIPE} = "IGNORE";
  $server = IO::Socket::INET->new(LocalAddr => $ENV{SHAKEDOWN_ROLE_SERVER}, Listen => 5, ReuseAddr => 1) or die $!;
  while ($caller = $server->accept) { print $caller "from $ENV{WHO}\\n"; exit if <$caller> =~ /quit/ }'"""
CALL_SERVER = 'exec 3<>"/dev/tcp/${SHAKEDOWN_ROLE_SERVER/://}"; head -1 <&3'


def roles_with_client(client):
    server = {"run": PERL_SERVER, "service": True, "ready": {"port": True}, "env": {"WHO": "the server"}}
    return {"client": {"run": client}, "server": server}


def test_a_service_is_waited_for_used_and_stopped(trial):
    trial.test(hosts=1, roles=roles_with_client(f'{CALL_SERVER}; echo "host $SHAKEDOWN_HOST of $SHAKEDOWN_HOSTS$WHO"'))
    job = trial.run()["t"]
    assert (job["verdict"], job["doubts"]) == ("passed", [])
    assert trial.call("logs", 1, "--role", "client").stdout == "from the server\nhost 0 of 1\n"


def test_a_service_that_ends_early_is_blamed(trial):
    trial.test(hosts=1, roles=roles_with_client(f"{CALL_SERVER}; echo quit >&3; sleep 600"))
    failure = trial.run(status=1)["t"]["failure"]
    assert (failure["cause"], failure["host"], failure["role"]) == ("incomplete", 1, "server")
