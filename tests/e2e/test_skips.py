"""A missing test bed skips its tests on a developer's machine, and fails them in CI."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
    import os

    import pytest
    from beds import BaseBed, ssh
    from support import require_micromamba

    @pytest.fixture
    def bed(monkeypatch):
        monkeypatch.setattr(os, "geteuid", lambda: 1000)
        with ssh.Bed().running():
            yield

    def test_without_root(bed): ...

    def test_without_micromamba(): require_micromamba()

    @pytest.mark.skipif(True, reason="no registry")
    def test_marked(): ...

    def test_by_nature(): BaseBed().require("preempting")
"""


@pytest.mark.parametrize(
    ("ci", "status", "summary"), [("", 0, "5 skipped"), ("true", 1, "1 failed, 1 skipped, 3 errors")]
)
def test_only_a_test_that_does_not_apply_is_skipped_in_ci(project, ci, status, summary):
    project.write("test_beds.py", TESTS)
    project.write("test_module.py", "import pytest\npytest.importorskip('not_installed')\n")
    env = os.environ | {"CI": ci, "PATH": os.path.dirname(sys.executable), "PYTHONPATH": str(Path(__file__).parent)}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "conftest", "--continue-on-collection-errors"]
    done = subprocess.run(command, cwd=project.path, env=env, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.splitlines()[-1].rpartition(" in ")[0]) == (status, summary), done.stdout
