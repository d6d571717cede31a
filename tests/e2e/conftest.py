"""Fixtures that drive the built program as a user would. SHAKEDOWN_BINARY picks another build of it."""

import os
import shutil
import subprocess
import sys

import pytest
from browsing import either, served, site, tabs, visit  # noqa: F401
from nights import run_nights
from playwright.sync_api import sync_playwright
from serving import Server
from skips import pytest_make_collect_report, pytest_runtest_makereport  # noqa: F401
from support import BINARY, ROOT, Project

sys.path.append(str(ROOT / "tests/release"))


@pytest.fixture(scope="session", autouse=True)
def environment():
    assert BINARY.exists(), f"{BINARY} is missing: run `make build`"
    for name in ("GITHUB_STEP_SUMMARY", "GITHUB_EVENT_NAME", "NO_COLOR", "PYTHONDONTWRITEBYTECODE", "SHAKEDOWN_HOME"):
        os.environ.pop(name, None)
    # Every run asks Python for its packages, and a version manager's shim takes longer than most tests' jobs.
    python = subprocess.check_output(["python3", "-c", "import sys; print(sys.executable)"], text=True).strip()
    if python != shutil.which("python3"):
        os.environ["PATH"] = f"{os.path.dirname(python)}:{os.environ['PATH']}"
    os.environ["PATH"] = f"{ROOT / 'build/tools/bin'}:{os.environ['PATH']}"
    # One stack cache for all tests, so that JAX is installed once.
    os.environ.setdefault("SHAKEDOWN_CACHE", str(ROOT / "build/test-cache"))
    os.environ.setdefault("SHAKEDOWN_CACHE_LIMIT", "none")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def serve():
    """Call it with a project and the flags of `serve`, for a Server that has started."""
    servers = []

    def start(*arguments, **options):
        servers.append(Server(*arguments, **options))
        return servers[-1].start()

    yield start
    for server in servers:
        server.close()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="session")
def nights(tmp_path_factory):
    """For tests that only read it."""
    return run_nights(tmp_path_factory.mktemp("nights"))


@pytest.fixture(scope="session")
def nights_server(nights):
    server = Server(nights, "--no-gc")
    yield server.start()
    server.close()
