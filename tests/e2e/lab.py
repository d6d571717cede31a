"""A project whose test `t` runs on a bed's ssh hosts."""

import buckets
import yaml
from support import Project, step_lines


class Lab(Project):
    def __init__(self, path, bed):
        super().__init__(path, bed.prefix())
        self.bed = bed
        # A job waits here until the test lets it go on.
        self.gate = f"until [ -e {path}/open ]; do sleep 0.1; done"

    def test(self, target=None, stacks=None, **test):
        target = {key: value for key, value in (self.bed.target() | (target or {})).items() if value is not None}
        tests = {"t": {"target": "lab", "run": "true", "timeout": "5m", "retries": 0} | test}
        tests["t"] = {key: value for key, value in tests["t"].items() if value is not None}
        self.suite(yaml.safe_dump({"stacks": stacks or {}, "targets": {"lab": target}, "tests": tests}))

    def open_gate(self):
        self.write("open", "")

    def log(self, run=1):
        return "".join(file.read_text() for file in self.path.glob(f".shakedown/runs/{run}/*/attempt-1/host-0.log"))

    def gc(self, *arguments, env=None):
        env = (env or {}) | {"SHAKEDOWN_CACHE": str(self.path / "cache")}
        return self.json("gc", *arguments, env=env)["resources"]

    def check_bucket(self, scheme):
        """A job's steps are read from its shared folder in a bucket, and `gc` removes that folder."""
        buckets.install()
        remote = {"s3": ":s3,env_auth", "gs": ":gcs,bucket_policy_only,no_check_bucket"}[scheme]
        script = f"""
            {step_lines(3)} > train.log
            RCLONE_S3_ENDPOINT=$AWS_ENDPOINT_URL rclone -q copy train.log "{remote}:${{SHAKEDOWN_SHARED#*://}}"
        """
        with buckets.serving(self.bed, scheme) as variables:
            env = variables | {"PATH": f"{buckets.PROGRAMS}:/usr/sbin:/usr/bin:/bin"}
            self.test({"shared": f"{scheme}://bucket/ci"}, run=script, steps=3, env=env)
            assert self.run(env=env)["t"]["metrics"]["loss"]["count"] == 3
            (removed,) = self.gc(env=env)
            assert removed.startswith(f"{scheme}://bucket/ci/shakedown-") and self.gc(env=env) == []


def machines_of(job):
    return [attempt["machines"] for attempt in job["attempt_log"]]
