"""How often change points, the regression check and bisection are right; docs/statistics.md gives the method.

SHAKEDOWN_SERIES may name a folder that holds checkouts of alan-turing-institute/TCPD and apache/otava.
"""

import itertools
import json
import math
import os
import re
import statistics
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import ROOT, SHAKEDOWN, Figure, best_of, peer

Series = Sequence[float | None]
Found = list[list[int]]
Settings = tuple[int, float, float]  # Otava's window, largest p-value and least relative change

DEFAULTS: Settings = (50, 0.001, 0.0)
GRID: list[Settings] = list(itertools.product((30, 50, 100), (1e-2, 1e-3, 1e-5), (0.0, 0.0075, 0.01)))


def simulate(part: str) -> list[list[str]]:
    output = subprocess.check_output([ROOT / "build/release/bench_history", part], text=True)
    return [line.split("\t") for line in output.splitlines()]


def write_columns(file: Path, series: Sequence[Series]) -> None:
    rows = [[f"s{index}" for index in range(len(series))], *itertools.zip_longest(*series)]
    file.write_text(
        "".join("row," + ",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)
    )


def our_changes(file: Path, series: Sequence[Series]) -> Found:
    write_columns(file, series)
    found: Found = [[] for _ in series]
    for change in json.loads(subprocess.check_output([SHAKEDOWN, "history", "changes", file, "--json"]))["changes"]:
        found[int(change["series"][1:])].append(change["index"])
    return found


def otava_changes(series: Sequence[Series], settings: Sequence[Settings]) -> list[tuple[Found, float]]:
    """For each of the settings, what Otava found and the CPU seconds that it took, not counting its start."""
    command = [peer("otava", "apache-otava==0.8.0") / "python", ROOT / "bench/peers/otava_changes.py"]
    output = subprocess.check_output(command, input=json.dumps({"series": series, "settings": settings}), text=True)
    return [(result["changes"], result["cpu_seconds"]) for result in json.loads(output)]


def hits(truth: set[int], found: set[int], margin: int) -> int:
    left = set(found)
    for change in sorted(truth):
        if near := sorted((abs(change - index), index) for index in left if abs(change - index) <= margin):
            left.remove(near[0][1])
    return len(found) - len(left)


def f1(truths: Found, found: Found) -> float:
    right = sum(hits(set(truth), set(indexes), 3) for truth, indexes in zip(truths, found, strict=True))
    return 2 * right / (sum(map(len, truths)) + sum(map(len, found)))


def series_and_truths(rows: list[list[str]]) -> tuple[list[list[float]], Found]:
    series = [[float(value) for value in row[2].split()] for row in rows]
    return series, [[int(index) for index in row[1].split()] for row in rows]


def fresh_plain_changes(scratch: Path, settings: Sequence[Settings]) -> Figure:
    """The best of many settings is partly the luckiest, so this tries it on series that it was not chosen on."""
    series, truths = series_and_truths(simulate("fresh"))
    theirs = max(f1(truths, found) for found, _ in otava_changes(series, settings))
    ours = f1(truths, our_changes(scratch / "fresh.csv", series))
    return Figure(f"change points, F1, {len(series)} further plain series", ours, detail=f"Otava: {theirs:.4f}")


def simulated_changes(scratch: Path) -> Iterator[Figure]:
    rows = simulate("series")
    series, truths = series_and_truths(rows)
    ours = our_changes(scratch / "series.csv", series)
    theirs = dict(zip(GRID, otava_changes(series, GRID), strict=True))

    def score(found: Found, kind: str) -> float:
        chosen = [index for index, row in enumerate(rows) if kind in (row[0], "all kinds")]
        return f1([truths[index] for index in chosen], [found[index] for index in chosen])

    for kind in (*dict.fromkeys(row[0] for row in rows), "all kinds"):
        best, settings = max((score(found, kind), settings) for settings, (found, _) in theirs.items())
        detail = f"Otava: {score(theirs[DEFAULTS][0], kind):.3f} by default, {best:.3f} at best {settings}"
        yield Figure(f"change points, F1, {kind}", score(ours, kind), at_least=max(0.93, best + 1e-4), detail=detail)
    plain = {settings: score(found, "plain") for settings, (found, _) in theirs.items()}
    yield fresh_plain_changes(scratch, [settings for settings in GRID if plain[settings] == max(plain.values())])
    seconds = best_of(3, [SHAKEDOWN, "history", "changes", scratch / "series.csv"]).cpu_seconds
    detail = f"{seconds:.2f} s of CPU against {theirs[DEFAULTS][1]:.1f} s"
    yield Figure("change points, times Otava's speed", theirs[DEFAULTS][1] / seconds, at_least=20, detail=detail)


def tcpd_f1(annotations: Sequence[Sequence[int]], indexes: Sequence[int]) -> float:
    """The data set's own measure: a margin of 5, the start counted as a change, recall averaged over annotators."""
    found = {0, *indexes}
    truths = [{0, *truth} for truth in annotations]
    precision = hits(set().union(*truths), found, 5) / len(found)
    recall = statistics.mean(hits(truth, found, 5) / len(truth) for truth in truths)
    return 2 * precision * recall / (precision + recall)


def tcpd(folder: Path, scratch: Path) -> Iterator[Figure]:
    annotations = json.loads((folder / "annotations.json").read_text())
    sets = [json.loads(file.read_text()) for file in sorted(folder.glob("datasets/*/*.json"))]
    sets = [data for data in sets if data["n_dim"] == 1]
    series = [data["series"][0]["raw"] for data in sets]

    def score(found: Found) -> float:
        pairs = zip(sets, found, strict=True)
        return statistics.mean(tcpd_f1(list(annotations[data["name"]].values()), indexes) for data, indexes in pairs)

    grid = [DEFAULTS, *itertools.product((50,), (1e-3, 1e-5), (0.05, 0.1, 0.2))]
    theirs = [score(found) for found, _ in otava_changes(series, grid)]
    detail = f"Otava: {theirs[0]:.3f} by default, {max(theirs):.3f} at best; no change: {score([[]] * len(sets)):.3f}"
    yield Figure(
        f"TCPD, mean F1 of {len(sets)} series", score(our_changes(scratch / "tcpd.csv", series)), detail=detail
    )


def tigerbeetle(folder: Path, scratch: Path) -> Iterator[Figure]:
    """The series has no labels, so this only sets the two answers side by side."""
    text = (folder / "tests/tigerbeetle_test.py").read_text()
    series = json.loads(re.findall(r"return (\[[\d,\s]+\])", text)[0])
    ours = our_changes(scratch / "tigerbeetle.csv", [series])
    theirs = otava_changes([series], [DEFAULTS])[0][0]
    yield Figure("TigerBeetle, F1 against Otava's default answer", f1(theirs, ours), detail=f"{ours[0]}, {theirs[0]}")


def regression_check() -> Iterator[Figure]:
    for kind, caught, false, apart, noisy in simulate("regression"):
        yield Figure(
            f"regression check, 3% slowdowns caught, {kind}", float(caught), at_least=0.95 if kind == "plain" else None
        )
        yield Figure(f"regression check, false alarms a job, {kind}", float(false), at_most=0.005)
        yield Figure(
            f"regression check, the same with each metric struck on its own, {kind}", float(apart), at_most=0.005
        )
        yield Figure(f"regression check, the same with 2% noise, {kind}", float(noisy))


def bisection() -> Iterator[Figure]:
    for kind, what, count, right, trials, with_infra in simulate("bisection"):
        yield Figure(f"bisection of {count} {what}, right, {kind}", float(right), at_least=0.99)
        limit, detail = 2 * math.log2(int(count)) + 6, f"{float(with_infra):.1f} with those lost"
        yield Figure(f"bisection of {count} {what}, trials, {kind}", float(trials), at_most=limit, detail=detail)


def run(scratch: Path) -> Iterator[Figure]:
    yield from regression_check()
    yield from bisection()
    if folder := os.environ.get("SHAKEDOWN_SERIES"):
        yield from tcpd(Path(folder, "TCPD"), scratch)
        yield from tigerbeetle(Path(folder, "otava"), scratch)
    else:
        print("       TCPD and TigerBeetle are skipped: SHAKEDOWN_SERIES is not set")
    yield from simulated_changes(scratch)
