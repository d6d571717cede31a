"""What is on the screen can be read whole, says what it tested, and stays as the reader chose it, in Chromium."""

import json

import pytest
import yaml
from browsing import DESKTOP, PHONE, press, sign_in
from playwright.sync_api import expect
from standing import commit, night_at

pytestmark = pytest.mark.xdist_group("dashboard")

# The page itself may fit while a table scrolls sideways within it.
CLIPPED = """[...document.querySelectorAll("main .scroll")]
    .filter((frame) => frame.scrollWidth > frame.clientWidth).map((frame) => frame.textContent)"""
BROKEN_WORDS = """[...document.querySelectorAll("main :is(dt, .matrix th.test)")].flatMap(({firstChild: text}) =>
    [...text.data.matchAll(/\\w+/g)].filter(({0: word, index}) => {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        return range.getClientRects().length > 1;
    }).map(([word]) => word))"""


def assert_whole_on_any_screen(page):
    for width in (PHONE, DESKTOP):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate(CLIPPED) == [], width
        assert page.evaluate(BROKEN_WORDS) == [], width


def test_six_columns_and_what_changed_are_whole_and_a_diff_names_its_commits(visit, project, serve):
    suite = """
        stacks: {stable: {}, nightly: {}}
        targets: {east: {backend: local}, west: {backend: local}, south: {backend: local}}
        tests:
          distributed-init:
            matrix: {stack: [stable, nightly], target: [east, west, south], model: [7b]}
            env: {OFI_NCCL_PROTOCOL: %s}
            run: '[ $OFI_NCCL_PROTOCOL = RDMA ] || { echo "ModuleNotFoundError: No module named ''ofi''"; exit 1; }'
        """
    commits, jobs = [], []
    for protocol, status in (("RDMA", 0), ("SENDRECV", 1)):
        project.suite(suite % protocol)
        commits.append(commit(project)[:10])
        jobs.append(min(project.run(status=status).items())[1]["id"])
    commit(project)
    url = serve(project).url
    page = visit(url + "/")
    expect(page.locator(".cell .tested")).to_have_text([f"{commits[1][:7]} main is 1 ahead"] * 6)
    assert_whole_on_any_screen(page)

    page.goto(f"{url}/#/jobs/{jobs[1]}")
    expect(page.get_by_role("region", name="What changed")).to_contain_text("SENDRECV")
    assert_whole_on_any_screen(page)

    page.get_by_role("link", name="full diff").click()
    expect(page.locator("h1 .badge")).to_have_text(["? unknown"])
    expect(page.locator("main > .sides .card")).to_contain_text(
        [f"commit {commits[0]} (main is 2 commits ahead)", f"commit {commits[1]} (main is 1 commit ahead)"]
    )
    changes = page.get_by_role("region", name="Changed").get_by_role("listitem")
    expect(changes).to_contain_text(["RDMA → SENDRECV", commits[1]])


def test_a_chart_stays_on_the_metric_that_was_accepted_on_it(visit, project, serve):
    night_at(project, 1, 1)
    night_at(project, 5, 9, status=1)
    page = visit(serve(project).url + "/", "history?job=train")
    sign_in(page)
    shown = page.get_by_role("navigation", name="Metrics").locator("[aria-current]")
    metric = shown.inner_text()
    press(page, "Accept new level", Reason="a larger model")
    expect(page.get_by_role("region", name="Runs")).to_contain_text("accepted a larger model")
    expect(shown).to_have_text(metric)
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("article")).to_contain_text(f"Accepted{metric}")
    assert_whole_on_any_screen(page)


def test_the_overviews_button_runs_only_the_jobs_in_the_chosen_state(visit, project, serve):
    project.suite("""
        tests:
          broken: {run: 'false'}
          lost: {retries: 0, run: 'echo "RuntimeError: CUDA error: uncorrectable ECC error encountered"; exit 1'}
        """)
    project.run(status=1)
    page = visit(serve(project).url + "/")
    sign_in(page)
    page.get_by_role("button", name="1 infra").click()
    page.get_by_role("button", name="Run what did not pass").click()
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_text(["lost"])


def test_any_metric_is_drawn_on_request_and_a_newly_failing_case_is_first(visit, project, serve):
    metrics = {f"m{n:02}": {"pattern": r"value (\S+)"} for n in range(14)}
    run = "printf 'value %s\\n' 1 2 3; cp junit.xml $SHAKEDOWN_OUTPUT"
    project.suite(yaml.safe_dump({"tests": {"t": {"metrics": metrics, "run": run}}}))
    cases = "<testsuite><testcase name='a'/><testcase name='b'>%s</testcase></testsuite>"
    jobs = []
    for inside, status in (("", 0), ("<failure/>", 1)):
        project.write("junit.xml", cases % inside)
        jobs.append(project.run(status=status)["t"]["id"])
    url = serve(project).url
    page = visit(url + "/", f"jobs/{jobs[0]}?tab=metrics", width=PHONE)
    expect(page.locator("canvas")).to_have_count(12)
    chart = page.get_by_role("img", name="Chart: m13 by step")
    expect(chart).to_have_count(0)
    page.get_by_role("row", name="m13").get_by_role("link", name="draw 3").click()
    expect(chart).to_be_in_viewport()

    page.goto(f"{url}/#/jobs/{jobs[1]}")
    expect(page.locator("tbody tr", has=page.locator(".badge"))).to_contain_text(["b · newly failing", "passed"])
    assert_whole_on_any_screen(page)


def test_a_run_whose_jobs_passed_says_why_its_tags_did_not_move(visit, project, serve):
    night_at(project, 1, 1)
    server = serve(project)
    publications = json.dumps([{"stack": "s", "state": "failed", "reason": "the registry is <b>down</b>"}])
    server.sql("UPDATE runs SET options = json_set(options, '$.publications', ?)", publications)
    page = visit(server.url + "/", "runs/1", width=PHONE)
    expect(page.locator("main .notice.bad")).to_contain_text("Stack s: Publishing failed: the registry is <b>down</b>")
    expect(page.get_by_role("heading", level=1)).not_to_contain_text("passed")
