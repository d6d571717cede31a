"""A stand-in for Cloud TPU, Compute Engine and Resource Manager that hands out the machines that it is given.

Resources move on by one state with each list, so only the lapse of a request depends on time. Whatever breaks a
discovery document, in a request or in a reply, is refused and kept in `violations`.
"""

import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from discovery import Violation, document, require
from google_apis import ComputeApi, Refusal, TpuApi

MACHINES_TOKEN = "the-machines-token"
FAULTS = {
    "429": Refusal(429, "Quota exceeded for quota metric 'Requests' and limit 'Requests per minute'"),
    "403": Refusal(403, "Rate Limit Exceeded", "rateLimitExceeded"),
    "500": Refusal(500, "Internal error encountered."),
    "503": Refusal(503, "The service is currently unavailable."),
}


@dataclass
class Machine:
    name: str
    internal: str
    external: str


class GoogleCloud(TpuApi, ComputeApi):
    def __init__(self, machines=(), boot=None, wipe=None):
        """`boot(machine, ssh_keys)` and `wipe(machine)` are called as a machine is handed out and taken back."""
        self.machines, self.boot, self.wipe = list(machines), boot, wipe
        self.lock = threading.RLock()
        self.resources = []
        self.violations = []
        self.reset()

    def reset(self):
        for resource in list(self.resources):
            self.remove(resource)
        self.token = "stand-in-token"
        self.calls = []  # each the method's last two words, the zone and the body
        self.operations = {}
        self.by_request_id = {}
        self.page_size = 1
        self.down = False
        self.faults = {}  # for a method, what its next calls get: a key of FAULTS, "no reply" or "lost reply"
        self.denied = set()  # methods and permissions
        self.denied_to_machines = set()
        self.turned_off = set()  # APIs
        self.zones = {}  # "quota", "stock-out", "queue", "slow", "invalid" or "unoffered"

    def serve(self):
        """Starts a server on this thread's loopback, and returns it."""
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.cloud = self
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.url = f"http://127.0.0.1:{server.server_port}"
        return server

    def variables(self):
        return {
            "CLOUDSDK_API_ENDPOINT_OVERRIDES_TPU": f"{self.url}/tpu/",
            "CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE": f"{self.url}/compute/compute/v1/",
            "CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDRESOURCEMANAGER": f"{self.url}/cloudresourcemanager/",
            "CLOUDSDK_AUTH_ACCESS_TOKEN": self.token,
            "no_proxy": "127.0.0.1",
        }

    def answer(self, verb, url, authorization, body):
        """The reply, or None for a connection that is dropped."""
        _, api, url = url.split("/", 2)
        if api == "metadata":  # as /metadata/NAME/computeMetadata/...
            return url.partition("/")[0] if url.endswith("/instance/name") else {"access_token": MACHINES_TOKEN}
        method, parameters = document(api).check_request(verb, "/" + url, body)
        name = ".".join(method["id"].split(".")[-2:])
        project, zone = re.search(r"projects/([^/]+?)(?::test|/\w+/([^/]+))", url).groups()
        self.calls.append((name, zone, body))
        fault = "503" if self.down else self.faults[name].pop(0) if self.faults.get(name) else None
        if fault in FAULTS:
            raise FAULTS[fault]
        self.lacking = self.denied_to_machines if authorization == f"Bearer {MACHINES_TOKEN}" else self.denied
        if authorization not in (f"Bearer {self.token}", f"Bearer {MACHINES_TOKEN}"):
            raise Refusal(401, "Request had invalid authentication credentials.")
        if api in self.turned_off:
            raise Refusal(403, f"The {api} API has not been used in project {project} before or it is disabled.")
        if name in self.lacking:
            raise Refusal(403, f"Permission for '{name}' denied", "forbidden")
        if fault == "no reply":
            return None
        request_id = parameters.get("requestId")
        require(request_id is None or re.fullmatch(r"\w{8}(-\w{4}){3}-\w{12}", request_id), "requestId is no UUID")
        reply = self.by_request_id.get(request_id)
        reply = reply or getattr(self, name.replace(".", "_"))(project, zone, parameters, body)
        if request_id:
            self.by_request_id[request_id] = reply
        document(api).check_reply(method, reply)
        return None if fault == "lost reply" else reply

    def within(self, tpu, project, zone):
        return [it for it in self.resources if (it.tpu, it.project, it.zone) == (tpu, project, zone)]

    def find(self, tpu, project, zone, name):
        for resource in self.within(tpu, project, zone):
            if resource.name == name.rpartition("/")[2]:
                return resource
        raise Refusal(404, f"The resource '{name}' was not found", "notFound")

    def free_machines(self):
        return [it for it in self.machines if not any(it in resource.machines for resource in self.resources)]

    def hand_out(self, resource, names, each):
        for name in names:
            resource.nodes[name] = self.free_machines()[:each]
        for machine in resource.machines:
            self.boot(machine.name, resource.keys)

    def take_back(self, resource):
        for machine in resource.machines:
            self.wipe(machine.name)
        resource.nodes = {}

    def remove(self, resource):
        self.take_back(resource)
        self.resources.remove(resource)

    def stop(self, machine, state):
        """The machine dies, and its VM, or its queued resource or TPU node, shows this state. None deletes it."""
        with self.lock:
            (resource,) = (it for it in self.resources if machine in (one.name for one in it.machines))
            if state is None:
                self.remove(resource)
            elif resource.tpu and state != "SUSPENDING":
                resource.node_state = state
                self.wipe(machine)
            else:
                resource.state = state
                self.take_back(resource)

    def projects_testIamPermissions(self, project, zone, parameters, body):
        return {"permissions": [name for name in body["permissions"] if name not in self.lacking]}


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        cloud, text = self.server.cloud, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            with cloud.lock:
                body = json.loads(text) if text else None
                code, reply = 200, cloud.answer(self.command, self.path, self.headers["Authorization"], body)
        except Refusal as refusal:
            code, reply = refusal.code, refusal.body
        except Exception as error:
            cloud.violations.append(str(error) if isinstance(error, Violation) else repr(error))
            code, reply = 400, {"error": {"code": 400, "message": cloud.violations[-1]}}
        if reply is not None:
            self.send_response(code)
            self.end_headers()
            self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    do_GET = do_POST = do_DELETE = respond

    def log_message(self, *arguments):
        pass
