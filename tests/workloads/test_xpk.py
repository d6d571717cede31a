"""The catalogue and the JobSets, against what xpk renders. docs/accelerators.md explains the differences."""

import json
import os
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
    return lambda program, *arguments: subprocess.check_output([folder / "bin" / program, *arguments], env=env)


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
