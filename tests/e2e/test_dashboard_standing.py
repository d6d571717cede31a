"""What the dashboard says of reruns, acceptances, bisections and shared troubles is true, in Chromium."""

import json
import re

import pytest
from browsing import DESKTOP, PHONE, assert_fits, press, sign_in
from playwright.sync_api import expect
from serving import NEVER
from standing import LEVELS, commit, night_at, states_of
from support import wait_until

pytestmark = pytest.mark.xdist_group("dashboard")


def assert_fits_any_screen(page):
    for width in (PHONE, DESKTOP):
        page.set_viewport_size({"width": width, "height": 900})
        assert_fits(page)


def open_dialog(page, button):
    page.get_by_role("main").get_by_role("button", name=button, exact=True).click()
    return page.get_by_role("dialog")


def headline(page):
    return expect(page.get_by_role("heading", level=1))


def test_a_fix_is_run_on_latest_main_and_a_rerun_says_that_it_will_not_count(visit, project, serve):
    project.suite(f"""
        tests:
          train: {{run: 'test -e fixed', schedule: '{NEVER}'}}
          unscheduled: {{run: 'test -e fixed'}}
        """)
    broken = commit(project)
    project.run(status=1)
    server = serve(project)
    fix = commit(project, fixed="")
    page = visit(server.url + "/", "jobs/1", width=PHONE)
    sign_in(page)
    dialog = open_dialog(page, "Rerun")
    expect(dialog).to_contain_text("Will not count, since its folder has changed")
    page.keyboard.press("Escape")
    press(page, "Run on latest main")
    headline(page).to_contain_text("Run 2 ✓ passed")
    expect(page.get_by_role("main")).to_contain_text(f"by hand, on latest main · main at {fix[:10]}")

    page.get_by_role("link", name="Overview").click()
    headline(page).to_have_text("1 of 2 jobs is broken")
    expect(page.get_by_role("article")).to_contain_text(f"Tested{broken[:10]} (main is 1 commit ahead)")
    expect(page.locator(".cell .tested")).to_have_text([fix[:7], f"{broken[:7]} main is 1 ahead"])
    assert_fits_any_screen(page)
    dialog = open_dialog(page, "Run what did not pass on latest main")
    expect(dialog).to_contain_text(f"Commit {fix[:10]} of main.Will count for the overview and the history:unscheduled")
    dialog.get_by_role("button", name="Run what").click()
    headline(page).to_contain_text("Run 3 ✓ passed")

    commit(project, fixed=None)
    page.goto(f"{server.url}/#/runs/2")
    headline(page).to_contain_text("Run 2")
    dialog = open_dialog(page, "Rerun all")
    expect(dialog).to_contain_text("(main is 1 commit ahead)")
    expect(dialog).to_contain_text("Will not count, since the main branch has moved on")
    assert_fits_any_screen(page)
    dialog.get_by_role("button", name="Rerun all").click()
    expect(page.get_by_role("region", name="Jobs")).to_contain_text("passed  does not count")
    page.get_by_role("link", name="Overview").click()
    headline(page).to_have_text("All 2 jobs passed, but main is ahead")
    expect(page.get_by_role("main")).to_contain_text("no result is from that commit")
    assert_fits_any_screen(page)


@pytest.mark.parametrize(("how", "said"), [([], "is ahead"), (["--amend"], "is at another commit")])
def test_no_headline_or_badge_takes_an_old_pass_for_the_newest_commit(visit, project, serve, how, said):
    project.suite("tests: {t: {run: 'true'}}")
    commit(project)
    project.run()
    server = serve(project)
    assert "shakedown: 1 passing<" in server.request("GET", "/badge.svg").text
    project.git("commit", "-qm", "later", "--allow-empty", *how)
    server.refresh()
    assert "1 passing, latest commit untested" in server.request("GET", "/badge.svg").text
    headline(visit(server.url + "/")).to_have_text(f"The one job passed, but main {said}")


def test_a_rerun_that_does_not_count_is_not_lost_when_it_fails_at_the_commit_that_passed(
    visit, project, serve, tmp_path_factory
):
    broken = tmp_path_factory.mktemp("outside") / "broken"
    project.suite(f"tests: {{t: {{run: 'test ! -e {broken}', schedule: '{NEVER}'}}}}")
    commit(project)
    server = serve(project)
    server.wait_for(server.fire())
    commit(project)
    broken.touch()
    assert server.wait_for(server.post("/api/v1/jobs/1/rerun")["run"])["t"]["verdict"] == "failed"
    assert "1 of 1 undecided" in server.request("GET", "/badge.svg").text
    page = visit(server.url + "/")
    headline(page).to_have_text("The one job passed, but a rerun did not pass")
    expect(page.get_by_role("link", name="a rerun did not pass")).to_have_attribute("href", "#/jobs/2")
    broken.unlink()
    server.wait_for(server.fire())
    assert "shakedown: 1 passing<" in server.request("GET", "/badge.svg").text


def test_a_cancelled_rerun_names_who_did_it_and_a_past_turn_shows_how_it_ended(visit, project, serve):
    project.suite(f"tests: {{t: {{run: 'test ! -e slow || sleep 600', schedule: '{NEVER}'}}}}")
    server = serve(project)
    server.wait_for(server.fire())
    server.sql("INSERT INTO firings SELECT name, (SELECT started FROM runs), 'ran', 1, 1, '' FROM schedules")
    project.write("slow", "")
    page = visit(server.url + "/", "jobs/1")
    sign_in(page)
    press(page, "Rerun")
    page.get_by_role("region", name="Jobs").get_by_role("link", name="t", exact=True).click()
    press(page, "Cancel job", **{"Your name": "Ada"})
    expect(page.get_by_role("region", name="Evidence")).to_contain_text("by Ada, from the dashboard")
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".cell .tick")).to_have_text(["✓", "⊘"])
    headline(page).to_have_text("The one job passed")
    expect(page.get_by_role("region", name="Schedules").locator(".tick")).to_have_text("✓")
    assert states_of(server) == {"t": "passed"}


def test_one_metric_is_accepted_with_the_later_red_night_and_that_is_undone(visit, project, serve):
    night_at(project, 1, 1)
    first, second = (night_at(project, 5, 9, status=1) for _ in range(2))
    server = serve(project)
    page = visit(server.url + "/", "history?job=train&metric=latency")
    sign_in(page)
    dialog = open_dialog(page, "Accept new level")
    expect(dialog.get_by_label("latency 1 → 5")).to_be_checked()
    expect(dialog.get_by_label("memory 1 → 9")).not_to_be_checked()
    assert_fits_any_screen(page)
    dialog.get_by_label("Reason").fill("a larger model")
    dialog.get_by_role("button", name="Accept new level").click()
    expect(page.get_by_role("region", name="Runs")).to_contain_text("accepted a larger model")
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("article")).to_contain_text("Acceptedlatency")

    page.goto(f"{server.url}/#/jobs/{first}")
    press(page, "Accept new level", Reason="more experts", **{"Your name": "Ada"})
    records = page.get_by_role("region", name="Accepted levels").get_by_role("listitem")
    expect(records).to_contain_text([f"more expertsby Ada · just now · together with job {second}"])
    assert states_of(server) == {"train": "accepted"}
    page.goto(f"{server.url}/#/jobs/{second}")
    expect(records).to_contain_text(["latency 1 → 5: a larger model", "memory 1 → 9: more experts"])
    expect(open_dialog(page, "Bisect")).to_contain_text("since job 1.")
    page.keyboard.press("Escape")
    records.last.get_by_role("button", name="Undo").click()
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(records.last).to_contain_text("undone just now")
    expect(page.get_by_role("region", name="Accepted levels")).to_contain_text("still regressed: memory")
    headline(page).to_contain_text("regressed")
    assert_fits_any_screen(page)


def test_each_bisection_keeps_its_answer_and_trials_and_the_card_gives_the_best(visit, project, serve):
    for value, status in ((1, 0), (5, 1)):
        project.suite(LEVELS % (value, 1, f", A: {value}, B: {value}"))
        bad = project.run(status=status)["train"]["id"]
    server = serve(project)
    page = visit(server.url + "/", f"jobs/{bad}")
    sign_in(page)
    cards = page.get_by_role("region", name="Bisection")
    press(page, "Bisect", Budget="2")
    expect(cards).to_contain_text("It ran out of budget after 2 trials; still suspected")
    expect(cards.get_by_role("row")).to_contain_text(["env:LATENCYlatency 5", "no changelatency 1"])
    wait_until(lambda: not server.sql("SELECT 1 FROM served_runs WHERE NOT announced"))
    page.goto(f"{server.url}/#/jobs/{bad}")
    press(page, "Bisect")
    answers = ["It found the cause: env LATENCY: 1 → 5", "It ran out of budget"]
    expect(cards).to_contain_text(answers)
    assert_fits_any_screen(page)
    page.goto(f"{server.url}/#/jobs/{bad}")
    headline(page).to_contain_text("train")
    expect(cards).to_contain_text(answers)
    assert_fits_any_screen(page)
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("article")).to_contain_text(answers[0])


def test_a_shared_card_gives_each_test_its_own_past_and_the_headline_follows_the_filters(visit, project, serve):
    project.suite(r"""
        tests:
          early: {run: bash early, owner: red}
          late: {run: bash late, owner: red}
          bounded: {run: echo loss=2.5, metrics: {loss: {pattern: 'loss=(\S+)'}}, expect: {loss: {max: 2}}, owner: red}
          fine: {run: 'true', owner: green}
        """)
    missing = "echo \"ModuleNotFoundError: No module named 'kernels'\"; exit 1"
    commits = []
    for files in ({"early": "", "late": ""}, {"early": "exit 3"}, {"early": missing}, {"late": missing}):
        commits.append(commit(project, **files)[:10])
        project.run(status=1)
    page = visit(serve(project).url + "/")
    shared = page.get_by_role("article").filter(has_text="missing-module in early and late")
    expect(shared.locator("dl")).to_have_count(2)
    early, late = shared.locator("dl").all()
    expect(early).to_contain_text(re.compile(f"Since.*{commits[2]}broken in another way since.*→ {commits[2]}"))
    expect(late).to_contain_text(re.compile(f"Since.*{commits[3]}Tested.*{commits[2]} → {commits[3]}"))
    expect(page.get_by_role("article").filter(has_text="bounded")).to_contain_text("loss is 2.5, but must be at most 2")
    headline(page).to_have_text("3 of 4 jobs are broken")
    assert_fits_any_screen(page)
    page.get_by_label("owner").select_option("green")
    headline(page).to_have_text("The one matching job passed")
    expect(page.get_by_role("button", name="Run what did not pass")).to_have_count(0)


def test_a_target_is_not_blamed_for_an_interruption_and_its_percentile_is_the_longer_wait(visit, project, serve):
    project.suite("tests: {t: {matrix: {n: [1, 2]}, run: 'true'}}")
    project.run()
    server = serve(project)
    server.sql("UPDATE jobs SET queued = iif(id = 1, 600, 30700)")
    evidence = [{"file": "interrupted", "line": 1, "text": ""}]
    planned = json.dumps({"cause": "preempted", "host": 0, "rank": None, "hint": "", "evidence": evidence})
    server.sql("UPDATE attempts SET failure = ? WHERE job = 1", planned)
    page = visit(server.url + "/", "targets/local")
    expect(page.locator(".figures .card")).to_contain_text(["16s95th percentile 31s", "0%0 of 2 attempts"])
