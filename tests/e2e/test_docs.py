"""The manual's links lead somewhere, its suites load, and what it quotes from the program and the code is so."""

import os
import re
import shlex
import subprocess

import pytest
import yaml
from support import BINARY, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
by_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@by_page
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert linked == {page.name for page in PAGES[1:]}


def test_suites_load(project):
    suites = [yaml.safe_load(block) for page in PAGES for block in blocks(page, "yaml")]
    suites = [suite for suite in suites if isinstance(suite, dict) and suite.keys() & {"stacks", "targets", "tests"}]
    assert len(suites) > 10
    for suite in suites:
        project.write("shakedown.yaml", yaml.safe_dump({"tests": {"any": {"run": "true"}}} | suite, sort_keys=False))
        project.call("plan")


def test_the_walkthrough_names_what_its_files_define():
    links = re.findall(r"\[`([\w:]+)`\]\(\.\./(src/\S+?)\)", (ROOT / "docs/walkthrough.md").read_text())
    assert len(links) > 30

    def is_defined(name, path):
        return re.search(rf"^((class|struct) {name}\b.*{{|\w.* {name}\()", (ROOT / path).read_text(), re.M)

    assert [link for link in links if not is_defined(*link)] == []


def test_the_messages_under_troubleshooting_are_the_programs():
    files = [*ROOT.glob("src/**/*.cpp"), *ROOT.glob("src/**/*.h"), *ROOT.glob("data/signatures/*")]
    # A long message is written as several literals, or on several lines.
    source = re.sub(r"\s+", " ", re.sub(r'"\n\s*"', "", "".join(file.read_text() for file in files)))
    messages = re.findall(r"^\| `([^`]+)`", (ROOT / "docs/troubleshooting.md").read_text(), re.M)
    assert len(messages) > 20
    assert [part for message in messages for part in message.split("…") if part.strip() not in source] == []


def test_the_tutorial_and_the_output_that_other_pages_quote_from_it(tmp_path):
    def checked(line):
        command, status, text = line[1], line[2] or 0, shlex.quote(line[3])
        return f"{command} >out 2>&1 && s=0 || s=$?; cat out; test $s = {status}; grep -qF -- {text} out"

    script = "".join(blocks(ROOT / "docs/tutorial.md", "sh"))
    script, count = re.subn(r"^(.*?) +# (?:exits (\d), and )?prints: (.*)$", checked, script, flags=re.M)
    assert count > 5
    assert "prints:" not in script
    env = os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    result = subprocess.run(["bash", "-exc", script], cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True)
    assert result.returncode == 0, result.stdout

    manual = "".join(page.read_text() for page in PAGES)
    quotes = re.findall(r"^<!-- from the tutorial -->\n```\w+\n(.*?)^```", manual, re.M | re.S)
    assert len(quotes) > 3
    printed = result.stdout.splitlines()
    assert [line for line in "".join(quotes).splitlines() if line not in printed and not line.startswith("$ ")] == []
