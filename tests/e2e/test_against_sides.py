"""Under `run --against`, each side runs its own code, or the comparison says that it did not."""

import os
import shutil
import subprocess
import sys

import pytest
from support import Project, wait_until

TRAIN = """
import model
for step in range(10):
    print(f"completed step: {step}, seconds: 1.0, loss: {model.LOSS}")
"""
# What setuptools leaves for an editable install of a flat layout.
FINDER = """
import importlib.util, sys
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {file!r}) if name == "model" else None
sys.meta_path.append(Finder)
"""


@pytest.fixture
def repository(project):
    project.write("train.py", TRAIN)
    project.write("src/model.py", "LOSS = 2.0")
    project.write("src/main.py", TRAIN)
    project.write("bin/train", '#!/bin/bash\nexec python3 "$(dirname "$0")/../src/main.py"\n').chmod(0o755)
    project.write(".gitignore", "env\nwhere\n*.bin\n__pycache__\nbuild\nout\n")
    project.git("init", "-q")
    return project


def commit(project, test, **more):
    """The project's folder is ROOT. The file `where` holds it too, for a path that shows in no text."""
    project.write("where", str(project.path))
    for name, text in more.items():
        project.write(f"{name}.sh", text.replace("ROOT", str(project.path)))
    project.suite(f"tests: {{t: {{{test.replace('ROOT', str(project.path))}}}}}")
    project.git("add", "-A")
    project.git("commit", "-qm", "old")


def compare(project, verdict, env=None):
    env = {name: value.replace("ROOT", str(project.path)) for name, value in (env or {}).items()}
    status = {"same": 0, "different": 1, "unknown": 3}[verdict]
    diff = project.run("--against", "HEAD", status=status, env=env)["t"]["diff"]
    assert diff["verdict"] == verdict
    return diff


def sees_the_change(project, env=None):
    changed = compare(project, "same", env)["changed"]
    assert [change for change in changed if change["kind"] in ("env", "command")] == []
    project.write("src/model.py", "LOSS = 3.25")
    assert "2 before, 3.25 after" in compare(project, "different", env)["loss"]["reason"]


def make_environment(project):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.path / "env"], check=True)
    return next((project.path / "env").glob("lib/*/site-packages"))


@pytest.mark.parametrize(
    ("test", "env"),
    [
        ("run: python3 train.py", {"PYTHONPATH": "ROOT/src"}),
        ("run: python3 train.py, env: {PYTHONPATH: ROOT/src}", {}),
        ("run: PYTHONPATH=ROOT/src python3 train.py", {}),
        ("run: sh fixed.sh", {}),
        ("run: sh computed.sh", {}),
        ("run: python3 main.py, workdir: ROOT/src", {}),
        ("run: python3 inserts.py", {}),
        ("run: cd ~/src && python3 main.py", {"HOME": "ROOT"}),
        ("run: python3 $PROJECT/src/main.py", {"PROJECT": "ROOT"}),
        ("run: train", {"PATH": "ROOT/bin:" + os.environ["PATH"]}),
        ("setup: cp -r ROOT/src $SHAKEDOWN_SHARED, run: python3 $SHAKEDOWN_SHARED/src/main.py", {}),
    ],
)
def test_a_path_into_the_new_tree_leads_the_old_side_into_its_own(repository, test, env):
    repository.write("inserts.py", f"import sys; sys.path.insert(0, '{repository.path}/src'); import main")
    commit(
        repository,
        test,
        fixed="PYTHONPATH=ROOT/src python3 -s train.py",
        computed='export PYTHONPATH="$(cat ROOT/where)/src"; exec python3 train.py',
    )
    sees_the_change(repository, env)


def test_a_link_to_the_project_is_followed(repository, tmp_path_factory):
    link = tmp_path_factory.mktemp("links") / "project"
    link.symlink_to(repository.path)
    commit(repository, f"run: python3 {link}/src/main.py")
    repository.write("src/model.py", "LOSS = 3.25")
    compare(repository, "different")


@pytest.mark.parametrize("how", ["path", "finder"])
def test_an_editable_install_in_an_environment_inside_the_project(repository, how):
    packages = make_environment(repository)
    (packages / "__editable___model_finder.py").write_text(FINDER.format(file=str(repository.path / "src/model.py")))
    line = repository.path / "src" if how == "path" else "import __editable___model_finder"
    (packages / "__editable__.model.pth").write_text(f"{line}\n")
    commit(repository, "run: ROOT/env/bin/python train.py")
    sees_the_change(repository)


def test_an_installed_copy_of_the_new_code_is_known_by_its_content(repository):
    packages = make_environment(repository)
    commit(repository, "run: python train.py")
    shutil.copy(repository.write("src/model.py", "LOSS = 3.25"), packages)
    reason = compare(repository, "unknown", {"PATH": "ROOT/env/bin:" + os.environ["PATH"]})["reason"]
    assert f"{packages / 'model.py'}, which is a copy of the current code" in reason


@pytest.mark.parametrize(
    ("run", "file"),
    [
        ("python3 $(cat ROOT/where)/src/main.py", "src/main.py"),
        ("python3 -I $(cat ROOT/where)/alone.py", "alone.py"),
        ("bash $(cat ROOT/where)/alone.sh", "alone.sh"),
        ("python3 reads.py", "loss.txt"),
    ],
)
def test_what_cannot_be_turned_is_named(repository, run, file):
    line = "completed step: 0, seconds: 1.0, loss: "
    repository.write("alone.py", f"print('{line}2')")
    repository.write("reads.py", f"print('{line}' + open('{repository.path}/loss.txt').read())")
    repository.write("loss.txt", "2")
    commit(repository, f"run: {run}", alone=f"echo '{line}2'")
    repository.write("loss.txt", "3")
    assert f"HEAD ran the current {repository.path / file} " in compare(repository, "unknown")["reason"]


def test_a_program_that_was_built_from_the_new_code_is_not_run_as_the_old(repository):
    commit(repository, "run: 'ROOT/build/say completed step: 0, seconds: 1.0, loss: 2'")
    (repository.path / "build").mkdir()
    shutil.copy(shutil.which("echo"), repository.path / "build/say")
    assert "HEAD did not pass" in compare(repository, "unknown")["reason"]


def test_a_new_side_that_loads_the_old_code_proves_nothing(repository):
    packages = make_environment(repository)
    commit(repository, f"setup: echo $PWD/src >{packages}/model.pth, run: ROOT/env/bin/python train.py")
    compare(repository, "same")
    repository.suite(f"tests: {{t: {{run: {repository.path}/env/bin/python train.py}}}}")
    repository.write("src/model.py", "LOSS = 3.25")
    assert "against/tree/src/model.py, which is an old side's" in compare(repository, "unknown")["reason"]


def test_an_old_side_that_removes_its_record_is_not_trusted(repository):
    commit(repository, "run: python3 src/main.py; rm -r $SHAKEDOWN_OUTPUT/.against")
    assert "no whole record" in compare(repository, "unknown")["reason"]


@pytest.mark.parametrize(
    "test",
    [
        "run: ROOT/env/bin/python reads.py ROOT/data/x.bin",
        "run: ROOT/env/bin/python reads.py $DATA/x.bin, env: {DATA: ROOT/data}",
        "run: env/bin/python reads.py data/x.bin, workdir: ROOT",
    ],
)
def test_an_environment_and_untracked_data_in_the_project_are_no_alarm(repository, test):
    (make_environment(repository) / "library.py").write_text("")
    repository.write("data/README", "Fetch x.bin.")
    repository.write("data/x.bin", "2.5")
    script = "import library, sys\nprint('completed step: 0, seconds: 1.0, loss:', open(sys.argv[1]).read())\n"
    repository.write("reads.py", script)
    commit(repository, test)
    repository.write("reads.py", script + "# a comment\n")
    assert compare(repository, "same")["doubts"] == []


def test_the_old_side_does_not_get_what_the_new_side_wrote_into_the_tree(repository):
    commit(
        repository,
        "workdir: ROOT, run: 'test -e out/log || { mkdir -p out; python3 src/main.py >out/log; }; cat out/log'",
    )
    repository.write("src/model.py", "LOSS = 3.25")
    compare(repository, "different")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("run: bash say.sh 2", "run: bash say.sh 3"),
        (
            "setup: echo 2 >$SHAKEDOWN_SHARED/n, run: bash say.sh $(cat $SHAKEDOWN_SHARED/n)",
            "setup: echo 3 >$SHAKEDOWN_SHARED/n, run: bash say.sh $(cat $SHAKEDOWN_SHARED/n)",
        ),
        ("workdir: src, run: 'bash ../say.sh $(ls | wc -l)'", "workdir: bin, run: 'bash ../say.sh $(ls | wc -l)'"),
    ],
)
def test_each_side_runs_its_own_scripts_in_its_own_workdir(repository, old, new):
    commit(repository, old, say='echo "completed step: 0, seconds: 1.0, loss: $1"')
    repository.suite(f"tests: {{t: {{{new}}}}}")
    assert "2 before" in compare(repository, "different")["loss"]["reason"]


def test_a_renamed_script_with_another_log_format_and_more_steps_can_be_the_same(repository):
    test = "run: bash {0}.sh {1}, steps: {1}, metrics: {{loss: {{pattern: 'at (?P<step>\\d+) {0} (\\S+)'}}}}"
    commit(repository, test.format("cost", 4), cost="for i in $(seq $1); do echo at $i cost 2; done")
    (repository.path / "cost.sh").unlink()
    repository.write("error.sh", "for i in $(seq $1); do echo at $i error 2; done")
    repository.suite(f"tests: {{t: {{{test.format('error', 6)}}}}}")
    changed = compare(repository, "same")["changed"]
    assert {"kind": "command", "name": "run", "before": "bash cost.sh 4", "after": "bash error.sh 6"} in changed


def test_resume_does_not_pass_another_run_off_as_the_comparison(repository):
    commit(repository, "run: python3 src/main.py")
    repository.run()
    assert "without --against" in repository.call("run", "--resume", "--against", "HEAD", status=2).stderr
    compare(repository, "same")
    assert repository.run("--resume", "--against", "main")["t"]["diff"]["verdict"] == "same"
    for flags in (["--repeats", 3], ["--tolerance", 0]):
        assert "other --repeats" in repository.call("run", "--resume", "--against", "HEAD", *flags, status=2).stderr
    repository.git("commit", "-q", "--allow-empty", "-m", "later")
    for other in ("HEAD", "stack=system"):
        assert "compares with" in repository.call("run", "--resume", "--against", other, status=2).stderr


def test_a_comparison_that_was_cut_off_is_finished_after_the_project_has_moved(repository, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    wait = f"touch {outside}/up; until test -e {outside}/gate; do sleep 0.05; done"
    commit(repository, f"run: {wait}; python3 src/main.py")
    first = Project(shutil.copytree(repository.path, outside / "first/project"))
    first.write("src/model.py", "LOSS = 3.25")
    launcher = first.start("run", "--against", "HEAD")
    try:
        wait_until((outside / "up").exists)
    finally:
        launcher.kill()
        launcher.communicate()
        (outside / "gate").touch()
    wait_until(lambda: list(first.path.glob(".shakedown/runs/1/1/attempt-1/host-0.result.json")))
    moved = Project((outside / "first").rename(outside / "second") / "project")
    assert moved.run("--resume", "--against", "HEAD", status=1)["t"]["diff"]["verdict"] == "different"


@pytest.mark.parametrize(
    "test",
    [
        "setup: '[ -e out ] || cp src/model.py out', run: 'cp out $SHAKEDOWN_OUTPUT/model.py; RUN'",
        "run: 'cat src/model.py > out; cp out $SHAKEDOWN_OUTPUT/model.py; RUN'",
    ],
)
def test_the_old_side_neither_takes_nor_overwrites_what_the_current_code_built(repository, test):
    run = "cp train.py $SHAKEDOWN_OUTPUT; python3 $SHAKEDOWN_OUTPUT/train.py"
    commit(repository, "workdir: ROOT, " + test.replace("RUN", run))
    repository.write("src/model.py", "LOSS = 3.0")
    repository.run()
    assert repository.run("--against", "HEAD", status=1)["t"]["diff"]["verdict"] == "different"
    assert (repository.path / "out").read_text() == "LOSS = 3.0"
