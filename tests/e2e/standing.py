"""Steps for the tests of how jobs stand on the main branch."""

import re

LEVELS = r"""
    tests:
      train:
        env: {LATENCY: %s, MEMORY: %s%s}
        confirm: 0
        metrics:
          latency: {pattern: 'latency=(\S+)', better: lower}
          memory: {pattern: 'memory=(\S+)', better: lower}
        run: echo latency=$LATENCY memory=$MEMORY
    """


def night_at(project, latency, memory, status=0):
    """Runs a job that measures these, and returns its id."""
    project.suite(LEVELS % (latency, memory, ""))
    return project.run(status=status)["train"]["id"]


def commit(project, **files):
    """Writes the files, or removes those that are None, and returns the new commit."""
    project.git("init", "-q")
    for name, text in files.items():
        (project.path / name).unlink() if text is None else project.write(name, text)
    project.git("add", "-A")
    project.git("commit", "-qm", "next", "--allow-empty")
    return project.git("rev-parse", "HEAD")


def states_of(server):
    """By name, as the overview has them. The badge and Prometheus must agree on what is green."""
    states = {row["job"]["name"]: row["job"]["state"] for row in server.get("/api/v1/overview")["rows"]}
    exposed = server.request("GET", "/metrics").text
    verdicts = dict(re.findall(r'shakedown_job_verdict\{name="(\w+)".*verdict="(\w+)"', exposed))
    for name, state in states.items():
        assert (verdicts[name] == "passed") == (state == "passed")
        assert ("1 passing" in server.request("GET", f"/badge.svg?job={name}").text) == (
            state in ("passed", "accepted")
        )
    return states
