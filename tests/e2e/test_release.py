"""What each release wrote and answered (tests/release), against this build."""

import shutil

import pytest
from snapshot import read_yaml
from support import ROOT
from tour import AT_LEAST, Tour, losses

FIRST = ROOT / "tests/release/0.1.0"
PINNED = sorted(file.parent for file in ROOT.glob("tests/release/*/answers.yaml"))
# A release's wrong answers, and what they must be now. These steps take twice as long, which was called `same`.
CORRECTED = {
    "0.1.0": [
        "/diff 1 4/exit was 0 and is 3",
        "/diff 1 4/json/verdict was 'same' and is 'unknown'",
        "/diff 1 4/json/reason was None and is 'step_time changed by +100%, "
        "and it takes 3 runs of each side to tell whether that is noise'",
    ]
}


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SHAKEDOWN_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize("fixture", PINNED, ids=lambda folder: folder.name)
def test_a_released_home_is_carried_on_and_every_flag_field_and_value_is_still_there(fixture, tmp_path):
    answers = Tour(fixture, tmp_path).take()
    lost = list(losses(read_yaml(fixture / "answers.yaml"), answers))
    assert lost == CORRECTED.get(fixture.name, []), "\n".join(lost)
    # Whatever a recording says, it must have got this far.
    assert [job[:2] for job in answers["resumed run"].values()] == [["passed", tries] for tries in (1, 1, 2, 1)]
    assert answers["resumed comparison"] == {"train": ["passed", 1, "same"]}
    assert [firing["outcome"] for firing in answers["the nightly schedule"]["firings"]] == ["ran", "missed"]
    after = answers["GitHub after an approval and a fix"]
    assert list(after["pulls"].values()) == [{"status": "success", "verdicts": 1, "comments": 1}] * 3
    assert [title for title, state in after["issues"] if state == "open"] == ["rare fails: assertion"]


def test_a_lost_flag_field_or_row_is_noticed(tmp_path):
    fixture = shutil.copytree(FIRST, tmp_path / "fixture")
    with (fixture / "store.sql").open("a") as dump:
        dump.write("DELETE FROM metrics WHERE job = 1 AND name = 'score'; DELETE FROM history WHERE id = 1;")
    answers = Tour(fixture, tmp_path).take(only_reading=True)
    answers["flags of run"][AT_LEAST].remove("--resume")
    del answers["status 2"]["json"]["jobs"][0]["failure"]
    lost = "\n".join(losses(read_yaml(fixture / "answers.yaml"), answers))
    assert "/flags of run: --resume is gone" in lost
    assert "/status 2/json/jobs/0/failure is gone" in lost
    assert "/status 1/json/jobs/0/metrics/score is gone" in lost
    assert "/history export was" in lost
    assert "/status 4" not in lost
