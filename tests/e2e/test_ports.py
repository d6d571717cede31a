"""The ports of other teams' tests (examples/ports): each loads with no warning, and would submit what it should."""

import json
import shutil

import jsonschema
import pytest
import yaml
from support import ROOT, step_lines

PORTS = ROOT / "examples/ports"
NAMES = sorted(file.stem for file in PORTS.glob("*.yaml") if file.stem != "common")


@pytest.fixture
def plan(project):
    """Gives a port's manifests, by the names of its jobs."""
    shutil.copytree(PORTS, project.path, dirs_exist_ok=True)
    project.write("Dockerfile.maxtext", "FROM scratch AS mealkit\nFROM mealkit AS final\n")
    project.write("requirements.txt", "numpy\n")

    def manifests(name, *arguments):
        planned = project.call("plan", f"{name}.yaml", "--manifest", "--json", *arguments)
        assert "warning" not in planned.stderr
        return {job["name"]: job["manifest"] for job in json.loads(planned.stdout)["jobs"]}

    return manifests


def groups(manifest):
    """Of each replicated job: its replicas, the pods of each, and their specification."""
    return {
        job["name"]: (
            job["replicas"],
            job["template"]["spec"]["parallelism"],
            job["template"]["spec"]["template"]["spec"],
        )
        for job in yaml.safe_load(manifest)["spec"]["replicatedJobs"]
    }


def containers(pod):
    return {each["name"]: each for each in pod["containers"] + pod.get("initContainers", [])}


def variables(pod):
    return {each["name"]: each.get("value") for each in containers(pod)["main"]["env"]}


def run_here(project, port, test, run, status=0, **keys):
    """Holds a script on this machine to the checks of a port's test, which no manifest shows."""
    written = yaml.safe_load((PORTS / f"{port}.yaml").read_text())["tests"][test]
    checks = {key: written[key] for key in written.keys() & {"steps", "metrics", "expect_log", "expect_files"}}
    project.write("shakedown.yaml", json.dumps({"tests": {"t": checks | {"run": run} | keys}}))
    return project.run(status=status)["t"]


@pytest.mark.parametrize("name", NAMES)
def test_each_fits_the_schema_and_is_in_the_docs(plan, name):
    assert plan(name)
    schema = json.loads((ROOT / "data/suite.schema.json").read_text())
    jsonschema.validate(yaml.safe_load((PORTS / f"{name}.yaml").read_text()), schema)
    assert f"ports/{name}.yaml" in (ROOT / "docs/examples.md").read_text()


def test_pathways(plan):
    jobs = plan("pathways")
    assert list(groups(jobs["convert"])) == ["slice"]
    (_, _, head), (_, _, worker) = groups(jobs["tune[method=rl]"]).values()
    assert "--instance_type=tpuv5:2x2x1" in containers(head)["pathways-rm"]["args"]
    assert variables(head)["JAX_PLATFORMS"] == "proxy,cpu" and variables(head)["JAX_BACKEND_TARGET"].endswith(":29000")
    assert int(containers(worker)["main"]["resources"]["limits"]["google.com/tpu"]) == 4


def test_elastic(plan):
    (_, _, head), (slices, hosts, worker) = groups(plan("elastic")["elastic"]).values()
    assert "--num_elastic_slices=1" in containers(head)["pathways-proxy"]["args"]
    assert (slices, hosts, worker["restartPolicy"]) == (2, 4, "OnFailure")


def test_node_disruption(plan, project):
    assert groups(plan("node-disruption")["restore"])["slice"][:2] == (2, 16)
    saves = f"""
        echo "{{'step': 40, 'event_type': 'restore', 'directory': 'gs://b/restore'}}"
        {step_lines(100)}
        for step in 0 20 40 60 80 99; do
          echo "{{'step': $step, 'event_type': 'save', 'directory': 'gs://b/restore', 'synchronous': True}}"
          [ $step = "$LOST" ] || install -D /dev/null "$SHAKEDOWN_SHARED/restore/checkpoints/$step/items"
        done"""
    run_here(project, "node-disruption", "restore", saves, env={"LOST": "none"})
    failure = run_here(project, "node-disruption", "restore", saves, status=1, env={"LOST": "60"})["failure"]
    assert failure["evidence"][0]["text"] == "no file at restore/checkpoints/60"


def test_ram_disk(plan):
    manifest = plan("ram-disk")["multi-tier"]
    assert manifest.startswith("# fixture checkpointing, exclusive")
    _, _, pod = groups(manifest)["slice"]
    (disk,) = (volume for volume in pod["volumes"] if "csi" in volume)
    assert disk["csi"]["driver"] == "multitier-checkpoint.csi.storage.gke.io"
    assert {"name": disk["name"], "mountPath": "/local"} in containers(pod)["main"]["volumeMounts"]


def test_node_pool(plan):
    manifest = plan("node-pool")["llama2-7b[hosts=2]"]
    assert '#   up: "$RESIZE 2\\n' in manifest and '#   down: "$RESIZE 0"' in manifest
    assert groups(manifest)["slice"][1] == 2


def test_helm_recipe(plan, project):
    _, hosts, pod = groups(plan("helm-recipe")["llama3.1-70b[hosts=64]"])["slice"]
    assert (hosts, pod["nodeSelector"]["cloud.google.com/gke-accelerator"]) == (64, "nvidia-h200-141gb")
    job = run_here(project, "helm-recipe", "llama3.1-70b", step_lines(20), accelerator="h200-141gb-8")
    assert job["metrics"]["mfu"]["value"] == pytest.approx(200 / 989, rel=1e-3)


def test_profile(plan):
    _, hosts, pod = groups(plan("profile")["mixtral"])["slice"]
    assert (hosts, pod["nodeSelector"]["cloud.google.com/gke-tpu-topology"]) == (16, "4x4x4")


def test_result_rows(plan):
    request = yaml.safe_load(plan("result-rows")["microbenchmarks"])
    assert request["body"]["tpu"]["nodeSpec"][0]["node"]["acceleratorType"] == "v5p-8"
    assert 'metrics_report.jsonl "$SHAKEDOWN_OUTPUT"' in request["run"]


def test_roles(plan):
    pods = {name: containers(pod)["main"] for name, (_, _, pod) in groups(plan("roles")["transfer"]).items()}
    gpus = {name: int(main["resources"]["limits"].get("nvidia.com/gpu", 0)) for name, main in pods.items()}
    assert gpus == {"gateway": 0, "rollout": 8, "trainer": 8}


def test_images(plan):
    jobs = plan("images")
    assert list(jobs)[1::2] == ["sources[stack=mealkit,target=arm]", "imports[stack=final,target=arm]"]
    assert {containers(groups(each)["slice"][2])["main"]["image"] for each in jobs.values()} == {"image-to-be-built"}


def test_retag(plan):
    _, _, pod = groups(plan("retag", "--var", "build=1234")["pre-training"])["slice"]
    assert containers(pod)["main"]["image"] == "example.org/maxtext:1234"


def test_tensorflow_pod(plan):
    request = yaml.safe_load(plan("tensorflow-pod")["resnet"])
    assert request["run_on"] == "first-host"
    assert request["body"]["tpu"]["nodeSpec"][0]["node"]["runtimeVersion"] == "tpu-vm-tf-nightly-pod"


def test_slicing(plan):
    jobs = plan("slicing")
    assert "podset-required-topology: cloud.google.com/gke-tpu-slice-2x4-id" in jobs["sub-slice"]
    assert 'gke-tpu-slice-topology: "4x4x20"' in jobs["super-slice"]
    assert [groups(manifest)["slice"][1] for manifest in jobs.values()] == [2, 80]


def test_pull_request(plan, project):
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "first")
    project.write("src/maxtext/inference/engine.py", "")
    jobs = plan("pull-request", "--changed-since", "HEAD")
    assert list(jobs) == ["inference[shard=1]", "inference[shard=2]"]
    assert variables(groups(jobs["inference[shard=2]"])["slice"][2])["CASES"] == "tests/inference"


def test_tuned_models(plan):
    _, hosts, pod = groups(plan("tuned-models")["tuned[model=llama2-70b]"])["slice"]
    assert (hosts, variables(pod)["LIBTPU_INIT_ARGS"]) == (64, "--xla_tpu_scoped_vmem_limit_kib=98304")
