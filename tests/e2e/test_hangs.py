"""Who held up a job that hangs: real Python processes, a sample of bench/faults.py, and flight recorders' dumps."""

import json
import shutil

import injector
import pytest
from support import ROOT

FLIGHTS = ROOT / "tests/cases/flights"
# Stands in for a framework: all but one rank wait in all_reduce.
TRAIN = """
    import os, signal, sys, time
    from torch.distributed.distributed_c10d import all_reduce

    def next_batch():
        time.sleep(600)

    print("completed step: 0, seconds: 0.1, TFLOP/s/device: 1.0, loss: 2.0", flush=True)
    if os.environ["RANK"] == "1":
        os.kill(os.getpid(), signal.SIGSTOP) if sys.argv[1] == "freeze" else next_batch()
    all_reduce(sys.argv[1] == "give-up")
"""
COLLECTIVE = """
    import time

    def all_reduce(gives_up):
        time.sleep(2 if gives_up else 600)
        raise RuntimeError("[unbound_buffer.cc:78] Timed out waiting 2000ms for recv operation to complete")
"""


def hang(project, fault, placement):
    project.write("train.py", TRAIN)
    project.write("site-packages/torch/distributed/distributed_c10d.py", COLLECTIVE)
    project.suite(f"tests: {{t: {{{placement}, env: {{PYTHONPATH: site-packages}}, run: python3 train.py {fault}}}}}")
    job = project.run(status=1)["t"]
    assert job["attempts"] == 1
    return job


def test_the_stuck_rank_is_named_with_its_line_by_run_and_by_triage(project):
    job = hang(project, "stick", "hosts: 2, processes: 2, stall: 6s")
    for failure in job["failure"], project.json("triage", job["folder"], status=1):
        assert (failure["cause"], failure["host"], failure["rank"]) == ("hang", 0, 1)
        assert "is in `next_batch` at train.py:5; the other 3 wait in a collective" in failure["hint"]
    assert not any("Aborted" in line["text"] for line in job["new_lines"])


def test_a_frozen_host_is_named(project):
    failure = hang(project, "freeze", "hosts: 3, stall: 6s")["failure"]
    assert (failure["cause"], failure["host"]) == ("hang", 1)
    assert "frozen" in failure["hint"]


def test_without_a_stall_the_host_that_is_left_is_asked_once_another_gives_up(project):
    failure = hang(project, "give-up", "hosts: 2")["failure"]
    assert (failure["cause"], failure["host"]) == ("hang", 1)
    assert "`next_batch` at train.py:5" in failure["hint"]


@pytest.mark.xdist_group("jax")
def test_a_stuck_loader_and_a_skipped_collective_in_jax(project):
    injector.write_workloads(project)
    sample = [injector.Injection("jax", "jit", "loader", 3, 2), injector.Injection("jax", "gather", "skip", 2, 0)]
    tests = {each.name: each.test("python") | {"stack": "jax"} for each in sample}
    project.write("shakedown.yaml", json.dumps({"stacks": {"jax": {"pip": ["jax==0.10.2", "pytest"]}}, "tests": tests}))
    jobs = project.run(status=1)
    assert [jobs[each.name]["failure"]["host"] for each in sample] == [each.victim for each in sample]
    assert "`read_shard` at common.py" in jobs[sample[0].name]["failure"]["hint"]


@pytest.mark.parametrize(
    ("case", "rank", "words"),
    [
        (
            "absent-pickle",
            1,
            "rank 1 did not arrive at collective 2 of group 1 (all_reduce from `train_step` at fr.py:18)",
        ),
        ("absent-json", 1, "rank 1 did not arrive at collective 2 of group 1 (all_reduce)"),
        ("mismatch-pickle", 2, "rank 2 called barrier from `train_step` at fr.py:19, and 2 others called all_reduce"),
    ],
)
def test_flight_recorders_name_the_rank(project, case, rank, words):
    alone = project.json("triage", FLIGHTS / case, status=1)
    assert (alone["cause"], alone["host"], alone["rank"], alone["warnings"]) == ("hang", None, rank, [])
    assert words in alone["hint"]
    shutil.copytree(FLIGHTS / case, project.path / "logs/traces")
    for host in range(3):
        project.write(f"logs/host-{host}.log", "starting\n")
    assert project.json("triage", "logs", status=1)["host"] == rank


def test_run_reads_the_dumps_that_hosts_leave_and_says_which_is_damaged(project):
    dump = f'{FLIGHTS}/absent-pickle/trace_$RANK "$SHAKEDOWN_OUTPUT"'
    damage = f'head -c 500 {FLIGHTS}/absent-pickle/trace_0 > "$SHAKEDOWN_OUTPUT/trace_9"'
    project.write("t.sh", f"cp {dump}; [[ $RANK != 0 ]] || {damage}; echo up; sleep 600")
    project.suite("tests: {t: {hosts: 3, stall: 6s, run: bash t.sh}}")
    job = project.run(status=1)["t"]
    assert (job["failure"]["cause"], job["failure"]["host"], job["failure"]["rank"]) == ("hang", 1, 1)
    assert ["host-0/trace_9" in warning for warning in job["warnings"]] == [True]
