"""A project on the test bed that has buildah, podman, skopeo and a registry."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support import BINARY, ROOT, Project

BUSYBOX = "localhost:5000/base:test"
# For a build step whose output a test reads. With chroot isolation, buildah drops what it has not passed on by its end.
LINGER = "sleep 2"


@contextmanager
def registry_bed():
    folder = Path(tempfile.mkdtemp(prefix="images-", dir="/tmp"))
    script = ROOT / "tests/testbeds/images.sh"
    subprocess.run([script, "up", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run([script, "down", folder], check=True)
        shutil.rmtree(folder, ignore_errors=True)


class Box(Project):
    """A project whose commands run on the test bed's host."""

    def __init__(self, path, bed):
        super().__init__(path)
        self.on = [bed / "on", "box"]
        self.env = {
            "SHAKEDOWN_CACHE": str(bed / "cache"),
            "UV_CACHE_DIR": str(bed / "uv"),
            "SHAKEDOWN_CONTAINER_OPTIONS": "--cgroup-parent=.",
            "PATH": "/usr/bin:" + os.environ["PATH"],
        }

    def start(self, *arguments, env=None, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [*self.on, BINARY, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.path, env=os.environ | self.env | (env or {}), text=True, **options)

    def shell(self, script):
        return subprocess.check_output([*self.on, "bash", "-ec", script], cwd=self.path, text=True).strip()

    def publish(self, name, containerfile):
        self.write("published/Containerfile", containerfile)
        self.shell(f"buildah bud -q -t {name} published >/dev/null; buildah push -q --digestfile digest {name}")
        return (self.path / "digest").read_text()

    def build(self, *arguments, **options):
        return {stack["name"]: stack for stack in self.json("stack", "build", *arguments, **options)["stacks"]}


def provenance(job):
    return json.loads((Path(job["folder"]) / "provenance.json").read_text())


def log_of(job, host=0):
    return sorted(Path(job["folder"]).rglob(f"host-{host}.log"))[-1].read_text()
