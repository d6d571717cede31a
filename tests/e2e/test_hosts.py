"""What a job finds on each host, what is recorded about it, and that nothing of it outlives it."""

import json
import os
import sys
from pathlib import Path

from support import is_running


def provenance(job):
    return json.loads(Path(job["folder"], "provenance.json").read_text())


def test_each_process_knows_its_place(project):
    project.write("sub/here", "")
    project.suite("""
        tests:
          t:
            hosts: 2
            slices: 2
            processes: 2
            workdir: sub
            env: {DEBUG: no, GONE: null, ODD: "a b'$(x)\\n"}
            run: |
              test -e here && test -e "$SHAKEDOWN_SOURCE/shakedown.yaml" && test -z "${GONE+set}${SHAKEDOWN_STEPS+set}"
              test "$DEBUG $ODD" = "no a b'"'$(x)'$'\\n'
              echo $SHAKEDOWN_{HOST,HOSTS,SLICE,SLICES,RANK,RANKS,RUN,JOB,ATTEMPT,COORDINATOR}
    """)
    job = project.run(env={"GONE": "1", "SHAKEDOWN_STEPS": "9"})["t"]
    lines = sorted(project.call("logs", job["id"]).stdout.splitlines())
    coordinator = lines[0].split()[-1]
    assert coordinator.startswith("127.0.0.1:")
    assert lines == [f"[host {r // 2}] [rank{r}]: {r // 2} 4 {r // 4} 2 {r} 8 1 1 1 {coordinator}" for r in range(8)]


def test_no_process_outlives_its_job(project):
    project.write(
        "daemons.sh",
        """
        (setsid env -i sh -c 'trap "" TERM; echo $$ >> pids; while :; do sleep 1; done' </dev/null >/dev/null 2>&1 &)
        sleep 600 & echo $! >> pids
        until [ $(wc -l < pids) -ge $1 ]; do sleep 0.05; done
        """,
    )
    project.suite("""
        tests:
          ends: {run: . daemons.sh 2}
          times-out: {run: ". daemons.sh 4; wait", timeout: 6s}
          loses-its-runner: {run: "(setsid sleep 600 & echo $! >> pids); kill -9 $PPID; sleep 600", retries: 0}
    """)
    jobs = project.run("-j", 1, status=1)
    assert [job["verdict"] for job in jobs.values()] == ["passed", "failed", "infra"]
    pids = (project.path / "pids").read_text().split()
    assert len(pids) == 5 and not any(map(is_running, pids))


def test_variables_are_taken_from_the_workloads_own_process(project):
    project.write("inner.sh", "export FI_PROVIDER=efa\nsleep 3\n")
    project.write("train.py", "import os\nos.environ['LIBTPU_INIT_ARGS'] = '--late'\ndel os.environ['DROPPED']\n")
    project.suite(f"""
        tests:
          exported: {{run: 'export XLA_FLAGS="--dump=$SHAKEDOWN_OUTPUT/hlo"; unset A', env: {{A: "1", B: "2"}}}}
          inner: {{run: bash inner.sh}}
          python: {{run: NCCL_DEBUG=INFO {sys.executable} train.py, env: {{DROPPED: "1"}}}}
    """)
    seen = {name: provenance(job)["env"] for name, job in project.run(env={"OFI_X": "y", "UNRELATED": "1"}).items()}
    assert seen["exported"].items() >= {"XLA_FLAGS": "--dump=$SHAKEDOWN_OUTPUT/hlo", "B": "2", "OFI_X": "y"}.items()
    assert seen["inner"]["FI_PROVIDER"] == "efa"
    assert seen["python"].items() >= {"NCCL_DEBUG": "INFO", "LIBTPU_INIT_ARGS": "--late"}.items()
    assert not {"A", "UNRELATED", "DROPPED", "JAX_COORDINATOR_ADDRESS"} & {*seen["exported"], *seen["python"]}


def test_a_package_that_changes_during_the_job_is_noticed(project):
    project.write("site/tiny-1.0.dist-info/METADATA", "")
    project.suite(f"""
        tests:
          t: {{run: "mv site/tiny-1.0.dist-info site/tiny-2.0.dist-info", env: {{PYTHONPATH: {project.path}/site}}}}
    """)
    recorded = provenance(project.run()["t"])
    assert recorded["packages"]["tiny"] == "2.0"
    assert recorded["changed_during_job"] == [{"kind": "package", "name": "tiny", "before": "1.0", "after": "2.0"}]


def test_an_unchanged_stack_is_observed_once_a_run(project):
    project.write("bin/python", f'#!/bin/sh\necho >> {project.path}/calls\nexec {sys.executable} "$@"\n').chmod(0o755)
    project.suite("tests: {t: {run: 'true', matrix: {n: [1, 2, 3, 4, 5, 6]}}}")
    jobs = project.run(env={"PATH": f"{project.path}/bin:{os.environ['PATH']}"})
    assert (project.path / "calls").read_text() == "\n"
    assert all("pytest" in provenance(job)["packages"] for job in jobs.values())


def test_the_commit_is_recorded_and_only_tracked_changes_make_it_dirty(project):
    project.suite("tests: {t: {run: 'true'}}")
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "suite")
    project.write("untracked", "")
    clean = {"commit": project.git("rev-parse", "HEAD"), "branch": "main", "dirty": False}
    assert provenance(project.run()["t"])["git"] == clean
    assert project.git("status", "--porcelain") == "?? untracked"
    project.suite("tests: {t: {run: ':'}}")
    assert provenance(project.run()["t"])["git"] == clean | {"dirty": True}


def test_peak_memory_is_the_workloads(project):
    project.suite(f"""tests: {{t: {{run: '{sys.executable} -c "x = bytes(1) * (200 << 20); x = x + x[:1]"'}}}}""")
    assert 200e6 < project.run()["t"]["metrics"]["peak_memory"]["value"] < 600e6


def test_secrets_reach_only_their_jobs_and_are_stored_nowhere(project):
    secret = "hf_0123456789abcdef"
    project.suite("""
        tests:
          uses:
            secrets: [HF_TOKEN]
            run: |
              test ${#HF_TOKEN} = 19
              printf %s "split ${HF_TOKEN:0:7}"; sleep 0.2; echo "${HF_TOKEN:7}"
              export XLA_FLAGS=--token=$HF_TOKEN
              echo "<testsuite><testcase name='a'><failure message='$HF_TOKEN'/></testcase></testsuite>" \\
                > "$SHAKEDOWN_OUTPUT/junit.xml"
          other: {run: env}
    """)
    assert "HF_TOKEN" in project.call("run", status=2).stderr
    assert not (project.path / ".shakedown").exists()
    result = project.call("run", status=1, env={"HF_TOKEN": secret})
    assert project.call("logs", 1).stdout == "split ***\n"
    assert secret not in result.stdout + result.stderr
    assert [file for file in project.path.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()] == []


def test_a_flood_of_output_costs_disk_and_not_memory(project):
    project.suite("tests: {t: {run: 'head -c 400M /dev/zero | tr \"\\\\0\" x; head -c 5M /dev/urandom; false'}}")
    # GNU time forks it from a small process; a child of pytest would inherit pytest's peak memory.
    job = project.run(status=1, prefix=["/usr/bin/time", "-q", "-f", "%M", "-o", "kilobytes"])["t"]
    assert int((project.path / "kilobytes").read_text()) < 200 << 10
    log = Path(job["folder"], "attempt-1/host-0.log")
    assert (job["verdict"], log.stat().st_size) == ("failed", 405 << 20)
    log.unlink()


def test_maxtext_on_cpus_gets_a_bare_address_that_no_other_job_has(project):
    project.write(
        "maxtext.py",
        """
        import os, socket
        address = socket.gethostbyname(os.environ["JAX_COORDINATOR_ADDRESS"])
        assert os.environ["JAX_COORDINATOR_BIND_ADDRESS"] == f"{address}:1234" and address != "127.0.0.1"
        socket.create_server((address, 1234))
        """,
    )
    project.suite("tests: {cpu: {run: python3 maxtext.py hardware=cpu}}")
    assert project.run()["cpu"]["verdict"] == "passed"


def test_a_tests_own_pattern_for_peak_memory_wins(project):
    project.suite("""
        tests:
          t:
            matrix: {says: [hbm=80000000000, nothing]}
            metrics: {peak_memory: {pattern: 'hbm=([0-9]+)'}}
            expect: {peak_memory: {max: 1e9}}
            run: echo ${{ matrix.says }}
    """)
    assert [job["failure"]["cause"] for job in project.run(status=1).values()] == ["expectation", "missing-metric"]
