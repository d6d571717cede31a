"""`bisect` and `run --bisect`, on scripts whose speed and failures are known exactly."""

import json
import os
import shlex
import signal
import subprocess

import pytest
from support import STEADY_START, Project, wait_until
from wheels import Index, make_project, make_wheel

STEP = "completed step: $step, seconds: $seconds, TFLOP/s/device: 1, Tokens/s/device: 1, total_weights: 1, loss: 2.5"
STEPS = f'for step in 0 1 2; do echo "{STEP}"; done\n'
FULL_DISK = "{ echo 'OSError: [Errno 28] No space left on device'; exit 1; }"
CRASH = (
    """{ echo -e 'Traceback (most recent call last):\\n  File "train.py", line 1\\nValueError: no good'; exit 1; }"""
)
HARMLESS = {f"NOISE_{n}": "1" for n in range(6)}


def write_job(project, script=None, env=None, stack=None):
    test = {"run": "bash train.sh", "env": env or {}, "retries": 0, "metrics": json.loads(STEADY_START)}
    test |= {"stack": "s"} if stack else {}
    stacks = f"stacks: {json.dumps({'s': stack})}\n" if stack else ""
    project.suite(f"{stacks}tests: {json.dumps({'train': test})}\n")
    if script is not None:
        project.write("train.sh", f"set -e\nseconds=1\n{script}\n{STEPS}")


def run_job(project, status, **options):
    return project.run(status=status, **options)["train"]["id"]


def two_nights(project, script, good, bad):
    write_job(project, script, **good)
    good_id = run_job(project, 0)
    write_job(project, **bad)
    return good_id, run_job(project, 1)


def culprits(answer):
    return [(each["kind"], each["name"], each["before"], each["after"]) for each in answer["culprits"]]


def commit(project, message, date=None):
    project.git("add", ".")
    project.git("commit", "--allow-empty", "-m", message)
    if date:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        env = os.environ | {"GIT_COMMITTER_DATE": f"{date}T12:00:00Z"}
        subprocess.run(
            ["git", *identity, "commit", "-q", "--amend", "--allow-empty", "--no-edit"],
            cwd=project.path,
            env=env,
            check=True,
        )
    return project.git("rev-parse", "HEAD")


def test_the_metric_that_regressed_is_searched_and_not_a_larger_fluke(project):
    fluke = "rate=100; [[ $SLOW ]] && seconds=2 || :; if [[ $SLOW ]] && mkdir once; then rate=1; fi"
    write_job(project)
    project.write("train.sh", f"seconds=1\n{fluke}\n{STEPS.replace('TFLOP/s/device: 1', 'TFLOP/s/device: $rate')}")
    good = run_job(project, 0)
    write_job(project, env={"SLOW": "1"})
    bad = project.run(status=1)["train"]
    assert any(note.startswith("not confirmed: tflops_per_device") for note in bad["history"])
    answer = project.json("bisect", good, bad["id"])
    assert (answer["metric"], culprits(answer)) == ("step_time", [("env", "SLOW", None, "1")])


def test_names_the_flag_and_ends_with_commands_that_reproduce_both_sides(project):
    script = "[[ $XLA_FLAGS == *--fuse=true* ]] || seconds=3"
    good = {"env": {"XLA_FLAGS": "--fuse=true --level=1"}}
    jobs = two_nights(project, script, good, {"env": HARMLESS | {"XLA_FLAGS": "--level=2 --new"}})
    history = project.call("history", "export").stdout
    *_, good_line, bad_line, _, remedy = project.call("bisect", *jobs).stdout.splitlines()
    assert remedy == "To restore green: set --fuse=true in XLA_FLAGS"
    answer = project.json("bisect", *jobs)
    assert culprits(answer) == [("env", "XLA_FLAGS --fuse", "true", None)]
    assert answer["trials"] <= 12
    assert "shakedown bisect {} {}".format(*jobs) in project.call("report", 3, status=2).stderr
    assert "trial 1" in project.call("status", 3).stdout
    assert project.call(*shlex.split(good_line)[2:]).stdout.startswith("good: step_time 1")
    assert project.call(*shlex.split(bad_line)[2:], status=1).stdout.startswith("bad: step_time 3")
    assert project.call("history", "export").stdout == history
    assert project.json("report", status=None)["jobs"][0]["id"] == jobs[1]


def test_finds_two_variables_that_only_fail_together(project):
    jobs = two_nights(project, f"[[ -z $NOISE_1 || -z $NOISE_4 ]] || {CRASH}", {}, {"env": HARMLESS})
    assert [name for _, name, _, _ in culprits(project.json("bisect", *jobs))] == ["NOISE_1", "NOISE_4"]


def test_finds_a_variable_that_came_from_the_shell(project):
    write_job(project, "[[ $NCCL_ALGO != Tree ]] || seconds=3")
    good = run_job(project, 0, env={"NCCL_DEBUG": "WARN"})
    bad = run_job(project, 1, env={"NCCL_ALGO": "Tree"})
    assert culprits(project.json("bisect", good, bad)) == [("env", "NCCL_ALGO", None, "Tree")]


def test_ignores_what_the_workload_sets_and_tries_first_what_the_evidence_names(project):
    crash = CRASH.replace("no good", "TILE is too large")
    script = f"[[ $TILE == 1 ]] || {crash}\nexport JAX_OWN=1 XLA_FLAGS=--own\npython3 -c 'bytearray(1 << 27)'"
    jobs = two_nights(project, script, {"env": {"TILE": "1"}}, {"env": HARMLESS | {"TILE": "2"}})
    assert project.json("status", "--job", jobs[0])["ran_on"]["env"]["JAX_OWN"] == "1"
    assert {change["name"] for change in project.json("status", "--job", jobs[1])["changed"]} == {"TILE", *HARMLESS}
    answer = project.json("bisect", *jobs)
    mixes = [trial["changes"] for trial in answer["log"]]
    assert max(map(len, mixes)) == 7 and next(mix for mix in mixes if 0 < len(mix) < 7) == ["env:TILE"]
    assert answer["causes"][0]["remedies"] == ['env: {TILE: "1"}']


def test_does_not_count_trials_lost_to_infrastructure(project):
    flaky = f"echo >> calls; (( $(wc -l < calls) % 3 != 1 || $(wc -l < calls) < 4 )) || {FULL_DISK}"
    jobs = two_nights(project, f"{flaky}\n[[ -z $NOISE_2 ]] || {CRASH}", {}, {"env": HARMLESS})
    answer = project.json("bisect", *jobs)
    lost = [trial for trial in answer["log"] if trial["outcome"] == "infra"]
    assert culprits(answer) == [("env", "NOISE_2", None, "1")]
    assert lost
    assert answer["trials"] == len(answer["log"]) - len(lost)


def history_of_commits(project, script_at):
    """Twenty commits, run at the first and the last. The script needs a file that git does not track."""
    project.git("init")
    project.write(".gitignore", "data\nscratch\n")
    project.write("data", "")
    commits = []
    for number in range(20):
        write_job(project, f"cat data; date +%N > scratch\n{script_at(number)}")
        commits.append(commit(project, f"change {number}"))
        if number == 0:
            good = run_job(project, 0)
    return commits, (good, run_job(project, 1))


def test_steps_around_commits_that_fail_differently_and_leaves_the_tree_alone(project):
    commits, jobs = history_of_commits(
        project, lambda n: CRASH.replace("no good", "another fault") if 7 <= n <= 11 else CRASH if n >= 14 else ""
    )
    project.write("train.sh", "work in progress")
    files = {
        path: path.read_bytes() for path in project.path.rglob("*") if path.is_file() and ".shakedown" not in path.parts
    }
    answer = project.json("bisect", *jobs)
    assert culprits(answer) == [("commit", "suite", commits[13], commits[14])]
    assert answer["causes"][0]["culprits"][0]["note"] == "change 14"
    assert files == {
        path: path.read_bytes() for path in project.path.rglob("*") if path.is_file() and ".shakedown" not in path.parts
    }


def test_gives_a_range_when_the_culprit_does_not_run(project):
    commits, jobs = history_of_commits(project, lambda n: CRASH if 7 <= n <= 9 else "seconds=2" if n > 9 else "")
    answer = project.json("bisect", *jobs)
    assert (culprits(answer), answer["exact"]) == ([("commit", "suite", commits[6], commits[10])], False)


def test_stops_at_its_budget_and_goes_on_with_a_larger_one(project):
    commits, jobs = history_of_commits(project, lambda n: "seconds=2" if n >= 3 else "")
    short = project.json("bisect", *jobs, "--budget", 4)
    assert (short["trials"], short["ending"], short["exact"]) == (4, "out-of-budget", False)
    whole = project.json("bisect", *jobs, "--budget", "1h")
    assert culprits(whole) == [("commit", "suite", commits[2], commits[3])]
    assert whole["log"][:4] == short["log"]


def test_blames_uncommitted_edits(project):
    project.git("init")
    write_job(project, "")
    head = commit(project, "start")
    good = run_job(project, 0)
    write_job(project, "seconds=2", HARMLESS)
    assert culprits(project.json("bisect", good, run_job(project, 1))) == [("commit", "suite", head, head + "-dirty")]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_resumes_after_a_kill_without_repeating_trials(project, how):
    wait = "while [[ -e hold && $(wc -l < calls) == 7 ]]; do sleep 0.02; done"
    script = f"echo >> calls; {wait}; [[ -z $NOISE_3 ]] || seconds=2"
    jobs = two_nights(project, script, {}, {"env": HARMLESS})
    hold = project.write("hold", "")

    def calls():
        return (project.path / "calls").read_text().count("\n")

    process = project.start("bisect", *jobs)
    wait_until(lambda: calls() == 7)
    process.send_signal(how)
    process.communicate()
    hold.unlink()
    answer = project.json("bisect", *jobs)
    assert culprits(answer) == [("env", "NOISE_3", None, "1")]
    assert calls() == 3 + answer["trials"] + (how == signal.SIGINT)


def test_says_so_when_an_end_does_not_reproduce(project):
    write_job(project, f"[[ ! -e broken ]] || {CRASH}")
    good = run_job(project, 0)
    write_job(project, env=HARMLESS)
    broken = project.write("broken", "")
    bad = run_job(project, 1)
    assert project.json("bisect", good, bad, status=3)["ending"] == "good-is-bad"
    broken.unlink()
    answer = project.json("bisect", good, bad, status=3)
    assert (answer["ending"], answer["culprits"]) == ("bad-is-good", [])


def test_refuses_jobs_that_give_nothing_to_search_for(project):
    good, bad = two_nights(project, "[[ -z $A ]] || seconds=2", {}, {"env": {"A": "1"}})
    for arguments, message in (
        ((bad, good), "give the good job first"),
        ((good, 99), "no job 99"),
        ((good, bad, "--metric", "step_tim"), 'did you mean "step_time"'),
        ((good, bad, "--budget", "lots"), "--budget"),
        ((good, bad, "--try", "env:B"), "does not differ"),
    ):
        assert message in project.call("bisect", *arguments, status=2).stderr


def test_run_bisects_once_for_jobs_that_broke_together(project):
    suite = "tests: {train: {matrix: {size: [1, 2]}, run: bash train.sh, env: %s}}"
    write_job(project, "[[ -z $NOISE_5 ]] || seconds=2")
    project.suite(suite % "{}")
    project.run("--bisect")
    project.suite(suite % json.dumps(HARMLESS))
    first, second = project.run("--bisect", status=1).values()
    assert culprits(first["bisect"]) == [("env", "NOISE_5", None, "1")]
    assert second["bisect"] == first["bisect"]
    assert "found the cause" in project.call("report", status=None).stdout


def test_finds_the_nightly_of_the_guilty_package_on_an_index(project, tmp_path):
    nightlies = [f"2.0.dev202601{day:02}" for day in range(1, 13)]
    with Index(tmp_path / "index") as index:
        for day, version in enumerate(nightlies, 1):
            code = f"SECONDS = {2 if day >= 8 else 1}\n"
            index.add(
                "lib", version, f"2026-01-{day:02}", files={"lib.py": code}, requires=["helper"] if day >= 3 else []
            )
        for name in ("helper", "other", "third"):
            index.add(name, "1.0")
            index.add(name, "1.1")

        def stack(lib, others):
            return {
                "stack": {"pip": [f"--index-url {index.url}", f"lib=={lib}", f"other=={others}", f"third=={others}"]}
            }

        script = "seconds=$(python -c 'import lib; print(lib.SECONDS)')"
        jobs = two_nights(project, script, stack(nightlies[0], "1.0"), stack(nightlies[-1], "1.1"))
        index.detours = [(503, b"Try again"), (301, b"/moved/lib/")]
        assert culprits(project.json("bisect", *jobs)) == [("package", "lib", nightlies[6], nightlies[7])]
        assert "/moved/lib/" in index.requests


def test_finds_the_release_of_two_packages_that_must_match(project):
    for minor in range(6):
        make_wheel(project.path / "wheels", "front", f"1.{minor}", requires=[f"back==1.{minor}"])
        code = "raise ValueError('no good')" if minor >= 3 else ""
        make_wheel(project.path / "wheels", "back", f"1.{minor}", files={"back.py": code})
    good, bad = ({"stack": {"pip": ["--no-index", "-f wheels", f"front=={version}"]}} for version in ("1.0", "1.5"))
    answer = project.json("bisect", *two_nights(project, "python -c 'import back'", good, bad))
    assert sorted(culprits(answer)) == [("package", "back", "1.2", "1.3"), ("package", "front", "1.2", "1.3")]


def test_finds_the_commit_among_two_git_sources_that_move_in_step(project, tmp_path_factory):
    sources = {name: Project(tmp_path_factory.mktemp(name)) for name in ("front", "back")}
    commits = {name: [] for name in sources}
    for day in range(1, 6):
        for name, source in sources.items():
            make_project(source.path, name, "1.0", f"DAY = {day}\nSLOW = {name == 'back' and day >= 4}\n")
            source.git("init")
            commits[name].append(commit(source, f"day {day}", f"2026-01-{2 * day + (name == 'back'):02}"))
    script = "seconds=$(python -c 'import front, back; assert 0 <= front.DAY - back.DAY <= 1; print(1 + back.SLOW)')"
    good, bad = (
        {
            "stack": {
                "git": [{"url": source.path.as_uri(), "ref": commits[name][end]} for name, source in sources.items()]
            }
        }
        for end in (0, -1)
    )
    answer = project.json("bisect", *two_nights(project, script, good, bad))
    assert culprits(answer) == [("commit", "back", commits["back"][2], commits["back"][3])]
    assert {trial["outcome"] for trial in answer["log"]} == {"passed"}
