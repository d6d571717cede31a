"""`shakedown triage` on files that other launchers left behind."""

import gzip
import json
import shutil
import subprocess

import pytest
from support import ROOT

CASES = ROOT / "tests/cases/failures"
KEY_ERROR = 'Traceback (most recent call last):\n  File "train.py", line 9, in <module>\n    run()\nKeyError: {}\n'
HEARTBEATS = "UNAVAILABLE: The following tasks are unhealthy (stopped sending heartbeats):\n{}\n"
STEP = "completed step: 4, seconds: 1.2, loss: 3.1\n"


def answer(failure):
    return failure["blame"], failure["cause"], failure["host"]


@pytest.mark.parametrize(
    ("case", "status", "expected"),
    [
        ("case-39", 1, ("workload", "exception", 2)),
        ("case-46", 1, ("stack", "abi-mismatch", None)),
        ("real-worker-frozen", 3, ("infra", "node-lost", 2)),
        ("case-20", 0, ("none", "none", None)),
    ],
)
def test_exit_status_follows_the_blame_and_evidence_is_where_it_says(project, case, status, expected):
    failure = project.json("triage", CASES / case, status=status)
    assert answer(failure) == expected
    for cited in failure["evidence"]:
        assert cited["text"] in (CASES / case / cited["file"]).read_text().split("\n")[cited["line"] - 1]


def test_hosts_that_failed_alike_are_shown_once(project):
    text = project.call("triage", CASES / "case-39", status=1).stdout
    assert text.startswith("workload: exception on host 2\n  host-2.log:27\n    KeyError: 'segment_ids'\n")
    assert "hosts 0-1, 3  follow-on" in text


def test_jobs_that_failed_alike_are_shown_once(project):
    for job, log in {"a": KEY_ERROR.format(1), "b": "EXIT_CODE=0\n", "c": KEY_ERROR.format(22)}.items():
        project.write(f"{job}/host-0.log", log)
    groups = project.json("triage", "--each", "a", "b", "c", status=1)["groups"]
    assert [(group["jobs"], group["failure"]["cause"]) for group in groups] == [
        (["a", "c"], "exception"),
        (["b"], "none"),
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda log: log.replace("\n", "\r\n").encode("utf-16"),
        lambda log: gzip.compress(log.encode()),
        lambda log: "".join(
            json.dumps({"textPayload": line, "timestamp": f"2026-03-02T04:11:{at:02}Z", "logName": "x"}) + "\n"
            for at, line in enumerate(log.splitlines())
        ).encode(),
    ],
    ids=["utf-16", "gzip", "cloud-logging"],
)
def test_the_way_a_log_is_saved_changes_nothing(project, save):
    for file in (CASES / "real-worker-frozen").iterdir():
        project.write(f"logs/{file.name}", save(file.read_text()))
    assert answer(project.json("triage", "logs", status=3)) == ("infra", "node-lost", 2)


def test_reads_standard_input(project):
    process = project.start("triage", "--json", "-", stdin=subprocess.PIPE)
    assert answer(json.loads(process.communicate(KEY_ERROR.format(1))[0])) == ("workload", "exception", 0)


def test_tells_apart_the_hosts_of_one_merged_log(project):
    logs = [STEP + HEARTBEATS.format(2), STEP + HEARTBEATS.format(2), STEP + KEY_ERROR.format(1)]
    lines = [(at, f"{host}: {line}\n") for host, log in enumerate(logs) for at, line in enumerate(log.splitlines())]
    project.write("slurm-5521.out", "".join(line for _, line in sorted(lines)))
    assert answer(project.json("triage", "slurm-5521.out", status=1)) == ("workload", "exception", 2)


def test_a_launchers_own_log_is_evidence_and_no_host(project):
    for host in range(2):
        project.write(f"logs/host-{host}.log", f"launcher: node=gpu-{host}\n{STEP}")
    project.write("logs/launcher.log", "srun: error: Node failure on gpu-1\n")
    assert answer(project.json("triage", "logs", status=3)) == ("infra", "node-lost", 1)


def test_standard_output_and_error_are_one_hosts(project):
    project.write("logs/train.out", STEP)
    project.write("logs/train.err", "Watchdog caught collective operation timeout\n")
    assert answer(project.json("triage", "logs", status=1)) == ("unknown", "hang", 0)


@pytest.mark.parametrize("names", [("output_7a.txt", "error_7a.txt"), ("train.out.log", "train.err.log")])
def test_the_two_streams_are_one_hosts_by_other_names_too(project, names):
    project.write(f"job/{names[0]}", STEP)
    project.write(f"job/{names[1]}", "RuntimeError: Connection closed by peer [198.51.100.8]:20411\n")
    assert answer(project.json("triage", "job", status=1)) == ("unknown", "unknown", 0)


def test_in_a_merged_log_one_hosts_steps_show_that_anothers_error_did_no_harm(project):
    noise = "1: libfoo.so: cannot open shared object file\n"
    project.write("early.log", noise + "0: " + STEP)
    project.write("late.log", "0: " + STEP + noise)
    assert project.json("triage", "early.log", "--exit-status", "0")["cause"] == "none"
    assert project.json("triage", "late.log", "--exit-status", "0", status=1)["cause"] == "missing-module"


def test_an_exit_status_decides_where_the_logs_do_not(project):
    project.write("job.log", STEP + "Training complete\n")
    for flags, status, blame in [
        ((), 3, "unknown"),
        (("--exit-status", "0"), 0, "none"),
        (("--exit-status=-9",), 1, "unknown"),
    ]:
        failure = project.json("triage", "job.log", *flags, status=status)
        assert (failure["blame"], failure["failure_seen"]) == (blame, False)
    assert "SIGKILL" in failure["hint"]
    assert "from 0 to 255" in project.call("triage", "job.log", "--exit-status", "256", status=2).stderr


@pytest.mark.parametrize(("state", "status", "cause"), [("COMPLETED", 0, "none"), ("TIMEOUT", 1, "timeout")])
def test_sacct_beside_the_logs_speaks_for_every_host_and_is_none(project, state, status, cause):
    project.write("job/a.log", STEP)
    project.write("job/b.log", STEP)
    project.write("job/sacct.txt", f"JobID|JobName|State|ExitCode\n5521|train|{state}|0:0\n")
    failure = project.json("triage", "job", status=status)
    assert failure["cause"] == cause
    assert [group["hosts"] for group in failure["groups"]] == [[0, 1]]


def test_a_version_conflict_has_the_versions_in_the_folder_that_its_traceback_names(project, tmp_path):
    site = tmp_path / "site-packages"
    for record in ("chex-0.1.5.dist-info", "jax-0.4.20.dist-info"):
        (site / record).mkdir(parents=True)
    project.write(
        "job.log",
        f'Traceback (most recent call last):\n  File "{site}/chex/types.py", line 9, in <module>\n    run()\n'
        "AttributeError: module 'jax.core' has no attribute 'Shape'\n",
    )
    assert project.json("triage", "job.log", status=1)["packages"] == [
        {"name": "chex", "version": "0.1.5"},
        {"name": "jax", "version": "0.4.20"},
    ]


def test_result_files_are_evidence(project):
    for host, result in enumerate([{"status": 143, "stopped_by": "stop"}, {"status": 137, "out_of_memory": True}]):
        project.write(f"job/host-{host}.log", STEP)
        project.write(f"job/host-{host}.result.json", json.dumps(result))
    failure = project.json("triage", "job", status=1)
    assert answer(failure) == ("workload", "host-oom", 1)
    assert failure["evidence"][0]["file"] == "host-1.result.json"


@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 8, STEP.encode()], ids=["empty", "binary", "cut-off"])
def test_too_little_evidence_is_never_green(project, content):
    project.write("logs/host-0.log", content)
    failure = project.json("triage", "logs", status=3)
    assert failure["cause"] == "unknown"
    assert content == STEP.encode() or "host-0.log" in failure["warnings"][0]


def test_an_empty_folder_says_what_was_looked_for_and_a_missing_one_is_wrong_usage(project):
    (project.path / "logs").mkdir()
    assert "looked for text logs" in project.call("triage", "logs", status=3).stderr
    assert "nowhere" in project.call("triage", "nowhere", status=2).stderr


def test_a_damaged_archive_gives_what_can_be_read(project):
    whole = gzip.compress((KEY_ERROR.format(1) + "".join(f"note {n**7}\n" for n in range(9000))).encode())
    project.write("host-0.log.gz", whole[: len(whole) // 2])
    failure = project.json("triage", "host-0.log.gz", status=1)
    assert failure["cause"] == "exception"
    assert "host-0.log.gz" in failure["warnings"][0]


def test_a_logs_control_sequences_do_not_reach_the_terminal(project):
    project.write("host-0.log", KEY_ERROR.format("'\x1b]0;title\x07\x1b[2J\x9b31m\x08'"))
    assert not set("\x1b\x07\x9b\x08") & set(project.call("triage", "host-0.log", status=1).stdout)


def test_the_manuals_signature_works(project):
    manual = (ROOT / "docs/signatures.md").read_text()
    project.write("shakedown.yaml", manual.split("```yaml\n")[1].split("```")[0])
    project.write("host-0.log", "feeder: lease on shard 12 expired after 30 s\n")
    assert project.json("triage", "host-0.log", status=3)["cause"] == "unknown"
    failure = project.json("triage", "--signatures", "shakedown.yaml", "host-0.log", status=3)
    assert (failure["cause"], failure["hint"]) == (
        "storage",
        "The data service dropped this reader. Run the job again.",
    )


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("other.txt", "nothing of note\n", "none"),
        ("metrics.jsonl", '{"step":2,"loss":NaN}\n', "non-finite-loss"),
        ("host-0/metrics.jsonl", '{"step": 2, "loss": NaN}\n', "non-finite-loss"),
        ("junit.xml", '<testsuite><testcase name="t"><failure/></testcase></testsuite>', "assertion"),
    ],
)
def test_a_good_end_does_not_excuse_what_the_jobs_files_say(project, name, text, cause):
    project.write("job/host-0.log", "completed step: 1, seconds: 1, loss: 2\nexit status 0\n")
    project.write(f"job/{name}", text)
    assert project.json("triage", "job", status=int(cause != "none"))["cause"] == cause


@pytest.mark.parametrize(
    ("demand", "cause"),
    [
        ("steps: 1", "none"),
        ("steps: 9", "incomplete"),
        ("expect: {loss: {max: 2}}", "expectation"),
        ("expect: {accuracy: {min: 1}}", "missing-metric"),
    ],
)
def test_a_jobs_folder_fails_as_the_job_did(project, demand, cause):
    line = "completed step: 0, seconds: 1.2, loss: 3.1"
    project.suite(f"tests:\n  train:\n    run: |\n      echo '{line}'\n    {demand}\n")
    status = int(cause != "none")
    project.run(status=status)
    job = project.path / ".shakedown/runs/1/1"
    copy = shutil.copytree(job, project.path / "copy")
    for folder in (job, job / "attempt-1", copy, copy / "attempt-1"):
        failure = project.json("triage", folder, status=status)
        assert (failure["cause"], failure["warnings"]) == (cause, [])
        assert not status or (folder / failure["evidence"][0]["file"]).is_file()
    assert "--each" in project.call("triage", job.parent, status=2).stderr
    project.write("copy/attempt-1/failure.json", "{")
    assert "were not checked" in project.json("triage", "copy")["warnings"][0]


def test_each_attempts_folder_has_its_own_answer(project):
    project.suite("""
        tests:
          train:
            retries: 1
            run: |
              [ -e "$SHAKEDOWN_SHARED/again" ] && exit
              touch "$SHAKEDOWN_SHARED/again"
              kill -9 $$
        """)
    project.run()
    job = project.path / ".shakedown/runs/1/1"
    assert project.json("triage", job / "attempt-1", status=3)["cause"] == "node-lost"
    assert project.json("triage", job)["cause"] == "none"


def test_a_missing_workdir_is_the_suites_mistake(project):
    project.suite("tests:\n  train:\n    workdir: /no/such/folder\n    run: 'true'\n")
    failure = project.run(status=1)["train"]["failure"]
    assert failure["cause"] == "bad-config"
    assert "/no/such/folder" in failure["evidence"][0]["text"]
