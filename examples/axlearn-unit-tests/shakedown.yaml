# AXLearn's own unit tests on v5e and v5p TPU VMs, with a pinned JAX and a nightly one; each case gets its own result.
# Put in your own projects, networks, repository and index. On this machine, from PyPI: shakedown run -k local
version: 1
strict: true

stacks:
  pinned:
    python: "3.12"
    pip: [pytest, "--find-links https://storage.googleapis.com/axlearn-wheels/wheels.html"]    # its own TensorFlow
    git: [{url: "https://github.com/apple/axlearn", branch: main, extras: [core]}]
    refresh: 24h
  nightly: {extends: pinned, pre: true, indexes: [https://example.org/jax-nightly/simple], overrides: [jax, jaxlib]}
  # The last release on PyPI among the packages of its day, with the JAX that it pins and with a later one.
  release:
    python: "3.11"
    pip: [axlearn, pytest, "tensorflow-io==0.35.0"]
    as_of: 2024-02-14
    waive:
      - shared-files:tfds-nightly        # seqio asks for the nightly, and AXLearn for the release
      - missing-library:tensorflow-io    # its plug-ins for FFmpeg
  release-later-jax: {extends: release, overrides: ["jax==0.4.23", "jaxlib==0.4.23"]}

targets:
  v5e: {backend: gcp, accelerator: v5litepod-4, project: my-v5e, zone: us-west4-a, network: v5e, subnetwork: v5e}
  v5p: {backend: gcp, accelerator: v5p-8, project: my-v5p, zone: us-east5-a, network: v5p, subnetwork: v5p}

tests:
  unit-tests:
    matrix: {stack: [pinned, nightly], target: [v5e, v5p]}
    <<: &pytest
      run: >-
        python -m pytest -p no:cacheprovider --junitxml "$SHAKEDOWN_OUTPUT/junit.xml" --pyargs
        axlearn.common.normalize_test axlearn.common.schedule_test axlearn.common.module_test
      timeout: 1h

  local:
    matrix: {stack: [release, release-later-jax]}
    <<: *pytest
