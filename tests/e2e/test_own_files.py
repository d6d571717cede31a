"""A job's evidence is what its own `run` wrote, whatever the files' times say."""

import yaml
from support import step_lines

FAILING = "echo '<testsuite><testcase name=\"a\"><failure/></testcase></testsuite>'"
LOG = '"$SHAKEDOWN_OUTPUT/train.log"'
PREEMPTED = "kill -TERM $PPID; while :; do sleep 0.05; done"


def causes_of(project, **tests):
    project.suite(yaml.safe_dump({"strict": True, "tests": tests}))
    return {name: job["failure"] and job["failure"]["cause"] for name, job in project.run(status=None).items()}


def test_what_setup_wrote_is_no_evidence(project):
    trained = f"{step_lines(5)} > {LOG}"
    report = f'{FAILING} > "$SHAKEDOWN_SHARED/j.xml"'
    assert causes_of(
        project,
        left={"setup": trained, "run": "true", "steps": 5},
        moved={"setup": trained, "run": f"chmod 600 {LOG}; mv {LOG} {LOG}.1", "steps": 5},
        appended={"setup": trained, "run": f"{step_lines(2)} >> {LOG}", "steps": 5},
        rewritten={"setup": trained, "run": trained, "steps": 5},
        report={"setup": report, "run": "true"},
        report_again={"setup": report, "run": report},
    ) == {
        "left": "incomplete",
        "moved": "incomplete",
        "appended": "incomplete",
        "rewritten": None,
        "report": None,
        "report_again": "assertion",
    }


def test_an_appended_line_keeps_its_number_also_after_masking_and_for_metrics(project):
    setup = f"{{ echo $TOKEN; {step_lines(5, loss=9)}; }} > {LOG}"
    project.suite(
        yaml.safe_dump(
            {"tests": {"t": {"secrets": ["TOKEN"], "setup": setup, "run": f"{step_lines(1, loss='nan')} >> {LOG}"}}}
        )
    )
    job = project.run(status=1, env={"TOKEN": "x" * 200})["t"]
    assert job["failure"]["evidence"][0]["line"] == 7
    assert project.json("metrics", job["folder"], status=None)["metrics"]["step_time"]["count"] == 1


def test_a_slow_hosts_setup_is_told_from_a_quick_hosts_run(project):
    late = "[ $SHAKEDOWN_HOST = 0 ] || sleep 0.5"
    assert causes_of(
        project,
        steps={"hosts": 2, "steps": 5, "setup": f'{late}; {step_lines(5)} > "$SHAKEDOWN_SHARED/a.log"', "run": "true"},
        report={"hosts": 2, "setup": late, "run": f'[ $SHAKEDOWN_HOST = 1 ] || {FAILING} > "$SHAKEDOWN_SHARED/j.xml"'},
        no_marks={"hosts": 3, "setup": late, "run": 'sleep 0.2; test -z "$(ls -A "$SHAKEDOWN_SHARED")"'},
    ) == {"steps": "incomplete", "report": "assertion", "no_marks": None}


def test_a_retry_knows_its_files_whatever_their_times(project):
    first = 'cd "$SHAKEDOWN_SHARED"; if [ $SHAKEDOWN_ATTEMPT = 1 ]; then'
    assert causes_of(
        project,
        old={"run": f"{first} {PREEMPTED}; fi; {FAILING} > j.xml; touch -d yesterday j.xml"},
        stale={"steps": 5, "run": f"{first} {step_lines(5)} > a.log; touch -d tomorrow a.log; {PREEMPTED}; fi"},
    ) == {"old": "assertion", "stale": "incomplete"}
