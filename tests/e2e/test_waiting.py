"""A job that waits says why, and a bucket that cannot be read is found before anything is paid for."""

import buckets
import pytest
from beds.ssh import Bed
from lab import Lab
from support import wait_until

pytestmark = pytest.mark.xdist_group("waiting")


@pytest.fixture(scope="module")
def bed():
    with Bed().running() as running:
        yield running


def reasons(project):
    return [job["reason"] for job in project.json("status")["jobs"]]


def test_jobs_behind_a_targets_capacity_know_their_places(project, serve, browser):
    project.suite("""
        targets: {small: {backend: local, capacity: 1}}
        tests: {t: {target: small, matrix: {n: [1, 2, 3]}, run: "echo up; until [ -e open ]; do sleep 0.1; done"}}
    """)
    run = project.start_until_up()
    full = 'target "small" has 1 of its 1 host in use; '
    wait_until(lambda: reasons(project) == [None, full + "next in line", full + "number 2 in line"])
    assert "next in line" in project.call("status").stdout
    page = browser.new_page()
    url = serve(project, "--no-gc").url
    for place in ("runs/1", "jobs/3"):
        page.goto(f"{url}/#/{place}")
        page.get_by_text("number 2 in line").wait_for()
    project.write("open", "")
    assert f"waiting t[n=2]: {full}next in line" in run.communicate()[1]
    assert reasons(project) == [None] * 3


def test_a_job_says_which_machines_it_waits_for(tmp_path, bed):
    first, second = (Lab(tmp_path / name, bed) for name in ("first", "second"))
    first.test({"machines": ["h1"]}, run=f"echo up; {first.gate}")
    second.test(hosts=2)
    runs = [first.start_until_up(), second.start("run")]
    wait_until(lambda: "it needs 2 hosts, and 1 is free; h1: busy" in second.call("status", status=None).stdout)
    first.open_gate()
    for run in runs:
        run.communicate()
    assert [run.returncode for run in runs] == [0, 0] and reasons(second) == [None]


def test_a_bucket_that_cannot_be_read_starts_nothing(tmp_path, bed):
    lab = Lab(tmp_path, bed)
    buckets.install()
    with buckets.serving(bed, "s3") as variables:
        env = variables | {"PATH": f"{buckets.PROGRAMS}:/usr/sbin:/usr/bin:/bin"}
        lab.test({"shared": "s3://bucket/ci"})
        assert lab.json("doctor", env=env)["ok"]
        assert "Forbidden" in lab.call("run", env=env | {"AWS_SECRET_ACCESS_KEY": "wrong"}, status=2).stderr
        lab.test({"shared": "s3://misspelt/ci"})
        assert "no such bucket" in lab.call("run", env=env, status=2).stderr
    # With a file named, Google's library looks for no other login.
    lab.test({"shared": "gs://bucket/ci"})
    env |= {"GOOGLE_APPLICATION_CREDENTIALS": str(lab.path / "missing"), "GCE_METADATA_HOST": "127.0.0.1:9"}
    env |= {"RCLONE_GCS_ENDPOINT": "http://127.0.0.1:9/"}
    assert "gcloud auth application-default login" in lab.call("run", env=env, status=2).stderr
    assert not (lab.path / ".shakedown").exists()
