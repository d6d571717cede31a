"""One module for each back end, with a class `Bed`: what the conformance suite needs from a real server."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from skips import does_not_apply
from support import ROOT


class BaseBed:
    script = None  # in tests/testbeds
    launcher_host = None  # the test bed's host on which Shakedown runs
    image = None  # an image that the hosts can run, if they have a container runtime
    shares_our_folders = False  # jobs run in the suite's folder itself

    def __init__(self):
        self.folder = None

    @contextlib.contextmanager
    def running(self):
        if self.script is None:
            yield self
            return
        if os.geteuid() != 0:
            pytest.skip(f"NOT TESTED: {self.script} starts real servers in network namespaces, which needs root")
        self.folder = Path(tempfile.mkdtemp(prefix="bed-", dir="/tmp"))
        try:
            self.restart()
            yield self
        finally:
            subprocess.run([ROOT / "tests/testbeds" / self.script, "down", self.folder], check=True)
            shutil.rmtree(self.folder)

    def restart(self):
        subprocess.run([ROOT / "tests/testbeds" / self.script, "up", self.folder], check=True)

    def on(self, host, *command, **options):
        options = {"check": True, "capture_output": True, "text": True} | options
        return subprocess.run([self.folder / "on", host, *map(str, command)], **options).stdout

    def prefix(self):
        """What goes before `shakedown` on the command line."""
        return [self.folder / "on", self.launcher_host] if self.script else []

    def target(self):
        """The target's keys, with room for two hosts and a shared folder."""
        raise NotImplementedError

    def provide_stacks(self, project):
        """Makes sure that the hosts, which reach no registry, can install the stacks of the project's suite."""
        project.call("stack", "build", prefix=[])

    def require(self, ability):
        """A bed has those of these that its back end can show:

        losing(machine)      a context in which this machine is dead
        preempting(machine)  a context in which the job on this machine is preempted or evicted, and can run again
        controller_down()    a context in which the controller, or the link to the hosts, does not answer
        mpi = True           the hosts have this machine's Open MPI
        """
        if not getattr(self, ability, None):
            does_not_apply(f"this bed has no `{ability}`")

    def leftovers(self):
        """What Shakedown created at the target that is still there."""
        raise NotImplementedError
