"""Tags that move only when the tests have passed, against a real registry in a private network namespace."""

import hashlib
import json
import os
import signal
from pathlib import Path

import pytest
from image_bed import BUSYBOX, Box, provenance, registry_bed
from serving import NEVER, TOKEN
from support import wait_until

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="the registry test bed needs root")
pytestmark = pytest.mark.xdist_group("publish")


@pytest.fixture(scope="module")
def bed():
    with registry_bed() as folder:
        yield folder


class Team(Box):
    """With a path of its own in the registry."""

    def __init__(self, path, bed):
        super().__init__(path, bed)
        self.bed = bed
        self.name = "team-" + hashlib.sha256(bytes(path)).hexdigest()[:8]
        self.registry = f"localhost:5000/{self.name}"
        self.word("one")

    def word(self, word):
        self.write("image/Containerfile", f"FROM {BUSYBOX}\nENV WORD={word}\n")

    def tagged(self, tests, publish="[latest]", more=""):
        stack = f"{{containerfile: image/Containerfile, publish: {publish}}}"
        self.suite(f"registry: {self.registry}\nstacks: {{s: {stack}}}\ntests: {{{tests}}}\n{more}")

    def tags(self, repository="s"):
        """Their digests, from the registry's own files, without the hashes that builds are pushed under."""
        folder = self.bed / "registry/docker/registry/v2/repositories" / self.name / repository / "_manifests/tags"
        tags = {link.parts[-3]: link.read_text() for link in folder.glob("*/current/link")}
        return {tag: digest for tag, digest in tags.items() if len(tag) != 16}

    def platforms(self, digest):
        index = self.bed / "registry/docker/registry/v2/blobs/sha256" / digest[7:9] / digest[7:] / "data"
        return {item["platform"]["architecture"]: item["digest"] for item in json.loads(index.read_text())["manifests"]}

    def serve(self):
        return self.start("serve", "--json", "--listen", "127.0.0.1:8123", env={"SHAKEDOWN_TOKEN": TOKEN})

    def fire(self, server):
        server.stdout.readline()
        headers = f"-H 'Authorization: Bearer {TOKEN}' -H 'Content-Type: application/json'"
        self.shell(f"""curl -fs {headers} -d '{{"name": "{NEVER} UTC"}}' 127.0.0.1:8123/api/v1/schedules/run""")

    def commit(self):
        self.git("add", "image", "shakedown.yaml")
        self.git("commit", "-qm", "change")


@pytest.fixture
def team(bed, tmp_path):
    return Team(tmp_path, bed)


def digest_of(job):
    return provenance(job)["image"].partition("@")[2]


def state_of(run):
    (publication,) = run["publications"]
    return publication["state"]


@needs_root
def test_the_example_tags_two_stages_only_on_a_pass(team):
    team.call("init", "--example", "image-pipeline")
    text = (team.path / "shakedown.yaml").read_text().replace("example.org/team", team.registry)
    team.write("shakedown.yaml", text.replace("docker.io/library/busybox:1.37", BUSYBOX))
    team.env["INDEX_TOKEN"] = "a-token-for-the-index"
    assert "publications" not in team.json("run")
    assert team.tags("final") == {}

    run = team.json("run", "--publish")
    final, sources = map(digest_of, run["jobs"])
    assert final != sources
    passed = team.tags("final"), team.tags("sources")
    assert passed[0]["latest"] == passed[0]["nightly-" + run["started"][:10]] == final
    assert passed[1]["latest"] == sources

    team.write("train.sh", (team.path / "train.sh").read_text().replace("loss: 2", "loss: 7"))
    said = team.call("run", "--publish", "--var", "ref=next", status=1).stdout
    assert "Stack final: No tag moved, as train did not pass." in said
    assert "Stack sources: No tag moved, as pinned did not pass." in said
    assert (team.tags("final"), team.tags("sources")) == passed


@needs_root
def test_a_failure_in_quarantine_holds_the_tags_unless_its_test_is_left_out(team):
    tests = "a: {stack: s, run: 'true'}, b: {stack: s, run: 'false', %s}, elsewhere: {run: 'test -z \"$RED\"'}"
    quarantined = tests % "quarantine: {reason: flaky, until: 2999-01-01}"
    team.tagged(quarantined)
    assert state_of(team.json("run", "--publish")) == "held"
    team.tagged(tests % "", "{tags: latest, tests: a}")
    assert state_of(team.json("run", "--publish", status=1)) == "held"
    assert team.tags() == {}
    team.tagged(quarantined, "{tags: latest, tests: a}")
    assert state_of(team.json("run", "--publish", env={"RED": "1"}, status=1)) == "published"
    assert state_of(team.json("run", "--publish", "--job", "a")) == "published"


@needs_root
def test_a_cancelled_run_moves_nothing_and_a_killed_one_does_when_resumed(team):
    team.tagged("t: {stack: s, run: 'touch up; until [ -e go ]; do sleep 0.1; done'}")
    for how in signal.SIGINT, signal.SIGKILL:
        (team.path / "up").unlink(missing_ok=True)
        with team.start("run", "--publish", "--json") as run:
            wait_until((team.path / "up").exists)
            run.send_signal(how)
            out = run.communicate()[0]
        assert how == signal.SIGKILL or state_of(json.loads(out)) == "held"
        assert team.tags() == {}
    team.word("edited since")
    team.write("go", "")
    run = team.json("run", "--resume")
    assert team.tags()["latest"] == digest_of(run["jobs"][0])


@needs_root
def test_a_run_is_not_resumed_on_other_files_than_those_that_it_publishes(team):
    team.git("init", "-q")
    team.tagged(
        "first: {run: 'touch up; until [ -e go ]; do sleep 0.1; done'}, t: {stack: s, needs: first, run: 'true'}"
    )
    team.commit()
    team.build()  # so that the kill leaves no builder behind
    commit = team.git("rev-parse", "HEAD")
    with team.start("run", "--publish") as run:
        wait_until((team.path / "up").exists)
        run.kill()
    team.write("go", "")
    team.word("edited")
    assert "its files have changed" in team.call("run", "--resume", status=2).stderr
    team.commit()
    assert commit[:12] in team.call("run", "--resume", status=2).stderr
    assert team.tags() == {}
    team.git("reset", "-q", "--hard", commit)
    assert state_of(team.json("run", "--resume")) == "published"


@needs_root
def test_a_script_that_can_no_longer_be_run_is_another_image(team):
    team.write("image/Containerfile", f"FROM {BUSYBOX}\nCOPY one /\nCOPY folder /\n")
    scripts = [team.path / "image/one", team.path / "image/folder/two"]
    for script in scripts:
        team.write(script, "#!/bin/sh\n")
        script.chmod(0o755)
    team.tagged("t: {stack: s, run: '/one; /two'}")
    team.run()
    for script in scripts:
        script.chmod(0o644)
        assert state_of(team.json("run", "--publish", status=1)) == "held"
        script.chmod(0o755)


@needs_root
def test_a_late_run_or_an_old_commit_moves_no_tag_back_but_a_revert_does(team):
    team.git("init", "-q")
    wait = "t: {stack: s, run: 'touch up; until [ ! -e wait ] || [ $WORD != one ]; do sleep 0.1; done'}"
    team.tagged(wait, '[latest, "day-${{ vars.day }}"]', "vars: {day: {default: 1, history: true}}")
    team.commit()
    team.write("wait", "")
    with team.start("run", "--publish", "--json", "--home", "another-machine") as slow:
        wait_until((team.path / "up").exists)
        team.word("two")
        team.commit()
        new = digest_of(team.run("--publish", "--var", "day=2")["t"])
        (team.path / "wait").unlink()
        late = json.loads(slow.communicate()[0])
    old = digest_of(late["jobs"][0])
    assert (slow.returncode, state_of(late)) == (0, "overtaken")
    assert [team.tags()[tag] for tag in ("latest", "day-1", "day-2")] == [new, old, new]

    newest = team.git("rev-parse", "HEAD")
    team.git("reset", "-q", "--hard", "HEAD~")
    assert f"latest was moved by a later run (of {newest[:12]}" in team.call("run", "--publish").stdout
    assert team.tags()["latest"] == new
    team.git("reset", "-q", "--hard", newest)
    team.git("revert", "--no-edit", "HEAD")
    team.run("--publish")
    assert team.tags()["latest"] == old


@needs_root
def test_a_push_that_fails_is_an_error_and_is_tried_again(team):
    team.tagged("t: {stack: s, run: 'echo >>ran'}", f"[latest, '{team.registry}/z:latest']")
    # The registry cannot make a repository where a file has its name.
    blocker = team.bed / "registry/docker/registry/v2/repositories" / team.name / "z"
    blocker.parent.mkdir()
    blocker.touch()
    run = team.json("run", "--publish", status=3)
    assert (run["outcome"], state_of(run), team.tags()) == ("undecided", "failed", {})
    assert "Publishing failed" in Path(run["report"]).read_text()
    assert team.json("report", status=None)["outcome"] == "undecided"
    blocker.unlink()
    assert state_of(team.json("run", "--resume")) == "published"
    assert team.tags()["latest"] == team.tags("z")["latest"] == digest_of(run["jobs"][0])
    assert (team.path / "ran").read_text() == "\n"


@needs_root
def test_platforms_share_an_index_and_one_without_a_job_must_be_allowed(team):
    # Each holds this machine's programs, so that both can run here.
    team.write(
        "image/Containerfile",
        f"FROM --platform=$BUILDPLATFORM {BUSYBOX} AS own\nFROM scratch\nCOPY --from=own /bin /bin\n",
    )

    def suite(targets, publish="[latest]", run="true"):
        team.suite(f"""
            registry: {team.registry}
            targets: {{arm: {{backend: local, platform: linux/arm64}}}}
            stacks:
              s: {{containerfile: image/Containerfile, platforms: [linux/amd64, linux/arm64], publish: {publish}}}
            tests: {{t: {{stack: s, matrix: {{target: [{targets}]}}, run: '{run}'}}}}
        """)

    suite("local, arm", run="test ${{ matrix.target }} = local")
    team.run("--publish", status=1)
    assert team.tags() == {}
    suite("local, arm")
    amd, arm = map(digest_of, team.run("--publish").values())
    index = team.tags()["latest"]
    assert team.platforms(index) == {"amd64": amd, "arm64": arm}

    suite("local")
    assert "no job tests it on linux/arm64" in team.call("run", "--publish", status=2).stderr
    assert [stack["platform"] for stack in team.json("stack", "build")["stacks"]] == ["linux/amd64", "linux/arm64"]
    suite("local", "{tags: half, untested: linux/arm64}")
    assert "not tested on linux/arm64" in team.call("run", "--publish").stdout
    assert team.tags()["half"] == index
    suite("local", "{tags: stale, untested: linux/arm64}", "echo ENV A=b >>image/Containerfile")
    assert "files have changed" in team.call("run", "--publish", status=3).stdout

    # As an image that was built elsewhere.
    team.suite(f"""
        stacks: {{v: {{image: "{team.registry}/s:latest", publish: "{team.registry}/v:verified"}}}}
        tests: {{t: {{stack: v, run: "true"}}}}
    """)
    team.run("--publish")
    verified = team.tags("v")["verified"]
    assert verified == amd or team.platforms(verified) == {"amd64": amd}


@needs_root
def test_jobs_that_ran_on_two_images_publish_neither(team):
    team.suite(f"""
        registry: {team.registry}
        stacks: {{s: {{image: "{BUSYBOX}", setup: "touch /${{{{ matrix.n }}}}", publish: latest}}}}
        tests: {{t: {{stack: s, matrix: {{n: [1, 2]}}, run: "true"}}}}
    """)
    assert "its jobs ran on two images for linux/amd64" in team.call("run", "--publish", status=3).stdout
    assert team.tags() == {}


@needs_root
def test_a_schedule_publishes_if_it_has_the_jobs_that_decide(team):
    tests = "a: {stack: s, run: 'true', schedule: '0 0 29 2 *'}, weekly: {stack: s, run: 'true'}"
    for number, (publish, state) in enumerate([("[latest]", "held"), ("{tags: latest, tests: a}", "published")], 1):
        team.tagged(tests, publish)
        with team.serve() as server:
            try:
                team.fire(server)
                run = wait_until(lambda n=number: (run := team.json("report", n, status=None))["ended"] and run)
            finally:
                server.terminate()
        assert state_of(run) == state
        assert ("latest" in team.tags()) == (state == "published")


@needs_root
@pytest.mark.parametrize(("tracked", "state"), [(".", "published"), ("image", "held")])
def test_a_restarted_server_publishes_unless_the_runs_files_have_changed(team, tracked, state):
    """A suite that git tracks is served from a checkout of the server's own, and another from the work tree."""
    team.git("init", "-q")
    wait = f"touch {team.path}/up; until [ -e {team.path}/go ]; do sleep 0.1; done"
    team.tagged(f"first: {{run: '{wait}'}}, t: {{stack: s, needs: first, run: 'true', schedule: '{NEVER}'}}")
    team.git("add", tracked)
    team.git("commit", "-qm", "change")
    team.build()  # so that the kill leaves no builder behind
    with team.serve() as server:
        try:
            team.fire(server)
            wait_until((team.path / "up").exists)
        finally:
            server.kill()
    team.word("edited")
    team.write("go", "")
    with team.serve() as server:
        try:
            run = wait_until(lambda: (run := team.json("report", 1, status=None))["ended"] and run)
        finally:
            server.terminate()
    assert (run["outcome"], state_of(run)) == ("passed", state)
    assert ("latest" in team.tags()) == (state == "published")


SUITE = """
    registry: example.org/team
    vars: {skip: none}
    stacks: {s: {containerfile: Containerfile, publish: [latest]}}
    tests:
      a: {stack: s, matrix: {n: [1, 2], exclude: [{n: "${{ vars.skip }}"}]}, run: "true"}
      b: {run: "true"}
"""


@pytest.mark.parametrize(
    ("arguments", "env", "said"),
    [
        (["-k", "n=1"], {}, "leaves out 1 job on it (a[n=2])"),
        (["--var", "skip=2"], {}, "leaves out 1 job on it (a[n=2])"),
        (["--job", "b"], {}, "nothing to do"),
        (["--compile-only"], {}, "leave out --compile-only"),
        (["--against", "HEAD"], {}, "leave out --against"),
        ([], {"GITHUB_EVENT_NAME": "pull_request"}, "only the main branch"),
    ],
)
@needs_root
def test_a_run_that_could_not_publish_does_not_start(project, arguments, env, said):
    project.suite(SUITE)
    project.git("init", "-q")
    assert said in project.call("run", "--publish", *arguments, env=env, status=2).stderr
    assert not list(project.path.glob(".shakedown/runs/*"))


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("publish: ['a b']", "is not a tag"),
        ("publish: shakedown-record", "its own record"),
        ("publish: {tests: t}", 'has no "tags"'),
        ("publish: {tags: a, tests: tt}", 'the test "tt", which has no job on it'),
        ("publish: {tags: a, untested: linux/arm64}", 'not among the stack\'s "platforms"'),
        ("publish: {tags: a, untested: linux/arm64}, platforms: linux/arm64", "no image in the index would have been"),
        ("publish: a, registry: null", '"registry"'),
        ("publish: example.org/r/other:a", "two images would get the tag example.org/r/other:a"),
        ("platforms: [arm64]", "linux/arm64"),
        ("build_args: {HF_TOKEN: hf_123456}", 'pass it under "build_secrets"'),
        ("build_args: {AWS_SECRET_ACCESS_KEY: /JalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY}", "seems to hold a credential"),
        ("build_args: {URL: 'https://me:hf_123456@example.org'}", 'pass it under "build_secrets"'),
        ("build_secrets: {a: hf_123456}", "{env: VARIABLE} or {file: PATH}"),
        ("build_secrets: [A=hf_123456]", "cannot name a variable"),
        ("build_args: {B: {stack: s}}", "built on one another: s -> s"),
        ("build_args: {B: {stack: plain}}", "has no image to build on"),
        ("build_args: {B: {stack: othr}}", 'did you mean "other"'),
        ("containerfile: null, image: a, stage: b", '"stage" needs a "containerfile"'),
    ],
)
def test_a_wrong_stack_is_refused(project, keys, said):
    project.suite(f"""
        stacks:
          plain: {{pip: [a]}}
          other: {{containerfile: C, registry: example.org/r, publish: a}}
          s: {{extends: other, {keys}}}
        tests: {{t: {{matrix: {{stack: [s, other]}}, run: x}}}}
    """)
    error = project.call("plan", status=2).stderr
    assert said in error and "hf_123456" not in error


def test_a_stack_with_tags_needs_a_job(project):
    project.suite("stacks: {s: {image: a, publish: 'example.org/a:b'}}\ntests: {t: {run: x}}")
    assert "no job runs on it" in project.call("plan", status=2).stderr


@pytest.mark.parametrize(
    "patch",
    [
        "pod_patch: {spec: {containers: [{name: main, image: other}]}}",
        "role_patches: {server: {spec: {containers: [{name: main, image: other}]}}}",
        "patch: [{op: replace, value: other, "
        "path: /spec/replicatedJobs/0/template/spec/template/spec/containers/0/image}]",
    ],
)
def test_a_patch_cannot_put_another_image_in_the_place_of_one_with_tags(project, patch):
    def suite(publish):
        project.suite(f"""
            targets: {{k: {{backend: kubernetes, {patch}}}}}
            stacks: {{s: {{image: example.org/a:1{publish}}}}}
            tests: {{t: {{target: k, roles: {{server: {{stack: s, run: x}}, client: {{run: x}}}}}}}}
        """)

    suite("")
    assert "image: other" in project.call("plan", "--manifest").stdout
    suite(", publish: 'example.org/a:good'")
    assert "an image that was not tested" in project.call("plan", "--manifest", status=2).stderr
