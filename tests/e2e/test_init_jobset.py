"""`init --from-jobset`: the suite gives the JobSet's pods again, and its notes name all that it does not."""

import base64
import copy
import json
import os
import random
import subprocess

import pytest
import yaml
from support import ROOT

RECIPE = (ROOT / "tests/fuzz/seeds/jobset.yaml").read_text()


def convert(project, text, folder="."):
    """The notes, the suite, and the JobSet of its first job."""
    project.write("rendered", text if isinstance(text, str | bytes) else yaml.safe_dump_all(text))
    notes = project.json("init", folder, "--from-jobset", "rendered")["notes"]
    (project.path / "rendered").unlink()
    manifest = project.json("plan", folder, "--manifest")["jobs"][0]["manifest"]
    return (
        "\n".join(notes),
        yaml.safe_load((project.path / folder / "shakedown.yaml").read_text()),
        yaml.safe_load(manifest),
    )


def pods(jobset):
    return {job["name"]: job["template"]["spec"]["template"] for job in jobset["spec"]["replicatedJobs"]}


def named(items):
    return {item["name"]: item for item in items}


def job(name, container=(), pod=(), spec=(), **keys):
    container = {"name": "c", "image": "example.org/a:1", "command": ["run", name]} | dict(container)
    template = {"spec": {"containers": [container]} | dict(pod)}
    return {"name": name, "template": {"spec": {"template": template} | dict(spec)}} | keys


def jobset(*jobs, name="set", **spec):
    return {"kind": "JobSet", "metadata": {"name": name}, "spec": {"replicatedJobs": list(jobs)} | spec}


def test_a_plain_job_is_read_as_a_jobset_of_one(project):
    first = [{"name": "LEADER", "value": "old-0.old.default.svc.cluster.local"}]
    spec = job("train", {"env": first}, {"subdomain": "old"}, {"parallelism": 3, "completions": 3})["template"]["spec"]
    metadata = {"name": "old", "labels": {"kueue.x-k8s.io/queue-name": "gpus"}}
    service = {"kind": "Service", "metadata": {"name": "old"}, "spec": {"selector": {"job-name": "old"}}}
    notes, suite, ours = convert(project, [{"kind": "Job", "metadata": metadata, "spec": spec}, service])
    assert "A plain Job" in notes and not list(project.path.glob("*-objects.yaml"))
    assert ours["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] == "gpus"
    assert ours["spec"]["replicatedJobs"][0]["template"]["spec"]["parallelism"] == 3
    assert "-slice-0-0." in json.dumps(suite) and "old-0.old" not in json.dumps(suite)


def test_a_recipe_gives_the_same_pods(project):
    notes, suite, ours = convert(project, RECIPE)
    assert (ours["metadata"]["namespace"], ours["metadata"]["labels"]["team"]) == ("ml", "perf")
    assert ours["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] == "gpus"
    assert ours["spec"]["coordinator"] == {"replicatedJob": "slice"}
    assert ours["spec"]["replicatedJobs"][0]["template"]["spec"]["parallelism"] == 4
    pod = pods(ours)["slice"]
    assert pod["metadata"]["annotations"]["gke-gcsfuse/volumes"] == "true"
    spec = pod["spec"]
    assert (spec["hostNetwork"], spec["serviceAccountName"], "subdomain" in spec) == (True, "trainer", False)
    assert spec["tolerations"] == [{"key": "spot", "operator": "Exists"}]
    assert spec["nodeSelector"] == {"cloud.google.com/gke-accelerator": "nvidia-h200-141gb"}
    (wait,) = spec["initContainers"]
    assert wait["args"] == ["$(THIS_JOBSET)-slice-0-0.$(THIS_JOBSET)"] and wait["env"][0]["name"] == "THIS_JOBSET"
    main, exporter = spec["containers"]
    assert exporter == {"name": "exporter", "image": "example.org/exporter:1"}
    assert (main["image"], main["securityContext"]) == ("example.org/trainer:1", {"privileged": True})
    assert main["resources"] == {"limits": {"nvidia.com/gpu": 8, "memory": "1Ti"}} and "livenessProbe" not in main
    variables = named(main["env"])
    assert [variables[name]["value"] for name in ("MASTER_PORT", "LATER", "EMPTY")] == ["6002", "port 6002", ""]
    assert variables["HF_TOKEN"]["valueFrom"] == {"secretKeyRef": {"name": "hub", "key": "token"}}
    assert {"NODE", "THIS_JOBSET"} < variables.keys()
    volumes = named(spec["volumes"])
    mounts = {mount["mountPath"]: mount for mount in main["volumeMounts"] + wait["volumeMounts"]}
    assert mounts["/memory"]["name"] == mounts["/dev/shm"]["name"]
    assert volumes[mounts["/dev/shm"]["name"]]["emptyDir"] == {"medium": "Memory", "sizeLimit": "250Gi"}
    assert [mounts[path]["subPath"] for path in ("/data", "/checkpoints")] == ["sets", "checkpoints"]
    assert mounts["/tmp/launcher"] == {"name": "launcher", "mountPath": "/tmp/launcher"}

    test = suite["tests"]["nightly"]
    assert (test["retries"], test["timeout"], suite["accelerators"][0]["chip"]) == (3, "3600s", "h200")
    (other,) = yaml.safe_load((project.path / "nightly-objects.yaml").read_text())["items"]
    assert other["kind"] == "ComputeDomain"
    for word in "Service nightly", "ComputeDomain nightly-domain", "livenessProbe", "exporter", "suspend", "subdomain":
        assert word in notes


def test_its_script_does_what_the_container_did(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("launcher")
    _, suite, _ = convert(project, RECIPE.replace("/tmp/launcher", str(folder)))
    test = suite["tests"]["nightly"]
    local = {key: test[key] for key in ("setup", "run", "env")}
    project.suite(yaml.safe_dump({"tests": {"t": local}}))
    job = project.run(env={"THIS_JOBSET": "sd-1", "NODE": "node-7"})["t"]
    assert (project.path / job["folder"] / "attempt-1/host-0.log").read_text().splitlines()[-2:] == [
        "sd-1-slice-0-0.sd-1.ml.svc.cluster.local:6002 $(MASTER_PORT) $(LATER) `x` ${{ y }}",
        "launched with port 6002 on node-7",
    ]


def test_files_as_people_save_them(project):
    objects = list(yaml.safe_load_all(RECIPE))
    objects[3]["spec"]["replicatedJobs"][0]["template"]["spec"]["template"]["metadata"]["annotations"][
        "gke-gcsfuse/volumes"
    ] = "true"
    live = copy.deepcopy(objects)
    for each in live:
        each["status"] = {"ready": 1}
        each["metadata"] |= {"uid": "1", "managedFields": [{}], "annotations": {"meta.helm.sh/release-name": "n"}}
    forms = {
        "windows": RECIPE.replace("\n", "\r\n").encode("utf-16"),
        "pasted": f"```yaml\n{RECIPE}```\n".encode("utf-8-sig"),
        "dry-run": f"NAME: nightly\nREVISION: 1\nMANIFEST:\n{RECIPE}\nNOTES:\nWatch it: with `kubectl`: so\n",
        "repeated": RECIPE.replace("  suspend: true\n", "  coordinator: {}\n  suspend: true\n"),
        "list": yaml.safe_dump({"kind": "List", "items": live}),
        "json": json.dumps({"kind": "List", "items": live}, indent="\t"),
    }
    expected = pods(convert(project, RECIPE, "plain")[2])["slice"]["spec"]
    for name, text in forms.items():
        assert pods(convert(project, text, name)[2])["slice"]["spec"] == expected, name
    piped = project.start("init", "piped", "--from-jobset", "-", stdin=subprocess.PIPE)
    assert "- The Service nightly was left out" in piped.communicate(RECIPE)[0]
    assert (project.path / "piped/shakedown.yaml").read_text() == (project.path / "plain/shakedown.yaml").read_text()


def test_no_credential_is_copied_and_no_setting_is_taken_for_one(project):
    values = [f"hush{number}hush{number}" for number in range(8)]
    hub = "hf_" + "a" * 34
    script = f"login --api-key {values[1]} https://me:{values[2]}@example.org/x {values[5]} {hub}"
    script += " --moe-token-dispatcher-type alltoall pad_token=endoftext; run(hf_token=args.hf_token)"
    env = {"WANDB_API_KEY": values[0], "DB_PASSWORD": "abc", "TOKEN_PATH": "/token", "USE_AUTH": "true"}
    env |= {"REDIS_PASSWORD": "7654321", "ASK_PASSWORD": "1", "PAD_TOKEN": "128001"}
    container = {
        "command": ["sh", "-c", script],
        "env": [{"name": name, "value": value} for name, value in env.items()],
        "volumeMounts": [{"name": "files", "mountPath": "/files"}],
    }
    pod = {
        "volumes": [
            {"name": "files", "configMap": {"name": "files"}},
            {"name": "s", "secret": {"secretName": "keys-2026"}},
        ],
        "initContainers": [
            {"name": "i", "image": "i", "args": ["--password", values[6], f"--env=GH_TOKEN={values[7]}"]}
        ],
    }
    files = {"a.sh": f'export HF_TOKEN="{values[3]}"\n', "b.yaml": f"wandb:\n  api_key: {values[4]}\n"}
    notes, suite, _ = convert(
        project,
        [
            jobset(job("a", container, pod)),
            {"kind": "ConfigMap", "metadata": {"name": "files"}, "data": files},
            {
                "kind": "Secret",
                "metadata": {"name": "keys-2026"},
                "data": {"k": base64.b64encode(values[5].encode()).decode()},
            },
        ],
    )
    written = notes + "".join(file.read_text() for file in project.path.rglob("*") if file.is_file())
    assert [text for text in ("hush", hub, "abc", "aHVzaD", "7654321") if text in written] == []
    assert "The Secret keys-2026 was left out" in notes and "secretName: keys-2026" in written
    test = suite["tests"]["set"]
    assert {"WANDB_API_KEY", "DB_PASSWORD", "HF_TOKEN"} < set(test["secrets"])
    assert test["env"] == {"TOKEN_PATH": "/token", "USE_AUTH": "true", "ASK_PASSWORD": "1", "PAD_TOKEN": "128001"}
    assert "alltoall pad_token=endoftext; run(hf_token=args.hf_token)" in test["run"]
    assert (project.path / "set-files/files/a.sh").read_text() == 'export HF_TOKEN="${HF_TOKEN}"\n'


def test_several_replicated_jobs_become_roles(project):
    server = {
        "image": "example.org/server:1",
        "ports": [{"name": "http", "containerPort": 8000}],
        "readinessProbe": {"httpGet": {"path": "/health", "port": "http"}},
        "resources": {"limits": {"nvidia.com/gpu": 2}},
    }
    long = "the-server-of-the-largest-model"
    client = {"command": ["bench", f"http://set-{long}-0-0.set:8000", "it's"]}
    needs = [{"name": long, "status": "Ready"}, {"name": "prepare", "status": "Complete"}]
    jobs = job(long, server, {"nodeSelector": {"pool": "gpu"}}, {"parallelism": 2}), job("prepare", {"command": None})
    policy = {"operator": "All", "targetReplicatedJobs": ["prepare", "client"]}
    notes, suite, ours = convert(project, [jobset(*jobs, job("client", client, dependsOn=needs), successPolicy=policy)])
    (short, serving), (_, preparing), (_, asking) = suite["tests"]["set"]["roles"].items()
    assert [serving[key] for key in ("service", "port", "ready", "hosts")] == [True, 8000, {"http": "/health"}, 2]
    assert asking["needs"] == [short, "prepare"] and "entry point" in notes
    said = subprocess.check_output(["bash", "-c", 'bench() { echo "$@"; }; ' + asking["run"]], env={"THIS_JOBSET": "j"})
    assert said.decode() == f"http://j-{short}-0-0.j:8000 it's\n"
    assert subprocess.run(["bash", "-c", preparing["run"]], capture_output=True, env=os.environ).returncode != 0
    specs = {name: pod["spec"] for name, pod in pods(ours).items()}
    assert [spec["containers"][0]["image"] for spec in specs.values()] == ["example.org/server:1"] + [
        "example.org/a:1"
    ] * 2
    assert specs[short]["nodeSelector"] == {"pool": "gpu"} and "nodeSelector" not in specs["client"]
    assert specs[short]["containers"][0]["resources"] == {"limits": {"nvidia.com/gpu": 2}}


TPU = {"cloud.google.com/gke-tpu-accelerator": "tpu-v6e-slice", "cloud.google.com/gke-tpu-topology": "4x4"}
CHIPS = {"resources": {"limits": {"google.com/tpu": 4}}}


def test_a_tpu_slice_gets_its_name_and_each_jobset_its_test(project):
    slices = job("a", CHIPS, {"nodeSelector": TPU}, {"parallelism": 4}, replicas=2)
    _, suite, ours = convert(project, [jobset(slices), jobset(job("b"))])
    assert [suite["tests"]["set"][key] for key in ("accelerator", "slices")] == ["v6e-16", 2]
    assert pods(ours)["slice"]["spec"]["nodeSelector"] == TPU
    assert suite["tests"]["set-2"]["run"] == "run b\n"


@pytest.mark.parametrize(("operator", "platform"), [("In", "linux/arm64"), ("NotIn", None)])
def test_pods_for_arm_nodes_set_the_platform(project, operator, platform):
    terms = [{"matchExpressions": [{"key": "kubernetes.io/arch", "operator": operator, "values": ["arm64"]}]}]
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}
    stamped = {"env": [{"name": "RUN_ID", "value": "train-2027-01-15-04-00-00"}]}
    notes, suite, _ = convert(project, [jobset(job("a", stamped, {"affinity": affinity}))])
    assert suite["targets"]["set"].get("platform") == platform
    assert "RUN_ID holds a time" in notes


def test_pathways_becomes_its_launcher(project):
    scratch, manager = "--gcs_scratch_location=gs://b/tmp", "--resource_manager_address=$(PATHWAYS_HEAD):29001"
    servers = [
        {
            "name": "p",
            "image": "example.org/proxy:1",
            "args": [manager, scratch, "--num_elastic_slices=1", "--xla_a=1"],
        },
        {"name": "m", "image": "example.org/server:1", "args": [scratch, "--node_type=resource_manager"]},
    ]
    worker = CHIPS | {"image": "example.org/server:1", "command": None, "args": [manager, scratch]}
    worker["env"] = [{"name": "TPU_MIN_LOG_LEVEL", "value": "2"}]
    workers = job(
        "w",
        worker,
        {"nodeSelector": TPU, "priorityClassName": "high"},
        {"parallelism": 4, "backoffLimit": 12},
        replicas=2,
    )
    _, suite, ours = convert(project, [jobset(workers, job("h", pod={"initContainers": servers}))])
    assert suite["stacks"]["set"]["pathways"] == {"server": "example.org/server:1", "proxy": "example.org/proxy:1"}
    test = suite["tests"]["set"]
    assert [test[key] for key in ("launcher", "accelerator", "slices", "run")] == ["pathways", "v6e-16", 2, "run h\n"]
    assert test["pathways"] == {
        "scratch": "gs://b/tmp",
        "elastic_slices": 1,
        "restarts": 3,
        "proxy": {"args": ["--xla_a=1"]},
        "worker": {"env": {"TPU_MIN_LOG_LEVEL": "2"}},
    }
    head, slices = (pod["spec"] for pod in pods(ours).values())
    assert (len(head["initContainers"]), head.get("nodeSelector") or None) == (2, None)
    assert (len(slices["containers"]), slices["priorityClassName"]) == (1, "high")


def maps_in(value):
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else []:
        yield from maps_in(item)


def test_a_field_that_it_does_not_know_is_carried_over_at_every_level(project):
    source = jobset(job("a", {"resources": {}}, spec={"x": {}}), network={})
    for number, place in enumerate(list(maps_in(source))):
        place[f"future{number}"] = {"kept": number}
    ours = json.dumps(convert(project, [source])[2])
    assert number > 8
    assert [each for each in range(number + 1) if f'"future{each}": {{"kept": {each}}}' not in ours] == []


def test_a_damaged_jobset_is_converted_or_refused_and_leaves_no_part(project):
    chance = random.Random(19)
    statuses = set()
    for trial in range(150):
        objects = list(yaml.safe_load_all(RECIPE))
        for _ in range(2):
            place = chance.choice([each for each in maps_in(objects) if each])
            place[chance.choice(list(place))] = chance.choice([None, "", "../x", -1, [], [1], [{}], {}, {"a": 1}])
        project.write("rendered", yaml.safe_dump_all(objects))
        statuses.add(status := project.call("init", trial, "--from-jobset", "rendered", status=None).returncode)
        assert (status == 0) == any(file.is_file() for file in (project.path / str(trial)).rglob("*")), objects
    assert statuses == {0, 2}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "has no JobSet, and no other Kubernetes object"),
        ("kind: Job\n---\nkind: Service", "has no JobSet, only: Job, Service"),
        ("kind: JobSet\nspec:\n  {{- if .Values.queue }}\n  suspend: true\n  {{- end }}", "render it first"),
        (yaml.safe_dump(jobset()), "has no replicated job"),
        (yaml.safe_dump(jobset(job("a", replicas=0))), "replicas must be a number from 1"),
        (yaml.safe_dump(jobset(job("a", {"image": None}))), "names no image"),
        (yaml.safe_dump(jobset(job("a"), job("a"))), "two replicated jobs are called a"),
    ],
)
def test_what_is_no_jobset_is_refused(project, text, said):
    project.write("rendered", text)
    assert said in project.call("init", "--from-jobset", "rendered", status=2).stderr


def test_other_objects_stay_whole_and_none_that_a_pod_needs_is_lost(project):
    # In the order of `kubectl get`, with the name after the items.
    volume = {"configMap": {"items": [{"key": "A", "path": "a"}], "name": "settings"}, "name": "v"}
    container = {
        "envFrom": [{"configMapRef": {"name": "settings"}}],
        "volumeMounts": [{"name": "v", "mountPath": "/a", "subPath": "a"}],
    }
    others = [
        {"kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"A": "1"}},
        {"kind": "PriorityClass", "metadata": {"name": "high"}, "value": 1000},
        {"kind": "Scaler", "metadata": {"name": "s"}, "spec": {"share": 0.5, "data": {"most": 3}, "rules": []}},
    ]
    convert(project, [*others, jobset(job("a", container, {"volumes": [volume]}))])
    assert yaml.safe_load((project.path / "set-objects.yaml").read_text())["items"] == others


def test_old_names_that_are_passed_on_are_noted(project):
    def label(key, value):
        return {"key": f"jobset.sigs.k8s.io/{key}", "operator": "In", "values": [value]}

    selector = {"matchExpressions": [label("jobset-name", "set"), label("replicatedjob-name", "a")]}
    spread = {"topologySpreadConstraints": [{"labelSelector": selector}]}
    hook = {"lifecycle": {"postStart": {"exec": {"command": ["ping", "set-a-0-0.set"]}}}}
    probe = {"kind": "Probe", "metadata": {"name": "p"}, "spec": {"target": "set-a-0-0.set:80"}}
    notes, _, _ = convert(project, [jobset(job("a", hook, spread)), probe])
    for said in "names the JobSet set", "job a, which is now slice", "The target still has", "The Probe p still has":
        assert said in notes


def test_a_key_that_starts_with_a_slash_is_no_path(project):
    key = "/JalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY"
    variables = [{"name": "AWS_SECRET_ACCESS_KEY", "value": key}, {"name": "HF_TOKEN", "value": "/run/secrets/token"}]
    notes, suite, _ = convert(
        project, [jobset(job("a", {"env": variables}), job("b", spec={"activeDeadlineSeconds": 9}))]
    )
    assert suite["tests"]["set"]["secrets"] == ["AWS_SECRET_ACCESS_KEY"]
    assert key not in json.dumps(suite) and "/run/secrets/token" in json.dumps(suite)
    assert "differ in activeDeadlineSeconds" in notes
