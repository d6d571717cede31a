"""`launcher: mpi` with the real Open MPI, on this machine. The conformance suite has the other back ends."""

import os
import shutil
from pathlib import Path

import pytest
import yaml


def run(project, status, script, mpirun=None):
    env = {}
    if mpirun:
        project.write("bin/mpirun", f"#!/bin/sh\n{mpirun}\n").chmod(0o755)
        env["PATH"] = f"{project.path}/bin:{os.environ['PATH']}"
    test = {"launcher": "mpi", "hosts": 2, "processes": 2, "run": script, "retries": 0, "timeout": "2m"}
    project.suite(yaml.safe_dump({"strict": True, "tests": {"t": test}}))
    return project.run(status=status, env=env)["t"]


def log_of(job):
    return Path(job["folder"], "attempt-1/host-0.log").read_text()


def test_counting_the_ranks_leaves_no_file(project):
    assert list(Path(run(project, 0, "true")["folder"]).rglob(".mpi*")) == []


def test_an_mpirun_that_starts_nothing_is_no_pass(project):
    failure = run(project, 1, "true", mpirun="exit 0")["failure"]
    assert "only 0 of 4 ranks ran to their end" in failure["evidence"][0]["text"]


@pytest.mark.parametrize("ending", ["exit 3", "kill -KILL $$"])
def test_an_mpirun_that_hides_a_ranks_failure_is_no_pass(project, ending):
    script = f"[ $SHAKEDOWN_RANK != 3 ] || {ending}"
    job = run(project, 1, script, mpirun=f'{shutil.which("mpirun")} "$@"; exit 0')
    assert "of 4 ranks ran to their end" in log_of(job)


def test_what_gave_up_is_the_cause_and_not_the_count(project):
    mpirun = "echo ORTE does not know how to route a message to the specified daemon"
    assert run(project, 3, "true", mpirun)["failure"]["cause"] == "network"


def test_mpirun_sees_the_signal_that_ended_a_rank(project):
    tells = 'import subprocess, sys; print("ended with", subprocess.run(sys.argv[-3:]).returncode)'
    assert "ended with -11" in log_of(run(project, 1, "kill -SEGV $$", mpirun=f"python3 -c '{tells}' \"$@\""))


def test_each_rank_gets_a_signal_that_mpirun_passes_on(project):
    script = """
        trap 'exit 0' USR1
        echo >> ready
        if [ $SHAKEDOWN_RANK = 0 ]; then until [ $(wc -l < ready) = 4 ]; do sleep 0.05; done; kill -USR1 $(cat pid); fi
        while :; do sleep 0.05 || :; done
    """
    job = run(project, 0, script, mpirun=f'echo $$ > pid; exec {shutil.which("mpirun")} "$@"')
    assert "Forwarding signal 10" in log_of(job)
