"""What only the Kubernetes back end does, against a real cluster with JobSet and Kueue."""

import base64
import json
import os
import shutil
import signal
import time
from pathlib import Path

import buckets
import pytest
import yaml
from beds.kubernetes import Bed, documented_rules, from_machine
from support import ROOT, Project, job_of, step_lines, wait_until
from wheels import make_wheel

pytestmark = pytest.mark.xdist_group("kubernetes")

CASES = ROOT / "tests/cases/clusters/shakedown.yaml"
BUSYBOX = {"backend": "kubernetes", "image": "localhost/busybox:test"}
FIRST_ATTEMPT_WAITS = "echo up; if [ $SHAKEDOWN_ATTEMPT = 1 ]; then sleep 600; fi"


@pytest.fixture(scope="module")
def bed():
    with Bed().running() as running:
        yield running


@pytest.fixture
def cluster(tmp_path, bed):
    project = Project(tmp_path, bed.prefix())
    yield project
    project.call("cancel", status=None)  # so that a test which failed leaves no job in the next one's way
    wait_until(lambda: not bed.leftovers(), 120)


def write_suite(project, target=None, stacks=None, **test):
    tests = {"t": {"target": "c", "run": "true", "timeout": "5m"} | test}
    project.suite(yaml.safe_dump({"stacks": stacks or {}, "targets": {"c": BUSYBOX | (target or {})}, "tests": tests}))


def pod_of(jobset):
    return jobset["spec"]["replicatedJobs"][0]["template"]["spec"]["template"]


def case_manifests(project):
    printed = project.call(
        "plan", CASES, "--manifest", "--home", project.path / "home", env={"PATH": "/nowhere"}, prefix=[]
    )
    names = [line[2:] for line in printed.stdout.splitlines() if line.startswith("# ")]
    return dict(zip(names, yaml.safe_load_all(printed.stdout), strict=True))


def test_the_manifests_ask_for_each_accelerator_and_need_no_kubectl(project):
    jobsets = case_manifests(project)
    (slices,) = jobsets["maxtext-multislice"]["spec"]["replicatedJobs"]
    assert (slices["replicas"], slices["template"]["spec"]["parallelism"]) == (4, 8)
    assert pod_of(jobsets["maxtext-multislice"])["spec"]["nodeSelector"] == {
        "cloud.google.com/gke-tpu-accelerator": "tpu-v6e-slice",
        "cloud.google.com/gke-tpu-topology": "4x8",
    }
    for test in ("maxtext", "axlearn"):
        for accelerator, sidecar, networks in (("h100-80gb-8", "tcpx", 5), ("h100-mega-80gb-8", "tcpxo", 9)):
            pod = pod_of(jobsets[f"{test}[target=gke,accelerator={accelerator}]"])
            assert [container["name"] for container in pod["spec"]["initContainers"]] == [f"{sidecar}-daemon"]
            assert len(json.loads(pod["metadata"]["annotations"]["networking.gke.io/interfaces"])) == networks
        efa = pod_of(jobsets[f"{test}[target=eks,accelerator=p5.48xlarge]"])["spec"]
        assert efa["containers"][0]["resources"]["limits"] == {"nvidia.com/gpu": 8, "vpc.amazonaws.com/efa": 32}
        assert efa["containers"][0]["env"][0] == {"name": "FI_EFA_USE_HUGE_PAGE", "value": "0"}
    write_suite(project)
    assert "kubectl: not on PATH" in project.call("run", status=2, env={"PATH": "/nowhere"}).stderr
    assert not (project.path / ".shakedown").exists()


def test_the_api_server_and_its_webhooks_accept_every_case(project, bed):
    def try_creating(*objects):
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        return bed.kubectl("create", "--dry-run=server", "-o", "name", "-f", "-", input=listed, check=False).split()

    jobsets = list(case_manifests(project).values())
    assert len(try_creating(*jobsets)) == len(jobsets) == 7
    # A JobSet's schema says little of its pods, so those are shown by themselves.
    pods = [{"apiVersion": "v1", "kind": "Pod"} | pod_of(jobset) for jobset in jobsets]
    assert len(try_creating(*(pod | {"metadata": pod["metadata"] | {"name": "p"}} for pod in pods))) == 7
    # Only JobSet's webhook knows that this name leaves no room for the pods' endings.
    assert try_creating(jobsets[0] | {"metadata": {"name": "x" * 60}}) == []


def test_a_plain_job_gets_all_that_the_target_names(cluster, bed):
    (bed.folder / "claimed").mkdir(mode=0o777)
    (bed.folder / "claimed").chmod(0o777)
    room = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}
    bed.create("ServiceAccount", "trainer")
    bed.create("Secret", "hub", stringData={"token": "hf_s3cr3t"})
    bed.create("Secret", "all", stringData={"REGION": "north"})
    bed.create("Secret", "puller", type="kubernetes.io/dockerconfigjson", stringData={".dockerconfigjson": "{}"})
    bed.create("ConfigMap", "notes", data={"hello": "from a volume"})
    bed.create(
        "PersistentVolume", "disk", spec=room | {"capacity": {"storage": "1Gi"}} | from_machine(bed.folder / "claimed")
    )
    bed.create("PersistentVolumeClaim", "disk", spec=room | {"resources": {"requests": {"storage": "1Gi"}}})
    odd = "$(HOME) $$ 'x'\n\"y\""
    target = {
        "jobset": False,
        "queue": "main",
        "service_account": "trainer",
        "pull_secrets": ["puller"],
        "secrets": {"TOKEN": "hub/token"},
        "volumes": {"/notes": {"configMap": {"name": "notes"}}},
        "shared": "disk",
        "pod_patch": {
            "spec": {
                "securityContext": {"runAsUser": 1234},
                "containers": [{"envFrom": [{"secretRef": {"name": "all"}}]}],
            }
        },
        "patch": [{"op": "add", "path": "/metadata/labels/team", "value": "perf"}],
    }
    script = f"""
        echo "$SHAKEDOWN_HOST $(id -u) $(cat /notes/hello) $REGION $TOKEN ${{#TOKEN}}"; echo up
        tr '\\0' '|' < /proc/1/environ > "$SHAKEDOWN_OUTPUT/container"
        until [ -e "$SHAKEDOWN_SHARED/go" ]; do sleep 0.1; done
        if [ $SHAKEDOWN_HOST = 1 ]; then {step_lines(3)} > "$SHAKEDOWN_SHARED/train.log"; fi
    """
    write_suite(
        cluster, target, hosts=2, run=script, steps=3, env={"ODD": odd}, resources={"cpu": "100m", "memory": "1Gi"}
    )
    run = cluster.start_until_up()
    (job,) = bed.objects("jobs,jobsets")
    pod = job["spec"]["template"]["spec"]
    assert (job["kind"], job["spec"]["completionMode"], job["metadata"]["labels"]["team"]) == ("Job", "Indexed", "perf")
    assert (pod["serviceAccountName"], pod["imagePullSecrets"]) == ("trainer", [{"name": "puller"}])
    assert pod["containers"][0]["resources"] == {"requests": {"cpu": "100m"}, "limits": {"memory": str(2**30)}}
    (shared,) = bed.folder.glob("claimed/shakedown-*/1-1")
    (shared / "go").touch()
    folder = Path(job_of(run, 0)["folder"])
    assert "1 1234 from a volume north *** 9" in (folder / "attempt-1/host-1.log").read_text()
    assert f"ODD={odd}|" in (folder / "attempt-1/host-0/container").read_text()

    # `gc` sends a pod to the volume, and only for what the home has given up.
    (shared.parent / "9-9").mkdir()
    cache = {"SHAKEDOWN_CACHE": str(cluster.path / "cache")}
    assert cluster.json("gc", "--keep=1", env=cache)["resources"] == [] and shared.exists()
    assert len(cluster.json("gc", env=cache)["resources"]) == 1
    assert [path.name for path in shared.parent.iterdir()] == ["9-9"]


def test_a_pip_stack_needs_only_python_in_the_image(cluster, bed):
    make_wheel(cluster.path / "wheels", "tiny", "1.2")
    stacks = {"s": {"python": "3.11", "pip": ["tiny"], "indexes": ["wheels"]}}
    target = {key: bed.target()[key] for key in ("image", "volumes")}
    write_suite(cluster, target, stacks, stack="s", run="python -c 'import tiny'; ! command -v uv")
    cluster.call("stack", "build", prefix=[])
    cluster.run()
    assert cluster.json("status", "--job", 1)["ran_on"]["packages"]["tiny"] == "1.2"


def test_a_jax_model_server_and_its_client_run_on_their_own_stacks(cluster, bed):
    shutil.copytree(ROOT / "examples/serving", cluster.path, dirs_exist_ok=True)
    suite = yaml.safe_load((cluster.path / "shakedown.yaml").read_text())
    suite["targets"] = {"bed": bed.target()}
    suite["tests"]["serving"]["matrix"]["target"] = ["bed"]
    cluster.write("shakedown.yaml", yaml.safe_dump(suite, sort_keys=False))
    bed.provide_stacks(cluster)
    (job,) = cluster.run().values()
    assert job["metrics"]["successful_requests"]["value"] == 20
    assert cluster.call("logs", 1, "--role", "server").stdout.count("POST /generate") == 20


def test_tpu_slices_get_their_places(cluster, bed):
    """The nodes only claim to have TPUs."""
    bed.kubectl(
        "label",
        "nodes",
        "--all",
        "cloud.google.com/gke-tpu-accelerator=tpu-v6e-slice",
        "cloud.google.com/gke-tpu-topology=2x2",
    )
    for node in ("n1", "n2"):
        bed.kubectl(
            "patch", "node", node, "--subresource=status", "-p", '{"status": {"capacity": {"google.com/tpu": 4}}}'
        )
    unprivileged = {"pod_patch": {"spec": {"containers": [{"securityContext": None}]}}}
    script = """
        echo "$SHAKEDOWN_SLICE $MEGASCALE_SLICE_ID/$MEGASCALE_NUM_SLICES"
        until ping -c1 -W1 "$MEGASCALE_COORDINATOR_ADDRESS" 2>&1 | grep -qF "(${SHAKEDOWN_COORDINATOR%:*})"; do
          sleep 0.5
        done
    """
    write_suite(cluster, unprivileged, accelerator="v6e-4", slices=2, run="set +o pipefail" + script)
    folder = Path(cluster.run()["t"]["folder"], "attempt-1")
    assert [(folder / f"host-{host}.log").read_text() for host in (0, 1)] == ["0 0/2\n", "1 1/2\n"]
    write_suite(cluster, {"jobset": False}, accelerator="v6e-4", slices=2)
    assert "needs JobSet" in cluster.call("run", status=2).stderr

    # One slice of two hosts, in a node pool of its own, whose pods know each other by name.
    labels = ["cloud.google.com/gke-tpu-topology=2x4", "cloud.google.com/gke-nodepool=a"]
    bed.kubectl("label", "--overwrite", "nodes", "--all", *labels)
    by_name = 'until nslookup -type=a "$JOB.default.svc.cluster.local" | grep -qF 10.77.0.3; do sleep 0.5; done'
    job_name = {"name": "JOB", "valueFrom": {"fieldRef": {"fieldPath": "metadata.labels['shakedown/attempt']"}}}
    unprivileged["pod_patch"]["spec"]["containers"][0]["env"] = [job_name]
    for jobset in (True, False):
        wait_until(lambda: not bed.leftovers(), 120)
        write_suite(cluster, unprivileged | {"jobset": jobset}, accelerator="v6e-8", run=by_name)
        assert sorted(cluster.run()["t"]["attempt_log"][0]["machines"]) == ["n1", "n2"]


def test_each_failure_to_start_has_its_cause(cluster):
    targets = {
        "unschedulable": {"node_selector": {"pool": "none"}},
        "over-quota": {
            "queue": "main",
            "pod_patch": {"spec": {"containers": [{"resources": {"requests": {"cpu": 2}}}]}},
        },
        "unpulled": {"image": "10.77.0.1:5000/missing:test"},
        "no-shell": {"image": "localhost/machine:test"},
    }
    test = {
        "matrix": {"target": list(targets)},
        "run": "true",
        "retries": 0,
        "overrides": [{"when": {"target": name}, "queue_timeout": "20s"} for name in ("unschedulable", "over-quota")],
    }
    cluster.suite(
        yaml.safe_dump({"targets": {name: BUSYBOX | keys for name, keys in targets.items()}, "tests": {"t": test}})
    )
    failures = {job["matrix"]["target"]: job["failure"] for job in cluster.run(status=1).values()}
    for target, cause, words in (
        ("unschedulable", "capacity", "didn't match Pod's node affinity/selector"),
        ("over-quota", "capacity", "insufficient quota for cpu"),
        ("unpulled", "image-pull", "missing:test"),
        ("no-shell", "bad-config", "/bin/sh"),
    ):
        assert failures[target]["cause"] == cause and words in failures[target]["evidence"][0]["text"], failures[target]


@pytest.mark.parametrize("by", ["Kueue", "the scheduler"])
def test_a_higher_priority_preempts_the_job_which_is_retried(cluster, bed, tmp_path_factory, by):
    if by == "Kueue":
        low, high, cpu, words = {"queue": "main"}, {"queue_priority": "urgent"}, 1, "reempted"
    else:
        bed.create("PriorityClass", "high", api="scheduling.k8s.io/v1", value=1000)
        low, high = {"node_selector": {"kubernetes.io/hostname": "n1"}}, {"priority": "high"}
        cpu, words = int(bed.objects("nodes")[0]["status"]["allocatable"]["cpu"]), "PreemptionByScheduler"
    write_suite(cluster, low, run=FIRST_ATTEMPT_WAITS, resources={"cpu": cpu})
    run = cluster.start_until_up()
    rival = Project(tmp_path_factory.mktemp("rival"), bed.prefix())
    write_suite(rival, low | high, resources={"cpu": cpu})
    rival.run()
    first, second = (attempt["failure"] for attempt in job_of(run, 0)["attempt_log"])
    assert (first["cause"], second) == ("preempted", None) and words in first["evidence"][0]["text"]


def test_a_pod_killed_for_memory_is_not_retried_and_keeps_its_log(cluster, bed):
    write_suite(cluster, run="echo up; sleep 600")
    run = cluster.start_until_up()
    bed.kill_container(*bed.pods(), for_memory=True)
    job = job_of(run, 1)
    assert (job["attempts"], job["failure"]["cause"]) == (1, "host-oom")
    assert Path(job["folder"], "attempt-1/host-0.log").read_text() == "up\n"


def test_a_retry_avoids_the_blamed_node(cluster, bed):
    prefers_n1 = {
        "weight": 100,
        "preference": {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n1"]}]},
    }
    affinity = {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [prefers_n1]}}
    write_suite(cluster, {"pod_patch": {"spec": {"affinity": affinity}}}, run=FIRST_ATTEMPT_WAITS)
    run = cluster.start_until_up()
    bed.kill_container(*bed.pods())
    first, second = job_of(run, 0)["attempt_log"]
    assert (first["failure"]["cause"], first["machines"], second["machines"]) == ("node-lost", ["n1"], ["n2"])


@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_files_come_back_through_a_bucket_when_the_pod_is_gone(cluster, bed, scheme):
    with buckets.serving(bed, scheme) as variables:
        bed.create("Secret", scheme, stringData=variables | {"PATH": "/opt:/usr/bin"})
        target = bed.target() | {"shared": f"{scheme}://bucket/a folder", "keep": "5s", "secrets": [scheme]}
        target["volumes"]["/opt/rclone"] = from_machine(buckets.PROGRAMS / "rclone")
        remote = {"s3": ":s3,env_auth", "gs": ":gcs,bucket_policy_only,no_check_bucket"}[scheme]
        script = f"""
            echo up; until [ -e /data/{scheme} ]; do sleep 0.1; done; echo later
            {step_lines(3)} > train.log
            export RCLONE_S3_ENDPOINT=$AWS_ENDPOINT_URL
            rclone -q copy train.log "{remote}:${{SHAKEDOWN_SHARED#*://}}"
            echo kept > "$SHAKEDOWN_OUTPUT/it's here"
        """
        write_suite(cluster, target, run=script, steps=3, retries=0)
        run = cluster.start_until_up(env=variables)
        run.kill()
        run.communicate()
        (bed.folder / "shared" / scheme).touch()
        bed.kubectl("wait", "--for=condition=Completed", "--timeout=3m", "jobsets", "--all")
        bed.kubectl("delete", "--cascade=foreground", "jobsets", "--all")
        folder = Path(cluster.run("--resume", env=variables)["t"]["folder"], "attempt-1")
        assert [(folder / name).read_text() for name in ("host-0.log", "host-0/it's here")] == ["up\nlater\n", "kept\n"]
        variables |= {"SHAKEDOWN_CACHE": str(cluster.path / "cache")}
        assert len(cluster.json("gc", env=variables)["resources"]) == 1
        assert not any(path.is_file() for path in (bed.folder / scheme / "bucket").rglob("*"))


def test_output_that_cannot_be_read_is_no_pass_even_after_a_resume(cluster, bed):
    script = """
        if [ $SHAKEDOWN_HOST = 1 ]; then umask 777; echo >"$SHAKEDOWN_OUTPUT/locked"; exit; fi
        echo up; until [ -e /tmp/go ]; do sleep 0.1; done
    """
    write_suite(
        cluster, {"pod_patch": {"spec": {"securityContext": {"runAsUser": 1234}}}}, hosts=2, run=script, retries=0
    )
    run = cluster.start_until_up()
    wait_until((cluster.path / ".shakedown/runs/1/1/attempt-1/host-1.result.json").exists)
    run.kill()
    run.communicate()
    for pod in bed.pods():
        bed.kubectl(
            "exec", pod["metadata"]["name"], "--", "sh", "-c", "rm -f /shakedown/attempt/*/locked; touch /tmp/go"
        )
    assert cluster.run("--resume", status=3)["t"]["failure"]["cause"] == "storage"


def test_what_is_missing_is_named_before_anything_is_created(cluster, bed):
    missing = {"queue": "nq", "priority": "np", "service_account": "na", "secrets": ["ns"], "volumes": {"/v": "nv"}}
    write_suite(cluster, missing)
    wrong = [check["subject"] for check in cluster.json("doctor", status=1)["checks"] if not check["ok"]]
    assert {"queue nq", "priority np", "service account na", "secret ns", "volume claim nv"} <= set(wrong)
    for target, words in (
        (missing, "queue nq: not found"),
        ({"context": "elsewhere"}, "elsewhere"),
        ({"pod_patch": {"spec": {"hostNetwrk": True}}}, "hostNetwrk"),
        ({"patch": {"metadata": {"name": "mine"}}}, "a patch must leave the name"),
        ({"kubeconfig": bed.login("visitor", [])}, "you may not list pods"),
    ):
        write_suite(cluster, target)
        assert words in cluster.call("run", status=2).stderr
    assert not (cluster.path / ".shakedown/runs").exists()


def test_the_documented_role_is_enough(cluster, bed):
    write_suite(cluster, {"kubeconfig": bed.login("member", documented_rules()), "queue": "main"})
    assert cluster.run()["t"]["verdict"] == "passed"


def test_pods_end_without_the_clusters_garbage_collector(cluster, bed):
    write_suite(cluster, run=FIRST_ATTEMPT_WAITS)
    run = cluster.start_until_up()
    os.kill(bed.pid_of("controller-manager"), signal.SIGSTOP)
    try:
        cluster.call("cancel")
        job_of(run, 3)
        wait_until(lambda: all(pod["status"]["phase"] != "Running" for pod in bed.objects("pods")))
    finally:
        os.kill(bed.pid_of("controller-manager"), signal.SIGCONT)


def test_gc_deletes_only_its_own_expired_jobs(cluster, bed):
    write_suite(cluster)
    (cluster.path / ".shakedown").mkdir()
    jobset = yaml.safe_load(cluster.call("plan", "--manifest").stdout)
    labels = jobset["metadata"]["labels"]
    assert int(labels["shakedown/expires"]) > time.time()
    expired = labels | {"shakedown/expires": "1"}
    for name, its in {"expired": expired, "fresh": labels, "foreign": expired | {"shakedown/owner": "someone"}}.items():
        bed.create("JobSet", name, api=jobset["apiVersion"], labels=its, spec=jobset["spec"] | {"suspend": True})
    bed.create("Pod", "orphan", labels=expired, spec=pod_of(jobset)["spec"] | {"nodeSelector": {"pool": "none"}})
    cache = {"SHAKEDOWN_CACHE": str(cluster.path / "cache")}
    assert (
        cluster.json("gc", "--dry-run", env=cache)["resources"]
        == cluster.json("gc", env=cache)["resources"]
        == ["jobset/expired", "pod/orphan"]
    )
    assert [jobset["metadata"]["name"] for jobset in bed.objects("jobsets")] == ["foreign", "fresh"]
    bed.kubectl("delete", "jobsets", "--all")


def test_a_proxy_carries_the_streams_too(cluster, bed):
    config = yaml.safe_load((bed.folder / "kubeconfig").read_text())
    # The server's certificate has this name, which only the proxy knows.
    config["clusters"][0]["cluster"]["server"] = "https://kubernetes.default.svc:6443"
    cluster.write("by-variable", json.dumps(config))
    config["clusters"][0]["cluster"]["proxy-url"] = url = "http://127.0.0.1:3128"
    cluster.write("by-key", json.dumps(config))
    with bed.neighbour("cp", "proxy"):
        for kubeconfig, variables in (("by-key", []), ("by-variable", [f"HTTPS_PROXY={url}"])):
            write_suite(cluster, {"kubeconfig": kubeconfig}, run='seq 99999 >"$SHAKEDOWN_OUTPUT/n"', queue_timeout="2m")
            job = cluster.run(prefix=[*bed.prefix(), "env", *variables])["t"]
            assert Path(job["folder"], "attempt-1/host-0/n").read_text().split()[-1] == "99999"


@pytest.fixture
def policy(bed):
    """A webhook for pods with the label `policy`, and for the `exec` of the account `watched`."""
    authority = base64.b64encode((bed.folder / "pki/apiserver.crt").read_bytes()).decode()

    def hook(name, operation, resource, **filters):
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": [operation], "resources": [resource]}
        client = {"url": "https://10.77.0.1:9445", "caBundle": authority}
        common = {"sideEffects": "None", "admissionReviewVersions": ["v1"], "timeoutSeconds": 30}
        return {"name": f"{name}.example.org", "clientConfig": client, "rules": [rule]} | common | filters

    hooks = [
        hook("pods", "CREATE", "pods", objectSelector={"matchExpressions": [{"key": "policy", "operator": "Exists"}]}),
        hook(
            "exec",
            "CONNECT",
            "pods/exec",
            matchConditions=[{"name": "who", "expression": "request.userInfo.username.endsWith(':watched')"}],
        ),
    ]
    with bed.neighbour("cp", "webhook", bed.folder / "pki"):
        bed.create("ValidatingWebhookConfiguration", "policy", api="admissionregistration.k8s.io/v1", webhooks=hooks)
        trial = ["run", "p", "--image=i", "--labels=policy=now", "--dry-run=server"]
        wait_until(lambda: not bed.kubectl(*trial, check=False))
        yield
        bed.kubectl("delete", "validatingwebhookconfiguration", "policy")


def labelled(value):
    return {"pod_patch": {"metadata": {"labels": {"policy": value}}}}


SCRATCH_IN_QUEUE = {
    "queue": "main",
    "pod_patch": {"spec": {"containers": [{"resources": {"limits": {"ephemeral-storage": "1Mi"}}}]}},
}


def test_what_could_never_start_is_refused_before_anything_is_created(cluster, bed, policy):
    def configure_kueue(text):
        bed.kubectl("delete", "configmaps", "--all", "-n", "kueue-system")
        if text:
            source = f"--from-literal=controller_manager_config.yaml={text}"
            bed.kubectl("create", "configmap", "kueue-manager-config", "-n", "kueue-system", source)

    bed.kubectl("create", "namespace", "kueue-system")
    configure_kueue("resources: {excludeResourcePrefixes: [example.org]}")
    for target, words in (
        (labelled("now"), 'would refuse the pods of job t: admission webhook "pods.example.org" denied'),
        ({"kubeconfig": bed.login("watched", documented_rules())}, "exec: refused: admission webhook"),
        ({"kubeconfig": bed.login_without_exec()}, 'give the target "exec: false"'),
        ({"exec": False, "shared": "disk", "shared_here": "/nowhere"}, "this machine must write to /nowhere"),
        (SCRATCH_IN_QUEUE, 'queue main of target "c" covers no ephemeral-storage'),
    ):
        write_suite(cluster, target)
        assert words in cluster.call("run", status=2).stderr
    assert not (cluster.path / ".shakedown/runs").exists()
    configure_kueue("resources: {excludeResourcePrefixes: [ephemeral-]}")
    assert cluster.json("doctor")["ok"]
    configure_kueue(None)


def test_a_late_refusal_ends_the_wait_but_a_slow_second_pull_does_not(cluster, bed, policy):
    elsewhere = {"exec": False, "shared": "/data", "shared_here": str(bed.folder / "shared")}
    targets = {
        "denied": labelled("later"),
        "uncovered": SCRATCH_IN_QUEUE,
        "other-volume": elsewhere | {"volumes": {"/data": {"emptyDir": {}}}},
        "slow": {"image": "localhost:5001/busybox:test", "node_selector": {"kubernetes.io/hostname": "n2"}},
    }
    test = {"matrix": {"target": list(targets)}, "run": "true", "retries": 0, "queue_timeout": "5m"}
    cluster.suite(
        yaml.safe_dump({"targets": {name: BUSYBOX | keys for name, keys in targets.items()}, "tests": {"t": test}})
    )
    with bed.neighbour("n2", "registry", bed.folder / "gate"):
        run = cluster.start("run", "--json")
        wait_until((bed.folder / "gate.asked").exists, 120)
        wait_until(lambda: "Pulling image" in cluster.call("status", status=None).stdout)
        (pod,) = [pod for pod in bed.pods() if "5001" in pod["spec"]["containers"][0]["image"]]
        assert "Image" in pod["status"]["containerStatuses"][0]["state"]["waiting"]["reason"]
        (bed.folder / "gate").touch()
        jobs = {job["matrix"]["target"]: job for job in json.loads(run.communicate()[0])["jobs"]}
    assert jobs["slow"]["verdict"] == "passed"
    for target, words in (
        ("denied", "against the rules"),
        ("uncovered", "ephemeral-storage unavailable in ClusterQueue"),
        ("other-volume", "No such file"),
    ):
        failure = jobs[target]["failure"]
        assert failure["cause"] == "bad-config" and words in failure["evidence"][0]["text"], failure


def test_a_job_whose_owner_is_gone_ends_by_itself(cluster, bed):
    write_suite(cluster, {"owner_timeout": "8s"}, hosts=2, run="echo up; sleep 600", retries=0)
    run = cluster.start_until_up(hosts=2)
    run.kill()
    run.communicate()
    wait_until(lambda: all(pod["status"]["phase"] != "Running" for pod in bed.objects("pods")), 120)
    assert "`owner_timeout`" in cluster.run("--resume", status=3)["t"]["failure"]["hint"]


def test_the_drivers_come_first_and_the_nodes_nccl_settings_apply(cluster, bed):
    """The nodes have only the script, and the container's own variable stands for the image's."""
    (bed.folder / "gib/scripts").mkdir(parents=True)
    (bed.folder / "gib/scripts/set_nccl_env.sh").write_text("[[ -n $PATH ]] && export NCCL_NET=gIB NCCL_DEBUG=WARN\n")
    main = {"securityContext": None, "resources": None, "env": [{"name": "LD_LIBRARY_PATH", "value": "/own"}]}
    volumes = [{"name": name} | from_machine(bed.folder / "gib") for name in ("gib", "libraries")]
    patch = {"spec": {"nodeSelector": None, "containers": [main], "volumes": volumes}}
    script = "echo $LD_LIBRARY_PATH $NCCL_NET $NCCL_DEBUG"
    write_suite(cluster, {"pod_patch": patch}, accelerator="h200-141gb-8", run=script, env={"NCCL_DEBUG": "INFO"})
    cluster.run(status=None)
    assert cluster.call("logs", 1).stdout == "/usr/local/nvidia/lib64:/own gIB INFO\n"


def test_without_exec_a_job_travels_through_a_volume_or_a_bucket(cluster, bed):
    with buckets.serving(bed, "gs") as variables:
        bed.create("Secret", "post", stringData=variables | {"PATH": "/opt:/usr/bin"})
        common = bed.target() | {"exec": False, "kubeconfig": bed.login_without_exec(), "secrets": ["post"]}
        common["volumes"] |= {
            "/opt/rclone": from_machine(buckets.PROGRAMS / "rclone"),
            "/mounted": from_machine(bed.folder / "gs/bucket"),
        }
        targets = {
            "volume": common | {"shared_here": str(bed.folder / "shared")},
            "bucket": common | {"shared": "gs://bucket/a folder"},
            "mounted": common | {"shared": "/mounted", "shared_here": "gs://bucket"},
        }
        cluster.write("data.txt", "from the suite")
        script = 'echo "$(cat data.txt) ${#TOKEN}$SHAKEDOWN_PAD"; seq 900000 >"$SHAKEDOWN_OUTPUT/numbers"'
        test = {"matrix": {"target": list(targets)}, "run": script, "secrets": ["TOKEN"], "queue_timeout": "5m"}
        cluster.suite(yaml.safe_dump({"targets": targets, "tests": {"t": test | {"retries": 0}}}))
        jobs = cluster.run(env=variables | {"TOKEN": "a-s3cr3t-value"})
        assert len(jobs) == 3
        for job in jobs.values():
            assert Path(job["folder"], "attempt-1/host-0.log").read_text() == "from the suite 14\n"
            assert Path(job["folder"], "attempt-1/host-0/numbers").read_text().split() == [
                str(n + 1) for n in range(900000)
            ]
        uploads = (bed.folder / "gs/uploads").read_bytes()
        assert b"seq 900000" in uploads and b"s3cr3t" not in uploads

        # What a launcher that was killed leaves behind goes with its run's shared folders.
        owner = (cluster.path / ".shakedown/owner").read_text().strip()
        offices = [bed.folder / f"gs/bucket/a folder/shakedown-post-{owner}-{run}-0" for run in (1, 9)]
        for office in offices:
            office.mkdir(parents=True)
            (office / "letter").touch()
        cluster.call("gc", "--keep=1", env=variables | {"SHAKEDOWN_CACHE": str(cluster.path / "cache")})
        assert [(office / "letter").exists() for office in offices] == [True, False]


def test_without_jobset_a_plain_job_is_used(cluster, bed):
    """Last, since it takes JobSet away."""
    bed.kubectl("delete", "crd", "jobsets.jobset.x-k8s.io")
    wait_until(lambda: "jobset" not in bed.kubectl("api-versions"))
    write_suite(cluster, {"jobset": True})
    assert "install JobSet" in cluster.call("run", status=2).stderr
    write_suite(cluster, hosts=2, run="test $SHAKEDOWN_HOST = $JOB_COMPLETION_INDEX")
    assert cluster.run()["t"]["verdict"] == "passed"
