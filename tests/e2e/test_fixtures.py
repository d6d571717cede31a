"""Fixtures: made before a job and removed after it, whatever happens."""

import json
import signal
import sqlite3
from contextlib import closing

import pytest
from serving import NEVER
from support import is_running, job_of, step_lines, wait_until

GATE = "until [ -e open ]; do sleep 0.05; done"
SECRET = {"CLOUD_KEY": "opensesame-4711"}


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """`gc` sweeps the cache too."""
    monkeypatch.setenv("SHAKEDOWN_CACHE", str(tmp_path_factory.mktemp("cache")))


def traced(name, up="", down="", **keys):
    """A fixture that is a folder, and notes each of its steps. Its `up` fails if two jobs have it at once."""
    return {
        "up": f"echo 'up {name}' >> trace; mkdir {name}.made; {up}",
        "down": f"echo 'down {name}' >> trace; {down or ':'}; rm -rf {name}.made",
    } | keys


def write(project, fixtures, tests=None, top=None, **test):
    usual = {"uses": list(fixtures), "run": "echo job >> trace", "retries": 0}
    tests = {name: usual | keys for name, keys in (tests or {"t": test}).items()}
    tests = {name: {key: value for key, value in keys.items() if value is not None} for name, keys in tests.items()}
    project.write("shakedown.yaml", json.dumps({"fixtures": fixtures, "tests": tests} | (top or {})))


def trace(project):
    file = project.path / "trace"
    return file.read_text().splitlines() if file.exists() else []


def on_record(project):
    with closing(sqlite3.connect(project.path / ".shakedown/store.db", timeout=60)) as database:
        return [name for (name,) in database.execute("SELECT name FROM fixtures")]


def pid_in(project, name):
    file = project.path / name
    return int(wait_until(lambda: file.exists() and file.read_text().strip()))


def reason(project, run):
    jobs = project.json("status", run, status=None).get("jobs")
    return (jobs[0]["reason"] if jobs else None) or ""


def kill(run):
    run.kill()
    run.communicate()


@pytest.mark.parametrize(
    ("test", "status", "cause"),
    [
        ({}, 0, None),
        ({"run": "echo job >> trace; false"}, 1, "unknown"),
        ({"run": "echo job >> trace; sleep 99", "timeout": "6s"}, 1, "timeout"),
    ],
)
def test_they_are_made_in_order_and_removed_in_reverse_whatever_the_verdict(project, test, status, cause):
    write(project, {"a": traced("a"), "b": traced("b")}, **test)
    assert (project.run(status=status)["t"]["failure"] or {}).get("cause") == cause
    assert trace(project) == ["up a", "up b", "job", "down b", "down a"] and on_record(project) == []


def test_they_last_over_retries(project):
    full = "[ $SHAKEDOWN_ATTEMPT = 2 ] || { echo 'OSError: [Errno 28] No space left on device'; false; }"
    write(project, {"a": traced("a", up="echo made")}, run=f"echo job >> trace; {full}", retries=1)
    job = project.run()["t"]
    assert trace(project) == ["up a", "job", "job", "down a"]
    assert job["fixtures"][0]["logs"] == [
        {"attempt": 1, "file": "fixture-a-up.log"},
        {"attempt": 2, "file": "fixture-a-down.log"},
    ]
    assert "[a up] made" in project.call("logs", 1, "--fixture", "a").stdout


def test_values_go_from_the_suite_to_up_and_from_there_to_the_job_and_down(project):
    fixtures = {
        "a": {
            "env": {"ZONE": "${{ vars.zone }}"},
            "up": 'echo "POOL=$ZONE=${{ matrix.n }} $SHAKEDOWN_FIXTURE_ID" >> $SHAKEDOWN_ENV',
            "down": 'echo "down $POOL $SHAKEDOWN_FIXTURE_ID" >> trace',
        },
        "b": {"up": 'echo "b $POOL ${OWN-}" >> trace'},
    }
    env = {"POOL": "none", "OWN": "the test's"}
    write(
        project, fixtures, top={"vars": {"zone": "east"}}, matrix={"n": [7]}, env=env, run='echo "job $POOL" >> trace'
    )
    job = project.run("--var", "zone=$(west)")["t[n=7]"]
    name = trace(project)[0].split()[2]
    assert name.startswith("sd-1-")
    assert trace(project) == [f"b $(west)=7 {name} ", f"job $(west)=7 {name}", f"down $(west)=7 {name} {name}"]
    assert job["ran_on"]["env"].keys() & env.keys() == {"OWN"}


@pytest.mark.parametrize(
    ("up", "keys", "said"),
    [
        ("echo 'quota exceeded'; exit 4", {}, "exited with status 4"),
        ("false | cat", {}, "exited with status 1"),
        ("kill -9 $$", {}, "was killed by signal 9"),
        ("trap 'exit 0' TERM; sleep 99 & wait", {"timeout": "6s"}, "ran past its `timeout` of 6"),
        ("echo 'no pair' >> $SHAKEDOWN_ENV", {}, "line 1 is not NAME=VALUE"),
        ("echo SHAKEDOWN_STEPS=1 >> $SHAKEDOWN_ENV", {}, "Shakedown's own"),
        ("head -c 99999 /dev/zero > $SHAKEDOWN_ENV", {}, "at most"),
        ("rm $SHAKEDOWN_ENV; mkfifo $SHAKEDOWN_ENV", {}, "as a file"),
    ],
)
def test_a_failure_to_make_one_is_not_the_tests(project, up, keys, said):
    write(project, {"a": traced("a"), "b": traced("b", up, **keys), "c": traced("c")})
    job = project.run(status=3)["t"]
    failure = job["failure"]
    assert (job["verdict"], failure["blame"], failure["cause"]) == ("infra", "infra", "fixture")
    assert '"b" could not be made' in failure["hint"] and said in failure["hint"]
    assert {line["file"] for line in failure["evidence"]} == {"fixture-b-up.log"}
    assert trace(project) == ["up a", "up b", "down b", "down a"] and on_record(project) == []
    with closing(sqlite3.connect(project.path / ".shakedown/store.db")) as database:
        assert database.execute("SELECT count(*) FROM history").fetchone() == (0,)


def test_every_role_gets_the_values(project):
    role = {"run": 'test "$POOL" = p', "env": {"POOL": "none"}}
    write(project, {"a": {"up": "echo POOL=p | tee $SHAKEDOWN_ENV"}}, run=None, roles={"one": role, "two": role})
    project.run()
    assert project.call("logs", 1).stdout == "[a up] POOL=p\n"


def test_a_failed_up_is_tried_again_from_nothing(project):
    write(project, {"a": traced("a", "[ -e tried ] || { touch tried; echo; echo 'no quota'; exit 1; }")}, retries=1)
    first, second = project.run()["t"]["attempt_log"]
    assert trace(project) == ["up a", "down a", "up a", "job", "down a"]
    assert first["failure"]["evidence"][0] == {"file": "fixture-a-up.log", "line": 2, "text": "no quota"}
    assert second["failure"] is None


@pytest.mark.parametrize(
    ("test", "status", "verdict"),
    [({}, 3, "infra"), ({"run": "false"}, 1, "failed"), ({"steps": 1, "may_fail": ["incomplete"]}, 3, "infra")],
)
def test_one_that_cannot_be_removed_is_no_pass_and_stays_on_record(project, test, status, verdict):
    write(project, {"a": traced("a"), "b": traced("b", down="test -e mended")}, **test)
    job = project.run(status=status)["t"]
    assert job["verdict"] == verdict and '\\"b\\" of job 1 could not be removed' in json.dumps(job)
    assert trace(project)[-2:] == ["down b", "down a"] and on_record(project) == ["b"]
    assert project.json("gc", "-n")["resources"] == ['the fixture "b" of job 1']
    failed = project.json("gc", "--older-than", "0", status=3)
    assert "could not be removed" in failed["warnings"][0] and failed["runs"] == failed["resources"] == []
    project.write("mended", "")
    assert project.json("gc")["resources"] == ['the fixture "b" of job 1']
    assert on_record(project) == [] and not (project.path / "b.made").exists()


def test_one_that_is_stuck_keeps_others_out_until_it_is_removed_or_forgotten(project):
    write(project, {"a": traced("a", down="test -e mended", exclusive=True)}, matrix={"n": [1, 2, 3]})
    jobs = project.run(status=3)
    assert "in its way" in jobs["t[n=3]"]["failure"]["hint"] and jobs["t[n=3]"]["attempts"] == 0
    assert trace(project) == ["up a", "job", "down a", "down a"]
    project.write("mended", "")
    project.run("-k", "n=2")
    assert trace(project)[4:] == ["down a", "up a", "job", "down a"]

    (project.path / "mended").unlink()
    project.run("-k", "n=2", status=3)
    assert "no fixture of that name" in project.call("gc", "--forget-fixture", "b", status=2).stderr
    assert project.json("gc", "--forget-fixture", "a")["resources"] == ['the record of the fixture "a" of job 5']
    assert on_record(project) == []


@pytest.mark.parametrize("during", ["up", "job"])
@pytest.mark.parametrize("how", ["Ctrl-C", "cancel"])
def test_cancelling_removes_them(project, during, how):
    hold = "sleep 99 & echo $! > pid; wait"
    write(project, {"a": traced("a", hold if during == "up" else "")}, run=f"echo job >> trace; {hold}", retries=2)
    run = project.start("run", "--json")
    pid = pid_in(project, "pid")
    if during == "up":
        wait_until(lambda: reason(project, 1) == 'making the fixture "a"')
    run.send_signal(signal.SIGINT) if how == "Ctrl-C" else project.call("cancel", "--job", 1)
    assert job_of(run, 3)["verdict"] == "cancelled"
    assert trace(project) == ["up a", *["job"] * (during == "job"), "down a"]
    assert on_record(project) == [] and not is_running(pid)


def test_a_server_that_up_starts_lasts_through_the_job_and_a_kill(project):
    server = "(while sleep 0.05; do echo serving; touch alive; done) & echo $! > pid"
    write(project, {"a": {"up": server}}, run=f"echo up; {GATE}; rm alive; sleep 1; kill -0 $(cat pid)")
    kill(project.start_until_up())
    wait_until((project.path / "alive").exists)
    project.write("open", "")
    project.run("--resume")
    assert not is_running(pid_in(project, "pid"))


def test_resuming_goes_on_with_the_job_and_its_values(project):
    fixture = traced("a", "echo POOL=p >> $SHAKEDOWN_ENV", 'test "$POOL" = p')
    write(project, {"a": fixture}, run=f"echo job >> trace; echo up; {GATE}")
    kill(project.start_until_up())
    project.write("open", "")
    assert project.run("--resume")["t"]["attempts"] == 1
    assert trace(project) == ["up a", "job", "down a"]


@pytest.mark.parametrize("first", [(), ("gc",)])
def test_one_that_was_half_made_is_removed_before_it_is_made_again(project, first):
    up = "echo POOL=p >> $SHAKEDOWN_ENV; [ -e open ] || { sleep 99 & echo $! > pid; wait; }"
    write(project, {"a": traced("a", up, 'test "$POOL" = p')})
    run = project.start("run")
    pid = pid_in(project, "pid")
    kill(run)
    project.write("open", "")
    if first:
        assert project.json(*first)["resources"] == ['the fixture "a" of job 1']
    project.run("--resume")
    assert trace(project) == ["up a", "down a", "up a", "job", "down a"] and not is_running(pid)


def test_a_pass_waits_for_a_down_that_was_cut_off(project):
    write(project, {"a": traced("a", down="[ -e pid ] || { echo $$ > pid; sleep 99; }")})
    run = project.start("run")
    pid = pid_in(project, "pid")
    kill(run)
    assert project.json("status", status=None)["jobs"][0]["verdict"] is None
    project.run("--resume")
    assert trace(project) == ["up a", "job", "down a", "down a"] and not is_running(pid)


def test_gc_spares_a_living_runs_and_stops_a_cut_off_job_before_it_removes_them(project):
    write(project, {"a": traced("a", down="! kill -0 $(cat pid) || exit 1")}, run=f"echo $$ > pid; echo up; {GATE}")
    run = project.start_until_up()
    assert project.json("gc")["resources"] == [] and trace(project) == ["up a"]
    kill(run)
    assert project.json("gc")["resources"] == ['the fixture "a" of job 1']
    assert trace(project) == ["up a", "down a"]
    project.write("open", "")
    first, second = project.run("--resume")["t"]["attempt_log"]
    assert first["failure"]["cause"] == "fixture" and second["failure"] is None
    assert trace(project) == ["up a", "down a"] * 2


def test_a_job_that_ended_while_its_run_was_cut_off_is_not_run_again(project):
    write(project, {"a": traced("a", exclusive=True)}, run=f"echo job >> trace; echo up; {GATE}")
    kill(project.start_until_up())
    second = project.start("run", "--json")
    wait_until(lambda: "job 1 of run 1, which was cut off; `shakedown run --resume`" in reason(project, 2))
    project.write("open", "")
    job_of(second)
    assert project.run("--resume")["t"]["attempts"] == 1
    assert trace(project) == ["up a", "job", "down a"] * 2


def test_gc_does_not_wipe_out_the_failure_of_a_host_by_stopping_the_others(project):
    fails = f"if [ $SHAKEDOWN_HOST = 1 ]; then {GATE}; echo AssertionError: wrong; exit 1; fi"
    write(project, {"a": traced("a")}, hosts=2, run=f"echo up; test ! -e again || exit 0; {fails}; sleep 600")
    kill(project.start_until_up(hosts=2))
    project.write("open", "")
    wait_until((project.path / ".shakedown/runs/1/1/attempt-1/host-1.result.json").exists)
    project.call("gc")
    project.write("again", "")
    job = project.run("--resume", status=1)["t"]
    assert (job["verdict"], job["failure"]["host"]) == ("failed", 1)
    assert trace(project) == ["up a", "down a"]


def test_the_wait_for_a_cut_off_run_has_a_limit_and_cancel_frees_it(project):
    write(project, {"a": traced("a", exclusive=True)}, run=f"echo up; {GATE}")
    kill(project.start_until_up())
    write(project, {"a": traced("a", exclusive=True)}, queue_timeout="1s")
    assert "queue_timeout" in project.run(status=3)["t"]["failure"]["hint"]
    project.call("cancel", 1)
    assert trace(project) == ["up a", "down a"] and on_record(project) == []


def test_a_waiting_job_says_why_and_holds_up_no_other(project):
    tests = {"t": {"run": f"echo up; {GATE}"}, "u": {}, "free": {"uses": [], "run": "touch passed"}}
    write(project, {"a": traced("a", exclusive=True)}, tests)
    first = project.start_until_up()
    second = project.start("run", "-j", 1)
    wait_until(lambda: reason(project, 2) == 'the exclusive fixture "a" is held by job 1 of run 1')
    wait_until(lambda: project.json("status", 2)["jobs"][2]["verdict"] == "passed")
    assert trace(project) == ["up a"]
    project.write("open", "")
    for run in (first, second):
        run.communicate()
    assert (first.returncode, second.returncode) == (0, 0)


def test_several_runs_and_a_server_take_turns_and_never_deadlock(project, serve):
    uses = {"ab": ["a", "b"], "ba": ["b", "a"], "bc": ["b", "c"], "ca": ["c", "a"]}
    tests = {name: {"uses": its, "run": "sleep 0.1", "schedule": NEVER} for name, its in uses.items()}
    write(project, {name: traced(name, exclusive=True) for name in "abc"}, tests)
    server = serve(project, "--no-gc")
    served = server.fire()
    runs = [project.start("run", "-j", 4) for _ in range(2)]
    for run in runs:
        output = run.communicate()
        assert run.returncode == 0, output
    assert {job["verdict"] for job in server.wait_for(served).values()} == {"passed"}
    assert [line for line in trace(project) if line.endswith(" a")] == ["up a", "down a"] * 9


def test_a_retry_goes_past_the_job_that_waits_for_its_fixture(project):
    flaky = "[ $SHAKEDOWN_ATTEMPT = 2 ] || { echo 'OSError: [Errno 28] No space left on device'; false; }"
    tests = {"first": {"uses": [], "run": "true"}, "waits": {"needs": "first"}, "retried": {"run": flaky, "retries": 1}}
    write(project, {"a": {"exclusive": True}}, tests)
    assert project.run("-j", 2)["retried"]["attempts"] == 2


def test_it_is_exclusive_for_each_value_of_per(project):
    both = "touch ${{ matrix.zone }}; until [ -e east -a -e west ]; do sleep 0.05; done"
    fixture = {"exclusive": True, "per": "${{ matrix.zone }}"}
    write(project, {"a": fixture}, matrix={"zone": ["east", "west"]}, run=both, timeout="60s")
    assert len(project.run("-j", 2)) == 2


def test_none_is_made_for_a_job_that_has_no_room_or_is_skipped(project):
    tests = {
        "t": {"matrix": {"n": [1, 2, 3]}, "target": "one"},
        "bad": {"uses": [], "run": "false"},
        "u": {"needs": "bad"},
    }
    fixture = {"up": "echo up >> trace", "down": "true"}
    write(project, {"a": fixture}, tests, {"targets": {"one": {"backend": "local", "capacity": 1}}})
    project.run("-j", 4, status=1)
    assert trace(project) == ["up", "job"] * 3


def test_their_output_is_evidence_and_holds_no_secret(project, serve, visit):
    up = (
        'echo "key $CLOUD_KEY"; echo "other ${HF_TOKEN-unset}" > /dev/stderr; echo $CLOUD_KEY > $SHAKEDOWN_OUTPUT/state'
    )
    fixture = {"up": f"{up}; {step_lines(3)}", "down": 'echo "bye $CLOUD_KEY"', "secrets": ["CLOUD_KEY"]}
    write(project, {"a": fixture}, run='echo "job ${CLOUD_KEY-unset}"', secrets=["HF_TOKEN"])
    assert "needs the secret CLOUD_KEY" in project.call("run", env={"HF_TOKEN": "hf-12345"}, status=2).stderr
    assert "loss" not in project.run(env=SECRET | {"HF_TOKEN": "hf-12345"})["t"]["metrics"]
    lines = project.call("logs", 1).stdout.splitlines()
    assert lines[:2] + lines[-2:] == ["[a up] key ***", "[a up] other unset", "job unset", "[a down] bye ***"]
    assert project.call("logs", 1, "--raw").stdout == "job unset\n"
    last = {"attempt": 1, "host": None, "line": 1, "text": "bye ***", "fixture": "a", "script": "down"}
    assert project.json("logs", 1)["lines"][-1] == last
    assert "uses no fixture" in project.call("logs", 1, "--fixture", "b", status=2).stderr
    assert "bye ***" in (project.path / ".shakedown/runs/1/report.html").read_text()
    server = serve(project, "--no-gc")
    assert server.get("/api/v1/jobs/1")["fixtures"][0]["name"] == "a"
    page = visit(server.url + "/", "jobs/1")
    page.get_by_role("region", name="Fixtures").get_by_role("link", name="fixture-a-down.log").click()
    page.get_by_text("bye ***").wait_for()

    write(project, {"a": fixture | {"up": 'echo "KEY=$CLOUD_KEY" >> $SHAKEDOWN_ENV'}})
    assert "holds a secret" in project.run(env=SECRET, status=3)["t"]["failure"]["hint"]
    files = [file for file in (project.path / ".shakedown").rglob("*") if file.is_file()]
    assert [file for file in files if SECRET["CLOUD_KEY"].encode() in file.read_bytes()] == []


def test_one_that_is_forgotten_leaves_no_secret_in_its_folder(project):
    up = 'echo "key $CLOUD_KEY" > "$SHAKEDOWN_OUTPUT/login"'
    write(project, {"a": {"up": up, "down": "false", "secrets": list(SECRET)}})
    project.run(status=3, env=SECRET)
    project.call("gc", "--forget-fixture", "a", env=SECRET)
    kept = (project.path / ".shakedown/runs/1/1/fixtures/a/login").read_text()
    assert kept.startswith("key ") and SECRET["CLOUD_KEY"] not in kept


def test_gc_does_not_run_a_down_without_its_secret(project):
    write(project, {"a": traced("a", down="test -e mended", secrets=["CLOUD_KEY"])})
    project.run(env=SECRET, status=3)
    project.write("mended", "")
    assert "the secret CLOUD_KEY is not set" in project.call("gc", status=3).stderr
    project.call("gc", env=SECRET)


def commit(project):
    project.git("add", "shakedown.yaml", "train.sh")
    project.git("commit", "-m", "change")


def test_side_jobs_trials_and_shells_have_their_own_from_the_suites_folder(project):
    fixture = traced("a", 'echo "MADE=$PWD/a.made" >> $SHAKEDOWN_ENV', exclusive=True)
    write(project, {"a": fixture}, run='test -d "$MADE"; bash train.sh')
    project.write(".gitignore", "*.made\ntrace\n.gitignore\n")
    project.git("init")
    project.write("train.sh", step_lines(3))
    commit(project)
    project.run()
    project.write("train.sh", step_lines(3) + "\n")
    commit(project)
    assert project.run("--against", "HEAD~", status=None)["t"]["verdict"] == "passed"
    assert trace(project) == ["up a", "down a"] * 3
    project.write("train.sh", "false")
    commit(project)
    bad = project.run(status=1)["t"]["id"]
    assert project.json("bisect", 1, bad, status=None)["culprits"][0]["after"] == project.git("rev-parse", "HEAD")
    turns = len(trace(project)) // 2
    assert turns > 4
    assert "a.made" in project.call("shell", 1, "-c", 'ls -d "$MADE"').stdout
    assert trace(project) == ["up a", "down a"] * (turns + 1)


def test_a_side_job_does_not_wait_for_ever_for_its_own_jobs_stuck_fixture(project):
    write(project, {"a": traced("a", down="false", exclusive=True)}, run="false")
    project.write("train.sh", "")
    project.git("init")
    commit(project)
    assert project.run("--against", "HEAD", status=1)["t"]["verdict"] == "failed"


def test_planning_and_compiling_make_none(project):
    write(project, {"a": traced("a", exclusive=True)}, steps=1, run="true")
    assert "# fixture a, exclusive, on this machine\n#   up: \"echo 'up a'" in project.call("plan", "--manifest").stdout
    assert "fixtures" not in project.run("--compile-only", status=None)["t"] and trace(project) == []


@pytest.mark.parametrize(
    ("fixture", "test", "said"),
    [
        ({"up": "x"}, {"uses": ["disc"]}, 'undefined fixture "disc"; did you mean "disk"?'),
        ({"upp": "x"}, {}, 'did you mean "up"?'),
        ("x", {}, "must be a map such as"),
        ({"timeout": "1m"}, {}, "must be a map such as"),
        ({"up": "x", "exclusive": "perhaps"}, {"uses": []}, '"exclusive" must be'),
        ({"up": "x", "per": "y"}, {}, 'add "exclusive: true"'),
        ({"up": "x ${{ vars.v }}"}, {}, "never pasted into a command"),
        ({"up": "x ${{ matrix.m }}"}, {}, '"m"'),
        ({"up": "x ${{ needs.t.shared }}"}, {}, "runs on this machine"),
        ({"up": "x", "secrets": "A", "env": {"A": "b"}}, {}, "both a secret and"),
    ],
)
def test_bad_input_is_refused_with_its_place(project, fixture, test, said):
    write(project, {"disk": fixture}, top={"vars": {"v": "1"}}, **test)
    error = project.call("plan", status=2).stderr
    assert said in error and "shakedown.yaml:1:" in error
