"""Logs, links to evidence, files and signing in, in Chromium."""

import pytest
from browsing import DESKTOP, PATIENCE, PHONE, assert_fits, read_while_it_grows
from playwright.sync_api import expect
from serving import TOKEN, Server
from support import Project

pytestmark = pytest.mark.xdist_group("dashboard")

# Each fails on host 1, with its evidence between hundreds of other lines.
CAUSES = r"""
    stacks:
      unbuildable: {pip: [./no-such-project]}
    tests:
      exception:
        hosts: 2
        run: |
          bash host-1.sh exit 'Traceback (most recent call last):' '  File "a.py", line 1' 'KeyError: needle'
      expectation:
        hosts: 2
        expect: {loss: {max: 2}}
        run: "bash host-1.sh : 'completed step: 0, seconds: 0.5, loss: 2.5, needle'"
      non-finite-loss:
        hosts: 2
        run: "bash host-1.sh : 'completed step: 0, seconds: 0.5, loss: nan, needle'"
      incomplete:
        hosts: 2
        steps: 5
        run: "bash host-1.sh : 'completed step: 0, seconds: 0.5, loss: 1, needle'"
      device-fault:
        hosts: 2
        retries: 1
        run: "bash host-1.sh exit 'RuntimeError: CUDA error: uncorrectable ECC error encountered, needle'"
      doubt:
        hosts: 2
        strict: true
        run: |
          [ $SHAKEDOWN_HOST = 0 ] || cp damaged.jsonl "$SHAKEDOWN_SHARED/metrics.jsonl"
      assertion:
        hosts: 2
        run: '[ $SHAKEDOWN_HOST = 0 ] || cp junit.xml "$SHAKEDOWN_OUTPUT/отчёт.xml"'
      build-failure: {stack: unbuildable, run: 'true'}
      hang: {hosts: 2, stall: 6s, retries: 0, run: 'echo "I am $SHAKEDOWN_HOST"; [ $SHAKEDOWN_HOST = 0 ] || sleep 600'}
      unknown: {hosts: 2, run: 'echo "I am $SHAKEDOWN_HOST"; [ $SHAKEDOWN_HOST = 0 ]'}
      golden: {golden: absent.json, run: "echo 'completed step: 0, seconds: 0.5, loss: 1'"}
    """
ON_HOST_1 = """
    [ $SHAKEDOWN_HOST = 1 ] || exit 0
    yes before | head -400; printf '%s\\n' "${@:2}"; yes after | head -400
    [ $1 != exit ]
    """


@pytest.fixture(scope="module")
def causes(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("causes"))
    project.suite(CAUSES)
    project.write("host-1.sh", ON_HOST_1)
    steps = [f'{{"step": {step}, "loss": 1.5}}\n' for step in range(800)]
    project.write("damaged.jsonl", "".join(steps[:400]) + '{"step": 400, "loss": needle\n' + "".join(steps[401:]))
    passed = "".join(f'<testcase name="test_{n}"/>\n' for n in range(400))
    project.write("junit.xml", f'<testsuite>\n{passed}<testcase name="needle"><failure/></testcase>\n</testsuite>')
    project.jobs = project.run(status=1)
    project.call("report", "--site", "site")
    server = Server(project, "--no-gc").start()
    project.server = server
    project.starts = {"server": server.url + "/", "site": (project.path / "site/index.html").as_uri()}
    yield project
    server.close()


@pytest.mark.parametrize(("where", "width"), [("server", DESKTOP), ("server", PHONE), ("site", PHONE)])
def test_a_link_to_evidence_puts_the_line_on_the_screen_for_every_cause(visit, causes, where, width):
    start = causes.starts[where]
    page = visit(start, width=width)
    for name, job in causes.jobs.items():
        if name == "golden":
            continue
        assert job["failure"]["cause"] == name
        page.goto(f"{start}#/")
        page.locator(f".evidence a[href^='#/jobs/{job['id']}?']").click()
        text = {"build-failure": "no-such-project", "hang": "I am 1", "unknown": "I am 1"}.get(name, "needle")
        line = page.locator(".log > span" if name == "hang" else ".log .target.cited", has_text=text)
        expect(line).to_be_in_viewport(ratio=1)
        assert_fits(page)

    # From the job's own page, and again after scrolling away.
    page.goto(f"{start}#/jobs/{causes.jobs['expectation']['id']}")
    expect(page.get_by_role("region", name="Log of host 1")).to_contain_text("needle")
    for _ in range(2):
        page.get_by_role("region", name="Evidence").get_by_role("link", name="host-1.log:401").click()
        expect(page.locator(".log .target")).to_be_in_viewport(ratio=1)
        page.locator(".log").evaluate("(log) => log.scrollTo(0, 0)")
    page.goto(f"{start}#/jobs/{causes.jobs['device-fault']['id']}?tab=ran-on")
    page.get_by_role("row", name="attempt 1").get_by_role("link", name="host-1.log:401").click()
    expect(page.get_by_role("link", name="attempt 1")).to_have_attribute("aria-current", "true")
    expect(page.locator(".log .target.cited")).to_be_in_viewport(ratio=1)

    # A file of the suite is none of the job's.
    page.goto(f"{start}#/jobs/{causes.jobs['golden']['id']}")
    expect(page.locator(".evidence")).to_contain_text("absent.json")
    expect(page.locator(".evidence a")).to_have_count(0)


def test_only_the_build_log_that_a_job_cites_is_served(causes):
    cited = causes.jobs["build-failure"]["failure"]["evidence"][0]["file"]
    server = causes.server
    for job, path, status in (
        ("build-failure", cited, 200),
        ("exception", cited, 404),
        ("build-failure", causes.path / "shakedown.yaml", 404),
        ("exception", "../../../store.db", 404),
    ):
        for route in ("log", "file"):
            assert server.request("GET", f"/api/v1/jobs/{causes.jobs[job]['id']}/{route}?path={path}").status == status


def test_a_search_finds_what_the_page_shows_and_a_file_keeps_its_name(visit, project, serve):
    project.write("printed", "quiet\n\x1b[31mLink\x1b[0m \x1b[1mdown\x1b[0m\nОШИБКА сети\nΟΔΟΣ\n")
    project.suite("""tests: {t: {run: 'cat printed; cp printed "$SHAKEDOWN_OUTPUT/結果 отчёт.md"'}}""")
    project.run()
    project.call("report", "--site", "site")
    for start in ((project.path / "site/index.html").as_uri(), serve(project).url + "/"):
        with_search = f"{start}#/jobs/1?tab=logs&find="
        page = visit(start) if start.startswith("http") else visit(start, bypass_csp=True)
        for typed, shown in (("link down", "Link down"), ("ошибка", "ОШИБКА"), ("οδος", "ΟΔΟΣ")):
            page.goto(with_search + typed)
            expect(page.locator(".matches mark")).to_have_text([shown])
            expect(page.locator(".log mark")).to_have_text([shown])
        page.goto(with_search + "31m")
        expect(page.locator(".matches")).to_have_text("0 matching lines")
    page.goto(f"{start}#/jobs/1?tab=files&folder=attempt-1/host-0")
    page.get_by_role("link", name="結果 отчёт.md").click()
    expect(page.locator(".log")).to_contain_text("ОШИБКА")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "結果 отчёт.md"


def test_a_live_log_stays_where_it_is_read_and_its_matches_are_counted_as_they_come(visit, project, serve):
    read_while_it_grows(visit, project, serve)


def test_a_wrong_token_is_named_and_signing_out_takes_the_cookie_from_every_tab(browser, project, serve):
    project.suite("tests: {secret-name: {run: 'true'}}")
    project.run()
    server = serve(project, "--allow-host", "shakedown.example.org")
    with browser.new_context(viewport={"width": PHONE, "height": 800}) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.goto(server.url)
        page.get_by_role("button", name="Close").click()
        expect(page.get_by_role("main").get_by_role("alert")).to_have_text("This needs the server's token.")
        expect(page.get_by_role("button", name="Sign out")).to_be_hidden()
        page.get_by_role("button", name="Try again").click()
        for token in ("a wrong token", "пароль", TOKEN):
            page.get_by_label("Token", exact=True).fill(token)
            page.keyboard.press("Enter")
            if token != TOKEN:
                expect(page.get_by_role("dialog").get_by_role("alert")).to_have_text("That is not this server's token")
                assert_fits(page)
        expect(page.get_by_role("main")).to_contain_text("secret-name")
        assert_fits(page)

        other = context.new_page()
        other.goto(server.url)
        expect(other.get_by_role("main")).to_contain_text("secret-name")
        other.get_by_role("button", name="Sign out").click()
        for tab in (page, other):
            expect(tab.get_by_role("dialog", name="Token needed")).to_be_visible()
            assert "secret-name" not in tab.content()
            assert tab.evaluate("sessionStorage.length") == 0
        assert context.cookies() == []
