import contextlib
import ctypes
import json
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from google_cloud import GoogleCloud, Machine

from beds.ssh import MACHINES, Hosts

CLONE_NEWNET = 0x40000000
PROJECT, ZONE = "ml-tests", "us-east5-a"


class Bed(Hosts):
    """The stand-in, on the launcher's loopback, with the ssh bed's machines. They accept only live VMs' keys."""

    @contextlib.contextmanager
    def running(self):
        with super().running():
            machines = [Machine(name, f"10.77.0.{i}", f"10.77.0.{100 + i}") for i, name in enumerate(MACHINES, 2)]
            # A real external address is on no interface, and a second one on eth0 would confuse Open MPI.
            for machine in machines:
                self.on(machine.name, "ip", "address", "add", f"{machine.external}/32", "dev", "lo")
            self.keys = {}
            self.cloud = GoogleCloud(machines, self.boot, self.shut_down)
            with ThreadPoolExecutor(1) as thread:
                server = thread.submit(self.serve).result()
            try:
                yield self
            finally:
                server.shutdown()
                server.server_close()

    def serve(self):
        with Path("/run/netns", self.namespace("client")).open() as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0
        return self.cloud.serve()

    def boot(self, machine, ssh_keys):
        user, _, key = ssh_keys.partition(":")
        self.keys[machine] = key if user == "root" else ""
        own_key = (self.folder / "own.pub").read_text() if (self.folder / "own.pub").exists() else ""
        (self.folder / "new.pub").write_text("\n".join([*self.keys.values(), own_key]))
        (self.folder / "new.pub").replace(self.folder / "id.pub")

    def run_startup_script(self, resource, tools):
        """With the machine's /run, on the launcher's network, where the stand-in is also its metadata server.

        It finds only the programs in `tools`, so its `poweroff` just leaves the file `off` there.
        """
        tools.mkdir()
        for tool in ("bash", "curl", "sleep", "rm", "mkdir", "chmod", "setsid"):
            (tools / tool).symlink_to(shutil.which(tool))
        (tools / "poweroff").write_text(f"#!/bin/sh\n: >{tools}/off")
        (tools / "poweroff").chmod(0o755)
        (sshd,) = self.signal(resource.machines[0].name, 0, lambda line: "[listener]" in line)
        enter = ["nsenter", f"--mount=/proc/{sshd}/ns/mnt", f"--net=/run/netns/{self.namespace('client')}"]
        metadata = f"{self.cloud.url.removeprefix('http://')}/metadata/{resource.name}"
        script = ["env", "-i", f"PATH={tools}", f"GCE_METADATA_HOST={metadata}", "bash", "-c", resource.startup_script]
        subprocess.run([*enter, *script], check=True)
        return Path(f"/proc/{sshd}/root/run/shakedown")

    def shut_down(self, machine):
        self.boot(machine, "")
        self.wipe(machine)
        shutil.rmtree(self.root(machine), ignore_errors=True)

    def variables(self):
        return [f"{name}={value}" for name, value in self.cloud.variables().items()]

    def prefix(self):
        return [*super().prefix(), "env", *self.variables()]

    def provide_stacks(self, project):
        project.call("stack", "build", prefix=["env", *self.variables()])

    def target(self):
        keys = {"backend": "gcp", "project": PROJECT, "zone": ZONE, "machine_type": "n2-standard-8", "capacity": 2}
        return (
            keys | {"provisioning": "spot", "user": "root", "ssh_config": "/dev/null", "extras": []} | self.link_keys()
        )

    def machine_of(self, vm):
        return self.cloud.find(False, PROJECT, ZONE, vm).machines[0].name

    @contextlib.contextmanager
    def losing(self, machine):
        self.cloud.stop(self.machine_of(machine), "REPAIRING")
        yield

    @contextlib.contextmanager
    def preempting(self, machine):
        self.cloud.stop(self.machine_of(machine), None)
        yield

    @contextlib.contextmanager
    def controller_down(self):
        self.cloud.down = True
        try:
            yield
        finally:
            self.cloud.down = False

    def leftovers(self):
        violations, self.cloud.violations = self.cloud.violations, []
        assert not violations, violations
        return [resource.name for resource in self.cloud.resources]

    def by_hand(self, command):
        """What gcloud would do, without its start-up time: create, wait, log in, delete and wait."""
        vm = {
            "labels": {"by": "hand"},
            "networkInterfaces": [{}],
            "metadata": {
                "items": [
                    {"key": "ssh-keys", "value": "root:" + self.on("client", "ssh-keygen", "-yf", self.folder / "id")}
                ]
            },
        }
        body = {"count": "2", "minCount": "2", "instanceProperties": vm, "perInstanceProperties": {"a": {}, "b": {}}}
        curl = shlex.join(["curl", "-fsS", "-H", f"Authorization: Bearer {self.cloud.token}"])
        vms = f"{self.cloud.url}/compute/compute/v1/projects/{PROJECT}/zones/{ZONE}/instances"
        listed = f"{curl} '{vms}?filter=labels.by%20%3D%20%22hand%22'"
        ssh = shlex.join(["ssh", "-F", str(self.folder / "ssh_config")])
        script = f"""
            {curl} -d {shlex.quote(json.dumps(body))} {vms}/bulkInsert
            until {listed} | grep -q RUNNING; do sleep 0.1; done
            {ssh} h1 {command} & {ssh} h2 {command}; wait $!
            {curl} -X DELETE {vms}/a {vms}/b
            while {listed} | grep -q items; do sleep 0.1; done
        """
        return ["sh", "-ec", script]
