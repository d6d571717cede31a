"""The parts of data/ssh/host.sh for machines that no test bed has, with stand-ins for their programs and devices."""

import shutil
import subprocess

import pytest
from support import ROOT


@pytest.fixture
def machine(project):
    """Runs a command after the script. It finds only stand-ins and harmless tools, and `sudo` just takes notes."""
    (project.path / "bin").mkdir()
    for tool in ("id", "stat", "sort"):
        (project.path / "bin" / tool).symlink_to(shutil.which(tool))

    def run(command, devices=(), **programs):
        for device in devices:
            project.write(f"dev/{device}", "")
        for name, body in ({"sudo": 'echo "sudo $*"'} | programs).items():
            project.write(f"bin/{name}", f"#!/bin/sh\n{body}").chmod(0o755)
        script = f". {ROOT}/data/ssh/host.sh; dev={project.path}/dev runtime=docker; {command}"
        bash = [shutil.which("bash"), "--norc", "-c", script]
        return subprocess.run(bash, env={"PATH": project.path / "bin"}, capture_output=True, text=True).stdout

    return run


@pytest.mark.parametrize(
    ("devices", "wanted"),
    [
        (["vfio/0"], {"--privileged", "--ulimit=memlock=-1:-1"}),
        (["nvidiactl"], {"--gpus=all", "--ulimit=memlock=-1:-1"}),
        (["kfd", "dri/renderD128"], {"--device=/dev/kfd", "--device=/dev/dri", "--ulimit=memlock=-1:-1"}),
        ([], set()),
    ],
)
def test_a_container_gets_the_accelerators_and_may_lock_memory_for_them(machine, devices, wanted):
    words = machine('container_command; echo "${command[@]}"', devices, docker="").split()
    assert {word for word in words if word.startswith(("--priv", "--ulimit", "--gpus", "--device"))} == wanted


def test_a_new_vm_gets_what_its_stack_needs(machine):
    assert "apt-get" not in machine("stack_script=x; equip", python3="")
    assert "install python3-pip" in machine("stack_script=x; equip", python3="exit 1")
    assert "install docker.io" in machine("image=x; equip")
    calls = machine("image=x; equip", ["nvidiactl"], docker="exit 1")
    assert "docker.io" not in calls and "install nvidia-container-toolkit" in calls and "docker.sock" in calls
    assert machine("image=x; equip", docker="", **{"nvidia-ctk": ""}) == ""
