"""A server and its client as the roles of one job, against a script that does the same by hand.

The script starts the server, tries its port until it answers, runs the client, and stops the server.
"""

import json
import os
import socket
import statistics
from collections.abc import Iterator
from pathlib import Path

from harness import SHAKEDOWN, Figure, measure

REPEATS = 7


def run(scratch: Path) -> Iterator[Figure]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = f"exec python3 -m http.server --bind 127.0.0.1 {port}"
    client = f"exec 3<>/dev/tcp/127.0.0.1/{port}; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3"
    roles = {"server": {"run": server, "service": True, "ready": {"port": port}}, "client": {"run": client}}
    suite = scratch / "shakedown.yaml"
    suite.write_text(json.dumps({"tests": {"t": {"roles": roles}}}))
    wait = f"until (: </dev/tcp/127.0.0.1/{port}) 2>/dev/null; do sleep 0.01; done"
    by_hand = f"cd {scratch}; ({server}) & {wait}; ({client}); kill $!; wait $! || :"
    commands: list[list[str | Path]] = [[SHAKEDOWN, "run", suite], ["bash", "-ec", by_hand]]
    env = os.environ | {"PATH": "/usr/bin:/bin"}
    rounds = [[measure(command, env=env).seconds for command in commands] for _ in range(REPEATS)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    yield Figure(
        "roles: seconds more than by hand", ours - theirs, at_most=2, detail=f"{ours:.2f} s against {theirs:.2f} s"
    )
