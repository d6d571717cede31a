"""A drain leaves the cluster's nodes as it found them, whatever happens."""

import pytest
import yaml
from beds.kubernetes import Bed
from recovering import trainer
from support import Project, job_of, wait_until

pytestmark = pytest.mark.xdist_group("kubernetes")

# The evicted pod lingers, so that the node stays cordoned for long enough to be seen.
LINGERS = trainer("trap 'sleep 15; exit 1' TERM").replace(" | 2:13", "")


@pytest.fixture(scope="module")
def bed():
    with Bed().running() as running:
        yield running


def start_draining(tmp_path, bed):
    project = Project(tmp_path, bed.prefix())
    test = {"target": "c", "run": LINGERS, "retries": 0, "interrupt": {"at_step": 7, "how": "drain"}}
    project.suite(yaml.safe_dump({"targets": {"c": bed.target()}, "tests": {"t": test}}))
    launcher = project.start("run")
    (node,) = wait_until(bed.cordoned, 120)
    launcher.kill()
    launcher.communicate()
    return project, node


def test_a_launcher_that_is_killed_during_a_drain_finishes_it_on_resuming(tmp_path, bed):
    project, _ = start_draining(tmp_path, bed)
    job = job_of(project.start("run", "--resume", "--json"))
    assert ([each["landed"] for each in job["interruptions"]], job["attempts"]) == ([True], 2)
    assert bed.cordoned() == []


def test_gc_uncordons_what_was_forgotten_and_no_other_node(tmp_path, bed):
    project, node = start_draining(tmp_path, bed)
    other = next(each["metadata"]["name"] for each in bed.objects("nodes") if each["metadata"]["name"] != node)
    bed.kubectl("cordon", other)
    bed.kubectl("label", "--overwrite", "node", node, "shakedown/expires=1")
    assert node in project.call("gc", env={"SHAKEDOWN_CACHE": str(project.path / "cache")}).stdout
    project.call("cancel", status=None)
    assert bed.cordoned() == [other]
    bed.kubectl("uncordon", other)
