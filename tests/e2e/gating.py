"""A stand-in workload for the tests of the merge gate, whose program, loss and speed are each in a file."""

import textwrap

from support import STEADY_START

TRAIN = r"""
    dumps=$(sed -nE 's/.*--xla_dump_to="([^"]*)".*/\1/p' <<<"${XLA_FLAGS:-}")
    if [[ -n $dumps ]]; then
      printf 'HloModule jit_step\nENTRY e {\n x = f32[4] parameter(0)\n y = f32[4] %s(x)\n z = f32[4] %s(y)\n}\n' \
        $(cat model) >"$dumps/module_0001.jit_step.cpu_after_optimizations.txt"
    fi
    for step in 0 1 2 3; do echo "completed step: $step, seconds: $(cat seconds), loss: $(cat loss)"; done
"""
FILES = {"train.sh": TRAIN, "model": "sine cosine", "loss": "2.5", "seconds": "1.0"}


def suite_with(keys=""):
    test = f"run: bash train.sh\nmetrics: {STEADY_START}\n{textwrap.dedent(keys)}"
    return f"version: 1\ntests:\n  train:\n{textwrap.indent(test, '    ')}\n"


def commit(project, message="A change", **files):
    for name, text in files.items():
        project.write(name, text)
    project.git("add", "-A")
    project.git("commit", "-qm", message, "--allow-empty")


def start_repository(project, keys=""):
    project.git("init", "-q")
    commit(project, "The first model", **FILES, **{"shakedown.yaml": suite_with(keys)})
    return project
