"""A folder to run the program in, and helpers for tests that watch it from outside."""

import json
import os
import shutil
import subprocess
import textwrap
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("SHAKEDOWN_BINARY", ROOT / "build/shakedown")).resolve()
# A test's `metrics`, for a job that is judged by its history. By the clock, a start that is one second late would add a
# confirming run, which takes a job's id. Both JSON and YAML.
STEADY_START = '{"time_to_first_step": {"pattern": "completed step: (0),"}}'


class Project:
    def __init__(self, path, prefix=()):
        self.path = path
        self.prefix = prefix

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return file

    def suite(self, text):
        return self.write("shakedown.yaml", "version: 1\n" + textwrap.dedent(text).lstrip("\n"))

    def start(self, *arguments, env=None, prefix=None, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [*(self.prefix if prefix is None else prefix), BINARY, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.path, env=os.environ | (env or {}), text=True, **options)

    def call(self, *arguments, status=0, **options):
        """Runs the program to its end and checks its exit status, unless `status` is None."""
        process = self.start(*arguments, **options)
        out, err = process.communicate()
        assert status in (None, process.returncode), f"exit {process.returncode}\n{out[-4000:]}\n{err[-4000:]}"
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def json(self, *arguments, **options):
        return json.loads(self.call(*arguments, "--json", **options).stdout)

    def run(self, *arguments, **options):
        """`shakedown run`, as its jobs by name."""
        return {job["name"]: job for job in self.json("run", *arguments, **options)["jobs"]}

    def start_until_up(self, hosts=1, **options):
        """Starts `run --json`, and returns it once the first `hosts` hosts of its job have printed a line `up`."""
        runs = self.path / ".shakedown/runs"
        first_hosts = f"*/*/attempt-1/host-[0-{hosts - 1}].log"
        earlier = set(runs.glob(first_hosts))
        run = self.start("run", "--json", **options)

        def is_up():
            assert run.poll() is None, run.communicate()
            logs = set(runs.glob(first_hosts)) - earlier
            return sum("up" in log.read_text().splitlines() for log in logs) >= hosts

        wait_until(is_up, 120)
        return run

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "init.defaultBranch=main"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=self.path, text=True).strip()


def job_of(run, status=0):
    """The first job of a `run --json` that was started, once that has ended with this status."""
    out, err = run.communicate()
    assert run.returncode == status, out + err
    return json.loads(out)["jobs"][0]


def wait_until(condition, seconds=60):
    """Asks less often as time passes, since many conditions start a program, and would keep a core busy."""
    began = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "the condition did not come true in time"
        time.sleep(min(0.02 + waited / 10, 0.5))
    return result


def require_micromamba():
    if not shutil.which("micromamba"):
        pytest.skip("NOT TESTED: this takes programs from conda-forge, which needs micromamba on PATH")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def step_lines(steps, first=0, loss=2.5):
    """A shell command that prints MaxText's lines for the steps from `first` up to `steps`."""
    line = f"completed step: $i, seconds: 0.5, TFLOP/s/device: 200.0, loss: {loss}"
    return f'for i in $(seq {first} {steps - 1}); do echo "{line}"; done'
