# Builds two stages of one Containerfile, tests them, and only then moves their tags.
# Put in your registry and log in to it, export INDEX_TOKEN, commit, and run: shakedown run --publish
version: 1
registry: example.org/team

vars:
  base: docker.io/library/busybox:1.37
  ref: {default: main, history: true}

stacks:
  sources:
    containerfile: Containerfile
    stage: sources
    build_args: {BASE: "${{ vars.base }}", MODEL_REF: "${{ vars.ref }}"}
    build_secrets: [INDEX_TOKEN]
    publish: [latest]
  final:
    extends: sources
    stage: final
    publish: [latest, "nightly-${{ run.date }}"]

tests:
  train:
    stack: final
    run: sh /opt/model/train.sh
    steps: 5
    expect: {loss: {max: 3}}
  # It needs `train`, so the first stage is published only together with the second.
  pinned:
    stack: sources
    needs: [train]
    env: {REF: "${{ vars.ref }}"}
    run: grep -Fx "$REF" /opt/model/ref
