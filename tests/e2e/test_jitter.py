"""scripts/jitter.py, with which races are looked for."""

import subprocess
import sys

from support import ROOT


def test_a_descendant_is_stopped_and_continued_and_the_status_is_kept():
    parent = """
import os, sys, time
if (child := os.fork()) == 0:
    time.sleep(600)
os.waitid(os.P_PID, child, os.WSTOPPED)
os.waitid(os.P_PID, child, os.WCONTINUED)
os.kill(child, 9)
sys.exit(7)
"""
    command = [sys.executable, ROOT / "scripts/jitter.py", "--longest=0.2", "--rate=5", sys.executable, "-c", parent]
    assert subprocess.run(command, check=False).returncode == 7
