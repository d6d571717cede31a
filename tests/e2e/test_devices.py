"""The devices that a workload saw, and `doctor --probe`. No GPU is here, so JAX and PyTorch on one are stand-ins."""

import pytest
import yaml
from beds.ssh import Bed
from lab import Lab
from support import step_lines

pytestmark = pytest.mark.xdist_group("devices")

# As the real ones, they start a back end only when asked, and JAX drops it in an exit handler of its own.
STAND_INS = {
    "jax/__init__.py": "from jax._src.xla_bridge import devices",
    "jax/_src/xla_bridge.py": """
        import atexit, os, types
        _default_backend = None
        def devices():
            global _default_backend
            platform, count = os.environ["HAS"].split()
            found = [
                types.SimpleNamespace(platform=platform, device_kind="Kind 1", id=i, local_hardware_id=i)
                for i in range(int(count))
            ]
            for device in found if platform == "tpu" else ():
                device.coords = [device.id // 2, 0, 0]
            _default_backend = types.SimpleNamespace(local_devices=lambda: found)
        atexit.register(lambda: globals().update(_default_backend=None))
    """,
    "torch/__init__.py": """
        import os, types
        count = int(os.environ.get("GPUS", 0))
        cuda = types.SimpleNamespace(
            is_initialized=lambda: count > 0, device_count=lambda: count, get_device_name=lambda index: "Kind 2"
        )
    """,
}
JAX = "python3 -c 'import jax; jax.devices()'"
TORCH = "python3 -c 'import torch'"
# Each test, the devices that are recorded, and what its failure says.
CASES = {
    "all": ({"run": f"HAS='gpu 4' {JAX}"}, "4 x Kind 1", None),
    "cpu": ({"run": f"HAS='cpu 4' {JAX}"}, "cpu", "ran on the CPU"),
    "one": ({"run": f"HAS='gpu 1' {JAX}"}, "1 x Kind 1", "saw 1 of the 4 chips"),
    "one-twice-over": ({"run": f"HAS='gpu 1' {JAX}", "processes": 4}, "1 x Kind 1", "saw 1 of the 4 chips"),
    "one-each": ({"run": f"CUDA_VISIBLE_DEVICES=$LOCAL_RANK HAS='gpu 1' {JAX}", "processes": 4}, "4 x Kind 1", None),
    "helper": ({"run": f"HAS='gpu 4' {JAX}; HAS='cpu 1' {JAX}"}, "4 x Kind 1", None),
    "only-imported": ({"run": f"python3 -c 'import jax'; {TORCH}"}, None, None),
    "meant": ({"run": f"HAS='cpu 1' {JAX}", "allow": ["idle-devices"]}, "cpu", None),
    "here": ({"run": f"HAS='cpu 1' {JAX}", "target": "local"}, "cpu", None),
    "cores-are-not-chips": ({"run": f"HAS='tpu 4' {JAX}", "accelerator": "v5p-8"}, "2 x Kind 1", "saw 2 of the 4"),
    "torch": ({"run": f"GPUS=4 {TORCH}"}, "4 x Kind 2", None),
    "torch-trains-on-cpu": ({"run": f"{TORCH}; {step_lines(3)}"}, None, "ran on the CPU"),
}


@pytest.fixture(scope="module")
def bed():
    with Bed().running() as running:
        yield running


@pytest.fixture
def lab(tmp_path, bed):
    return Lab(tmp_path, bed)


def test_a_job_that_leaves_its_chips_idle_fails(lab, bed):
    for name, text in STAND_INS.items():
        lab.write(name, text)
    tests = {name: {"target": "lab", "accelerator": "l4-4"} | test for name, (test, _, _) in CASES.items()}
    lab.suite(yaml.safe_dump({"targets": {"lab": bed.target()}, "tests": tests}))
    for name, job in lab.run(status=1).items():
        _, devices, complaint = CASES[name]
        assert (job["ran_on"]["devices"], job["verdict"]) == (devices, "failed" if complaint else "passed"), name
        assert not complaint or complaint in job["failure"]["evidence"][0]["text"]


OPENS_THE_CARD = "import jax, os, time; jax.devices(); card = open('/dev/nvidia0')\n"
# Memory takes time to free, during which a process still has its files.
FORKS_END = """
for _ in range(12):
    if os.fork() == 0:
        batch = b"x" * (200 << 20)
        os._exit(0)
    os.wait()
"""
A_FORK_STAYS = "time.sleep(600 if os.fork() == 0 else 5)"
# Plain files stand in for the driver's, in a /dev of the run's own.
WITH_A_CARD = """
    mkdir dev; touch dev/null dev/urandom dev/nvidiactl dev/nvidia0; ln -s /proc/self/fd dev/fd
    for name in null urandom; do mount --bind /dev/$name dev/$name; done
    mount --rbind dev /dev; exec "$@"
"""


@pytest.mark.parametrize("forks", [FORKS_END, A_FORK_STAYS], ids=["ending", "orphaned"])
def test_forks_that_inherit_the_card_do_not_pass_for_its_users(project, forks):
    for name, text in (STAND_INS | {"train.py": OPENS_THE_CARD + forks}).items():
        project.write(name, text)
    project.suite("""tests: {t: {run: "HAS='cpu 1' python3 train.py; sleep 1", accelerator: l4-1}}""")
    job = project.run(status=1, prefix=["unshare", "-rm", "sh", "-ec", WITH_A_CARD, "sh"])["t"]
    assert "idle-devices" in [doubt["kind"] for doubt in job["doubts"]]


def probed(lab, status):
    checks = lab.json("doctor", "--probe", status=status)["checks"]
    return {it["subject"].removeprefix("probe: "): it for it in checks if it["subject"].startswith("probe: ")}


def problems(found):
    return {subject: it["detail"] for subject, it in found.items() if not it["ok"]}


def test_a_probe_runs_none_of_the_suite_and_leaves_no_history(lab):
    lab.test(hosts=2, run=f"touch {lab.path}/ran", setup="exit 1")
    found = probed(lab, 0)
    assert list(found) == ["job", "devices", "network", "output", "shared"]
    assert "2 hosts met at 10.77.0." in found["network"]["detail"] and not (lab.path / "ran").exists()
    lab.call("history", "show", "doctor-probe[target=lab]", status=2)
    assert lab.run("--resume", status=1)["t"]["verdict"] == "failed"


def test_a_probe_says_what_to_fix(lab):
    # Nothing listens at the launcher's address, and each machine has a /run of its own.
    target = {"addresses": {"h1": "10.77.0.1", "h2": "10.77.0.1"}, "shared": "/run/shared"}
    lab.test(target, hosts=2, accelerator="l4-4", env={"SHAKEDOWN_PROBE_SECONDS": "1"})
    found = problems(probed(lab, 1))
    assert list(found) == ["devices", "network", "shared"]
    assert "0 of the 4 devices" in found["devices"] and "cannot reach 10.77.0.1:" in found["network"]
    assert "what host 0 wrote" in found["shared"]
    lab.test({"host_setup": "echo no licence; exit 1"})
    assert "no licence" in problems(probed(lab, 1))["job"]
