"""A home, its git repositories and the GitHub stand-in's state, as text that fits any folder, machine and day."""

import itertools
import json
import os
import re
import socket
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import yaml
from github_site import Site

STORE = "server/.shakedown/store.db"
# Git's samples and logs, Python's bytecode, and what Shakedown writes for people and never reads.
LEFT_OUT = re.compile(
    r"\.git/(hooks|logs|info|branches|description)|__pycache__|/store\.db|\.html$|/runs/\d+/(report\.|junit\.xml)"
)
NEAR = timedelta(days=4).total_seconds()


@dataclass(frozen=True)
class Setting:
    """Where and when a home stands. Its nightly schedule was last due at `minute`, in seconds since 1970."""

    folder: Path
    minute: int

    @property
    def cron(self) -> str:
        due = time.gmtime(self.minute)
        return f"{due.tm_min} {due.tm_hour} * * *"

    def hide(self, text: str, recorded: int) -> str:
        text = text.replace(str(self.folder), "@FOLDER@").replace(self.cron, "@CRON@")
        text = re.sub(rf"(?<![\w.@/-]){re.escape(socket.gethostname())}(?![\w.-])", "@HOST@", text)
        return move_times(text, self.minute, recorded)

    def fill(self, text: str, recorded: int) -> str:
        text = move_times(text, recorded, self.minute).replace("@HOST@", socket.gethostname())
        return text.replace("@FOLDER@", str(self.folder)).replace("@CRON@", self.cron)


def minutes_ago(count: int) -> int:
    return (int(time.time()) // 60 - count) * 60


def move_times(text: str, old: int, new: int) -> str:
    """Moves each time within a few days of `old`, be it ISO or a count since 1970, so that the home never ages."""

    def count(match: re.Match[str]) -> str:
        return str(int(match[0]) + new - old) if abs(int(match[0]) - old) < NEAR else match[0]

    def iso(match: re.Match[str]) -> str:
        moment = datetime.fromisoformat(match[0]).replace(tzinfo=UTC)
        moved = moment + timedelta(seconds=new - old)
        return moved.strftime(f"%Y-%m-%d{match[1]}%H:%M") if abs(moment.timestamp() - old) < NEAR else match[0]

    return re.sub(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d", iso, re.sub(r"(?<![\w.])\d{10}(?=(\d{3})*\b)", count, text))


class Dumper(yaml.SafeDumper):
    """Writes text as blocks, and a long text that repeats only once."""

    def ignore_aliases(self, data: Any) -> bool:
        return not isinstance(data, str | bytes) or len(data) < 120

    def represent_text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


Dumper.add_representer(str, Dumper.represent_text)


def write_yaml(file: Path, value: Any) -> None:
    file.write_text(
        yaml.dump(value, None, Dumper, sort_keys=False, allow_unicode=True, width=120, default_flow_style=None)
    )


def read_yaml(file: Path) -> Any:
    return yaml.load(file.read_text(), yaml.CSafeLoader)


def save(site: Site, setting: Setting, fixture: Path) -> None:
    def hide(text: str) -> str:
        return setting.hide(text, setting.minute)

    with closing(sqlite3.connect(setting.folder / STORE)) as store:
        (version,) = store.execute("PRAGMA user_version").fetchone()
        (fixture / "store.sql").write_text(hide("\n".join([*store.iterdump(), f"PRAGMA user_version = {version};\n"])))

    folders: list[str] = []
    links: dict[str, str] = {}
    files: dict[str, str | bytes] = {}
    seen: dict[str | bytes, str | bytes] = {}
    for path in sorted(path for top in ("origin.git", "server") for path in (setting.folder / top).rglob("*")):
        name = str(path.relative_to(setting.folder))
        if LEFT_OUT.search(name):
            continue
        if path.is_symlink():
            links[name] = hide(os.readlink(path))
        elif path.is_file():
            data = path.read_bytes()
            content = data if b"\0" in data or "/objects/" in name and "/info/" not in name else hide(data.decode())
            assert isinstance(content, str) or bytes(setting.folder) not in content, f"{name} holds its own path"
            files[name] = seen.setdefault(content, content)
        elif all(LEFT_OUT.search(str(child)) for child in path.iterdir()):
            folders.append(name)
    write_yaml(fixture / "files.yaml", {"minute": setting.minute, "folders": folders, "links": links, "files": files})

    github = site.github
    state = {"pulls": [*github.pulls.values()], "issues": [*github.issues.values()], "comments": github.comments}
    write_yaml(fixture / "github.yaml", json.loads(hide(json.dumps(state | {"statuses": github.statuses}))))


def restore(fixture: Path, site: Site, setting: Setting) -> int:
    """Returns the `minute` of the recording."""
    tree = read_yaml(fixture / "files.yaml")
    recorded: int = tree["minute"]
    for name in [*tree["folders"], *map(os.path.dirname, tree["links"] | tree["files"])]:
        (setting.folder / name).mkdir(parents=True, exist_ok=True)
    for name, target in tree["links"].items():
        (setting.folder / name).symlink_to(setting.fill(target, recorded))
    for name, content in tree["files"].items():
        data = content if isinstance(content, bytes) else setting.fill(content, recorded).encode()
        (setting.folder / name).write_bytes(data)

    with closing(sqlite3.connect(setting.folder / STORE)) as store:
        store.executescript(setting.fill((fixture / "store.sql").read_text(), recorded))

    state = json.loads(setting.fill(json.dumps(read_yaml(fixture / "github.yaml")), recorded))
    github = site.github
    github.pulls, github.issues = ({each["number"]: each for each in state[kind]} for kind in ("pulls", "issues"))
    github.comments, github.statuses = state["comments"], state["statuses"]
    github.numbers = itertools.count(max(github.pulls | github.issues) + 1)
    github.ids = itertools.count(max(comment["id"] for comment in github.comments) + 1)
    return recorded
