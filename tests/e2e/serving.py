"""A running `shakedown serve`. The `serve` fixture in conftest.py starts these, and stops them afterwards."""

import http.client
import json
import select
import signal
import socket
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from support import wait_until

TOKEN = "a-token-for-the-tests"
# In a suite: a schedule that a test starts by hand, with Server.fire.
NEVER = "0 0 29 2 *"


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    def __init__(self, project, *arguments, env=None, token=TOKEN, home=None):
        self.project = project
        self.arguments = [*arguments, *(["--home", home] if home else [])]
        self.env = {"SHAKEDOWN_TOKEN": token or ""} | (env or {})
        self.token = token
        self.home = home or project.path / ".shakedown"
        self.log_file = project.path.parent / f"{project.path.name}-serve.log"
        self.port = 0
        self.process = None
        self.placeholder = socket.socket()
        self.placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)

    def start(self):
        """After a stop, on the same port."""
        with self.log_file.open("a") as log:
            command = ["serve", "--json", "--listen", f"127.0.0.1:{self.port}", *self.arguments]
            self.process = self.project.start(*command, env=self.env, stderr=log)
        assert select.select([self.process.stdout], [], [], 120)[0], self.log
        self.facts = json.loads(self.process.stdout.readline() or "{}")
        assert "address" in self.facts, self.log
        self.url = self.facts["address"]
        self.port = urlsplit(self.url).port
        return self

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status. Jobs go on."""
        self.process.send_signal(how)
        self.process.communicate(timeout=60)
        # Bound but not listening, it keeps the port from other tests, and lets the next start have it.
        with suppress(OSError):  # as after an earlier stop
            self.placeholder.bind(("127.0.0.1", self.port))
        return self.process.returncode

    def kill(self):
        self.stop(signal.SIGKILL)

    def close(self):
        """Leaves nothing running."""
        if self.process and self.process.poll() is None:
            self.kill()
        self.placeholder.close()
        if (self.home / "store.db").exists():
            for (run,) in self.sql("SELECT id FROM runs WHERE ended IS NULL"):
                self.project.call("cancel", run, "--home", self.home, status=None)

    @property
    def log(self):
        return self.log_file.read_text()

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.home / "store.db", timeout=60)) as database, database:
            return database.execute(statement, values).fetchall()

    def request(self, method, path, body=None, headers=None):
        """Sends just what it is given: no token."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def call(self, method, path, body, status):
        reply = self.request(method, path, body, {"Authorization": f"Bearer {self.token}"})
        assert reply.status == status, f"{reply.status} {reply.text}\n{self.log[-4000:]}"
        return reply.json

    def get(self, path, status=200):
        return self.call("GET", path, None, status)

    def post(self, path, body=None, status=202):
        return self.call("POST", path, None if body is None else json.dumps(body), status)

    def refresh(self):
        """Has it look for a new suite, and returns what it then says of the suite."""
        self.post("/api/v1/suite/refresh")
        return self.get("/api/v1/schedules")["suite"]

    def fire(self, name=f"{NEVER} UTC"):
        """Starts a schedule by hand, and returns the run's id."""
        return self.post("/api/v1/schedules/run", {"name": name})["run"]

    def wait_for(self, run, seconds=120):
        """Returns the run's jobs by name, once it has ended."""
        wait_until(lambda: self.sql("SELECT 1 FROM runs WHERE id = ? AND ended", run), seconds)
        jobs = self.project.json("report", run, "--home", self.home, status=None)["jobs"]
        return {job["name"]: job for job in jobs}
