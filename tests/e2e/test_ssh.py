"""What only the ssh back end does, against a real OpenSSH."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest
import yaml
from beds.ssh import MACHINES, Bed
from lab import Lab, machines_of
from support import is_running, job_of, step_lines, wait_until

pytestmark = pytest.mark.xdist_group("ssh")


@pytest.fixture(scope="module")
def bed():
    with Bed().running() as running:
        yield running


@pytest.fixture
def lab(tmp_path, bed):
    yield Lab(tmp_path, bed)
    left = bed.leftovers()
    for machine in MACHINES if left else ():
        bed.wipe(machine)
    assert left == []


def test_the_manifest_needs_no_ssh(project):
    project.suite("targets: {lab: {backend: ssh, machines: [h1, h2]}}\ntests: {t: {target: lab, hosts: 2, run: x}}")
    manifest = yaml.safe_load(project.call("plan", "--manifest", env={"PATH": "/nowhere"}).stdout)
    assert (manifest["machines"], manifest["hosts"], manifest["run"]) == (["h1", "h2"], 2, "x")
    assert "needs ssh, which is not on PATH" in project.call("run", status=2, env={"PATH": "/nowhere"}).stderr
    assert not (project.path / ".shakedown").exists()


@pytest.mark.parametrize(
    ("target", "complaint"),
    [
        ({"ssh_options": ["User=someone"]}, "Permission denied"),
        ({"ssh_options": ["UserKnownHostsFile=/dev/null"]}, "Host key verification failed"),
        ({"ssh_config": "absent"}, "does not exist"),
        ({"host_init": "PATH=/nowhere"}, "it has no"),
    ],
)
def test_machines_that_cannot_be_used_start_nothing(lab, target, complaint):
    lab.test(target)
    assert complaint in lab.call("run", status=2).stderr
    assert complaint in lab.call("doctor", status=1).stdout
    assert not (lab.path / ".shakedown").exists()


def test_a_machine_gets_one_login_for_all_calls(lab, bed):
    def logins():
        return (bed.folder / "sshd-h1.log").read_text().count("Accepted publickey")

    lab.test({"machines": ["h1"]}, matrix={"n": [1, 2]}, run="echo > $SHAKEDOWN_OUTPUT/file")
    before = logins()
    lab.run()
    assert logins() == before + 1


def test_the_targets_keys_reach_the_hosts(lab, bed):
    target = {
        "machines": ["ssh://root@h1:22", "root@h2"],
        "addresses": {"ssh://root@h1:22": "h1"},
        "folder": "~/odd folder's",
        "host_init": "echo noise; export FROM_INIT='a b'",
        "host_setup": "echo $HOSTNAME >> set-up",
        "shared": None,
    }
    lab.write("data", "")
    (lab.path / "link").symlink_to("data")
    script = 'echo "$FROM_INIT|$(cat set-up)|$(readlink link)|${SHAKEDOWN_COORDINATOR%:*}|${SHAKEDOWN_SHARED-none}"'
    lab.test(target, hosts=2, run=f'{script}; [[ $PWD == "$HOME/odd folder\'s/"* ]]')
    lab.run()
    assert [lab.call("logs", 1, "--host", host).stdout for host in (0, 1)] == [
        f"a b|{machine}|data|h1|none\n" for machine in MACHINES
    ]
    assert list(bed.folder.glob("h?/home/odd*/attempts/*")) == []


def test_capacity_above_the_machines_is_spread_evenly(lab):
    lab.test({"capacity": 6}, hosts=4)
    assert machines_of(lab.run()["t"]) == [["h1", "h1", "h2", "h2"]]


def test_a_retry_avoids_the_blamed_machine_if_it_can(lab):
    dies_once = "if [ $SHAKEDOWN_ATTEMPT = 1 ]; then kill -9 $PPID; fi"
    lab.test(run=dies_once, retries=1)
    job = lab.run()["t"]
    assert machines_of(job) == [["h1"], ["h2"]] and job["attempt_log"][0]["failure"]["cause"] == "node-lost"
    lab.test({"machines": ["h1"]}, run=dies_once, retries=1)
    assert machines_of(lab.run()["t"]) == [["h1"], ["h1"]]


def test_a_machine_that_is_in_use_is_passed_over(lab):
    lab.test(run=f"echo up; {lab.gate}")
    first = lab.start_until_up()
    lab.test()
    assert machines_of(lab.run()["t"]) == [["h2"]]
    assert machines_of(lab.run("--home", lab.path / "other")["t"]) == [["h2"]]
    lab.test(hosts=2, queue_timeout="1s")
    assert lab.run("--home", lab.path / "other", status=3)["t"]["failure"]["cause"] == "capacity"
    lab.open_gate()
    assert machines_of(job_of(first)) == [["h1"]]


def test_a_machine_that_does_not_answer_is_passed_over(lab, bed):
    with bed.unreachable("h1"):
        lab.test()
        assert machines_of(lab.run()["t"]) == [["h2"]]
        assert "Connection refused" in lab.call("doctor", status=1).stdout
        lab.test({"link_timeout": "1s"}, hosts=2)
        failure = lab.run(status=3)["t"]["failure"]
    assert failure["cause"] == "node-lost" and "h1: " in failure["evidence"][0]["text"]


def test_a_dropped_link_loses_no_line_and_is_no_stall(lab, bed):
    counts = f"echo up; i=0; until [ -e {lab.path}/open ]; do echo $((i++)); sleep 0.05; done; echo $i; echo end"
    lab.test({"machines": ["h1"], "link_timeout": "2m"}, run=counts, stall="8s")
    run = lab.start_until_up()
    with bed.unreachable("h1"):
        (there,) = bed.root("h1").glob("attempts/*/host-0.log")
        wait_until(lambda: there.read_text().count("\n") > lab.log().count("\n") + 200)
    lab.open_gate()
    assert job_of(run)["attempts"] == 1
    lines = lab.log().splitlines()
    assert lines == ["up", *map(str, range(len(lines) - 2)), "end"]


def test_the_time_limit_holds_with_nobody_connected(lab, bed):
    lab.test({"machines": ["h1"]}, run="echo up; sleep 600", timeout="10s")
    run = lab.start_until_up()
    run.kill()
    run.communicate()
    with bed.unreachable("h1"):
        wait_until(lambda: list(bed.root("h1").glob("attempts/*/host-0.result.json")))
        assert bed.signal("h1", 0, lambda line: line.startswith("sleep")) == []
    assert lab.run("--resume", status=1)["t"]["failure"]["cause"] == "timeout"


@pytest.mark.parametrize("reached_by", ["run", "gc"])
def test_what_a_lost_machine_still_runs_is_ended_later(lab, bed, reached_by):
    def sleepers():
        return bed.signal("h1", 0, lambda line: line.startswith("sleep"))

    lab.test({"machines": ["h1"], "link_timeout": "1s"}, run="echo up; sleep 600")
    run = lab.start_until_up()
    with bed.unreachable("h1"):
        out, err = run.communicate()
    failure = json.loads(out)["jobs"][0]["failure"]
    assert (run.returncode, failure["cause"], failure["host"]) == (3, "node-lost", 0) and sleepers()
    assert "could not be removed from h1" in err
    lab.test({"machines": ["h1"]})
    assert lab.run() if reached_by == "run" else lab.gc()
    assert not sleepers()


def test_a_machine_that_restarts_is_lost(lab, bed):
    lab.test({"machines": ["h1"]}, run="echo up; sleep 600")
    run = lab.start_until_up()
    with bed.unreachable("h1"):
        wait_until(lambda: not bed.signal("h1", signal.SIGKILL, bool))
    assert job_of(run, 3)["failure"]["cause"] == "node-lost"


def test_nothing_outlives_a_runner_that_is_killed(lab, bed):
    """One process has no variables left, and one is forever in the middle of an exec."""
    lab.write("restless.sh", "exec sh restless.sh")
    script = f"""
        setsid sh restless.sh & echo $! >> {lab.path}/pids
        setsid env -i sh -c 'touch bare; exec sleep 600' & echo $! >> {lab.path}/pids
        until [ -e bare ]; do sleep 0.05; done
        kill -9 $PPID; sleep 600
    """
    lab.test({"machines": ["h1"]}, run=script)
    assert lab.run(status=3)["t"]["failure"]["cause"] == "node-lost"
    pids = (lab.path / "pids").read_text().split()
    assert len(pids) == 2 and not any(map(is_running, pids))


def test_a_secret_is_on_no_command_line_and_in_no_file(lab, bed):
    secret = os.urandom(8).hex()
    lab.test({"machines": ["h1"]}, run=f"echo $TOKEN; echo up; {lab.gate}", secrets=["TOKEN"])
    run = lab.start_until_up(env={"TOKEN": secret})
    assert [bed.signal(host, 0, lambda line: secret in line) for host in ("client", "h1")] == [[], []]
    files = [file for file in bed.root("h1").rglob("*") if file.is_file()]
    assert files and [file for file in files if secret.encode() in file.read_bytes()] == []
    lab.open_gate()
    job_of(run)
    assert lab.log() == "***\nup\n"


def test_collect_filters_the_output_and_checkpoints_stay_put(lab):
    def collected(job):
        folder = Path(job["folder"])
        files = [*folder.glob("attempt-1/host-0/**/*"), *folder.glob("shared/**/*")]
        return sorted(file.name for file in files if file.is_file())

    script = 'cd $SHAKEDOWN_OUTPUT; touch kept big.tmp "./-two\nlines"; cd $SHAKEDOWN_SHARED; touch note weights.npz'
    lab.test(run=script, collect={"exclude": ["*.tmp"]})
    assert collected(lab.run()["t"]) == ["-two\nlines", "kept", "note"]
    lab.test(run=script, collect={"include": ["*.npz"]})
    assert collected(lab.run()["t"]) == ["-two\nlines", "big.tmp", "kept", "note", "weights.npz"]


def test_a_needed_jobs_shared_folder_is_passed_on_or_refused(lab):
    tests = {
        "first": {"target": "lab", "run": 'touch "$SHAKEDOWN_SHARED/weights.npz"'},
        "then": {"target": "lab", "needs": ["first"], "run": 'ls "${{ needs.first.shared }}/weights.npz"'},
    }
    target = lab.bed.target()
    lab.suite(yaml.safe_dump({"targets": {"lab": target}, "tests": tests}))
    assert lab.run()["then"]["verdict"] == "passed"
    del target["shared"]
    lab.suite(yaml.safe_dump({"targets": {"lab": target}, "tests": tests}))
    for command in (["run"], ["plan", "--manifest"]):
        assert "has no shared folder" in lab.call(*command, status=2).stderr


def test_an_earlier_attempts_steps_in_the_shared_folder_do_not_count(lab):
    script = f"if [ $SHAKEDOWN_ATTEMPT = 1 ]; then {step_lines(3)} > $SHAKEDOWN_SHARED/train.log; kill -9 $PPID; fi"
    lab.test(run=script, steps=3, retries=1)
    job = lab.run(status=1)["t"]
    assert (job["attempts"], job["failure"]["blame"]) == (2, "workload")


def test_a_failing_host_setup_is_cited_and_nothing_runs(lab):
    # h1 goes first, or its folder could be made after the attempt was removed.
    setup = f"if [ $HOSTNAME = h2 ]; then {lab.gate}; echo cannot mount; exit 3; fi; touch {lab.path}/open"
    lab.test({"host_setup": setup}, hosts=2, run=f"touch {lab.path}/ran", retries=2)
    job = lab.run(status=1)["t"]
    assert (job["attempts"], job["failure"]["cause"], job["failure"]["host"]) == (1, "bad-config", 1)
    assert job["failure"]["evidence"][0]["text"] == "cannot mount" and not (lab.path / "ran").exists()


def test_a_full_disk_is_storage(lab, bed):
    small = bed.folder / "small"
    small.mkdir()
    lab.write("big", os.urandom(1 << 20))
    mount = f"mountpoint -q {small} || mount -t tmpfs -o size=64k small {small}"
    lab.test({"machines": ["h1"], "folder": str(small), "host_init": mount})
    assert lab.run(status=3)["t"]["failure"]["cause"] == "storage"


def test_output_that_cannot_be_collected_is_no_pass(lab):
    breaks = 'tar() { if [ "$1" = -c ]; then echo "Input/output error" >&2; return 2; fi; command tar "$@"; }'
    lab.test({"host_init": breaks}, run="touch $SHAKEDOWN_OUTPUT/file")
    job = lab.run(status=3)["t"]
    assert (job["verdict"], job["failure"]["cause"]) == ("infra", "storage")


def test_an_image_that_a_machine_cannot_pull_is_image_pull(lab, bed):
    image = bed.image
    cut_off = f"{bed.target()['host_init']}; unset CONTAINERS_REGISTRIES_CONF"
    lab.test({"host_init": cut_off}, {"boxed": {"image": image}}, stack="boxed")
    assert lab.run(status=3)["t"]["failure"]["cause"] == "image-pull"


def test_a_container_gets_the_secret_and_the_folders_and_is_ended(lab, bed):
    script = 'echo ${#TOKEN} $(cat data) > "$SHAKEDOWN_SHARED/seen"; sleep 600'
    stacks = {"boxed": {"image": bed.image}}
    lab.write("data", "copied")
    lab.test({"machines": ["h1"]}, stacks, stack="boxed", run=script, secrets=["TOKEN"], timeout="3s")
    job = lab.run(status=1, env={"TOKEN": "twelve chars"})["t"]
    assert job["failure"]["cause"] == "timeout" and Path(job["folder"], "shared/seen").read_text() == "12 copied\n"
    assert bed.signal("h1", 0, lambda line: line.startswith("sleep")) == []


def test_the_shared_folder_can_be_in_a_bucket(lab):
    lab.check_bucket("s3")


def test_gc_removes_only_its_own_that_has_expired(lab, bed):
    lab.test(run="touch $SHAKEDOWN_SHARED/file")
    given_up, kept = (Path(lab.run()["t"]["folder"], "shared") for _ in range(2))
    shutil.rmtree(given_up)
    owner = (lab.path / ".shakedown/owner").read_text().strip()
    root = bed.root("h1")
    labels = {"expired-0": f"{owner} 1", "fresh-0": f"{owner} {int(time.time()) + 3600}", "foreign-0": "someone 1"}
    for name, label in labels.items():
        lab.write(root / "attempts" / name / "label", label + "\n")
        lab.write(root / "attempts" / name / "machine", "h1\n")
    for name, days in (("old", 31), ("recent", 29)):
        lab.write(root / "stacks" / name / "file", "")
        os.utime(lab.write(root / f"stacks/{name}.ready", ""), (time.time() - days * 86400,) * 2)
    shared = bed.folder / f"shared/shakedown-{owner}"

    expected = [f"{shared}/1-1", "attempt expired-0 on h1", "stack old on h1"]
    assert lab.gc("--dry-run") == expected and len(bed.leftovers()) == 3
    assert lab.gc("--shared-older-than=1d") == expected
    assert sorted(folder.name for folder in bed.leftovers()) == ["foreign-0", "fresh-0"]
    assert [folder.name for folder in root.glob("stacks/*/")] == ["recent"]
    assert [folder.name for folder in shared.glob("*/")] == ["2-2"] and kept.exists()
    bed.wipe("h1")


def test_a_role_keeps_to_its_machines(lab):
    roles = {"any": {"run": "true"}, "picky": {"run": "true"}}
    lab.test({"role_machines": {"picky": ["h1"]}}, run=None, roles=roles)
    assert machines_of(lab.run()["t"]) == [["h2", "h1"]]
    lab.test({"role_machines": {"picky": ["h1"], "any": ["h1"]}}, run=None, roles=roles)
    assert 'do not fit the "role_machines"' in lab.call("run", status=2).stderr
