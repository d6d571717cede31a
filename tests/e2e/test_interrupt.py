"""A resilience test passes only if the job really recovers. The conformance suite has each back end's ways."""

import json
import sqlite3
from pathlib import Path

import pytest
import yaml
from recovering import PREEMPTION, TWICE, story, trainer
from support import job_of, wait_until

ALONE = [{"at_step": 7}, {"at_step": 14}]
both_recoveries = pytest.mark.parametrize("recovery", ["new-attempt", "in-place"])


def write(project, **test):
    project.suite(yaml.safe_dump({"strict": True, "tests": {"t": {"retries": 0, "timeout": "2m"} | test}}))


def run(project, status=0, **test):
    write(project, **test)
    return project.run(status=status)["t"]


def log_of(job, attempt=1, host=0):
    return (Path(job["folder"]) / f"attempt-{attempt}/host-{host}.log").read_text()


@both_recoveries
@pytest.mark.parametrize(
    ("twist", "complaint"),
    [
        ("saved=-1", "started over from step 0"),
        ("saved=4", "restored step 4, which is not one of its last two saves"),
        ("saved=4 tell=false", "went on from step 5, which is before its last two saves"),
        ("next=6", "restored step 12, but went on from step 6"),
        ("next=18", "interrupted at step 13, but went on from step 18"),
        ("base=120", "loss jumped"),
    ],
)
def test_a_job_that_does_not_recover_the_second_time_fails(project, recovery, twist, complaint):
    script = trainer(f"if [ $life = 3 ]; then {twist}; fi")
    failure = run(project, 1, run=script, steps=20, interrupt=ALONE, recovery=recovery)["failure"]
    assert failure["cause"] == "expectation"
    assert "interruption 2 of 2" in failure["hint"] and complaint in failure["hint"]
    assert failure["evidence"][0]["line"] > 0


def test_a_bad_first_recovery_is_not_hidden_by_a_good_second(project):
    job = run(project, 1, run=trainer("if [ $life = 2 ]; then saved=-1; fi"), interrupt=ALONE)
    assert "interruption 1 of 2. It started over" in job["failure"]["hint"]
    assert job["failure"]["evidence"][0]["file"] == "../attempt-2/host-0.log"


def test_the_save_before_the_last_will_do(project):
    job = run(project, run=trainer("if [ $life = 3 ]; then saved=8; fi"), steps=20, interrupt=ALONE)
    assert story(job) == [(1, 0, "SIGKILL", 7, True, 4, 5), (2, 0, "SIGKILL", 14, True, 8, 9)]
    assert [attempt["planned"] for attempt in job["attempt_log"]] == [True, True, False]
    line = "SIGKILL on host 0 after 14 steps; restored step 8; went on from step 9"
    assert line in project.call("status", "--job", 1).stdout
    assert line in (project.path / ".shakedown/runs/1/report.html").read_text()


def test_a_real_preemption_between_uses_a_retry_and_no_interruption(project):
    script = trainer().replace("2:13) sleep", "3:13) sleep")
    script = script.replace("  case $life", f"  if [ $life:$step = 2:10 ]; then {PREEMPTION}; fi\n  case $life")
    assert run(project, 3, run=script, interrupt=ALONE)["attempts"] == 2
    job = run(project, run=script, interrupt=ALONE, retries=1)
    assert story(job) == [(1, 0, "SIGKILL", 7, True, 4, 5), (3, 0, "SIGKILL", 14, True, 12, 13)]


@both_recoveries
@pytest.mark.parametrize("second", [{"at_step": 50}, {"at_log": "never printed"}, {"after": "1h"}])
def test_an_interruption_that_never_lands_is_no_pass(project, recovery, second):
    script = trainer().replace(" | 2:13", "")
    job = run(project, 1, run=script, interrupt=[{"at_step": 7}, second], recovery=recovery)
    assert job["failure"]["cause"] == "incomplete"
    assert "before it could be interrupted, so its recovery from interruption 2 of 2" in job["failure"]["hint"]


@both_recoveries
def test_a_host_that_has_ended_cannot_be_interrupted(project, recovery):
    script = (
        "if [ $SHAKEDOWN_HOST = 0 ]; then until [ -e $SHAKEDOWN_OUTPUT/../host-1.result.json ]; do sleep 0.05; done"
    )
    interrupt = {"host": 1, "at_log": "^alone"}
    job = run(project, 1, run=script + "; echo alone; sleep 600; fi", hosts=2, interrupt=interrupt, recovery=recovery)
    assert "never landed: host 1 ended before" in job["failure"]["hint"]
    assert not job["interruptions"][0]["landed"]


@both_recoveries
def test_a_line_counts_only_after_the_interruption_before(project, recovery):
    interrupt = [{"at_log": "step: 6,"}, {"at_log": "step: (1|13),", "after": "100ms"}]
    job = run(project, setup="echo step: 6,", run=trainer(), interrupt=interrupt, recovery=recovery)
    assert [each["step"] for each in job["interruptions"]] == [7, 14]


def test_a_signal_can_be_caught_and_what_outlives_its_grace_is_killed(project):
    script = trainer("trap 'echo caught; sleep 600' ILL")
    job = run(project, run=script, interrupt=[each | {"how": "SIGILL", "grace": "4s"} for each in ALONE])
    assert "caught" in log_of(job) and job["attempts"] == 3


def test_what_dies_with_a_host_in_place_is_no_failure_and_setup_runs_once(project):
    last_words = "echo 'Training stopped: Job is preempted'; echo 'Fatal Python error: Aborted'"
    script = trainer(f'trap "{last_words}; exit 3" TERM; kill -0 $(cat $SHAKEDOWN_OUTPUT/.server)')
    setup = "echo set up; sleep 600 & echo $! > $SHAKEDOWN_OUTPUT/.server"
    interrupt = [each | {"how": "term"} for each in TWICE]
    job = run(project, setup=setup, run=script, hosts=2, steps=20, interrupt=interrupt, recovery="in-place")
    assert (job["attempts"], job["doubts"]) == (1, [])
    assert [log_of(job, host=host).count("Fatal Python") for host in (0, 1)] == [2, 2]
    assert log_of(job).count("set up") == 1


def test_what_starts_during_a_stop_and_is_killed_after_its_grace_is_no_doubt(project):
    script = trainer("trap 'sleep 600 & exit 1' TERM")
    job = run(
        project, run=script, interrupt=[each | {"how": "term", "grace": "1s"} for each in ALONE], recovery="in-place"
    )
    assert job["doubts"] == []


@pytest.mark.parametrize(("life", "doubts"), [(1, []), (3, ["unread-file"])])
def test_only_a_file_that_the_stop_cut_off_is_no_doubt(project, life, doubts):
    cut = 'sleep 0.1; seq 9999 | gzip | head -c 2000 > "$SHAKEDOWN_OUTPUT/train.log.gz"'
    script = trainer(f"if [ $life = {life} ]; then set +o pipefail; {cut}; fi")
    job = run(project, len(doubts), run=script, interrupt=ALONE, recovery="in-place")
    assert [doubt["kind"] for doubt in job["doubts"]] == doubts


def test_a_failure_after_a_restart_in_place_is_a_failure(project):
    script = trainer("if [ $life = 2 ]; then echo 'ValueError: no such tensor'; exit 1; fi")
    job = run(project, 1, run=script, interrupt=ALONE, recovery="in-place")
    assert "no such tensor" in job["failure"]["evidence"][0]["text"]


def test_a_retry_does_not_pass_for_a_recovery_in_place(project):
    twist = f"case $SHAKEDOWN_ATTEMPT:$SHAKEDOWN_RESTART in 1:1) {PREEMPTION} ;; 2:) life=1 ;; esac"
    job = run(project, run=trainer(twist), interrupt={"at_step": 7}, recovery="in-place", retries=1)
    assert [(each["attempt"], each["landed"]) for each in job["interruptions"]] == [(1, False), (2, True)]


OWN_LOOP = "export SHAKEDOWN_RESTART=0; until bash train.sh; do SHAKEDOWN_RESTART=$((SHAKEDOWN_RESTART + 1)); done"


@pytest.mark.parametrize(
    ("script", "twist", "process", "complaint"),
    [
        (OWN_LOOP, ":", "train.sh", None),
        (OWN_LOOP, "if [ $life = 3 ]; then saved=4; fi", "train.sh", "not one of its last two saves"),
        (OWN_LOOP, "if [ $life = 3 ]; then saved=4 tell=false; fi", "train.sh", "before its last two saves"),
        (OWN_LOOP, ":", "other.py", 'no process of host 0 has "other.py"'),
        ("bash train.sh; true", ":", "train.sh", "It ended instead"),
    ],
)
def test_a_workload_restarts_its_own_process(project, script, twist, process, complaint):
    project.write("train.sh", trainer(twist).replace("sleep 600 & wait $!", "read -t 600 <> <(:)"))
    interrupt = [each | {"process": process} for each in ALONE]
    job = run(project, 0 if complaint is None else 1, run=script, steps=20, interrupt=interrupt, recovery="in-place")
    assert job["attempts"] == 1 and "`run` again" not in log_of(job)
    if complaint is None:
        assert story(job) == [(1, 0, "SIGKILL", 7, True, 4, 5), (1, 0, "SIGKILL", 14, True, 12, 13)]
    else:
        assert complaint in job["failure"]["hint"]


@pytest.mark.parametrize("command", ["bash train.sh", "./train.sh"])
def test_a_process_is_hit_though_its_forks_end_as_it_is_picked(project, command):
    forks = "for _ in 1 2 3 4; do while :; do (:); done & done; echo up; read -t 600 <> <(:)"
    project.write("train.sh", f"#!/bin/bash\n{forks}").chmod(0o755)
    script = f"for life in $(seq 8); do {command} || echo hit; done"
    interrupt = [{"at_log": "^up", "process": "train.sh"}] * 8
    job = run(project, run=script, interrupt=interrupt, recovery="in-place", expect_log={"pattern": "^hit", "min": 8})
    assert [each["landed"] for each in job["interruptions"]] == [True] * 8


def test_in_place_only_the_role_that_is_hit_starts_again(project):
    store = "if [ $SHAKEDOWN_RESTART ]; then echo serving; touch again; else echo serving; fi; sleep 600"
    waits = trainer().replace(" | 2:13)", ") sleep 600 ;; 2:13) until [ -e again ]; do sleep 0.05; done ;; never)")
    roles = {
        "store": {"run": store, "service": True, "ready": {"log": "serving"}},
        "trainer": {"run": waits, "hosts": 2},
    }
    interrupt = [{"role": "trainer", "host": 1, "at_step": 7}, {"role": "store", "at_step": 14}]
    lines = [
        {"pattern": "serving", "role": "store", "min": 2, "max": 2},
        {"pattern": "'restore'", "role": "trainer", "host": "each", "min": 1, "max": 1},
    ]
    test = {"roles": roles, "interrupt": interrupt, "recovery": "in-place", "expect_log": lines, "timeout": "2m"}
    project.suite(yaml.safe_dump({"strict": True, "tests": {"t": test}}, sort_keys=False))
    assert [each["host"] for each in project.run()["t"]["interruptions"]] == [2, 0]


def test_a_job_with_no_loss_needs_a_line_that_shows_its_recovery(project):
    test = {"run": "echo serving; [ $SHAKEDOWN_ATTEMPT = 2 ] || sleep 600", "interrupt": {"at_log": "serving"}}
    assert "no loss and no restore" in run(project, 1, **test)["failure"]["hint"]
    assert run(project, expect_log={"pattern": "serving", "min": 2}, **test)["attempts"] == 2


@both_recoveries
def test_a_line_from_before_the_interruption_shows_no_recovery(project, recovery):
    script = "if [ ! -e began ]; then touch began; echo serving; sleep 600; fi"
    test = {"run": script, "interrupt": {"at_log": "serving"}, "expect_log": {"pattern": "serving"}}
    assert "came afterwards" in run(project, 1, recovery=recovery, **test)["failure"]["hint"]


@both_recoveries
def test_a_launcher_that_is_killed_during_an_interruption_does_not_repeat_it(project, recovery):
    lingers = "trap 'echo caught; until [ -e go ]; do sleep 0.05; done; exit 1' TERM"
    interrupt = [each | {"how": "term", "grace": "1m"} for each in TWICE]
    write(project, run=trainer(lingers), hosts=2, steps=20, interrupt=interrupt, recovery=recovery)
    launcher = project.start("run")
    log = project.path / ".shakedown/runs/1/1/attempt-1/host-1.log"
    wait_until(lambda: log.exists() and "caught" in log.read_text())
    launcher.kill()
    launcher.communicate()
    resumed = project.start("run", "--resume", "--json")
    project.write("go", "")
    job = job_of(resumed)
    assert [(each["number"], each["landed"]) for each in job["interruptions"]] == [(1, True), (2, True)]
    assert log.read_text().count("interruption 1: sending") == 1


def test_a_host_that_is_held_still_ends_at_its_timeout(project):
    script = trainer("trap 'sleep 600' TERM")
    interrupt = {"host": 1, "at_step": 7, "how": "term", "grace": "1h"}
    job = run(project, 1, run=script, hosts=2, interrupt=interrupt, recovery="in-place", timeout="4s")
    assert job["failure"]["cause"] == "timeout"


def test_a_job_that_the_first_release_stored_is_still_interrupted(project):
    write(project, setup="echo up; until [ -e go ]; do sleep 0.05; done", run=trainer().replace(" | 2:13", ""))
    launcher = project.start_until_up()
    launcher.kill()
    launcher.communicate()
    with sqlite3.connect(project.path / ".shakedown/store.db") as store:
        released = json.dumps({"host": 0, "at_step": 7})
        store.execute("UPDATE jobs SET spec = json_set(spec, '$.interrupt', json(?))", [released])
    project.write("go", "")
    assert story(project.run("--resume")["t"]) == [(1, 0, "SIGKILL", 7, True, 4, 5)]


@pytest.mark.parametrize(
    ("test", "complaint"),
    [
        ({"interrupt": 3}, "a map such as"),
        ({"interrupt": [{"host": 0}]}, 'needs "at_step", "at_log" or "after"'),
        ({"interrupt": [{"at_step": 1}, {"at_step": 2, "host": 1}]}, "has 1 host"),
        ({"interrupt": {"at_step": 1, "role": "worker"}}, 'no role "worker"'),
        ({"interrupt": {"at_step": 1, "how": "SIGNOPE"}}, "a signal such as SIGILL"),
        ({"interrupt": {"at_step": 1, "how": "drain"}}, "cannot drain a host"),
        ({"interrupt": {"at_step": 1, "process": "x"}}, "needs recovery: in-place"),
        ({"interrupt": {"at_log": "("}}, "pattern is not valid"),
        ({"interrupt": {"at_step": 9}, "steps": 9}, "training ends by this step"),
        ({"interrupt": {"at_step": 1}, "recovery": "in-place", "launcher": "mpi"}, "MPI"),
        (
            {"interrupt": {"at_step": 1, "how": "evict"}, "recovery": "in-place", "target": "c"},
            "cannot recover in place",
        ),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_place(project, test, complaint):
    project.suite(yaml.safe_dump({"targets": {"c": {"backend": "kubernetes"}}, "tests": {"t": {"run": "true"} | test}}))
    said = project.call("plan", status=2).stderr
    assert complaint in said and "shakedown.yaml:" in said
