"""What only the Google Cloud back end does, against the stand-in and real ssh hosts."""

import os
import shutil
import signal
import subprocess
import time
import zipfile

import pytest
import yaml
from beds.gcp import PROJECT, ZONE, Bed
from google_apis import Resource
from lab import Lab, machines_of
from support import BINARY, ROOT, job_of, wait_until
from wheels import make_wheel

pytestmark = pytest.mark.xdist_group("gcp")

TPU = {"accelerator": "v5p-8", "machine_type": None}
GPU = {"accelerator": "h100-80gb-8", "machine_type": None}
KINDS = pytest.mark.parametrize("kind", [TPU, GPU], ids=["tpu", "gpu"])
WAITS_ONCE = "echo up; if [ $SHAKEDOWN_ATTEMPT = 1 ]; then sleep 600; fi"


@pytest.fixture(scope="module")
def bed():
    with Bed().running() as running:
        yield running


@pytest.fixture
def cloud(bed):
    yield bed.cloud
    try:
        assert bed.leftovers() == []
    finally:
        bed.cloud.reset()


@pytest.fixture
def lab(tmp_path, bed, cloud):
    return Lab(tmp_path, bed)


def creations(cloud):
    return [(zone, body) for name, zone, body in cloud.calls if name.endswith((".create", ".bulkInsert"))]


def evidence_of(job):
    return [citation["text"] for citation in job["failure"]["evidence"]]


@pytest.mark.parametrize(
    ("accelerator", "slices", "endings"), [("v5p-16", 1, ["-w-0", "-w-1"]), ("v5p-8", 2, ["-0-w-0", "-1-w-0"])]
)
def test_tpu_workers_become_hosts_in_order(lab, cloud, accelerator, slices, endings):
    script = 'echo $HOSTNAME $SHAKEDOWN_SLICE ${SHAKEDOWN_COORDINATOR%:*} "$(echo $SSH_CONNECTION | cut -d" " -f3)"'
    lab.test(TPU | {"accelerator": accelerator}, slices=slices, run=script)
    (machines,) = machines_of(lab.run()["t"])
    assert all(map(str.endswith, machines, endings)) and len(creations(cloud)) == 1
    logs = [lab.call("logs", 1, "--host", host).stdout for host in (0, 1)]
    assert logs == ["h1 0 10.77.0.2 10.77.0.102\n", f"h2 {slices - 1} 10.77.0.2 10.77.0.103\n"]
    assert list(lab.path.glob(".shakedown/gcp/keys/*")) == []


MIXED = {"trainer": {"run": "echo $HOSTNAME", "accelerator": "v5p-8"}, "gateway": {"run": "echo $HOSTNAME"}}


def test_each_role_gets_its_own_kind_of_machine_once_even_after_a_kill(lab, cloud):
    lab.test(run=None, roles=MIXED | {"gateway": {"run": f"echo up; {lab.gate}"}})
    run = lab.start_until_up()
    run.kill()
    run.communicate()
    lab.open_gate()
    (machines,) = machines_of(lab.run("--resume")["t"])
    assert [name.rpartition("r")[2] for name in machines] == ["0-0", "1-w-0"]
    assert sorted("tpu" in body for _, body in creations(cloud)) == [False, True]


def test_a_role_that_gets_no_machines_gives_back_the_others(lab, cloud):
    cloud.zones = {ZONE: "queue"}
    lab.test(run=None, roles=MIXED, queue_timeout="15s")
    job = lab.run(status=3)["t"]
    assert job["failure"]["cause"] == "capacity" and "WAITING_FOR_RESOURCES" in evidence_of(job)[0]


def test_a_key_of_ones_own_and_internal_addresses(lab, bed, cloud):
    bed.on("client", "ssh-keygen", "-qt", "ed25519", "-N", "", "-f", bed.folder / "own")
    lab.test(
        {"ssh_key": str(bed.folder / "own"), "internal_ips": True}, run='[[ $SSH_CONNECTION == *" 10.77.0.2 22" ]]'
    )
    lab.run()
    metadata = creations(cloud)[0][1]["instanceProperties"]["metadata"]["items"]
    assert [item["key"] for item in metadata] == ["startup-script"]


def test_a_machine_that_never_lets_us_in_is_lost(lab):
    lab.test({"user": "someone", "link_timeout": "1s"})
    job = lab.run(status=3)["t"]
    assert job["failure"]["cause"] == "node-lost" and "firewall" in job["failure"]["hint"]
    assert "Permission denied" in evidence_of(job)[0]


def test_a_host_key_that_changes_is_refused(lab, bed):
    lab.test({"link_timeout": "1s"}, run="echo up; sleep 600")
    run = lab.start_until_up()
    run.kill()
    run.communicate()
    (known,) = lab.path.glob(".shakedown/gcp/keys/*/known_hosts")
    known.write_text(f"{known.read_text().split()[0]} {(bed.folder / 'h2/key.pub').read_text()}")
    assert "Host key verification failed" in evidence_of(lab.run("--resume", status=3)["t"])[0]


@KINDS
def test_other_zones_are_tried_in_order(lab, cloud, kind):
    cloud.zones = {ZONE: "quota", "second-b": "stock-out"}
    lab.test(kind | {"fallback_zones": ["second-b", "third-c", "fourth-d"]})
    assert lab.run()["t"]["attempts"] == 1
    assert [zone for zone, _ in creations(cloud)] == [ZONE, "second-b", "third-c"]
    lab.test(kind | {"fallback_zones": ["second-b"]})
    job = lab.run(status=3)["t"]
    first, second = evidence_of(job)
    assert job["failure"]["cause"] == "capacity"
    assert first.startswith(f"{ZONE}: Quota") and second.startswith("second-b: The")


def test_a_zones_queue_is_left_only_for_another_zone(lab, cloud):
    cloud.zones = {ZONE: "queue", "second-b": "queue"}
    lab.test(TPU | {"fallback_zones": ["second-b"], "zone_timeout": "1ms"})
    run = lab.start("run", "--json")
    wait_until(lambda: sum(call[:2] == ("queuedResources.list", "second-b") for call in cloud.calls) > 3)
    assert [resource.zone for resource in cloud.resources] == ["second-b"]
    cloud.zones = {}
    job_of(run)
    cloud.zones = {ZONE: "queue"}
    lab.test(TPU, queue_timeout="10s")
    job = lab.run(status=3)["t"]
    assert job["failure"]["cause"] == "capacity" and "WAITING_FOR_RESOURCES" in evidence_of(job)[0]


@KINDS
def test_rate_limits_and_server_errors_only_delay(lab, cloud, kind):
    cloud.faults = {
        "queuedResources.create": ["429", "lost reply", "500"],
        "instances.bulkInsert": ["403", "lost reply", "503"],
        "queuedResources.list": ["503", "no reply"],
        "instances.list": ["429", "no reply"],
        "zoneOperations.get": ["500"],
        "queuedResources.delete": ["429"],
        "instances.delete": ["lost reply"],
        "projects.testIamPermissions": ["429"],
    }
    lab.test(kind | {"fallback_zones": ["second-b"]})
    assert lab.run()["t"]["attempts"] == 1
    assert [zone for zone, _ in creations(cloud)] == [ZONE] * 4


@KINDS
def test_any_other_refusal_is_bad_config(lab, cloud, kind):
    cloud.zones = {ZONE: "invalid"}
    lab.test(kind | {"fallback_zones": ["second-b"]}, retries=2)
    job = lab.run(status=1)["t"]
    assert job["failure"]["cause"] == "bad-config" and "subnetwork is not in the network" in evidence_of(job)[0]
    assert len(creations(cloud)) == 1


@pytest.mark.parametrize(
    ("kind", "state", "cause"),
    [
        (TPU, "SUSPENDING", "preempted"),
        (TPU | {"provisioning": "on-demand"}, "REPAIRING", "node-lost"),
        (GPU, "STOPPING", "preempted"),
        (GPU | {"provisioning": "on-demand"}, None, "node-lost"),
    ],
)
def test_the_retry_after_a_loss_gets_new_machines(lab, bed, cloud, kind, state, cause):
    lab.test(kind | {"link_timeout": "5m"}, run=WAITS_ONCE, retries=1)
    run = lab.start_until_up()
    cloud.stop("h1", state)
    job = job_of(run)
    first, second = machines_of(job)
    assert job["attempt_log"][0]["failure"]["cause"] == cause and first != second


def test_a_kill_while_queued_creates_nothing_twice(lab, cloud):
    cloud.zones = {ZONE: "quota", "second-b": "queue"}
    cloud.faults = {"queuedResources.create": [None] + ["lost reply"] * 100}
    lab.test(TPU | {"fallback_zones": ["second-b"]})
    run = lab.start("run")
    wait_until(lambda: cloud.resources)
    run.kill()
    run.communicate()
    with cloud.lock:
        cloud.zones, cloud.faults, cloud.by_request_id, cloud.calls = {}, {}, {}, []
    assert lab.run("--resume")["t"]["attempts"] == 1
    assert {zone for zone, _ in creations(cloud)} == {"second-b"}


@KINDS
def test_machines_delete_themselves_once_their_owner_is_gone(lab, bed, cloud, kind):
    lab.test(kind | {"owner_timeout": "6s"}, run="echo up; sleep 600")
    run = lab.start_until_up()
    (resource,) = cloud.resources
    folder = bed.run_startup_script(resource, lab.path / "tools")
    time.sleep(8)
    assert resource.state in ("ACTIVE", "RUNNING")
    run.kill()
    run.communicate()
    wait_until(lambda: resource.state in ("DELETING", "DEPROVISIONING"))
    assert not (lab.path / "tools/off").exists()
    shutil.rmtree(folder)
    cloud.reset()


def test_a_vm_that_may_not_delete_itself_says_so_and_turns_itself_off(lab, bed, cloud):
    cloud.denied_to_machines = {"compute.instances.delete", "instances.delete"}
    lab.test({"owner_timeout": "2s"}, run=f"echo up; {lab.gate}")
    run = lab.start_until_up()
    folder = bed.run_startup_script(cloud.resources[0], lab.path / "tools")
    wait_until((folder / "lacks").exists)
    for _ in range(3):
        (folder / "heard").unlink(missing_ok=True)
        wait_until((folder / "heard").exists)
    lab.open_gate()
    assert "lacks compute.instances.delete" in job_of(run)["warnings"][0]
    wait_until((lab.path / "tools/off").exists)
    shutil.rmtree(folder)


def test_a_queued_resource_lapses_unless_its_owner_asks_again(lab, cloud):
    cloud.zones = {ZONE: "quota", "second-b": "queue"}
    lab.test(TPU | {"owner_timeout": "3s", "fallback_zones": ["second-b"]})
    run = lab.start("run", "--json")
    wait_until(lambda: len(creations(cloud)) > 2)
    wanted = "second-b: the queued resource is WAITING_FOR_RESOURCES; asked for again"
    wait_until(lambda: wanted in lab.call("status").stdout)
    assert f"before, {ZONE}: Quota" in lab.json("status")["jobs"][0]["reason"]
    cloud.zones = {}
    job = job_of(run)
    assert (job["attempts"], job["reason"]) == (1, None)


def test_a_cancelled_workflow_leaves_nothing(lab, cloud):
    """As GitHub's runner does it: SIGINT and SIGTERM to the step's bash alone, then the steps that always run."""
    steps = yaml.safe_load((ROOT / "examples/github-actions/shakedown.yml").read_text())["jobs"]["suite"]["steps"]
    env = os.environ | {
        "HOME": str(lab.path),
        "GITHUB_REPOSITORY": "r",
        "PATH": f"{BINARY.parent}:{os.environ['PATH']}",
    }

    def start(condition):
        (step,) = (step for step in steps if step.get("if") == condition)
        return subprocess.Popen(
            [*lab.prefix, "bash", "-e", lab.write("step.sh", step["run"] + "\n")], cwd=lab.path, env=env
        )

    def deletions():
        return sum(name == "queuedResources.delete" for name, _, _ in cloud.calls)

    assert start("always()").wait() == 0
    cloud.zones = {ZONE: "slow"}
    lab.test(TPU)
    step = start("github.event_name == 'push'")
    wait_until(lambda: [resource.state for resource in cloud.resources] == ["PROVISIONING"])
    assert start("always()").wait() == 0 and deletions() == 0, "it cancelled another workflow's run"
    step.send_signal(signal.SIGINT)
    wait_until(deletions)
    wait_until(lambda: step.terminate() or step.poll() is not None)
    assert len(cloud.resources) == 1
    cloud.zones = {}
    assert start("always()").wait() == 0


def test_cancelling_waits_until_a_tpu_can_be_deleted(lab, cloud):
    cloud.zones = {ZONE: "slow"}
    lab.test(TPU)
    run = lab.start("run", "--json")
    wait_until(lambda: [resource.state for resource in cloud.resources] == ["PROVISIONING"])
    cancel = lab.start("cancel")
    wait_until(lambda: sum(name == "queuedResources.delete" for name, _, _ in cloud.calls) > 1)
    cloud.zones = {}
    cancel.communicate()
    assert job_of(run, 3)["verdict"] == "cancelled"


def test_one_list_serves_all_jobs(lab, cloud):
    cloud.zones, cloud.page_size = {ZONE: "queue"}, 500
    lab.test(TPU | {"capacity": None}, matrix={"n": list(range(20))})
    run = lab.start("run")
    wait_until(lambda: [resource.state for resource in cloud.resources] == ["WAITING_FOR_RESOURCES"] * 20)
    before, since = len(cloud.calls), time.monotonic()
    wait_until(lambda: len(cloud.calls) >= before + 8)
    # Two calls a round, and rounds at least 0.2 s apart: a slow machine only adds to this.
    assert time.monotonic() - since > 0.4
    assert {name for name, _, _ in cloud.calls[before:]} <= {"nodes.list", "queuedResources.list", "operations.get"}
    lab.call("cancel")
    run.communicate()


def test_a_missing_right_or_accelerator_creates_nothing(lab, cloud):
    def refused(complaint):
        assert complaint in lab.call("run", status=2).stderr
        assert complaint in " ".join(lab.call("doctor", status=1).stdout.split())
        assert creations(cloud) == [] and not (lab.path / ".shakedown").exists()
        cloud.reset()

    lab.test(TPU | {"fallback_zones": ["second-b"]})
    cloud.denied = {"tpu.nodes.delete"}
    refused("lacks tpu.nodes.delete")
    cloud.zones = {"second-b": "unoffered"}
    refused("v5p-8 in second-b")
    cloud.token = "another"
    refused("invalid authentication")
    cloud.turned_off = {"tpu"}
    refused("has not been used in project")
    cloud.turned_off = {"cloudresourcemanager"}
    assert lab.json("doctor")["ok"]


def test_the_login_comes_from_a_file_or_gcloud(lab, cloud):
    # PATH has only these, so no gcloud but the test's own can be found.
    tools = lab.path / "tools"
    tools.mkdir()
    for tool in ("ssh", "ssh-keygen", "git", "tar", "gzip"):
        (tools / tool).symlink_to(shutil.which(tool))
    lab.prefix = [*lab.prefix, "env", "-u", "CLOUDSDK_AUTH_ACCESS_TOKEN", f"PATH={tools}"]
    lab.test()
    assert "gcloud is not on PATH" in lab.call("run", status=2).stderr
    file = lab.write("token", f"\ufeff{cloud.token}\r\n")
    assert lab.json("doctor", env={"CLOUDSDK_AUTH_ACCESS_TOKEN_FILE": str(file)})["ok"]
    lab.write("tools/gcloud", "#!/bin/sh\necho 'no active account' >&2; exit 1").chmod(0o755)
    assert "no active account" in lab.call("run", status=2).stderr
    expired_first = f"[ -e {tools}/asked ] && echo {cloud.token} || echo expired; echo >> {tools}/asked"
    lab.write("tools/gcloud", f"#!/bin/sh\n{expired_first}")
    assert lab.json("doctor")["ok"] and (tools / "asked").read_text() == "\n\n"
    (tools / "ssh-keygen").unlink()
    assert "needs ssh-keygen" in lab.call("run", status=2).stderr


def test_a_new_machine_gets_uv_from_pip(lab):
    with zipfile.ZipFile(make_wheel(lab.path / "for-pip", "uv", "1.0"), "a") as wheel:
        program = zipfile.ZipInfo("uv-1.0.data/scripts/uv")
        program.external_attr = 0o100755 << 16
        wheel.writestr(program, f'#!/bin/sh\ntouch {lab.path}/used; exec {ROOT}/build/tools/bin/uv "$@"')
    make_wheel(lab.path / "wheels", "lib", "1.0")
    pip = f"PIP_NO_INDEX=1 PIP_FIND_LINKS={lab.path}/for-pip"
    host_init = f"export PATH=/usr/bin:/bin UV_OFFLINE=1 {pip}"
    stacks = {"small": {"python": "3.11", "pip": ["--no-index", "-f wheels", "lib"]}}
    lab.test({"host_init": host_init}, stacks, stack="small", run="python -c 'import lib'")
    lab.run()
    assert (lab.path / "used").exists()


def test_what_could_not_be_deleted_is_named_and_left_to_gc(lab, cloud):
    cloud.denied = {"instances.delete"}
    lab.test()
    assert "could not be deleted" in lab.call("run").stderr and len(cloud.resources) == 1
    cloud.denied = set()
    assert len(lab.gc()) == 1
    assert [resource.state for resource in cloud.resources] == ["DEPROVISIONING"]
    cloud.reset()


def test_the_shared_folder_can_be_in_a_bucket(lab):
    lab.check_bucket("gs")


def test_gc_deletes_only_its_own_that_has_expired(lab, cloud):
    lab.test({"fallback_zones": ["second-b"]})
    owner = lab.write(".shakedown/owner", "0123456789abcdef").read_text()
    labels = {
        "foreign": {"shakedown-owner": "someone", "shakedown-expires": "1"},
        "unlabelled": {},
        "fresh": {"shakedown-owner": owner, "shakedown-expires": str(int(time.time()) + 3600)},
        "expired": {"shakedown-owner": owner, "shakedown-expires": "1"},
        "undated": {"shakedown-owner": owner},
    }
    for name, theirs in labels.items():
        cloud.resources.append(Resource(True, PROJECT, ZONE, name, "SUSPENDED", theirs))
        cloud.resources.append(Resource(False, PROJECT, "second-b", f"{name}-0", "RUNNING", theirs))
    expected = [f"queued resource expired in {ZONE}", "VM expired-0 in second-b"]
    assert lab.gc("--dry-run") == expected and lab.gc() == expected
    cloud.turned_off = {"tpu"}
    assert lab.gc() == []
    cloud.turned_off = set()
    assert lab.gc() == []
    assert len(cloud.resources) == 8 and not any("expired" in resource.name for resource in cloud.resources)
    cloud.turned_off = {"tpu", "compute"}
    assert "was not swept" in lab.call("gc", env={"SHAKEDOWN_CACHE": str(lab.path / "cache")}, status=3).stderr
    cloud.reset()
