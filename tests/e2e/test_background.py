"""What fails or goes on beside a script that exits 0, and the healthy scripts that look the same."""

import shlex

import pytest
import yaml
from support import step_lines

RAISE = "python3 -c 'raise OSError(\"disk gone\")'"
THREAD = (
    "python3 -c 'import threading\n"
    'def save(): raise OSError("disk gone")\n'
    "t = threading.Thread(target=save); t.start(); t.join()'"
)
UNHOOKED_THREAD = THREAD.replace("python3", "python3 -I")
MANY_STEPS = "seq -f 'completed step: %g, seconds: 0.5, TFLOP/s/device: 200.0, loss: 2.5' 0 30000"
SERVER_PID = '"$SHAKEDOWN_OUTPUT/pid"'
UNTIL_GONE = f"while [ -e /proc/$(cat {SERVER_PID}) ]; do sleep 0.02; done"

ERRORS = {
    "waited": f"{RAISE} &\nwait",
    "silenced": f"{RAISE} >/dev/null 2>&1 &\nwait",
    "piped": f"{RAISE} 2>&1 | cat >/dev/null &\nwait",
    "status": "(exit 3) &\nwhile [ -e /proc/$! ]; do sleep 0.02; done\ntrue &\nwait",
    **{f"at-once-{i}": "(exit 3) & wait" for i in range(10)},
    "own-trap": "trap 'echo bye' EXIT\n(exit 3) &\nwhile [ -e /proc/$! ]; do sleep 0.02; done\necho on",
    "in-function": "start() { (sleep 0.2; exit 3) & }\nstart\nwait",
    "not-found": "no-such-program &\nwait",
    "killed": "sh -c 'kill -KILL $$' &\nwait",
    "crashed": "sh -c 'kill -SEGV $$' &\nwait",
    "dead-before-kill": "(exit 3) &\nwhile [ -e /proc/$! ]; do sleep 0.02; done\nkill $! || true",
    "first-of-two-ids": "(sleep 0.1; exit 3) & a=$!\nsleep 0.2 & b=$!\nwait $a $b",
    "first-of-all-jobs": "(sleep 0.3; exit 3) &\nsleep 0.5 &\nwait $(jobs -p)",
    "tidied-up": "(exit 3) &\nwhile [ -e /proc/$! ]; do sleep 0.02; done\nkill $! || true\nwait $! || true",
    "in-subshell": "{ (sleep 0.3; exit 3) & wait; } 2>&1 | cat",
    "nested-crash": "echo \"sh -c 'kill -SEGV \\$\\$' & wait\" > $SHAKEDOWN_OUTPUT/a.sh\nbash $SHAKEDOWN_OUTPUT/a.sh",
    "nested": f'cat > "$SHAKEDOWN_OUTPUT/a.sh" <<\'E\'\n{RAISE} 2>/dev/null &\nwait\nE\nbash "$SHAKEDOWN_OUTPUT/a.sh"',
    "unwaited-child": "python3 -c 'import os, subprocess\n"
    'p = subprocess.Popen(["python3", "-c", "1/0"])\n'
    "os.waitid(os.P_PID, p.pid, os.WEXITED | os.WNOWAIT)'",
    "thread-silenced": f"{THREAD} 2>/dev/null",
    "thread-overtaken": f"{UNHOOKED_THREAD}\n{MANY_STEPS}",
    "thread-in-a-file": f'{UNHOOKED_THREAD} 2>"$SHAKEDOWN_SHARED/saver.log"',
    "worker": "python3 -c 'import multiprocessing as m\n"
    'p = m.get_context("fork").Process(target=lambda: 1/0); p.start(); p.join()\'',
    "second-rank": {"processes": 2, "run": f"[ $SHAKEDOWN_RANK = 0 ] || {{ {RAISE} 2>/dev/null & wait; }}"},
    "server": {
        "setup": f'(until [ -e "$SHAKEDOWN_OUTPUT/go" ]; do sleep 0.02; done; exit 4) &\necho $! > {SERVER_PID}',
        "run": f'touch "$SHAKEDOWN_OUTPUT/go"; {UNTIL_GONE}',
    },
}
UNFINISHED = {
    "sleep": "sleep 600 &",
    "subshell": "(sleep 600; exit 1) &",
    "daemon": "setsid -f sleep 600",
    "beside-a-server": {"setup": "sleep 601 &", "run": "sleep 600 &"},
    "probed": "sleep 600 &\nkill -0 $!",
}
HEALTHY = {
    "all-well": "true &\nsleep 0.1 &\nwait\necho a b\ntest $_ = b",
    "foreground": f"{RAISE} || true",
    "waited-for": f"{RAISE} &\nwait $! || true",
    "readonly": "readonly status=ok pid=1 word=a\nsleep 0.1 &\nwait",
    "err-trap": "trap 'exit 0' ERR\n(exit 4) &\nwait $!\nexit 1",
    "several-ids": "sleep 0.1 & a=$!\nsleep 0.1 & b=$!\nwait $a $b",
    "handled-in-the-background": f"bash -c {shlex.quote(RAISE + ' || :')} &\nwait",
    "any-of": "set -u\nsleep 0.1 &\nsleep 0.2 &\nwait -n\nwait",
    "logged": "python3 -c 'import traceback\ntry: 1/0\nexcept Exception: traceback.print_exc()'",
    "logged-in-a-thread": "python3 -c 'import threading, logging\n"
    'def f():\n try: 1/0\n except Exception: logging.exception("x")\n'
    "threading.Thread(target=f).start()'",
    "ignored": "python3 -c 'class A:\n def __del__(self): 1/0\nA()'",
    "probe": 'python3 -c \'import subprocess; subprocess.run(["python3", "-c", "import nothing"])\'',
    "stops-its-server": "sleep 600 &\nkill -9 $!",
    "stops-its-monitor": "(while :; do sleep 600; done) &\nm=$!\ntrap 'kill $m' EXIT\n"
    'until [ -n "$(cat /proc/$m/task/$m/children)" ]; do sleep 0.02; done',
    "tee": 'exec > >(tee "$SHAKEDOWN_OUTPUT/all.log") 2>&1\ntrue &\nread -r x < <(echo a; false)\nsleep 0.1\necho on',
    "tracker": "python3 -c 'import multiprocessing as m; m.get_context(\"spawn\").Lock()'",
    "server-stays": {"setup": "sleep 600 &\nsetsid -f sleep 600", "run": "true"},
    "server-is-stopped": {
        "setup": f"(trap 'exit 1' TERM; echo $BASHPID > {SERVER_PID}; while :; do sleep 0.02; done) &",
        "run": f"until [ -s {SERVER_PID} ]; do sleep 0.02; done; kill $(cat {SERVER_PID}); {UNTIL_GONE}",
    },
}


def run_all(project, scripts, status=0, **common):
    tests = {name: common | (test if isinstance(test, dict) else {"run": test}) for name, test in scripts.items()}
    project.suite(yaml.safe_dump({"tests": tests}))
    return project.run(status=status)


def kinds_of(jobs):
    return {name: {doubt["kind"] for doubt in job["doubts"]} for name, job in jobs.items()}


@pytest.mark.parametrize(("scripts", "kind"), [(ERRORS, "background-error"), (UNFINISHED, "unfinished-work")])
def test_it_is_a_doubt_beside_the_pass(project, scripts, kind):
    assert kinds_of(run_all(project, scripts)) == {name: {kind} for name in scripts}


def test_healthy_scripts_have_no_doubt(project):
    assert kinds_of(run_all(project, HEALTHY, status=None, strict=True)) == {name: set() for name in HEALTHY}
    assert {job["verdict"] for job in project.json("status", status=None)["jobs"]} == {"passed"}


def test_one_exception_is_one_doubt_which_cites_its_line_and_fails_a_strict_test(project):
    job = run_all(project, {"t": f"{THREAD}\n{step_lines(3)}"}, status=1, strict=True)["t"]
    (doubt,) = job["doubts"]
    assert job["failure"]["cause"] == "doubt" and doubt["file"] == "host-0.log"
    assert project.call("logs", 1).stdout.splitlines()[doubt["line"] - 1] == "OSError: disk gone"


def test_only_a_real_nan_in_an_unknown_format_fails(project):
    real = [
        "step 5 loss: nan",
        "step 5 loss: nan, best loss: 2.0, prev loss: inf",
        "Loss is nan, stopping training",
        "WARNING: the loss is NaN at step 5",
    ]
    harmless = [
        "prev loss: inf",
        "step 1 loss: 2.5 last loss: inf",
        "sample: the loss is nan when the gradient explodes",
        "INFO skip_step_if: loss is NaN or Inf (enabled)",
        "People often say their loss is nan and give up",
    ]
    places = {"log": "", "file": '>"$SHAKEDOWN_OUTPUT/train.log"'}
    scripts = {
        f"{place}-{i}": f"{{ echo '{line}'; echo 'step 6 loss: 2.0'; }} {redirect}"
        for i, line in enumerate(real + harmless)
        for place, redirect in places.items()
    }
    jobs = run_all(project, scripts, status=1, strict=True)
    causes = {name: job["failure"] and job["failure"]["cause"] for name, job in jobs.items()}
    assert causes == {name: "non-finite-loss" if int(name.split("-")[1]) < len(real) else None for name in scripts}


def test_a_ranks_wide_line_stays_whole(project):
    line = """python3 -c 'print("{\\"pad\\": \\"" + "x" * 300000 + "\\", \\"step\\": 1, \\"loss\\": 7.0}")'"""
    job = run_all(project, {"t": line}, processes=2, strict=True)["t"]
    assert job["metrics"]["loss"]["value"] == 7


def test_local_hosts_packages_differ_only_in_versions(project):
    for folder, package in (("a", "made-1.0"), ("b", "made-2.0"), ("c", "other-1.0")):
        project.write(f"{folder}/{package}.dist-info/METADATA", "")
    run = 'folders=({}); export PYTHONPATH="$PWD/${{folders[SHAKEDOWN_HOST]}}"'
    jobs = run_all(project, {"versions": run.format("a b"), "paths": run.format("a c")}, hosts=2)
    assert jobs["paths"]["warnings"] == []
    assert jobs["versions"]["warnings"] == [
        "the hosts' packages differ: made is 1.0 on the first host and 2.0 on host 1"
    ]
