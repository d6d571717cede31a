"""Jobs with roles, on this machine. The conformance suite runs them on the other back ends."""

import shutil
import signal
import socket
from pathlib import Path

import pytest
import yaml
from recovering import PREEMPTION
from support import ROOT, step_lines, wait_until

SERVE = 'exec python3 -m http.server --bind 127.0.0.1 "$SHAKEDOWN_PORT"'
FETCH = """python3 -c "import socket, sys; socket.create_connection(sys.argv[1].split(':'))" $SHAKEDOWN_ROLE_SERVER"""


def write_test(project, roles, stacks=None, **keys):
    test = {"timeout": "2m", "retries": 0, "roles": roles} | keys
    project.suite(yaml.safe_dump({"strict": True, "stacks": stacks or {}, "tests": {"t": test}}, sort_keys=False))


def served(server=SERVE, client=FETCH, **keys):
    return {"server": {"run": server, "service": True, "ready": {"http": "/"}} | keys, "client": {"run": client}}


def blame_of(job):
    return job["verdict"], job["failure"]["cause"], job["failure"]["host"], job["failure"]["role"]


def log_of(project, role):
    return project.call("logs", 1, "--role", role).stdout


@pytest.mark.parametrize("ready", [{"http": "/"}, {"port": True}, {"log": r"Serving HTTP on \S+ port \d+"}])
def test_the_client_waits_for_the_service_which_is_then_stopped(project, ready):
    write_test(project, served(f"sleep 0.5; {SERVE}", ready=ready))
    job = project.run()["t"]
    assert (job["verdict"], job["warnings"]) == ("passed", [])
    assert [(role["name"], role["service"], role["hosts"]) for role in job["roles"]] == [
        ("server", True, [0]),
        ("client", False, [1]),
    ]
    assert "[host 0, role server] Serving HTTP" in project.call("logs", 1).stdout


def test_roles_start_in_the_order_of_their_needs_and_count_their_own_hosts(project):
    def says(then=""):
        return f'echo "$SHAKEDOWN_ROLE $SHAKEDOWN_HOST/$SHAKEDOWN_HOSTS $OWN$ALL" >>order; {then}'

    roles = {
        "convert": {"run": f"sleep 0.3; {says()}"},
        "trainer": {"run": says(), "hosts": 2, "env": {"OWN": "own "}},
        "engine": {"run": says("echo up; sleep 600"), "service": True, "needs": "gate-way", "ready": {"log": "up"}},
        "gate-way": {"run": says("echo up; sleep 600"), "service": True, "needs": "convert", "ready": {"log": "up"}},
    }
    write_test(project, roles, env={"ALL": "all"}, setup='test -n "$SHAKEDOWN_ROLE_GATE_WAY"')
    assert project.run()["t"]["verdict"] == "passed"
    order = (project.path / "order").read_text().splitlines()
    assert order[:3] == ["convert 0/1 all", "gate-way 0/1 all", "engine 0/1 all"]
    assert sorted(order[3:]) == ["trainer 0/2 own all", "trainer 1/2 own all"]


def test_each_role_has_its_own_port_and_coordinator(project):
    run = 'echo "$SHAKEDOWN_PORT $SHAKEDOWN_COORDINATOR"'
    write_test(project, {"a": {"run": run, "hosts": 2}, "b": {"run": run}, "c": {"run": run, "port": 8123}})
    project.run()
    lines = [line["text"].replace("127.0.0.1:", "").split() for line in project.json("logs", 1)["lines"]]
    assert lines[0] == lines[1] and lines[3][0] == "8123"
    assert len({port for line in lines for port in line}) == 6


WAITS_FOR_THE_END = f"touch asked; while {FETCH} 2>/dev/null; do sleep 0.1; done"
UNTIL_ASKED = f"({SERVE}) & until [ -e asked ]; do sleep 0.05; done; kill $!; wait $! || :"


@pytest.mark.parametrize(
    ("server", "client", "cause"),
    [
        (UNTIL_ASKED, f"{WAITS_FOR_THE_END}; sleep 1", "incomplete"),
        (f"{UNTIL_ASKED}; sleep 600", WAITS_FOR_THE_END, "incomplete"),
        (f"{UNTIL_ASKED}; exit 3", f"{WAITS_FOR_THE_END}; python3 -c 'assert False, \"no answer\"'", "unknown"),
        (f"{UNTIL_ASKED}; sleep 1; python3 -c '1 / 0'", f"{WAITS_FOR_THE_END}; {FETCH}", "exception"),
        ("python3 -c 'import absent'", FETCH, "missing-module"),
    ],
    ids=["status-0", "script-outlives-it", "client-fails-louder", "client-fails-first", "before-it-is-ready"],
)
def test_a_service_that_ends_early_fails_the_job_and_is_blamed(project, server, client, cause):
    write_test(project, served(server, client))
    job = project.run(status=1)["t"]
    assert blame_of(job) == ("failed", cause, 0, "server")
    assert job["failure"]["hint"].startswith("This service ended early.")
    assert "on host 0, role server" in project.call("triage", job["folder"], status=None).stdout


def test_a_client_that_fails_is_blamed_and_not_the_service_that_is_stopped(project):
    write_test(project, served(client="python3 -c '1 / 0'"))
    assert blame_of(project.run(status=1)["t"]) == ("failed", "exception", 1, "client")


@pytest.mark.parametrize(
    ("ready", "seen"),
    [
        ({"http": "/absent"}, "/absent answers 404"),
        ({"log": "never"}, "no line matches never"),
        ({"log": "starting"}, "no line matches starting"),
    ],
)
def test_a_service_that_never_gets_ready_fails_the_job_and_its_client_never_starts(project, ready, seen):
    # Python may take longer to start than `ready` waits.
    setup = f"echo never; ({SERVE}) & until {FETCH} 2>/dev/null; do sleep 0.1; done"
    write_test(project, served("sleep 600", "touch started", ready=ready | {"timeout": "3s"}, setup=setup))
    job = project.run(status=1)["t"]
    assert blame_of(job) == ("failed", "timeout", 0, "server")
    assert "never got ready" in job["failure"]["hint"] and seen in job["failure"]["evidence"][0]["text"]
    assert not (project.path / "started").exists()


def test_a_failed_setup_starts_no_role(project):
    roles = served("touch started")
    roles["client"]["setup"] = "python3 -c 'import absent'"
    write_test(project, roles)
    assert blame_of(project.run(status=1)["t"]) == ("failed", "missing-module", 1, "client")
    assert not (project.path / "started").exists()


def test_another_program_on_the_services_port_is_not_taken_for_it(project):
    with socket.create_server(("127.0.0.1", 0)) as other:
        write_test(project, served("sleep 600", ready={"port": other.getsockname()[1]}))
        job = project.run(status=3)["t"]
    assert blame_of(job) == ("infra", "network", 0, "server")
    assert "another program listens" in job["failure"]["evidence"][0]["text"]


def test_a_service_may_write_its_results_as_it_is_stopped(project):
    server = "trap 'echo served=7; exit 1' TERM; echo up; sleep 600 & wait"
    write_test(project, served(server, "true", ready={"log": "up"}), metrics={"served": {"pattern": r"served=(\d+)"}})
    assert project.run()["t"]["metrics"]["served"]["value"] == 7


@pytest.mark.parametrize(("when", "status"), [("trap '{}; exit' TERM", 0), ("{}", 3)])
def test_what_a_service_prints_counts_until_it_is_stopped(project, when, status):
    caught = "echo W1231 07:07:40.018754 3578 preemption_notifier.cc:90] SIGTERM caught at 2026-12-31T07:07:40"
    write_test(project, served(f"{when.format(caught)}; echo up; sleep 600 & wait", "true", ready={"log": "up"}))
    project.run(status=status)


def test_mpi_numbers_the_ranks_within_its_role(project):
    ranks = {"launcher": "mpi", "hosts": 2, "run": 'echo "$SHAKEDOWN_RANK" >"$SHAKEDOWN_OUTPUT/rank"'}
    write_test(project, {"first": {"run": "true"}, "ranks": ranks})
    files = sorted(Path(project.run()["t"]["folder"]).glob("attempt-1/host-*/rank"))
    assert [(file.parent.name, file.read_text()) for file in files] == [("host-1", "0\n"), ("host-2", "1\n")]


def test_the_jobs_timeout_names_the_service_that_was_waited_for(project):
    write_test(project, served("sleep 600"), timeout="6s")
    assert blame_of(project.run(status=1)["t"]) == ("failed", "timeout", 0, "server")


def test_against_runs_each_roles_old_script_and_compares_each_roles_loss(project):
    def with_loss(loss):
        write_test(project, {"a": {"run": step_lines(5, loss=2)}, "b": {"run": step_lines(5, loss=loss)}})

    with_loss(3)
    project.git("init", "-q")
    project.git("add", "shakedown.yaml")
    project.git("commit", "-qm", "start")
    assert project.run("--against", "main")["t"]["diff"]["loss"]["verdict"] == "same"
    with_loss(4)
    assert project.run("--against", "main", status=1)["t"]["diff"]["loss"]["verdict"] == "different"


def test_the_roles_finish_with_no_launcher(project):
    client = f"until [ -e go ]; do sleep 0.05; done; {FETCH}"
    write_test(project, served(f"echo up; {SERVE}", client))
    run = project.start_until_up()
    run.send_signal(signal.SIGKILL)
    run.communicate()
    project.write("go", "")
    wait_until(lambda: len(list(project.path.glob(".shakedown/runs/1/1/attempt-1/host-*.result.json"))) == 2)
    job = project.run("--resume")["t"]
    assert (job["verdict"], job["attempts"]) == ("passed", 1)


def test_each_role_has_its_own_metrics_and_a_bound_holds_for_all(project):
    roles = {
        "teacher": {"run": f"{step_lines(3, loss=9)}; echo up; sleep 600", "service": True, "ready": {"log": "up"}},
        "student": {"run": step_lines(10, loss=2)},
        "quiet": {"run": "echo nothing to train"},
    }
    write_test(project, roles, steps=10, expect={"loss[role=student]": {"max": 3}})
    metrics = project.run()["t"]["metrics"]
    assert [metrics[f"loss{row}"]["value"] for row in ("", "[role=student]", "[role=teacher]")] == [2, 2, 9]
    read_again = project.json("metrics", ".shakedown/runs/1/1")
    assert (read_again["metrics"]["loss[role=teacher]"]["value"], read_again["warnings"]) == (9, [])
    write_test(project, roles, expect={"loss": {"max": 3}})
    assert "loss[role=teacher] is 9" in project.run(status=1)["t"]["failure"]["hint"]


def test_a_services_steps_do_not_make_a_hang_of_a_trainer_that_is_loading(project):
    loading = f"for _ in $(seq 20); do echo loading; sleep 0.2; done; {step_lines(10)}"
    write_test(
        project, served(f"{step_lines(3)}; echo up; sleep 600", loading, ready={"log": "up"}), steps=10, stall="3s"
    )
    assert project.run()["t"]["verdict"] == "passed"


def test_one_roles_steps_do_not_stand_for_anothers(project):
    write_test(project, {"whole": {"run": step_lines(10)}, "short": {"run": step_lines(4)}}, steps=10)
    assert project.run(status=1)["t"]["failure"]["cause"] == "incomplete"


@pytest.mark.parametrize(("steps", "status"), [(4, 1), (10, 0)])
def test_a_role_that_takes_no_step_in_a_retry_is_judged_by_the_attempt_before(project, steps, status):
    once = f"if [ $SHAKEDOWN_ATTEMPT = 1 ]; then {step_lines(steps)}; {PREEMPTION}; fi"
    write_test(project, {"a": {"run": step_lines(10)}, "b": {"run": once, "needs": "a"}}, steps=10, retries=1)
    job = project.run(status=status)["t"]
    assert job["attempts"] == 2 and (status == 0 or "stopped after 4 of 10" in job["failure"]["hint"])


def test_a_roles_own_stack_is_verified_on_its_hosts(project):
    stacks = {"wanted": {"verify": {"absent": ">=1"}}}
    write_test(project, {"a": {"run": "true"}, "b": {"run": "true", "stack": "wanted"}}, stacks)
    assert blame_of(project.run(status=1)["t"]) == ("failed", "version-conflict", 1, "b")


def test_a_change_to_one_role_is_named_and_found_by_bisection(project):
    def with_mode(mode, other):
        roles = {"a": {"run": "true"}, "b": {"run": 'test "$MODE" = good', "env": {"MODE": mode}}}
        write_test(project, roles, env={"OTHER": other})

    project.git("init", "-q")
    project.git("commit", "-q", "--allow-empty", "-m", "start")
    with_mode("good", "1")
    project.run()
    with_mode("bad", "2")
    changed = project.run(status=1)["t"]["changed"]
    assert {"kind": "env", "name": "role b: MODE", "before": "good", "after": "bad"} in changed
    assert [culprit["name"] for culprit in project.json("bisect", 1, 2)["culprits"]] == ["role b"]


def test_a_shell_has_the_role_that_failed_or_the_one_asked_for(project):
    write_test(project, {"a": {"run": "true", "env": {"WHO": "a"}}, "b": {"run": "false", "env": {"WHO": "b"}}})
    project.run(status=1)
    assert project.call("shell", 1, "-c", "echo $WHO").stdout == "b\n"
    assert project.call("shell", 1, "--role", "a", "-c", "echo $WHO").stdout == "a\n"
    assert 'no role "c"' in project.call("logs", 1, "--role", "c", status=2).stderr


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("roles: {a: {run: x, needs: b}, b: {run: x, needs: c}, c: {run: x, needs: a}}", "cycle: a -> b -> c -> a"),
        ("roles: {a: {run: x, needs: a}}", "cycle: a -> a"),
        ("roles: {a: {run: x, service: true}}", "services alone"),
        ("roles: {a: {run: x}, b: {run: x, service: true, needs: a}}", "only when all other roles have ended"),
        ("roles: {a: {run: x, needs: serve}, server: {run: x}}", 'did you mean "server"'),
        ("roles: {a: {run: x, ready: {port: true}}}", "only a service"),
        ("roles: {a: {run: x}, b: {run: x, service: true, ready: {timeout: 1m}}}", "{http: /health}"),
        ("roles: {a: {run: x}, b: {run: x, service: true, ready: {log: '('}}}", "a regular expression"),
        ("roles: {a: {run: x}, b: {run: x, service: true, ready: {log: 'x*'}}}", "an empty line"),
        ("roles: {a: {run: x}, b: {run: x, service: true, ready: {http: health}}}", "a path such as"),
        ("roles: {a: {hosts: 2}}", 'has no "run"'),
        ("roles: {a: {run: x, steps: 3}}", "steps"),
        ("roles: {a-b: {run: x}, A_B: {run: x}}", "share SHAKEDOWN_ROLE_A_B"),
        ("roles: [a, b]", "must be a map"),
        ("run: x, roles: {a: {run: x}}", 'no "run" of its own'),
        ("stack: s, roles: {a: {run: x, stack: system}}", "no role runs on the test's stack"),
        ("roles: {a: {run: 'echo ${{ vars.v }}'}}", "never pasted into a command"),
    ],
)
def test_a_suite_that_cannot_work_is_refused(project, test, message):
    project.suite(f"vars: {{v: x}}\nstacks: {{s: {{pip: [six]}}}}\ntests: {{t: {{{test}}}}}")
    assert message in project.call("plan", status=2).stderr


def test_a_jax_model_server_with_a_benchmark_client(project):
    shutil.copytree(ROOT / "examples/serving", project.path, dirs_exist_ok=True)
    (job,) = project.run("-k", "local").values()
    assert job["metrics"]["successful_requests"]["value"] == 20 and job["metrics"]["time_to_first_token"]["value"] > 0
    assert [role["stack"] for role in job["roles"]] == ["jax", "plain"]
    assert log_of(project, "server").count("POST /generate") == 20


def test_a_patch_for_a_role_that_no_job_has_gets_a_warning(project):
    project.suite("""
        targets:
          c: {backend: kubernetes, role_patches: {server: {spec: {}}, clinet: {spec: {}}}}
        stacks: {s: {image: i}}
        tests:
          a: {target: c, stack: s, roles: {server: {run: x}, other: {run: x}}}
          b: {target: c, stack: s, roles: {client: {run: x}, other: {run: x}}}
    """)
    warning, _ = project.call("plan").stderr.splitlines()
    assert "shakedown.yaml:3:63: " in warning
    assert 'has the role "clinet", so this patch does nothing; did you mean "client"?' in warning
