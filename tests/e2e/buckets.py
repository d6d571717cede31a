"""Servers for the bucket `bucket` on a bed's first host, which is 10.77.0.1, and the rclone to reach them with."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

from support import ROOT, require_micromamba, wait_until

PROGRAMS = ROOT / "build/tools/kubernetes/conda/bin"
ADDRESS = "10.77.0.1"


def install():
    require_micromamba()
    command = [ROOT / "tests/testbeds/kubernetes-install.sh", PROGRAMS.parents[1]]
    subprocess.run(command, env=os.environ | {"CONTROLLERS": "0"}, check=True)


@contextlib.contextmanager
def serving(bed, scheme):
    """MinIO for "s3", or a stand-in for "gs", with its files in the bed's folder SCHEME/bucket.

    Yields the variables that lead rclone to it, and to nothing else.
    """
    folder, url = bed.folder / scheme / "bucket", f"http://{ADDRESS}:9000"
    folder.mkdir(parents=True, exist_ok=True)
    if scheme == "s3":
        user, password = "tester", "a-test-password"
        command = [PROGRAMS / "minio", "server", folder.parent]
        own = {"MINIO_ROOT_USER": user, "MINIO_ROOT_PASSWORD": password, "MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
        variables = {"AWS_ACCESS_KEY_ID": user, "AWS_SECRET_ACCESS_KEY": password, "AWS_ENDPOINT_URL": url}
        variables["AWS_EC2_METADATA_DISABLED"] = "true"
        ready = f"{url}/minio/health/cluster"
    else:
        command, own = [sys.executable, Path(__file__).with_name("gcs_stand_in.py"), ADDRESS, "9000", folder], {}
        variables = {"RCLONE_GCS_ENDPOINT": f"{url}/storage/v1/", "RCLONE_GCS_ANONYMOUS": "true"}
        ready = f"{url}/storage/v1/b/bucket/o"
    env = os.environ | own | {"HOME": str(bed.folder)}
    with open(bed.folder / f"{scheme}.log", "w") as log:
        server = subprocess.Popen([*bed.prefix(), *command], env=env, stdout=log, stderr=log)
    try:
        wait_until(lambda: subprocess.run([*bed.prefix(), "curl", "-fso", os.devnull, ready]).returncode == 0, 120)
        yield variables
    finally:
        server.kill()
        server.wait()
