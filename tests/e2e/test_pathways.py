"""`launcher: pathways` and roles under the real JobSet and Kueue. The servers are stand-ins with no /bin/sh."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml
from beds.kubernetes import Bed
from support import ROOT, Project, job_of, step_lines, wait_until

pytestmark = pytest.mark.xdist_group("kubernetes")

SERVER = "10.77.0.1:5000/server:test"
HEAD, WORKER_0, WORKER_1, PROXY, MANAGER, SIDECAR_0 = range(6)
CLIENT = """
tell() { until (echo "$3" >"/dev/tcp/$1/$2") 2>/dev/null; do sleep 0.2; done; }
proxy() { tell "$PATHWAYS_HEAD" 29000 "$1"; }
worker() { tell "${PATHWAYS_HEAD/pathways-head-0/worker-$1}" 29005 "$2"; }
gate() { echo up; until rm /tmp/go 2>/dev/null; do sleep 0.2; done; }
"""


class TpuBed(Bed):
    """n1 is for heads. n2 and n3 only claim to have TPUs."""

    def restart(self):
        subprocess.run(
            [ROOT / "tests/testbeds" / self.script, "up", self.folder], check=True, env=os.environ | {"NODES": "3"}
        )
        self.kubectl("label", "node", "n1", "cloud.google.com/gke-nodepool=cpu-np")
        for node in ("n2", "n3"):
            labels = ["cloud.google.com/gke-tpu-accelerator=tpu-v6e-slice", "cloud.google.com/gke-tpu-topology=2x2"]
            self.kubectl("label", "node", node, *labels)
            chips = json.dumps({"status": {"capacity": {"google.com/tpu": 4}}})
            self.kubectl("patch", "node", node, "--subresource=status", "-p", chips)
        additions = {
            "coveredResources/-": "google.com/tpu",
            "flavors/0/resources/-": {"name": "google.com/tpu", "nominalQuota": 8},
        }
        patch = [{"op": "add", "path": f"/spec/resourceGroups/0/{at}", "value": it} for at, it in additions.items()]
        self.kubectl("patch", "clusterqueue", "main", "--type=json", "-p", json.dumps(patch))
        self.push_server("1")

    def push_server(self, version):
        """Returns its digest."""
        container = self.on("cp", "buildah", "from", "scratch").strip()
        self.on("cp", "buildah", "copy", container, "/bin/busybox", ROOT / "tests/e2e/pathways_stand_in.sh", "/")
        entry = json.dumps(["/busybox", "sh", "/pathways_stand_in.sh"])
        self.on("cp", "buildah", "config", "--entrypoint", entry, "--label", f"version={version}", container)
        self.on("cp", "buildah", "commit", "--rm", container, "stand-in")
        self.on("cp", "buildah", "push", "--digestfile", self.folder / "digest", "stand-in", SERVER)
        self.on("cp", "buildah", "rmi", "stand-in")
        return (self.folder / "digest").read_text()

    def pod_named(self, part):
        (pod,) = [pod for pod in self.pods() if part in pod["metadata"]["name"]]
        return pod["metadata"]["name"]

    def open_gate(self, pod="pathways-head"):
        """The job may end at once, and take the command with it."""
        self.kubectl("exec", self.pod_named(pod), "-c", "main", "--", "touch", "/tmp/go", check=False)


@pytest.fixture(scope="module")
def bed():
    with TpuBed().running() as running:
        yield running


@pytest.fixture
def cluster(tmp_path, bed):
    project = Project(tmp_path, bed.prefix())
    yield project
    project.call("cancel", status=None)
    wait_until(lambda: not bed.leftovers(), 120)


def write_suite(project, run="true", images=None, pathways=None, target=None, **test):
    small = {"resources": {"cpu": "100m", "memory": "1Gi"}}
    test = {
        "stack": "s",
        "target": "c",
        "launcher": "pathways",
        "accelerator": "v6e-4",
        "slices": 2,
        "pathways": {"scratch": "gs://bucket/tmp", "proxy": small, "manager": small} | (pathways or {}),
        "timeout": "5m",
        "retries": 0,
        "strict": True,
        "run": CLIENT + run,
    } | test
    stack = {"image": Bed.image, "pathways": {"server": SERVER, "proxy": SERVER} | (images or {})}
    target = target or {"backend": "kubernetes", "queue": "main"}
    test = {key: value for key, value in test.items() if value is not None}
    project.suite(yaml.safe_dump({"stacks": {"s": stack}, "targets": {"c": target}, "tests": {"t": test}}))


def log_of(job, host):
    """A server's, without its time stamps."""
    lines = Path(job["folder"], f"attempt-1/host-{host}.log").read_text().splitlines()
    return [line.partition(" ")[2] for line in lines]


def wait_for_lines(project, host, text, count=1):
    """In the first job's log, where the kubelet's lines may come many seconds late."""
    log = project.path / f".shakedown/runs/1/1/attempt-1/host-{host}.log"
    wait_until(lambda: log.exists() and log.read_text().count(text) >= count, 120)


def blamed(job):
    return job["failure"]["role"], job["failure"]["host"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"target": {"backend": "local"}}, "needs a Kubernetes cluster"),
        ({"target": {"backend": "kubernetes", "jobset": False}}, "needs JobSet"),
        ({"accelerator": "h100-80gb-8"}, "needs a TPU"),
        ({"stack": None}, "its servers' images"),
        ({"images": {"proxy": None}}, "{server: IMAGE, proxy: IMAGE}"),
        ({"pathways": {"scratch": "/tmp"}}, "a gs:// URL"),
        ({"pathways": {"elastic_slices": 3}}, "only 2"),
        ({"pathways": {"worker": {"args": "--a --b"}}}, "give a list"),
        ({"pathways": {"sidecar": {"env": {"A": "b"}}}}, 'the stack has no "sidecar"'),
        ({"processes": 2}, "one process"),
        (
            {"target": {"backend": "kubernetes", "role_patches": {"head": {"spec": {"initContainers": None}}}}},
            "pathways-proxy",
        ),
    ],
)
def test_what_pathways_cannot_run_is_refused(project, change, words):
    write_suite(project, **change)
    assert words in project.call("plan", "--manifest", status=2).stderr


def test_a_job_passes_with_its_servers_logs_and_their_images_are_locked(cluster, bed):
    script = f"""
        [ $JAX_PLATFORMS = proxy ] && [ $JAX_BACKEND_TARGET = grpc://$PATHWAYS_HEAD:29000 ]
        worker 0 'echo at work'; worker 1 'printf "no newline"'; proxy 'echo asked'; gate; {step_lines(3)}
    """
    write_suite(cluster, script, {"sidecar": SERVER}, {"worker": {"args": ["--odd=$(PATHWAYS_HEAD)"]}}, steps=3)
    first = bed.push_server("1")
    run = cluster.start_until_up()
    for lines in ((WORKER_0, "at work"), (PROXY, "asked"), (MANAGER, "joined by", 3), (SIDECAR_0, "started")):
        wait_for_lines(cluster, *lines)
    bed.open_gate()
    job = job_of(run)
    assert [role["name"] for role in job["roles"]] == ["head", "worker", "proxy", "manager", "sidecar"]
    assert (job["doubts"], job["warnings"]) == ([], [])
    assert log_of(job, WORKER_0)[0].endswith("--odd=$(PATHWAYS_HEAD)") and log_of(job, WORKER_0)[-1] == "at work"
    assert log_of(job, PROXY)[-1] == "asked" and log_of(job, SIDECAR_0) == ["started with "]
    assert "--instance_count=2 --instance_type=tpuv6e:2x2" in log_of(job, MANAGER)[0]
    assert {"joined by 0", "joined by 1", "joined by proxy"} == set(log_of(job, MANAGER)[1:])
    assert cluster.json("stack", "show", "s")["pathways"]["proxy"] == f"{SERVER}@{first}"

    lock = job["ran_on"]["lock"]
    second = bed.push_server("2")
    wait_until(lambda: not bed.leftovers(), 120)
    write_suite(cluster, "gate; false", {"sidecar": SERVER})
    run = cluster.start_until_up()
    assert [pod["spec"]["initContainers"][0]["image"].endswith(second) for pod in bed.pods()] == [True] * 3
    bed.open_gate()
    job = job_of(run, 1)
    assert blamed(job) == ("head", HEAD)
    moved = {"name": "pathways.server", "before": f"{SERVER}@{first}", "after": f"{SERVER}@{second}"}
    for changes in (job["changed"], cluster.json("stack", "diff", lock, job["ran_on"]["lock"], status=1)["changed"]):
        assert moved in [{key: change[key] for key in moved} for change in changes]


@pytest.mark.parametrize(
    ("script", "culprit"),
    [
        ("proxy 'echo last words; exit 3'; sleep 1; echo 'RuntimeError: the proxy went away'; false", ("proxy", PROXY)),
        ("worker 1 'echo last words; exit 0'; sleep 600", ("worker", WORKER_1)),
    ],
    ids=["the head notices first", "the head hangs"],
)
def test_a_server_that_ends_early_is_blamed(cluster, script, culprit):
    write_suite(cluster, script)
    job = cluster.run(status=1)["t"]
    assert blamed(job) == culprit and "last words" in log_of(job, culprit[1])


def test_a_server_that_cannot_start_is_blamed(cluster):
    # The head must last: on a busy machine the kubelet reports the worker as running for a moment, and the job starts.
    write_suite(cluster, "sleep 600", pathways={"worker": {"args": ["--unknown"]}}, slices=1)
    job = cluster.run(status=1)["t"]
    assert blamed(job) == ("worker", WORKER_0) and job["failure"]["cause"] == "bad-config"
    assert "ERROR: Unknown command line flag 'unknown'" in log_of(job, WORKER_0)


def test_an_evicted_worker_is_the_clusters_fault(cluster, bed):
    write_suite(cluster, "gate")
    run = cluster.start_until_up()
    with bed.preempting("n3"):
        job = job_of(run, 3)
    assert job["failure"]["cause"] == "preempted" and job["attempt_log"][0]["machines"][job["failure"]["host"]] == "n3"


def test_a_later_owner_reads_on_and_sees_what_it_missed(cluster, bed):
    write_suite(cluster, "proxy 'echo before'; gate; proxy 'echo after'; worker 0 'echo last words; exit 1'; sleep 8")
    run = cluster.start_until_up()
    wait_for_lines(cluster, PROXY, "before")
    run.kill()
    run.communicate()
    bed.open_gate()
    result = [
        "exec",
        bed.pod_named("pathways-head"),
        "-c",
        "main",
        "--",
        "cat",
        "/shakedown/attempt/host-0.result.json",
    ]
    assert json.loads(wait_until(lambda: bed.kubectl(*result, check=False)))["status"] == 0
    job = cluster.run("--resume", status=1)["t"]
    assert blamed(job) == ("worker", WORKER_0) and "last words" in log_of(job, WORKER_0)
    assert [line for line in log_of(job, PROXY) if line in ("before", "after")] == ["before", "after"]


def test_elastic_workers_may_restart_but_not_for_ever(cluster, bed):
    crash = 'echo "F1231 07:00:00.000000 1 worker.cc:9] Check failed: link is up"; exit 134'
    script = f"worker 0 '{crash}'; gate; worker 0 'echo back'; worker 1 'echo back'; gate"
    write_suite(cluster, script, pathways={"elastic_slices": 1})
    run = cluster.start_until_up()
    wait_for_lines(cluster, WORKER_0, "started with", 2)
    wait_for_lines(cluster, WORKER_1, "started with")
    bed.kubectl("delete", "pod", bed.pod_named("worker-1"))
    bed.open_gate()
    for host in (WORKER_0, WORKER_1):
        wait_for_lines(cluster, host, " back\n")
    bed.open_gate()
    job = job_of(run, 0)
    assert job["warnings"] == ["2 restarts, which the test allows: host 1, role worker; host 2, role worker"]
    for host in (WORKER_0, WORKER_1):
        assert sum(line.startswith("started") for line in log_of(job, host)) == 2 and log_of(job, host)[-1] == "back"
    assert "--num_elastic_slices=1" in log_of(job, PROXY)[0]

    wait_until(lambda: not bed.leftovers(), 120)
    write_suite(cluster, f"worker 0 '{crash}'; sleep 600", pathways={"elastic_slices": 1, "restarts": 1})
    job = cluster.run(status=1)["t"]
    assert blamed(job) == ("worker", WORKER_0) and "status 134" in json.dumps(job["failure"]["evidence"])


def test_an_interrupted_worker_is_replaced_while_the_head_goes_on(cluster, bed):
    wait_for_its_end = (
        'while (: >"/dev/tcp/${PATHWAYS_HEAD/pathways-head-0/worker-1}/29005") 2>/dev/null; do sleep 0.1; done'
    )
    script = (
        f"worker 1 :; {step_lines(4)}; {wait_for_its_end}; worker 1 'echo rejoined'; gate; {step_lines(8, first=3)}"
    )
    write_suite(
        cluster,
        script,
        pathways={"elastic_slices": 1},
        interrupt={"role": "worker", "host": 1, "at_step": 4, "how": "evict"},
        recovery="in-place",
        steps=8,
        expect_log=[{"pattern": "rejoined", "role": "worker"}],
    )
    run = cluster.start("run", "--json")
    wait_for_lines(cluster, HEAD, "completed step", 4)
    wait_for_lines(cluster, WORKER_1, "rejoined")
    bed.open_gate()
    job = job_of(run)
    assert job["attempts"] == 1 and [(it["host"], it["landed"]) for it in job["interruptions"]] == [(WORKER_1, True)]


def test_a_comparison_has_the_proxys_dumps(cluster):
    # The second port opens once the dump is written.
    compiles = "proxy 'compile %s; nc -l -p 29100 -e /busybox true'; tell $PATHWAYS_HEAD 29100"
    write_suite(cluster, compiles % "add", slices=1)
    cluster.git("init")
    cluster.git("add", "shakedown.yaml")
    cluster.git("commit", "-m", "one")
    write_suite(cluster, compiles % "multiply", slices=1)
    job = cluster.run("--against", "HEAD", status=1)["t"]
    assert job["diff"]["hlo"]["verdict"] == "different" and "compile add" in job["changed"][0]["before"]


def write_roles(project, target, **roles):
    target = {"backend": "kubernetes", "image": "localhost/busybox:test", "queue": "main"} | target
    test = {"target": "c", "timeout": "5m", "retries": 0, "roles": roles}
    stacks = {"own": {"image": Bed.image}}
    project.suite(yaml.safe_dump({"stacks": stacks, "targets": {"c": target}, "tests": {"t": test}}, sort_keys=False))


def test_roles_are_one_jobset_that_is_admitted_as_a_whole(cluster, bed):
    server = {"run": 'httpd -f -p "$SHAKEDOWN_PORT" -h /etc', "service": True, "ready": {"http": "/hosts"}}
    server |= {"stack": "own", "accelerator": "v6e-4", "resources": {"cpu": "500m"}}
    client = {"run": CLIENT + 'wget -qO- "http://$SHAKEDOWN_ROLE_SERVER/hosts"; gate', "hosts": 2}
    patches = {"server": {"spec": {"containers": [{"securityContext": None}]}}, "client": {"spec": {"nodeName": "n1"}}}
    write_roles(cluster, {"role_patches": patches}, client=client | {"resources": {"cpu": "200m"}}, server=server)
    run = cluster.start_until_up(hosts=2)
    (workload,) = bed.objects("workloads")
    shapes = [
        (it["name"], it["count"], it["template"]["spec"]["containers"][0]["image"].partition("@")[0])
        for it in workload["spec"]["podSets"]
    ]
    assert shapes == [("client", 2, "localhost/busybox:test"), ("server", 1, "10.77.0.1:5000/busybox")]
    for pod in ("client-0-0", "client-0-1"):
        bed.open_gate(pod)
    machines = job_of(run, 0)["attempt_log"][0]["machines"]
    assert machines[:2] == ["n1", "n1"] and machines[2] in ("n2", "n3")

    # Either role would fit the queue's one core.
    wait_until(lambda: not bed.leftovers(), 120)
    write_roles(cluster, {"role_patches": patches}, client=client | {"resources": {"cpu": "300m"}}, server=server)
    cluster.start("run")
    wait_until(lambda: "insufficient quota for cpu" in cluster.call("status", status=None).stdout)
    assert bed.pods() == []


def test_a_log_of_the_nodes_own_pods_is_collected_or_missed(cluster, bed):
    bed.kubectl("create", "namespace", "drivers")
    script = "echo old; while sleep 1; do echo backed up on $0; done"
    for node in ("n2", "n3"):
        container = {"name": "c", "image": "localhost/busybox:test", "command": ["sh", "-c", script, node]}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": f"driver-{node}"}}
        pod["spec"] = {"nodeName": node, "containers": [container]}
        wait_until(lambda it=pod: bed.kubectl("create", "-n", "drivers", "-f", "-", input=json.dumps(it), check=False))
        wait_until(
            lambda it=node: bed.kubectl("logs", "-n", "drivers", f"driver-{it}", check=False).count("backed") > 1
        )
    logs = {"node_logs": {"replicator": {"namespace": "drivers", "pods": "driver-"}}}
    write_roles(cluster, logs | {"node_selector": {"kubernetes.io/hostname": "n2"}}, only={"run": "sleep 6"})
    log = Path(cluster.run()["t"]["folder"], "attempt-1/host-0/replicator.log")
    assert set(log.read_text().splitlines()) == {"backed up on n2"}
    write_roles(cluster, logs | {"node_selector": {"kubernetes.io/hostname": "n1"}}, only={"run": "true"})
    assert "`node_logs`" in cluster.run(status=1)["t"]["failure"]["hint"]
