"""`shakedown run --against`, with a stand-in workload for the mechanics and with real JAX for the example."""

import json
import subprocess
from pathlib import Path

import pytest
from support import ROOT, Project, wait_until

# Logs a falling loss, keeps its step as a checkpoint, and dumps a program where XLA_FLAGS says.
TRAIN = """
    dumps=$(sed -E 's/.*--xla_dump_to="([^"]*)".*/\\1/' <<<"$XLA_FLAGS")
    file=$(realpath "${OPCODE_FILE:-opcode}")
    {
      printf 'HloModule jit_step\\nENTRY e {\\n x = f32[4] parameter(0)\\n'
      printf ' y = f32[4] %s(x), metadata={source_file="%s" source_line=1}\\n}\\n' "$(cat "$file")" "$file"
    } >"$dumps/module_0001.jit_step.cpu_after_optimizations.txt"
    echo "$(cat version) $XLA_FLAGS" >>"$TURNS"
    first=$(cat "$SHAKEDOWN_SHARED/${CHECKPOINT:-step}" 2>/dev/null || echo 0)
    for ((step = first; step < SHAKEDOWN_STEPS; step++)); do
      echo "completed step: $step, seconds: 1.0, loss: $((100 - step))"
    done
    echo "$SHAKEDOWN_STEPS" >"$SHAKEDOWN_SHARED/${CHECKPOINT:-step}"
"""


def write_suite(project, extra="", env="", top=""):
    project.write(
        "shakedown.yaml",
        f"version: 1\n{top}\ntests:\n  train:\n    run: bash train.sh\n    steps: 10\n"
        f"    env: {{TURNS: {project.path / 'turns'}, {env}}}\n    {extra}\n",
    )


@pytest.fixture
def repository(project):
    project.write("train.sh", TRAIN)
    project.write("opcode", "sine")
    project.write("version", "old")
    project.write(".gitignore", "turns\n")
    write_suite(project, env="XLA_FLAGS: --xla_old")
    project.git("init", "-q")
    project.git("add", "-A")
    project.git("commit", "-qm", "old")
    project.write("version", "new")
    return project


def turns(project):
    return [line.split() for line in (project.path / "turns").read_text().splitlines()]


def test_sides_take_turns_each_with_its_own_env_and_the_users_tree_is_left_alone(repository):
    write_suite(repository, "resume: {steps: 15}", "XLA_FLAGS: --xla_new")
    state = lambda: [repository.git(*words) for words in (["status", "-s"], ["worktree", "list"], ["reflog"])]  # noqa: E731
    before = state()
    job = repository.run("--against", "HEAD", "--repeats", 3)["train"]
    diff = job["diff"]
    assert (job["verdict"], diff["verdict"], diff["hlo"]["verdict"]) == ("passed", "same", "same")
    assert [turn[:2] for turn in turns(repository)] == [["new", "--xla_new"], ["old", "--xla_old"]] * 3 + [
        ["new", "--xla_new"]
    ]
    assert "--xla_dump_large_constants=true" in turns(repository)[0]
    assert diff["speed"]["step_time"]["runs"] == {"before": 3, "after": 3}
    assert (diff["resume"]["verdict"], diff["resume"]["first_step"], diff["resume"]["last_step"]) == ("same", 10, 14)
    assert {change["name"] for change in diff["changed"] if change["kind"] == "env"} == {
        "XLA_FLAGS --xla_new",
        "XLA_FLAGS --xla_old",
    }
    assert state() == before
    assert repository.json("diff", job["id"] + 1, job["id"])["verdict"] == "same"
    assert "there is no job 99" in repository.call("diff", job["id"], 99, status=2).stderr


def test_a_changed_program_regresses_and_is_reported_in_every_form(repository, tmp_path_factory):
    repository.write("opcode", "cosine")
    summary = tmp_path_factory.mktemp("github") / "summary.md"
    text = repository.call("run", "--against", "HEAD", status=1, env={"GITHUB_STEP_SUMMARY": str(summary)}).stdout
    assert "opcode: sine → cosine" in text
    assert "opcode: sine → cosine" in summary.read_text()
    report = repository.json("report", status=None)
    [job] = report["jobs"]
    assert job["verdict"] == "regressed"
    assert "<mark>cosine</mark>" in (Path(job["folder"]) / "diff.html").read_text()
    assert "first cause: opcode" in Path(report["report"]).read_text()


@pytest.mark.parametrize(
    ("resume", "reason"),
    [("CHECKPOINT=other bash train.sh", "started at step 0"), ("exit 1", "failed on the old checkpoint")],
)
def test_new_code_that_does_not_resume_is_different(repository, resume, reason):
    write_suite(repository, f"resume: {{steps: 15, run: {resume}}}")
    diff = repository.run("--against", "HEAD", status=1)["train"]["diff"]
    assert (diff["hlo"]["verdict"], diff["resume"]["verdict"]) == ("same", "different")
    assert reason in diff["resume"]["reason"]


def test_losses_that_are_appended_in_the_shared_folder_resume_too(repository):
    to_file = """echo "{\\"step\\": $step, \\"loss\\": $((100 - step))}" >>"$SHAKEDOWN_SHARED/metrics.jsonl\""""
    repository.write(
        "train.sh", TRAIN.replace('echo "completed step: $step, seconds: 1.0, loss: $((100 - step))"', to_file)
    )
    write_suite(repository, "resume: {steps: 15}")
    repository.git("commit", "-qam", "to a file")
    assert repository.run("--against", "HEAD")["train"]["diff"]["resume"]["first_step"] == 10


def test_an_old_side_that_fails_or_runs_the_new_code_proves_nothing(repository):
    repository.git("rm", "-q", "--cached", "train.sh")
    repository.git("commit", "-qm", "no script")
    assert "HEAD did not pass" in repository.run("--against", "HEAD", status=3)["train"]["diff"]["reason"]
    assert 'type="undecided"' in repository.call("report", "--format", "junit", status=3).stdout

    # No text shows where this leads, but the program's metadata does.
    write_suite(repository)
    repository.write("train.sh", '    OPCODE_FILE=$(dirname "$TURNS")/opcode' + TRAIN)
    repository.git("add", "-A")
    repository.git("commit", "-qm", "as an editable install would")
    repository.write("opcode", "cosine")
    assert "ran the current" in repository.run("--against", "HEAD", status=3)["train"]["diff"]["reason"]


def test_a_test_that_the_old_suite_lacks_gets_the_old_stack_and_the_needed_jobs_output(repository):
    repository.suite("stacks: {s: {env: {XLA_FLAGS: --xla_old}}}\ntests: {other: {run: 'true'}}")
    repository.git("commit", "-qam", "another suite")
    top = "vars: {new: x}\nstacks: {s: {env: {XLA_FLAGS: --xla_new}}}"
    extra = "stack: s\n    needs: [data]\n  data: {run: 'echo sine >$SHAKEDOWN_SHARED/opcode'}"
    write_suite(repository, extra, "OPCODE_FILE: '${{ needs.data.shared }}/opcode'", top)
    jobs = repository.run("--against", "HEAD", "-k", "train", "--var", "new=y")
    assert (jobs["data"]["diff"], jobs["train"]["diff"]["verdict"]) == (None, "same")
    assert [turn[1] for turn in turns(repository)] == ["--xla_new", "--xla_old"]


def test_compares_two_stacks_outside_git(project):
    for name, text in {"train.sh": TRAIN, "version": "one", "a": "sine", "b": "cosine"}.items():
        project.write(name, text)
    write_suite(project, "stack: new", top="stacks: {old: {env: {OPCODE_FILE: a}}, new: {env: {OPCODE_FILE: b}}}")
    diff = project.run("--against", "stack=old", status=1)["train"]["diff"]
    assert {"kind": "env", "name": "OPCODE_FILE", "before": "a", "after": "b"} in diff["changed"]
    assert 'did you mean "old"' in project.call("run", "--against", "stack=odl", status=2).stderr
    assert "already" in project.call("run", "--against", "stack=new", status=2).stderr
    assert "needs a git repository" in project.call("run", "--against", "main", status=2).stderr


def test_bad_requests_are_refused_before_anything_runs(repository):
    assert "no such commit" in repository.call("run", "--against", "nowhere", status=2).stderr
    assert "--against" in repository.call("run", "--repeats", 3, status=2).stderr
    write_suite(repository, "resume: {steps: 10}")
    assert "new total" in repository.call("run", "--against", "HEAD", status=2).stderr
    write_suite(repository, "resume: {steps: 20, run: 'echo ${{ vars.x }}'}", top="vars: {x: y}")
    assert "env" in repository.call("plan", status=2).stderr
    assert not (repository.path / "turns").exists()


def test_a_killed_comparison_is_finished_by_resume(repository):
    gate = repository.path / "gate"
    repository.write(
        "train.sh", TRAIN + f'    [ "$(cat version)" = new ] || until [ -e {gate} ]; do sleep 0.05; done\n'
    )
    repository.git("commit", "-qm", "waits", "train.sh")
    launcher = repository.start("run", "--against", "HEAD")
    try:
        wait_until(lambda: (repository.path / "turns").exists() and len(turns(repository)) == 2)
    finally:
        launcher.kill()
        launcher.communicate()
        gate.touch()
    assert repository.run("--resume")["train"]["diff"]["verdict"] == "same"
    assert len(turns(repository)) == 2


@pytest.mark.xdist_group("linen-to-nnx")
def test_the_example_confirms_its_port_and_points_at_the_slip(tmp_path):
    subprocess.run([ROOT / "examples/linen-to-nnx/make-repository.sh", tmp_path / "port"], check=True)
    project = Project(tmp_path / "port")
    diff = project.run("--against", "linen")["train"]["diff"]
    assert [diff[part]["verdict"] for part in ("hlo", "loss", "resume")] == ["same"] * 3, json.dumps(diff["hlo"])
    assert diff["hlo"]["hosts"] == {"before": 2, "after": 2}
    assert (diff["resume"]["first_step"], diff["resume"]["last_step"]) == (15, 39)
    assert all(op["names"]["before"] and op["names"]["after"] for op in diff["profile"]["ops"])

    project.git("checkout", "-q", "slip")
    # A workload that sets XLA_FLAGS itself must not lose the dumps.
    suite = (
        (project.path / "shakedown.yaml")
        .read_text()
        .replace("run: ", "run: XLA_FLAGS=--xla_cpu_enable_fast_math=false ")
    )
    project.write("shakedown.yaml", suite.replace("resume: {steps: 40}", ""))
    hlo = project.run("--against", "linen", status=1)["train"]["diff"]["hlo"]
    [slip] = hlo["differences"]
    assert (slip["before"]["value"], slip["after"]["value"]) == ("1e-06", "1e-05")
    assert "self.norm(x)" in Path(slip["after"]["file"]).read_text().splitlines()[slip["after"]["line"] - 1]
    assert hlo["modules"][0]["after"]["file"].endswith("after_optimizations.txt")
