"""`expect_log`: the lines that a job's logs must hold, or must not."""

import pytest
import yaml
from recovering import PREEMPTION, trainer

PRINTS = r"""
echo "restored step 4 from /local/4"
printf 'saving \033[1mnow\033[0m \377 done\n'
printf 'bar 1\rbar 2\n'
if [ $SHAKEDOWN_HOST = 1 ]; then
  echo "[rank1]: falling back"; echo "backed up 8" > "$SHAKEDOWN_OUTPUT/replicator.log"
fi
printf 'no line break'
"""
PREEMPTED_ONCE = f"echo attempt $SHAKEDOWN_ATTEMPT; if [ $SHAKEDOWN_ATTEMPT = 1 ]; then {PREEMPTION}; fi"


def failures(project, entries, **test):
    tests = {f"t{index}": test | {"expect_log": entry} for index, entry in enumerate(entries)}
    project.suite(yaml.safe_dump({"tests": tests}))
    jobs = project.run(status=None)
    return [jobs[name]["failure"] for name in tests]


def test_lines_are_counted_as_they_are_seen(project):
    entries = [
        {"pattern": "restored .* from /local", "min": 2, "max": 2},
        {"pattern": ["/local", "restored"], "host": "each", "min": 1, "max": 1},
        {"pattern": "saving now . done"},
        {"pattern": r"bar \d", "min": 2, "max": 2},
        {"pattern": "^falling back$", "host": 1},
        {"pattern": "(?i)FALLING", "host": 0, "max": 0},
        {"pattern": r"^\w+ \w+ \w+$", "min": 2},
        {"pattern": "backed up 8", "file": "replicator.log"},
        {"pattern": "installing|shakedown", "max": 0},
    ]
    assert failures(project, entries, setup="echo installing", run=PRINTS, hosts=2) == [None] * len(entries)


def test_a_miss_says_what_was_found_and_cites_it(project):
    misses = {
        "2 lines of the logs fit 'restored', but `expect_log` wants at least 3.": {"pattern": "restored", "min": 3},
        "1 line of the logs fits 'falling', but `expect_log` wants none.": {"pattern": "falling", "max": 0},
        "No line of the logs fits 'restored' and 'done'": {"pattern": ["restored", "done"]},
        "No line of the log of host 0 fits 'falling'": {"pattern": "falling", "host": "each"},
        "No line of the logs fits 'RESTORED'": {"pattern": "RESTORED"},
        "No line of the logs fits 'installing'": [{"pattern": "restored"}, {"pattern": "installing"}],
        "A check rests on evidence that is in doubt": {"pattern": "error", "max": 0, "file": "missing.log"},
    }
    found = failures(project, misses.values(), setup="echo installing", run=PRINTS, hosts=2)
    for complaint, failure in zip(misses, found, strict=True):
        assert failure["hint"].startswith(complaint)
    assert found[1]["evidence"] == [{"file": "host-1.log", "line": 7, "text": "[rank1]: falling back"}]


def test_all_attempts_count_unless_only_the_last_is_asked_for(project):
    forbidden = {"pattern": "attempt 1", "max": 0}
    found = failures(project, [forbidden, forbidden | {"attempts": "last"}], run=PREEMPTED_ONCE)
    assert (found[0]["evidence"][0]["file"], found[1]) == ("../attempt-1/host-0.log", None)


def test_a_log_that_is_no_longer_whole_cannot_show_that_a_line_is_absent(project):
    run = f'{PREEMPTED_ONCE}; rm "$SHAKEDOWN_OUTPUT/../../attempt-1/host-0.log"'
    (failure,) = failures(project, [{"pattern": "attempt 1", "max": 0}], run=run)
    assert failure["cause"] == "doubt" and "may have missed a line" in failure["evidence"][0]["text"]


def test_saved_steps_are_gathered_over_all_attempts_and_must_be_whole(project):
    run = trainer("""echo "{'step': 3, 'event_type': 'save', 'directory': '/c', 'synchronous': False}" """)
    entries = [{"saved_steps": [4, 8, 16]}, {"saved_steps": [3, 4, 5]}]
    found = failures(project, entries, run=run, interrupt=[{"at_step": 7}, {"at_step": 14}])
    assert found[0] is None
    assert "save of step 3 or 5" in found[1]["hint"] and "Saved: 0, 4, 8, 12, 16." in found[1]["hint"]


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("restored", 'needs either "pattern" or "saved_steps"'),
        ({"pattern": []}, 'needs either "pattern" or "saved_steps"'),
        ({"pattern": "(?<=a)b"}, "pattern is not valid"),
        ({"pattern": "error|"}, "fits every line"),
        ({"pattern": r"a\nb", "max": 0}, "one line at a time"),
        ({"pattern": "a", "min": 0}, "always holds"),
        ({"pattern": "a", "min": 2, "max": 1}, "can never hold"),
        ({"pattern": "a", "host": 1}, "has 1 host"),
        ({"pattern": "a", "role": "server"}, 'no role "server"'),
        ({"pattern": "a", "file": "../x"}, "within SHAKEDOWN_OUTPUT"),
        ({"saved_steps": [1], "max": 0}, 'goes with "pattern"'),
    ],
)
def test_an_entry_that_checks_nothing_is_refused(project, entry, complaint):
    project.suite(yaml.safe_dump({"tests": {"t": {"run": "true", "expect_log": [entry]}}}))
    said = project.call("plan", status=2).stderr
    assert complaint in said and "shakedown.yaml:" in said
