# JAX-Toolbox's build-maxtext and its publish job: two stages of one Dockerfile, on two platforms, under a moving tag and a
# dated one. Put this beside that Dockerfile. With `shakedown run --publish` the tags move if the jobs pass; the original
# moves them whatever its tests say.
version: 1
registry: example.org/team

stacks:
  mealkit:
    <<: &build
      containerfile: Dockerfile.maxtext
      build_args:
        BASE_IMAGE: example.org/team/jax:mealkit
        BUILD_DATE: ${{ run.date }}
        URLREF_MAXTEXT: https://example.org/maxtext.git#main
      build_ssh: true
      build_secrets: {SSH_KNOWN_HOSTS: {file: ~/.ssh/known_hosts}}
      platforms: [linux/amd64, linux/arm64]
    stage: mealkit
    publish: ["example.org/team/jax:maxtext-mealkit"]
  final:
    <<: *build
    stage: final
    publish: ["example.org/team/jax:maxtext", "example.org/team/jax:maxtext-${{ run.date }}"]

targets:
  x86: {backend: kubernetes, context: my-cluster, platform: linux/amd64}
  arm: {backend: kubernetes, context: my-arm-cluster, platform: linux/arm64}

tests:
  sources:
    matrix: {stack: [mealkit], target: [x86, arm]}
    run: test -d /opt/maxtext
  imports:
    matrix: {stack: [final], target: [x86, arm]}
    run: python -c "import maxtext"
