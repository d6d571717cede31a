"""Uses a pinned home as its owner would after an upgrade, and notes the answers, for comparing two releases.

A later release's pin may add stops, but those that a fixture has answers for must stay.
"""

import csv
import functools
import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from unittest import mock

from github_description import webhook_example
from github_site import Site
from github_stand_in import REPOSITORY, SECRET, TOKEN, deliver
from prometheus_client.parser import text_string_to_metric_families
from serving import Server
from snapshot import Setting, minutes_ago, restore
from support import Project

DELIVERY = "a-delivery-that-came-before"
AT_LEAST = "at least"


def start_server(site: Site, project: Project, setting: Setting) -> Server:
    env = {"SHAKEDOWN_GITHUB_API": site.github.url, "SHAKEDOWN_GITHUB_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}
    env |= {"SHAKEDOWN_GITHUB_WEBHOOK_SECRET": SECRET, "SHAKEDOWN_SLACK_WEBHOOK": f"{site.github.url}/chat"}
    flags = ["--github", REPOSITORY, "--allow-forks", "local", "--url", "https://ci.example.org", "--no-gc"]
    site.server = Server(project, *flags, "--var", f"cron={setting.cron}", env=env).start()
    site.github.hook = site.server.url
    return site.server


def deliver_again(site: Site, pull: int) -> str:
    event = webhook_example("pull_request", "opened")
    event["repository"]["full_name"], event["pull_request"]["number"] = REPOSITORY, pull
    return str(deliver(site.server.url, "pull_request", event, delivery=DELIVERY)[1]["result"])


def fields_of(value: Any) -> Any:
    """Its keys and types without its values. A list's items are merged under `[]`, and null becomes `{}`."""
    if isinstance(value, dict):
        return {key: fields_of(item) for key, item in value.items()}
    if isinstance(value, list):
        return {"[]": functools.reduce(merged, map(fields_of, value))} if value else {}
    return {str: "text", bool: "flag", int: "number", float: "number"}.get(type(value), {})


def merged(one: Any, other: Any) -> Any:
    if isinstance(one, dict) and isinstance(other, dict):
        return {key: merged(one.get(key, {}), other.get(key, {})) for key in one | other}
    return one or other


def keys_in(schema: Any) -> Iterator[str]:
    """The names of the properties, anywhere in a JSON Schema."""
    if isinstance(schema, dict):
        yield from schema.get("properties", {})
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from keys_in(part)


def flags_in(fish_completions: str) -> dict[str, list[str]]:
    """By command: its subcommands, its flags with `=` if they take a value, and each value of a fixed choice."""
    flags: dict[str, list[str]] = {}
    for line in re.findall(r"(?m)^complete -c shakedown -n (.*?) -d '", fish_completions):
        condition, *words = shlex.split(line)
        command = shlex.split(condition)[1]
        after = dict(zip(words, words[1:], strict=False))
        names = [dashes + after[key] for key, dashes in (("-s", "-"), ("-l", "--")) if key in after]
        for name in [name + "=" * ("-r" in words) for name in names] or [""]:
            for choice in after.get("-a", "").split() or [""]:
                flags.setdefault(command, []).append(name + choice)
    return flags


def losses(pinned: Any, now: Any, path: str = "") -> Iterator[str]:
    """What `now` lacks of `pinned`, or has otherwise. It may have more keys, and more under AT_LEAST."""
    if isinstance(pinned, dict) and isinstance(now, dict):
        for key, value in pinned.items():
            if key not in now:
                yield f"{path}/{key} is gone"
            elif key == AT_LEAST:
                yield from (f"{path}: {name} is gone" for name in value if name not in now[key])
            else:
                yield from losses(value, now[key], f"{path}/{key}")
    elif isinstance(pinned, list) and isinstance(now, list) and len(pinned) == len(now):
        for index, pair in enumerate(zip(pinned, now, strict=True)):
            yield from losses(*pair, f"{path}/{index}")
    elif pinned != {} and (pinned != now or isinstance(pinned, bool) != isinstance(now, bool)):
        yield f"{path} was {pinned!r:.300} and is {now!r:.300}"


class Tour:
    """Keeps answers about what was stored whole, and only the fields of those that depend on machine or moment."""

    def __init__(self, fixture: Path, folder: Path) -> None:
        self.fixture = fixture
        # A recording takes less than this, so all its times are past.
        self.setting = Setting(folder, minutes_ago(5))
        self.project = Project(folder / "server")
        self.answers: dict[str, Any] = {}

    def take(self, only_reading: bool = False) -> dict[str, Any]:
        with closing(Site(self.setting.folder)) as site:
            self.recorded = restore(self.fixture, site, self.setting)
            self.read_interfaces()
            self.read_store()
            if only_reading:
                return self.answers
            self.resume()
            server = start_server(site, self.project, self.setting)
            self.catch_up(site)
            self.read_routes(server)
            self.change_by_routes(site)
            server.stop()
            self.change_by_commands()
        return self.answers

    def keep(self, name: str, answer: Any) -> Any:
        assert name not in self.answers, name
        self.answers[name] = json.loads(self.setting.hide(json.dumps(answer), self.recorded))
        return answer

    def keep_names(self, name: str, names: Iterable[str]) -> None:
        self.keep(name, {AT_LEAST: sorted(set(names))})

    def ask(self, command: str, whole: bool = True) -> Any:
        done = self.project.call(*shlex.split(command), "--json", status=None)
        answer = json.loads(done.stdout)
        self.keep(command, {"exit": done.returncode} | ({"json": answer} if whole else {"fields": fields_of(answer)}))
        return answer

    def do(self, command: str) -> Any:
        return self.ask(command, whole=False)

    def keep_verdicts(self, name: str, jobs: Iterable[Any]) -> None:
        self.keep(
            name, {job["name"]: [job["verdict"], job["attempts"], (job["diff"] or {}).get("verdict")] for job in jobs}
        )

    def read_interfaces(self) -> None:
        for command, flags in flags_in(self.project.call("completions", "fish").stdout).items():
            self.keep_names(f"flags of {command or 'shakedown'}", flags)
        self.keep_names("suite keys", keys_in(json.loads(self.project.call("schema").stdout)))

    def read_store(self) -> None:
        runs = self.ask("status --all")["runs"]
        self.jobs: dict[tuple[int, str], int] = {}
        for run in sorted(each["run"] for each in runs):
            for job in self.ask(f"status {run}")["jobs"]:
                self.jobs[run, job["name"]] = job["id"]
        self.good, self.bad, self.compared = (self.jobs[run, "train"] for run in (1, 2, 4))
        for run in (1, 2, 4):
            self.ask(f"report {run}")
        for job in (self.bad, self.jobs[1, "unit"], self.jobs[5, "first"]):
            self.ask(f"status --job {job}")
        unlucky = self.jobs[1, "unlucky[hosts=2]"]
        self.ask(f"logs {unlucky} --attempt 1")
        self.ask(f"triage .shakedown/runs/1/{unlucky}")
        self.ask(f"metrics .shakedown/runs/1/{self.good} --points")
        self.ask(f"diff {self.good} {self.bad}")
        self.ask(f"bisect {self.good} {self.bad}")
        self.ask("history show train -m step_time")
        self.ask("history changes")
        rows = csv.DictReader(self.project.call("history", "export").stdout.splitlines())
        # A job that was lost to the infrastructure has no stored id; it gets one made from its time, which has moved.
        self.keep("history export", [row | ({"uuid": ""} if row["verdict"] == "infra" else {}) for row in rows])
        self.ask("stack show small")
        self.ask(f"stack diff small {self.jobs[5, 'first']}")
        self.ask("status 999")

    def resume(self) -> None:
        """The later of the two runs that were cut off, and then the comparison."""
        jobs = {job["name"]: job for job in self.do("run --resume")["jobs"]}
        self.keep_verdicts("resumed run", jobs.values())
        self.keep("resumed run's last job", self.project.call("logs", jobs["last"]["id"], "--raw").stdout)
        self.keep_verdicts("resumed comparison", self.do("run --resume -k train")["jobs"])

    def keep_github(self, name: str, site: Site) -> None:
        """Once nothing is left to do: all that was ever posted, by whom it was meant for."""
        unfinished = "SELECT 1 FROM served_runs WHERE NOT announced"
        site.wait(lambda: not site.server.sql(unfinished))
        site.wait_until_idle()
        github = site.github
        pulls = {}
        for number, pull in github.pulls.items():
            statuses = [each["state"] for each in github.statuses if each["sha"] == pull["head"]["sha"]]
            pulls[number] = {
                "status": statuses[-1],
                "verdicts": statuses.count("success"),
                "comments": len(github.comments_of_ours(number)),
            }
        issues = [[issue["title"], issue["state"]] for issue in github.issues.values()]
        self.keep(name, {"pulls": pulls, "issues": issues, "chat": len(github.chat)})

    def catch_up(self, site: Site) -> None:
        site.wait(lambda: site.github.count("pulls/list"))
        self.keep("a delivery that came before", deliver_again(site, next(iter(site.github.pulls))))
        self.keep_github("GitHub after the start", site)
        asked = [operation for _, operation, _ in site.github.requests]
        self.keep("writes after the start", sorted(each for each in asked if re.search("/(create|update|add)", each)))
        self.keep("runs after the start", len(site.server.get("/api/v1/runs")["runs"]))

    def read_routes(self, server: Server) -> None:
        unit = f"jobs/{self.jobs[1, 'unit']}"
        whole = [
            "runs/2",
            f"jobs/{self.bad}",
            f"jobs/{self.compared}",
            "history?job=train&metric=step_time",
        ]
        for path in [*whole, f"{unit}/log", f"jobs/{self.good}/log/search?text=loss"]:
            self.keep(f"GET {path}", server.get(f"/api/v1/{path}"))
        diff = f"diff?before={self.good}&after={self.compared}"
        for path in ("overview", "schedules", "runs", unit, f"{unit}/files", diff, "targets", "targets/local"):
            self.keep(f"GET {path}", {"fields": fields_of(server.get(f"/api/v1/{path}"))})
        schedules = {each["cron"]: each for each in server.get("/api/v1/schedules")["schedules"]}
        self.keep("the nightly schedule", schedules[self.setting.cron])
        self.keep("GET /healthz", server.get("/healthz"))
        paths = server.get("/api/v1/openapi.json")["paths"]
        self.keep_names("routes", (f"{method} {path}" for path in paths for method in paths[path]))
        text = server.request("GET", "/metrics", headers={"Authorization": f"Bearer {server.token}"}).text
        samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
        self.keep_names(
            "Prometheus", (f"{each.name} {label}".strip() for each in samples for label in ["", *each.labels])
        )

    def change_by_routes(self, site: Site) -> None:
        server = site.server

        def post(path: str, body: Any = None, status: int = 202) -> Any:
            answer = server.post(f"/api/v1/{path}", body, status)
            self.keep(f"POST {path}", {"fields": fields_of(answer)})
            return answer

        waiting = next(pull for pull in site.github.pulls.values() if pull["user"]["login"] == "outsider")
        site.github.say(waiting["number"], "maintainer", f"/ok to test {waiting['head']['sha']}")
        site.wait_for_status(waiting["head"]["sha"], "success")
        self.keep_verdicts("a stored run again", server.wait_for(post("runs/6/rerun", {"all": True})["run"]).values())
        self.keep_verdicts(
            "a stored job again", server.wait_for(post(f"jobs/{self.jobs[5, 'first']}/rerun")["run"]).values()
        )

        site.main.git("pull", "-q", "origin", "main")
        site.land({"check.sh": "true"})
        post("suite/refresh")
        night = post("schedules/run", {"name": f"{self.setting.cron} UTC"})["run"]
        self.keep_verdicts("the next night", server.wait_for(night).values())
        self.keep_github("GitHub after an approval and a fix", site)

    def change_by_commands(self) -> None:
        # With another var, only a scheduled run enters the history, where its regression can be accepted.
        with mock.patch.dict(os.environ, GITHUB_EVENT_NAME="schedule"):
            (slow,) = self.do("run -k train --var seconds=3 --bisect")["jobs"]
        self.keep(
            "a new regression", [slow["verdict"], slow["metrics"]["step_time"]["baseline"], slow["bisect"]["culprits"]]
        )
        (first,) = self.do("run --job first")["jobs"]
        given = self.project.call("logs", first["id"], "--raw").stdout.replace("=", "").split()
        self.keep_names("variables", set(given) - set(os.environ))
        self.do(f"bisect {self.good} {self.bad} --try none")
        self.do("history accept train --reason again")
        self.ask("history import past.csv --job train")
        self.do("history export --format xlml tables")
        self.do("history rename check verify")
        for command in ("stack build", "stack check small", "plan", "doctor", "cancel", "report --site site", "gc -n"):
            self.do(command)
        self.do("init starter")
