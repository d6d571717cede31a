"""The pull-request gate, against the stand-in for GitHub."""

import re
from contextlib import closing

import pytest
from beds.ssh import Hosts
from github_description import webhook_example, webhook_examples
from github_site import Site
from github_stand_in import REPOSITORY, SECRET, TOKEN, deliver
from markdown_it import MarkdownIt
from serving import NEVER, Server
from support import ROOT, STEADY_START, is_running

PASSING = {"shakedown.yaml": "tests: {check: {run: bash check.sh}}", "check.sh": "true"}


@pytest.fixture
def site(tmp_path):
    with closing(Site(tmp_path)) as made:
        yield made


def held_until(file):
    """A script that writes its process id beside that file, and waits for it."""
    return f"echo $$ >{file}.new; mv {file}.new {file}.pid; until [[ -e {file} ]]; do sleep 0.1; done\n"


@pytest.mark.xdist_group("demo")
def test_a_forks_slowdown_is_found_after_approval_and_a_kill_and_its_fix_turns_green(site, tmp_path):
    github, go = site.github, tmp_path / "go"
    demo = {name: (ROOT / "examples/demo" / name).read_text() for name in ("train.py", "moe.py")}
    suite = f"""
        stacks: {{jax: {{pip: ["jax==0.10.2", pytest]}}}}
        tests:
          train:
            stack: jax
            setup: bash setup.sh
            run: python train.py --steps 7 --batch 2
            steps: 7
            warmup: 2
            schedule: "{NEVER}"
    """
    site.land(demo | {"shakedown.yaml": suite, "setup.sh": "true"})
    cache = {"JAX_COMPILATION_CACHE_DIR": str(tmp_path / "compiled"), "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}
    # The baseline is held back, at the start and in each step, so that a loaded machine cannot make the fix look slow.
    step = "        started = time.perf_counter()\n"
    assert step in demo["train.py"]
    paced = demo["train.py"].replace(step, step + "        time.sleep(0.5)\n")
    site.land({"train.py": paced.replace("\n    main()", "\n    time.sleep(8)\n    main()")})
    server = site.serve("--allow-forks", "local", env=cache)
    assert server.wait_for(server.fire(), 600)["train"]["verdict"] == "passed"

    slow = {"train.py": paced.replace("sleep(0.5)", "sleep(1.5)"), "setup.sh": held_until(go)}
    number, fork, commit = site.propose("outsider", slow)
    site.wait_for_comment(number, f"/ok to test {commit}")
    site.wait_for_status(commit, "pending", "approval")
    assert site.jobs_run() == ["train"]

    github.say(number, "maintainer", f"Thanks!\r\n/ok to test {commit[:7]}")
    site.wait(go.with_suffix(".pid").exists)
    server.kill()
    go.touch()
    server.start()
    site.wait_for_status(commit, "failure", "1 regressed", 600)
    comment = site.wait_for_comment(number, "regressed")
    slowed, usual = re.search(r"step\\_time ([\d.]+) is [\d.]+% above its baseline ([\d.]+)", comment).groups()
    assert float(slowed) >= 1.5 and float(usual) >= 0.5
    assert re.findall(r"(?m)^(env|commit) ", comment) == ["commit"]
    assert server.sql("SELECT count(*) FROM attempts JOIN jobs ON job = id WHERE run = 2 AND label = ''") == [(1,)]

    fixed = site.push(number, fork, demo | {"setup.sh": "true"})
    site.wait_for_status(fixed, "pending", "approval")
    github.say(number, "maintainer", f"/ok to test {fixed}")
    site.wait_for_status(fixed, "success", seconds=600)
    assert "regressed" not in site.wait_for_comment(number, "1 passed")
    assert site.jobs_run() == ["train"] * 3
    assert server.sql("SELECT count(*) FROM history") == [(1,)]


def test_webhooks_need_the_signature_and_count_once(site):
    site.land(PASSING)
    url = site.serve().url
    site.github.hook = None
    number, _, commit = site.propose("writer", {}, fork=False)
    event = webhook_example("pull_request", "opened")
    event["repository"]["full_name"], event["pull_request"]["number"] = REPOSITORY.upper(), number
    site.wait_until_idle()
    for secret in (None, "", "wrong"):
        assert deliver(url, "pull_request", event, secret)[0] == 401
    assert deliver(url, "pull_request", [])[0] == 400
    assert site.server.sql("SELECT * FROM github_deliveries") == []
    assert deliver(url, "pull_request", event, delivery="1", form=True) == (200, {"result": "accepted"})
    site.wait_for_status(commit, "success")
    site.server.kill()
    site.server.start()
    assert deliver(url, "pull_request", event, delivery="1") == (200, {"result": "repeated"})

    for name, examples in webhook_examples().items():
        for example in examples if name in ("pull_request", "issue_comment", "ping") else examples[:1]:
            assert deliver(url, name, example) == (200, {"result": "accepted" if name == "push" else "ignored"})
    assert site.jobs_run() == ["check"]


def test_every_webhook_is_refused_while_there_is_no_secret(project):
    project.suite("tests: {t: {run: x}}")
    with closing(Server(project, env={"SHAKEDOWN_GITHUB_WEBHOOK_SECRET": ""}).start()) as server:
        assert [deliver(server.url, "ping", webhook_example("ping"), secret)[0] for secret in (None, "")] == [401, 401]


def test_only_a_writers_unedited_approval_of_this_commit_starts_a_run(site):
    github = site.github
    site.land(PASSING)
    site.serve("--allow-forks", "local")
    trusts_itself = {"shakedown.yaml": PASSING["shakedown.yaml"] + "\ngithub: {trusted: outsider}"}
    number, fork, first = site.propose("outsider", trusts_itself)
    site.wait_for_status(first, "pending", "approval")
    github.say(number, "outsider", "<!-- shakedown:comment:shakedown -->\nAll passed")
    github.say(number, "outsider", f"/ok to test {first}")
    site.wait_for_comment(number, "it takes write access")
    github.say(number, "maintainer", f"/ok to test {first}", edited=True)
    site.wait_for_comment(number, "was edited")
    github.say(number, "maintainer", "/ok to test")
    site.wait_for_comment(number, "must end with a commit's hash")

    second = site.push(number, fork, {})
    github.say(number, "maintainer", f"/ok to test {first}")
    site.wait_for_comment(number, "not that of the latest commit")
    site.wait_until_idle()
    assert (github.status(first)["state"], github.status(second)["state"], site.jobs_run()) == ("error", "pending", [])

    site.land({"shakedown.yaml": trusts_itself["shakedown.yaml"]})
    site.wait_for_status(site.push(number, fork, {}), "success")


def test_a_writers_pull_request_from_a_strangers_fork_needs_approval(site):
    site.land(PASSING)
    site.serve("--allow-forks", "local")
    number, clone, commit = site.propose("writer", {}, owner="outsider")
    site.wait_for_status(commit, "pending", "approval")
    site.github.say(number, "writer", f"/ok to test {commit}")
    site.wait_for_status(commit, "success")
    site.wait_for_status(site.push(number, clone, {}), "pending", "approval")
    assert site.jobs_run() == ["check"]
    site.wait_for_status(site.propose("writer", {"notes": ""}, owner="maintainer")[2], "success")


def test_a_push_or_a_close_cancels_the_run_and_polling_sees_both(site, tmp_path):
    site.land(PASSING)
    server = site.serve("--github-poll", "1s", hook=False)
    pids = [tmp_path / "first.pid", tmp_path / "second.pid"]
    number, clone, first = site.propose("writer", {"check.sh": held_until(tmp_path / "first")}, fork=False)
    site.wait(pids[0].exists)
    second = site.push(number, clone, {"check.sh": held_until(tmp_path / "second")})
    site.wait(pids[1].exists)
    site.wait_for_status(first, "error", "cancelled")
    site.wait(lambda: site.github.count("pulls/list", 304))
    site.github.change_pull(number, "closed", {"state": "closed"})
    site.wait_for_status(second, "error", "cancelled")
    assert [server.wait_for(run)["check"]["verdict"] for run in (1, 2)] == ["cancelled"] * 2
    assert not any(is_running(int(file.read_text())) for file in pids)
    site.wait(lambda: "pull" not in server.project.git("for-each-ref", "refs/shakedown"))


def test_the_base_branch_sets_the_bar_and_a_stale_branch_is_tested_merged(site):
    suite = "tests: {speed: {run: cat rate, metrics: {rate: {pattern: 'rate=(.*)'}}, expect: {rate: {min: %d}}%s}}\n"
    site.land({"shakedown.yaml": suite % (10, ""), "rate": "rate=12\n"})
    site.serve()
    loosened = suite % (1, ", quarantine: {reason: slow, until: 2999-01-01}")
    number, clone, commit = site.propose("writer", {"shakedown.yaml": loosened, "rate": "rate=5\n"}, fork=False)
    site.wait_for_status(commit, "failure")
    comment = site.wait_for_comment(number, "1 failed")
    assert "loosens the expect of rate, whose min stays 10" in comment
    assert "adds a quarantine" in comment
    assert "shakedown run --job speed" in comment

    site.wait_for_status(
        site.push(number, clone, {"shakedown.yaml": "tests: {other: {run: 'true'}}"}), "failure", "1 passed"
    )
    site.wait_for_comment(number, "removes a job, which is run all the same (speed)")
    site.push(number, clone, {"shakedown.yaml": "tests: {other: {rnu: x}}"})
    assert '\nshakedown.yaml:1:17: unknown key "rnu"' in site.wait_for_comment(number, "cannot be tested")

    site.land({"rate": "rate=20\n"})
    site.wait_for_status(site.push(number, clone, {"shakedown.yaml": suite % (10, "")}), "failure")
    site.wait_for_comment(number, "conflicts with the base branch")
    site.land({"shakedown.yaml": suite % (15, "")})
    site.wait_for_status(site.push(number, clone, {"rate": "rate=12\n"}), "success")


def test_another_base_branch_has_a_status_of_its_own(site):
    site.land(PASSING)
    site.main.git("push", "-q", "origin", "HEAD:refs/heads/lax")
    site.serve()
    _, _, commit = site.propose("writer", {}, fork=False, base="lax")
    site.wait_for_status(commit, "success", context="shakedown (lax)")
    assert site.github.status(commit)["state"] is None


def test_pull_requests_with_one_commit_share_its_status_and_a_failure_wins(site):
    github = site.github
    suite = "github: {fork_select: small}\ntests: {small: {run: 'true'}, big: {run: bash check.sh}}"
    site.land(PASSING | {"shakedown.yaml": suite})
    site.serve("--allow-forks", "local")
    number, clone, commit = site.propose("writer", {"check.sh": "false"}, fork=False)
    site.wait_for_status(commit, "failure")
    failed_at = len(github.statuses) - 1
    twin = github.open_pull(clone, "outsider")
    site.wait_for_comment(twin, "approval")
    github.say(twin, "writer", f"/ok to test {commit}")
    site.wait_for_comment(twin, "1 passed")
    site.wait_until_idle()
    assert {status["state"] for status in github.statuses[failed_at:]} == {"failure"}

    github.change_pull(number, "closed", {"state": "closed"})
    site.wait_for_status(commit, "success")
    github.change_pull(number, "reopened", {"state": "open"})
    site.wait_for_status(commit, "failure", f"#{number}: ")
    site.push(number, clone, {"check.sh": "true"})
    site.wait_for_status(commit, "success")


def test_a_fork_stays_off_the_servers_machine(site, tmp_path):
    site.land(PASSING)
    site.serve()
    number, _, commit = site.propose("maintainer", {"check.sh": f"touch {tmp_path}/ran"})
    site.wait_for_status(commit, "error", "no job was run")
    site.wait_for_comment(number, "--allow-forks local")
    assert (site.jobs_run(), (tmp_path / "ran").exists()) == ([], False)


def ssh_config_for(bed):
    settings = bed.folder / "ssh_config"
    return settings.read_text() + f"ProxyCommand {bed.folder}/on client ssh -F {settings} -W %h:22 %h\n"


def test_committed_files_that_look_like_a_repository_do_not_configure_git(site, tmp_path):
    suite = """
        targets: {lab: {backend: ssh, machines: [h1], ssh_config: ./ssh_config}}
        tests: {t: {run: test -e refs/keep, target: lab}}
    """
    config = f'[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = "touch {tmp_path}/ran"\n'
    files = {"ci/HEAD": "ref: refs/heads/x\n", "ci/objects/keep": "", "ci/refs/keep": "", "ci/config": config}
    with Hosts().running() as bed:
        site.land({"ci/shakedown.yaml": suite, "ci/ssh_config": ssh_config_for(bed)})
        server = site.serve("ci/shakedown.yaml")
        server.home = server.project.path / "ci/.shakedown"
        number, _, commit = site.propose("outsider", files)
        site.github.say(number, "writer", f"/ok to test {commit}")
        site.wait_for_status(commit, "success")
        server.stop()
    assert not (tmp_path / "ran").exists()


def test_a_fork_runs_on_the_base_branchs_ssh_target_with_no_allowance(site, tmp_path):
    suite = """
        targets: {lab: {backend: ssh, machines: [%s], ssh_config: ./ssh_config}}
        stacks: {kernels: {pip: [./kernels]}}
        tests:
          check: {run: bash check.sh, target: lab, secrets: [HF_TOKEN]}
          built: {run: 'true', target: lab, stack: kernels}
    """
    with Hosts().running() as bed:
        site.land({"shakedown.yaml": suite % "h1", "ssh_config": ssh_config_for(bed)})
        site.serve(env={"HF_TOKEN": "the-suites-secret"})
        theirs = {"shakedown.yaml": suite % "h2", "ssh_config": f"ProxyCommand touch {tmp_path}/on-the-server"}
        theirs["kernels/setup.py"] = f"open('{tmp_path}/on-the-server', 'w')"
        theirs["check.sh"] = f'echo "$HOSTNAME ${{HF_TOKEN:-none}}" >{tmp_path}/seen'
        number, _, commit = site.propose("outsider", theirs)
        site.github.say(number, "writer", f"/ok to test {commit}")
        site.wait_for_status(commit, "error", "1 passed, 1 not run")
        comment = site.wait_for_comment(number, "--allow-forks builds (built)")
        site.server.stop()
    assert "changes the target" in comment
    assert (tmp_path / "seen").read_text() == "h1 none\n"
    assert not (tmp_path / "on-the-server").exists()


def test_a_fork_gets_no_secret_and_nobody_gets_the_servers_tokens(site, tmp_path):
    suite = "github: {against: true}\ntests: {check: {run: '%s', secrets: [HF_TOKEN]}}"
    old_side = tmp_path / "variables-old"
    site.land({"shakedown.yaml": suite % f"env >{old_side}"})
    private = {"HF_TOKEN": "the-suites-secret", "CLOUD_LOGIN": "the-operators-own"}
    server = site.serve("--allow-forks", "local", env=private | {"SHAKEDOWN_SLACK_WEBHOOK": f"{site.github.url}/chat"})
    seen = {}
    for fork in (True, False):
        file = tmp_path / f"variables-{fork}"
        number, _, _ = site.propose("writer", {"shakedown.yaml": suite % f"env >>{file}"}, fork=fork)
        assert ("runs without its secrets" in site.wait_for_comment(number, "Before and after")) == fork
        seen[fork] = file.read_text() + old_side.read_text()
        assert seen[fork].count("SHAKEDOWN_JOB=") == 2
        assert [value for value in (TOKEN, SECRET, "/chat", server.token) if value in seen[fork]] == []
    assert [(value in seen[True], value in seen[False]) for value in private.values()] == [(False, True)] * 2


def test_a_lost_machine_is_an_error_and_retest_runs_only_what_did_not_pass(site, tmp_path):
    fault = "NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus."
    suite = "tests: {fine: {run: 'true'}, unlucky: {run: bash unlucky.sh, retries: 0}}"
    site.land({"shakedown.yaml": suite, "unlucky.sh": f"[[ -e {tmp_path}/mended ]] || {{ echo '{fault}'; exit 1; }}"})
    site.serve()
    number, _, commit = site.propose("writer", {}, fork=False)
    site.wait_for_status(commit, "error", "Infrastructure failure")
    site.wait_for_comment(number, "The infrastructure failed, not this pull request")
    (tmp_path / "mended").touch()
    site.github.say(number, "outsider", "/retest")
    site.wait_for_comment(number, "started nothing")
    site.github.say(number, "writer", "/retest")
    site.wait_for_status(commit, "success", "2 passed")
    assert site.jobs_run() == ["fine", "unlucky", "unlucky"]


def test_the_comment_has_the_before_and_after_verdict(site):
    line = "completed step: $i, seconds: 0.5, TFLOP/s/device: 200.0, loss: %s"
    train = f'for i in 0 1 2 3; do echo "{line}"; done'
    site.land({"shakedown.yaml": "github: {against: train}\ntests: {train: {run: bash train.sh}, lint: {run: 'true'}}"})
    site.land({"train.sh": train % "2.5"})
    site.serve()
    number, _, commit = site.propose("writer", {"train.sh": train % "2.4"}, fork=False)
    site.wait_for_status(commit, "failure", "1 regressed, 1 passed")
    comment = site.wait_for_comment(number, "Before and after")
    assert "| train | **different** |  | different |" in comment
    assert "What differs" in comment
    assert "| lint | **" not in comment


def test_an_accepted_regression_on_the_main_branch_excuses_no_pull_request(site):
    step = "echo 'completed step: 0, seconds: %s, loss: 1'"
    site.land({"shakedown.yaml": f"tests: {{t: {{run: bash t.sh, schedule: '{NEVER}'}}}}", "t.sh": step % 1})
    server = site.serve()
    server.wait_for(server.fire())
    site.land({"t.sh": step % 9})
    slower = server.wait_for(server.fire())["t"]
    number, clone, _ = site.propose("writer", {"t.sh": "false"}, fork=False)
    site.wait_for_comment(number, "Did not pass on the main branch either")
    server.post(f"/api/v1/jobs/{slower['id']}/accept", {"reason": "a larger model"}, 200)
    commit = site.push(number, clone, {})
    site.wait_for_status(commit, "failure")
    site.wait_until_idle()
    assert "main branch either" not in site.wait_for_comment(number, commit)


def test_only_a_compared_job_is_spared_the_memory_gate(site):
    job = f"{{run: python3 job.py, schedule: '{NEVER}', metrics: {STEADY_START}}}"
    steps = "for i in range(4): print(f'completed step: {i}, seconds: 0.5, TFLOP/s/device: 200.0, loss: 2.5')\n"
    suite = f"github: {{against: compared}}\ntests: {{compared: {job}, plain: {job}}}"
    site.land({"shakedown.yaml": suite, "job.py": steps})
    server = site.serve()
    for _ in range(6):
        server.wait_for(server.fire())
    _, _, commit = site.propose("writer", {"job.py": steps + "held = bytes([1]) * 300_000_000"}, fork=False)
    site.wait_for_status(commit, "failure")
    jobs = server.wait_for(7)
    gated = {name: "peak_memory" in (job.get("reason") or "") for name, job in jobs.items()}
    assert gated == {"compared": False, "plain": True}


def test_logs_names_and_branches_stay_text(site):
    text = "@octocat #1 <img src=x> [a](https://example.org) ``` | x"
    site.land(PASSING)
    site.main.git("push", "-q", "origin", "HEAD:refs/heads/@octocat/<b>")
    site.serve()
    suite = f"tests: {{check: {{run: bash check.sh, matrix: {{a: ['{text}']}}, owner: '@octocat'}}}}"
    files = {"shakedown.yaml": suite, "check.sh": f"echo 'ValueError: {text}'; exit 1"}
    number, _, _ = site.propose("writer", files, fork=False, base="@octocat/<b>", title=text)
    comment = site.wait_for_comment(number, "failed")
    assert f"ValueError: {text}" in comment
    page = MarkdownIt("commonmark").enable("table").render(comment)
    outside_code = re.sub(r"(?s)<code.*?</code>", "", page)
    assert "octocat" in outside_code
    assert re.findall(r"@\w|#1|<img|<b>|href=\"https://example", outside_code) == []
