"""What the test bed cannot show, against cluster_stand_in.py: a gateway, hundreds of pods, and what only GKE has."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from buckets import PROGRAMS
from support import ROOT, job_of, require_micromamba, wait_until


@contextlib.contextmanager
def stand_in(folder, objects=None):
    """Yields the folder of its reports, and the variables that lead to it."""
    if os.geteuid() != 0:
        pytest.skip("NOT TESTED: the stand-in's pods are mount namespaces, which needs root")
    require_micromamba()
    subprocess.run([ROOT / "tests/testbeds/kubernetes-install.sh", PROGRAMS.parents[1]], check=True)
    (folder / "objects.json").write_text(json.dumps(objects or {}))
    apart = ["unshare", "--mount", "--pid", "--mount-proc", "--kill-child"]
    server = subprocess.Popen([*apart, sys.executable, Path(__file__).with_name("cluster_stand_in.py"), folder])
    try:
        port = folder / "root/report/port"
        wait_until(lambda: port.exists() and port.read_text())
        cluster = {"server": f"http://127.0.0.1:{port.read_text().strip()}/k8s/clusters/c-1"}
        config = {
            "clusters": [{"name": "c", "cluster": cluster}],
            "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            "current-context": "c",
        }
        (folder / "kubeconfig").write_text(json.dumps(config))
        yield port.parent, {"KUBECONFIG": str(folder / "kubeconfig"), "PATH": f"{PROGRAMS}:{os.environ['PATH']}"}
    finally:
        server.kill()
        server.wait()
        subprocess.run(["rm", "-rf", "--one-file-system", folder / "root/pods"], check=False)


def write_suite(project, target, **test):
    targets = {"c": {"backend": "kubernetes"} | target}
    project.suite(yaml.safe_dump({"targets": targets, "tests": {"t": {"target": "c", "retries": 0} | test}}))


def test_256_pods_lose_nothing_though_every_stream_is_cut(project, tmp_path_factory):
    script = """
        seq 300; until [ -e /shakedown/was-cut ]; do sleep 2; done; seq 301 600
        seq $((SHAKEDOWN_HOST == 7 ? 600000 : SHAKEDOWN_HOST)) > "$SHAKEDOWN_OUTPUT/numbers"
    """
    write_suite(project, {}, hosts=256, run=script, queue_timeout="10m", timeout="10m")
    with stand_in(tmp_path_factory.mktemp("cluster")) as (report, variables):
        job = project.run(env=variables)["t"]
    cuts = (report / "cuts").read_text().split()
    assert len(cuts) > 256 and set(cuts) == {"idle", "old", "large"}

    def numbers(last):
        return "".join(f"{number}\n" for number in range(1, last + 1))

    for host in range(256):
        assert Path(job["folder"], f"attempt-1/host-{host}.log").read_text() == numbers(600)
        assert Path(job["folder"], f"attempt-1/host-{host}/numbers").read_text() == numbers(
            600000 if host == 7 else host
        )


def test_a_job_suits_its_cluster_and_says_where_it_waits(project, tmp_path_factory):
    installer = {"image": "example.org/gpudirect-tcpxo/nccl-plugin-gpudirecttcpx-dev:v1.0.7@sha256:ab"}
    objects = {
        "/apis/kueue.x-k8s.io": {"preferredVersion": {"groupVersion": "kueue.x-k8s.io/v1beta2"}},
        "/apis/kueue.x-k8s.io/v1beta2/namespaces/default/localqueues/ml": {},
        "/apis/apps/v1/namespaces/kube-system/daemonsets": {
            "items": [{"spec": {"template": {"spec": {"initContainers": [installer]}}}}]
        },
        "/api/v1/namespaces/default/persistentvolumeclaims/data": {"spec": {"volumeName": "v"}},
        "/api/v1/persistentvolumes/v": {"spec": {"csi": {"driver": "gcsfuse.csi.storage.gke.io"}}},
    }
    write_suite(project, {"queue": "ml", "volumes": {"/data": "data"}}, accelerator="h100-mega-80gb-8", run="true")
    with stand_in(tmp_path_factory.mktemp("cluster"), objects) as (report, variables):
        run = project.start("run", "--json", env=variables)
        words = "place 3 in queue ml; Pending: insufficient unused quota"
        wait_until(lambda: words in project.call("status", status=None).stdout)
        project.call("cancel", env=variables)
        job_of(run, 3)
    pod = json.loads((report / "jobs").read_text())["spec"]["template"]
    (sidecar,) = pod["spec"]["initContainers"]
    assert sidecar["image"].endswith(":v1.0.13_1") and "--uid=" in sidecar["args"][0] and sidecar["startupProbe"]
    assert pod["metadata"]["annotations"]["gke-gcsfuse/volumes"] == "true"
