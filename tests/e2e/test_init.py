"""`init --example`, `init --from-xpk`, the help texts and the completions."""

import shlex
import subprocess

import pytest
import yaml
from support import BINARY, ROOT

EXAMPLES = sorted(file.parent.name for file in ROOT.glob("examples/*/shakedown.yaml"))
XPK = "xpk workload create --cluster ml --workload train"


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_is_written_whole_and_plans_without_a_warning(project, name):
    project.call("init", "--example", name, "copy")
    for file in (ROOT / "examples" / name).iterdir():
        if file.suffix in (".py", ".sh", ".yaml"):
            assert (project.path / "copy" / file.name).read_bytes() == file.read_bytes()
    planned = project.call("plan", "copy", "--manifest")
    assert planned.stderr == ""
    assert len(list(yaml.safe_load_all(planned.stdout))) >= len(project.json("plan", "copy")["jobs"]) > 0


def test_an_example_overwrites_nothing_and_leaves_no_part(project):
    project.write("train.py", "mine")
    assert "train.py already exists" in project.call("init", "--example", "demo", status=2).stderr
    assert [(file.name, file.read_text()) for file in project.path.iterdir()] == [("train.py", "mine")]
    assert 'did you mean "demo"' in project.call("init", "--example", "demoo", status=2).stderr


def converted(project, command, **env):
    project.call("init", "--from-xpk", command, env=env)
    return yaml.safe_load((project.path / "shakedown.yaml").read_text())


def test_an_xpk_command_becomes_the_same_jobset(project):
    command = """python3 ~/xpk/xpk.py workload create \\
      --cluster ${CLUSTER} --project=p --zone us-east5-b --workload maxtext-$(date +%s) \\
      --tpu-type=v6e-32 --num-slices ${SLICES:-4} --max-restarts 10 --priority high --spot -tgps 60 \\
      --docker-image "example.org/maxtext:$TAG" --env LIBTPU_INIT_ARGS='--a=1 --b=2' --storage data \\
      --command "python3 train.py run_name='a b' worker=\\$TPU_WORKER_ID"  # nightly
    """
    suite = converted(project, command.replace("\n", "\r\n"), CLUSTER="v6e", TAG="stable")
    assert suite["targets"]["v6e"]["context"] == "gke_p_us-east5_v6e"
    assert suite["tests"]["maxtext"] == {
        "stack": "image",
        "target": "v6e",
        "accelerator": "v6e-32",
        "slices": 4,
        "retries": 10,
        "env": {"LIBTPU_INIT_ARGS": "--a=1 --b=2"},
        "run": "python3 train.py run_name='a b' worker=$TPU_WORKER_ID",
    }
    assert "--storage was left out" in (project.path / "shakedown.yaml").read_text()
    jobset = next(yaml.safe_load_all(project.call("plan", "--manifest").stdout))
    (slices,) = jobset["spec"]["replicatedJobs"]
    pod = slices["template"]["spec"]["template"]["spec"]
    assert jobset["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] == "multislice-queue"
    assert (slices["replicas"], slices["template"]["spec"]["parallelism"]) == (4, 8)
    assert (pod["priorityClassName"], pod["terminationGracePeriodSeconds"]) == ("high", 60)
    assert pod["nodeSelector"]["cloud.google.com/gke-spot"] == "true"
    assert pod["containers"][0]["image"] == "example.org/maxtext:stable"


@pytest.mark.parametrize(("flags", "hosts"), [("h100-80gb-8 --num-nodes 3", 3), ("n2-standard-32-4", 4)])
def test_gpu_and_cpu_types_give_their_hosts(project, flags, hosts):
    assert converted(project, f"{XPK} --command true --device-type {flags}")["tests"]["train"]["hosts"] == hosts


def test_a_credential_is_passed_by_name_and_never_written(project):
    project.write("vars", "\ufeff# for the run\r\nWANDB_API_KEY=hidden-1\r\nTOKENIZER_PATH=/t\r\n")
    command = f'{XPK} --tpu-type v4-8 --env-file vars --env A_SECRET=hidden-2 --command "go --token $HF_TOKEN"'
    test = converted(project, command, HF_TOKEN="hidden-3")["tests"]["train"]
    assert (test["secrets"], test["env"]) == (["A_SECRET", "HF_TOKEN", "WANDB_API_KEY"], {"TOKENIZER_PATH": "/t"})
    assert test["run"] == "go --token ${HF_TOKEN}"
    assert "hidden" not in (project.path / "shakedown.yaml").read_text()


@pytest.mark.parametrize("script", ["a: b\n  #c\n\nd", "echo '${{ x }}' \"$(id)\"", "printf 'é\x1b\t'"])
def test_the_command_arrives_unchanged(project, script):
    converted(project, f"{XPK} --tpu-type v4-8 --command {shlex.quote(script)}")
    run = yaml.safe_load((project.path / "shakedown.yaml").read_text())["tests"]["train"]["run"]
    assert run.replace("${{ '${{' }}", "${{") == script


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("xpk cluster create", "starts with `xpk workload create`"),
        ("xpk workload create-pathways --tpu-type v4-8 --command x", "no default for --server-image"),
        ("xpk workload create-pathways --tpu-type v4-8 --headless", "nothing to test"),
        (f"{XPK} --command x", "--tpu-type or --device-type"),
        (f"{XPK} --tpu-type v4-8", "needs --command"),
        (f"{XPK} --tpu-typ v4-8", "did you mean --tpu-type"),
        (f"{XPK} --tpu-type v4-8 --command 'x", "closing '"),
        (f"{XPK} --tpu-type $NO_SUCH_TYPE", "NO_SUCH_TYPE"),
        (f"{XPK} --tpu-type $(touch ran) --command x", "runs a command"),
        (f"{XPK} --tpu-type v4-8 --command x; touch ran", "one xpk command alone"),
        (f"{XPK} --tpu-type v4-8 --command x --num-slices two", "must be a number"),
        (f"{XPK} --tpu-type v99-8 --command x", "v99-8"),
    ],
)
def test_a_command_that_cannot_be_converted_writes_nothing(project, command, message):
    assert message in project.call("init", "--from-xpk", command, status=2).stderr
    assert list(project.path.iterdir()) == []


def commands_below(project, *path):
    text = project.call(*path, "--help").stdout
    if "Subcommands:" not in text:
        return {path: text}
    names = [line.split()[0] for line in text.split("Subcommands:")[1].splitlines() if line[2:3].strip()]
    return {below: text for name in names for below, text in commands_below(project, *path, name).items()}


def test_every_command_has_an_example_and_a_row_in_the_reference(project):
    reference = (ROOT / "docs/commands.md").read_text()
    for path, text in commands_below(project).items():
        assert f"shakedown {' '.join(path)}" in text.split("Example:")[1]
        assert f"| `{' '.join(path)}" in reference


def in_bash(script, line):
    call = f'COMP_WORDS=({line}""); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _shakedown; echo "${{COMPREPLY[@]}}"'
    return subprocess.check_output(["bash", "-c", f"source {script}; {call}"], text=True).split()


def in_fish(script, line):
    output = subprocess.check_output(["fish", "-N", "-c", f"source {script}; complete -C '{line}'"], text=True)
    return [row.split("\t")[0] for row in output.splitlines()]


def in_zsh(script, line):
    """Types the line and a tab into an interactive zsh, and reads the line back."""
    keys = f"""
        zmodload zsh/zpty; zpty shell zsh -fi
        zpty -w shell 'autoload compinit; compinit -uD; source {script}; echo rea""dy'
        zpty -r shell out '*ready*'
        zpty -w shell $'{line}\\t >{script}.out; echo do""ne\\C-aecho '
        zpty -r shell out '*done*'
    """
    subprocess.run(["zsh", "-fc", keys], check=True, timeout=120)
    return script.with_suffix(".out").read_text().split()[-1:]


@pytest.mark.parametrize(("shell", "complete"), [("bash", in_bash), ("fish", in_fish), ("zsh", in_zsh)])
def test_real_shells_complete_commands_flags_and_choices(project, shell, complete):
    script = project.write("script", subprocess.check_output([BINARY, "completions", shell]))
    assert complete(script, "shakedown tri") == ["triage"]
    assert complete(script, "shakedown history acc") == ["accept"]
    assert complete(script, "shakedown run --agai") == ["--against"]
    assert complete(script, "shakedown history export --format xl") == ["xlml"]
