"""Goodput and the times of saves, restores and recoveries: in jobs, in other launchers' logs, and in the reports."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from browsing import assert_fits
from playwright.sync_api import expect
from support import ROOT, step_lines
from timelines import Training, preempted_twice

PARTS = {"progress": 1000, "queueing": 135, "start_up": 120, "compiling": 180, "saving": 40, "restoring": 24}
PARTS |= {"lost_steps": 120, "other": 0}
# Saves after step 4. With CRASH, its machine fails once after step 7.
TRAIN = """
    first=0
    if [[ -e $SHAKEDOWN_SHARED/saved ]]; then
      first=5
      echo "{'step': 4, 'event_type': 'restore', 'checkpoint_manager_duration_secs': 0.001}"
    fi
    for step in $(seq $first 9); do
      sleep 0.1
      echo "step $step loss 2.$((9 - step))"
      if [[ $step = 4 ]]; then
        touch "$SHAKEDOWN_SHARED/saved"
        echo "{'step': 4, 'event_type': 'save', 'checkpoint_manager_blocking_duration_secs': ${SAVE:-0.001}}"
      fi
      if [[ $step = 7 && $first = 0 && -n ${CRASH:-} ]]; then
        echo 'OSError: [Errno 28] No space left on device'
        exit 1
      fi
    done
"""


def values(result):
    return {name: metric["value"] for name, metric in result["metrics"].items()}


def test_files_and_an_export_of_several_attempts_give_the_same_parts(project):
    training = preempted_twice()
    for name, log in zip(("slurm-99.out", "slurm-1204.out", "slurm-310.out"), training.logs(), strict=True):
        project.write(f"logs/{name}", log)
    for number, log in enumerate(training.logs(), 1):
        project.write(f"job/attempt-{number}/train.log", log)
    project.write("export.json", json.dumps(training.export(), indent=2))
    for path in ("logs", "job", "export.json"):
        result = project.json("metrics", path)
        assert result["goodput"]["parts"] == pytest.approx(PARTS, abs=0.01), path
        assert (result["goodput"]["restarts"], result["goodput"]["steps_lost"]) == (2, 12)
        found = values(result)
        assert found["goodput"] == pytest.approx(1000 / 1619, abs=1e-5)
        assert (found["time_to_recover"], found["checkpoint_save_time"], found["checkpoint_restore_time"]) == (
            212,
            8,
            12,
        )


def test_the_docs_show_what_the_command_prints(project):
    shown = project.call("metrics", ROOT / "tests/cases/goodput").stdout
    assert shown[shown.index("Goodput:") :] in (ROOT / "docs/goodput.md").read_text()


def test_a_log_with_no_clock_says_so(project):
    project.write("train.log", "".join(f"{text}\n" for _, text in Training().start().steps(0, 20).attempts[0]))
    assert "No goodput: the step lines of train.log have no times" in project.call("metrics", "train.log").stdout
    result = project.json("metrics", "train.log")
    assert result["goodput"].keys() == {"problem"}
    assert "goodput" not in result["metrics"] and values(result)["checkpoint_save_time"] == 8
    assert [(event["kind"], event["step"], event["line"]) for event in result["checkpoints"]] == [("save", 19, 24)]


def test_the_definitions_agree_with_ml_goodput_measurement(project):
    stalled = Training().start().steps(0, 30).steps(31, 40, compiling=300).end(200)
    trainings = [Training().start().steps(0, 49).end(), preempted_twice(), stalled]
    trainings.append(Training().start().steps(0, 44).start(300, 19).steps(20, 50).end())
    command = ["uv", "run", "-q", "--no-project", "--with", "ml-goodput-measurement==0.3.0", "python"]
    entries = json.dumps([training.entries for training in trainings])
    printed = subprocess.check_output([*command, ROOT / "tests/e2e/ml_goodput.py"], input=entries, text=True)
    for training, theirs in zip(trainings, json.loads(printed), strict=True):
        project.write("export.json", json.dumps(training.export()))
        ours = project.json("metrics", "export.json")["goodput"]
        part = ours["parts"]
        last_steps = 10 * ours["restarts"]
        saved_again = 8 if training is trainings[-1] else 0
        pairs = {
            ("GOODPUT",): part["progress"] + part["other"],
            ("TPU_INITIALIZATION", "TRAINING_PREP"): part["start_up"],
            ("PROGRAM_STARTUP",): part["compiling"],
            ("UNPRODUCTIVE_CHECKPOINT_SAVE_TIME",): part["saving"] - saved_again,
            ("OTHER",): saved_again,
            ("UNPRODUCTIVE_CHECKPOINT_RESTORE_TIME",): part["restoring"],
            ("WASTED_PROGRESS_FROM_DISRUPTION",): part["lost_steps"] - last_steps,
            ("INFRASTRUCTURE_RECOVERY_FROM_DISRUPTION",): part["queueing"] + last_steps,
        }
        seconds = {kinds: sum(theirs.get(kind, 0) for kind in kinds) * ours["seconds"] / 100 for kinds in pairs}
        assert seconds == pytest.approx(pairs, abs=0.01)
        assert part["other"] == pytest.approx(500 if training is stalled else 0, abs=0.01)


def test_a_jobs_goodput_covers_its_attempts_and_is_drawn(project, serve, visit):
    project.write("train.sh", TRAIN)
    project.suite("""
        tests:
          retried: {run: bash train.sh, env: {CRASH: "1"}, retries: 1, expect: {time_to_recover: {max: 600}}}
          in-place: {run: "bash train.sh >$SHAKEDOWN_SHARED/o.txt; bash train.sh; bash train.sh"}
          idle: {run: bash train.sh; sleep 1, expect: {goodput: {min: 0.99}}}
          steady: {run: bash train.sh, expect: {time_to_recover: {max: 600}}}
    """)
    jobs = project.run(status=1)
    job = jobs["retried"]
    goodput = job["goodput"]
    assert (job["verdict"], job["attempts"], goodput["restarts"], goodput["steps_lost"]) == ("passed", 2, 1, 3)
    assert all(goodput["parts"][part] > 0 for part in ("progress", "queueing", "saving", "lost_steps"))
    assert sum(goodput["parts"].values()) == pytest.approx(goodput["seconds"])
    assert (jobs["in-place"]["goodput"]["restarts"], jobs["in-place"]["goodput"]["steps_lost"]) == (1, 5)
    assert [jobs[name]["failure"]["cause"] for name in ("idle", "steady")] == ["expectation", "missing-metric"]
    assert "other" in jobs["idle"]["failure"]["evidence"][0]["text"]

    assert project.json("metrics", job["folder"])["goodput"]["parts"] == pytest.approx(goodput["parts"], abs=0.01)
    shutil.copytree(job["folder"], project.path / "copy")
    assert project.json("metrics", "copy")["goodput"]["steps_lost"] == 3
    assert "1 restart lost 3 steps" in project.call("status", "--job", job["id"]).stdout
    assert 'class="use-lost_steps" style="width:' in (project.path / ".shakedown/runs/1/report.html").read_text()

    page = visit(serve(project).url + "/", f"jobs/{job['id']}", width=400)
    card = page.get_by_role("region", name="Goodput")
    expect(card).to_contain_text("1 restart lost 3 steps")
    widths = [piece.bounding_box()["width"] for piece in card.locator(".time-bar i").all()]
    whole = card.locator(".time-bar").bounding_box()["width"]
    assert widths == pytest.approx([whole * span["seconds"] / goodput["seconds"] for span in goodput["spans"]], abs=1)
    assert_fits(page)


def test_a_role_and_a_host_that_leaves_no_result_are_timed_too(project):
    project.write("train.sh", TRAIN)
    project.suite("""
        tests:
          roles:
            roles:
              helper: {run: sleep 600, service: true}
              trainer: {run: bash train.sh}
          lost:
            retries: 1
            run: |
              sleep 1; bash train.sh
              if [[ $SHAKEDOWN_ATTEMPT = 1 ]]; then sleep 0.5; kill -KILL $PPID; fi
    """)
    jobs = project.run()
    assert jobs["roles"]["goodput"]["parts"]["progress"] > 0
    assert not (project.path / jobs["lost"]["folder"] / "attempt-1/host-0.result.json").exists()
    assert jobs["lost"]["goodput"]["steps_lost"] == 5 and jobs["lost"]["goodput"]["parts"]["lost_steps"] > 0


def change_the_past(project, statement):
    with closing(sqlite3.connect(project.path / ".shakedown/store.db")) as database, database:
        assert database.execute(statement).rowcount > 0


def test_the_history_catches_a_slow_save_but_not_a_preemption(project):
    project.write("train.sh", TRAIN)
    project.suite("tests: {train: {run: source settings; source train.sh, retries: 1}}")

    def night(settings, status=0):
        project.write("settings", settings)
        return project.run(status=status)["train"]

    for _ in range(3):
        night("")
    preempted = night("CRASH=1")
    assert (preempted["attempts"], preempted["doubts"]) == (2, [])
    assert night("")["doubts"] == []
    assert night("SAVE=30", status=1)["reason"].startswith("checkpoint_save_time 30 is")


def test_the_history_catches_wasted_time_only_where_it_is_more_than_noise(project):
    project.write("train.sh", TRAIN)
    project.suite("""
        tests:
          named: {run: bash train.sh; sleep $(cat idle), metrics: {goodput: {better: higher}}}
          plain: {run: bash train.sh; sleep $(cat idle)}
    """)
    project.write("idle", "0")
    project.run()
    change_the_past(project, "UPDATE history_values SET value = 0.95 WHERE metric = 'goodput'")
    change_the_past(project, "UPDATE jobs SET goodput = json_set(goodput, '$.parts.start_up', 0, '$.parts.other', 0)")
    project.write("idle", "5")
    jobs = project.run(status=1)
    assert jobs["named"]["reason"].startswith("goodput ") and jobs["plain"]["verdict"] == "passed"


def test_bisect_picks_a_lower_goodput_only_where_time_was_wasted(project):
    def search(*flags, status=None):
        return project.call("bisect", 1, 2, "--budget", 1, "--fresh", *flags, status=status).stderr

    project.write("train.sh", TRAIN)
    for night in (1, 2):
        project.suite(f"tests: {{t: {{run: bash train.sh, env: {{NIGHT: '{night}'}}, confirm: 0}}}}")
        project.run(status=None)
    change_the_past(project, "DELETE FROM metrics WHERE name != 'goodput'")
    change_the_past(project, "UPDATE metrics SET value = 0.8 / job")
    assert "none of its judged metrics is worse" in search(status=2)
    assert "goodput going from 0.8 to 0.4" in search("--metric", "goodput")
    change_the_past(project, "UPDATE jobs SET goodput = json_set(goodput, '$.parts.other', 600) WHERE id = 2")
    assert "goodput going from 0.8 to 0.4" in search()


def test_a_workloads_own_goodput_is_kept(project):
    project.suite(f"""
        tests:
          own:
            run: '{step_lines(3)}; echo goodput=87.5'
            metrics: {{goodput: {{pattern: 'goodput=(\\S+)'}}}}
            expect: {{goodput: {{min: 80}}}}
    """)
    assert values(project.run()["own"])["goodput"] == 87.5


def test_torchtitans_mfu_is_a_share_and_its_past_in_percent_still_counts(project):
    suite = """
        tests:
          titan: {{run: "echo 'step: 1  loss: 8.7  tps: 18,114  mfu: {}%'", expect: {{mfu: {{min: {}}}}}}}
    """
    project.suite(suite.format(35, 30))
    assert values(project.run()["titan"])["mfu"] == 35
    project.suite(suite.format(35, 0.3))
    assert values(project.run()["titan"])["mfu"] == 0.35
    project.suite(suite.format(35, 0.4))
    assert project.run(status=1)["titan"]["failure"]["cause"] == "expectation"
    project.suite(suite.format(10, 0.01))
    assert project.run(status=1)["titan"]["verdict"] == "regressed"


def test_mfu_comes_of_the_logged_rate_and_the_chips_peak(project):
    project.suite(f"""
        tests:
          train:
            accelerator: h100-80gb-8
            run: '{step_lines(3)}'
            allow: [idle-devices]
            expect: {{mfu: {{min: 0.4}}}}
    """)
    job = project.run(status=1)["train"]
    assert (job["failure"]["cause"], values(job)["mfu"]) == ("expectation", pytest.approx(200 / 989))


def test_a_diff_does_not_call_a_lower_goodput_worse_by_itself(project, serve):
    project.suite("tests: {t: {run: 'sleep $(cat pause); . ./train.sh', confirm: 0}}")
    project.write("train.sh", TRAIN)
    for pause in ("0", "3"):
        project.write("pause", pause)
        project.run(status=None)
    pairs = {pair["name"]: pair for pair in serve(project).get("/api/v1/diff?before=1&after=2")["metrics"]}
    assert pairs["goodput"]["shift"].startswith("-") and pairs["goodput"]["finding"] is None
