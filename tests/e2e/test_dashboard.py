"""The dashboard in Chromium, from a server and from the files of `report --site`."""

import re

import pytest
import traces
from browsing import CHART, press, sign_in
from gating import start_repository
from nights import MARKUP, ODD_NAME, SLOW
from playwright.sync_api import expect
from serving import NEVER, TOKEN
from support import step_lines

pytestmark = pytest.mark.xdist_group("dashboard")

BRIGHTNESS = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"


def test_the_first_page_leads_from_what_is_broken_to_the_line_that_says_why(visit, either):
    # Without the page's own policy, so that the building of elements alone is on trial.
    page = visit(either, bypass_csp=True)
    expect(page.get_by_role("heading", level=1)).to_have_text("2 of 7 jobs are broken")
    failed, regressed = page.get_by_role("region", name="Broken").get_by_role("article").all()
    for words in ("✗ failed", "assertion in broken", MARKUP, "2 days ago", "model-team"):
        expect(failed).to_contain_text(words)
    for words in ("▼ regressed", "step_time 0.75", "NCCL_PROTOCOL: RDMA → TCP", "perf-team"):
        expect(regressed).to_contain_text(words)
    expect(page.get_by_role("region", name="No verdict")).to_contain_text("! infra device-fault on west")
    cell = page.locator(".cell", has=page.get_by_label("broken: failed"))
    assert "".join(cell.locator(".tick").all_inner_texts()) == "✓✓✓✓✗✗!"
    expect(page.get_by_role("rowheader", name="model=<b>é&#?/</b>")).to_be_visible()
    assert page.locator("main :is(script, img, b)").count() == 0

    failed.get_by_role("link", name="host-1.log:100003").click()
    expect(page.locator(".log .target.cited")).to_have_text(f"AssertionError: {MARKUP}")
    expect(page.locator(".log .target")).to_be_in_viewport()
    page.get_by_label("Search this log").fill("traceBACK")
    page.locator(".matches").get_by_role("button", name="100001").click()
    expect(page.locator(".log .target mark")).to_have_text("Traceback")
    page.get_by_role("link", name="host 0").click()
    expect(page.locator(".log")).to_have_text("healthy host")
    assert page.locator("main :is(script, img, b)").count() == 0
    assert page.title() == "broken · Shakedown"


def test_filters_are_kept_in_the_address(visit, served):
    page = visit(served)
    page.get_by_label("owner").select_option("perf-team")
    page.get_by_label("Filter by name").fill("nightly")
    expect(page.locator(".cell")).to_have_count(2)
    page.get_by_role("button", name="1 regressed").click()
    assert page.url.endswith("#/?owner=perf-team&q=nightly&state=regressed")
    page.reload()
    expect(page.locator(".cell")).to_have_count(1)
    expect(page.get_by_role("article")).to_have_count(1)
    expect(page.get_by_label("Filter by name")).to_have_value("nightly")
    page.get_by_role("link", name="Show all").click()
    expect(page.locator(".cell")).to_have_count(7)


def test_a_metric_shows_its_change_and_two_picked_runs_give_their_diff(visit, either, nights):
    page = visit(either)
    page.get_by_role("link", name="history", exact=True).click()
    expect(page.get_by_role("region", name="Changes of level")).to_contain_text(re.compile(r"\+(49|50)\.\d% worse"))
    drawn = page.evaluate(f"Object.fromEntries({CHART}.data.datasets.map((set) => [set.label, set.data.length]))")
    assert (drawn["step_time"], drawn["▼ regressed"], drawn["noise (2 standard deviations)"]) == (37, 3, 4)
    page.locator("canvas").click(position={"x": page.evaluate(f"{CHART}.scales.x.getPixelForValue(33)"), "y": 100})
    expect(page.get_by_label(f"Pick job {nights.nights[4][SLOW]['id']}", exact=True)).to_be_checked()
    page.get_by_label(f"Pick job {nights.nights[5][SLOW]['id']}", exact=True).check()
    page.get_by_role("link", name="See their diff").click()
    expect(page.get_by_role("region", name="Changed")).to_contain_text("NCCL_PROTOCOL")
    expect(page.get_by_role("region", name="Loss")).to_contain_text("✓ same")
    expect(page.get_by_role("region", name="HLO").locator("mark")).to_have_text(["0.5", "0.75"])
    expect(page.get_by_role("heading", level=1)).to_contain_text("different")


def test_a_job_has_charts_test_cases_and_what_it_ran_on(visit, either, nights):
    page = visit(either, f"jobs/{nights.nights[7][SLOW]['id']}")
    expect(page.get_by_role("region", name="What changed")).to_contain_text("NCCL_PROTOCOL")
    expect(page.get_by_role("img", name="Chart: loss by step")).to_be_visible()
    page.get_by_role("link", name="Ran on").click()
    expect(page.get_by_role("main")).to_contain_text("FLAVOUR=nightly")
    page.get_by_role("link", name="run 7").click()
    page.get_by_role("region", name="Jobs").get_by_role("link", name=ODD_NAME).click()
    page.get_by_role("link", name="Test cases (2)").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text("test_<b>needs a GPU")
    page.get_by_role("link", name="metric history").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(ODD_NAME)


def test_a_failed_job_shows_the_lines_that_its_last_good_run_did_not_print(visit, either, nights):
    page = visit(either, f"jobs/{nights.nights[7]['broken']['id']}")
    page.get_by_role("region", name="New lines").get_by_role("link", name="host-1.log:1").click()
    expect(page.locator(".log")).to_contain_text("fan 2 is slow")


def test_a_target_shows_its_failures_and_its_machines(visit, either):
    page = visit(either, "targets")
    page.get_by_role("link", name="west").click()
    expect(page.locator(".figures")).to_contain_text(re.compile(r"\d%2 of \d+ attempts"))
    expect(page.get_by_role("region", name="Machines that were blamed")).to_contain_text("device-fault (2)")
    page.get_by_role("link", name="7 days").click()
    page.wait_for_function(f"() => {CHART}?.data.labels.length === 7")


def test_a_jobs_page_is_shown_as_text_and_saved_as_a_file(visit, served, nights):
    page = visit(served, f"jobs/{nights.nights[7][ODD_NAME]['id']}?tab=files", bypass_csp=True)
    for name in ("attempt-1/", "host-0/", "page.html"):
        page.get_by_role("link", name=name).click()
    expect(page.locator(".log")).to_contain_text(MARKUP)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert MARKUP in download.value.path().read_text()
    assert page.title() != "ran"


def test_a_long_log_is_paged_either_way_with_no_line_lost(visit, served, nights):
    page = visit(served, f"jobs/{nights.nights[6]['broken']['id']}?line=5000")
    lines = page.locator(".log > span")
    expect(lines).to_have_count(1000)
    for button, count in (("Earlier lines", 2000), ("Later lines", 3000)):
        page.get_by_role("button", name=button).click()
        expect(lines).to_have_count(count)
    shown = lines.evaluate_all("(lines) => lines.map((line) => [line.dataset.n, line.textContent])")
    assert shown == [[str(number)] * 2 for number in range(3750, 6750)]
    page.get_by_role("button", name="End").click()
    expect(page.locator("[data-n='200003']")).to_be_in_viewport()


def test_it_works_by_keyboard_in_the_dark_and_on_a_phone(visit, served, nights):
    page = visit(served, width=390, color_scheme="dark")
    expect(page.locator(".cell")).to_have_count(7)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate(BRIGHTNESS) < 50
    page.keyboard.press("t")
    page.reload()
    expect(page.locator(".cell")).to_have_count(7)
    assert page.evaluate(BRIGHTNESS) > 200
    for key in ("m", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.get_by_label(f"{ODD_NAME}: passed")).to_be_focused()
    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("main")).to_contain_text(f"Job {nights.nights[7][SLOW]['id']} of run 7")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.keyboard.press("[")
    expect(page.get_by_role("main")).to_contain_text("of run 6")
    page.keyboard.type("gr")
    expect(page.get_by_role("heading", level=1)).to_have_text("Runs")


def test_a_diff_draws_a_step_of_each_profile(visit, project, serve):
    for side, start in (("hidden", 0), ("exposed", 600)):
        kernels = [("gemm", 0, 600), ("ncclDevKernel_AllGather", start, 400)]
        project.write(f"{side}.json.gz", traces.kineto(traces.kineto_events(kernels, period=600 + 400 * bool(start))))
    project.suite("""
        tests:
          t:
            matrix: {side: [hidden, exposed]}
            run: cp ${{ matrix.side }}.json.gz "$SHAKEDOWN_OUTPUT"
        """)
    project.run()
    part = visit(serve(project).url + "/", "diff?before=1&after=2").get_by_role("region", name="Profile")
    expect(part).to_contain_text("overlap was lost")
    before, after = (bar.bounding_box() for bar in part.locator(".track .compute").all())
    exposed = part.locator(".track .exposed").bounding_box()
    assert before["width"] == pytest.approx(after["width"], abs=1)
    assert (exposed["x"], exposed["width"]) == pytest.approx(
        (after["x"] + after["width"], after["width"] * 2 / 3), abs=1
    )


def test_a_log_is_followed_live_and_the_token_is_asked_for_once(visit, project, serve):
    project.suite(f"""
        tests:
          waits:
            schedule: "{NEVER}"
            run: echo first; until [ -e go ]; do sleep 0.05; done; echo second; sleep 600
        """)
    server = serve(project)
    page = visit(server.url + "/")
    press(page, "Run now")
    for token in ("a wrong token", TOKEN):
        page.get_by_label("Token", exact=True).fill(token)
        page.get_by_role("button", name="Use token").click()
        if token != TOKEN:
            expect(page.get_by_role("dialog", name="Token needed").get_by_role("alert")).to_contain_text("token")
            assert server.get("/api/v1/runs")["runs"] == []
    page.get_by_role("link", name="waits").click()
    expect(page.locator(".log > span")).to_have_text(["first"])
    project.write("go", "")
    expect(page.locator(".log > span")).to_have_text(["first", "second"])
    press(page, "Cancel job")
    expect(page.get_by_role("heading", level=1)).to_contain_text("cancelled")
    press(page, "Rerun")
    expect(page.get_by_role("main")).to_contain_text("rerun of run 1")
    server.kill()
    expect(page.locator("#connection")).to_contain_text("The server does not answer")


def test_a_regression_is_bisected_and_accepted_and_a_broken_suite_and_a_missed_night_show(visit, project, serve):
    slow = step_lines(3).replace("0.5", "$SECONDS_A_STEP")
    suite = f"tests: {{train: {{env: {{SECONDS_A_STEP: %s}}, schedule: '{NEVER}', run: '{slow}'}}}}"
    for seconds, status in ((0.5, 0), (5, 1)):
        project.suite(suite % seconds)
        job = project.run(status=status)["train"]["id"]
    server = serve(project)
    page = visit(server.url + "/", f"jobs/{job}")
    sign_in(page)
    press(page, "Bisect", Budget="soon")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text('not "soon"')
    page.keyboard.press("Escape")
    press(page, "Bisect")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Run 3 – finished")
    expect(page.get_by_role("region", name="Bisection")).to_contain_text("found the cause: env SECONDS_A_STEP")
    page.get_by_role("link", name=f"job {job}").click()
    press(page, "Accept new level", Reason="a larger model")
    expect(page.get_by_role("heading", level=1)).to_contain_text("accepted")
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("The one job passed")

    project.suite("tests: {train: {rnu: 'true'}}")
    server.refresh()
    server.sql("INSERT INTO firings SELECT name, (SELECT max(ended) FROM runs), 'missed', NULL, 1, '' FROM schedules")
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("1 of 1 job has no verdict")
    expect(page.locator(".notice")).to_contain_text(['unknown key "rnu"', "the server was down"])
    expect(page.locator(".cell")).to_contain_text("○ missed")


def test_differences_are_approved_with_a_name_and_a_reason(visit, project, serve):
    start_repository(project).write("loss", "3")
    project.run("--against", "main", status=1, env={"USER": "an-author"})
    page = visit(serve(project).url + "/", "jobs/1")
    sign_in(page)
    expect(page.get_by_role("region", name="Evidence")).to_contain_text("the curves part at step 0")
    press(page, "Approve differences", **{"Your name": MARKUP, "Reason": "new data"})
    expect(page.get_by_role("heading", level=1)).to_contain_text("passed")
    expect(page.get_by_role("region", name="Evidence")).to_contain_text(f"by {MARKUP}: new data")
    page.get_by_role("link", name="run 1").click()
    expect(page.get_by_role("main")).to_contain_text("an-author, command line")


def test_a_closed_server_asks_for_the_token_and_a_large_matrix_fills_in_as_it_scrolls(visit, project, serve):
    project.suite(f"tests: {{many: {{matrix: {{n: {list(range(105))}}}, run: echo said}}}}")
    project.run()
    page = visit(serve(project, "--allow-host", "shakedown.example.org").url + "/")
    page.get_by_label("Token", exact=True).fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator(".cell")).to_have_count(105)
    expect(page.locator(".cell").first.locator(".tick")).to_have_count(1)
    expect(page.locator(".cell").last.locator(".tick")).to_have_count(0)
    page.locator(".cell").last.scroll_into_view_if_needed()
    page.locator(".cell").last.locator(".tick").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_text() == "said\n"
    project.call("gc", "--older-than", "0", env={"SHAKEDOWN_CACHE": str(project.path / "cache")})
    page.reload()
    expect(page.get_by_role("main")).to_contain_text("removed by gc")


def test_a_site_has_no_buttons_and_says_what_it_leaves_out(visit, site, nights):
    page = visit(site, f"jobs/{nights.nights[6]['broken']['id']}")
    expect(page.locator(".log .gap")).to_have_count(2)
    assert page.get_by_role("button", name="Rerun").count() == 0
    page.goto(f"{site}#/jobs/{nights.nights[1]['broken']['id']}")
    expect(page.get_by_role("main")).to_contain_text("This static site does not include it")
    assert "2 of 7 failing" in (nights.path / "a site/badges/all.svg").read_text()


def test_a_site_replaces_an_earlier_site_and_nothing_else(project):
    project.suite("tests: {a: {run: 'true'}}")
    project.run()
    mine = project.write("docs/data/mine.txt", "mine")
    assert "docs/data is not from an earlier site" in project.call("report", "--site", "docs", status=2).stderr
    assert mine.read_text() == "mine"
    project.write("pages/CNAME", "example.org")
    project.call("report", "--site", "pages")
    old = project.write("pages/data/old.js", "")
    project.call("report", "--site", "pages")
    assert not old.exists()
    assert {file.name for file in old.parents[1].iterdir()} == {"CNAME", "assets", "badges", "data", "index.html"}
