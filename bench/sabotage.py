"""Crosses faults with the ways that evidence travels, far more often than the tests do; see tests/e2e/saboteur.py."""

import importlib
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Figure

COMBINATIONS = 10_080
A_RUN = 360
COMPARED_OF_A_RUN = 45


def run(scratch: Path) -> Iterator[Figure]:
    sys.path.append(str(ROOT / "tests/e2e"))
    saboteur, support = map(importlib.import_module, ("saboteur", "support"))
    cases = saboteur.random_cases(0, COMBINATIONS)
    wrong: list[str] = []
    compared = 0
    for start in range(0, len(cases), A_RUN):
        some = cases[start : start + A_RUN]
        wrong += saboteur.escapes(support.Project(scratch / "project"), some, diffs=COMPARED_OF_A_RUN)
        compared += sum(case.fault in saboteur.SEEN_BY_DIFF for case in some[:COMPARED_OF_A_RUN])
        shutil.rmtree(scratch / "project")
    print(*wrong[:20], sep="\n", file=sys.stderr)
    yield Figure("combinations, each run healthy and sabotaged", len(cases), at_least=10_000)
    for name, start_of_text, total in (
        ("sabotaged jobs that passed cleanly", "false green", len(cases)),
        ("healthy jobs that failed or had a doubt", "false alarm", len(cases)),
        ("wrong verdicts of diff", "diff says", compared),
    ):
        yield Figure(name, sum(text.startswith(start_of_text) for text in wrong), at_most=0, detail=f"of {total:,}")
