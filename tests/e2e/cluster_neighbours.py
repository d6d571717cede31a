"""Small servers that stand beside the Kubernetes test bed, on one of its hosts.

Usage: cluster_neighbours.py proxy | registry GATE | webhook PKI
"""

import contextlib
import json
import socket
import ssl
import sys
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CONTROL_PLANE = "10.77.0.1"


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | dict(headers)).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Proxy(Handler):
    """Leads to the API server, whatever name it is asked for."""

    def do_CONNECT(self):
        def pump(source, sink):
            with contextlib.suppress(OSError):
                while data := source.recv(1 << 16):
                    sink.sendall(data)
                sink.shutdown(socket.SHUT_WR)

        with socket.create_connection((CONTROL_PLANE, 6443)) as server:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            threading.Thread(target=pump, args=(self.connection, server), daemon=True).start()
            pump(server, self.connection)


class Registry(Handler):
    """The bed's own, but the first pull fails, and the next makes the file GATE.asked and lasts until GATE exists."""

    failed = None

    def do_GET(self):
        gate = Path(sys.argv[2])
        Registry.failed = Registry.failed or time.monotonic()
        if time.monotonic() - Registry.failed < 5:
            return self.answer(503)
        gate.with_suffix(".asked").touch()
        while not gate.exists():
            time.sleep(0.1)
        url = f"http://{CONTROL_PLANE}:5000{self.path}"
        request = urllib.request.Request(url, method=self.command, headers={"Accept": self.headers["Accept"]})
        with urllib.request.urlopen(request) as reply:
            return self.answer(200, reply.read(), reply.headers.items())

    do_HEAD = do_GET


class Webhook(Handler):
    """Denies all that it is shown, except the dry run of a pod with the label `policy: later`."""

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        allowed = request["dryRun"] and request["object"]["metadata"]["labels"]["policy"] == "later"
        review["response"] = {"uid": request["uid"], "allowed": allowed, "status": {"message": "against the rules"}}
        self.answer(200, json.dumps(review).encode(), {"Content-Type": "application/json"})


port, handler = {"proxy": (3128, Proxy), "registry": (5001, Registry), "webhook": (9445, Webhook)}[sys.argv[1]]
server = ThreadingHTTPServer((CONTROL_PLANE if handler is Webhook else "127.0.0.1", port), handler)
if handler is Webhook:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{sys.argv[2]}/apiserver.crt", f"{sys.argv[2]}/apiserver.key")
    server.socket = context.wrap_socket(server.socket, server_side=True)
print("listening", flush=True)
server.serve_forever()
