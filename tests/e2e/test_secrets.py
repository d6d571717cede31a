"""No secret stays in a job's text files, and no other file is touched."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest
import yaml

SECRET = "hf_madeup0123456789"


def run_with_secret(project, script, status=0, prefix=None, **test):
    project.suite(yaml.safe_dump({"tests": {"t": {"secrets": ["TOKEN"], "run": script} | test}}))
    return project.run(status=status, env={"TOKEN": SECRET}, prefix=prefix)["t"]


def leaks(project):
    files = (file for file in (project.path / ".shakedown").rglob("*") if file.is_file() and not file.is_symlink())
    return sorted(file.name for file in files if SECRET.encode() in file.read_bytes())


@pytest.mark.parametrize("hosts", [1, 2])
def test_text_of_any_name_and_encoding_is_masked(project, hosts):
    project.write("outside", SECRET)
    script = f"""
        [ $SHAKEDOWN_HOST = 0 ] || exit 0
        for folder in "$SHAKEDOWN_OUTPUT" "$SHAKEDOWN_SHARED"; do
          cd "$folder"; mkdir locked
          echo "a=$TOKEN" | tee .env stdout config.gin locked/a.bin | gzip > old.log.gz
          iconv -t UTF-16 .env > wide; iconv -t UTF-16BE .env > big
          printf '\\x08\\0\\0\\0%s' "$TOKEN" > model.safetensors
          cat /proc/self/environ > environ
          echo plain > plain; stat -c %i plain > inode
          ln -s "{project.path}/outside" link; ln "{project.path}/outside" hard
          chmod -R a-w locked
        done
    """
    job = run_with_secret(project, script, hosts=hosts, strict=True)
    assert leaks(project) == ["model.safetensors"] * 2
    assert (project.path / "outside").read_text() == SECRET
    for folder in (Path(job["folder"], "attempt-1/host-0"), Path(job["folder"], "shared")):
        assert gzip.decompress((folder / "old.log.gz").read_bytes()) == (folder / ".env").read_bytes() == b"a=***\n"
        assert (folder / "wide").read_text("utf-16") == (folder / "big").read_text("utf-16-be") == "a=***\n"
        assert (folder / "plain").stat().st_ino == int((folder / "inode").read_text())


def test_files_are_masked_after_the_runner_was_killed(project):
    run_with_secret(project, 'echo $TOKEN > "$SHAKEDOWN_OUTPUT/a"; kill -KILL $PPID', status=3, retries=0)
    assert leaks(project) == []
    assert next(project.path.rglob("host-0/a")).read_text() == "***\n"


def test_doubts_hold_no_secret(project):
    job = run_with_secret(
        project, "sh -c 'sleep 600; : '$TOKEN | cat & python3 -c \"raise OSError('$TOKEN')\" & sleep 1"
    )
    assert "OSError: ***" in json.dumps(job["doubts"])
    assert leaks(project) == []


def test_on_a_full_disk_a_file_is_masked_in_place_or_not_kept(project):
    if subprocess.run(["unshare", "-rm", "true"], check=False).returncode != 0:
        pytest.skip("NOT TESTED: this needs a mount namespace")
    script = """
        cd "$SHAKEDOWN_OUTPUT"
        (echo $TOKEN; seq 1000000) | tee a.log > b.log; ln b.log ../other-name
    """
    mount = 'mkdir .shakedown; mount -t tmpfs -o size=18m x .shakedown; "$@"; cp -r .shakedown/runs kept'
    job = run_with_secret(project, script, prefix=["unshare", "-rm", "sh", "-c", mount, "sh"])
    assert next(project.path.rglob("a.log")).read_text().split() == ["***", *map(str, range(1, 1000001))]
    assert list(project.path.rglob("b.log")) == []
    assert job["failure"]["cause"] == "doubt" and job["doubts"][0]["file"] == "host-0/b.log"


def test_no_job_inherits_the_build_secret_of_a_stack_that_is_not_selected(project):
    project.suite("""
        stacks: {s: {containerfile: Containerfile, build_secrets: [INDEX]}}
        tests:
          built: {stack: s, run: x}
          beside: {run: 'test -z "$INDEX"'}
          asking: {secrets: [INDEX], run: 'test -n "$INDEX"'}
    """)
    for name in "beside", "asking":
        assert project.run("--job", name, env={"INDEX": SECRET})[name]["verdict"] == "passed"


def test_what_a_job_did_not_inherit_stays_from_its_bisection_and_shell(project):
    def write(status):
        project.suite(f"""
            stacks: {{s: {{containerfile: Containerfile, build_secrets: [INDEX]}}}}
            tests:
              t: {{env: {{STATUS: {status}}}, run: 'echo "$INDEX $TOKEN"; exit $STATUS'}}
              other: {{secrets: [TOKEN], run: "true"}}
        """)

    env = {"INDEX": SECRET, "TOKEN": SECRET}
    write(0)
    good = project.run(env=env)["t"]["id"]
    write(1)
    bad = project.run(status=1, env=env)["t"]["id"]
    assert [each["name"] for each in project.json("bisect", good, bad, env=env)["culprits"]] == ["STATUS"]
    assert project.call("shell", bad, "-c", 'echo "[$INDEX$TOKEN]"', env=env).stdout == "[]\n"
    assert leaks(project) == []


def test_what_a_job_did_not_inherit_stays_from_its_rerun_when_the_suite_has_dropped_the_secret(project, serve):
    tests = {"t": {"run": 'test -z "$TOKEN"'}}
    project.suite(yaml.safe_dump({"tests": tests | {"other": {"secrets": ["TOKEN"], "run": "true"}}}))
    job = project.run(env={"TOKEN": SECRET})["t"]
    project.suite(yaml.safe_dump({"tests": tests}))
    server = serve(project, env={"TOKEN": SECRET})
    rerun = server.post(f"/api/v1/jobs/{job['id']}/rerun")["run"]
    assert server.wait_for(rerun)["t"]["verdict"] == "passed"
