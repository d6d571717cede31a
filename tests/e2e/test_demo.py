"""The demo, with real JAX."""

import shutil
from pathlib import Path

import pytest
import yaml
from support import ROOT

pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture
def demo(project, monkeypatch):
    # Otherwise each process compiles JAX from source, which takes longer than its job.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    shutil.copytree(ROOT / "examples/demo", project.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    return project


def test_the_demo_passes_on_two_versions_and_two_shapes(demo):
    jobs = demo.run()
    assert [job["verdict"] for job in jobs.values()] == ["passed"] * 10

    for stack, version in (("previous", "0.7.2"), ("current", "0.10.2")):
        log = Path(jobs[f"distributed-init[stack={stack},hosts=2]"]["folder"], "attempt-1/host-1.log")
        assert "sum over hosts: 3" in log.read_text()
        log = Path(jobs[f"train[stack={stack},hosts=2]"]["folder"], "attempt-1/host-1.log")
        assert f"JAX {version}, process 1 of 2" in log.read_text()
        assert jobs[f"unit-tests[stack={stack}]"]["metrics"]["tests_passed"]["value"] == 6

    assert {job["ran_on"]["devices"] for job in jobs.values()} == {"cpu"}
    losses = [job["metrics"]["loss"] for job in jobs.values() if job["test"] == "train"]
    assert [(loss["count"], loss["value"]) for loss in losses] == [(30, pytest.approx(1.4558, abs=1e-3))] * 4


def test_training_resumes_on_two_hosts_from_a_checkpoint_of_one(demo):
    suite = yaml.safe_load((demo.path / "shakedown.yaml").read_text())
    suite["tests"] = {
        "start": {"stack": "current", "run": 'python train.py --steps 20 --checkpoints "$SHAKEDOWN_SHARED"'},
        "finish": {
            "stack": "current",
            "hosts": 2,
            "needs": ["start"],
            "steps": 30,
            "run": 'python train.py --restore "${{ needs.start.shared }}"',
        },
    }
    demo.write("shakedown.yaml", yaml.safe_dump(suite))
    loss = demo.run()["finish"]["metrics"]["loss"]
    assert (loss["count"], loss["value"]) == (10, pytest.approx(1.4558, abs=1e-3))


def test_the_probe_uses_the_stacks_jax(demo):
    details = {check["subject"]: check["detail"] for check in demo.json("doctor", "--probe")["checks"]}
    assert details["probe: devices"] == "cpu; JAX 0.7.2 joined 2 processes on the CPU"
