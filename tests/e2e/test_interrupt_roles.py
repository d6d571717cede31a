"""Interruptions in a job with roles: each role answers for its own recovery."""

import pytest
import yaml
from recovering import story, trainer
from support import step_lines


def run(project, status, roles, **keys):
    test = {"roles": roles, "retries": 0, "timeout": "2m"} | keys
    project.suite(yaml.safe_dump({"strict": True, "tests": {"t": test}}, sort_keys=False))
    return project.run(status=status)["t"]


def service(script, **ready):
    return {"run": f"{script}; sleep 600", "service": True, "ready": {"log": "^up"} | ready}


@pytest.mark.parametrize(("again", "cause"), [("echo up", None), (":", "timeout"), ("exit 0", "incomplete")])
def test_a_service_that_is_started_again_must_get_ready_again(project, again, cause):
    script = f"if [ $SHAKEDOWN_RESTART ]; then touch again; sleep 0.5; echo back; {again}; else echo up; fi"
    roles = {
        "server": service(script, timeout="4s" if cause == "timeout" else "1m"),
        "client": {"run": "echo asking; until [ -e again ]; do sleep 0.05; done"},
    }
    keys = {"interrupt": {"role": "server", "at_log": "asking"}, "expect_log": {"pattern": "back"}}
    failure = run(project, 1 if cause else 0, roles, recovery="in-place", **keys)["failure"]
    assert (failure and (failure["cause"], failure["role"])) == (cause and (cause, "server"))


both_recoveries = pytest.mark.parametrize("recovery", ["new-attempt", "in-place"])


def trains(twist=":", **keys):
    own_disk = 'SHAKEDOWN_SHARED=$SHAKEDOWN_SHARED/$SHAKEDOWN_ROLE; mkdir -p "$SHAKEDOWN_SHARED"'
    return {"run": own_disk + trainer(twist).replace(" | 2:13", "")} | keys


@both_recoveries
@pytest.mark.parametrize("forgets", [False, True])
def test_the_role_that_is_hit_is_judged_by_its_own_steps(project, recovery, forgets):
    roles = {"first": {"run": step_lines(20)}, "second": trains("saved=-1" if forgets else ":", needs="first")}
    job = run(project, int(forgets), roles, recovery=recovery, interrupt={"role": "second", "at_step": 7})
    if forgets:
        assert "Role second: It started over" in job["failure"]["hint"]
    else:
        assert story(job) == [(1, 1, "SIGKILL", 7, True, 4, 5)]


# The pause gives Shakedown time to see the other's steps, and to hit too soon.
LATE = 'until [ -e "$SHAKEDOWN_SHARED/../other/has-4-0" ]; do sleep 0.05; done; [ $life = 2 ] || sleep 2'


def test_a_role_that_is_slow_to_start_is_hit_at_its_own_step(project):
    job = run(project, 0, {"hit": trains(LATE), "other": trains()}, interrupt={"role": "hit", "at_step": 7})
    assert story(job) == [(1, 0, "SIGKILL", 7, True, 4, 5)]


def test_a_role_that_ends_with_the_attempt_must_recover_too(project):
    job = run(project, 1, {"hit": trains(LATE), "other": trains("saved=-1")}, interrupt={"role": "hit", "at_step": 7})
    assert "Role other: It started over" in job["failure"]["hint"]


def test_a_role_that_logs_no_steps_is_not_hit_at_a_step(project):
    roles = {
        "quiet": {"run": "until [ -e trained ]; do sleep 0.05; done"},
        "trainer": {"run": step_lines(20) + "; touch trained"},
    }
    failure = run(project, 1, roles, interrupt={"role": "quiet", "at_step": 7})["failure"]
    assert failure["cause"] == "incomplete"
    assert "the log of role quiet. If that logs none, use `at_log`" in failure["hint"]


def test_a_service_that_loads_its_first_weights_is_not_held_to_the_trainers_saves(project):
    loads = """echo "{'step': 0, 'event_type': 'restore', 'directory': '/base'}"; echo up"""
    roles = {"engine": service(loads), "trainer": {"run": trainer().replace("1:6 | 2:13", "1:13")}}
    job = run(project, 0, roles, interrupt={"role": "trainer", "at_step": 14})
    assert story(job) == [(1, 1, "SIGKILL", 14, True, 12, 13)]
