"""How long the dashboard's pages take with a week and with a year of 1,000 jobs a night, and with a log of 1 GB.

One night really runs. Its rows are then copied back in time, with noise in the metrics and a share of failures.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import quote

from harness import SHAKEDOWN, Figure, measure
from playwright.sync_api import sync_playwright

TESTS, STACKS, TARGETS, SIZES = 25, 2, 4, 5
YEAR = 365
LOG_BYTES = 10**9
STEPS = 'for i in {0..19}; do echo "completed step: $i, seconds: 0.5, TFLOP/s/device: 200.0, loss: 2.5"; done'
FAILURE = {
    "blame": "",
    "host": 0,
    "rank": None,
    "hint": "",
    "evidence": [{"file": "host-0.log", "line": 1, "text": "E"}],
}


def first_night(folder: Path) -> None:
    stacks, targets = [f"stack{n}" for n in range(STACKS)], [f"target{n}" for n in range(TARGETS)]
    matrix = {"stack": stacks, "target": targets, "size": list(range(SIZES))}
    suite = {
        "stacks": {name: {"env": {"STACK": name}} for name in stacks},
        "targets": {name: {"backend": "local"} for name in targets},
        "tests": {f"test{n}": {"matrix": matrix, "owner": f"team{n % 5}", "run": STEPS} for n in range(TESTS)},
    }
    folder.mkdir()
    (folder / "shakedown.yaml").write_text(json.dumps(suite))
    measure([SHAKEDOWN, "run"], cwd=folder)


def add_nights(folder: Path, nights: int) -> None:
    """2% of the jobs fail on every night but the first, 1% fail now and then, and 2% are lost to infrastructure."""
    with closing(sqlite3.connect(folder / ".shakedown/store.db")) as database, database:
        database.execute("PRAGMA cache_size = -500000")
        (jobs,) = database.execute("SELECT max(id) FROM jobs").fetchone()

        def copy(table: str, where: str, **changes: str) -> None:
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(changes.get(column, column) for column in columns)
            database.execute(f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {where}")

        def shifted(nights_later: int, *columns: str) -> dict[str, str]:
            return {column: f"{column} + {nights_later * 86_400_000}" for column in columns}

        times = {"runs": ("started", "ended"), "attempts": ("submitted", "started", "ended"), "history": ("time",)}
        for table, columns in times.items():
            changes = ", ".join(f"{column} = {value}" for column, value in shifted(1 - nights, *columns).items())
            database.execute(f"UPDATE {table} SET {changes}")
        failed, lost = (json.dumps(FAILURE | {"cause": cause}) for cause in ("assertion", "device-fault"))
        for night in range(1, nights):
            step, later = night * jobs, {table: shifted(night, *columns) for table, columns in times.items()}

            def by_fate(job: str, if_failed: str, if_lost: str, otherwise: str, night: int = night) -> str:
                luck = f"({job} * 37 + {night * 11}) % 100"
                fails = f"{job} % 50 = 0 OR {luck} = 0"
                return f"CASE WHEN {fails} THEN '{if_failed}' WHEN {luck} < 3 THEN '{if_lost}' ELSE {otherwise} END"

            copy("runs", "id = 1", id=str(night + 1), **later["runs"])
            verdict, failure = by_fate("id", "failed", "infra", "verdict"), by_fate("id", failed, lost, "NULL")
            copy("jobs", f"id <= {jobs}", id=f"id + {step}", run=str(night + 1), verdict=verdict, failure=failure)
            failure = by_fate("job", failed, lost, "NULL")
            copy("attempts", f"job <= {jobs}", job=f"job + {step}", failure=failure, **later["attempts"])
            copy("metrics", f"job <= {jobs}", job=f"job + {step}")
            ids = {"id": f"id + {step}", "job": f"job + {step}", "uuid": f"uuid || '-{night}'"}
            verdict = by_fate("job", "failed", "infra", "verdict")
            copy("history", f"id <= {jobs}", verdict=verdict, **ids, **later["history"])
            noisy = f"value * (1 + ((entry * 7919 + {night**2 * 104729}) % 1009 - 504) / 1e5)"
            copy("history_values", f"entry <= {jobs}", entry=f"entry + {step}", value=noisy)


@contextmanager
def served(folder: Path) -> Iterator[str]:
    command = [str(SHAKEDOWN), "serve", "--json", "--listen", "127.0.0.1:0", "--no-gc"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield json.loads(server.stdout.readline())["address"]
        finally:
            server.terminate()


def seconds_for(address: str, path: str, times: int = 9) -> float:
    def once() -> float:
        start = time.perf_counter()
        with closing(HTTPConnection(address.removeprefix("http://"))) as connection:
            connection.request("GET", f"/api/v1/{path}")
            reply = connection.getresponse()
            assert reply.read() and reply.status == 200
        return time.perf_counter() - start

    return median(once() for _ in range(times))


def write_log(file: Path, size: int) -> int:
    """Each step's line comes with 99 others. Returns the number of lines."""
    others = (
        99 * b"I0101 00:00:00.000000 input_pipeline.py:212] read a shard of the data set, and put it in the queue\n"
    )
    steps = size // len(others)
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as log:
        for step in range(steps):
            log.write(others + b"completed step: %d, seconds: 0.5, TFLOP/s/device: 200.0, loss: 2.5\n" % step)
        os.fsync(log.fileno())
    return 100 * steps


def diffs_of_large_jobs(folder: Path, log: Path) -> Iterator[Figure]:
    """Of two jobs that really print the log."""
    folder.mkdir()
    (folder / "shakedown.yaml").write_text(json.dumps({"tests": {"t": {"matrix": {"n": [1, 2]}, "run": f"cat {log}"}}}))
    measure([SHAKEDOWN, "run"], cwd=folder)
    with served(folder) as address:
        first = seconds_for(address, "diff?before=1&after=2", times=1)
        yield Figure("seconds for the first diff of two jobs with logs of 1 GB", first, at_most=1)
        for kept in folder.glob(".shakedown/runs/1/*/losses.cbor"):
            kept.unlink()
        first = seconds_for(address, "diff?before=2&after=1", times=1)
        second = seconds_for(address, "diff?before=2&after=1", times=1)
        detail = f"the first took {first:.1f} s"
        yield Figure("the same, the second time, as an earlier release stored them", second, at_most=1, detail=detail)
    shutil.rmtree(folder)


def seconds_in_chromium(address: str, pages: dict[str, tuple[str, str]]) -> Iterator[tuple[str, float]]:
    """From asking for the page, with its scripts, to the first frame that shows the element."""
    shown = """(selector) => new Promise((done) => {
        const look = () => document.querySelector(selector)
          ? setTimeout(() => done(performance.now() / 1000)) : requestAnimationFrame(look);
        requestAnimationFrame(look);
    })"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for name, (route, selector) in pages.items():
            times = []
            for _ in range(3):
                page.goto(f"{address}/healthz")
                page.goto(f"{address}/#/{route}")
                times.append(page.evaluate(shown, selector))
            yield name, median(times)


def run(scratch: Path) -> Iterator[Figure]:
    week, year = scratch / "week", scratch / "year"
    first_night(week)
    shutil.copytree(week, year)
    add_nights(week, 7)
    add_nights(year, YEAR)
    jobs = TESTS * STACKS * TARGETS * SIZES
    last = (YEAR - 1) * jobs + 1
    large_log, small_log = (year / f".shakedown/runs/{YEAR}/{job}/attempt-1/host-0.log" for job in (last, last + 1))
    lines = write_log(large_log, LOG_BYTES)
    write_log(small_log, 10**6)
    yield from diffs_of_large_jobs(scratch / "large", large_log)
    name = quote("test0[stack=stack0,target=target0,size=0]")

    with served(week) as short, served(year) as long:
        after_week, after_year = seconds_for(short, "overview"), seconds_for(long, "overview")
        detail = f"{after_year * 1000:.0f} ms against {after_week * 1000:.0f} ms"
        yield Figure("first page's data, with a year / with a week", after_year / after_week, at_most=3, detail=detail)
        huge, small = seconds_for(long, f"jobs/{last}/log"), seconds_for(long, f"jobs/{last + 1}/log")
        detail = f"{huge * 1000:.1f} ms against {small * 1000:.1f} ms"
        yield Figure("the end of a log of 1 GB / of 1 MB", huge / small, at_most=2, detail=detail)
        pages = {
            "first page": ("", ".matrix"),
            "runs": ("runs", ".list"),
            "a run": (f"runs/{YEAR}", ".list"),
            "a job, with charts": (f"jobs/{last}", "canvas"),
            "a job, with a log of 1 GB": (f"jobs/{last}?tab=logs", ".log > span"),
            "the last line of that log, by its number": (f"jobs/{last}?tab=logs&line={lines}", ".log > .target"),
            "a metric": (f"history?job={name}", "canvas"),
            "a diff, with a log of 1 MB": (f"diff?before=2&after={last + 1}", "canvas"),
            "a diff, with a log of 1 GB": (f"diff?before=1&after={last}", "canvas"),
            "targets": ("targets", ".list"),
            "a target, over 90 days": ("targets/target0?days=90", "canvas"),
        }
        for page, seconds in seconds_in_chromium(long, pages):
            yield Figure(f"seconds until Chromium shows {page}, with a year", seconds, at_most=1)
