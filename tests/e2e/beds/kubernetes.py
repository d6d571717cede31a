import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import yaml
from support import ROOT, is_running, require_micromamba, wait_until

from beds import BaseBed

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
MORE_RULES = [
    {"apiGroups": [""], "resources": ["pods"], "verbs": ["delete", "deletecollection"]},
]
BY_HAND = """
name=$(echo "$0" | kubectl create -o name -f -)
kubectl wait --for=condition=Completed --timeout=2m "$name" && kubectl delete --wait=false "$name"
"""


# NO_EXEC=1 tries the conformance suite through `shared`, with a login that lacks exec.
NO_EXEC = os.environ.get("NO_EXEC") == "1"


def documented_rules(with_exec=True):
    page = (ROOT / "docs/kubernetes.md").read_text()
    rules = yaml.safe_load("rules:" + page.partition("\nrules:")[2].partition("```")[0])["rules"]
    return [rule for rule in rules if with_exec or "pods/exec" not in rule["resources"]]


def from_machine(path):
    return {"hostPath": {"path": str(path)}}


class Bed(BaseBed):
    script = "kubernetes.sh"
    launcher_host = "cp"
    image = "10.77.0.1:5000/busybox:test"
    mpi = True

    def running(self):
        require_micromamba()
        return super().running()

    def kubectl(self, *arguments, **options):
        return self.on("cp", "kubectl", *arguments, **options)

    def objects(self, kind, *arguments):
        return json.loads(self.kubectl("get", kind, "-o", "json", *arguments))["items"]

    def pods(self, *arguments):
        """Without those of a deleted JobSet, which can still turn up until the cluster collects them."""
        pods = self.objects("pods", *arguments)
        owners = [pod["metadata"]["labels"].get("jobset.sigs.k8s.io/jobset-name") for pod in pods]
        standing = {jobset["metadata"]["name"] for jobset in self.objects("jobsets")} if any(owners) else set()
        return [pod for pod, owner in zip(pods, owners, strict=True) if owner is None or owner in standing]

    def create(self, kind, name, api="v1", labels=None, **fields):
        manifest = {"apiVersion": api, "kind": kind, "metadata": {"name": name, "labels": labels}} | fields
        self.kubectl("create", "-f", "-", input=json.dumps(manifest))

    def login(self, name, rules):
        """The kubeconfig of a new service account that has only these rights."""
        self.create("ServiceAccount", name)
        self.create("Role", name, api="rbac.authorization.k8s.io/v1", rules=rules)
        self.kubectl("create", "rolebinding", name, f"--role={name}", f"--serviceaccount=default:{name}")
        config = yaml.safe_load((self.folder / "kubeconfig").read_text())
        config["users"][0]["user"]["token"] = self.kubectl("create", "token", name).strip()
        (self.folder / f"{name}.kubeconfig").write_text(json.dumps(config))
        return str(self.folder / f"{name}.kubeconfig")

    def login_without_exec(self):
        known = self.folder / "outsider.kubeconfig"
        if not known.exists():
            self.login("outsider", documented_rules(with_exec=False) + MORE_RULES)
            self.kubectl("create", "clusterrole", "outsider", "--verb=list,watch", "--resource=nodes")
            binding = ["outsider", "--clusterrole=outsider", "--serviceaccount=default:outsider"]
            self.kubectl("create", "clusterrolebinding", *binding)
        return str(known)

    @contextlib.contextmanager
    def neighbour(self, host, *arguments):
        command = [self.folder / "on", host, sys.executable, ROOT / "tests/e2e/cluster_neighbours.py", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout.readline() == "listening\n"
                yield
            finally:
                server.kill()

    def kill_container(self, pod, for_memory=False):
        """The nodes enforce no memory limit, so containerd is sent the event that its shim would send."""
        node = self.folder / pod["spec"]["nodeName"]
        name = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")

        def field(number, data):
            return bytes([number << 3 | 2, len(data)]) + data

        if for_memory:
            event = field(1, b"containerd.events.TaskOOM") + field(2, field(1, name.encode()))
            publish = [
                "containerd",
                "-a",
                node / "containerd.sock",
                "publish",
                "--namespace=k8s.io",
                "--topic=/tasks/oom",
            ]
            subprocess.run(publish, input=event, check=True)
        subprocess.run(["runc", "--root", node / "runc/k8s.io", "kill", name, "KILL"], check=True)

    def target(self):
        return {
            "backend": "kubernetes",
            # CONTROLLERS=0 leaves JobSet and Kueue out of the bed, which tries the same tests on plain Jobs.
            **({} if os.environ.get("CONTROLLERS") == "0" else {"queue": "main"}),
            **({"exec": False, "kubeconfig": self.login_without_exec()} if NO_EXEC else {}),
            **({"shared_here": str(self.folder / "shared")} if NO_EXEC else {}),
            "image": "localhost/machine:test",
            "volumes": {
                "/usr": from_machine("/usr") | {"readOnly": True},
                "/data": from_machine(self.folder / "shared"),
            },
            "shared": "/data",
            # The conformance suite finds a job's processes by this variable, and the pod's agent is not one of them.
            "pod_patch": {"spec": {"containers": [{"env": [{"name": "MARK", "$patch": "delete"}]}]}},
        }

    def provide_stacks(self, project):
        """The pods install from this machine's download cache, with its uv and the interpreters that it fetched."""
        super().provide_stacks(project)
        uv = (ROOT / "build/tools/bin/uv").resolve()
        cache = subprocess.check_output([uv, "cache", "dir"], text=True).strip()
        pythons = list(Path(os.environ["SHAKEDOWN_CACHE"]).resolve().glob("stacks/pythons/*/"))
        suite = yaml.safe_load((project.path / "shakedown.yaml").read_text())
        target = suite["targets"]["bed"]
        target["volumes"] |= {str(path): from_machine(path) for path in (uv, cache, *pythons)}
        path = ":".join([str(uv.parent), "/usr/bin", *(f"{python}/bin" for python in pythons)])
        variables = {"PATH": path, "UV_CACHE_DIR": cache, "UV_OFFLINE": "1"}
        target["pod_patch"]["spec"]["containers"][0]["env"] += [{"name": k, "value": v} for k, v in variables.items()]
        project.write("shakedown.yaml", yaml.safe_dump(suite))

    def pid_of(self, daemon):
        return int((self.folder / f"{daemon}.pid").read_text())

    @contextlib.contextmanager
    def losing(self, machine):
        # A pod's stream passes through the kubelet, and its letters through its relay.
        pods = [pod["metadata"]["name"] for pod in self.objects("pods", "--field-selector", f"spec.nodeName={machine}")]
        relays = subprocess.run(["pgrep", "-f", f"agent relay .*/({'|'.join(pods)}) "], capture_output=True, text=True)
        silenced = [self.pid_of(f"kubelet-{machine}"), *map(int, relays.stdout.split())]
        for pid in silenced:
            os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for pid in silenced:
                os.kill(pid, signal.SIGCONT)
            wait_until(lambda: not any(node["spec"].get("taints") for node in self.objects("nodes")), 120)

    def cordoned(self):
        return [node["metadata"]["name"] for node in self.objects("nodes") if node["spec"].get("unschedulable")]

    @contextlib.contextmanager
    def preempting(self, machine):
        (pod,) = self.pods("--field-selector", f"spec.nodeName={machine}")
        name = pod["metadata"]["name"]
        eviction = json.dumps({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}})
        self.kubectl("create", "--raw", f"/api/v1/namespaces/default/pods/{name}/eviction", "-f", "-", input=eviction)
        yield

    @contextlib.contextmanager
    def controller_down(self):
        # A real controller manager exits too, on losing its lease, and so starts again with nothing stale.
        with self.dead("controller-manager"), self.dead("apiserver"):
            yield

    @contextlib.contextmanager
    def dead(self, daemon):
        pid = self.pid_of(daemon)
        command = Path(f"/proc/{pid}/cmdline").read_text().split("\0")[:-1]
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not is_running(pid))
        try:
            yield
        finally:
            server = subprocess.Popen([self.folder / "on", "cp", *command], **QUIET)
            (self.folder / f"{daemon}.pid").write_text(str(server.pid))
            wait_until(lambda: self.kubectl("get", "--raw", "/readyz", check=False) == "ok", 120)

    def by_hand(self, command):
        container = {"name": "main", "image": "localhost/busybox:test", "command": ["sh", "-c", command]}
        job = {"parallelism": 2, "completions": 2, "template": {"spec": {"containers": [container]}}}
        jobset = {
            "apiVersion": "jobset.x-k8s.io/v1alpha2",
            "kind": "JobSet",
            "metadata": {"generateName": "by-hand-", "labels": {"kueue.x-k8s.io/queue-name": "main"}},
            "spec": {"replicatedJobs": [{"name": "slice", "template": {"spec": job}}]},
        }
        return ["bash", "-ec", BY_HAND, json.dumps(jobset)]

    def leftovers(self):
        offices = [path.name for path in self.folder.glob("shared/shakedown-post-*")]
        kinds = "jobs,pods,services" + (",jobsets" if "jobset" in self.kubectl("api-versions") else "")
        return self.kubectl("get", kinds, "-o", "name", "-l", "shakedown/owner").split() + offices
