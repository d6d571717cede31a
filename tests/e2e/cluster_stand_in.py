"""A cluster of any size on loopback, behind a gateway that serves it below a path and cuts its streams.

Each pod is its real command, in a mount namespace with a /shakedown of its own. A Job in a queue is never admitted.
GET serves FOLDER/objects.json, by path. FOLDER/root/report gets the port, the Jobs, and a line for each cut.

Usage, as root and in new mount and process namespaces: cluster_stand_in.py FOLDER
"""

import asyncio
import base64
import contextlib
import hashlib
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

PREFIX = "/k8s/clusters/c-1"
IDLE_SECONDS, LIFE_SECONDS, BYTES_FROM_A_POD = 7, (8, 16), 1 << 20
TOOLS = ["sh", "bash", "sleep", "head", "wc", "chmod", "mv", "uname", "seq"]
FOLDER = Path(sys.argv[1])
FIXED = json.loads((FOLDER / "objects.json").read_text())
LISTS = {"pods": {}, "jobs": {}, "events": {}}
CHANGES = []
CHANCE = random.Random(1)


def enter_root():
    root = FOLDER / "root"
    for name in ("shakedown", "tmp", "tools", "pods", "report", "usr", "dev", "proc"):
        (root / name).mkdir(parents=True)
    subprocess.run(["mount", "--bind", root, root], check=True)
    for name in ("usr", "dev", "proc"):
        subprocess.run(["mount", "--rbind", f"/{name}", root / name], check=True)
    for name in ("bin", "lib", "lib64"):
        (root / name).symlink_to(f"usr/{name}")
    for name in TOOLS:
        (root / "tools" / name).symlink_to(shutil.which(name, path="/usr/bin"))
    os.chroot(root)
    os.chdir("/")


def report(name, line):
    with open(f"/report/{name}", "a") as file:
        file.write(line + "\n")


def change(kind, item, how="ADDED"):
    name = item["metadata"]["name"]
    item["metadata"] |= {"uid": f"{kind}-{name}", "resourceVersion": str(len(CHANGES) + 1)}
    LISTS[kind][name] = item
    if how == "DELETED":
        del LISTS[kind][name]
    CHANGES.append((kind, json.dumps({"type": how, "object": item}).encode() + b"\n"))


def in_pod(name, command):
    script = '/usr/bin/mount -n --bind "$0" /shakedown && PATH=/tools exec "$@"'
    return ["/usr/bin/unshare", "--mount", "/bin/sh", "-c", script, f"/pods/{name}", *command]


async def run_job(job):
    report("jobs", json.dumps(job))
    name, template = job["metadata"]["name"], job["spec"]["template"]
    job["spec"]["suspend"] = "kueue.x-k8s.io/queue-name" in job["metadata"]["labels"]
    change("jobs", job)
    if job["spec"]["suspend"]:
        await asyncio.sleep(0.5)
        about = {"kind": "Workload", "name": f"job-{name}-1a2b3"}
        words = {"type": "Warning", "reason": "Pending", "message": "insufficient unused quota"}
        return change("events", {"metadata": {"name": name}, "involvedObject": about} | words)
    for index in range(job["spec"]["parallelism"]):
        pod = f"{name}-{index}"
        os.mkdir(f"/pods/{pod}")
        command = in_pod(pod, template["spec"]["containers"][0]["command"])
        subprocess.Popen(command, env={}, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        notes = {"batch.kubernetes.io/job-completion-index": str(index)}
        status = {"podIP": "127.0.0.1", "containerStatuses": [{"name": "main", "state": {"running": {}}}]}
        metadata = template["metadata"] | {"name": pod, "annotations": notes}
        change("pods", {"metadata": metadata, "spec": {"nodeName": f"n{index}"}, "status": status})
        await asyncio.sleep(0)


class Stream:
    def __init__(self, writer):
        self.writer, self.active, self.sent = writer, time.monotonic(), 0

    async def write(self, data):
        self.active, self.sent = time.monotonic(), self.sent + len(data)
        self.writer.write(data)
        await self.writer.drain()

    async def until_cut(self):
        end = time.monotonic() + CHANCE.uniform(*LIFE_SECONDS)
        while time.monotonic() < end:
            if time.monotonic() - self.active > IDLE_SECONDS:
                return "idle"
            await asyncio.sleep(0.5)
        return "old"

    async def serve(self, *works):
        """Returns why the gateway cut it, if it did."""
        tasks = [asyncio.create_task(work) for work in (self.until_cut(), *works)]
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        self.writer.transport.abort()
        why = next((task.result() for task in done if not task.exception() and task.result()), None)
        if why:
            report("cuts", why)
        return why


async def watch(stream, kind, version):
    await stream.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
    while True:
        news = b"".join(line for its, line in CHANGES[version:] if its == kind)
        version = len(CHANGES)
        if news:
            await stream.write(b"%x\r\n%b\r\n" % (len(news), news))
        await asyncio.sleep(0.2)


async def execute(reader, stream, key, pod, command):
    async def inward():
        while (head := await reader.readexactly(2))[0] & 15 != 8:
            size = head[1] & 127
            if size >= 126:
                size = int.from_bytes(await reader.readexactly(2 if size == 126 else 8))
            mask, data = await reader.readexactly(4), await reader.readexactly(size)
            stream.active = time.monotonic()
            plain = bytearray(data)
            for at in range(4):
                plain[at::4] = data[at::4].translate(XOR[mask[at]])
            process.stdin.write(plain[1:])
            await process.stdin.drain()

    async def outward():
        while data := await process.stdout.read(60_000):
            size = len(data) + 1
            await stream.write(b"\x82" + (bytes([size]) if size < 126 else b"\x7e" + size.to_bytes(2)) + b"\1" + data)
            if stream.sent > BYTES_FROM_A_POD:
                await asyncio.sleep(0.2)
                return "large"
        return None

    proof = base64.b64encode(hashlib.sha1(key.encode() + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
    upgrade = b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    await stream.write(upgrade + b"Sec-WebSocket-Accept: " + proof + b"\r\n\r\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = await asyncio.create_subprocess_exec(*in_pod(pod, command), env={}, **pipes)
    if await stream.serve(inward(), outward()) and any(Path(f"/pods/{pod}/attempt").glob("*.log")):
        Path(f"/pods/{pod}/was-cut").touch()
    process.stdin.close()
    while await process.stdout.read(60_000):
        pass


XOR = [bytes(byte ^ key for byte in range(256)) for key in range(256)]


def answer(method, path, query, body):
    collection = path.rpartition("/")[2]
    if path in FIXED:
        return 200, FIXED[path]
    if path in ("/api/v1", "/version") or "dryRun" in query:
        return 200, {}
    if collection == "selfsubjectaccessreviews":
        return 201, {"status": {"allowed": True}}
    if collection == "pendingworkloads":
        owners = ["someone", "else", *LISTS["jobs"]]
        metadata = [{"ownerReferences": [{"name": owner}]} for owner in owners]
        return 200, {"items": [{"metadata": its, "positionInClusterQueue": at} for at, its in enumerate(metadata)]}
    if method == "POST" and collection == "jobs":
        TASKS.append(asyncio.create_task(run_job(json.loads(body))))
        return 201, {}
    if method == "DELETE":
        if collection in LISTS["jobs"]:
            change("jobs", LISTS["jobs"][collection], "DELETED")
        return 200, {}
    if collection in LISTS:
        return 200, {"metadata": {"resourceVersion": str(len(CHANGES))}, "items": list(LISTS[collection].values())}
    return (403 if collection == "nodes" else 404), {"message": f"{path} not found"}


TASKS = []


async def serve(reader, writer):
    with contextlib.suppress(OSError, EOFError), contextlib.closing(writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        method, target, _ = first.split()
        body = await reader.readexactly(int(headers.get("content-length", 0)))
        url, stream = urlsplit(target), Stream(writer)
        path, query = url.path.removeprefix(PREFIX), parse_qs(url.query)
        pod = re.search("/pods/(.*)/exec$", path)
        if path == url.path:
            status, content = 404, {"message": "no such cluster"}
        elif pod and pod[1] in LISTS["pods"]:
            return await execute(reader, stream, headers["sec-websocket-key"], pod[1], query["command"])
        elif "watch" in query:
            return await stream.serve(watch(stream, path.rpartition("/")[2], int(query["resourceVersion"][0])))
        else:
            status, content = answer(method, path, query, body)
        data = json.dumps(content).encode()
        await stream.write(
            b"HTTP/1.1 %d -\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%b" % (status, len(data), data)
        )


async def main():
    server = await asyncio.start_server(serve, "127.0.0.1", 0, backlog=1024)
    enter_root()
    report("port", str(server.sockets[0].getsockname()[1]))
    await server.serve_forever()


asyncio.run(main())
