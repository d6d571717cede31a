"""Image stacks, with the real buildah and podman and a real registry in a private network namespace."""

import gzip
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from image_bed import BUSYBOX, LINGER, Box, log_of, provenance, registry_bed
from support import is_running, wait_until
from wheels import make_wheel

pytestmark = [
    pytest.mark.skipif(os.geteuid() != 0, reason="the registry test bed needs root"),
    pytest.mark.xdist_group("images"),
]

PYTHON = "localhost:5000/python:test"
LOCAL_WHEELS = "--no-index, -f wheels"


def copy_debians_python(root):
    """With no pip, and little of the standard library."""
    python = Path("/usr/bin/python3").resolve()
    for file in [python, *re.findall(r"/\S+", subprocess.check_output(["ldd", python], text=True))]:
        target = root / Path(file).relative_to("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)
    (root / "usr/bin/python3").symlink_to(python.name)
    (root / "usr/bin/python").symlink_to(python.name)
    unneeded = ["__pycache__", "config-*", "test", "asyncio", "distutils", "lib2to3", "pydoc_data", "*.so", "xml*"]
    shutil.copytree(f"/usr/lib/{python.name}", root / "usr/lib" / python.name, ignore=shutil.ignore_patterns(*unneeded))
    return root / "usr/local/lib" / python.name / "dist-packages"


@pytest.fixture(scope="module")
def bed():
    with registry_bed() as folder:
        box = Box(folder / "work", folder)
        site = copy_debians_python(box.path / "published/root")
        wheel = make_wheel(box.path, "lib", "0.5", files={"lib/__init__.py": "__version__ = '0.5'", "lib/old/x.py": ""})
        shutil.unpack_archive(wheel, site, "zip")
        shutil.unpack_archive(make_wheel(box.path, "only-in-image", "1.0"), site, "zip")
        box.publish(PYTHON, f'FROM {BUSYBOX}\nCOPY root /\nENTRYPOINT ["/bin/false"]\nUSER 1000\n')
        yield folder


@pytest.fixture
def box(bed, tmp_path):
    return Box(tmp_path, bed)


def test_one_test_on_a_pinned_a_prerelease_and_an_image_stack(box):
    for version in "1.0", "1.1", "2.0rc1":
        make_wheel(box.path / "wheels", "lib", version)
    box.suite(f"""
        stacks:
          pinned: {{pip: [{LOCAL_WHEELS}, lib==1.0]}}
          pre: {{extends: pinned, pip: [lib], pre: true}}
          image: {{image: "{PYTHON}", verify: {{lib: "==0.5"}}, imports: [lib]}}
        tests:
          t:
            matrix: {{stack: [pinned, pre, image]}}
            hosts: 2
            secrets: [TOKEN]
            run: python -c "import lib; print(lib.__version__)"; echo "$TOKEN" | tee /dev/stderr | wc -c
    """)
    jobs = box.run(env={"TOKEN": "hush-hush"})
    for name, version in ("pinned", "1.0"), ("pre", "2.0rc1"), ("image", "0.5"):
        job = jobs[f"t[stack={name}]"]
        assert job["verdict"] == "passed"
        assert log_of(job, host=1).split() == [version, "***", "10"]
        assert provenance(job)["packages"]["lib"] == version
    assert re.fullmatch(PYTHON + "@sha256:[0-9a-f]{64}", provenance(jobs["t[stack=image]"])["image"])


def test_layers_are_built_pushed_and_reused(box):
    files = {"app.py": "import lib\ndef main(): print('lib', lib.__version__)"}
    make_wheel(box.path / "wheels", "app", "1.0", ["lib>=1", "only-in-image"], files, {"app": "app:main"})
    make_wheel(box.path / "wheels", "lib", "1.0")
    box.write("Containerfile", "COPY note.txt /\n")
    box.write("note.txt", "one")
    box.suite(f"""
        registry: localhost:5000/team
        vars: {{word: "it's $(a) word"}}
        stacks:
          s:
            image: {PYTHON}
            containerfile: Containerfile
            pip: [{LOCAL_WHEELS}, app]
            env: {{WORD: "${{{{ vars.word }}}}"}}
            setup: |
              app >/built
              echo "$WORD" >>/built
        tests:
          t: {{stack: s, run: "cat /built /note.txt; ! python -c 'import lib.old' 2>/dev/null"}}
    """)
    first = box.build()["s"]
    assert first["packages"] == {"app": "1.0", "lib": "1.0", "only-in-image": "1.0"}
    assert first["image"].startswith("localhost:5000/team/s:")

    # Another machine: no lock, and nothing in its own store.
    box.shell(f"buildah rmi -f $(buildah images -q {first['image'].split('@')[0]}) >/dev/null")
    box.shell("rm -r .shakedown shakedown.locks")
    box.write("unrelated.txt", "no input")
    job = box.run()["t"]
    assert provenance(job)["image"] == first["image"]
    assert log_of(job) == "lib 1.0\nit's $(a) word\none"

    box.write("note.txt", "two")
    assert log_of(box.run()["t"]).endswith("two")


def test_a_tag_is_followed_between_runs_but_not_within_one(box):
    name = "localhost:5000/moving:latest"
    box.publish("localhost:5000/moving:next", f"FROM {BUSYBOX}\nRUN echo new >/word\n")
    old = box.publish(name, f"FROM {BUSYBOX}\nRUN echo old >/word\n")
    box.suite("""
        vars: {image: unset}
        stacks:
          a: {image: "${{ vars.image }}"}
          b: {extends: a, setup: touch /b}
        tests:
          move: {stack: a, run: "touch started; until [ -e moved ]; do sleep 0.1; done"}
          look: {needs: move, matrix: {stack: [a, b]}, run: cat /word}
    """)
    with box.start("run", "--json", "--var", f"image={name}") as process:
        wait_until((box.path / "started").exists)
        box.shell(f"buildah push -q localhost:5000/moving:next docker://{name}; touch moved")
        jobs = json.loads(process.communicate()[0])["jobs"]
    assert [log_of(job) for job in jobs[1:]] == ["old\n", "old\n"]
    assert provenance(jobs[1])["image"] == f"{name}@{old}"
    jobs = list(box.run("--var", f"image={name}").values())
    assert [log_of(job) for job in jobs[1:]] == ["new\n", "new\n"]


def test_podman_alone_builds_on_an_image_that_was_never_pushed(box):
    box.write("ci/Containerfile", f"FROM {BUSYBOX}\nRUN echo ci >/word\n")
    box.shell("buildah bud -q -t just-built:pr-7 ci >/dev/null")
    box.suite("""
        stacks:
          here: {image: "just-built:pr-7"}
          pushed: {extends: here, registry: "localhost:5000"}
        tests: {t: {matrix: {stack: [here, pushed]}, run: cat /word}}
    """)
    here, pushed = box.run(env={"SHAKEDOWN_IMAGE_TOOL": "podman"}).values()
    assert (log_of(here), log_of(pushed)) == ("ci\n", "ci\n")
    assert provenance(here)["image"].startswith("sha256:")
    repository, digest = re.fullmatch(r"localhost:5000/(.*):.*@(.*)", provenance(pushed)["image"]).groups()
    accept = "Accept: application/vnd.oci.image.manifest.v1+json"
    assert "layers" in box.shell(f"curl -fs -H '{accept}' localhost:5000/v2/{repository}/manifests/{digest}")


def test_failures_name_their_cause(box):
    make_wheel(box.path / "wheels", "app", "1.0", ["absent"])
    box.suite(f"""
        stacks:
          no-tag: {{image: "localhost:5000/base:nope"}}
          no-registry: {{image: "localhost:5001/base:test"}}
          bad-setup: {{image: "{BUSYBOX}", setup: "echo oh $((1 + 1)); {LINGER}; false"}}
          no-python: {{image: "{BUSYBOX}", pip: [lib]}}
          broken: {{image: "{PYTHON}", setup: "rm -r /usr/local/lib/*/*/lib; mkdir /x", imports: [lib]}}
    """)
    failures = {name: stack["failure"] for name, stack in box.build(status=1).items()}
    told = {name: (failure["cause"], failure["evidence"][0]["text"]) for name, failure in failures.items()}
    for name, cause, text in [
        ("no-tag", "image-pull", "manifest unknown"),
        ("no-registry", "image-pull", "connection refused"),
        ("bad-setup", "build-failure", "oh 2"),
        ("no-python", "build-failure", "no Python"),
        ("broken", "missing-module", "lib"),
    ]:
        assert told[name][0] == cause and text in told[name][1], told[name]
    assert not (box.path / "shakedown.locks").exists()


def test_a_container_outlives_a_killed_launcher_but_not_its_job(box):
    box.suite(f"""
        stacks: {{s: {{image: "{BUSYBOX}"}}}}
        tests:
          t: {{stack: s, run: "(setsid sleep 600 & echo $! >>pids); sleep 600"}}
    """)
    pids = box.path / "pids"
    with box.start("run") as launcher:
        wait_until(lambda: pids.exists() and pids.read_text())
        launcher.kill()
    assert is_running(int(pids.read_text()))
    with box.start("run", "--resume", "--json") as launcher:
        assert launcher.stderr.readline()
        launcher.send_signal(signal.SIGINT)
        assert json.loads(launcher.communicate()[0])["jobs"][0]["verdict"] == "cancelled"
    assert not is_running(int(pids.read_text()))
    assert box.shell("podman ps --all --quiet") == ""


def test_bisect_finds_the_dated_tag_that_broke_a_job(box):
    name = "localhost:5000/nightly:2026-01-0{}".format
    for day in range(1, 6):
        box.publish(name(day), f"FROM {BUSYBOX}\nENV DAY={day}\n")
    jobs = []
    for day, status in ((1, 0), (5, 1)):
        box.suite(f"stacks: {{s: {{image: '{name(day)}'}}}}\ntests: {{t: {{stack: s, run: 'test $DAY -lt 3'}}}}")
        jobs.append(box.run(status=status)["t"]["id"])
    assert box.json("bisect", *jobs)["culprits"] == [
        {"kind": "image", "name": "image", "before": name(2), "after": name(3)}
    ]


# Build arguments, stages and secrets

SECRET = "s3cr3t-for-the-index"


def holders_of(text, *folders):
    """The files that hold the text, packed or not."""
    found = []
    for file in (file for folder in folders for file in folder.rglob("*") if file.is_file() and not file.is_symlink()):
        content = file.read_bytes()
        if text.encode() in (gzip.decompress(content) if content[:3] == b"\x1f\x8b\x08" else content):
            found.append(file)
    return found


def test_arguments_and_the_stage_are_in_the_lock_and_in_what_changed(box):
    box.write(
        "Containerfile",
        f"""
        ARG BASE
        FROM $BASE AS kit
        ARG WORD=default
        RUN echo "$WORD" >/word
        FROM {BUSYBOX}-absent AS final
        """,
    )
    suite = """
        stacks: {s: {containerfile: Containerfile, stage: %s, build_args: {BASE: "%s", WORD: "%s", WROD: x}}}
        tests: {t: {stack: s, run: "cat /word; grep -q good /word"}}
    """
    box.suite(suite % ("kit", BUSYBOX, "good, $(or) so"))
    assert "no ARG WROD, so that build argument does nothing; did you mean WORD" in box.call("stack", "build").stderr
    (lock,) = json.loads((box.path / "shakedown.locks/s.lock").read_text())["locks"]
    assert lock["arguments"]["WORD"] == "good, $(or) so" and lock["base"].startswith(BUSYBOX + "@")
    assert log_of(box.run()["t"]) == "good, $(or) so\n"

    box.suite(suite % ("kit", BUSYBOX, ""))
    job = box.run(status=1)["t"]
    assert log_of(job) == "\n"
    assert {"kind": "image", "name": "ARG WORD", "before": "good, $(or) so", "after": None} in job["changed"]

    box.suite(suite % ("kti", BUSYBOX, ""))
    assert 'no stage "kti"; did you mean "kit"' in box.build(status=1)["s"]["failure"]["evidence"][0]["text"]


def test_a_stack_is_built_on_another_and_a_lock_file_hides_no_change_below(box):
    other = "localhost:5000/other:test"
    box.publish(other, f"FROM {BUSYBOX}\nRUN echo other >/word\n")
    box.write("below/Containerfile", f"FROM {BUSYBOX}\nRUN echo one >>/word\n")
    box.write(
        "above/Containerfile", "ARG B\nFROM $B AS tools\nRUN cp /word /copy\nFROM $B\nCOPY --from=tools /copy /\n"
    )
    box.suite("""
        registry: localhost:5000/chain
        stacks:
          below: {containerfile: below/Containerfile}
          above: {containerfile: above/Containerfile, build_args: {B: {stack: below}}}
        tests: {t: {stack: above, run: cat /word /copy}}
    """)
    built = box.build()
    (lock,) = json.loads((box.path / "shakedown.locks/above.lock").read_text())["locks"]
    assert lock["base"] == lock["arguments"]["B"] == built["below"]["image"]
    box.write("below/Containerfile", f"FROM {other}\nRUN echo two >>/word\n")
    assert log_of(box.run()["t"]).split() == ["other", "two"] * 2
    box.write("below/Containerfile", f"FROM {other}\nRUN false\n")
    assert 'in stack "below", which it is built on' in box.run(status=1)["t"]["failure"]["hint"]


def test_secrets_reach_the_steps_and_nothing_else(box, bed, tmp_path_factory):
    key = tmp_path_factory.mktemp("outside") / "key"
    key.write_text("first-line-of-a-key\nsecond-line-of-a-key\n")
    box.write(
        "image/Containerfile",
        f"""
        FROM {BUSYBOX}
        RUN --mount=type=secret,id=index --mount=type=ssh \\
            cat /run/secrets/index >&2; wc -c </run/secrets/index >/sizes; test -S "$SSH_AUTH_SOCK"
        """,
    )
    box.suite(f"""
        registry: localhost:5000/hushed
        stacks:
          s:
            containerfile: image/Containerfile
            build_secrets: {{index: {{env: INDEX}}, key: {{file: {key}}}}}
            build_ssh: true
            setup: tail -1 /run/secrets/key >&2; wc -l </run/secrets/key >>/sizes; {LINGER}
        tests:
          t: {{stack: s, run: cat /sizes}}
          beside: {{run: env}}
    """)
    for env, said in [({"SSH_AUTH_SOCK": ""}, "needs an ssh agent"), ({"SSH_AUTH_SOCK": "x"}, "the variable INDEX")]:
        assert said in box.build(status=1, env=env)["s"]["failure"]["evidence"][0]["text"]
    plain, box.on = box.on, [*box.on, "ssh-agent"]
    result = box.call("run", "--json", env={"INDEX": SECRET})
    box.on = plain
    assert log_of(json.loads(result.stdout)["jobs"][0]).split() == [str(len(SECRET)), "2"]
    box.build()  # with no secret, since nothing is built
    assert holders_of("***", box.path / ".shakedown/stacks/logs")
    assert holders_of("/sizes", bed / "registry")
    for secret in SECRET, "line-of-a-key":
        assert secret not in result.stdout + result.stderr
        assert holders_of(secret, box.path, bed / "registry", bed / "storage", bed / "cache") == []


def test_the_password_in_a_secret_is_masked_and_searched_for_by_itself(box, bed):
    password = "inside-of-a-netrc-file"
    step = "sed -n 's/^password //p' /run/secrets/A | tee /left >&2"
    box.write("Containerfile", f"FROM {BUSYBOX}\nRUN --mount=type=secret,id=A {step}\n")
    box.suite("registry: localhost:5000/netrc\nstacks: {s: {containerfile: Containerfile, build_secrets: [A]}}")
    failure = box.build(status=1, env={"A": f"machine example.org\npassword {password}\n"})["s"]["failure"]
    assert "a layer of the image holds the build secret A" in failure["evidence"][0]["text"]
    assert holders_of(password, box.path, bed / "registry") == []


def test_a_containerfiles_own_ignore_file_keeps_files_out(box):
    box.write("image/Containerfile", f"FROM {BUSYBOX}\nCOPY a.* /app/\n")
    box.write("image/a.key", "")
    box.write("image/a.py", "")
    box.suite("stacks: {s: {containerfile: image/Containerfile}}\ntests: {t: {stack: s, run: ls /app}}")
    assert log_of(box.run()["t"]).split() == ["a.key", "a.py"]
    box.write("image/Containerfile.dockerignore", "*.key\n")
    assert log_of(box.run()["t"]).split() == ["a.py"]


@pytest.mark.parametrize("tool", ["buildah", "podman"])
def test_an_image_that_keeps_a_secret_is_not_pushed_or_used_again(box, bed, tool):
    secret = f"leaked-by-{tool}"
    box.write("Containerfile", f"FROM {BUSYBOX}\nRUN --mount=type=secret,id=A cp /run/secrets/A /{tool}\n")
    box.suite("""
        registry: localhost:5000/leaky
        stacks: {s: {containerfile: Containerfile, build_secrets: [A], setup: "rm -f /buildah /podman"}}
    """)
    for _ in range(2):
        failure = box.build(status=1, env={"A": secret, "SHAKEDOWN_IMAGE_TOOL": tool})["s"]["failure"]
        assert "a layer of the image holds the build secret A" in failure["evidence"][0]["text"]
    assert holders_of(secret, box.path, bed / "registry", bed / "storage", bed / "cache") == []
