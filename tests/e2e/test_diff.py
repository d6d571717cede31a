"""`shakedown diff` on folders and files."""

import csv
import gzip
import json
import shutil

import pytest
import xplane
from support import ROOT

CASES = ROOT / "tests/cases/hlo"
STATUS = {"same": 0, "equivalent": 0, "different": 1, "unknown": 3}


def listed(folder):
    with (folder / "cases.tsv").open() as file:
        return [(folder / row["case"], row["verdict"]) for row in csv.DictReader(file, delimiter="\t")]


def diff(project, before, after, verdict, *options):
    result = project.json("diff", before, after, *options, status=STATUS[verdict])
    assert result["verdict"] == verdict
    return result


def copy_only(source, target, pattern):
    for file in source.rglob(pattern):
        (target / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target / file.relative_to(source))
    return target


def dump_of(case, side):
    return gzip.decompress(next((CASES / case / side / "host-0").glob("module_*")).read_bytes())


@pytest.mark.parametrize(("archive", "count"), [(None, 6), ("all.tar.xz", 31)], ids=["gzipped", "plain"])
def test_each_case_has_its_verdict_from_its_folders_and_from_its_profiles_alone(project, archive, count):
    folder = project.path / "unpacked" if archive else CASES
    if archive:
        shutil.unpack_archive(CASES / archive, folder)
    assert len(listed(folder)) == count
    for case, verdict in listed(folder):
        hlo = diff(project, case / "before", case / "after", verdict)["hlo"]
        assert hlo["hosts_agree"] == (case.name != "one-host-differs"), case.name
        assert hlo["differences"] or verdict != "different", case.name
        if any(case.rglob("*.xplane.pb*")):
            sides = [
                copy_only(case / side, project.path / case.name / side, "*.xplane.pb*") for side in ("before", "after")
            ]
            diff(project, *sides, verdict)


def test_names_the_constant_its_line_and_the_host_that_differs(project):
    case = CASES / "one-host-differs"
    result = diff(project, case / "before", case / "after", "different")
    [difference] = result["hlo"]["differences"]
    assert (difference["what"], difference["hosts"]) == ("constant", ["host-1"])
    assert (difference["before"]["value"], difference["after"]["value"]) == ("1e-06", "1e-05")
    assert (difference["after"]["file"], difference["after"]["line"]) == ("model.py", 44)
    assert result["hlo"]["odd_hosts"] == {"before": [], "after": ["host-1"]}
    assert not any(op["significant"] and op["delta"] > 0 for op in result["profile"]["ops"])
    assert result["loss"] is None


def test_text_and_proto_are_one_representation(project):
    host = CASES / "one-host-differs/before/host-0"
    diff(project, next(host.glob("module_*")), next(host.rglob("*.xplane.pb.gz")), "same")


def test_text_without_its_large_constants_is_unknown(project):
    sides = [
        copy_only(CASES / "large-constant" / side, project.path / side, "module_*") for side in ("before", "after")
    ]
    assert "large constants" in diff(project, *sides, "unknown")["hlo"]["reason"]


def test_a_cut_off_file_is_named_with_its_offset(project):
    whole = dump_of("linen-to-nnx", "before")
    project.write("a/module_0001.jit_step.cpu_after_optimizations.txt", whole)
    project.write("b/module_0002.jit_step.cpu_after_optimizations.txt", whole[:50_000])
    assert (
        "b/module_0002.jit_step.cpu_after_optimizations.txt: offset 50000"
        in diff(project, "a", "b", "unknown")["reason"]
    )
    project.write("c/host.xplane.pb", xplane.profile("cpu", [("add", "add", 5)])[:-40])
    assert "c/host.xplane.pb: offset 0: cut off" in project.call("diff", "a", "c", status=3).stdout


def module(name, opcode, length=20, parameter="f32[4]"):
    body = "".join(f"  v{i + 1} = {parameter} {opcode}(v{i})\n" for i in range(length))
    return f"HloModule {name}\nENTRY main {{\n  v0 = {parameter} parameter(0)\n{body}}}\n"


def write_modules(project, folder, *modules):
    for number, text in enumerate(modules):
        stem = f"{folder}/module_{number + len(folder):04}.{text.split()[1]}"
        project.write(f"{stem}.sm_9.0_gpu_after_optimizations.txt", text)
        project.write(f"{stem}.sm_9.0_gpu_after_optimizations-buffer-assignment.txt", "allocation 0")
        project.write(f"{stem}.before_optimizations.txt", module("other", "abs"))


def test_pairs_modules_and_hosts_whose_names_differ(project):
    train, evaluate = module("jit_train", "sine", 200), module("jit_eval", "cosine")
    for host in ("worker-0", "worker-1"):
        write_modules(project, f"a/{host}", train, evaluate, module("jit_init", "not", parameter="u32[2]"))
    for host in ("node7", "node12"):
        write_modules(
            project, f"b/{host}", module("jit_add", "abs", 1), evaluate, train.replace("jit_train", "jit_nnx")
        )
    hlo = diff(project, "a", "b", "same")["hlo"]
    assert {(m["before"]["name"], m["after"]["name"]) for m in hlo["modules"]} == {
        ("jit_train", "jit_nnx"),
        ("jit_eval", "jit_eval"),
    }
    assert hlo["helpers_left_out"] == {"before": ["jit_init"], "after": ["jit_add"]}

    write_modules(project, "c/host-0", train, module("jit_eval", "tanh"))
    assert diff(project, "a", "c", "different")["hlo"]["differences"][0]["module"] == "jit_eval"
    assert "HLO from 1 host, not 2" in diff(project, "a", "c", "unknown", "--module", "jit_tr*")["reason"]
    diff(project, "a/worker-0", "c", "same", "--module", "jit_tr*")
    write_modules(project, "d/host-0", train)
    assert diff(project, "a", "d", "different")["hlo"]["reason"] == "only before has the program jit_eval"


def test_a_host_without_its_dump_is_not_taken_for_the_same(project):
    for folder in ("a/host-0", "a/host-1", "b/host-0"):
        write_modules(project, folder, module("jit_train", "sine"))
    project.write("b/host-1.log", "crashed\n")
    assert diff(project, "a", "b", "unknown")["reason"] == "host-1 of after left no HLO"


def log(losses, seconds=1.0):
    return "".join(
        f"completed step: {step}, seconds: {seconds}, TFLOP/s/device: {100 / seconds}, "
        f"Tokens/s/device: 5, total_weights: 8, loss: {loss}\n"
        for step, loss in enumerate(losses)
    )


def test_sides_with_nothing_in_common_say_what_each_held(project):
    write_modules(project, "a", module("jit_train", "sine"))
    project.write("b/train.log", log([3, 2]))
    reason = diff(project, "a", "b", "unknown")["reason"]
    assert "before holds HLO (jit_train); after holds metrics (loss" in reason
    assert "missing" in project.call("diff", "a", "missing", status=2).stderr


def test_loss_speed_and_packages_from_another_launchers_folders(project):
    for run in (1, 2, 3):
        project.write(f"a/run-{run}/train.log", log([4, 3, 2, 1], 1 + run / 100))
        project.write(f"b/run-{run}/train.log", log([4, 3, 2, 1], 2 + run / 100))
    project.write("a/run-1/pip-freeze.txt", "jax==0.7.2\nflax==0.12.0\n")
    project.write("b/run-1/pip-freeze.txt", "jax==0.10.2\nflax==0.12.0\n")
    result = diff(project, "a", "b", "different")
    assert (result["loss"]["verdict"], result["speed"]["step_time"]["finding"]) == ("same", "worse")
    assert result["changed"] == [{"kind": "package", "name": "jax", "before": "0.7.2", "after": "0.10.2"}]
    assert diff(project, "a/run-1", "b/run-1", "unknown")["speed"]["step_time"]["finding"] == "too few runs to say"

    project.write("parted.log", log([4, 3, 2.01, 1.2]))
    assert diff(project, "a/run-1/train.log", "parted.log", "different")["loss"]["first_step"] == 2
    diff(project, "a/run-1/train.log", "parted.log", "equivalent", "--tolerance", "0.2")
    project.call("diff", "a", "b", "--tolerance", "-1", status=2)


def test_only_a_jobs_last_attempt_counts(project):
    write_modules(project, "a/attempt-1/host-0", module("jit_train", "cosine"))
    for folder in ("a/attempt-2/host-0", "b/shared/dumps"):
        write_modules(project, folder, module("jit_train", "sine"))
    project.write("b/attempt-1/host-0.log", "")
    diff(project, "a", "b", "same")


STEP = (
    "HloModule jit_step\nENTRY e {{\n x = f32[4] parameter(0)\n {} = f32[4] sine(x)\n"
    " {} = f32[4] cosine(x)\n psum = f32[4] all-reduce(x)\n c = f32[4] copy(x)\n}}\n"
)


@pytest.mark.parametrize("device", ["cpu", "gpu", "tpu"])
def test_profile_follows_the_graph_ranks_what_grew_and_names_the_straggler(project, device):
    for host in range(3):
        for side, (sine, cosine) in (("a", ("op.1", "op.2")), ("b", ("op.2", "op.1"))):
            slow = 1 if side == "a" else 30 if host == 2 else 3
            ops = [(sine, "sine", 100 * slow), (cosine, "cosine", 400), ("psum", "all-reduce", 50), ("c", "copy", 20)]
            project.write(f"{side}/plugins/profile/2026_01_01/w-{host}.xplane.pb", xplane.profile(device, ops))
            project.write(
                f"{side}/dumps/host-{host}/module_0001.jit_step.after_optimizations.txt", STEP.format(sine, cosine)
            )
    profile = diff(project, "a", "b", "same")["profile"]
    first, *others = profile["ops"]
    assert first["names"] == {"before": "op.1", "after": "op.2"}
    assert (first["before"], first["after"]) == pytest.approx((100e-6, 1200e-6), rel=1e-3)
    assert first["significant"]
    assert [op["significant"] for op in others] == [False] * 3
    categories = {name: time["before"] * 1e6 for name, time in profile["hosts"][0]["categories"].items()}
    assert categories == pytest.approx({"compute": 500, "collectives": 50, "copies": 20, "idle": 50 / 6}, rel=1e-3)
    assert [(one["side"], one["host"]) for one in profile["stragglers"]] == [("after", "host-2")]


def test_reports_show_both_instructions_and_keep_text_as_text(project):
    for side, opcode, loss in (("a", "sine", 2), ("b", "cosine", 2.5)):
        scope = 'metadata={op_name="<script>@all|x" source_file="m.py" source_line=3}'
        project.write(f"{side}/step.hlo", module("jit_train", opcode, 1).replace("(v0)", f"(v0), {scope}"))
        project.write(f"{side}/train.log", log([3, loss]))
    text = project.call("diff", "a", "b", "--html", "d.html", "--markdown", "d.md", status=1).stdout
    assert "opcode: sine → cosine" in text
    assert "the curves part at step 1" in text
    page = (project.path / "d.html").read_text()
    assert "<mark>sine</mark>" in page
    assert "<mark>cosine</mark>" in page
    assert "<svg" in page
    assert "<script>" not in page
    assert (
        "```diff\n- v1 = f32[4] sine(v0)\n+ v1 = f32[4] cosine(v0)\n  at m.py:3" in (project.path / "d.md").read_text()
    )
    assert json.loads(project.call("diff", "a", "b", "--json", status=1).stdout)["resume"] is None


def test_a_curve_that_lacks_its_start_or_hides_a_nan_is_not_the_same(project):
    lines = log([5, 4, 3, 2, 1]).splitlines(keepends=True)
    project.write("whole.log", "".join(lines))
    project.write("late.log", "".join(lines[3:]))
    project.write("restarted.log", log([5, 4, 3, "nan"]) + "".join(lines[2:]))
    assert "after at 3" in diff(project, "whole.log", "late.log", "unknown")["reason"]
    assert "restarted.log:4" in diff(project, "whole.log", "restarted.log", "unknown")["reason"]


def write_host_logs(project, folder, *curves):
    for host, curve in enumerate(curves):
        project.write(f"{folder}/host-{host}.log", log(curve))


def test_the_loss_of_every_host_counts(project):
    write_host_logs(project, "a", [5, 4, 3], [4.5, 3.5, 2.5])
    write_host_logs(project, "parted", [5, 4, 3], [4.5, 3.4, 2.4])
    write_host_logs(project, "close", [5, 4, 3], [4.5, 3.50001, 2.5])
    write_host_logs(project, "exchanged", [4.5, 3.5, 2.5], [5, 4, 3])
    write_host_logs(project, "cut", [5, 4, 3], [4.5])
    loss = diff(project, "a", "parted", "different")["loss"]
    assert (loss["first_step"], loss["reason"]) == (1, "the curves part at step 1 on host 1: 3.5 before, 3.4 after")
    diff(project, "a", "close", "equivalent")
    diff(project, "a", "exchanged", "different")
    diff(project, "a", "cut", "different")

    write_host_logs(project, "global", [5, 4, 3], [5, 4, 3])
    write_host_logs(project, "wider", *[[5, 4, 3]] * 4)
    write_host_logs(project, "stopped", [5, 4, 3], [5])
    diff(project, "global", "wider", "same")
    assert "host 1 of after stops at step 0" in diff(project, "global", "stopped", "unknown")["reason"]


def test_the_loss_of_every_rank_in_one_log_counts(project):
    for name, second in (("a.log", [4.5, 3.5]), ("b.log", [4.5, 3.4])):
        lines = zip(log([5, 4]).splitlines(), log(second).splitlines(), strict=True)
        project.write(name, "".join(f"[rank0]: {first}\n[rank1]: {other}\n" for first, other in lines))
    assert diff(project, "a.log", "b.log", "different")["loss"]["first_step"] == 1


def test_the_loss_of_every_host_of_a_job_counts_and_so_does_every_run(project):
    write_host_logs(project, "a", [5, 4, 3], [4.5, 3.5, 2.5])
    write_host_logs(project, "b", [5, 4, 3], [4.5, 3.5, 2.4])
    project.suite("""
        tests:
          t:
            matrix: {logs: [a, b, missing]}
            hosts: 2
            run: cat ${{ matrix.logs }}/host-$SHAKEDOWN_HOST.log
    """)
    project.run(status=1)
    assert diff(project, 1, 2, "different")["loss"]["first_step"] == 2
    assert "shakedown logs 3" in diff(project, 1, "1,3", "unknown")["reason"]


def test_files_whose_names_start_alike_are_programs_of_their_own(project):
    for side, opcode in (("a", "sine"), ("b", "cosine")):
        project.write(f"{side}/step.backward.hlo", module("backward", opcode))
        project.write(f"{side}/step.forward.hlo", module("forward", "tanh"))
    assert diff(project, "a", "b", "different")["hlo"]["differences"][0]["module"] == "backward"


def test_gc_does_not_turn_a_difference_into_sameness(project):
    project.write("train.log", log([3, 2]))
    for opcode in ("sine", "cosine"):
        project.write(opcode, f"HloModule step\nENTRY e {{\n x = f32[4] parameter(0)\n y = f32[4] {opcode}(x)\n}}\n")
    project.suite("""
        tests:
          t:
            matrix: {op: [sine, cosine]}
            run: cat train.log; cp ${{ matrix.op }} "$SHAKEDOWN_SHARED/module_0001.step.cpu_after_optimizations.txt"
    """)
    project.run()
    diff(project, 1, 2, "different")
    for age in ("--shared-older-than", "--older-than"):
        project.call("gc", age, "0", "--keep", "0", env={"SHAKEDOWN_CACHE": str(project.path / "cache")})
        assert "gc" in diff(project, 1, 2, "unknown")["reason"]
