"""A store with a week of real nightly runs in which things break, for the tests of the dashboard and its API."""

import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import jsonschema
import yaml
from support import ROOT, STEADY_START, Project

NIGHTS = 7
MARKUP = "</pre><script>document.title='ran'</script><img src=x onerror=alert(1)>"
ODD_NAME = "odd[model=<b>é&#?/</b>]"
SLOW = "train[stack=nightly,target=east]"
OPENAPI = yaml.load((ROOT / "data/openapi.yaml").read_text(), yaml.CSafeLoader)

SUITE = r"""
    vars: {night: "1", protocol: {default: RDMA, history: true}}
    stacks:
      stable: {env: {FLAVOUR: stable}}
      nightly: {env: {FLAVOUR: nightly, NCCL_PROTOCOL: "${{ vars.protocol }}"}}
    targets:
      east: {backend: local}
      west: {backend: local}
    tests:
      train:
        matrix: {stack: [stable, nightly], target: [east, west]}
        owner: perf-team
        tags: [training]
        steps: 5
        metrics: STEADY_START
        run: |
          seconds=0.5; [ "$NCCL_PROTOCOL-${{ matrix.target }}" != TCP-east ] || seconds=0.75
          sed "s/SCALE/$seconds/" step.hlo >"$SHAKEDOWN_OUTPUT/module_0001.jit_step.cpu_after_optimizations.txt"
          for i in 0 1 2 3 4; do echo "completed step: $i, seconds: $seconds, loss: $((9 - i))"; done
      broken:
        hosts: 2
        owner: model-team
        retries: 0
        run: |
          case $(cat night)-$SHAKEDOWN_HOST in
            [56]-1) seq 100000; echo 'Traceback (most recent call last):'; echo '  File "a.py", line 1, in <module>'
                    cat error.txt; seq 100000; exit 1;;
            7-1) echo 'fan 2 is slow'
                 echo 'RuntimeError: CUDA error: uncorrectable ECC error encountered'; exit 1;;
          esac
          echo healthy host
      unlucky:
        target: west
        retries: 1
        run: |
          [ $(cat night) != 7 ] || { echo 'RuntimeError: CUDA error: uncorrectable ECC error encountered'; exit 1; }
      odd:
        matrix: {model: ["<b>é&#?/</b>"]}
        metrics: STEADY_START
        run: |
          cp junit.xml error.txt "$SHAKEDOWN_OUTPUT"
          cp error.txt "$SHAKEDOWN_OUTPUT/page.html"
          echo 'completed step: 0, seconds: 0.5, loss: 1'
    """
HLO = """HloModule jit_step
ENTRY main {
  x = f32[] parameter(0)
  scale = f32[] constant(SCALE)
  ROOT y = f32[] multiply(x, scale)
}
"""
JUNIT = """<testsuite><testcase classname="test_a" name="test_adds" time="0.1"/>
<testcase classname="test_a" name="test_&lt;b&gt;"><skipped message="needs a GPU"/></testcase></testsuite>"""


def run_nights(path):
    """`project.nights[N]` has night N's jobs by name, from 1. Training on nightly and east slows down on night 5."""
    project = Project(path)
    project.suite(SUITE.replace("STEADY_START", STEADY_START))
    project.write("error.txt", f"AssertionError: {MARKUP}\n")
    project.write("junit.xml", JUNIT)
    project.write("step.hlo", HLO)
    noise = random.Random(1)
    days = [date.today() - timedelta(days=ago) for ago in range(40, 10, -1)]
    project.write("past.csv", "date,step_time\n" + "".join(f"{day},{noise.gauss(0.5, 0.002):.4f}\n" for day in days))
    project.call("history", "import", "past.csv", "--job", SLOW)
    project.nights = {}
    for night in range(1, NIGHTS + 1):
        project.write("night", str(night))
        project.nights[night] = project.run("--var", f"protocol={'TCP' if night >= 5 else 'RDMA'}", status=None)
    spread_over_days(project)
    return project


def spread_over_days(project):
    """Moves each run back in time, a day for each run after it."""
    shift = "(SELECT 86400000 * ((SELECT max(id) FROM runs) - run) FROM jobs WHERE id = job)"
    with closing(sqlite3.connect(project.path / ".shakedown/store.db")) as database, database:
        database.executescript(f"""
            UPDATE history SET time = time - {shift} WHERE job IS NOT NULL;
            UPDATE attempts SET submitted = submitted - {shift}, started = started - {shift}, ended = ended - {shift};
            UPDATE runs SET started = started - 86400000 * ((SELECT max(id) FROM runs) - id),
                            ended = ended - 86400000 * ((SELECT max(id) FROM runs) - id);
            """)


def closed(schema):
    """The description lets later releases add keys. This release may send none that it does not describe."""
    if isinstance(schema, list):
        return [closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    shut = {"additionalProperties": False} if "properties" in schema else {}
    return shut | {key: closed(value) for key, value in schema.items()}


def described_path(path):
    given = path.partition("?")[0].split("/")
    for template in OPENAPI["paths"]:
        parts = template.split("/")
        if len(parts) == len(given) and all(a == b or a.startswith("{") for a, b in zip(parts, given, strict=True)):
            return template
    raise AssertionError(f"{path} is not described")


def check_reply(method, path, reply):
    """Holds a reply to the OpenAPI description, and returns the operation that it belongs to."""
    template = described_path(path)
    responses = OPENAPI["paths"][template][method.lower()]["responses"]
    response = responses.get(str(reply.status))
    if not response:
        assert reply.status >= 400, f"{method} {path} is not described as answering {reply.status}"
        response = OPENAPI["components"]["responses"]["Error"]
    media = response["content"][reply.headers.get_content_type()] if "content" in response else {}
    if "schema" in media:
        schema = closed(media["schema"]) | {"components": closed(OPENAPI["components"])}
        jsonschema.Draft202012Validator(schema).validate(reply.json)
    return method.lower(), template
