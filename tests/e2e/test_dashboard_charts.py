"""Charts, the diff and the metric's page in Chromium, and what is kept so that they are quick."""

import os
import shutil
from pathlib import Path

import pytest
from browsing import CHART, DESKTOP, PHONE, assert_fits
from gating import commit
from playwright.sync_api import expect
from support import STEADY_START, step_lines

pytestmark = pytest.mark.xdist_group("dashboard")

SPIKE = 4321
HIGHEST = f"{CHART}?.data.datasets.map(({{data}}) => data.reduce((most, it) => it.y > most.y ? it : most).x)"
RANGE = f"[{CHART}.scales.x.min, {CHART}.scales.x.max]"


def long_log(spikes=(), level=2):
    return "".join(
        f"completed step: {step}, seconds: 0.5, loss: {9 if step in spikes else level - step / 1e5}\n"
        for step in range(10_000)
    )


def test_a_spike_is_on_every_chart_and_charts_zoom_and_overlay_runs(visit, project, serve):
    project.suite("tests: {t: {run: cat log}}")
    for spikes in ((), (SPIKE,)):
        project.write("log", long_log(spikes))
        project.run(status=None)
    url = serve(project).url
    page = visit(url + "/", "diff?before=1&after=2")
    page.wait_for_function(f"() => {HIGHEST}?.join() === '0,{SPIKE}'")
    assert_fits(page)
    assert [SPIKE, 9] in project.json("diff", 1, 2, status=1)["loss"]["curves"]["after"]
    assert ">8</text>" in (project.path / ".shakedown/runs/2/report.html").read_text(), "its axis stops below the spike"

    page.get_by_role("link", name="Chart both by step").click()
    page.get_by_label("Filter metrics").fill("loss")
    expect(page.locator("canvas")).to_have_count(1)
    page.wait_for_function(f"() => {HIGHEST}?.join() === '{SPIKE},0'")
    assert page.evaluate(f"{CHART}.data.datasets.map(({{label}}) => label)") == ["job 2", "job 1"]
    for width in (DESKTOP, PHONE):
        page.set_viewport_size({"width": width, "height": 900})
        page.reload()
        page.locator("canvas").scroll_into_view_if_needed()
        box = page.locator("canvas").bounding_box()
        for step, press in ((6000, page.mouse.down), (8000, page.mouse.up)):
            page.mouse.move(box["x"] + page.evaluate(f"{CHART}.scales.x.getPixelForValue({step})"), box["y"] + 50)
            press()
        page.reload()
        expect(page.get_by_role("button", name="Reset zoom")).to_be_visible()
        assert page.evaluate(RANGE) == pytest.approx([6000, 8000], abs=60)
        assert page.evaluate(f"{CHART}.scales.y.max") < 2
        assert_fits(page)
        page.get_by_role("button", name="Reset zoom").click()
        assert page.evaluate(RANGE) == [0, 9999]
    page.get_by_role("button", name="Zoom", exact=True).click()
    assert page.evaluate(RANGE) == [2499, 7500]
    page.get_by_label("Overlay another job").fill("99")
    page.keyboard.press("Enter")
    expect(page.get_by_role("main").get_by_role("alert")).to_contain_text("There is no job 99")

    # With only the store left.
    shutil.rmtree(project.path / ".shakedown/runs")
    page.goto(f"{url}/#/diff?before=1&after=2")
    page.wait_for_function(f"() => {HIGHEST}?.join() === '0,{SPIKE}'")


def test_an_approval_does_not_cover_a_later_spike(project):
    project.git("init", "-q")
    project.suite("tests: {t: {run: cat log, compare: {loss: {tolerance: 1e-4}}}}")
    commit(project, log=long_log())
    project.write("log", long_log(level=1.9))
    job = project.run("--against", "main", status=1)["t"]
    project.call("approve", job["id"], "--reason", "better data")
    project.run("--against", "main")
    project.write("log", long_log([SPIKE], level=1.9))
    project.run("--against", "main", status=1)


def test_a_diff_shows_every_metric_and_no_drop_under_green_badges_alone(visit, project, serve):
    project.suite(f"""
        tests:
          t:
            metrics:
              <<: {STEADY_START}
              score: {{pattern: 'score (\\S+)', better: higher}}
              rate: {{pattern: 'rate (\\S+)', better: higher}}
            run: '{step_lines(1)}; cat results'
        """)
    for _ in range(5):
        project.write("results", "score -2.0\nrate 100")
        good = project.run()["t"]["id"]
    project.write("results", "score -3.0\nrate 100")
    bad = project.run(status=1)["t"]["id"]
    project.write("results", "score -2.0\nrate 90")
    project.suite((project.path / "shakedown.yaml").read_text().partition("\n")[2].replace("  t:", "  new:"))
    new = project.run()["new"]["id"]
    url = serve(project).url
    page = visit(url + "/", f"diff?before={good}&after={bad}", width=PHONE)
    expect(page.locator("h1 .badge")).to_have_text(["▼ score -50.0%: regressed", "✓ Loss: same"])
    first = page.get_by_role("region", name="Metrics").locator("tbody tr").first
    expect(first.locator("td")).to_have_text(["score", "-2", "-3", "-50.0%", "▼ regressed"])
    assert_fits(page)
    page.goto(f"{url}/#/diff?before={good}&after={new}")
    expect(page.locator("h1 .badge")).to_have_text(["? rate -10.0%: looks worse", "✓ Loss: same"])
    page.goto(f"{url}/#/diff?before={new}&after={good}")
    expect(page.locator("h1 .badge")).to_have_text(["✓ Loss: same"])
    project.call("diff", good, new, "--html", "diff.html")
    assert "rate -10.0%, in too few runs to say" in (project.path / "diff.html").read_text()


def test_a_metric_keeps_its_past_on_other_hosts_and_shows_failed_runs_as_they_come(visit, project, serve):
    def run(hosts, status=0, seconds=0.5):
        steps = step_lines(3).replace("0.5", str(seconds))
        project.suite(f"tests: {{t: {{hosts: {hosts}, run: '{steps}; exit {int(status == 'fails')}'}}}}")
        return project.run(status=1 if status else 0)["t"]["id"]

    run(1)
    project.call("history", "accept", run(1, 1, seconds=5), "--reason", "a larger model")
    page = visit(serve(project).url + "/", "history?job=t", width=PHONE)
    expect(page.get_by_role("main")).to_contain_text("2 runs on 1 host")
    footer = f"{CHART}.config.options.plugins.tooltip.callbacks.footer([{{parsed: {{x: 1}}}}])"
    assert page.evaluate(footer) == ["≈ accepted: a larger model"]

    def come_back():
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    run(2, "fails")
    run(2, "fails")
    come_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("t ✗ failed")
    expect(page.locator(".notice")).to_contain_text(
        ["The latest 2 runs are not on the chart: 2 failed", "The job now runs on 2 hosts"]
    )
    assert_fits(page)
    run(2)
    come_back()
    expect(page.get_by_role("main")).to_contain_text("1 run on 2 hosts")
    expect(page.locator(".notice")).to_have_count(0)
    page.get_by_role("navigation", name="Hardware").get_by_role("link", name="1 host").click()
    expect(page.get_by_role("main")).to_contain_text("2 runs on 1 host")


def overwrite(file, old, new, noticeably):
    """Unless `noticeably`, only reading the file would show the change."""
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns + 10**9 * noticeably))


def test_large_logs_are_read_once_for_all_diffs_until_they_change(project, serve):
    project.write("filler", ("." * 9999 + "\n") * 900)
    project.suite("""
        tests:
          t:
            hosts: 2
            matrix: {last: [1.5, 1.6]}
            run: |
              cat filler; loss=2.5; [ $SHAKEDOWN_HOST = 0 ] || loss=${{ matrix.last }}
              for step in 0 1 2; do echo "completed step: $step, seconds: 0.5, loss: $loss"; done
        """)
    folder = Path(project.run()["t[last=1.6]"]["folder"])
    log, kept = folder / "attempt-1/host-1.log", folder / "losses.cbor"

    def reason():
        return project.json("diff", 1, 2, status=None)["loss"]["reason"]

    parted = "the curves part at step 0 on host 1: 1.5 before, 1.6 after"
    overwrite(log, b"1.6", b"1.5", noticeably=False)
    assert reason() == parted
    overwrite(log, b"1.5", b"1.6", noticeably=False)
    # As a job that an earlier release stored, and one whose file is damaged.
    for spoil in (kept.unlink, lambda: kept.write_bytes(kept.read_bytes()[:50])):
        spoil()
        assert reason() == parted
        assert kept.stat().st_size > 50

    server = serve(project)
    diff = server.get("/api/v1/diff?before=1&after=2")
    (view,) = (folder.parent / "views").iterdir()
    overwrite(view, b"the curves part at", b"as it was kept, at", noticeably=False)
    assert diff["diff"]["loss"]["reason"] == parted
    assert "as it was kept" in server.get("/api/v1/diff?before=1&after=2")["diff"]["loss"]["reason"]
    overwrite(log, b"1.6", b"1.7", noticeably=True)
    assert "1.7 after" in server.get("/api/v1/diff?before=1&after=2")["diff"]["loss"]["reason"]
