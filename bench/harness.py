"""Runs each benchmark in this folder and prints its figures beside their targets.

A benchmark is a module with `run(scratch: Path) -> Iterator[Figure]`. Exits 1 if a target is missed.
"""

import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
SHAKEDOWN = Path(os.environ.get("SHAKEDOWN_BINARY", ROOT / "build/shakedown")).resolve()
UV = ROOT / "build/tools/bin/uv"


@dataclass
class Figure:
    name: str
    value: float
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    def missed(self) -> bool:
        too_high = self.at_most is not None and not self.value <= self.at_most
        return too_high or (self.at_least is not None and not self.value >= self.at_least)

    def __str__(self) -> str:
        limits = (("<=", self.at_most), (">=", self.at_least))
        target = " ".join(f"{sign} {limit:g}" for sign, limit in limits if limit is not None)
        mark = "MISSED" if self.missed() else "ok" if target else ""
        return f"{mark:7}{self.name:<72}{self.value:>10.4g}  {target:<10} {self.detail}"


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: Sequence[str | Path], *, statuses: Sequence[int] = (0,), **options: Any) -> Cost:
    """Runs a command once. Its output goes to a file, since grep and others take short cuts for /dev/null."""
    with tempfile.TemporaryFile() as output, tempfile.NamedTemporaryFile("r") as usage:
        # GNU time forks the command from a small process; a child of this one would inherit its peak memory.
        timed = ["/usr/bin/time", "-q", "-f", "%U %S %M", "-o", usage.name, *command]
        start = time.perf_counter()
        status = subprocess.run(timed, stdout=output, stderr=output, check=False, **options).returncode
        seconds = time.perf_counter() - start
        if status not in statuses:
            output.seek(0)
            raise RuntimeError(f"{command} exited {status}:\n{output.read()[-2000:].decode(errors='replace')}")
        user, system, kilobytes = map(float, usage.read().split())
    return Cost(seconds, user + system, kilobytes / 1024)


def best_of(repeats: int, command: Sequence[str | Path], **options: Any) -> Cost:
    return min((measure(command, **options) for _ in range(repeats)), key=lambda cost: cost.seconds)


def peer(name: str, *requirements: str) -> Path:
    """Installs a program to compare with from PyPI, once, and returns its environment's bin folder."""
    folder = ROOT / "build/peers" / name
    subprocess.run([UV, "venv", "-q", "--allow-existing", "--python", "python3", folder], check=True)
    subprocess.run([UV, "pip", "install", "-q", "--python", folder, *requirements], check=True)
    return folder / "bin"


def main(names: list[str]) -> int:
    missed = False
    for name in names or sorted(file.stem for file in Path(__file__).parent.glob("*.py") if file.stem != "harness"):
        module = importlib.import_module(name)
        if not hasattr(module, "run"):
            continue
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory(prefix="shakedown-bench-") as scratch:
            for figure in module.run(Path(scratch)):
                print(figure, flush=True)
                missed |= figure.missed()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
