#!/usr/bin/env python3
"""Runs a command, and pauses its descendants at random, so that a race shows in one run and not in one of fifty."""

import argparse
import contextlib
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path


def status_of(pid: int) -> dict[str, str]:
    lines = Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines()
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def all_pids() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


class Family:
    """A process and its descendants. Each is held by a descriptor, so that no stranger gets a signal by a reused id."""

    def __init__(self, root: int) -> None:
        self.root = root
        self.members = {root: os.pidfd_open(root)}
        self.paused: dict[int, float] = {}  # until when
        self.seen = {root}

    def send(self, pid: int, number: int) -> bool:
        with contextlib.suppress(KeyError, ProcessLookupError):
            signal.pidfd_send_signal(self.members[pid], number)
            return True
        return False

    def adopt(self) -> list[int]:
        """Those born since the last call. A process shows in /proc some time after it gets its id, so in any order."""
        earlier, self.seen = self.seen, all_pids()
        born = []
        for pid in sorted(self.seen - earlier):
            with contextlib.suppress(OSError):
                if pid not in self.members and self.send(int(status_of(pid)["PPid"]), 0):
                    self.members[pid] = os.pidfd_open(pid)
                    born.append(pid)
        return born

    def living(self) -> list[int]:
        for pid in [pid for pid in self.members if not self.send(pid, 0)]:
            os.close(self.members.pop(pid))
        return [pid for pid in self.members if pid != self.root]

    def pause(self, pid: int, seconds: float) -> None:
        """Not one that is stopped already, which a test may have done on purpose."""
        with contextlib.suppress(OSError):
            if status_of(pid)["State"][0] not in "Tt" and self.send(pid, signal.SIGSTOP):
                self.paused[pid] = time.monotonic() + seconds

    def resume(self, now: float) -> None:
        for pid in [pid for pid, until in self.paused.items() if until <= now]:
            del self.paused[pid]
            self.send(pid, signal.SIGCONT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=0.1, help="of new processes that are paused as they start")
    parser.add_argument("--rate", type=float, default=20, help="other pauses a second")
    parser.add_argument("--longest", type=float, default=1.5, help="pause, in seconds; most are far shorter")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    child = subprocess.Popen(options.command)
    family = Family(child.pid)
    tick = 0.004
    try:
        while child.poll() is None:
            time.sleep(tick)
            chosen = [pid for pid in family.adopt() if random.random() < options.share]
            if random.random() < options.rate * tick and (living := family.living()):
                # The youngest are a test's own; the rest are mostly servers that wait.
                chosen.append(random.choice(random.choice([living, living[-12:]])))
            for pid in chosen:
                family.pause(pid, options.longest * random.random() ** 2)
            family.resume(time.monotonic())
    except KeyboardInterrupt:
        child.terminate()
    finally:
        family.resume(float("inf"))
    return child.wait()


if __name__ == "__main__":
    sys.exit(main())
