"""Crosses faults with the ways that evidence travels.

Each way is one job, which runs healthy and then with each fault.
"""

import json
import math
import random
import shlex
from dataclasses import dataclass

import sabotage_evidence as evidence

STEPS = 10
# The cause with which each fault must fail a job that is not strict, or the doubt with which it may pass.
CAUGHT_AS = {
    "nan": {"non-finite-loss"},
    "null loss": {"doubt", "non-finite-loss"},
    "high loss": {"expectation"},
    "short run": {"incomplete"},
    "slow row": {"expectation"},
    "dead rank": {"incomplete"},
    "silent rank": {"less-evidence"},
    "failing case": {"assertion"},
    "dead background process": {"background-error"},
}
FAULTS = tuple(CAUGHT_AS)
OF_ONE_AMONG_PEERS = ("dead rank", "silent rank")
SEEN_BY_DIFF = ("nan", "null loss", "high loss", "short run", "slow row", *OF_ONE_AMONG_PEERS)
# A folder, and a command that prepares it.
PLACES = {
    "log": ("$SHAKEDOWN_OUTPUT", ""),
    "output": ("$SHAKEDOWN_OUTPUT", ""),
    "deep": ("$SHAKEDOWN_OUTPUT/a b/results/c", ""),
    "hidden": ("$SHAKEDOWN_OUTPUT/.kept", ""),
    "beside a marker": ("$SHAKEDOWN_OUTPUT/5", 'touch "$to/.metadata"'),
    "linked": ("$SHAKEDOWN_OUTPUT.elsewhere", 'ln -sfnT "$to" "$SHAKEDOWN_OUTPUT/latest" || :'),
    "shared": ("$SHAKEDOWN_SHARED", ""),
    "shared checkpoint": ("$SHAKEDOWN_SHARED/step_5", 'touch "$to/_CHECKPOINT_METADATA"'),
}
NAMES = ("{}.log", "{}.jsonl", "{}", ".{}", "{}.txt.tmp", "{}.INFO", "{} (1).out")
COLLECTS = (
    {},
    {"include": ["*.png"]},
    {"include": ["**/plots"]},
    {"include": ["./plots"], "exclude": ["*.bak"]},
    {"exclude": ["plots"]},
)
# Started by a script that `run` calls, or, without Python, by `run` itself.
CRASHES = ("raise OSError('cannot save')", "import os; os.abort()", "import a_module_that_is_missing", None)


@dataclass(frozen=True)
class Way:
    format: str
    rows: str
    place: str
    name: str
    wrapper: str
    width: int
    hosts: int
    processes: int
    victim: int  # a rank
    attempt: int
    collect: int
    crash: str | None

    def faults(self):
        has_peers = self.hosts * self.processes > 1
        return [fault for fault in FAULTS if has_peers or fault not in OF_ONE_AMONG_PEERS]

    def test(self, folder):
        metrics = {}
        if self.format == "pattern":
            metrics["loss"] = {"pattern": evidence.LOSS_PATTERN}
        if self.rows == "pattern":
            metrics["bus_bandwidth"] = {"pattern": evidence.ROW_PATTERN}
        start = 'bash "$from/helper"' if self.crash else 'bash "$from/helper" & wait'
        return {
            "run": f'from="$PWD/{folder}/$STATE/$SHAKEDOWN_ATTEMPT/$SHAKEDOWN_RANK"\n{start}; . "$from/script"',
            "env": {"STATE": "${{ vars.state }}"},
            "tags": ["alone"] if self.hosts * self.processes == 1 else [],
            "hosts": self.hosts,
            "processes": self.processes,
            "steps": STEPS,
            "metrics": metrics,
            "expect": {"loss": {"max": 3}, "bus_bandwidth": {"min": 50}},
            "collect": COLLECTS[self.collect],
        }

    def losses(self, fault, rank):
        losses = [3 - step / STEPS for step in range(1, STEPS + 1)]
        if fault == "short run" or (fault == "dead rank" and rank == self.victim):
            return losses[:4]
        if rank == self.victim and fault in ("nan", "null loss"):
            losses[4] = math.nan if fault == "nan" else None
        if rank == self.victim and fault == "high loss":
            losses[-1] = 3.5
        return losses

    def files(self, fault, rank):
        """By name. The name `-` goes to the log."""
        mine = fault if rank == self.victim else None
        if mine == "silent rank":
            return {}
        padding = "x" * self.width
        wrap_lines = (evidence.FILE_WRAPPERS | evidence.LINE_WRAPPERS)[self.wrapper]
        wrap_file = evidence.FILE_WRAPPERS.get(self.wrapper, evidence.encoded)
        files = {self.name.format("report"): wrap_file(evidence.junit_report(mine == "failing case", padding))}
        lines = {}
        losses = self.losses(fault, rank)
        if self.format == "tensorboard":
            files[f"events.out.tfevents.1.machine.{rank}"] = evidence.event_file(losses)
        else:
            line = evidence.STEP_LINES[self.format]
            lines["train"] = [line(step, loss, padding * (step % 5 == 0)) for step, loss in enumerate(losses, 1)]
        rows = evidence.result_rows(self.rows, [100.5, 10.5 if mine == "slow row" else 110.5, 120.5], padding)
        if self.rows == "plain":
            files["result.json"] = wrap_file(rows)
        else:
            lines["rows"] = rows
        if self.place == "log":
            return files | {"-": wrap_lines([line for part in lines.values() for line in part])}
        return files | {self.name.format(stem): wrap_lines(part) for stem, part in lines.items()}

    def write_rank(self, folder, fault, rank, is_lost):
        place, preparation = PLACES[self.place]
        own = f"/rank{rank}" if self.processes > 1 or "SHARED" in place else ""
        script = [f'to="{place}"; mkdir -p "$to{own}" "$SHAKEDOWN_OUTPUT/plots"', preparation]
        script.append(': > "$SHAKEDOWN_OUTPUT/plots/loss.png"')
        folder.mkdir(parents=True)
        for index, (name, content) in enumerate(self.files(fault, rank).items()):
            (folder / str(index)).write_bytes(content)
            script.append(f'cat "$from/{index}"' + ("" if name == "-" else f' > "$to{own}"/{shlex.quote(name)}'))
        dies = fault == "dead background process" and rank == self.victim
        if self.crash:
            (folder / "helper").write_text(f"python3 -c {shlex.quote(self.crash)} & wait" if dies else ": & wait")
        else:
            (folder / "helper").write_text(f"exit {3 if dies else 0}")
        if is_lost and rank == 0:
            script.append("kill -TERM $PPID; while :; do sleep 0.05; done")
        (folder / "script").write_text("\n".join(script) + "\n")

    def write(self, folder, fault):
        for attempt in range(1, self.attempt + 1):
            is_lost = attempt < self.attempt
            # A lost attempt leaves files that would fail the healthy job, or that would hide the fault.
            left = ("short run" if fault is None else None) if is_lost else fault
            for rank in range(self.hosts * self.processes):
                self.write_rank(folder / str(fault) / str(attempt) / str(rank), left, rank, is_lost)


def random_way(chance, most_hosts):
    while True:
        hosts, processes = chance.randint(1, most_hosts), chance.randint(1, 2)
        way = Way(
            format=chance.choice([*evidence.STEP_LINES, "tensorboard"]),
            rows=chance.choice(["xlml", "plain", "pattern", "nccl-tests"]),
            place=chance.choice([*PLACES, "log"]),
            name=chance.choice(NAMES),
            wrapper=chance.choice([*evidence.FILE_WRAPPERS, *evidence.LINE_WRAPPERS]),
            width=chance.choice([0, 0, 0, 33_000, 70_000]),
            hosts=hosts,
            processes=processes,
            victim=chance.randrange(hosts * processes),
            attempt=chance.choice([1, 1, 1, 2]),
            collect=chance.randrange(len(COLLECTS)),
            crash=chance.choice(CRASHES),
        )
        if way.place != "log" or way.wrapper in ("plain", "crlf", "colour", "timestamps"):
            return way


def random_ways(seed, count, most_hosts=3):
    """All distinct."""
    chance = random.Random(seed)
    ways = {}
    while len(ways) < count:
        ways[random_way(chance, most_hosts)] = None
    return list(ways)


def summary(job):
    return {key: job[key] for key in ("verdict", "failure", "doubts", "reason", "folder")}


def escapes(project, ways, target=None, faults=FAULTS, diffs=0):
    """Runs the ways in an empty project, and describes each wrong verdict. The first `diffs` are also compared."""
    named = {f"way-{index}": way for index, way in enumerate(ways)}
    tests = {name: way.test(f"ways/{name}") | ({"target": "bed"} if target else {}) for name, way in named.items()}
    suite = {"vars": {"state": "None"}, "targets": {"bed": target} if target else {}, "tests": tests}
    project.write("shakedown.yaml", json.dumps(suite))

    def run_with(fault):
        chosen = [name for name, way in named.items() if fault in (None, *way.faults())]
        for name in chosen:
            named[name].write(project.path / "ways" / name, fault)
        flags = ["--var", f"state={fault}", *["-k", "not alone"] * (fault in OF_ONE_AMONG_PEERS)]
        jobs = project.run("-j", 6, *flags, status=None) if chosen else {}
        assert list(jobs) == chosen
        return jobs

    def wrong_diff(good, other, verdicts):
        compared = project.json("diff", good["id"], other["id"], status=None)
        told = f"diff says {compared['verdict']}: {named[good['name']]}: {compared['reason']} {other['folder']}"
        return [] if compared["verdict"] in verdicts else [told]

    wrong = []
    healthy = run_with(None)
    compared = list(named)[:diffs]
    for name, good in healthy.items():
        if good["verdict"] != "passed" or good["doubts"] or good["attempts"] != named[name].attempt:
            wrong.append(f"false alarm: {named[name]}: {summary(good)}")
        elif name in compared:
            wrong += wrong_diff(good, good, ["same"])
    for fault in faults:
        for name, bad in run_with(fault).items():
            caught_as = {bad["failure"]["cause"]} if bad["failure"] else {doubt["kind"] for doubt in bad["doubts"]}
            if not caught_as & CAUGHT_AS[fault]:
                told = "wrong reason" if caught_as else "false green"
                wrong.append(f"{told}: {fault}: {named[name]}: {summary(bad)}")
            elif name in compared and fault in SEEN_BY_DIFF:
                wrong += wrong_diff(healthy[name], bad, ["different", "unknown"])
    return wrong
