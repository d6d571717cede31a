"""A comparison is not `same` where evidence is missing, in doubt, or shows a slowdown that it cannot settle."""

import json
import tarfile

import pytest
from support import wait_until

STATUS = {"same": 0, "different": 1, "unknown": 3}


def log(steps=range(10), prefix="", offset=0, seconds=1.0):
    return "".join(f"{prefix}completed step: {i}, seconds: {seconds}, loss: {20 + offset - i}\n" for i in steps)


def interleaved(*logs):
    return "".join(line for lines in zip(*(one.splitlines(True) for one in logs), strict=True) for line in lines)


def jsonl(null_at=(), key="loss"):
    rows = [{"step": i, "loss": 2.5, "grad_norm": 1} | ({key: None} if i in null_at else {}) for i in range(1, 11)]
    return "".join(json.dumps(row) + "\n" for row in rows)


def results(key="latency_ms", **values):
    return {"a.log": log(), "results.json": json.dumps([{"op": op, key: value} for op, value in values.items()])}


def diff(project, before, after, verdict):
    for side, files in (("a", before), ("b", after)):
        for name, text in files.items():
            project.write(f"{side}/{name}", text)
    result = project.json("diff", "a", "b", status=STATUS[verdict])
    assert result["verdict"] == verdict
    assert {doubt["text"] for doubt in result["doubts"]} <= set(result["warnings"])
    return result


HOSTS = {"host-0.log": log(), "host-1.log": log()}
RANKS = {"a.log": log(prefix="[rank0]: ") + log(prefix="[rank1]: ")}
ONE = {"a.log": log()}
LESS = {
    "host": (HOSTS, {"host-0.log": log()}, "1 host, not 2"),
    "silent host": (HOSTS, HOSTS | {"host-1.log": "starting\n"}, "1 host, not 2"),
    "empty host before": (HOSTS | {"host-1.log": ""}, HOSTS, "host-1.log is empty"),
    "rank": (RANKS, {"a.log": log(prefix="[rank0]: ")}, "1 rank, not 2"),
    "short rank": (RANKS, {"a.log": log(prefix="[rank0]: ") + log(range(3), "[rank1]: ")}, "stopped after 3"),
    "nameless rank": ({"a.log": interleaved(log(), log())}, ONE, "lacks the loss of a host or a rank"),
    "points": (ONE, {"a.log": log([0, 5, 9])}, "only at 3 steps"),
    "points before": ({"a.log": log([0, 5, 9])}, ONE, "only at 3 steps"),
    "a host's points": (HOSTS, HOSTS | {"host-1.log": log([0, 1, 9])}, "at 7 of 10 steps"),
    "row": (results(x=1, y=2), results(x=1), "latency_ms[op=y]"),
    "rate of 0": (results("throughput", x=1, y=2), results("throughput", x=1, y=0), "(it is 0)"),
    "null on both sides": ({"m.jsonl": jsonl([4])}, {"m.jsonl": jsonl([4])}, "unread-value"),
    "cut line": ({"m.jsonl": jsonl()}, {"m.jsonl": jsonl() + '{"step": 11, "loss": '}, "unread-line"),
    "damaged file": (ONE, ONE | {"b.log.gz": b"\x1f\x8b\x08\x00broken"}, "unread-file"),
    "slower step": (ONE, {"a.log": log(seconds=5.24)}, "step_time changed by +424%"),
    "slower row": (results(x=1, y=2, z=3), results(x=1, y=2, z=30), "latency_ms[op=z] changed by +900%"),
    "row with no direction": (results("value", x=1, y=2), results("value", x=10, y=2), "value[op=x]"),
}


@pytest.mark.parametrize("case", LESS)
def test_is_unknown_with(project, case):
    before, after, reason = LESS[case]
    assert reason in diff(project, before, after, "unknown")["reason"]


HARMLESS = {
    "empty log": (ONE | {"stderr.log": ""}, ONE | {"stderr.log": ""}, 2),
    "null that is not compared": ({"m.jsonl": jsonl()}, {"m.jsonl": jsonl([10], "grad_norm")}, 0),
    "added row": (results(x=1), results(x=1, y=2), 0),
    "faster row": (results(x=10, y=2), results(x=1, y=2.4), 0),
    "nameless ranks in another order": (
        {"a.log": interleaved(log(), log(offset=1))},
        {"a.log": interleaved(log(offset=1), log())},
        0,
    ),
    "hosts counted from 1": (
        {"host-0.log": log(), "host-1.log": log(offset=1)},
        {"host-1.log": log(), "host-2.log": log(offset=1)},
        0,
    ),
}


@pytest.mark.parametrize("case", HARMLESS)
def test_is_the_same_with(project, case):
    before, after, doubts = HARMLESS[case]
    assert [doubt["bears"] for doubt in diff(project, before, after, "same")["doubts"]] == [False] * doubts


def test_named_ranks_must_not_exchange_their_curves(project):
    sides = [{"a.log": log(prefix="[rank0]: ", offset=i) + log(prefix="[rank1]: ", offset=1 - i)} for i in (0, 1)]
    assert diff(project, *sides, "different")["loss"]["first_step"] == 0


def test_an_archive_hides_nothing_only_if_both_sides_have_the_same(project):
    def pack(side, text):
        (project.path / side).mkdir(exist_ok=True)
        with tarfile.open(project.path / side / "logs.tar", "w") as archive:
            archive.addfile(tarfile.TarInfo(text))

    pack("a", "one")
    pack("b", "one")
    diff(project, ONE, ONE, "same")
    pack("b", "another")
    assert "logs.tar" in diff(project, ONE, ONE, "unknown")["reason"]


def test_an_interval_too_wide_to_decide_is_unknown(project):
    def runs(*times):
        return {f"run-{i + 1}/a.log": log(seconds=seconds) for i, seconds in enumerate(times)}

    result = diff(project, runs(1, 1.1, 0.9), runs(1.5, 9, 26), "unknown")
    assert result["speed"]["step_time"]["finding"] == "too wide to decide"
    assert "Speed    unknown" in project.call("diff", "a", "b", status=3).stdout


def commit(project, script, test=""):
    project.write("train.sh", script)
    project.write("train.log", log())
    project.write(".gitignore", "turns\ngate\n")
    project.suite(f"tests: {{t: {{run: bash train.sh, env: {{TURNS: {project.path / 'turns'}}}, {test}}}}}")
    project.git("init", "-q")
    project.git("add", "-A")
    project.git("commit", "-qm", "old")


def against(project, verdict, *flags):
    result = project.run("--against", "HEAD", *flags, status=STATUS[verdict])["t"]["diff"]
    assert result["verdict"] == verdict
    return result


def timed(*seconds):
    """A script whose step time is the next of these in each run of its side."""
    return f"""
        echo "$PWD" >>"$TURNS"
        times=({" ".join(map(str, seconds))})
        turn=$(($(grep -cxF "$PWD" "$TURNS") - 1))
        sed "s/seconds: 1.0/seconds: ${{times[turn % ${{#times[@]}}]}}/" train.log
    """


@pytest.mark.parametrize(
    ("seconds", "verdict", "runs"),
    [
        ([1.05], "same", 1),
        ([0.2], "same", 1),
        ([5.24], "different", 3),
        ([1.15], "different", 3),
        ([1.8, 1, 1], "same", 2),
        ([40, 1, 1], "unknown", 8),
    ],
)
def test_a_slowdown_gets_more_runs_until_it_is_settled(project, seconds, verdict, runs):
    commit(project, timed(1))
    project.write("train.sh", timed(*seconds))
    assert against(project, verdict)["speed"]["step_time"]["runs"] == {"before": runs, "after": runs}


def test_a_row_that_is_ten_times_slower_regresses(project):
    project.write("results.json", results(x=1, y=2, z=3)["results.json"])
    commit(project, "cat train.log; cp results.json $SHAKEDOWN_OUTPUT")
    project.write("results.json", results(x=1, y=2, z=30)["results.json"])
    assert against(project, "different")["speed"]["latency_ms[op=z]"]["finding"] == "worse"


def test_added_runs_go_on_after_a_kill(project):
    gate, turns = project.path / "gate", project.path / "turns"
    commit(project, timed(1) + f'[ "$turn" != 1 ] || until [ -e {gate} ]; do sleep 0.05; done\n')
    project.write("train.sh", timed(5))
    launcher = project.start("run", "--against", "HEAD")
    try:
        wait_until(lambda: turns.exists() and len(turns.read_text().splitlines()) == 4)
    finally:
        launcher.kill()
        launcher.communicate()
        gate.touch()
    against(project, "different", "--resume")
    assert len(turns.read_text().splitlines()) == 6


def test_a_repeat_that_fails_is_not_left_out(project):
    commit(project, timed(1))
    project.write("train.sh", timed(1) + '[ "$turn" = 0 ]\n')
    assert "did not pass" in against(project, "unknown", "--repeats", 2)["reason"]


@pytest.mark.parametrize(("test", "verdict"), [("", "unknown"), ("allow: [short-rank]", "same")])
def test_a_jobs_doubt_bears_on_its_comparison_unless_it_is_allowed(project, test, verdict):
    project.write("ranks.log", log(prefix="[rank0]: ") + log(range(3), "[rank1]: "))
    commit(project, "cat ranks.log", test)
    doubts = against(project, verdict)["doubts"]
    assert [(doubt["kind"], doubt["side"]) for doubt in doubts] == [("short-rank", "before"), ("short-rank", "after")]
    assert project.json("diff", 2, 1, status=STATUS[verdict])["doubts"] == doubts


def test_what_a_job_excludes_is_not_compared(project):
    project.write("other.log", log(offset=1))
    script = "cp train.log $SHAKEDOWN_OUTPUT; install -Dt $SHAKEDOWN_OUTPUT/scratch other.log"
    commit(project, script, "collect: {exclude: [scratch]}")
    project.write("other.log", log(offset=2))
    against(project, "same")


def test_a_few_very_slow_steps_are_not_hidden_by_the_median(project):
    stalling = "".join(log([step], seconds=30.0 if step % 4 == 0 else 1.0) for step in range(20))
    diff(project, {"a.log": log(range(20))}, {"a.log": stalling}, "unknown")
