"""The `local` tests of the examples, with real JAX, MaxText and AXLearn. test_maxtext.py has deepseek-refactor's."""

import pytest

pytestmark = pytest.mark.timeout(3600)


def run_locally(project, example):
    project.call("init", "--example", example)
    jobs = project.run("-k", "local")
    assert {job["verdict"] for job in jobs.values()} == {"passed"}
    return jobs


def test_distributed_init(project):
    assert len(run_locally(project, "distributed-init")) == 2


def test_maxtext_gpu(project):
    assert run_locally(project, "maxtext-gpu")["local"]["metrics"]["loss"]["count"] == 15


def test_axlearn_unit_tests_give_a_result_for_each_case_on_two_versions_of_jax(project):
    versions = set()
    for job in run_locally(project, "axlearn-unit-tests").values():
        assert job["metrics"]["tests_passed"]["value"] > 20
        versions.add(project.json("stack", "show", job["id"])["packages"]["jax"])
    assert versions == {"0.4.21", "0.4.23"}


def test_throughput(project):
    jobs = run_locally(project, "throughput")
    assert {"loss", "step_time"} <= jobs["local-fuji"]["metrics"].keys()
    assert jobs["local-maxtext"]["metrics"]["tokens_per_second_per_device"]["value"] > 0


def test_convert_and_sweep(project):
    job = run_locally(project, "convert-and-sweep")["local-train[width=32]"]
    assert "restoring params from" in project.call("logs", job["id"]).stdout


def test_maxtext_recovery(project):
    project.call("init", "--example", "maxtext-recovery")
    jobs = project.run("-k", "local", "-j", 1)
    assert [job["attempts"] for job in jobs.values()] == [3, 1]
    for job in jobs.values():
        first, second = job["interruptions"]
        assert 50 <= first["restored_step"] <= first["step"] < 200 <= second["restored_step"]
        assert all(each["resumed_step"] == each["restored_step"] + 1 for each in (first, second))
        assert 0 < job["metrics"]["goodput"]["value"] < 1 and job["metrics"]["time_to_recover"]["value"] > 0
