"""The lines that a good run or the other hosts do not print, in `triage` and in `run`."""

import gzip
import shutil

from support import STEADY_START

STEPS = "".join(f"completed step: {step}, seconds: 1.{step}, TFLOP/s/device: 9.0, loss: 2.5\n" for step in range(3))
NOISE = "E0302 04:11:09.5 {pid} plugin.cc:9] Unable to register factory: it was registered in /tmp/{folder}/x\n"
LEASE = "feeder: giving up, the lease on shard 7 has lapsed\n"


def texts(answer):
    return [line["text"] for line in answer["new_lines"]]


def test_a_baseline_leaves_what_is_new_with_the_likeliest_cause_first(project):
    project.write("good/a.log.gz", gzip.compress((NOISE.format(pid=7, folder="qux") + STEPS + "bye\n").encode()))
    bad = project.write("bad.log", "using the blue theme\n" + STEPS + LEASE + NOISE.format(pid=811, folder="zork"))
    answer = project.json("triage", "bad.log", "--baseline", "good", status=3)
    assert answer["new_lines"] == [
        {"file": "bad.log", "line": 5, "text": LEASE.strip()},
        {"file": "bad.log", "line": 1, "text": "using the blue theme"},
    ]
    with bad.open() as log:
        assert (
            f"standard input:5  {LEASE}"
            in project.call("triage", "--baseline", "good", "-", stdin=log, status=3).stdout
        )
    project.write("empty/a.log", "")
    assert "found no log" in project.call("triage", "bad.log", "--baseline", "empty", status=2).stderr


def test_what_a_good_run_prints_too_is_not_the_cause(project):
    probe = "probe: RuntimeError: CUDA out of memory. Tried to allocate {} GiB\n"
    project.write("good.log", probe.format(2) + STEPS)
    project.write("bad.log", probe.format(4) + LEASE)
    assert project.json("triage", "bad.log", status=1)["cause"] == "device-oom"
    answer = project.json("triage", "bad.log", "--baseline", "good.log", status=None)
    assert (answer["cause"], texts(answer)) == ("unknown", [LEASE.strip()])


def test_a_baseline_never_excuses_a_crash_a_status_or_a_loss(project):
    crash = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    f()\nKeyError: 3\n'
    for end in crash, crash + "cleaning up\n" * 5 + "Training complete\n", STEPS.replace("2.5", "nan"), "Killed\n":
        project.write("bad.log", STEPS + end)
        alone = project.json("triage", "bad.log", status=1)
        assert project.json("triage", "bad.log", "--baseline", "bad.log", status=1)["cause"] == alone["cause"]


def test_without_a_baseline_the_hosts_are_held_against_each_other(project):
    logs = [NOISE.format(pid=host, folder="a") + STEPS for host in range(4)]
    logs[0] = "the configuration follows\n" + logs[0]
    logs[2] += LEASE
    for host, log in enumerate(logs):
        project.write(f"apart/host-{host}.log", log)
    project.write(
        "merged.log", "".join(f"{host}: {line}\n" for host, log in enumerate(logs) for line in log.splitlines())
    )
    for path in "apart", "merged.log":
        assert texts(project.json("triage", path, status=3))[0] == LEASE.strip()
    assert texts(project.json("triage", "apart", status=3)) == [LEASE.strip()]


def test_the_end_of_a_large_log_is_cited_by_its_right_line(project):
    project.write("big.log", STEPS * 12_000 + LEASE)
    assert project.json("triage", "big.log", status=3)["new_lines"] == [
        {"file": "big.log", "line": 36_001, "text": LEASE.strip()}
    ]


def test_a_failed_job_shows_what_is_new_after_gc_and_without_secrets(project):
    project.suite("tests: {train: {secrets: [PASS], run: 'echo warming up $PASS; . ./more.sh'}}")
    project.write("more.sh", "echo 'probe: RuntimeError: CUDA out of memory.'")
    env = {"PASS": "opensesame"}
    assert project.run(env=env)["train"]["new_lines"] == []
    shutil.rmtree(project.path / ".shakedown/runs/1")
    project.write(
        "more.sh",
        """
        echo 'probe: RuntimeError: CUDA out of memory.'
        echo "login refused for $PASS at https://me:hunter2@example.org with API_KEY=undeclared-one"
        echo "see you"; exit 7
        """,
    )
    job = project.run(env=env, status=1)["train"]
    assert job["failure"]["cause"] == "unknown"
    assert texts(job) == ["login refused for *** at https://example.org with API_KEY=***", "see you"]
    assert texts(project.json("triage", job["folder"], status=1)) == texts(job)
    stored = b"".join(file.read_bytes() for file in (project.path / ".shakedown").iterdir() if file.is_file())
    assert b"see you" in stored
    assert not any(secret in stored for secret in (b"opensesame", b"hunter2", b"undeclared-one"))


def test_a_regression_shows_the_new_warning_in_every_report(project):
    project.suite(f"tests: {{train: {{run: bash train.sh, metrics: {STEADY_START}}}}}")
    steps = 'for i in 0 1 2; do echo "completed step: $i, seconds: 1.0, TFLOP/s/device: {}, loss: 2.5"; done\n'
    project.write("train.sh", steps.format(100))
    for _ in range(6):
        project.run()
    project.write(
        "train.sh", "echo run name: brave-otter\necho no RDMA device, falling back to sockets\n" + steps.format(50)
    )
    summary = project.call("run", env={"GITHUB_STEP_SUMMARY": str(project.path / "out.md")}, status=1)
    (job,) = project.json("status", 7, status=None)["jobs"]
    assert (job["verdict"], texts(job)[0]) == ("regressed", "no RDMA device, falling back to sockets")
    reports = [(project.path / name).read_text() for name in ("out.md", ".shakedown/runs/7/report.html")]
    for report in summary.stdout + summary.stderr, *reports:
        assert "host-0.log:2: no RDMA device, falling back to sockets" in report


def test_a_baseline_does_not_excuse_the_error_that_ends_the_training(project):
    error = "RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB\n"
    project.write("good.log", error + STEPS)
    project.write("bad.log", error + STEPS + error)
    answer = project.json("triage", "bad.log", "--baseline", "good.log", "--exit-status", "0", status=1)
    assert answer["cause"] == "device-oom"


def test_secrets_in_their_usual_forms_are_masked(project):
    forms = [
        "database postgres://admin:{}@db.example/x",
        "header authorization: bearer {}",
        "command ['train', '--api-key', '{}']",
        "line os.environ['WANDB_API_KEY'] = '{}'",
        "setting wandb_api_key ......... {}",
    ]
    project.write("good.log", STEPS)
    project.write("bad.log", STEPS + "".join(form.format("abcdefghijklmnop123456") + "\n" for form in forms))
    lines = texts(project.json("triage", "bad.log", "--baseline", "good.log", status=3))
    assert sorted(lines) == sorted(form.format("***") for form in forms)
