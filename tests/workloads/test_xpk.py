"""The catalogue and the JobSets, against what xpk renders. docs/accelerators.md explains the differences."""

import json
import os
import shlex
import subprocess

import pytest
import yaml

SLICES = """
import json
from xpk.core.system_characteristics import UserFacingNameToSystemCharacteristics as known
print(json.dumps({name: [it.gke_accelerator, it.topology, it.vms_per_slice, it.chips_per_vm]
                  for name, it in known.items() if it.accelerator_type.name == "TPU"}))
"""


@pytest.fixture(scope="module")
def xpk(tmp_path_factory):
    """Runs one of the programs of an environment that has xpk, with nothing reported or downloaded."""
    folder = tmp_path_factory.mktemp("xpk")
    subprocess.run(["uv", "venv", "-q", folder], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--python", folder, "xpk==1.16.0"], check=True)
    env = os.environ | {"HOME": str(folder), "TELEMETRY_ENABLED": "false", "DEPENDENCY_AUTO_DOWNLOAD": "false"}
    env["DRY_RUN_RESOURCES_CONFIG_MAP"] = "map[]"
    return lambda program, *arguments, **more: subprocess.check_output(
        [folder / "bin" / program, *arguments], env=env | more
    )


def our_jobsets(project, accelerators, **test):
    test |= {"target": "c", "run": "true", "matrix": {"accelerator": accelerators}}
    project.suite(yaml.safe_dump({"targets": {"c": {"backend": "kubernetes"}}, "tests": {"t": test}}))
    return [yaml.load(job["manifest"], yaml.CSafeLoader) for job in project.json("plan", "--manifest")["jobs"]]


def essentials(jobset):
    """All that places the pods and connects them to the hardware, without the names of volumes."""
    (slices,) = jobset["spec"]["replicatedJobs"]
    job = slices["template"]["spec"]
    pod = job["template"]["spec"]
    paths = {volume["name"]: volume["hostPath"]["path"] for volume in pod["volumes"] if "hostPath" in volume}
    notes = (jobset["metadata"].get("annotations") or {}) | (job["template"]["metadata"].get("annotations") or {})

    def of_container(container):
        mounts = [mount for mount in container.get("volumeMounts", []) if mount["name"] in paths]
        variables = {variable["name"]: variable.get("value") for variable in container.get("env") or []}
        return {
            "mounts": {mount["mountPath"]: paths[mount["name"]] for mount in mounts},
            "variables": {name: variables[name] for name in variables if name.startswith(("USE_", "NCCL_FAS"))},
            "security": container.get("securityContext"),
            "limits": container.get("resources", {}).get("limits"),
        }

    return {
        "shape": (slices["replicas"], job["parallelism"], job["completions"], job["backoffLimit"]),
        "selector": pod["nodeSelector"] or {},
        "tolerations": pod["tolerations"],
        "host network": pod.get("hostNetwork"),
        "notes": {key: notes[key] for key in notes if key.startswith(("alpha.", "devices.", "networking.gke.io/def"))},
        "main": of_container(pod["containers"][0]),
        "sidecars": [
            (each["image"].partition(":")[0], each["command"], of_container(each))
            for each in pod.get("initContainers", [])
        ],
    }


@pytest.mark.parametrize(
    "accelerator",
    [
        "v6e-32",
        "v5litepod-16",
        "v5p-16",
        "v4-16",
        "tpu7x-16",
        "h100-80gb-8",
        "h100-mega-80gb-8",
        "h200-141gb-8",
        "b200-8",
    ],
)
def test_a_jobset_agrees_with_xpks(project, xpk, accelerator):
    gpu = accelerator[0] in "hb"
    file = project.path / "xpk.yaml"
    request = f"--device-type {accelerator} {'--num-nodes 2' if gpu else '--num-slices 4'} --max-restarts 10"
    common = "--dry-run --skip-validation --project p --zone us-east5-b --cluster c --workload w --docker-image i"
    xpk("xpk", "workload", "create", *f"{request} {common} --command true".split(), "--output-manifest-file", file)
    (jobset,) = our_jobsets(project, [accelerator], retries=10, **({"hosts": 2} if gpu else {"slices": 4}))
    ours = essentials(jobset)
    if gpu:
        assert list(ours["selector"]) == ["cloud.google.com/gke-accelerator"]
        ours["selector"] = {}
    assert ours == essentials(yaml.safe_load(file.read_text()))


def test_every_tpu_slice_has_xpks_shape(project, xpk):
    theirs = json.loads(xpk("python", "-c", SLICES))
    assert len(theirs) > 2000
    for name, jobset in zip(theirs, our_jobsets(project, list(theirs)), strict=True):
        found = essentials(jobset)
        label, topology = (found["selector"][f"cloud.google.com/gke-tpu-{key}"] for key in ("accelerator", "topology"))
        ours = [label, topology, found["shape"][1], found["main"]["limits"]["google.com/tpu"]]
        generation, size = name.split("-")
        if size.isdigit() and int(size) >= (768 if generation == "v4" else 12544):
            # Of the shapes of this size, xpk takes a longer one.
            assert sum(map(int, ours.pop(1).split("x"))) <= sum(map(int, theirs[name].pop(1).split("x"))), name
        assert ours == theirs[name], name


def both_jobsets(project, xpk, request, target=None, **variables):
    """Ours comes from the same command, through `init --from-xpk`."""
    file = project.path / "xpk.yaml"
    command = (
        f"workload {request} --project p --zone us-east5-b --cluster c --workload w --docker-image i --command true"
    )
    xpk("xpk", *shlex.split(command), "--dry-run", "--skip-validation", "--output-manifest-file", file, **variables)
    project.call("init", "--from-xpk", f"xpk {command}")
    suite = yaml.safe_load((project.path / "shakedown.yaml").read_text())
    suite["targets"]["c"] |= target or {}
    project.write("shakedown.yaml", yaml.safe_dump(suite))
    return yaml.safe_load(project.call("plan", "--manifest").stdout), yaml.safe_load(file.read_text())


def fields_of(value, path=""):
    """Each value by its path. The items of a list go by their names where they have any, and flags by themselves."""
    if isinstance(value, list) and path.endswith("/args"):
        value = dict(flag.partition("=")[::2] for flag in value)
    if isinstance(value, list):
        value = {
            it.get("mountPath", it.get("name", at)) if isinstance(it, dict) else at: it for at, it in enumerate(value)
        }
    if not isinstance(value, dict):
        return {} if value is None else {path: str(value)}
    return {at: it for key in value for at, it in fields_of(value[key], f"{path}/{key}").items()}


def in_our_words(path, value):
    for name in ("jax-tpu", "pathways-worker"):
        path, value = path.replace(f"/containers/{name}/", "/containers/main/"), "main" if value == name else value
    if path.endswith("/limits/cpu"):
        value += "000m"
    return path, value.replace("G", "000000000") if path.endswith("/limits/memory") else value


HEAD = "/spec/replicatedJobs/pathways-head/template/spec/template/spec"
WORKER = "/spec/replicatedJobs/worker/template/spec/template/spec"
# Each is in the table of docs/pathways.md.
ONLY_XPKS = [
    "/metadata/name",
    "/labels/xpk.google.com/workload",
    "/spec/suspend",
    "/spec/failurePolicy/restartStrategy",
    "/imagePullPolicy",
    f"{HEAD}/containers/main/command/",
    f"{HEAD}/containers/main/securityContext/",
    f"{HEAD}/containers/main/resources/",
    f"{HEAD}/containers/main/volumeMounts//tmp/",
    f"{HEAD}/volumes/shared-tmp/",
    f"{WORKER}/terminationGracePeriodSeconds",
]
ONLY_OURS = [
    "/metadata/name",
    "/shakedown",
    "/annotations/cluster-autoscaler.kubernetes.io/safe-to-evict",
    "/annotations/karpenter.sh/do-not-disrupt",
    "/spec/ttlSecondsAfterFinished",
    "/spec/failurePolicy/maxRestarts",
    "/enableServiceLinks",
    f"{HEAD}/containers/main/command/",
    f"{HEAD}/containers/main/volumeMounts//dev/shm/",
    f"{HEAD}/volumes/shm/",
    f"{HEAD}/priorityClassName",
]
PATHWAYS = "create-pathways --server-image s:1 --proxy-server-image p:1 --pathways-gcs-location gs://b/tmp"
ELASTIC = "--elastic-slices 1 --max-slice-restarts 3 --colocated-python-sidecar-image c:1 --env A=b"
OWN_FLAGS = " ".join(f"--custom-pathways-{it}-args='--{it}=1 --more'" for it in ("server", "proxy-server", "worker"))


def assert_all_other_fields_agree(ours, theirs):
    ours, theirs = set(fields_of(ours).items()), {in_our_words(*field) for field in fields_of(theirs).items()}
    assert len(ours & theirs) > 100
    for extra, known in ((theirs - ours, ONLY_XPKS), (ours - theirs, ONLY_OURS)):
        assert sorted(field for field in extra if not any(part in field[0] for part in known)) == []
        assert [part for part in known if not any(part in path for path, _ in extra)] == []


@pytest.mark.parametrize(
    "hardware",
    ["v4-16", "v5litepod-16", "v5p-16", "tpu7x-16", f"v6e-32 --num-slices 4 {ELASTIC} {OWN_FLAGS}"],
    ids=lambda text: text.split()[0],
)
def test_a_pathways_jobset_agrees_with_xpks_field_by_field(project, xpk, hardware):
    assert_all_other_fields_agree(*both_jobsets(project, xpk, f"{PATHWAYS} --tpu-type {hardware}"))


@pytest.mark.parametrize("flags", ["", "--mtc-enabled"])
def test_the_ram_disk_is_xpks(project, xpk, flags):
    def inline_volumes(jobset):
        pod = jobset["spec"]["replicatedJobs"][0]["template"]["spec"]["template"]["spec"]
        sources = {volume["name"]: volume["csi"] for volume in pod["volumes"] if "csi" in volume}
        return {
            it["mountPath"]: sources[it["name"]] for it in pod["containers"][0]["volumeMounts"] if it["name"] in sources
        }

    ours, theirs = map(
        inline_volumes, both_jobsets(project, xpk, f"create --tpu-type v6e-32 --ramdisk-directory local {flags}")
    )
    assert ours == theirs and list(ours) == ["/local"]


@pytest.mark.parametrize(
    ("request_", "slicing", "node_pools"),
    [
        ("create --tpu-type v6e-2x4", {"within": "4x4"}, "v6e-16:4"),
        ("create --tpu-type tpu7x-4x4x8", "super", "tpu7x-128:80"),
        (f"{PATHWAYS} --tpu-type tpu7x-4x4x8", "super", "tpu7x-128:80"),
    ],
    ids=["sub", "super", "super under Pathways"],
)
def test_slices_are_placed_as_xpk_places_them(project, xpk, request_, slicing, node_pools):
    def placement(jobset):
        job = jobset["spec"]["replicatedJobs"][-1]["template"]
        pod = job["spec"]["template"]
        notes = {}
        for part in (jobset, job, pod):
            notes |= part.get("metadata", {}).get("annotations") or {}
        placing = {key: notes[key] for key in notes if "topology" in key}
        return placing, pod["spec"]["nodeSelector"], job["spec"]["parallelism"]

    cluster = {"DRY_RUN_RESOURCES_CONFIG_MAP": f"map[{node_pools}]", "SUB_SLICING_ENABLED": "true"}
    ours, theirs = map(placement, both_jobsets(project, xpk, request_, {"slicing": slicing}, **cluster))
    assert ours == theirs and "cloud.google.com/gke-tpu-slice-topology" in ours[0]
