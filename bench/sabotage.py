"""Crosses faults with the ways that evidence travels, far more often than the tests do; see tests/e2e/saboteur.py."""

import importlib
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Figure

WAYS = 1200
WAYS_A_SUITE = 100
COMPARED_OF_A_SUITE = 12


def run(scratch: Path) -> Iterator[Figure]:
    sys.path.append(str(ROOT / "tests/e2e"))
    saboteur, support = map(importlib.import_module, ("saboteur", "support"))
    ways = saboteur.random_ways(0, WAYS)
    wrong: list[str] = []
    compared = 0
    for start in range(0, WAYS, WAYS_A_SUITE):
        some = ways[start : start + WAYS_A_SUITE]
        wrong += saboteur.escapes(support.Project(scratch / "project"), some, diffs=COMPARED_OF_A_SUITE)
        compared += sum(1 + len({*way.faults()} & {*saboteur.SEEN_BY_DIFF}) for way in some[:COMPARED_OF_A_SUITE])
        shutil.rmtree(scratch / "project")
    print(*wrong[:20], sep="\n", file=sys.stderr)
    combinations = sum(len(way.faults()) for way in ways)
    yield Figure("combinations of a fault and a way", combinations, at_least=10_000, detail=f"{combinations:,}")
    for name, start_of_text, total in (
        ("sabotaged jobs that passed cleanly", "false green", combinations),
        ("sabotaged jobs that were caught for another reason", "wrong reason", combinations),
        ("healthy jobs that failed or had a doubt", "false alarm", WAYS),
        ("wrong verdicts of diff", "diff says", compared),
    ):
        yield Figure(name, sum(text.startswith(start_of_text) for text in wrong), at_most=0, detail=f"of {total:,}")
