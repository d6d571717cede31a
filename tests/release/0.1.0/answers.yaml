flags of shakedown:
  at least: [--help, --home=, --json, --version, -h, bisect, cancel, completions, diff, doctor, gc, history, init, logs, metrics,
    plan, report, run, schema, serve, stack, status, triage]
flags of bisect:
  at least: [--budget=, --fresh, --help, --home=, --json, --metric=, --try=, -h, -m=]
flags of cancel:
  at least: [--help, --home=, --job=, --json, -h]
flags of completions:
  at least: [--help, --home=, --json, -h, bash, fish, zsh]
flags of diff:
  at least: [--help, --home=, --html=, --json, --loss-pattern=, --markdown=, --module=, --tolerance=, --warmup=, -h]
flags of doctor:
  at least: [--help, --home=, --job=, --json, --target=, --var=, -h, -k=]
flags of gc:
  at least: [--dry-run, --help, --home=, --json, --keep=, --older-than=, --shared-older-than=, --stacks-older-than=, -h, -n]
flags of history:
  at least: [--help, -h, accept, changes, export, import, rename, show]
flags of history accept:
  at least: [--help, --home=, --json, --reason=, -h, -r=]
flags of history changes:
  at least: [--by=, --dates=day-first, --dates=month-first, --decimal=comma, --decimal=point, --help, --home=, --json, --metric=,
    -h, -m=]
flags of history export:
  at least: [--format=csv, --format=xlml, --help, --home=, --imported-names, --job=, --json, --output=, --since=, -h, -o=]
flags of history import:
  at least: [--dates=day-first, --dates=month-first, --decimal=comma, --decimal=point, --format=csv, --format=xlml, --help,
    --home=, --job=, --json, --metric=, -h, -m=]
flags of history rename:
  at least: [--help, --home=, --json, -h]
flags of history show:
  at least: [--by=, --dates=day-first, --dates=month-first, --decimal=comma, --decimal=point, --help, --home=, --json, --metric=,
    -h, -m=]
flags of init:
  at least: [--example=, --from-xpk=, --help, --home=, --json, -h]
flags of logs:
  at least: [--attempt=, --follow, --help, --home=, --host=, --json, --raw, -f, -h]
flags of metrics:
  at least: [--aggregate=, --csv, --formats=, --help, --home=, --json, --pattern=, --points, --warmup=, -h]
flags of plan:
  at least: [--help, --home=, --job=, --json, --manifest, --var=, -h, -k=]
flags of report:
  at least: [--format=html, --format=junit, --format=markdown, --format=summary, --help, --home=, --json, --packages, --site-runs=,
    --site=, -h]
flags of run:
  at least: [--against=, --bisect, --budget=, --comment, --comment-name=, --help, --home=, --job=, --jobs=, --json, --module=,
    --promote, --repeats=, --resume, --tolerance=, --var=, -h, -j=, -k=]
flags of schema:
  at least: [--help, --home=, --json, -h]
flags of serve:
  at least: [--allow-forks=, --allow-host=, --branch=, --catch-up=, --gc-keep=, --gc-older-than=, --gc-shared-older-than=,
    --github-name=, --github-poll=, --github=, --help, --home=, --jobs=, --json, --listen=, --no-follow, --no-gc, --poll=,
    --public, --request-timeout=, --token-file=, --url=, --var=, -h, -j=]
flags of stack:
  at least: [--help, -h, build, check, diff, show]
flags of stack build:
  at least: [--help, --home=, --json, --suite=, --update, --var=, -h]
flags of stack check:
  at least: [--all, --help, --home=, --json, --other-hosts, --root=, --rules=, --suite=, --var=, --waive=, -h, -k=]
flags of stack diff:
  at least: [--help, --home=, --json, --suite=, --var=, -h, -k=]
flags of stack show:
  at least: [--help, --home=, --json, --suite=, --var=, -h, -k=]
flags of status:
  at least: [--all, --help, --home=, --job=, --json, --packages, -h]
flags of triage:
  at least: [--each, --help, --home=, --json, --signatures=, -h]
suite keys:
  at least: [accelerator, accelerators, account, addresses, against, aggregate, as_of, at_step, backend, better, boot_image,
    branch, cache, capacity, channels, collect, commit, conda, confirm, constraint, constraints, container_options, container_runtime,
    containerfile, context, cpu, cron, disk_size, env, exclude, exclusive, expect, extends, extras, fallback_zones, folder,
    fork_select, fork_targets, formats, git, github, gpus, host, host_init, host_setup, hosts, image, imports, include, indexes,
    internal_ips, interrupt, issues, jobset, keep, kubeconfig, labels, launcher, link_timeout, machine_type, machines, matrix,
    max, memory, metrics, min, mounts, name, namespace, needs, network, network_tags, networks, node_selector, options, overrides,
    owner, owners, partition, patch, patches, pattern, pip, platform, pod_patch, pre, priority, processes, project, provisioning,
    pull_secrets, python, qos, quarantine, queue, queue_priority, queue_timeout, reason, ref, refresh, registry, repeats,
    requirements, reservation, resources, resume, retries, run, runtime_version, schedule, secrets, select, service_account,
    setup, shared, signatures, slices, srun_options, ssh_config, ssh_key, ssh_options, stack, stacks, stall, steps, subdirectory,
    subnetwork, tag, tags, target, targets, tests, timeout, timezone, trusted, until, url, user, vars, verify, version, volumes,
    waive, warmup, when, workdir, zone, zone_timeout]
status --all:
  exit: 0
  json:
    runs:
    - run: 1
      state: finished
      started: '2026-12-26T11:53:42Z'
      suite: '@FOLDER@/server/shakedown.yaml'
      commit: c1360b57d1b1901885c36dc77d43e90910489c73
      jobs: {failed: 1, infra: 1, passed: 1}
    - run: 2
      state: finished
      started: '2026-12-26T11:53:43Z'
      suite: '@FOLDER@/server/shakedown.yaml'
      commit: c1360b57d1b1901885c36dc77d43e90910489c73
      jobs: {regressed: 1}
    - run: 3
      state: finished
      started: '2026-12-26T11:53:43Z'
      suite: ''
      commit: ''
      jobs: {}
    - run: 4
      state: finished
      started: '2026-12-26T11:53:43Z'
      suite: '@FOLDER@/server/shakedown.yaml'
      commit: c1360b57d1b1901885c36dc77d43e90910489c73
      jobs: {regressed: 1}
    - run: 5
      state: finished
      started: '2026-12-26T11:53:44Z'
      suite: '@FOLDER@/server/shakedown.yaml'
      commit: c1360b57d1b1901885c36dc77d43e90910489c73
      jobs: {passed: 1}
    - run: 6
      state: finished
      started: '2026-12-26T11:53:47Z'
      suite: '@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml'
      commit: c1360b57d1b1901885c36dc77d43e90910489c73
      jobs: {failed: 1, passed: 1}
    - run: 7
      state: finished
      started: '2026-12-26T11:53:47Z'
      suite: '@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml'
      commit: c1360b57d1b1901885c36dc77d43e90910489c73
      jobs: {failed: 1}
    - run: 8
      state: finished
      started: '2026-12-26T11:53:48Z'
      suite: '@FOLDER@/server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/shakedown.yaml'
      commit: 64a6cb818891ac5b0049b43fc7115a09778c0555
      jobs: {passed: 1}
    - run: 9
      state: cut-off
      started: '2026-12-26T11:53:49Z'
      suite: '@FOLDER@/server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/shakedown.yaml'
      commit: c8ffaee6f097544a5d0e44311c9e63353bdef3cd
      jobs: {unfinished: 1}
    - run: 10
      state: finished
      started: '2026-12-26T11:53:50Z'
      suite: '@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml'
      commit: c1360b57d1b1901885c36dc77d43e90910489c73
      jobs: {failed: 1}
    - run: 11
      state: cut-off
      started: '2026-12-26T11:53:50Z'
      suite: '@FOLDER@/server/shakedown.yaml'
      commit: c1360b57d1b1901885c36dc77d43e90910489c73
      jobs: {unfinished: 1}
    - run: 12
      state: cut-off
      started: '2026-12-26T11:53:50Z'
      suite: '@FOLDER@/server/shakedown.yaml'
      commit: c1360b57d1b1901885c36dc77d43e90910489c73
      jobs: {passed: 1, unfinished: 3}
status 1:
  exit: 0
  json:
    run: 1
    state: finished
    started: '2026-12-26T11:53:42Z'
    jobs:
    - id: 1
      name: train
      test: train
      matrix: {}
      verdict: passed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/1/1'
      failure: null
      diff: null
      metrics:
        loss: {value: 98.0, count: 3, baseline: null}
        step_time: {value: 0.5, count: 3, baseline: 0.501}
        score: {value: 7.0, count: 1, baseline: null}
        time_to_first_step: {value: 0.031, count: 1, baseline: null}
        peak_memory: {value: 3424256.0, count: 1, baseline: null}
      changed: []
      run: 1
      quarantined: false
      reason: null
      owner: perf-team
      tags: [training]
      warnings: []
      history: ['too little history of loss, score, time_to_first_step, peak_memory to show a small change']
      queue_seconds: 0.088
      run_seconds: 0.034
      rerun: shakedown run --job train
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:42Z'
        ended: '2026-12-26T11:53:42Z'
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: bash train.sh
        env: {STEP_SECONDS: '0.5'}
        changed_during_job: []
      state: finished
    - id: 2
      name: unit
      test: unit
      matrix: {}
      verdict: failed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/1/2'
      failure:
        blame: workload
        cause: assertion
        host: 0
        rank: null
        hint: 1 test of the JUnit report did not pass.
        evidence:
        - {file: host-0/junit.xml, line: 2, text: 'a::divides: assert 1 == 2'}
      diff: null
      metrics:
        tests_passed: {value: 1.0, count: 1, baseline: null}
        tests_failed: {value: 1.0, count: 1, baseline: null}
        tests_skipped: {value: 0.0, count: 1, baseline: null}
        peak_memory: {value: 3096576.0, count: 1, baseline: null}
      changed: []
      run: 1
      quarantined: true
      reason: null
      owner: null
      tags: []
      warnings: []
      history: []
      queue_seconds: 0.087
      run_seconds: 0.007
      rerun: shakedown run --job unit
      test_cases:
      - {name: 'a::adds', outcome: passed, seconds: 0.1, message: null, newly_failing: false, flaky: false}
      - {name: 'a::divides', outcome: failed, seconds: 0.2, message: assert 1 == 2, newly_failing: false, flaky: false}
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:42Z'
        ended: '2026-12-26T11:53:42Z'
        machines: ['@HOST@']
        failure:
          blame: workload
          cause: assertion
          host: 0
          rank: null
          hint: 1 test of the JUnit report did not pass.
          evidence:
          - {file: host-0/junit.xml, line: 2, text: 'a::divides: assert 1 == 2'}
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: cp junit.xml "$SHAKEDOWN_OUTPUT"; exit 1
        env: {}
        changed_during_job: []
      state: finished
    - id: 3
      name: unlucky[hosts=2]
      test: unlucky
      matrix: {hosts: 2}
      verdict: infra
      attempts: 2
      folder: '@FOLDER@/server/.shakedown/runs/1/3'
      failure:
        blame: infra
        cause: device-fault
        host: 1
        rank: null
        hint: An accelerator failed. Run the job again on other machines, and have this one drained and checked.
        evidence:
        - {file: host-1.log, line: 1, text: 'RuntimeError: CUDA error: uncorrectable ECC error encountered'}
      diff: null
      metrics:
        peak_memory: {value: 3215360.0, count: 1, baseline: null}
      changed: []
      run: 1
      quarantined: false
      reason: null
      owner: null
      tags: []
      warnings: []
      history: []
      queue_seconds: 0.111
      run_seconds: 0.007
      rerun: shakedown run --job 'unlucky[hosts=2]'
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:42Z'
        ended: '2026-12-26T11:53:42Z'
        machines: ['@HOST@', '@HOST@']
        failure:
          blame: infra
          cause: device-fault
          host: 1
          rank: null
          hint: An accelerator failed. Run the job again on other machines, and have this one drained and checked.
          evidence:
          - {file: host-1.log, line: 1, text: 'RuntimeError: CUDA error: uncorrectable ECC error encountered'}
      - number: 2
        started: '2026-12-26T11:53:43Z'
        ended: '2026-12-26T11:53:43Z'
        machines: ['@HOST@', '@HOST@']
        failure:
          blame: infra
          cause: device-fault
          host: 1
          rank: null
          hint: An accelerator failed. Run the job again on other machines, and have this one drained and checked.
          evidence:
          - {file: host-1.log, line: 1, text: 'RuntimeError: CUDA error: uncorrectable ECC error encountered'}
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 2
        machines: ['@HOST@', '@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: '[ $SHAKEDOWN_HOST = 0 ] || { echo ''RuntimeError: CUDA error: uncorrectable ECC error encountered''; exit 1;
          }'
        env: {}
        changed_during_job: []
      state: finished
status 2:
  exit: 0
  json:
    run: 2
    state: finished
    started: '2026-12-26T11:53:43Z'
    jobs:
    - id: 4
      name: train
      test: train
      matrix: {}
      verdict: regressed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/2/4'
      failure: null
      diff: null
      metrics:
        loss: {value: 98.0, count: 3, baseline: 98.0}
        step_time: {value: 1.0, count: 3, baseline: 0.501}
        score: {value: 7.0, count: 1, baseline: 7.0}
        time_to_first_step: {value: 0.041, count: 1, baseline: 0.031}
        peak_memory: {value: 3993600.0, count: 1, baseline: 3424256.0}
      changed:
      - {kind: env, name: STEP_SECONDS, before: '0.5', after: '1'}
      run: 2
      quarantined: false
      reason: step_time 1 is 99.6% above its baseline 0.501 (tolerance 2.5%, from 7 runs); run again, it gave 1
      owner: perf-team
      tags: [training]
      warnings: []
      history: ['too little history of loss, score, time_to_first_step, peak_memory to show a small change', its last good
          run was job 1; `shakedown bisect 1 4` finds the cause]
      queue_seconds: 0.058
      run_seconds: 0.042
      rerun: shakedown run --job train --var seconds=1
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:43Z'
        ended: '2026-12-26T11:53:43Z'
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: bash train.sh
        env: {STEP_SECONDS: '1'}
        changed_during_job: []
      state: finished
status 3:
  exit: 0
  json:
    run: 3
    state: finished
    started: '2026-12-26T11:53:43Z'
    jobs:
    - id: 6
      name: train
      test: train
      matrix: {}
      verdict: passed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/3/6'
      failure: null
      diff: null
      metrics:
        loss: {value: 98.0, count: 3, baseline: null}
        step_time: {value: 1.0, count: 3, baseline: null}
        score: {value: 7.0, count: 1, baseline: null}
        time_to_first_step: {value: 0.017, count: 1, baseline: null}
        peak_memory: {value: 3739648.0, count: 1, baseline: null}
      changed: []
      run: 3
      quarantined: false
      reason: null
      owner: perf-team
      tags: [training]
      warnings: []
      history: []
      queue_seconds: 0.059
      run_seconds: 0.018
      rerun: shakedown run --job train --home .shakedown
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:43Z'
        ended: '2026-12-26T11:53:43Z'
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: null, dirty: false}
        setup: null
        run: bash train.sh
        env: {STEP_SECONDS: '1'}
        changed_during_job: []
      state: finished
    - id: 7
      name: train
      test: train
      matrix: {}
      verdict: passed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/3/7'
      failure: null
      diff: null
      metrics:
        loss: {value: 98.0, count: 3, baseline: null}
        step_time: {value: 0.5, count: 3, baseline: null}
        score: {value: 7.0, count: 1, baseline: null}
        time_to_first_step: {value: 0.027, count: 1, baseline: null}
        peak_memory: {value: 3440640.0, count: 1, baseline: null}
      changed: []
      run: 3
      quarantined: false
      reason: null
      owner: perf-team
      tags: [training]
      warnings: []
      history: []
      queue_seconds: 0.01
      run_seconds: 0.027
      rerun: shakedown run --job train --home .shakedown
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:43Z'
        ended: '2026-12-26T11:53:43Z'
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: null, dirty: false}
        setup: null
        run: bash train.sh
        env: {STEP_SECONDS: '0.5'}
        changed_during_job: []
      state: finished
status 4:
  exit: 0
  json:
    run: 4
    state: finished
    started: '2026-12-26T11:53:43Z'
    jobs:
    - id: 8
      name: train
      test: train
      matrix: {}
      verdict: regressed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/4/8'
      failure: null
      diff:
        verdict: different
        reason: null
        before: {name: HEAD~, holds: 'HLO (jit_step), metrics (loss, peak_memory, score, step_time, 1 more)'}
        after: {name: train, holds: 'HLO (jit_step), metrics (loss, peak_memory, score, step_time, 1 more)'}
        hlo:
          verdict: different
          reason: null
          hosts_agree: true
          odd_hosts:
            before: []
            after: []
          hosts: {before: 1, after: 1}
          differences:
          - what: opcode
            module: jit_step
            hosts: [host-0]
            places: 1
            before: {value: cosine, name: y, instruction: 'y = f32[4] cosine(x)', scope: jit(step)/wave, file: model.py, line: 3,
              function: null}
            after: {value: sine, name: y, instruction: 'y = f32[4] sine(x)', scope: jit(step)/wave, file: model.py, line: 3,
              function: null}
          modules:
          - verdict: different
            reason: null
            hosts: [host-0]
            before:
              name: jit_step
              file: '@FOLDER@/server/.shakedown/runs/4/9/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt'
              instructions: 2
              fusions: 0.0
              copies: 0.0
              flops: 4.0
              collectives: {}
            after:
              name: jit_step
              file: '@FOLDER@/server/.shakedown/runs/4/8/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt'
              instructions: 2
              fusions: 0.0
              copies: 0.0
              flops: 4.0
              collectives: {}
          helpers_left_out:
            before: []
            after: []
        loss: {verdict: same, first_step: null, reason: 'bit-identical as logged, over 3 steps', metric: loss, tolerance: 0.0001,
          steps_compared: 3, largest_difference: 0.0}
        speed:
          verdict: unknown
          step_time:
            before: 0.5
            after: 0.5
            change: 0.0
            interval: null
            runs: {before: 1, after: 1}
            finding: too few runs to say
          time_to_first_step:
            before: 0.04599999999999999
            after: 0.017000000000000005
            change: -0.6304347826086955
            interval: null
            runs: {before: 1, after: 1}
            finding: too few runs to say
          peak_memory:
            before: 3907584.0000000023
            after: 3739647.999999999
            change: -0.04297693920335509
            interval: null
            runs: {before: 1, after: 1}
            finding: too few runs to say
        profile: null
        resume: {verdict: same, reason: resumed at step 3 and ran to step 4; the loss carried on from 98 to 97, saved_step: 2,
          first_step: 3, last_step: 4}
        changed:
        - {kind: commit, name: suite, before: 9d745239f6c9b4563659bcde2b835f1acaecaa66, after: c1360b57d1b1901885c36dc77d43e90910489c73}
        warnings: []
      metrics:
        loss: {value: 98.0, count: 3, baseline: 98.0}
        step_time: {value: 0.5, count: 3, baseline: 1.0}
        score: {value: 7.0, count: 1, baseline: 7.0}
        time_to_first_step: {value: 0.017, count: 1, baseline: null}
        peak_memory: {value: 3739648.0, count: 1, baseline: null}
      changed:
      - {kind: commit, name: suite, before: 9d745239f6c9b4563659bcde2b835f1acaecaa66, after: c1360b57d1b1901885c36dc77d43e90910489c73}
      run: 4
      quarantined: false
      reason: null
      owner: perf-team
      tags: [training]
      warnings: []
      history: ['improved: step_time 0.5 is 50.0% below its baseline 1', 'too little history of loss, score to show a small
          change; only runs of the main branch, with no uncommitted edits, add to the history']
      queue_seconds: 0.047
      run_seconds: 0.019
      rerun: shakedown run --job train
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:43Z'
        ended: '2026-12-26T11:53:43Z'
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: eval "$SHAKEDOWN_DUMP_HLO"; bash train.sh
        env: {JAX_ENABLE_COMPILATION_CACHE: 'false', STEP_SECONDS: '0.5', XLA_FLAGS: --xla_dump_to="$SHAKEDOWN_OUTPUT/hlo"
            --xla_dump_hlo_as_text=true --xla_dump_large_constants=true}
        changed_during_job: []
      state: finished
status 5:
  exit: 0
  json:
    run: 5
    state: finished
    started: '2026-12-26T11:53:44Z'
    jobs:
    - id: 11
      name: first
      test: first
      matrix: {}
      verdict: passed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/5/11'
      failure: null
      diff: null
      metrics:
        peak_memory: {value: 2969600.0, count: 1, baseline: null}
      changed: []
      run: 5
      quarantined: false
      reason: null
      owner: null
      tags: []
      warnings: []
      history: ['no history yet, so a slowdown would not show']
      queue_seconds: 0.08
      run_seconds: 0.117
      rerun: shakedown run --job first
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:45Z'
        ended: '2026-12-26T11:53:45Z'
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: small
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: d81b3332eda344e3
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: env | grep -o ^SHAKEDOWN_[A-Z]*= | sort; echo data >"$SHAKEDOWN_SHARED/data"
        env: {}
        changed_during_job: []
      state: finished
status 6:
  exit: 0
  json:
    run: 6
    state: finished
    started: '2026-12-26T11:53:47Z'
    jobs:
    - id: 12
      name: train
      test: train
      matrix: {}
      verdict: passed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/6/12'
      failure: null
      diff: null
      metrics:
        loss: {value: 98.0, count: 3, baseline: 98.0}
        step_time: {value: 0.5, count: 3, baseline: 1.0}
        score: {value: 7.0, count: 1, baseline: 7.0}
        time_to_first_step: {value: 0.046, count: 1, baseline: 0.036000000000000004}
        peak_memory: {value: 3780608.0, count: 1, baseline: 3708928.0}
      changed: []
      run: 6
      quarantined: false
      reason: null
      owner: perf-team
      tags: [training]
      warnings: []
      history: ['improved: step_time 0.5 is 50.0% below its baseline 1', 'too little history of loss, score, time_to_first_step,
          peak_memory to show a small change']
      queue_seconds: 0.092
      run_seconds: 0.047
      rerun: shakedown run .shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml --job train
        --var 'cron=@CRON@' --home .shakedown
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:47Z'
        ended: '2026-12-26T11:53:47Z'
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: bash train.sh
        env: {STEP_SECONDS: '0.5'}
        changed_during_job: []
      state: finished
    - id: 13
      name: check
      test: check
      matrix: {}
      verdict: failed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/6/13'
      failure:
        blame: stack
        cause: missing-module
        host: 0
        rank: null
        hint: A package or a library is not in the stack. Add it, or check which environment the job runs in.
        evidence:
        - {file: host-0.log, line: 1, text: 'ModuleNotFoundError: No module named ''kernels'''}
      diff: null
      metrics:
        peak_memory: {value: 3067904.0, count: 1, baseline: null}
      changed: []
      run: 6
      quarantined: false
      reason: null
      owner: perf-team
      tags: []
      warnings: []
      history: []
      queue_seconds: 0.093
      run_seconds: 0.02
      rerun: shakedown run .shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml --job check
        --var 'cron=@CRON@' --home .shakedown
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:47Z'
        ended: '2026-12-26T11:53:47Z'
        machines: ['@HOST@']
        failure:
          blame: stack
          cause: missing-module
          host: 0
          rank: null
          hint: A package or a library is not in the stack. Add it, or check which environment the job runs in.
          evidence:
          - {file: host-0.log, line: 1, text: 'ModuleNotFoundError: No module named ''kernels'''}
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: bash check.sh
        env: {}
        changed_during_job: []
      state: finished
status 7:
  exit: 0
  json:
    run: 7
    state: finished
    started: '2026-12-26T11:53:47Z'
    jobs:
    - id: 14
      name: check
      test: check
      matrix: {}
      verdict: failed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/7/14'
      failure:
        blame: stack
        cause: missing-module
        host: 0
        rank: null
        hint: A package or a library is not in the stack. Add it, or check which environment the job runs in.
        evidence:
        - {file: host-0.log, line: 1, text: 'ModuleNotFoundError: No module named ''kernels'''}
      diff: null
      metrics:
        peak_memory: {value: 3133440.0, count: 1, baseline: null}
      changed: []
      run: 7
      quarantined: false
      reason: null
      owner: perf-team
      tags: []
      warnings: []
      history: []
      queue_seconds: 0.105
      run_seconds: 0.011
      rerun: shakedown run .shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml --job check
        --var 'cron=@CRON@' --home .shakedown
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:47Z'
        ended: '2026-12-26T11:53:47Z'
        machines: ['@HOST@']
        failure:
          blame: stack
          cause: missing-module
          host: 0
          rank: null
          hint: A package or a library is not in the stack. Add it, or check which environment the job runs in.
          evidence:
          - {file: host-0.log, line: 1, text: 'ModuleNotFoundError: No module named ''kernels'''}
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: bash check.sh
        env: {}
        changed_during_job: []
      state: finished
status 8:
  exit: 0
  json:
    run: 8
    state: finished
    started: '2026-12-26T11:53:48Z'
    jobs:
    - id: 15
      name: train
      test: train
      matrix: {}
      verdict: passed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/8/15'
      failure: null
      diff: null
      metrics:
        loss: {value: 98.0, count: 3, baseline: 98.0}
        step_time: {value: 0.5, count: 3, baseline: 1.0}
        score: {value: 7.0, count: 1, baseline: 7.0}
        time_to_first_step: {value: 0.048, count: 1, baseline: 0.041}
        peak_memory: {value: 3743744.0, count: 1, baseline: 3780608.0}
      changed: []
      run: 8
      quarantined: false
      reason: null
      owner: perf-team
      tags: [training]
      warnings: []
      history: ['improved: step_time 0.5 is 50.0% below its baseline 1', 'too little history of loss, score, time_to_first_step,
          peak_memory to show a small change; only runs of the main branch, with no uncommitted edits, add to the history']
      queue_seconds: 0.099
      run_seconds: 0.049
      rerun: shakedown run .shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/shakedown.yaml --job train --var 'cron=@CRON@'
        --home .shakedown
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:48Z'
        ended: '2026-12-26T11:53:48Z'
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: 64a6cb818891ac5b0049b43fc7115a09778c0555, branch: pull/3, dirty: false}
        setup: null
        run: bash train.sh
        env: {STEP_SECONDS: '0.5'}
        changed_during_job: []
      state: finished
status 9:
  exit: 0
  json:
    run: 9
    state: cut-off
    started: '2026-12-26T11:53:49Z'
    jobs:
    - id: 16
      name: train
      test: train
      matrix: {}
      verdict: null
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/9/16'
      failure: null
      diff: null
      metrics: {}
      changed: []
      run: 9
      quarantined: false
      reason: null
      owner: perf-team
      tags: [training]
      warnings: []
      history: []
      queue_seconds: 0.0
      run_seconds: 0.0
      rerun: shakedown run .shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/shakedown.yaml --job train --var 'cron=@CRON@'
        --home .shakedown
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:49Z'
        ended: null
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: []
        hardware: null
        python: null
        lock: null
        image: null
        git: {commit: c8ffaee6f097544a5d0e44311c9e63353bdef3cd, branch: pull/5, dirty: false}
        setup: null
        run: bash train.sh
        env: {}
        changed_during_job: []
      state: running
status 10:
  exit: 0
  json:
    run: 10
    state: finished
    started: '2026-12-26T11:53:50Z'
    jobs:
    - id: 17
      name: rare
      test: rare
      matrix: {}
      verdict: failed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/10/17'
      failure:
        blame: workload
        cause: assertion
        host: 0
        rank: null
        hint: A check in the workload or in its tests failed.
        evidence:
        - {file: host-0.log, line: 1, text: 'AssertionError: rare'}
      diff: null
      metrics:
        peak_memory: {value: 3186688.0, count: 1, baseline: null}
      changed: []
      run: 10
      quarantined: false
      reason: null
      owner: null
      tags: []
      warnings: []
      history: []
      queue_seconds: 0.079
      run_seconds: 0.004
      rerun: shakedown run .shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml --job rare --var
        'cron=@CRON@' --home .shakedown
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:50Z'
        ended: '2026-12-26T11:53:50Z'
        machines: ['@HOST@']
        failure:
          blame: workload
          cause: assertion
          host: 0
          rank: null
          hint: A check in the workload or in its tests failed.
          evidence:
          - {file: host-0.log, line: 1, text: 'AssertionError: rare'}
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: 'echo ''AssertionError: rare''; exit 1'
        env: {}
        changed_during_job: []
      state: finished
status 11:
  exit: 0
  json:
    run: 11
    state: cut-off
    started: '2026-12-26T11:53:50Z'
    jobs:
    - id: 18
      name: train
      test: train
      matrix: {}
      verdict: null
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/11/18'
      failure: null
      diff: null
      metrics: {}
      changed: []
      run: 11
      quarantined: false
      reason: null
      owner: perf-team
      tags: [training]
      warnings: []
      history: []
      queue_seconds: 0.0
      run_seconds: 0.0
      rerun: shakedown run --job train
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:50Z'
        ended: null
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: []
        hardware: null
        python: null
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: eval "$SHAKEDOWN_DUMP_HLO"; bash train.sh
        env: {}
        changed_during_job: []
      state: running
status 12:
  exit: 0
  json:
    run: 12
    state: cut-off
    started: '2026-12-26T11:53:50Z'
    jobs:
    - id: 19
      name: first
      test: first
      matrix: {}
      verdict: passed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/12/19'
      failure: null
      diff: null
      metrics:
        peak_memory: {value: 3321856.0, count: 1, baseline: 2969600.0}
      changed: []
      run: 12
      quarantined: false
      reason: null
      owner: null
      tags: []
      warnings: []
      history: ['too little history (1 run), so only a large slowdown would show']
      queue_seconds: 0.036
      run_seconds: 0.021
      rerun: shakedown run --job first
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:50Z'
        ended: '2026-12-26T11:53:50Z'
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: small
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: d81b3332eda344e3
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: env | grep -o ^SHAKEDOWN_[A-Z]*= | sort; echo data >"$SHAKEDOWN_SHARED/data"
        env: {}
        changed_during_job: []
      state: finished
    - id: 20
      name: held
      test: held
      matrix: {}
      verdict: null
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/12/20'
      failure: null
      diff: null
      metrics: {}
      changed: []
      run: 12
      quarantined: false
      reason: null
      owner: null
      tags: []
      warnings: []
      history: []
      queue_seconds: 0.0
      run_seconds: 0.0
      rerun: shakedown run --job held
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:51Z'
        ended: null
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: []
        hardware: null
        python: null
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: bash hold.sh
        env: {}
        changed_during_job: []
      state: running
    - id: 21
      name: lost
      test: lost
      matrix: {}
      verdict: null
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/12/21'
      failure: null
      diff: null
      metrics: {}
      changed: []
      run: 12
      quarantined: false
      reason: null
      owner: null
      tags: []
      warnings: []
      history: []
      queue_seconds: 0.0
      run_seconds: 0.0
      rerun: shakedown run --job lost
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:51Z'
        ended: null
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: []
        hardware: null
        python: null
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: bash hold.sh
        env: {}
        changed_during_job: []
      state: running
    - id: 22
      name: last
      test: last
      matrix: {}
      verdict: null
      attempts: 0
      folder: '@FOLDER@/server/.shakedown/runs/12/22'
      failure: null
      diff: null
      metrics: {}
      changed: []
      run: 12
      quarantined: false
      reason: null
      owner: null
      tags: []
      warnings: []
      history: []
      queue_seconds: 0.0
      run_seconds: 0.0
      rerun: shakedown run --job last
      test_cases: []
      attempt_log: []
      ran_on:
        stack: small
        target: local
        accelerator: null
        hosts: 1
        machines: []
        hardware: null
        python: null
        lock: d81b3332eda344e3
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: cat "@FOLDER@/server/.shakedown/runs/12/19/shared/data"; python -c 'import lib; print(lib.__version__)'
        env: {}
        changed_during_job: []
      state: waiting
report 1:
  exit: 3
  json:
    run: 1
    report: '@FOLDER@/server/.shakedown/runs/1/report.html'
    outcome: undecided
    suite: '@FOLDER@/server/shakedown.yaml'
    started: '2026-12-26T11:53:42Z'
    ended: '2026-12-26T11:53:43Z'
    git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
    vars: {}
    jobs:
    - id: 1
      name: train
      test: train
      matrix: {}
      verdict: passed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/1/1'
      failure: null
      diff: null
      metrics:
        loss: {value: 98.0, count: 3, baseline: null}
        step_time: {value: 0.5, count: 3, baseline: 0.501}
        score: {value: 7.0, count: 1, baseline: null}
        time_to_first_step: {value: 0.031, count: 1, baseline: null}
        peak_memory: {value: 3424256.0, count: 1, baseline: null}
      changed: []
      run: 1
      quarantined: false
      reason: null
      owner: perf-team
      tags: [training]
      warnings: []
      history: ['too little history of loss, score, time_to_first_step, peak_memory to show a small change']
      queue_seconds: 0.088
      run_seconds: 0.034
      rerun: shakedown run --job train
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:42Z'
        ended: '2026-12-26T11:53:42Z'
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: bash train.sh
        env: {STEP_SECONDS: '0.5'}
        changed_during_job: []
    - id: 2
      name: unit
      test: unit
      matrix: {}
      verdict: failed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/1/2'
      failure:
        blame: workload
        cause: assertion
        host: 0
        rank: null
        hint: 1 test of the JUnit report did not pass.
        evidence:
        - {file: host-0/junit.xml, line: 2, text: 'a::divides: assert 1 == 2'}
      diff: null
      metrics:
        tests_passed: {value: 1.0, count: 1, baseline: null}
        tests_failed: {value: 1.0, count: 1, baseline: null}
        tests_skipped: {value: 0.0, count: 1, baseline: null}
        peak_memory: {value: 3096576.0, count: 1, baseline: null}
      changed: []
      run: 1
      quarantined: true
      reason: null
      owner: null
      tags: []
      warnings: []
      history: []
      queue_seconds: 0.087
      run_seconds: 0.007
      rerun: shakedown run --job unit
      test_cases:
      - {name: 'a::adds', outcome: passed, seconds: 0.1, message: null, newly_failing: false, flaky: false}
      - {name: 'a::divides', outcome: failed, seconds: 0.2, message: assert 1 == 2, newly_failing: false, flaky: false}
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:42Z'
        ended: '2026-12-26T11:53:42Z'
        machines: ['@HOST@']
        failure:
          blame: workload
          cause: assertion
          host: 0
          rank: null
          hint: 1 test of the JUnit report did not pass.
          evidence:
          - {file: host-0/junit.xml, line: 2, text: 'a::divides: assert 1 == 2'}
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: cp junit.xml "$SHAKEDOWN_OUTPUT"; exit 1
        env: {}
        changed_during_job: []
    - id: 3
      name: unlucky[hosts=2]
      test: unlucky
      matrix: {hosts: 2}
      verdict: infra
      attempts: 2
      folder: '@FOLDER@/server/.shakedown/runs/1/3'
      failure:
        blame: infra
        cause: device-fault
        host: 1
        rank: null
        hint: An accelerator failed. Run the job again on other machines, and have this one drained and checked.
        evidence:
        - {file: host-1.log, line: 1, text: 'RuntimeError: CUDA error: uncorrectable ECC error encountered'}
      diff: null
      metrics:
        peak_memory: {value: 3215360.0, count: 1, baseline: null}
      changed: []
      run: 1
      quarantined: false
      reason: null
      owner: null
      tags: []
      warnings: []
      history: []
      queue_seconds: 0.111
      run_seconds: 0.007
      rerun: shakedown run --job 'unlucky[hosts=2]'
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:42Z'
        ended: '2026-12-26T11:53:42Z'
        machines: ['@HOST@', '@HOST@']
        failure:
          blame: infra
          cause: device-fault
          host: 1
          rank: null
          hint: An accelerator failed. Run the job again on other machines, and have this one drained and checked.
          evidence:
          - {file: host-1.log, line: 1, text: 'RuntimeError: CUDA error: uncorrectable ECC error encountered'}
      - number: 2
        started: '2026-12-26T11:53:43Z'
        ended: '2026-12-26T11:53:43Z'
        machines: ['@HOST@', '@HOST@']
        failure:
          blame: infra
          cause: device-fault
          host: 1
          rank: null
          hint: An accelerator failed. Run the job again on other machines, and have this one drained and checked.
          evidence:
          - {file: host-1.log, line: 1, text: 'RuntimeError: CUDA error: uncorrectable ECC error encountered'}
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 2
        machines: ['@HOST@', '@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: '[ $SHAKEDOWN_HOST = 0 ] || { echo ''RuntimeError: CUDA error: uncorrectable ECC error encountered''; exit 1;
          }'
        env: {}
        changed_during_job: []
report 2:
  exit: 1
  json:
    run: 2
    report: '@FOLDER@/server/.shakedown/runs/2/report.html'
    outcome: failed
    suite: '@FOLDER@/server/shakedown.yaml'
    started: '2026-12-26T11:53:43Z'
    ended: '2026-12-26T11:53:43Z'
    git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
    vars: {seconds: '1'}
    jobs:
    - id: 4
      name: train
      test: train
      matrix: {}
      verdict: regressed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/2/4'
      failure: null
      diff: null
      metrics:
        loss: {value: 98.0, count: 3, baseline: 98.0}
        step_time: {value: 1.0, count: 3, baseline: 0.501}
        score: {value: 7.0, count: 1, baseline: 7.0}
        time_to_first_step: {value: 0.041, count: 1, baseline: 0.031}
        peak_memory: {value: 3993600.0, count: 1, baseline: 3424256.0}
      changed:
      - {kind: env, name: STEP_SECONDS, before: '0.5', after: '1'}
      run: 2
      quarantined: false
      reason: step_time 1 is 99.6% above its baseline 0.501 (tolerance 2.5%, from 7 runs); run again, it gave 1
      owner: perf-team
      tags: [training]
      warnings: []
      history: ['too little history of loss, score, time_to_first_step, peak_memory to show a small change', its last good
          run was job 1; `shakedown bisect 1 4` finds the cause]
      queue_seconds: 0.058
      run_seconds: 0.042
      rerun: shakedown run --job train --var seconds=1
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:43Z'
        ended: '2026-12-26T11:53:43Z'
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: bash train.sh
        env: {STEP_SECONDS: '1'}
        changed_during_job: []
report 4:
  exit: 1
  json:
    run: 4
    report: '@FOLDER@/server/.shakedown/runs/4/report.html'
    outcome: failed
    suite: '@FOLDER@/server/shakedown.yaml'
    started: '2026-12-26T11:53:43Z'
    ended: '2026-12-26T11:53:44Z'
    git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
    vars: {}
    jobs:
    - id: 8
      name: train
      test: train
      matrix: {}
      verdict: regressed
      attempts: 1
      folder: '@FOLDER@/server/.shakedown/runs/4/8'
      failure: null
      diff:
        verdict: different
        reason: null
        before: {name: HEAD~, holds: 'HLO (jit_step), metrics (loss, peak_memory, score, step_time, 1 more)'}
        after: {name: train, holds: 'HLO (jit_step), metrics (loss, peak_memory, score, step_time, 1 more)'}
        hlo:
          verdict: different
          reason: null
          hosts_agree: true
          odd_hosts:
            before: []
            after: []
          hosts: {before: 1, after: 1}
          differences:
          - what: opcode
            module: jit_step
            hosts: [host-0]
            places: 1
            before: {value: cosine, name: y, instruction: 'y = f32[4] cosine(x)', scope: jit(step)/wave, file: model.py, line: 3,
              function: null}
            after: {value: sine, name: y, instruction: 'y = f32[4] sine(x)', scope: jit(step)/wave, file: model.py, line: 3,
              function: null}
          modules:
          - verdict: different
            reason: null
            hosts: [host-0]
            before:
              name: jit_step
              file: '@FOLDER@/server/.shakedown/runs/4/9/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt'
              instructions: 2
              fusions: 0.0
              copies: 0.0
              flops: 4.0
              collectives: {}
            after:
              name: jit_step
              file: '@FOLDER@/server/.shakedown/runs/4/8/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt'
              instructions: 2
              fusions: 0.0
              copies: 0.0
              flops: 4.0
              collectives: {}
          helpers_left_out:
            before: []
            after: []
        loss: {verdict: same, first_step: null, reason: 'bit-identical as logged, over 3 steps', metric: loss, tolerance: 0.0001,
          steps_compared: 3, largest_difference: 0.0}
        speed:
          verdict: unknown
          step_time:
            before: 0.5
            after: 0.5
            change: 0.0
            interval: null
            runs: {before: 1, after: 1}
            finding: too few runs to say
          time_to_first_step:
            before: 0.04599999999999999
            after: 0.017000000000000005
            change: -0.6304347826086955
            interval: null
            runs: {before: 1, after: 1}
            finding: too few runs to say
          peak_memory:
            before: 3907584.0000000023
            after: 3739647.999999999
            change: -0.04297693920335509
            interval: null
            runs: {before: 1, after: 1}
            finding: too few runs to say
        profile: null
        resume: {verdict: same, reason: resumed at step 3 and ran to step 4; the loss carried on from 98 to 97, saved_step: 2,
          first_step: 3, last_step: 4}
        changed:
        - {kind: commit, name: suite, before: 9d745239f6c9b4563659bcde2b835f1acaecaa66, after: c1360b57d1b1901885c36dc77d43e90910489c73}
        warnings: []
      metrics:
        loss: {value: 98.0, count: 3, baseline: 98.0}
        step_time: {value: 0.5, count: 3, baseline: 1.0}
        score: {value: 7.0, count: 1, baseline: 7.0}
        time_to_first_step: {value: 0.017, count: 1, baseline: null}
        peak_memory: {value: 3739648.0, count: 1, baseline: null}
      changed:
      - {kind: commit, name: suite, before: 9d745239f6c9b4563659bcde2b835f1acaecaa66, after: c1360b57d1b1901885c36dc77d43e90910489c73}
      run: 4
      quarantined: false
      reason: null
      owner: perf-team
      tags: [training]
      warnings: []
      history: ['improved: step_time 0.5 is 50.0% below its baseline 1', 'too little history of loss, score to show a small
          change; only runs of the main branch, with no uncommitted edits, add to the history']
      queue_seconds: 0.047
      run_seconds: 0.019
      rerun: shakedown run --job train
      test_cases: []
      attempt_log:
      - number: 1
        started: '2026-12-26T11:53:43Z'
        ended: '2026-12-26T11:53:43Z'
        machines: ['@HOST@']
        failure: null
      ran_on:
        stack: system
        target: local
        accelerator: null
        hosts: 1
        machines: ['@HOST@']
        hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
        python: 3.11.2
        lock: null
        image: null
        git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
        setup: null
        run: eval "$SHAKEDOWN_DUMP_HLO"; bash train.sh
        env: {JAX_ENABLE_COMPILATION_CACHE: 'false', STEP_SECONDS: '0.5', XLA_FLAGS: --xla_dump_to="$SHAKEDOWN_OUTPUT/hlo"
            --xla_dump_hlo_as_text=true --xla_dump_large_constants=true}
        changed_during_job: []
status --job 4:
  exit: 0
  json:
    id: 4
    name: train
    test: train
    matrix: {}
    verdict: regressed
    attempts: 1
    folder: '@FOLDER@/server/.shakedown/runs/2/4'
    failure: null
    diff: null
    metrics:
      loss: {value: 98.0, count: 3, baseline: 98.0}
      step_time: {value: 1.0, count: 3, baseline: 0.501}
      score: {value: 7.0, count: 1, baseline: 7.0}
      time_to_first_step: {value: 0.041, count: 1, baseline: 0.031}
      peak_memory: {value: 3993600.0, count: 1, baseline: 3424256.0}
    changed:
    - {kind: env, name: STEP_SECONDS, before: '0.5', after: '1'}
    run: 2
    quarantined: false
    reason: step_time 1 is 99.6% above its baseline 0.501 (tolerance 2.5%, from 7 runs); run again, it gave 1
    owner: perf-team
    tags: [training]
    warnings: []
    history: ['too little history of loss, score, time_to_first_step, peak_memory to show a small change', its last good run
        was job 1; `shakedown bisect 1 4` finds the cause]
    queue_seconds: 0.058
    run_seconds: 0.042
    rerun: shakedown run --job train --var seconds=1
    test_cases: []
    attempt_log:
    - number: 1
      started: '2026-12-26T11:53:43Z'
      ended: '2026-12-26T11:53:43Z'
      machines: ['@HOST@']
      failure: null
    ran_on:
      stack: system
      target: local
      accelerator: null
      hosts: 1
      machines: ['@HOST@']
      hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
      python: 3.11.2
      lock: null
      image: null
      git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
      setup: null
      run: bash train.sh
      env: {STEP_SECONDS: '1'}
      changed_during_job: []
      packages: {argcomplete: 2.0.0, blinker: '1.5', crcmod: '1.7', cryptography: 38.0.4, dbus-python: 1.3.2, distro: 1.8.0,
        httplib2: 0.20.4, lazr-restfulclient: 0.14.5, lazr-uri: 1.0.6, oauthlib: 3.2.2, perf: '0.1', pip: 23.0.1, pygments: 2.14.0,
        pygobject: 3.42.2, pyjwt: 2.6.0, pyopenssl: 23.0.0, pyparsing: 3.0.9, python-apt: 2.6.0, pyyaml: '6.0', setuptools: 66.1.1,
        six: 1.16.0, toml: 0.10.2, wadllib: 1.3.6, wheel: 0.38.4, xmltodict: 0.13.0, yq: 3.1.0}
status --job 2:
  exit: 0
  json:
    id: 2
    name: unit
    test: unit
    matrix: {}
    verdict: failed
    attempts: 1
    folder: '@FOLDER@/server/.shakedown/runs/1/2'
    failure:
      blame: workload
      cause: assertion
      host: 0
      rank: null
      hint: 1 test of the JUnit report did not pass.
      evidence:
      - {file: host-0/junit.xml, line: 2, text: 'a::divides: assert 1 == 2'}
    diff: null
    metrics:
      tests_passed: {value: 1.0, count: 1, baseline: null}
      tests_failed: {value: 1.0, count: 1, baseline: null}
      tests_skipped: {value: 0.0, count: 1, baseline: null}
      peak_memory: {value: 3096576.0, count: 1, baseline: null}
    changed: []
    run: 1
    quarantined: true
    reason: null
    owner: null
    tags: []
    warnings: []
    history: []
    queue_seconds: 0.087
    run_seconds: 0.007
    rerun: shakedown run --job unit
    test_cases:
    - {name: 'a::adds', outcome: passed, seconds: 0.1, message: null, newly_failing: false, flaky: false}
    - {name: 'a::divides', outcome: failed, seconds: 0.2, message: assert 1 == 2, newly_failing: false, flaky: false}
    attempt_log:
    - number: 1
      started: '2026-12-26T11:53:42Z'
      ended: '2026-12-26T11:53:42Z'
      machines: ['@HOST@']
      failure:
        blame: workload
        cause: assertion
        host: 0
        rank: null
        hint: 1 test of the JUnit report did not pass.
        evidence:
        - {file: host-0/junit.xml, line: 2, text: 'a::divides: assert 1 == 2'}
    ran_on:
      stack: system
      target: local
      accelerator: null
      hosts: 1
      machines: ['@HOST@']
      hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
      python: 3.11.2
      lock: null
      image: null
      git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
      setup: null
      run: cp junit.xml "$SHAKEDOWN_OUTPUT"; exit 1
      env: {}
      changed_during_job: []
      packages: {argcomplete: 2.0.0, blinker: '1.5', crcmod: '1.7', cryptography: 38.0.4, dbus-python: 1.3.2, distro: 1.8.0,
        httplib2: 0.20.4, lazr-restfulclient: 0.14.5, lazr-uri: 1.0.6, oauthlib: 3.2.2, perf: '0.1', pip: 23.0.1, pygments: 2.14.0,
        pygobject: 3.42.2, pyjwt: 2.6.0, pyopenssl: 23.0.0, pyparsing: 3.0.9, python-apt: 2.6.0, pyyaml: '6.0', setuptools: 66.1.1,
        six: 1.16.0, toml: 0.10.2, wadllib: 1.3.6, wheel: 0.38.4, xmltodict: 0.13.0, yq: 3.1.0}
status --job 11:
  exit: 0
  json:
    id: 11
    name: first
    test: first
    matrix: {}
    verdict: passed
    attempts: 1
    folder: '@FOLDER@/server/.shakedown/runs/5/11'
    failure: null
    diff: null
    metrics:
      peak_memory: {value: 2969600.0, count: 1, baseline: null}
    changed: []
    run: 5
    quarantined: false
    reason: null
    owner: null
    tags: []
    warnings: []
    history: ['no history yet, so a slowdown would not show']
    queue_seconds: 0.08
    run_seconds: 0.117
    rerun: shakedown run --job first
    test_cases: []
    attempt_log:
    - number: 1
      started: '2026-12-26T11:53:45Z'
      ended: '2026-12-26T11:53:45Z'
      machines: ['@HOST@']
      failure: null
    ran_on:
      stack: small
      target: local
      accelerator: null
      hosts: 1
      machines: ['@HOST@']
      hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
      python: 3.11.2
      lock: d81b3332eda344e3
      image: null
      git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
      setup: null
      run: env | grep -o ^SHAKEDOWN_[A-Z]*= | sort; echo data >"$SHAKEDOWN_SHARED/data"
      env: {}
      changed_during_job: []
      packages: {lib: '1.0', pip: 23.0.1}
logs 3 --attempt 1:
  exit: 0
  json:
    job: 3
    lines:
    - {attempt: 1, host: 1, line: 1, text: 'RuntimeError: CUDA error: uncorrectable ECC error encountered'}
triage .shakedown/runs/1/3:
  exit: 3
  json:
    blame: infra
    cause: device-fault
    host: 1
    rank: null
    hint: An accelerator failed. Run the job again on other machines, and have this one drained and checked.
    evidence:
    - {file: attempt-2/host-1.log, line: 1, text: 'RuntimeError: CUDA error: uncorrectable ECC error encountered'}
    groups:
    - hosts: [1]
      part: cause
      text: 'RuntimeError: CUDA error: uncorrectable ECC error encountered'
    - hosts: [0]
      part: ended well
      text: null
    warnings: [attempt-2/host-0.log is empty]
metrics .shakedown/runs/1/1 --points:
  exit: 0
  json:
    metrics:
      loss:
        value: 98
        count: 3
        aggregate: last
        points:
        - [0, 100]
        - [1, 99]
        - [2, 98]
      step_time:
        value: 0.5
        count: 3
        aggregate: median
        points:
        - [0, 0.5]
        - [1, 0.5]
        - [2, 0.5]
    warnings: []
    steps: [3]
    slow_hosts: []
    non_finite_loss: null
    tests: []
diff 1 4:
  exit: 0
  json:
    verdict: same
    reason: null
    before: {name: job 1, holds: 'HLO (jit_step), metrics (loss, peak_memory, score, step_time, 1 more)'}
    after: {name: job 4, holds: 'HLO (jit_step), metrics (loss, peak_memory, score, step_time, 1 more)'}
    hlo:
      verdict: same
      reason: null
      hosts_agree: true
      odd_hosts:
        before: []
        after: []
      hosts: {before: 1, after: 1}
      differences: []
      modules:
      - verdict: same
        reason: null
        hosts: [host-0]
        before:
          name: jit_step
          file: '@FOLDER@/server/.shakedown/runs/1/1/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt'
          instructions: 2
          fusions: 0.0
          copies: 0.0
          flops: 4.0
          collectives: {}
        after:
          name: jit_step
          file: '@FOLDER@/server/.shakedown/runs/2/4/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt'
          instructions: 2
          fusions: 0.0
          copies: 0.0
          flops: 4.0
          collectives: {}
      helpers_left_out:
        before: []
        after: []
    loss: {verdict: same, first_step: null, reason: 'bit-identical as logged, over 3 steps', metric: loss, tolerance: 0.0001,
      steps_compared: 3, largest_difference: 0.0}
    speed:
      verdict: unknown
      step_time:
        before: 0.5
        after: 1.0
        change: 1.0
        interval: null
        runs: {before: 1, after: 1}
        finding: too few runs to say
      time_to_first_step:
        before: 0.030999999999999993
        after: 0.040999999999999995
        change: 0.3225806451612905
        interval: null
        runs: {before: 1, after: 1}
        finding: too few runs to say
      peak_memory:
        before: 3424255.9999999977
        after: 3993600.0000000014
        change: 0.16626794258373312
        interval: null
        runs: {before: 1, after: 1}
        finding: too few runs to say
    profile: null
    resume: null
    changed:
    - {kind: env, name: STEP_SECONDS, before: '0.5', after: '1'}
    warnings: []
bisect 1 4:
  exit: 0
  json:
    culprits:
    - {kind: env, name: STEP_SECONDS, before: '0.5', after: '1'}
    trials: 2
    exact: true
    ending: finished
    message: ''
    good: 1
    bad: 4
    metric: step_time
    host_hours: 1.3333333333333333e-05
    reproduce: {good: shakedown bisect 1 4 --metric step_time --try none, bad: 'shakedown bisect 1 4 --metric step_time --try
        env:STEP_SECONDS'}
    causes:
    - culprits:
      - {kind: env, name: STEP_SECONDS, before: '0.5', after: '1', note: '', versions_between: 0}
      exact: true
      reproduce: {good: shakedown bisect 1 4 --metric step_time --try none, bad: 'shakedown bisect 1 4 --metric step_time
          --try env:STEP_SECONDS'}
    not_varied: []
    warnings: []
    log:
    - job: 6
      changes: ['env:STEP_SECONDS']
      outcome: passed
      value: 1.0
    - job: 7
      changes: []
      outcome: passed
      value: 0.5
history show train -m step_time:
  exit: 0
  json:
    series:
    - job: train
      series: step_time
      points:
      - {index: 0, value: 0.501, time: '2025-01-01T00:00:00Z', job_id: null, commit: null, regressed: false, accepted: null}
      - {index: 1, value: 0.502, time: '2025-01-02T00:00:00Z', job_id: null, commit: null, regressed: false, accepted: null}
      - {index: 2, value: 0.5, time: '2025-01-03T00:00:00Z', job_id: null, commit: null, regressed: false, accepted: null}
      - {index: 3, value: 0.501, time: '2025-01-04T00:00:00Z', job_id: null, commit: null, regressed: false, accepted: null}
      - {index: 4, value: 0.502, time: '2025-01-05T00:00:00Z', job_id: null, commit: null, regressed: false, accepted: null}
      - {index: 5, value: 0.5, time: '2025-01-06T00:00:00Z', job_id: null, commit: null, regressed: false, accepted: null}
      - {index: 6, value: 0.5, time: '2026-12-26T11:53:42Z', job_id: 1, commit: c1360b57d1b1901885c36dc77d43e90910489c73,
        regressed: false, accepted: null}
      - {index: 7, value: 1.0, time: '2026-12-26T11:53:43Z', job_id: 4, commit: c1360b57d1b1901885c36dc77d43e90910489c73,
        regressed: false, accepted: a larger vocabulary}
      - {index: 8, value: 0.5, time: '2026-12-26T11:53:47Z', job_id: 12, commit: c1360b57d1b1901885c36dc77d43e90910489c73,
        regressed: false, accepted: null}
      changes: []
history changes:
  exit: 0
  json:
    changes: []
history export:
- {time: '2025-01-01T00:00:00Z', job: train, verdict: passed, commit: '', accelerator: '', hosts: '1', owner: '', regressed: '',
  accepted: '', uuid: 0d10cd8f47e2736e49e173fe93b29ceb962a9fae235c9dfdf5f400fc26dc26a9, loss: '', peak_memory: '', score: '',
  step_time: '0.501', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: ''}
- {time: '2025-01-02T00:00:00Z', job: train, verdict: passed, commit: '', accelerator: '', hosts: '1', owner: '', regressed: '',
  accepted: '', uuid: 6a7c64836034b1b4ed34723b3b05300d40dd7984ad94b716d0c653005e5bfff9, loss: '', peak_memory: '', score: '',
  step_time: '0.502', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: ''}
- {time: '2025-01-03T00:00:00Z', job: train, verdict: passed, commit: '', accelerator: '', hosts: '1', owner: '', regressed: '',
  accepted: '', uuid: 796b7dd8d79e080a3186c869f2ba531eb7d1a87a14c63e2e2cadde97f55c504c, loss: '', peak_memory: '', score: '',
  step_time: '0.5', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: ''}
- {time: '2025-01-04T00:00:00Z', job: train, verdict: passed, commit: '', accelerator: '', hosts: '1', owner: '', regressed: '',
  accepted: '', uuid: 8364bf8af8cb7317ca54faf60d6000cdc788abc6d0bbf407cbeca1f29de519bf, loss: '', peak_memory: '', score: '',
  step_time: '0.501', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: ''}
- {time: '2025-01-05T00:00:00Z', job: train, verdict: passed, commit: '', accelerator: '', hosts: '1', owner: '', regressed: '',
  accepted: '', uuid: 7c6aea2623a4222c54761ce384d8551c7b7c3352f12f66922cfb0972a969ea16, loss: '', peak_memory: '', score: '',
  step_time: '0.502', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: ''}
- {time: '2025-01-06T00:00:00Z', job: train, verdict: passed, commit: '', accelerator: '', hosts: '1', owner: '', regressed: '',
  accepted: '', uuid: 50b7489ed583f6163f4008df78d31e02d8c67a52aee776cb7264dbd01200ec5c, loss: '', peak_memory: '', score: '',
  step_time: '0.5', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: ''}
- {time: '2026-12-26T11:53:42Z', job: train, verdict: passed, commit: c1360b57d1b1901885c36dc77d43e90910489c73, accelerator: '',
  hosts: '1', owner: perf-team, regressed: '', accepted: '', uuid: 03eb9d369906e9289e8759f0d381bfbd3eb156faefdf8533f8525db0c35a3b33,
  loss: '98', peak_memory: '3424256', score: '7', step_time: '0.5', tests_failed: '', tests_passed: '', tests_skipped: '',
  time_to_first_step: '0.031'}
- {time: '2026-12-26T11:53:42Z', job: unit, verdict: failed, commit: c1360b57d1b1901885c36dc77d43e90910489c73, accelerator: '',
  hosts: '1', owner: '', regressed: '', accepted: '', uuid: 50389c5b6f6882dbd85d3145ead7e1a28bad990ca339485d764d4a066678d60d,
  loss: '', peak_memory: '3096576', score: '', step_time: '', tests_failed: '1', tests_passed: '1', tests_skipped: '0', time_to_first_step: ''}
- {time: '2026-12-26T11:53:42Z', job: 'unlucky[hosts=2]', verdict: infra, commit: c1360b57d1b1901885c36dc77d43e90910489c73,
  accelerator: '', hosts: '2', owner: '', regressed: '', accepted: '', uuid: '', loss: '', peak_memory: '3215360', score: '',
  step_time: '', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: ''}
- {time: '2026-12-26T11:53:43Z', job: train, verdict: regressed, commit: c1360b57d1b1901885c36dc77d43e90910489c73, accelerator: '',
  hosts: '1', owner: perf-team, regressed: step_time, accepted: a larger vocabulary, uuid: 750895adc94d991010343cd1c7fdd46d3714660a050cc196cb512f7c42e4e6ec,
  loss: '98', peak_memory: '3993600', score: '7', step_time: '1', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: '0.041'}
- {time: '2026-12-26T11:53:44Z', job: first, verdict: passed, commit: c1360b57d1b1901885c36dc77d43e90910489c73, accelerator: '',
  hosts: '1', owner: '', regressed: '', accepted: '', uuid: 388d4299edfa7343709227b0fed12196dd1edf6d37001fa54b72022f73de8887,
  loss: '', peak_memory: '2969600', score: '', step_time: '', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: ''}
- {time: '2026-12-26T11:53:47Z', job: check, verdict: failed, commit: c1360b57d1b1901885c36dc77d43e90910489c73, accelerator: '',
  hosts: '1', owner: perf-team, regressed: '', accepted: '', uuid: 18b3ff8abdd612f74ef3f3c93a9b82494a4d9fca0014680728496fc5aba4f5bd,
  loss: '', peak_memory: '3067904', score: '', step_time: '', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: ''}
- {time: '2026-12-26T11:53:47Z', job: train, verdict: passed, commit: c1360b57d1b1901885c36dc77d43e90910489c73, accelerator: '',
  hosts: '1', owner: perf-team, regressed: '', accepted: '', uuid: 5d5c79e85449f6460a9e19e9ee76b7aee4b3e30ef6a452a85cf92c772a07c461,
  loss: '98', peak_memory: '3780608', score: '7', step_time: '0.5', tests_failed: '', tests_passed: '', tests_skipped: '',
  time_to_first_step: '0.046'}
- {time: '2026-12-26T11:53:47Z', job: check, verdict: failed, commit: c1360b57d1b1901885c36dc77d43e90910489c73, accelerator: '',
  hosts: '1', owner: perf-team, regressed: '', accepted: '', uuid: 0459d28e390e269182cfbb59babdbcc170df993da97ed15c0e4bb377aa346e31,
  loss: '', peak_memory: '3133440', score: '', step_time: '', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: ''}
- {time: '2026-12-26T11:53:50Z', job: rare, verdict: failed, commit: c1360b57d1b1901885c36dc77d43e90910489c73, accelerator: '',
  hosts: '1', owner: '', regressed: '', accepted: '', uuid: 7ac247d65c8b86f53fc7784e77f1284978111be0e165e33e290efa69e360bf9f,
  loss: '', peak_memory: '3186688', score: '', step_time: '', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: ''}
- {time: '2026-12-26T11:53:50Z', job: first, verdict: passed, commit: c1360b57d1b1901885c36dc77d43e90910489c73, accelerator: '',
  hosts: '1', owner: '', regressed: '', accepted: '', uuid: b50f5a047617cd11c6589f54cfd536da85438b5db7ff3511b2e68d0f0afbadeb,
  loss: '', peak_memory: '3321856', score: '', step_time: '', tests_failed: '', tests_passed: '', tests_skipped: '', time_to_first_step: ''}
stack show small:
  exit: 0
  json:
    name: small
    python: '3.11'
    platform: linux/amd64
    image: null
    packages: {lib: '1.0'}
    sources: {}
    warnings: []
stack diff small 11:
  exit: 0
  json:
    verdict: same
    changed: []
    same: 1
    not_compared: [pip]
status 999:
  exit: 2
  json: {error: there is no run 999 in @FOLDER@/server/.shakedown; `shakedown status --all` lists the runs}
run --resume:
  exit: 0
  fields:
    run: number
    report: text
    outcome: text
    suite: text
    started: text
    ended: text
    git: {commit: text, branch: text, dirty: flag}
    vars: {}
    jobs:
      '[]':
        id: number
        name: text
        test: text
        matrix: {}
        verdict: text
        attempts: number
        folder: text
        failure: {}
        diff: {}
        metrics:
          peak_memory: {value: number, count: number, baseline: number}
        changed: {}
        run: number
        quarantined: flag
        reason: {}
        owner: {}
        tags: {}
        warnings: {}
        history: {'[]': text}
        queue_seconds: number
        run_seconds: number
        rerun: text
        test_cases: {}
        attempt_log:
          '[]':
            number: number
            started: text
            ended: text
            machines: {'[]': text}
            failure:
              blame: text
              cause: text
              host: number
              rank: {}
              hint: text
              evidence:
                '[]': {file: text, line: number, text: text}
        ran_on:
          stack: text
          target: text
          accelerator: {}
          hosts: number
          machines: {'[]': text}
          hardware: text
          python: text
          lock: text
          image: {}
          git: {commit: text, branch: text, dirty: flag}
          setup: {}
          run: text
          env: {}
          changed_during_job: {}
resumed run:
  first: [passed, 1, null]
  held: [passed, 1, null]
  lost: [passed, 2, null]
  last: [passed, 1, null]
resumed run's last job: |
  data
  1.0
run --resume -k train:
  exit: 0
  fields:
    run: number
    report: text
    outcome: text
    suite: text
    started: text
    ended: text
    git: {commit: text, branch: text, dirty: flag}
    vars: {}
    jobs:
      '[]':
        id: number
        name: text
        test: text
        matrix: {}
        verdict: text
        attempts: number
        folder: text
        failure: {}
        diff:
          verdict: text
          reason: {}
          before: {name: text, holds: text}
          after: {name: text, holds: text}
          hlo:
            verdict: text
            reason: {}
            hosts_agree: flag
            odd_hosts:
              before: {}
              after: {}
            hosts: {before: number, after: number}
            differences: {}
            modules:
              '[]':
                verdict: text
                reason: {}
                hosts: {'[]': text}
                before:
                  name: text
                  file: text
                  instructions: number
                  fusions: number
                  copies: number
                  flops: number
                  collectives: {}
                after:
                  name: text
                  file: text
                  instructions: number
                  fusions: number
                  copies: number
                  flops: number
                  collectives: {}
            helpers_left_out:
              before: {}
              after: {}
          loss:
            verdict: text
            first_step: {}
            reason: text
            metric: text
            tolerance: number
            steps_compared: number
            largest_difference: number
          speed:
            verdict: text
            step_time:
              before: number
              after: number
              change: number
              interval: {}
              runs: {before: number, after: number}
              finding: text
            time_to_first_step:
              before: number
              after: number
              change: number
              interval: {}
              runs: {before: number, after: number}
              finding: text
            peak_memory:
              before: number
              after: number
              change: number
              interval: {}
              runs: {before: number, after: number}
              finding: text
          profile: {}
          resume: {verdict: text, reason: text, saved_step: number, first_step: number, last_step: number}
          changed: {}
          warnings: {}
        metrics:
          loss: {value: number, count: number, baseline: number}
          step_time: {value: number, count: number, baseline: number}
          score: {value: number, count: number, baseline: number}
          time_to_first_step:
            value: number
            count: number
            baseline: {}
          peak_memory:
            value: number
            count: number
            baseline: {}
        changed: {}
        run: number
        quarantined: flag
        reason: {}
        owner: text
        tags: {'[]': text}
        warnings: {}
        history: {'[]': text}
        queue_seconds: number
        run_seconds: number
        rerun: text
        test_cases: {}
        attempt_log:
          '[]':
            number: number
            started: text
            ended: text
            machines: {'[]': text}
            failure: {}
        ran_on:
          stack: text
          target: text
          accelerator: {}
          hosts: number
          machines: {'[]': text}
          hardware: text
          python: text
          lock: {}
          image: {}
          git: {commit: text, branch: text, dirty: flag}
          setup: {}
          run: text
          env: {JAX_ENABLE_COMPILATION_CACHE: text, STEP_SECONDS: text, XLA_FLAGS: text}
          changed_during_job: {}
resumed comparison:
  train: [passed, 1, same]
a delivery that came before: repeated
GitHub after the start:
  pulls:
    '3': {status: success, verdicts: 1, comments: 1}
    '4': {status: pending, verdicts: 0, comments: 1}
    '5': {status: success, verdicts: 1, comments: 1}
  issues:
  - ['Scheduled tests did not run: @CRON@ UTC', closed]
  - ['missing-module: ModuleNotFoundError: No module named ''kernels''', open]
  - ['rare fails: assertion', open]
  chat: 1
writes after the start: [issues/create, issues/update-comment, repos/create-commit-status]
runs after the start: 12
GET runs/2:
  summary:
    run: 2
    state: finished
    outcome: failed
    purpose: main
    origin: null
    schedule: null
    pull_request: null
    rerun_of: null
    bisected: null
    started: '2026-12-26T11:53:43Z'
    ended: '2026-12-26T11:53:43Z'
    commit: c1360b57d1b1901885c36dc77d43e90910489c73
    branch: main
    dirty: false
    jobs: {regressed: 1}
  vars: {seconds: '1'}
  side_jobs:
  - id: 5
    run: 2
    name: train
    series: train
    test: train
    stack: system
    target: local
    owner: perf-team
    tags: [training]
    state: passed
    running: false
    trouble: null
    failure: null
    reason: null
    changed: []
    queue_seconds: 0.007
    run_seconds: 0.038
    label: confirmation 1
  jobs:
  - id: 4
    run: 2
    name: train
    series: train
    test: train
    stack: system
    target: local
    owner: perf-team
    tags: [training]
    state: accepted
    running: false
    trouble: null
    failure: null
    reason: step_time 1 is 99.6% above its baseline 0.501 (tolerance 2.5%, from 7 runs); run again, it gave 1
    changed: ['env STEP_SECONDS: 0.5 → 1']
    queue_seconds: 0.058
    run_seconds: 0.042
    label: null
GET jobs/4:
  id: 4
  name: train
  test: train
  matrix: {}
  verdict: regressed
  attempts: 1
  folder: '@FOLDER@/server/.shakedown/runs/2/4'
  failure: null
  diff: null
  metrics:
    loss:
      value: 98.0
      count: 3
      baseline: 98.0
      text: '98'
      baseline_text: '98'
      shift: +0.0%
      expected: ≤ 100
      source: {file: host-0.log, line: 4}
      points:
      - [0, 100.0]
      - [1, 99.0]
      - [2, 98.0]
    step_time:
      value: 1.0
      count: 3
      baseline: 0.501
      text: 1 s
      baseline_text: 0.501 s
      shift: +99.6%
      expected: null
      source: {file: host-0.log, line: 4}
      points:
      - [0, 1.0]
      - [1, 1.0]
      - [2, 1.0]
    score:
      value: 7.0
      count: 1
      baseline: 7.0
      text: '7'
      baseline_text: '7'
      shift: +0.0%
      expected: null
      source: {file: host-0.log, line: 5}
      points:
      - [0, 7.0]
    time_to_first_step:
      value: 0.041
      count: 1
      baseline: 0.031
      text: 0.041 s
      baseline_text: 0.031 s
      shift: +32.3%
      expected: null
      source: {file: host-0.log, line: 2}
      points: []
    peak_memory:
      value: 3993600.0
      count: 1
      baseline: 3424256.0
      text: 3.8 MiB
      baseline_text: 3.3 MiB
      shift: +16.6%
      expected: null
      source: {file: host-0.result.json, line: 0}
      points: []
  changed:
  - {kind: env, name: STEP_SECONDS, before: '0.5', after: '1'}
  run: 2
  quarantined: false
  reason: step_time 1 is 99.6% above its baseline 0.501 (tolerance 2.5%, from 7 runs); run again, it gave 1
  owner: perf-team
  tags: [training]
  warnings: []
  history: ['too little history of loss, score, time_to_first_step, peak_memory to show a small change', its last good run
      was job 1; `shakedown bisect 1 4` finds the cause]
  queue_seconds: 0.058
  run_seconds: 0.042
  rerun: shakedown run --job train --var seconds=1
  test_cases: []
  attempt_log:
  - number: 1
    started: '2026-12-26T11:53:43Z'
    ended: '2026-12-26T11:53:43Z'
    machines: ['@HOST@']
    failure: null
  ran_on:
    stack: system
    target: local
    accelerator: null
    hosts: 1
    machines: ['@HOST@']
    hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
    python: 3.11.2
    lock: null
    image: null
    git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
    setup: null
    run: bash train.sh
    env: {STEP_SECONDS: '1'}
    changed_during_job: []
    packages: {argcomplete: 2.0.0, blinker: '1.5', crcmod: '1.7', cryptography: 38.0.4, dbus-python: 1.3.2, distro: 1.8.0,
      httplib2: 0.20.4, lazr-restfulclient: 0.14.5, lazr-uri: 1.0.6, oauthlib: 3.2.2, perf: '0.1', pip: 23.0.1, pygments: 2.14.0,
      pygobject: 3.42.2, pyjwt: 2.6.0, pyopenssl: 23.0.0, pyparsing: 3.0.9, python-apt: 2.6.0, pyyaml: '6.0', setuptools: 66.1.1,
      six: 1.16.0, toml: 0.10.2, wadllib: 1.3.6, wheel: 0.38.4, xmltodict: 0.13.0, yq: 3.1.0}
  series: train
  phase: finished
  run_state: finished
  time: '2026-12-26T11:53:43Z'
  purpose: main
  label: null
  parent: null
  needs: []
  warmup: 0
  quarantine: null
  has_files: true
  provenance:
  - label: stack
    lines: [system]
    verbatim: false
  - label: python
    lines: [3.11.2]
    verbatim: false
  - label: target
    lines: ['local, 1 host']
    verbatim: false
  - label: machines
    lines: ['@HOST@']
    verbatim: false
  - label: hardware
    lines: ['Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB']
    verbatim: false
  - label: commit
    lines: [c1360b57d1 on main]
    verbatim: false
  - label: run
    lines: [bash train.sh]
    verbatim: true
  - label: env
    lines: [STEP_SECONDS=1]
    verbatim: true
  state: accepted
  last_good: {job: 1, time: '2026-12-26T11:53:42Z', state: passed}
  since: null
  recent:
  - {job: 1, time: '2026-12-26T11:53:42Z', state: passed}
  - {job: 4, time: '2026-12-26T11:53:43Z', state: accepted}
  - {job: 12, time: '2026-12-26T11:53:47Z', state: passed}
GET jobs/8:
  id: 8
  name: train
  test: train
  matrix: {}
  verdict: regressed
  attempts: 1
  folder: '@FOLDER@/server/.shakedown/runs/4/8'
  failure: null
  diff:
    verdict: different
    reason: null
    before: {name: HEAD~, holds: 'HLO (jit_step), metrics (loss, peak_memory, score, step_time, 1 more)'}
    after: {name: train, holds: 'HLO (jit_step), metrics (loss, peak_memory, score, step_time, 1 more)'}
    hlo:
      verdict: different
      reason: null
      hosts_agree: true
      odd_hosts:
        before: []
        after: []
      hosts: {before: 1, after: 1}
      differences:
      - what: opcode
        module: jit_step
        hosts: [host-0]
        places: 1
        before: {value: cosine, name: y, instruction: 'y = f32[4] cosine(x)', scope: jit(step)/wave, file: model.py, line: 3,
          function: null}
        after: {value: sine, name: y, instruction: 'y = f32[4] sine(x)', scope: jit(step)/wave, file: model.py, line: 3, function: null}
      modules:
      - verdict: different
        reason: null
        hosts: [host-0]
        before:
          name: jit_step
          file: '@FOLDER@/server/.shakedown/runs/4/9/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt'
          instructions: 2
          fusions: 0.0
          copies: 0.0
          flops: 4.0
          collectives: {}
        after:
          name: jit_step
          file: '@FOLDER@/server/.shakedown/runs/4/8/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt'
          instructions: 2
          fusions: 0.0
          copies: 0.0
          flops: 4.0
          collectives: {}
      helpers_left_out:
        before: []
        after: []
    loss: {verdict: same, first_step: null, reason: 'bit-identical as logged, over 3 steps', metric: loss, tolerance: 0.0001,
      steps_compared: 3, largest_difference: 0.0}
    speed:
      verdict: unknown
      step_time:
        before: 0.5
        after: 0.5
        change: 0.0
        interval: null
        runs: {before: 1, after: 1}
        finding: too few runs to say
      time_to_first_step:
        before: 0.04599999999999999
        after: 0.017000000000000005
        change: -0.6304347826086955
        interval: null
        runs: {before: 1, after: 1}
        finding: too few runs to say
      peak_memory:
        before: 3907584.0000000023
        after: 3739647.999999999
        change: -0.04297693920335509
        interval: null
        runs: {before: 1, after: 1}
        finding: too few runs to say
    profile: null
    resume: {verdict: same, reason: resumed at step 3 and ran to step 4; the loss carried on from 98 to 97, saved_step: 2,
      first_step: 3, last_step: 4}
    changed:
    - {kind: commit, name: suite, before: 9d745239f6c9b4563659bcde2b835f1acaecaa66, after: c1360b57d1b1901885c36dc77d43e90910489c73}
    warnings: []
  metrics:
    loss:
      value: 98.0
      count: 3
      baseline: 98.0
      text: '98'
      baseline_text: '98'
      shift: +0.0%
      expected: ≤ 100
      source: {file: host-0.log, line: 4}
      points:
      - [0, 100.0]
      - [1, 99.0]
      - [2, 98.0]
    step_time:
      value: 0.5
      count: 3
      baseline: 1.0
      text: 0.5 s
      baseline_text: 1 s
      shift: -50.0%
      expected: null
      source: {file: host-0.log, line: 4}
      points:
      - [0, 0.5]
      - [1, 0.5]
      - [2, 0.5]
    score:
      value: 7.0
      count: 1
      baseline: 7.0
      text: '7'
      baseline_text: '7'
      shift: +0.0%
      expected: null
      source: {file: host-0.log, line: 5}
      points:
      - [0, 7.0]
    time_to_first_step:
      value: 0.017
      count: 1
      baseline: null
      text: 0.017 s
      baseline_text: null
      shift: null
      expected: null
      source: {file: host-0.log, line: 2}
      points: []
    peak_memory:
      value: 3739648.0
      count: 1
      baseline: null
      text: 3.6 MiB
      baseline_text: null
      shift: null
      expected: null
      source: {file: host-0.result.json, line: 0}
      points: []
  changed:
  - {kind: commit, name: suite, before: 9d745239f6c9b4563659bcde2b835f1acaecaa66, after: c1360b57d1b1901885c36dc77d43e90910489c73}
  run: 4
  quarantined: false
  reason: null
  owner: perf-team
  tags: [training]
  warnings: []
  history: ['improved: step_time 0.5 is 50.0% below its baseline 1', 'too little history of loss, score to show a small change;
      only runs of the main branch, with no uncommitted edits, add to the history']
  queue_seconds: 0.047
  run_seconds: 0.019
  rerun: shakedown run --job train
  test_cases: []
  attempt_log:
  - number: 1
    started: '2026-12-26T11:53:43Z'
    ended: '2026-12-26T11:53:43Z'
    machines: ['@HOST@']
    failure: null
  ran_on:
    stack: system
    target: local
    accelerator: null
    hosts: 1
    machines: ['@HOST@']
    hardware: Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB
    python: 3.11.2
    lock: null
    image: null
    git: {commit: c1360b57d1b1901885c36dc77d43e90910489c73, branch: main, dirty: false}
    setup: null
    run: eval "$SHAKEDOWN_DUMP_HLO"; bash train.sh
    env: {JAX_ENABLE_COMPILATION_CACHE: 'false', STEP_SECONDS: '0.5', XLA_FLAGS: --xla_dump_to="$SHAKEDOWN_OUTPUT/hlo" --xla_dump_hlo_as_text=true
        --xla_dump_large_constants=true}
    changed_during_job: []
    packages: {argcomplete: 2.0.0, blinker: '1.5', crcmod: '1.7', cryptography: 38.0.4, dbus-python: 1.3.2, distro: 1.8.0,
      httplib2: 0.20.4, lazr-restfulclient: 0.14.5, lazr-uri: 1.0.6, oauthlib: 3.2.2, perf: '0.1', pip: 23.0.1, pygments: 2.14.0,
      pygobject: 3.42.2, pyjwt: 2.6.0, pyopenssl: 23.0.0, pyparsing: 3.0.9, python-apt: 2.6.0, pyyaml: '6.0', setuptools: 66.1.1,
      six: 1.16.0, toml: 0.10.2, wadllib: 1.3.6, wheel: 0.38.4, xmltodict: 0.13.0, yq: 3.1.0}
  series: train
  phase: finished
  run_state: finished
  time: '2026-12-26T11:53:43Z'
  purpose: pull-request
  label: null
  parent: null
  needs: []
  warmup: 0
  quarantine: null
  has_files: true
  provenance:
  - label: stack
    lines: [system]
    verbatim: false
  - label: python
    lines: [3.11.2]
    verbatim: false
  - label: target
    lines: ['local, 1 host']
    verbatim: false
  - label: machines
    lines: ['@HOST@']
    verbatim: false
  - label: hardware
    lines: ['Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB']
    verbatim: false
  - label: commit
    lines: [c1360b57d1 on main]
    verbatim: false
  - label: run
    lines: [eval "$SHAKEDOWN_DUMP_HLO"; bash train.sh]
    verbatim: true
  - label: env
    lines: [JAX_ENABLE_COMPILATION_CACHE=false, STEP_SECONDS=0.5, XLA_FLAGS=--xla_dump_to="$SHAKEDOWN_OUTPUT/hlo" --xla_dump_hlo_as_text=true
        --xla_dump_large_constants=true]
    verbatim: true
  state: regressed
  last_good: {job: 4, time: '2026-12-26T11:53:43Z', state: accepted}
  since: null
  recent:
  - {job: 1, time: '2026-12-26T11:53:42Z', state: passed}
  - {job: 4, time: '2026-12-26T11:53:43Z', state: accepted}
  - {job: 12, time: '2026-12-26T11:53:47Z', state: passed}
GET history?job=train&metric=step_time:
  job: train
  series: step_time
  points:
  - {index: 0, value: 0.501, time: '2025-01-01T00:00:00Z', job_id: null, commit: null, regressed: false, accepted: null}
  - {index: 1, value: 0.502, time: '2025-01-02T00:00:00Z', job_id: null, commit: null, regressed: false, accepted: null}
  - {index: 2, value: 0.5, time: '2025-01-03T00:00:00Z', job_id: null, commit: null, regressed: false, accepted: null}
  - {index: 3, value: 0.501, time: '2025-01-04T00:00:00Z', job_id: null, commit: null, regressed: false, accepted: null}
  - {index: 4, value: 0.502, time: '2025-01-05T00:00:00Z', job_id: null, commit: null, regressed: false, accepted: null}
  - {index: 5, value: 0.5, time: '2025-01-06T00:00:00Z', job_id: null, commit: null, regressed: false, accepted: null}
  - {index: 6, value: 0.5, time: '2026-12-26T11:53:42Z', job_id: 1, commit: c1360b57d1b1901885c36dc77d43e90910489c73, regressed: false,
    accepted: null}
  - {index: 7, value: 1.0, time: '2026-12-26T11:53:43Z', job_id: 4, commit: c1360b57d1b1901885c36dc77d43e90910489c73, regressed: false,
    accepted: a larger vocabulary}
  - {index: 8, value: 0.5, time: '2026-12-26T11:53:47Z', job_id: 12, commit: c1360b57d1b1901885c36dc77d43e90910489c73, regressed: false,
    accepted: null}
  changes: []
  metrics: [step_time, loss, score, peak_memory, time_to_first_step]
  better: lower
  levels:
  - {first: 0, last: 8, value: 0.501, low: 0.4980348, high: 0.5039652}
  gate: {baseline: 1.0, limit: 1.01797628832467, runs: 3}
GET jobs/2/log:
  exists: true
  size: 0
  start: {offset: 0, number: 1}
  next: {offset: 0, number: 1}
  at_end: true
  lines: []
GET jobs/1/log/search?text=loss:
  exists: true
  size: 138
  start: {offset: 0, number: 1}
  next: {offset: 138, number: 6}
  at_end: true
  lines:
  - {offset: 3, number: 2, text: 'completed step: 0, seconds: 0.5, loss: 100'}
  - {offset: 46, number: 3, text: 'completed step: 1, seconds: 0.5, loss: 99'}
  - {offset: 88, number: 4, text: 'completed step: 2, seconds: 0.5, loss: 98'}
GET overview:
  fields:
    time: text
    runs:
      '[]':
        run: number
        state: text
        outcome: text
        purpose: text
        origin: text
        schedule: text
        pull_request: text
        rerun_of: {}
        bisected: {}
        started: text
        ended: text
        commit: text
        branch: text
        dirty: flag
        jobs: {passed: number, failed: number}
    never_ran: {}
    rows:
      '[]':
        job:
          id: number
          run: number
          name: text
          series: text
          test: text
          stack: text
          target: text
          owner: text
          tags: {'[]': text}
          state: text
          running: flag
          trouble: text
          failure:
            blame: text
            cause: text
            host: number
            rank: {}
            hint: text
            evidence:
              '[]': {file: text, line: number, text: text}
          reason: {}
          changed: {}
          queue_seconds: number
          run_seconds: number
          label: {}
        time: text
        recent:
          '[]': {job: number, time: text, state: text}
        since: {job: number, time: text, state: text}
        last_good: {}
        missed: flag
        retired: flag
GET schedules:
  fields:
    suite:
      file: text
      branch: text
      commit: text
      loaded: text
      problem: {}
    schedules:
      '[]':
        name: text
        cron: text
        timezone: text
        tests: {'[]': text}
        jobs: number
        next: text
        firings:
          '[]': {due: text, outcome: text, run: number, times: number, detail: text}
GET runs:
  fields:
    runs:
      '[]':
        run: number
        state: text
        outcome: text
        purpose: text
        origin: text
        schedule: text
        pull_request: text
        rerun_of: number
        bisected: number
        started: text
        ended: text
        commit: text
        branch: text
        dirty: flag
        jobs: {passed: number, failed: number, regressed: number, infra: number, quarantined: number}
    next: {}
GET jobs/2:
  fields:
    id: number
    name: text
    test: text
    matrix: {}
    verdict: text
    attempts: number
    folder: text
    failure:
      blame: text
      cause: text
      host: number
      rank: {}
      hint: text
      evidence:
        '[]': {file: text, line: number, text: text}
    diff: {}
    metrics:
      tests_passed:
        value: number
        count: number
        baseline: {}
        text: text
        baseline_text: {}
        shift: {}
        expected: {}
        source: {file: text, line: number}
        points:
          '[]': {'[]': number}
      tests_failed:
        value: number
        count: number
        baseline: {}
        text: text
        baseline_text: {}
        shift: {}
        expected: {}
        source: {file: text, line: number}
        points:
          '[]': {'[]': number}
      tests_skipped:
        value: number
        count: number
        baseline: {}
        text: text
        baseline_text: {}
        shift: {}
        expected: {}
        source: {file: text, line: number}
        points:
          '[]': {'[]': number}
      peak_memory:
        value: number
        count: number
        baseline: {}
        text: text
        baseline_text: {}
        shift: {}
        expected: {}
        source: {file: text, line: number}
        points: {}
    changed: {}
    run: number
    quarantined: flag
    reason: {}
    owner: {}
    tags: {}
    warnings: {}
    history: {}
    queue_seconds: number
    run_seconds: number
    rerun: text
    test_cases:
      '[]': {name: text, outcome: text, seconds: number, message: text, newly_failing: flag, flaky: flag}
    attempt_log:
      '[]':
        number: number
        started: text
        ended: text
        machines: {'[]': text}
        failure:
          blame: text
          cause: text
          host: number
          rank: {}
          hint: text
          evidence:
            '[]': {file: text, line: number, text: text}
    ran_on:
      stack: text
      target: text
      accelerator: {}
      hosts: number
      machines: {'[]': text}
      hardware: text
      python: text
      lock: {}
      image: {}
      git: {commit: text, branch: text, dirty: flag}
      setup: {}
      run: text
      env: {}
      changed_during_job: {}
      packages: {argcomplete: text, blinker: text, crcmod: text, cryptography: text, dbus-python: text, distro: text, httplib2: text,
        lazr-restfulclient: text, lazr-uri: text, oauthlib: text, perf: text, pip: text, pygments: text, pygobject: text,
        pyjwt: text, pyopenssl: text, pyparsing: text, python-apt: text, pyyaml: text, setuptools: text, six: text, toml: text,
        wadllib: text, wheel: text, xmltodict: text, yq: text}
    series: text
    phase: text
    run_state: text
    time: text
    purpose: text
    label: {}
    parent: {}
    needs: {}
    warmup: number
    quarantine: {reason: text, until: text}
    has_files: flag
    provenance:
      '[]':
        label: text
        lines: {'[]': text}
        verbatim: flag
    state: text
    last_good: {}
    since: {job: number, time: text, state: text}
    recent:
      '[]': {job: number, time: text, state: text}
GET jobs/2/files:
  fields:
    folder: text
    entries:
      '[]': {name: text, kind: text, size: number}
    complete: flag
GET diff?before=1&after=8:
  fields:
    jobs:
      '[]':
        id: number
        run: number
        name: text
        series: text
        test: text
        stack: text
        target: text
        owner: text
        tags: {'[]': text}
        state: text
        running: flag
        trouble: text
        failure: {}
        reason: {}
        changed: {'[]': text}
        queue_seconds: number
        run_seconds: number
        label: {}
    diff:
      verdict: text
      reason: {}
      before: {name: text, holds: text}
      after: {name: text, holds: text}
      hlo:
        verdict: text
        reason: {}
        hosts_agree: flag
        odd_hosts:
          before: {}
          after: {}
        hosts: {before: number, after: number}
        differences: {}
        modules:
          '[]':
            verdict: text
            reason: {}
            hosts: {'[]': text}
            before:
              name: text
              file: text
              instructions: number
              fusions: number
              copies: number
              flops: number
              collectives: {}
            after:
              name: text
              file: text
              instructions: number
              fusions: number
              copies: number
              flops: number
              collectives: {}
        helpers_left_out:
          before: {}
          after: {}
      loss:
        verdict: text
        first_step: {}
        reason: text
        metric: text
        tolerance: number
        steps_compared: number
        largest_difference: number
      speed:
        verdict: text
        step_time:
          before: number
          after: number
          change: number
          interval: {}
          runs: {before: number, after: number}
          finding: text
        time_to_first_step:
          before: number
          after: number
          change: number
          interval: {}
          runs: {before: number, after: number}
          finding: text
        peak_memory:
          before: number
          after: number
          change: number
          interval: {}
          runs: {before: number, after: number}
          finding: text
      profile: {}
      resume: {}
      changed:
        '[]': {kind: text, name: text, before: text, after: text}
      warnings: {}
    sections:
      '[]':
        title: text
        verdict: text
        summary: text
        notes: {'[]': text}
        contrasts: {}
        tables:
          '[]':
            heads: {'[]': text}
            numeric: {'[]': flag}
            rows:
              '[]': {'[]': text}
        chart:
          title: text
          curves:
            '[]':
              name: text
              points:
                '[]': {'[]': number}
          marks: {}
GET targets:
  fields:
    days: number
    targets:
      '[]':
        name: text
        hosts_in_use: number
        total: {attempts: number, infra_failures: number, infra_failure_rate: number, queue_median_seconds: number, queue_p95_seconds: number,
          host_hours: number, lost_host_hours: number}
        machines:
          '[]':
            name: text
            blamed: number
            attempts: number
            causes: {node-lost: number, device-fault: number}
            last_job: number
            last_time: text
GET targets/local:
  fields:
    name: text
    days: number
    hosts_in_use: number
    total: {attempts: number, infra_failures: number, infra_failure_rate: number, queue_median_seconds: number, queue_p95_seconds: number,
      host_hours: number, lost_host_hours: number}
    machines:
      '[]':
        name: text
        blamed: number
        attempts: number
        causes: {node-lost: number, device-fault: number}
        last_job: number
        last_time: text
    by_day:
      '[]':
        day: text
        usage: {attempts: number, infra_failures: number, infra_failure_rate: number, queue_median_seconds: number, queue_p95_seconds: number,
          host_hours: number, lost_host_hours: number}
    failures:
      '[]': {job: number, name: text, attempt: number, time: text, cause: text, machine: text}
the nightly schedule:
  name: '@CRON@ UTC'
  cron: '@CRON@'
  timezone: UTC
  tests: [train, check]
  jobs: 2
  next: '2026-12-27T11:53:00Z'
  firings:
  - {due: '2026-12-26T11:53:00Z', outcome: ran, run: 6, times: 1, detail: ''}
  - {due: '2026-12-25T11:53:00Z', outcome: missed, run: null, times: 1, detail: the server was not running}
GET /healthz: {status: ok}
routes:
  at least: [get /api/v1/diff, get /api/v1/history, 'get /api/v1/jobs/{job}', 'get /api/v1/jobs/{job}/file', 'get /api/v1/jobs/{job}/files',
    'get /api/v1/jobs/{job}/log', 'get /api/v1/jobs/{job}/log/search', get /api/v1/openapi.json, get /api/v1/overview, get
      /api/v1/runs, 'get /api/v1/runs/{run}', get /api/v1/schedules, get /api/v1/targets, 'get /api/v1/targets/{target}',
    get /badge.svg, get /healthz, get /metrics, 'post /api/v1/jobs/{job}/accept', 'post /api/v1/jobs/{job}/bisect', 'post
      /api/v1/jobs/{job}/cancel', 'post /api/v1/jobs/{job}/rerun', 'post /api/v1/runs/{run}/cancel', 'post /api/v1/runs/{run}/rerun',
    post /api/v1/schedules/run, post /api/v1/session, post /api/v1/suite/refresh, post /webhooks/github]
Prometheus:
  at least: [process_resident_memory_bytes, shakedown_http_responses_total, shakedown_http_responses_total class, shakedown_job_metric,
    shakedown_job_metric metric, shakedown_job_metric name, shakedown_job_timestamp_seconds, shakedown_job_timestamp_seconds
      name, shakedown_job_verdict, shakedown_job_verdict name, shakedown_job_verdict owner, shakedown_job_verdict quarantined,
    shakedown_job_verdict test, shakedown_job_verdict verdict, shakedown_jobs_unfinished, shakedown_runs_unfinished, shakedown_runs_unfinished
      state, shakedown_schedule_firings_total, shakedown_schedule_firings_total outcome, shakedown_schedule_firings_total
      schedule, shakedown_schedule_next_timestamp_seconds, shakedown_schedule_next_timestamp_seconds schedule, shakedown_suite_broken]
POST runs/6/rerun:
  fields: {run: number}
a stored run again:
  train: [passed, 1, null]
  check: [failed, 1, null]
POST jobs/11/rerun:
  fields: {run: number}
a stored job again:
  first: [passed, 1, null]
POST suite/refresh:
  fields: {}
POST schedules/run:
  fields: {run: number}
the next night:
  train: [passed, 1, null]
  check: [passed, 1, null]
GitHub after an approval and a fix:
  pulls:
    '3': {status: success, verdicts: 1, comments: 1}
    '4': {status: success, verdicts: 1, comments: 1}
    '5': {status: success, verdicts: 1, comments: 1}
  issues:
  - ['Scheduled tests did not run: @CRON@ UTC', closed]
  - ['missing-module: ModuleNotFoundError: No module named ''kernels''', closed]
  - ['rare fails: assertion', open]
  chat: 2
run -k train --var seconds=3 --bisect:
  exit: 1
  fields:
    run: number
    report: text
    outcome: text
    suite: text
    started: text
    ended: text
    git: {commit: text, branch: text, dirty: flag}
    vars: {seconds: text}
    jobs:
      '[]':
        id: number
        name: text
        test: text
        matrix: {}
        verdict: text
        attempts: number
        folder: text
        failure: {}
        diff: {}
        metrics:
          loss: {value: number, count: number, baseline: number}
          step_time: {value: number, count: number, baseline: number}
          score: {value: number, count: number, baseline: number}
          time_to_first_step: {value: number, count: number, baseline: number}
          peak_memory: {value: number, count: number, baseline: number}
        changed:
          '[]': {kind: text, name: text, before: text, after: text}
        run: number
        quarantined: flag
        reason: text
        owner: text
        tags: {'[]': text}
        warnings: {}
        history: {'[]': text}
        queue_seconds: number
        run_seconds: number
        rerun: text
        test_cases: {}
        attempt_log:
          '[]':
            number: number
            started: text
            ended: text
            machines: {'[]': text}
            failure: {}
        ran_on:
          stack: text
          target: text
          accelerator: {}
          hosts: number
          machines: {'[]': text}
          hardware: text
          python: text
          lock: {}
          image: {}
          git: {commit: text, branch: text, dirty: flag}
          setup: {}
          run: text
          env: {STEP_SECONDS: text}
          changed_during_job: {}
        bisect:
          culprits:
            '[]': {kind: text, name: text, before: text, after: text}
          trials: number
          exact: flag
          ending: text
          message: text
          good: number
          bad: number
          metric: text
          host_hours: number
          reproduce: {good: text, bad: text}
          causes:
            '[]':
              culprits:
                '[]': {kind: text, name: text, before: text, after: text, note: text, versions_between: number}
              exact: flag
              reproduce: {good: text, bad: text}
          not_varied: {}
          warnings: {}
          log:
            '[]':
              job: number
              changes: {'[]': text}
              outcome: text
              value: number
a new regression:
- regressed
- 0.5
- - {kind: env, name: STEP_SECONDS, before: '0.5', after: '3'}
run --job first:
  exit: 0
  fields:
    run: number
    report: text
    outcome: text
    suite: text
    started: text
    ended: text
    git: {commit: text, branch: text, dirty: flag}
    vars: {}
    jobs:
      '[]':
        id: number
        name: text
        test: text
        matrix: {}
        verdict: text
        attempts: number
        folder: text
        failure: {}
        diff: {}
        metrics:
          peak_memory: {value: number, count: number, baseline: number}
        changed: {}
        run: number
        quarantined: flag
        reason: {}
        owner: {}
        tags: {}
        warnings: {}
        history: {'[]': text}
        queue_seconds: number
        run_seconds: number
        rerun: text
        test_cases: {}
        attempt_log:
          '[]':
            number: number
            started: text
            ended: text
            machines: {'[]': text}
            failure: {}
        ran_on:
          stack: text
          target: text
          accelerator: {}
          hosts: number
          machines: {'[]': text}
          hardware: text
          python: text
          lock: text
          image: {}
          git: {commit: text, branch: text, dirty: flag}
          setup: {}
          run: text
          env: {}
          changed_during_job: {}
variables:
  at least: [SHAKEDOWN_ATTEMPT, SHAKEDOWN_COORDINATOR, SHAKEDOWN_HOST, SHAKEDOWN_HOSTS, SHAKEDOWN_JOB, SHAKEDOWN_OUTPUT, SHAKEDOWN_RANK,
    SHAKEDOWN_RANKS, SHAKEDOWN_RUN, SHAKEDOWN_SHARED, SHAKEDOWN_SLICE, SHAKEDOWN_SLICES, SHAKEDOWN_SOURCE]
bisect 1 4 --try none:
  exit: 0
  fields:
    job: number
    changes: {}
    outcome: text
    value: number
    side: text
history accept train --reason again:
  exit: 0
  fields:
    accepted:
      '[]':
        job: text
        job_id: number
        reason: text
        levels: {step_time: number}
history import past.csv --job train:
  exit: 0
  json:
    imported: 0
    already_there: 6
    jobs: [train]
history export --format xlml tables:
  exit: 0
  fields:
    exported: number
    files: {'[]': text}
history rename check verify:
  exit: 0
  fields:
    renamed:
      '[]': {from: text, to: text, runs: number}
stack build:
  exit: 0
  fields:
    stacks:
      '[]':
        name: text
        platform: text
        extras: {}
        lock: text
        lock_file: text
        folder: text
        image: {}
        packages: {lib: text}
        changed: {}
        failure: {}
        warnings: {}
stack check small:
  exit: 0
  fields:
    problems: {}
    warnings: {}
    waived: {}
    python: text
    packages: number
    libraries: number
plan:
  exit: 0
  fields:
    jobs:
      '[]':
        name: text
        test: text
        matrix: {hosts: number}
doctor:
  exit: 0
  fields:
    ok: flag
    checks:
      '[]': {target: text, ok: flag, subject: text, detail: text}
cancel:
  exit: 0
  fields:
    run: {}
    cancelled: {}
report --site site:
  exit: 0
  fields: {site: text, runs: number, jobs: number, bytes: number}
gc -n:
  exit: 0
  fields:
    dry_run: flag
    runs: {}
    shared_folders: number
    stacks: number
    bytes: number
    resources: {}
    unfinished: {}
    warnings: {}
init starter:
  exit: 0
  fields:
    suite: text
    notes: {}
