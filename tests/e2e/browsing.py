"""Fixtures and steps for the tests of the dashboard in Chromium."""

import contextlib
import functools

import pytest
import yaml
from playwright.sync_api import expect
from serving import TOKEN
from support import Project, wait_until

PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)

DESKTOP, PHONE = 1280, 390
CHART = "Chart.getChart(document.querySelector('canvas'))"


@pytest.fixture(scope="module")
def tabs(browser):
    """One with the page's own policy, and one without. A new tab would cost more than most tests."""
    return functools.cache(lambda bypass_csp: browser.new_page(bypass_csp=bypass_csp))


@pytest.fixture
def visit(tabs):
    """Opens a page, which must then throw nothing, break no rule of its policy and load nothing from elsewhere."""
    faults = []
    with contextlib.ExitStack() as afterwards:

        def open_page(start, address="", bypass_csp=False, width=DESKTOP, color_scheme="light"):
            page = tabs(bypass_csp)
            page.context.clear_cookies()
            page.set_default_timeout(PATIENCE)
            page.set_viewport_size({"width": width, "height": 900})
            page.emulate_media(color_scheme=color_scheme)
            folder = start.rpartition("/")[0]
            for event, listener in {
                "pageerror": lambda error: faults.append(error),
                "console": lambda message: "Security Policy" in message.text and faults.append(message.text),
                "request": lambda request: request.url.startswith(folder) or faults.append(request.url),
            }.items():
                page.on(event, listener)
                afterwards.callback(page.remove_listener, event, listener)
            afterwards.callback(page.goto, "about:blank")
            page.goto(f"{start}#/{address}")
            return page

        yield open_page
    assert faults == []


@pytest.fixture(scope="session")
def site(nights):
    written = nights.json("report", "--site", "a site", "--site-runs", 1)
    assert written["runs"] == 1
    return (nights.path / "a site/index.html").as_uri()


@pytest.fixture(params=["server", "site"])
def either(request):
    return request.getfixturevalue("site") if request.param == "site" else request.getfixturevalue("served")


@pytest.fixture
def served(nights_server):
    return nights_server.url + "/"


def press(page, button, **answers):
    page.get_by_role("main").get_by_role("button", name=button, exact=True).click()
    dialog = page.get_by_role("dialog")
    for label, text in answers.items():
        dialog.get_by_label(label).fill(text)
    dialog.get_by_role("button", name=button, exact=True).click()


def sign_in(page):
    """Gives the tab the token, with no dialog."""
    page.evaluate("(token) => sessionStorage.setItem('shakedown-token', token)", TOKEN)


def assert_fits(page):
    """The page does not scroll sideways, once its charts have followed a change of width."""
    wait_until(lambda: page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"])


def read_while_it_grows(visit, project, serve, target=None):
    """Reads host 0's log while that grows, and until the job has failed on host 1."""
    script = """
        wait_for() { until [ -e $1 ]; do sleep 0.05; done; }
        if [ $SHAKEDOWN_HOST = 1 ]; then wait_for third; echo 'AssertionError: the end'; exit 1; fi
        echo up; seq 300; printf 'a hit\\nhalf a h'
        wait_for second; echo it; seq 301 600
        wait_for third; echo last hit
        """
    project.write("grows.sh", script)
    targets = {"there": target or {"backend": "local"}}
    project.suite(
        yaml.safe_dump({"targets": targets, "tests": {"t": {"target": "there", "hosts": 2, "run": "bash grows.sh"}}})
    )
    run = project.start_until_up()
    try:
        page = visit(serve(Project(project.path)).url + "/", "jobs/1?find=hit", width=PHONE)
        log, lines, matches = page.locator(".log"), page.locator(".log > span"), page.locator(".matches [role=status]")
        expect(lines.last).to_have_text("half a h")
        expect(matches).to_have_text("1 matching line")
        log.evaluate("(log) => log.scrollTo(0, 1000)")
        project.write("second", "")
        expect(matches).to_have_text("2 matching lines")
        expect(lines.last).to_have_text("600")
        assert log.evaluate("(log) => log.scrollTop") == 1000
    finally:
        project.write("second", "")
        project.write("third", "")
        run.communicate()
    expect(page.get_by_role("heading", level=1)).to_contain_text("failed")
    expect(lines.last).to_have_text("last hit")
    expect(matches).to_have_text("3 matching lines")
    expect(page.get_by_role("main")).not_to_contain_text("· live")
    assert log.evaluate("(log) => log.scrollTop") == 1000
    assert_fits(page)
