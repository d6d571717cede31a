"""`plan`, `init` and `schema`, and that the schema and the reference stay in step with the parser."""

import json
import os
import pty
import re

import jsonschema
import pytest
import yaml
from support import ROOT

SCHEMA = json.loads((ROOT / "data/suite.schema.json").read_text())
REFERENCE = (ROOT / "docs/suite.md").read_text()
TWO_TESTS = """
    vars: {steps: 3}
    tests:
      train: {matrix: {model: [small, large], hosts: [2]}, needs: init, steps: "${{ vars.steps }}", run: touch ran}
      init: {run: touch ran, tags: [smoke]}
"""


def schema_errors(text):
    # Editors read YAML 1.2, which has no dates.
    suite = json.loads(json.dumps(yaml.safe_load(text), default=str))
    return [error.message for error in jsonschema.Draft202012Validator(SCHEMA).iter_errors(suite)]


def test_plan_lists_jobs_and_touches_nothing(project):
    project.suite(TWO_TESTS)
    result = project.call("plan")
    assert result.stdout == "init\ntrain[model=small,hosts=2]\ntrain[model=large,hosts=2]\n"
    assert result.stderr == "3 jobs of 2 tests\n"
    assert project.json("plan", "-k", "large")["jobs"] == [
        {"name": "init", "test": "init", "matrix": {}},
        {"name": "train[model=large,hosts=2]", "test": "train", "matrix": {"model": "large", "hosts": 2}},
    ]
    assert os.listdir(project.path) == ["shakedown.yaml"]


def test_plan_shows_needs_on_a_terminal(project):
    project.suite(TWO_TESTS)
    reader, writer = pty.openpty()
    project.call("plan", "--job", "train[hosts=2,model=small]", stdout=writer, env={"NO_COLOR": "1", "TERM": "xterm"})
    with open(reader) as screen, open(writer):
        assert [screen.readline(), screen.readline()] == [
            "init  (needed)\n",
            "train[model=small,hosts=2]  after init\n",
        ]


@pytest.mark.parametrize("path", ["sub", "sub/shakedown.yaml"])
def test_plan_takes_a_file_or_a_folder(project, path):
    project.write("sub/shakedown.yaml", "include: [more.yaml]")
    project.write("sub/more.yaml", "tests: {t: {run: x}}")
    assert project.call("plan", path).stdout == "t\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-k", "nothing"], "selects no job"),
        (["-k", "train and"], "at column 10, expected a word"),
        (["--job", "ini"], "did you mean init?"),
        (["--var", "steps"], "NAME=VALUE"),
        (["--var", "step=1"], 'did you mean "steps"?'),
        (["--var", "steps=a=b"], 'shakedown.yaml:4:76: "steps" must be a whole number, but it is "a=b"'),
        (["other.yaml"], "shakedown init"),
    ],
)
def test_wrong_usage_exits_2(project, arguments, message):
    project.suite(TWO_TESTS)
    result = project.call("plan", *arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_warnings_go_to_standard_error(project):
    project.suite("tests: {t: {run: x, quarantine: {reason: r, until: 2001-01-01}}}")
    result = project.call("plan", "--json")
    assert result.stderr.startswith("warning: shakedown.yaml:2:52: the quarantine")
    assert len(json.loads(result.stdout)["jobs"]) == 1


def test_a_wrong_signature_is_refused_with_its_place(project):
    project.suite("""
        tests: {t: {run: x}}
        signatures:
          - {id: mine, cause: netwrok, text: link down, hint: Check the link.}
    """)
    assert re.match(r"shakedown.yaml:4:23: .*network", project.call("plan", status=2).stderr)


def test_a_wrong_format_is_refused_with_its_place(project):
    project.suite("tests: {t: {run: x}}\nformats: [{nonsense: 1}]")
    assert project.call("plan", status=2).stderr.startswith("shakedown.yaml:3:")


def test_names_stay_text_on_a_terminal(project):
    project.suite(r'tests: {t: {run: x, matrix: {a: ["\e[2Jx"]}}}')
    assert project.call("plan").stdout == 't[a="\\u001b[2Jx"]\n'


def test_a_huge_file_is_refused_unread(project):
    os.truncate(project.suite(""), 1 << 36)
    assert "larger than the limit" in project.call("plan", status=2).stderr


def test_plans_100000_jobs(project):
    axes = {name: list(range(10)) for name in "abcde"}
    project.suite("tests: " + json.dumps({"t": {"matrix": axes, "run": "x ${{ matrix.a }}"}}))
    assert len(set(project.call("plan").stdout.splitlines())) == 100_000


def test_init_writes_a_suite_whose_comments_work_too(project):
    assert "shakedown run" in project.call("init").stdout
    assert project.call("plan").stdout == "hello[hosts=1]\nhello[hosts=2]\n"
    starter = (project.path / "shakedown.yaml").read_text()
    grown = re.sub(r"(?m)^#(?! \S)", "", starter)
    project.write("shakedown.yaml", grown)
    assert "distributed-init[stack=nightly]" in project.call("plan").stdout
    assert schema_errors(starter) == schema_errors(grown) == []


def test_init_never_overwrites(project):
    file = project.write("shakedown.yaml", "mine")
    assert "already exists" in project.call("init", status=2).stderr
    assert file.read_text() == "mine"
    (project.path / "link.yaml").symlink_to("elsewhere")
    project.call("init", "link.yaml", status=2)
    assert not (project.path / "elsewhere").exists()
    assert project.json("init", "a/b")["suite"] == str(project.path / "a/b/shakedown.yaml")


def test_schema_is_printed_and_well_formed(project):
    assert json.loads(project.call("schema").stdout) == SCHEMA
    jsonschema.Draft202012Validator.check_schema(SCHEMA)


def parser_choices(project, suite):
    """What the parser lists when `?` is a word like no other."""
    project.write("shakedown.yaml", suite.replace("?", "q" * 30))
    return set(project.call("plan", status=2).stderr.strip().partition("the choices are: ")[2].split(", "))


def parser_keys(project, part):
    if part == "target":
        backends = parser_choices(project, "targets: {t: {backend: ?}}")
        assert backends == set(SCHEMA["$defs"]["target"]["properties"]["backend"]["anyOf"][0]["enum"])
        return set().union(*(parser_choices(project, f"targets: {{t: {{backend: {b}, ?: 1}}}}") for b in backends))
    return parser_choices(project, MAPS[part])


MAPS = {
    "suite": "?: 1",
    "github": "github: {?: 1}",
    "stack": "stacks: {s: {?: 1}}",
    "fixture": "fixtures: {f: {?: 1}}",
    "test": "tests: {t: {?: 1}}",
    "override": "tests: {t: {overrides: [{?: 1}]}}",
    "metric": "tests: {t: {metrics: {m: {?: 1}}}}",
    "expectation": "tests: {t: {expect: {m: {?: 1}}}}",
    "quarantine": "tests: {t: {quarantine: {?: 1}}}",
    "resources": "tests: {t: {resources: {?: 1}}}",
    "collect": "tests: {t: {collect: {?: 1}}}",
}


@pytest.mark.parametrize("part", [*MAPS, "target"])
def test_schema_and_docs_have_the_parsers_keys(project, part):
    keys = parser_keys(project, part)
    assert keys == set((SCHEMA if part == "suite" else SCHEMA["$defs"][part])["properties"])
    docs = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert [key for key in keys if not re.search(f"`{key}[`:]", docs)] == []


@pytest.mark.parametrize(
    ("keys", "valid"),
    [
        ("hosts: 2, timeout: 1h30m, tags: a, env: {A: no, B: null}, expect: {x: {max: 1e-3}}", True),
        ("matrix: {a: [1]}, steps: '${{ matrix.a }}', overrides: [{when: {a: [1]}, steps: null}]", True),
        ("launcher: mpi, resources: {cpu: 500m, memory: 1Gi}, quarantine: {reason: r, until: 2999-01-01}", True),
        ("hosts: 0", False),
        ("steps: many", False),
        ("timeout: 30", False),
        ("launcher: srun", False),
        ("env: {A-B: 1}", False),
        ("expect: {x: {}}", False),
        ("metrics: {x: {better: up}}", False),
        ("matrix: {a: []}", False),
        ("overrides: [{steps: 1}]", False),
    ],
)
def test_schema_and_parser_agree_on_values(project, keys, valid):
    text = project.suite(f"tests: {{t: {{run: x, {keys}}}}}").read_text()
    project.call("plan", status=0 if valid else 2)
    assert (schema_errors(text) == []) == valid


@pytest.mark.parametrize("text", re.findall(r"(?s)```yaml\n(.*?)```", REFERENCE), ids=lambda _: "example")
def test_the_references_examples_load(project, text):
    project.write("shakedown.yaml", text)
    assert "warning" not in project.call("plan").stderr
    assert schema_errors(text) == []


@pytest.mark.parametrize("file", sorted(ROOT.glob("examples/*/shakedown.yaml")), ids=lambda file: file.parent.name)
def test_the_example_suites_fit_the_schema(file):
    assert schema_errors(file.read_text()) == []
