"""Under CI=true a skipped test fails, since a machine that lacks a test bed would otherwise pass with less tested."""

import os

import pytest

BY_NATURE = "does not apply: "


def does_not_apply(reason: str) -> None:
    """The one way to skip in CI: for a test that could run on no machine, such as preemption on `local`."""
    __tracebackhide__ = True
    pytest.skip(BY_NATURE + reason)


def judged(report: pytest.TestReport | pytest.CollectReport) -> pytest.TestReport | pytest.CollectReport:
    # Only a skip has a tuple here; an expected failure counts as skipped too.
    if os.environ.get("CI") == "true" and report.skipped and isinstance(report.longrepr, tuple):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith(BY_NATURE):
            report.outcome, report.longrepr = "failed", f"CI=true allows no test to be skipped: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return judged((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return judged((yield))
