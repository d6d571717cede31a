"""Baselines, confirming runs and `changed` in `run`, and the `history` commands."""

import csv
import datetime
import io
import json
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from support import ROOT, STEADY_START

SUITE = """
    tests:
      {test}:
        {extra}
        env: {env}
        run: bash train.sh
        metrics: {metrics}
"""
# Each call takes the next rate from a file that git ignores, so a test can script what the reruns give.
TRAIN = """
    rate=$(head -1 rates)
    if [[ $(wc -l < rates) -gt 1 ]]; then sed -i 1d rates; fi
    echo >> calls
    [[ $rate != crash ]] ||
      { echo -e 'Traceback (most recent call last):\\n  File "train.py", line 1\\nValueError: no good'; exit 1; }
    [[ $rate != lost ]] || { echo 'OSError: [Errno 28] No space left on device'; exit 1; }
    for step in 0 1 2; do
      echo "completed step: $step, seconds: 1.0, TFLOP/s/device: $rate, Tokens/s/device: 9, total_weights: 8, loss: 2.5"
    done
"""
RATE = "tflops_per_device"


def write_suite(project, test="train", extra="retries: 0", env="{OFI_NCCL_PROTOCOL: SENDRECV}"):
    project.suite(SUITE.format(test=test, extra=extra, env=env, metrics=STEADY_START))
    project.write("train.sh", TRAIN)


def night(project, *rates, status=0):
    """Runs the suite's one job, and adds to it how many times its script was called."""
    project.write("rates", "".join(f"{rate}\n" for rate in rates))
    project.write("calls", "")
    (job,) = project.run(status=status).values()
    return job | {"calls": (project.path / "calls").read_text().count("\n")}


def past_rows(levels, seed=1):
    noise = random.Random(seed)
    values = [level * noise.gauss(1, 0.005) for level, runs in levels for _ in range(runs)]
    return [(datetime.date(2025, 1, 1) + datetime.timedelta(day), value) for day, value in enumerate(values)]


def import_past(project, levels=((260, 15),)):
    project.write("past.csv", f"date,{RATE}\n" + "".join(f"{day},{value:.2f}\n" for day, value in past_rows(levels)))
    return project.json("history", "import", "past.csv", "--job", "train")


def stored_values(project, job="train"):
    (series,) = project.json("history", "show", job, "-m", RATE)["series"]
    return [point["value"] for point in series["points"]]


def test_a_collapse_is_caught_against_one_run_and_explained(project):
    write_suite(project)
    first = night(project, 262)
    assert first["metrics"][RATE]["baseline"] is None
    assert "no history yet" in first["history"][0]
    write_suite(project, env="{}")
    job = night(project, 19.2, status=1)
    assert (job["verdict"], job["calls"], job["attempts"]) == ("regressed", 2, 1)
    assert job["metrics"][RATE] | {"value": 19.2, "baseline": 262} == job["metrics"][RATE]
    assert job["changed"] == [{"kind": "env", "name": "OFI_NCCL_PROTOCOL", "before": "SENDRECV", "after": None}]
    text = project.call("report", status=None).stdout
    assert "92.7% below its baseline 262" in text
    assert f"shakedown bisect {first['id']} {job['id']}" in text


def test_too_little_history_is_said_and_a_wobble_passes(project):
    write_suite(project)
    night(project, 262)
    project.write("rates", "250\n")
    assert "too little history (1 run)" in project.call("run").stdout


def test_three_percent_stays_red_until_it_is_accepted(project):
    write_suite(project)
    import_past(project)
    assert night(project, 259.5)["calls"] == 1
    job = night(project, 252, status=1)
    assert job["verdict"] == "regressed"
    for _ in range(4):
        again = night(project, 252.3, status=1)
        assert (again["verdict"], again["calls"]) == ("regressed", 1)
    assert again["metrics"][RATE]["baseline"] == pytest.approx(260, abs=1)
    project.call("history", "accept", "train", status=2)
    project.call("history", "accept", "train", "--reason", "larger vocabulary")
    assert night(project, 251.8)["metrics"][RATE]["baseline"] == pytest.approx(252, abs=0.5)
    assert "accepted: larger vocabulary" in project.call("history", "show", "train").stdout
    assert night(project, 238, status=1)["verdict"] == "regressed"
    assert night(project, 252)["verdict"] == "passed"
    assert "no regression to accept" in project.call("history", "accept", "train", "-r", "x", status=2).stderr


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("date,step_time\n2025-01-01,1200 ms\n2025-01-02,1300 ms\n", []),
        ("date,step_time\n,[ms]\n2025-01-01,1200\n2025-01-02,1300\n", []),
        ("date,Step (ms)\n2025-01-01,1200\n2025-01-02,1300\n", ["-m", "Step (ms)=step_time"]),
        ("date,Step time (s)\n2025-01-01,1.2\n2025-01-02,1.3\n", []),
        ("date,step_time_ms\n2025-01-01,1200\n2025-01-02,1300\n", []),
        ("date,step_us\n2025-01-01,1200000\n2025-01-02,1300000\n", ["-m", "step_us=step_time"]),
        ("date,metric,value,unit\n2025-01-01,step_time,1200,ms\n2025-01-02,step_time,1.3,s\n", []),
    ],
)
def test_imported_times_become_seconds_wherever_their_unit_stands(project, text, options):
    project.write("past.csv", text)
    project.call("history", "import", "past.csv", "--job", "train", *options)
    (series,) = project.json("history", "show", "train", "-m", "step_time")["series"]
    assert [point["value"] for point in series["points"]] == pytest.approx([1.2, 1.3])


def test_a_job_is_compared_with_its_runs_on_the_same_kind_of_machine(project):
    write_suite(project)
    for _ in range(12):
        night(project, 240)
    # Two runs in three had faster hardware than this machine's.
    with closing(sqlite3.connect(project.path / ".shakedown/store.db")) as database, database:
        database.executescript(f"""
            UPDATE jobs SET provenance = json_set(provenance, '$.hardware', 'faster') WHERE run % 3 != 0;
            UPDATE history_values SET value = 260 WHERE metric = '{RATE}'
              AND entry IN (SELECT history.id FROM history JOIN jobs ON jobs.id = job WHERE run % 3 != 0);
            """)
    assert night(project, 240)["metrics"][RATE]["baseline"] == pytest.approx(240)
    assert night(project, 228, status=1)["verdict"] == "regressed"


def test_rows_that_seem_to_be_split_wrongly_are_pointed_out(project):
    rows = "".join(f"{day},train,{value}\n{day},eval,{value / 3}\n" for day, value in past_rows([(1, 12)]))
    project.write("typo.csv", "date,job,step_time\n" + rows.replace("train", "TRAIN", 1))
    assert 'only line 2 has "TRAIN"' in project.call("history", "changes", "typo.csv").stderr
    assert 'only one run is of "TRAIN"' in project.call("history", "import", "typo.csv").stderr
    project.write("mixed.csv", "date,model,step_time\n" + rows)
    assert '--by "model"' in project.call("history", "changes", "mixed.csv").stderr
    assert project.call("history", "changes", "mixed.csv", "--by", "model").stderr == ""


def test_a_drift_is_one_gradual_change(project):
    rows = past_rows([(1, 40), *((1 + run / 300, 1) for run in range(90)), (1.3, 40)])
    project.write("drift.csv", "date,step_time\n" + "".join(f"{day},{value:.4f}\n" for day, value in rows))
    (change,) = project.json("history", "changes", "drift.csv")["changes"]
    assert (change["index"], change["until"]) == pytest.approx((40, 130), abs=8)
    assert (change["before"], change["after"]) == pytest.approx((1, 1.3), abs=0.01)
    assert "worse, gradually, until row" in project.call("history", "changes", "drift.csv").stdout


def test_a_slow_run_that_the_rerun_contradicts_passes(project):
    write_suite(project)
    import_past(project)
    job = night(project, 200, 260)
    assert (job["verdict"], job["calls"]) == ("passed", 2)
    assert "not confirmed" in job["history"][0]


def test_confirm_sets_the_number_of_reruns(project):
    import_past(project)
    for confirm, rate in ((0, 200), (3, 20)):
        write_suite(project, extra=f"confirm: {confirm}")
        assert night(project, rate, status=1)["calls"] == 1 + confirm


def test_a_suspicion_that_cannot_be_confirmed_is_never_green(project):
    write_suite(project)
    import_past(project)
    job = night(project, 200, "lost", status=3)
    assert job["verdict"] == "infra"
    assert "could not be confirmed" in job["reason"]
    assert night(project, 200, "crash", status=1)["verdict"] == "regressed"


def test_an_improvement_becomes_the_level(project):
    write_suite(project)
    import_past(project)
    assert "improved" in night(project, 300)["history"][0]
    night(project, 301)
    night(project, 299)
    assert night(project, 260, status=1)["metrics"][RATE]["baseline"] == 300


def test_branches_and_dirty_trees_are_judged_but_stay_out(project):
    write_suite(project)
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "start")
    night(project, 260)
    project.write("train.sh", TRAIN + "    # edited\n")
    dirty = night(project, 20, status=1)
    assert [change["kind"] for change in dirty["changed"]] == ["commit"]
    assert "not in the history" in project.call("history", "accept", dirty["id"], "-r", "x", status=2).stderr
    project.git("checkout", "-b", "faster")
    project.git("commit", "-am", "edit")
    assert night(project, 900)["metrics"][RATE]["baseline"] == 260
    assert stored_values(project) == [260]


def test_a_run_that_stays_out_of_an_empty_history_says_why(project):
    write_suite(project)
    project.git("init", "-b", "trunk")
    assert "only runs of the main branch" in night(project, 260)["history"][0]
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    assert "main branch" not in night(project, 260)["history"][0]
    assert stored_values(project) == [260]


def test_a_new_failure_lists_each_changed_flag(project):
    write_suite(project, env="{XLA_FLAGS: --a=1 --b=2}")
    night(project, 260)
    write_suite(project, env="{XLA_FLAGS: --b=3 --a=1}")
    job = night(project, "crash", status=1)
    assert job["changed"] == [{"kind": "env", "name": "XLA_FLAGS --b", "before": "2", "after": "3"}]


def test_a_changed_program_is_listed_last_and_its_card_says_so_in_words(project, serve):
    pair = ROOT / "tests/cases/hlo/epsilon-changed-jax052"
    project.suite("tests: {train: {run: 'cp -r dumps/. $SHAKEDOWN_OUTPUT; test -e dumps/good'}}")
    shutil.copytree(pair / "before/host-0", project.path / "dumps")
    project.write("dumps/good", "")
    project.run()
    shutil.rmtree(project.path / "dumps")
    shutil.copytree(pair / "after/host-0", project.path / "dumps")
    changed = project.run(status=1, env={"NCCL_ALGO": "Tree"})["train"]["changed"]
    assert [change["kind"] for change in changed] == ["env", "hlo"]
    (row,) = serve(project).get("/api/v1/overview")["rows"]
    assert row["job"]["changed"][-1] == f"hlo {changed[-1]['name']}: the compiled program is different"


def test_a_renamed_job_says_so_and_rename_carries_its_history(project):
    write_suite(project, extra="matrix: {a: [1], b: [2]}")
    night(project, 260)
    write_suite(project, extra="matrix: {b: [2], a: [1]}")
    assert night(project, 260)["metrics"][RATE]["baseline"] == 260
    write_suite(project, test="pretrain", extra="matrix: {a: [1], b: [2]}")
    assert "history rename 'train[b=2,a=1]' 'pretrain[a=1,b=2]'" in " ".join(night(project, 261)["history"])
    project.call("history", "rename", "train", "pretrain")
    assert stored_values(project, "pretrain") == [260, 260, 261]


def test_history_starts_afresh_on_another_number_of_hosts(project):
    write_suite(project)
    import_past(project)
    night(project, 260)
    write_suite(project, extra="hosts: 2")
    job = night(project, 20)
    assert job["metrics"][RATE]["baseline"] is None
    assert "moved from 1 host to 2 hosts" in " ".join(job["history"])


def test_changes_in_a_spreadsheets_file_and_in_the_store(project):
    rows = past_rows([(260, 30), (250, 20)])
    body = "".join(
        f"{day:%d.%m.%Y};{value:.2f}\r\n".replace(f"{value:.2f}", f"{value:.2f}".replace(".", ","))
        for day, value in rows
    )
    project.write("sheet.csv", f"Nightly;\r\n;\r\nDatum;Rate\r\n{body}Summe;1\r\n".encode("utf-16"))
    (change,) = project.json("history", "changes", "sheet.csv")["changes"]
    assert (change["series"], change["index"], change["time"]) == ("Rate", 30, "2025-01-31T00:00:00Z")
    assert (change["before"], change["after"]) == pytest.approx((260, 250), abs=1)
    assert not (project.path / ".shakedown").exists()
    project.call("history", "import", "sheet.csv", "--job", "train", "-m", f"Rate={RATE}")
    assert project.json("history", "changes")["changes"] == [change | {"series": RATE, "job": "train"}]
    drawing = project.call("history", "show").stdout
    assert "•" in drawing
    assert "worse" in drawing


def test_an_import_refuses_to_rename_a_metric_that_the_file_lacks(project):
    project.write("past.csv", "date,tflops\n2025-03-01,260\n")
    refusal = project.call("history", "import", "past.csv", "--job", "train", "-m", f"tflop={RATE}", status=2).stderr
    assert 'did you mean "tflops"' in refusal


def test_degenerate_series_give_no_change(project):
    project.write("flat.csv", "same,zero,gaps,wild\n" + "5,0,,nan\n5,0,2,inf\n" * 10)
    assert project.json("history", "changes", "flat.csv") == {"changes": []}
    project.write("one.csv", "rate\n5\n")
    assert "too few values" in project.call("history", "changes", "one.csv").stdout
    assert "1 run" in project.call("history", "show", "one.csv").stdout
    assert "missing.csv" in project.call("history", "changes", "missing.csv", status=2).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,job,rate\n2025-03-01,a,1\n2025-03-02,a,oops\n2025-03-03,a,7\n", "bad.csv:3"),
        ("date,job,rate\n01/03/2025,a,1\n02/03/2025,a,5\n", "--dates"),
        ("date,job,rate\n2025-03-01,a,1\n,a,5\n", "no date"),
        ("date,rate\n2025-03-01,1\n", "--job"),
        (
            '{"uuid": "a", "timestamp": "2025-01-01", "job_name": "a", "job_status": 0}\n{"job_uuid": "a", "met',
            "bad.csv:2",
        ),
    ],
)
def test_a_failed_import_changes_nothing(project, text, message):
    import_past(project)
    before = project.call("history", "export").stdout
    project.write("good.csv", "date,job,rate\n2025-02-01,b,1\n")
    project.write("bad.csv", text)
    assert message in project.call("history", "import", "good.csv", "bad.csv", status=2).stderr
    assert project.call("history", "export").stdout == before


@pytest.mark.parametrize("form", ["csv", "xlml"])
def test_an_export_imports_as_the_same_history_and_only_once(project, form):
    write_suite(project, extra='owner: "=HYPERLINK(1)"\n        matrix: {size: ["a,b"]}')
    night(project, 260)
    night(project, 20, status=1)
    project.call("history", "accept", "train", "--reason", '+1, "fine"')
    night(project, "crash", status=1)
    project.call("history", "export", "out", "--format", form)
    assert project.json("history", "import", "out", "--home", "other")["imported"] == 3
    assert project.json("history", "import", "out", "--home", "other")["imported"] == 0
    exported = project.call("history", "export").stdout
    assert project.call("history", "export", "--home", "other").stdout == exported
    row = list(csv.DictReader(io.StringIO(exported)))[1]
    assert (row["owner"], row["accepted"], row[RATE]) == ("'=HYPERLINK(1)", '\'+1, "fine"', "20")


def test_a_team_starts_with_its_xlml_past_and_keeps_its_dashboards(project):
    tag = "perf/per_device_tflops_per_sec"
    rows = list(enumerate(past_rows([(260, 15)])))
    tables = {
        "job_history": [
            {
                "uuid": f"u{n}",
                "timestamp": f"{day} 04:00:00.123 UTC",
                "owner": "o",
                "job_name": "maxtext-v5p-8",
                "job_status": "0",
            }
            for n, (day, _) in rows
        ],
        "metric_history": [{"job_uuid": f"u{n}", "metric_key": tag, "metric_value": value} for n, (_, value) in rows],
        "metadata_history": [
            {"job_uuid": f"u{n}", "metadata_key": "accelerator", "metadata_value": "v5p-8"} for n, _ in rows
        ],
    }
    for name, table in tables.items():
        project.write(f"in/{name}.json", "".join(json.dumps(row) + "\n" for row in table))
    project.call("history", "import", "in")
    project.call("history", "rename", "maxtext-v5p-8", "train")
    write_suite(project)
    assert night(project, 250, status=1)["verdict"] == "regressed"
    night(project, "lost", status=3)
    project.call("history", "export", "out", "--format", "xlml", "--imported-names", "--since", "2025-06-01")
    out = {
        name: [json.loads(line) for line in (project.path / f"out/{name}.jsonl").read_text().splitlines()]
        for name in tables
    }
    assert all(row.keys() == tables[name][0].keys() for name in tables for row in out[name])
    assert [(row["job_name"], row["job_status"]) for row in out["job_history"]] == [
        ("maxtext-v5p-8", 1),
        ("maxtext-v5p-8", 2),
    ]
    assert {"job_uuid": out["job_history"][0]["uuid"], "metric_key": tag, "metric_value": 250} in out["metric_history"]


def test_a_rate_that_is_not_a_number_does_not_switch_the_gate_off(project):
    write_suite(project)
    night(project, 260)
    assert "is not a number" in night(project, "nan", status=1)["reason"]
    assert night(project, "nan", 260)["verdict"] == "passed"
