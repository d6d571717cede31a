"""What a job's page has a place for, long names on a phone, and the links of a static site, in Chromium."""

import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from browsing import DESKTOP, PHONE, assert_fits
from gating import start_repository
from nights import check_reply
from playwright.sync_api import expect
from support import step_lines
from test_compile_only import FILES, TEST
from test_inspect import COPY, dump

pytestmark = pytest.mark.xdist_group("dashboard")

LONG = "llama3_405b_pretraining_with_fully_sharded_data_parallelism_and_rematerialisation_" * 2
# What a table or the matrix has pushed beyond the edge of the screen.
CUT_OFF = """[...document.querySelectorAll("main :is(.badge, .verdict, td.number)")]
    .filter((part) => part.getBoundingClientRect().right > innerWidth).map((part) => part.textContent)"""
# Follows every link of every page. One to a line is dead unless that line is shown.
CRAWL = """async () => {
    const [seen, files, dead] = [new Set(["#/"]), new Set(), []];
    for (const address of seen) {
        history.replaceState(null, "", address);
        await loadPage(true);
        while (document.querySelector(".log") && !document.querySelector("main .filters [role=status]").textContent)
            await new Promise((done) => setTimeout(done));
        const text = document.querySelector("main").textContent;
        const lacksLine = /[?&]line=[1-9]/.test(address) && !document.querySelector(".log .target");
        if (lacksLine || /cannot be shown|does not include it/.test(text)) dead.push(address);
        for (const link of document.querySelectorAll("a[href]")) {
            const href = link.getAttribute("href");
            if (!href.startsWith("#")) files.add(link.href);
            else if (!href.includes("with=")) seen.add(href);
        }
    }
    return [[...seen], [...files], dead];
}"""


def test_long_names_push_no_verdict_or_number_off_the_screen(visit, project, serve):
    project.suite(f"""
        stacks: {{{LONG[:60]}: {{}}}}
        targets: {{{LONG[:60]}: {{backend: local}}}}
        tests:
          {LONG[:100]}:
            stack: {LONG[:60]}
            target: {LONG[:60]}
            matrix: {{model: [{LONG}]}}
            metrics: {{{LONG[:100]}: {{pattern: 'score (\\S+)', better: higher}}}}
            run: '{step_lines(3)}; cat result'
          short: {{run: 'exit 1'}}
        """)
    for score in (10, 1):
        project.write("result", f"score {score}")
        jobs = project.run(status=1)
    name, job = next((name, job["id"]) for name, job in jobs.items() if name != "short")
    url = serve(project).url
    page = visit(url + "/")
    pages = (
        "",
        "runs",
        "runs/2",
        f"jobs/{job}?tab=metrics",
        f"history?job={name}",
        f"diff?before=1&after={job}",
        "targets",
    )
    for width in (DESKTOP, PHONE):
        page.set_viewport_size({"width": width, "height": 900})
        for address in pages:
            page.evaluate(
                "(address) => { history.replaceState(null, '', address); return loadPage(true); }", f"#/{address}"
            )
            expect(page.locator(".list").first).to_be_visible()
            assert_fits(page)
            assert page.evaluate(CUT_OFF) == [], address


def test_a_site_has_no_dead_link_and_holds_the_reports(visit, site):
    seen, files, dead = visit(site).evaluate(CRAWL)
    assert dead == []
    for kind in ("runs/", "jobs/", "history", "diff", "targets/", "line=", "tab=programs"):
        assert any(kind in address for address in seen), kind
    (report,) = files
    assert "<title>" in Path(unquote(urlsplit(report).path)).read_text()


def test_an_approval_shows_on_the_job_and_a_sites_report_has_its_diff(visit, project):
    start_repository(project).write("loss", "3")
    project.run("--against", "main", status=1)
    project.call("approve", 1, "--reason", "new data")
    project.call("report", "--site", "site")
    page = visit((project.path / "site/index.html").as_uri(), "jobs/1", width=PHONE)
    expect(page.locator("h1 .badge")).to_have_text(["✓ passed", "≈ approved"])
    expect(page.get_by_role("region", name="Evidence")).to_contain_text(
        re.compile("HLO: same.*loss: different.*new data")
    )
    assert_fits(page)
    page.get_by_role("link", name="run 1").click()
    page.get_by_role("link", name="report").click()
    page.locator("details.job").evaluate("(job) => { job.open = true; }")
    page.get_by_role("link", name="1/diff.html").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("different")


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_doubts_rows_device_memory_and_compiled_jobs_have_their_places(visit, project, serve, width):
    dump(project, 1024)
    rows = [
        {"metrics": {"accuracy": score, "seconds": 3}, "dimensions": {"task": task}}
        for task, score in (("arc", 0.8), ("mmlu", 0.4))
    ]
    for name, text in (FILES | {"rows.jsonl": "".join(json.dumps(row) + "\n" for row in rows)}).items():
        project.write(name, text)
    project.suite(f"""
        tests:
          doubtful: {{run: 'sleep 60 & echo started'}}
          rows: {{run: 'cp rows.jsonl "$SHAKEDOWN_OUTPUT"', expect: {{accuracy: {{min: 0.5}}}}}}
          dumps: {{run: '{COPY}'}}
        """)
    project.run(status=1)
    project.suite(f"tests: {{large: {{{TEST}, steps: 5, env: {{SIZE: 200000}}}}}}")
    compiled = project.run("--compile-only", status=1)["large"]["id"]
    url = serve(project).url
    page = visit(url + "/", "jobs/1", width=width)
    expect(page.locator("h1 .badge")).to_have_text(["✓ passed", "? 1 doubt"])
    expect(page.get_by_role("region", name="Doubts")).to_contain_text("unfinished-work")
    assert_fits(page)

    page.goto(f"{url}/#/jobs/2?tab=metrics")
    results = page.get_by_role("region", name="Results by task").locator("tbody tr")
    expect(results).to_contain_text([re.compile("mmlu.*0.4.*out of bounds"), re.compile(r"arc0.8expected ≥ 0.53$")])
    expect(page.locator("canvas")).to_have_count(0)
    assert_fits(page)

    page.goto(f"{url}/#/jobs/3")
    page.get_by_role("link", name="Memory and profile").click()
    expect(page.get_by_role("region", name="Memory")).to_contain_text("model.py:27")
    page.wait_for_function("() => Chart.getChart(document.querySelector('canvas'))?.data.datasets[0].data.length > 1")
    assert_fits(page)

    page.goto(f"{url}/#/jobs/{compiled}")
    card = page.get_by_role("region", name="Compiled")
    for words in ("h100-80gb-8, 2 hosts", "does not fit", "steps"):
        expect(card).to_contain_text(words)
    assert_fits(page)


def test_each_host_is_shown_with_its_role(visit, project, serve):
    project.suite("""
        tests:
          t:
            roles:
              server: {run: 'echo up; sleep 600', service: true, ready: {log: up}}
              client: {run: 'echo "AssertionError: no reply"; exit 1'}
        """)
    project.run(status=1)
    server = serve(project)
    check_reply("GET", "/api/v1/jobs/1", server.request("GET", "/api/v1/jobs/1"))
    page = visit(server.url + "/", "jobs/1", width=PHONE)
    expect(page.get_by_role("region", name="Evidence")).to_contain_text("assertion on host 1 (client)")
    expect(page.get_by_role("navigation", name="host").get_by_role("link")).to_have_text(
        ["host 0 · server", "host 1 · client ✗"]
    )
    assert_fits(page)
    page.get_by_role("link", name="Ran on").click()
    hosts = page.get_by_role("region", name="Hosts").locator("tbody tr")
    expect(hosts).to_contain_text(["server · service", re.compile("client.*assertion")])
    assert_fits(page)
    hosts.get_by_role("link", name="host 0").click()
    expect(page.locator(".log")).to_contain_text("up")
