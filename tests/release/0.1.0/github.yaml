pulls:
- number: 3
  title: A change
  user: {login: writer}
  base:
    ref: main
    repo: {id: 1, default_branch: main}
  head:
    ref: topic-@everyone
    repo:
      id: 1
      owner: {login: example}
    sha: 64a6cb818891ac5b0049b43fc7115a09778c0555
  state: open
  updated_at: '2026-12-26T11:53:48Z'
- number: 4
  title: A change
  user: {login: outsider}
  base:
    ref: main
    repo: {id: 1, default_branch: main}
  head:
    ref: topic-@everyone
    repo:
      id: 2
      owner: {login: outsider}
    sha: 5ec0cb7cc4c7c70b704466deef6b23aac2b01e49
  state: open
  updated_at: '2026-12-26T11:53:49Z'
- number: 5
  title: A change
  user: {login: writer}
  base:
    ref: main
    repo: {id: 1, default_branch: main}
  head:
    ref: topic-@everyone
    repo:
      id: 1
      owner: {login: example}
    sha: c8ffaee6f097544a5d0e44311c9e63353bdef3cd
  state: open
  updated_at: '2026-12-26T11:53:49Z'
issues:
- title: 'Scheduled tests did not run: @CRON@ UTC'
  body: |
    <!-- shakedown:issue:no-run-71117ff63c1d -->
    **Running again** in [run 6](https://ci.example.org/#/runs/6). It has gone without 1 run since 2026-12-25.

    No run at 2026-12-25T11:53:00Z (missed):

    ```text
    the server was not running
    ```
  assignees: []
  labels: [nightly]
  number: 1
  state: closed
  user: {login: shakedown-bot}
  state_reason: completed
- title: 'missing-module: ModuleNotFoundError: No module named ''kernels'''
  body: |
    <!-- shakedown:issue:missing-module-554d6e3d72e9 -->
    Scheduled runs fail in 1 job. Shakedown rewrites this text, and closes the issue on recovery.

    | Job | Owner | Since | Failures | Last |
    |---|---|---|--:|---|
    | check | perf-team | 2026-12-26 | 2 | [run 7](https://ci.example.org/#/runs/7) |

    ### The latest failure

    **check** failed: missing-module on host 0, blame: stack

    *evidence:*
    ```text
    host-0.log:1: ModuleNotFoundError: No module named 'kernels'
    ```

    *hint:* A package or a library is not in the stack. Add it, or check which environment the job runs in.

    *owner:* perf-team

    *rerun:*
    ```text
    shakedown run --job check
    ```
  assignees:
  - {login: writer}
  labels: [nightly]
  number: 2
  state: open
  user: {login: shakedown-bot}
comments:
- id: 8589934592
  number: 3
  user: {login: shakedown-bot}
  body: |
    <!-- shakedown:comment:shakedown -->

    ## ✓ Shakedown run 8 passed

    1 passed in 0.2s.

    | Test | Verdict |
    | --- | --- |
    | train | ✓ passed 0.0s |

    ### Worth knowing

    - **history:** improved: step\_time 0.5 is 50.0% below its baseline 1 (in train)
    - **history:** too little history of loss, score, time\_to\_first\_step, peak\_memory to show a small change; only runs of the main branch, with no uncommitted edits, add to the history (in train)

    ### Metrics

    | Job | loss | step\_time | score |
    | --- | --: | --: | --: |
    | train | 98 (+0.0%) | 0.5 s (-50.0%) | 7 (+0.0%) |

    ---
    Commit 64a6cb818891ac5b0049b43fc7115a09778c0555, on top of main at c1360b57d1b1901885c36dc77d43e90910489c73. [Logs and details](https://ci.example.org/#/runs/8).
  created_at: '2026-12-26T11:53:48Z'
  updated_at: '2026-12-26T11:53:48Z'
- id: 8589934593
  number: 4
  user: {login: shakedown-bot}
  body: |
    <!-- shakedown:comment:shakedown -->

    ## Shakedown: waiting for a maintainer's approval

    Someone with write access can start the tests of this one commit, having read it, with the comment `/ok to test 5ec0cb7cc4c7c70b704466deef6b23aac2b01e49`. Each push needs a new one.

    ---
    Commit 5ec0cb7cc4c7c70b704466deef6b23aac2b01e49.
  created_at: '2026-12-26T11:53:49Z'
  updated_at: '2026-12-26T11:53:49Z'
- id: 8589934594
  number: 5
  user: {login: shakedown-bot}
  body: |
    <!-- shakedown:comment:shakedown -->

    ## Shakedown: running


    ---
    Commit c8ffaee6f097544a5d0e44311c9e63353bdef3cd, on top of main at c1360b57d1b1901885c36dc77d43e90910489c73. [Logs and details](https://ci.example.org/#/runs/9).
  created_at: '2026-12-26T11:53:49Z'
  updated_at: '2026-12-26T11:53:49Z'
statuses:
- {state: pending, context: shakedown, description: running, target_url: 'https://ci.example.org/#/runs/8', sha: 64a6cb818891ac5b0049b43fc7115a09778c0555}
- {state: success, context: shakedown, description: 1 passed, target_url: 'https://ci.example.org/#/runs/8', sha: 64a6cb818891ac5b0049b43fc7115a09778c0555}
- {state: pending, context: shakedown, description: waiting for a maintainer's approval, sha: 5ec0cb7cc4c7c70b704466deef6b23aac2b01e49}
- {state: pending, context: shakedown, description: running, target_url: 'https://ci.example.org/#/runs/9', sha: c8ffaee6f097544a5d0e44311c9e63353bdef3cd}
