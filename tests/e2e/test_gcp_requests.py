"""What `plan --manifest` would ask of Google Cloud, against its discovery documents."""

import time
from datetime import datetime

import pytest
import yaml
from discovery import Violation, document
from google_cloud import GoogleCloud


@pytest.fixture
def manifests(project):
    """The checked requests of a suite's jobs. Planning must not call the stand-in."""
    cloud = GoogleCloud()
    server = cloud.serve()

    def plan(suite, status=0):
        project.suite(suite)
        result = project.call("plan", "--manifest", env=cloud.variables() | {"PATH": "/nowhere"}, status=status)
        found = list(yaml.safe_load_all(result.stdout))
        for manifest in found:
            api, path = manifest["url"].removeprefix(cloud.url + "/").split("/", 1)
            document(api).check_request(manifest["method"], "/" + path, manifest["body"])
        return result.stderr if status else found

    yield plan
    server.shutdown()
    assert cloud.calls == []


def test_unit_tests_on_two_tpus_each_get_their_project_and_network(manifests):
    v5e, v5p = manifests("""
        targets:
          v5e: {backend: gcp, accelerator: v5e-4, project: one, zone: us-east1-c, network: a, subnetwork: a-east,
                provisioning: reserved}
          v5p: {backend: gcp, accelerator: v5p-8, project: two, zone: us-east5-a, network: b, subnetwork: b-east,
                provisioning: spot, runtime_version: custom, internal_ips: true, network_tags: [ssh],
                service_account: ci@two.example.org, labels: {team: ml}}
        tests:
          unit: {matrix: {target: [v5e, v5p]}, run: pytest axlearn/common}
    """)
    assert "/v2/projects/one/locations/us-east1-c/queuedResources?" in v5e["url"]
    assert "/v2/projects/two/locations/us-east5-a/queuedResources?" in v5p["url"]
    first, second = (manifest["body"]["tpu"]["nodeSpec"][0]["node"] for manifest in (v5e, v5p))
    assert (first["acceleratorType"], first["runtimeVersion"]) == ("v5litepod-4", "v2-alpha-tpuv5-lite")
    assert (second["acceleratorType"], second["runtimeVersion"]) == ("v5p-8", "custom")
    assert first["networkConfig"] == {"enableExternalIps": True, "network": "a", "subnetwork": "a-east"}
    assert second["networkConfig"] == {"enableExternalIps": False, "network": "b", "subnetwork": "b-east"}
    assert v5e["body"]["reservationName"] == "projects/one/locations/us-east1-c/reservations/-"
    assert "spot" in v5p["body"] and "spot" not in v5e["body"] and "reservationName" not in v5p["body"]
    assert (second["tags"], second["serviceAccount"]["email"]) == (["ssh"], "ci@two.example.org")
    assert set(second["labels"]) == {"team", "shakedown-owner", "shakedown-expires"}


def test_gpu_vms_are_one_request_that_expires_by_itself(manifests):
    (manifest,) = manifests("""
        targets:
          a3: {backend: gcp, accelerator: h100-80gb-8, project: p, zone: us-east5-a, reservation: ours, subnetwork: s,
               network: projects/host/global/networks/shared, network_tags: [ssh], disk_size: 1Ti}
        tests:
          t: {target: a3, hosts: 3, run: x, timeout: 1h, queue_timeout: 1h}
    """)
    body, vm = manifest["body"], manifest["body"]["instanceProperties"]
    assert (body["count"], body["minCount"], vm["machineType"]) == ("3", "3", "a3-highgpu-8g")
    assert vm["networkInterfaces"][0]["network"] == "projects/host/global/networks/shared"
    assert vm["networkInterfaces"][0]["subnetwork"] == "projects/p/regions/us-east5/subnetworks/s"
    assert (vm["reservationAffinity"]["values"], vm["tags"]["items"]) == (["ours"], ["ssh"])
    assert vm["disks"][0]["initializeParams"]["diskSizeGb"] == "1024"
    expiry = int(vm["labels"]["shakedown-expires"])
    assert expiry == pytest.approx(time.time() + 3 * 3600, abs=600)
    assert vm["scheduling"]["terminationTime"] == time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(expiry))
    assert vm["scheduling"]["instanceTerminationAction"] == "DELETE"


def test_a_request_is_valid_for_its_queue_timeout_or_else_only_briefly(manifests):
    found = manifests("""
        targets: {c: {backend: gcp, accelerator: v5p-8, project: p, zone: z}}
        tests: {brief: {target: c, run: x}, patient: {target: c, run: x, queue_timeout: 10h}}
    """)
    ends = [datetime.fromisoformat(manifest["body"]["queueingPolicy"]["validUntilTime"]) for manifest in found]
    assert [end.timestamp() - time.time() for end in ends] == pytest.approx([1800, 36000], abs=600)


@pytest.mark.parametrize(
    ("keys", "model"),
    [
        ("accelerator: h200-141gb-8, reservation: r", "RESERVATION_BOUND"),
        ("accelerator: b200-8, reservation: r", "RESERVATION_BOUND"),
        ("accelerator: b200-8, provisioning: spot", "SPOT"),
        ("accelerator: h100-mega-80gb-8, reservation: r", "STANDARD"),
        ("accelerator: h100-mega-80gb-8, reservation: r, provisioning: reservation-bound", "RESERVATION_BOUND"),
    ],
)
def test_vms_in_a_dense_reservation_are_bound_to_it(manifests, keys, model):
    (found,) = manifests(
        f"targets: {{c: {{backend: gcp, project: p, zone: z, {keys}}}}}\ntests: {{t: {{target: c, run: x}}}}"
    )
    assert found["body"]["instanceProperties"]["scheduling"]["provisioningModel"] == model


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        ("", "machine_type"),
        ("accelerator: tpu7x-8", "runtime_version"),
        ("machine_type: m, provisioning: reserved", "reservation"),
    ],
)
def test_a_target_that_says_too_little_is_refused(manifests, keys, wanted):
    suite = f"targets: {{c: {{backend: gcp, project: p, zone: z, {keys}}}}}\ntests: {{t: {{target: c, run: x}}}}"
    assert f'a "{wanted}"' in manifests(suite, status=2)


@pytest.mark.parametrize(
    ("query", "body"),
    [
        ("", {"spots": {}}),
        ("", {"spot": True}),
        ("", {"name": "output only"}),
        ("", {"tpu": {"nodeSpec": [{"parent": "p", "node": {}}]}}),
        ("", {"queueingPolicy": {"validUntilTime": "tomorrow"}}),
        ("?force=true", {}),
        ("/x/y", {}),
    ],
)
def test_the_discovery_check_can_fail(query, body):
    document("tpu").check_request("POST", "/v2/projects/p/locations/z/queuedResources", {"spot": {}})
    with pytest.raises(Violation):
        document("tpu").check_request("POST", f"/v2/projects/p/locations/z/queuedResources{query}", body)
