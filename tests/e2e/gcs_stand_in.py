"""The part of Cloud Storage's JSON API that rclone uses, for one bucket with uniform access that is kept in a folder.

Each upload is also appended to the file `uploads` beside that folder.

Usage: gcs_stand_in.py ADDRESS PORT FOLDER
"""

import contextlib
import email
import email.policy
import json
import os
import sys
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlsplit

ADDRESS, PORT, FOLDER = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])


def described(name, written=None):
    status = (written or FOLDER / name).stat()
    link = f"http://{ADDRESS}:{PORT}/storage/v1/b/bucket/o/{quote(name, safe='')}?alt=media"
    updated = datetime.fromtimestamp(status.st_mtime, UTC).isoformat()
    return {"name": name, "size": str(status.st_size), "updated": updated, "mediaLink": link}


def listing(prefix, delimiter):
    names = sorted(str(file.relative_to(FOLDER)) for file in FOLDER.rglob("*") if file.is_file())
    rests = [name.removeprefix(prefix) for name in names if name.startswith(prefix)]
    folders = {prefix + rest.partition("/")[0] + "/" for rest in rests if delimiter and "/" in rest}
    items = []
    for rest in rests:
        with contextlib.suppress(FileNotFoundError):
            items += [] if delimiter and "/" in rest else [described(prefix + rest)]
    return {"items": items, "prefixes": sorted(folders)}


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def refuse(self, status, why):
        self.answer(status, {"error": {"code": status, "message": why}})

    def body(self):
        if "Content-Length" in self.headers:
            return self.rfile.read(int(self.headers["Content-Length"]))
        data = b""
        while size := int(self.rfile.readline(), 16):
            data += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return data

    def serve(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        _, in_bucket, name = unquote(url.path).partition("/storage/v1/b/bucket/o")
        name = name.removeprefix("/")
        body = self.body() if self.command == "POST" else b""
        if not in_bucket:
            self.refuse(403, "this login may only use the bucket's objects")
        elif "predefinedAcl" in query:
            self.refuse(400, "an object has no ACL in a bucket with uniform access")
        elif self.command == "POST":
            head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
            parts = email.message_from_bytes(head + body, policy=email.policy.HTTP).iter_parts()
            fields, content = (part.get_payload(decode=True) for part in parts)
            name = json.loads(fields)["name"]
            os.makedirs((FOLDER / name).parent, exist_ok=True)
            with open(FOLDER.with_name("uploads"), "ab") as uploads:
                uploads.write(content)
            # An object appears whole.
            draft = FOLDER.with_name(f"draft-{threading.get_ident()}")
            draft.write_bytes(content)
            description = described(name, draft)
            draft.rename(FOLDER / name)
            self.answer(200, description)
        elif not name:
            self.answer(200, listing(query.get("prefix", ""), query.get("delimiter")))
        elif not (FOLDER / name).is_file():
            self.refuse(404, "no such object")
        elif self.command == "DELETE":
            (FOLDER / name).unlink()
            self.answer(204, b"")
        else:
            self.answer(200, (FOLDER / name).read_bytes() if query.get("alt") == "media" else described(name))

    do_GET = do_POST = do_DELETE = serve


ThreadingHTTPServer((ADDRESS, PORT), Handler).serve_forever()
