"""What waiting for a large cluster costs. The Slurm back end runs against stand-ins for Slurm's commands."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import SHAKEDOWN, Figure

WATCH_SECONDS = 20
# A job starts at once, prints a step on each host, and runs until Shakedown is killed.
SBATCH = """
for word; do
  case $word in --test-only) exit;; --nodes=*) nodes=${word#*=};; --job-name=*) name=${word#*=};; esac
done
cd "${word%/*}"
for ((host = 0; host < nodes; host++)); do echo "completed step: 0, seconds: 1.0, loss: 2.0" > host-$host.log; done
seq -f n%g "$nodes" > nodes.new; mv nodes.new nodes
echo "$$|RUNNING|$name||main|N/A|None" >> "$STATE/jobs"
echo $$
"""
STAND_INS = {"sbatch": SBATCH, "squeue": 'echo >> "$STATE/calls"; cat "$STATE/jobs"', "scancel": "", "sinfo": ""}


@dataclass
class Waiting:
    cores: float
    megabytes: float
    calls: int


def cpu_seconds(pid: int) -> float:
    """Its own and its children's."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def wait_for(folder: Path, jobs: int, hosts: int) -> Waiting:
    folder.mkdir()
    for name, script in STAND_INS.items():
        (folder / name).write_text(f"#!/bin/bash\n{script}\n")
        (folder / name).chmod(0o755)
    submitted, calls = folder / "jobs", folder / "calls"
    submitted.touch()
    calls.touch()
    test = {"target": "c", "hosts": hosts, "matrix": {"n": list(range(jobs))}, "run": "true", "stall": "10m"}
    (folder / "shakedown.yaml").write_text(json.dumps({"targets": {"c": {"backend": "slurm"}}, "tests": {"t": test}}))
    env = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}", "STATE": str(folder)}
    with subprocess.Popen([SHAKEDOWN, "run", folder], env=env, stderr=subprocess.DEVNULL) as process:
        while submitted.read_text().count("\n") < jobs:
            assert process.poll() is None, "the run ended before all its jobs were submitted"
            time.sleep(0.1)
        # A young job is looked at more often; these stand for jobs that run for minutes.
        time.sleep(WATCH_SECONDS)
        cpu, called = cpu_seconds(process.pid), calls.stat().st_size
        time.sleep(WATCH_SECONDS)
        cpu, called = cpu_seconds(process.pid) - cpu, calls.stat().st_size - called
        peak = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        process.send_signal(signal.SIGKILL)
    return Waiting(cpu / WATCH_SECONDS, int(peak) / 1024, called)


def run(scratch: Path) -> Iterator[Figure]:
    many, wide = wait_for(scratch / "many", 500, 1), wait_for(scratch / "wide", 1, 1024)
    for name, waiting in (("500 jobs", many), ("one job of 1,024 hosts", wide)):
        yield Figure(f"{name}: cores while waiting", waiting.cores, at_most=0.1)
        yield Figure(f"{name}: megabytes", waiting.megabytes, at_most=300)
    # One more may fall within the time watched.
    detail = f"{many.calls} against {wide.calls} in {WATCH_SECONDS} s"
    yield Figure("calls to the controller: 500 jobs less one job", many.calls - wide.calls, at_most=1, detail=detail)
