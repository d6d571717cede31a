# Three jobs of MaxText's CI, for a suite at the top of its repository. analyze_code_changes is `paths`, with
# `shakedown run --changed-since origin/main`; track_performance is `slower_cases`; and hlo_diff_test with its stored files is
# `compare`, with `--compile-only --against origin/main`, which needs no file.
include: common.yaml

x-pytest: &pytest
  stack: maxtext
  target: gke
  accelerator: v6e-4
  run: python3 -m pytest $CASES --junitxml "$SHAKEDOWN_OUTPUT/junit.xml"
  shards: 2
  slower_cases: {by: 20%, at_least: 15s}

tests:
  post-training:
    <<: *pytest
    env: {CASES: tests/post_training}
    paths: [src/maxtext/trainers/post_train, tests/post_training]
  inference:
    <<: *pytest
    env: {CASES: tests/inference}
    paths: [src/maxtext/inference, tests/inference]
  hlo:
    matrix: {model: [llama3-8b, qwen3-1.7b]}
    stack: maxtext
    target: gke
    accelerator: v6e-4
    paths: [src/maxtext/layers, src/maxtext/models]
    run: >-
      python3 -m maxtext.trainers.pre_train.train run_name=hlo model_name=${{ matrix.model }} dataset_type=synthetic
      override_model_config=true base_num_decoder_layers=4 max_target_length=128 enable_checkpointing=false
      steps="$SHAKEDOWN_STEPS" base_output_directory="$SHAKEDOWN_OUTPUT"
    steps: 2
    compare: {hlo: same}
