version: 1
vars: {seconds: {default: "0.5", history: true}, cron: "0 0 30 1 *"}
github: {select: train, labels: [nightly], owners: {perf-team: [writer]}}
stacks:
  small: {pip: [--no-index, -f wheels, lib], imports: [lib]}
tests:
  train:
    run: bash train.sh
    env: {STEP_SECONDS: "${{ vars.seconds }}"}
    steps: 3
    resume: {steps: 5}
    metrics: {score: {pattern: 'score=(\d+)', better: higher, aggregate: max}}
    expect: {loss: {max: 100}}
    collect: {exclude: ["*.tmp"]}
    timeout: 2h
    owner: perf-team
    tags: [training]
    schedule: ${{ vars.cron }}
  check: {run: bash check.sh, owner: perf-team, schedule: "${{ vars.cron }}"}
  rare: {run: "echo 'AssertionError: rare'; exit 1", schedule: "0 0 29 2 *"}
  unit:
    run: cp junit.xml "$SHAKEDOWN_OUTPUT"; exit 1
    quarantine: {reason: being mended, until: 2999-01-01}
  unlucky:
    matrix: {hosts: [2]}
    retries: 1
    run: "[ $SHAKEDOWN_HOST = 0 ] || { echo 'RuntimeError: CUDA error: uncorrectable ECC error encountered'; exit 1; }"
  first: {stack: small, run: 'env | grep -o ^SHAKEDOWN_[A-Z]*= | sort; echo data >"$SHAKEDOWN_SHARED/data"'}
  held: {needs: first, run: bash hold.sh}
  lost: {needs: first, run: bash hold.sh}
  last:
    needs: [first, held, lost]
    stack: small
    run: cat "${{ needs.first.shared }}/data"; python -c 'import lib; print(lib.__version__)'
