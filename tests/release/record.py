"""Pins a release: has its program write a home, then tours a copy of that home and keeps what the program says.

SHAKEDOWN_BINARY=RELEASED PYTHONPATH=tests/e2e build/tools/python/bin/python tests/release/record.py
"""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from github_site import Site
from snapshot import Setting, minutes_ago, save, write_yaml
from support import BINARY, ROOT, Project, wait_until
from tour import Tour, deliver_again, start_server
from wheels import make_wheel

HERE = Path(__file__).resolve().parent
PAST = "date,step_time\n" + "".join(f"2025-01-0{day},0.50{day % 3}\n" for day in range(1, 7))


def write_history(project: Project) -> None:
    project.write("past.csv", PAST)
    project.call("history", "import", "past.csv", "--job", "train")
    good = project.run("-k", "train or unit or unlucky", status=3)["train"]["id"]
    bad = project.run("-k", "train", "--var", "seconds=1", status=1)["train"]["id"]
    project.call("bisect", good, bad)
    project.call("history", "accept", bad, "--reason", "a larger vocabulary")
    project.call("run", "-k", "train", "--against", "HEAD~", status=1)
    project.call("run", "--job", "first", "--promote")


def held_attempts(project: Project, count: int) -> list[Path]:
    """Waits for that many hosts to have reached hold.sh and not ended."""

    def held() -> list[Path]:
        logs = project.path.glob(".shakedown/runs/*/*/attempt-1/host-0.log")
        return sorted(log.parent for log in logs if log.read_text() == "up\n" and not result_of(log.parent).exists())

    wait_until(lambda: len(held()) == count)
    return held()


def result_of(attempt: Path) -> Path:
    return attempt / "host-0.result.json"


def let_go(hold: Path, attempt: Path) -> None:
    hold.unlink()
    wait_until(result_of(attempt).exists)


def write_served(site: Site, project: Project, setting: Setting, hold: Path) -> None:
    """Ends with a kill, while a pull request's job runs and an issue and a chat message wait for an outage to end."""
    server = start_server(site, project, setting)
    server.stop()
    server.sql("UPDATE schedules SET settled = settled - 2 * 86400000 WHERE name LIKE ?", f"{setting.cron}%")
    server.start()
    ((night,),) = wait_until(lambda: server.sql("SELECT run FROM firings WHERE outcome = 'ran'"))
    server.wait_for(night)
    server.wait_for(server.post(f"/api/v1/runs/{night}/rerun")["run"])

    number, _, commit = site.propose("writer", {"notes": "tested"}, fork=False)
    site.wait_for_status(commit, "success")
    assert deliver_again(site, number) == "accepted"
    site.wait_for_status(site.propose("outsider", {"notes": "waits"})[2], "pending", "approval")
    hold.touch()
    site.wait_for_status(site.propose("writer", {"notes": "cut off"}, fork=False)[2], "pending")
    (attempt,) = held_attempts(project, 1)
    site.wait_until_idle()

    site.github.outage = True
    server.wait_for(server.fire())
    site.wait(lambda: site.github.count("chat", 503))
    server.kill()
    let_go(hold, attempt)


def write_cut_off(project: Project, hold: Path) -> None:
    hold.touch()
    with project.start("run", "-k", "train", "--against", "HEAD") as launcher:
        (attempt,) = held_attempts(project, 1)
        launcher.kill()
    let_go(hold, attempt)

    # One job has passed, one ends with nobody watching, one is lost as in a restart, and one has not begun.
    hold.touch()
    with project.start("run", "-k", "last", "-j", "2") as launcher:
        held, lost = held_attempts(project, 2)
        launcher.kill()
    os.kill(int(os.readlink(lost / "host-0.pid")), signal.SIGKILL)
    let_go(hold, held)


def write_home(folder: Path, fixture: Path) -> None:
    hold = folder / "hold"
    os.environ |= {"HOLD": str(hold), "SHAKEDOWN_CACHE": str(folder / "cache")}
    setting = Setting(folder, minutes_ago(0))
    with closing(Site(folder)) as site:
        files = {file.name: file.read_text() for file in (HERE / "project").iterdir()}
        site.land(files | {"step.hlo": files["step.hlo"].replace("sine", "cosine")})
        site.land(files)
        project = site.github.clone("server")
        make_wheel(project.path / "wheels", "lib", "1.0")
        write_history(project)
        write_served(site, project, setting, hold)
        write_cut_off(project, hold)
        save(site, setting, fixture)
    del os.environ["HOLD"]


def main() -> None:
    # Jobs record such variables as TF_* and XLA_*, which belong to this machine.
    for name in [name for name in os.environ if not re.fullmatch(r"HOME|(UV|SSL)_\w+|\w+_PROXY", name.upper())]:
        del os.environ[name]
    os.environ["PATH"] = f"{ROOT / 'build/tools/bin'}:/usr/bin:/bin"
    fixture = HERE / subprocess.check_output([BINARY, "--version"], text=True).split()[-1]
    shutil.rmtree(fixture, ignore_errors=True)
    fixture.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        write_home(Path(folder).resolve(), fixture)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SHAKEDOWN_CACHE"] = f"{folder}/cache"
        write_yaml(fixture / "answers.yaml", Tour(fixture, Path(folder).resolve()).take())
    for file in fixture.iterdir():
        for private in (ROOT, BINARY.parent, Path.home(), tempfile.gettempdir()):
            assert f"{private}/" not in file.read_text(), f"{file} names {private}"


if __name__ == "__main__":
    main()
