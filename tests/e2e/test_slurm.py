"""What only the Slurm back end does, against a real Slurm."""

import json
import time

import pytest
import yaml
from beds.slurm import Bed
from browsing import read_while_it_grows
from support import Project, job_of, step_lines, wait_until

pytestmark = pytest.mark.xdist_group("slurm")


@pytest.fixture(scope="module")
def slurm():
    with Bed().running() as bed:
        yield bed


@pytest.fixture
def cluster(tmp_path, slurm):
    return Project(tmp_path, slurm.prefix())


def write_suite(project, target=None, **test):
    target = {"backend": "slurm"} | (target or {})
    project.suite(yaml.safe_dump({"targets": {"c": target}, "tests": {"t": {"target": "c", "run": "true"} | test}}))


def test_the_manifest_needs_no_slurm(project):
    write_suite(project, {"partition": "main", "gpus": 8}, hosts=2)
    manifest = yaml.safe_load(project.call("plan", "--manifest", env={"PATH": "/nowhere"}).stdout)
    assert {"--nodes=2", "--gres=gpu:8", "--no-requeue"} <= set(manifest["sbatch"]) and "srun" in manifest["script"]
    assert "sbatch, which is not on PATH" in project.call("run", status=2, env={"PATH": "/nowhere"}).stderr
    assert not (project.path / ".shakedown").exists()


@pytest.mark.parametrize(("target", "test"), [({"partition": "nowhere"}, {}), ({"gpus": 9}, {}), ({}, {"hosts": 9})])
def test_a_job_that_slurm_would_refuse_starts_nothing(cluster, target, test):
    write_suite(cluster, target, **test)
    assert "Slurm would refuse" in cluster.call("run", status=2).stderr
    assert not cluster.json("doctor", status=1)["ok"]


def test_roles_with_nodes_of_their_own_are_one_heterogeneous_job(cluster):
    says = "echo $SLURM_JOB_PARTITION ${SLURM_GPUS_ON_NODE:-no} GPUs"
    server = {"run": f"{says}; sleep 600", "service": True, "ready": {"log": "GPUs"}}
    roles = {"client": {"run": says}, "server": server}
    target = {"backend": "slurm", "partition": "main", "gpus": 2, "extras": []}
    target["role_nodes"] = {"client": {"partition": "high", "gpus": 0}}
    cluster.suite(yaml.safe_dump({"targets": {"c": target}, "tests": {"t": {"target": "c", "roles": roles}}}))
    assert cluster.run()["t"]["verdict"] == "passed"
    assert [line["text"] for line in cluster.json("logs", 1)["lines"]] == ["high no GPUs", "main 2 GPUs"]


def test_a_retry_avoids_the_blamed_node_if_it_can(cluster):
    dies_once = "if [ $SHAKEDOWN_HOST$SHAKEDOWN_ATTEMPT = 01 ]; then kill -9 $PPID; fi"
    write_suite(cluster, run=dies_once)
    first, second = (attempt["machines"] for attempt in cluster.run()["t"]["attempt_log"])
    assert first != second
    write_suite(cluster, {"options": ["--exclude=n2,n3"]}, run=dies_once)
    assert [attempt["machines"] for attempt in cluster.run()["t"]["attempt_log"]] == [["n1"], ["n1"]]


def test_a_job_that_waits_too_long_leaves_the_queue(cluster, slurm):
    write_suite(cluster, {"options": ["--begin=now+1hour"]}, queue_timeout="1s", timeout="500ms", retries=0)
    assert cluster.run(status=3)["t"]["failure"]["cause"] == "capacity"
    assert slurm.leftovers() == []


def test_a_job_that_waits_says_why_and_where_it_stands(cluster, slurm):
    earlier = slurm.on("ctl", "sbatch", "--parsable", "--begin=now+1hour", "--wrap=true").strip()
    write_suite(cluster, {"options": ["--begin=now+1hour"]})
    run = cluster.start("run")
    wanted = "is PENDING (BeginTime), 2 of 2 in main, expected to start at 2"
    wait_until(lambda: wanted in cluster.call("status", status=None).stdout)
    cluster.call("cancel")
    slurm.on("ctl", "scancel", earlier)
    assert wanted in run.communicate()[1]


def test_the_coordinator_and_the_machines_are_where_the_tasks_are(cluster):
    """Newer releases order tasks by the topology, which this one does only when it is told to."""
    layout = {"options": ["--nodelist=n1,n2"], "srun_options": ["--distribution=arbitrary", "--nodelist=n2,n1"]}
    write_suite(cluster, layout, hosts=2, run="echo $(uname -n) ${SHAKEDOWN_COORDINATOR%:*}")
    assert cluster.run()["t"]["attempt_log"][0]["machines"] == ["n2", "n1"]
    assert [cluster.call("logs", 1, "--host", host).stdout for host in (0, 1)] == ["n2 n2\n", "n1 n2\n"]


def test_no_host_and_no_clock_starts_until_every_task_has_begun(cluster):
    """The prolog holds up one task, as Pyxis does while it imports an image."""
    prolog = cluster.write(
        "prolog", f"#!/bin/sh\nuntil [ $SLURM_PROCID = 0 -o -e {cluster.path}/open ]; do sleep 0.1; done"
    )
    prolog.chmod(0o755)
    write_suite(cluster, {"srun_options": [f"--task-prolog={prolog}"]}, hosts=2, run=f"test -e {cluster.path}/open")
    run = cluster.start("run", "--json")
    wait_until(lambda: "has its nodes" in cluster.call("status", status=None).stdout)
    assert cluster.json("status")["jobs"][0]["state"] == "queued"
    cluster.write("open", "")
    assert job_of(run)["attempts"] == 1


def test_a_job_ends_itself_once_its_owner_is_gone(cluster, slurm):
    write_suite(cluster, {"owner_timeout": "6s"}, run="echo up; sleep 600", retries=0)
    run = cluster.start_until_up()
    time.sleep(9)
    assert len(slurm.leftovers()) == 1
    run.kill()
    run.communicate()
    wait_until(lambda: slurm.leftovers() == [])
    failure = cluster.run("--resume", status=3)["t"]["failure"]
    assert failure["cause"] == "preempted" and "owner_timeout" in failure["hint"]


def test_a_job_whose_owner_went_while_it_was_queued_runs_nothing(cluster, slurm):
    write_suite(cluster, {"owner_timeout": "1s", "options": ["--hold"]}, run="touch ran")
    run = cluster.start("run")
    held = wait_until(lambda: slurm.on("ctl", "squeue", "-h", "-o", "%i").strip())
    run.kill()
    run.communicate()
    time.sleep(2)
    slurm.on("ctl", "scontrol", "release", held)
    wait_until(lambda: slurm.leftovers() == [])
    (log,) = cluster.path.glob(".shakedown/runs/*/*/attempt-1/slurm.log")
    assert "owner_timeout" in log.read_text() and not (cluster.path / "ran").exists()


def test_gc_cancels_only_its_own_expired_jobs(cluster, slurm):
    write_suite(cluster)
    cluster.run()
    owner = (cluster.path / ".shakedown/owner").read_text().strip()
    comments = {"expired": f"{owner}:1", "fresh": f"{owner}:{int(time.time()) + 3600}", "foreign": "someone:1"}
    for name, comment in comments.items():
        slurm.on("ctl", "sbatch", "--hold", "-J", name, f"--comment=shakedown:{comment}", "--wrap=true")
    removed = cluster.json("gc", env={"SHAKEDOWN_CACHE": str(cluster.path / "cache")})["resources"]
    assert len(removed) == 1 and "expired" in json.dumps(removed)
    wait_until(lambda: sorted(slurm.leftovers()) == ["foreign PENDING", "fresh PENDING"])
    slurm.on("ctl", "scancel", "--state=PENDING")


@pytest.mark.parametrize("stack", [{"image": "example.org/jax:1"}, {"containerfile": "Containerfile"}])
def test_an_image_needs_pyxis(cluster, stack):
    tests = {"t": {"target": "c", "stack": "s", "run": "true"}}
    cluster.suite(yaml.safe_dump({"stacks": {"s": stack}, "targets": {"c": {"backend": "slurm"}}, "tests": tests}))
    assert "install Pyxis" in cluster.call("run", status=2).stderr


def test_the_dashboard_follows_a_live_log(cluster, slurm, visit, serve):
    read_while_it_grows(visit, cluster, serve, slurm.target())


def test_a_served_job_is_cancelled_by_name_and_its_target_counts_only_what_happened(cluster, slurm, serve):
    go = cluster.path / "go"
    resumes = f"if [ $SHAKEDOWN_ATTEMPT = 1 ]; then {step_lines(3)}; sleep 600; fi; {step_lines(6, first=2)}"
    tests = {
        "waits": {"run": "echo up; sleep 600", "hosts": 2},
        "recovers": {"run": resumes, "interrupt": {"host": 0, "at_step": 2}},
        "held": {"run": f"touch {go}", "target": "held"},
    }
    targets = {"c": {"backend": "slurm"}, "held": {"backend": "slurm", "options": ["--hold"]}}
    cluster.suite(
        yaml.safe_dump({"targets": targets, "tests": {name: {"target": "c"} | tests[name] for name in tests}})
    )
    run = cluster.start("run", "--json")
    wait_until(lambda: len(list(cluster.path.glob(".shakedown/runs/1/*/attempt-[12]/host-0.log"))) >= 3, 120)
    # Outside the bed, where the test can reach it. It speaks to the run through the store.
    server = serve(Project(cluster.path))
    ids = dict(server.sql("SELECT name, id FROM jobs"))
    server.post(f"/api/v1/jobs/{ids['waits']}/cancel", {"by": "Ada"})
    wait_until(lambda: server.sql("SELECT count(*) FROM attempts WHERE released") == [(3,)], 120)
    assert server.get(f"/api/v1/jobs/{ids['waits']}")["reason"] == "by Ada, from the dashboard or the API"
    total = server.get("/api/v1/targets/c")["total"]
    assert (total["attempts"], total["infra_failures"], total["lost_host_hours"]) == (3, 0, 0)

    # A job that starts and ends while nothing watches has run for as long as its host says.
    run.kill()
    run.communicate()
    slurm.on("ctl", "sh", "-c", "scontrol release $(squeue -h -o %i -t pending)")
    wait_until(lambda: go.exists() and not slurm.leftovers(), 120)
    back = time.time() * 1000
    cluster.call("run", "--resume", status=None)
    ((started, ended),) = server.sql("SELECT started, ended FROM attempts WHERE target = 'held'")
    assert started < ended < back
