# XLML's maxtext_regular_restore_with_node_disruption: lose a node, come back from a recent save, and find every
# checkpoint in the log and in the bucket. The original deletes the node's VM; here the node is drained.
include: common.yaml

tests:
  restore:
    stack: maxtext
    target: gke
    accelerator: v5p-128
    slices: 2
    run: >-
      python3 -m maxtext.trainers.pre_train.train run_name=restore model_name=llama2-7b dataset_type=synthetic
      checkpoint_period=20 steps="$SHAKEDOWN_STEPS" base_output_directory="$SHAKEDOWN_SHARED"
    steps: 100
    timeout: 1h
    interrupt: {host: 0, at_step: 50, how: drain}
    expect_log:
      - {pattern: ["'event_type': 'restore'", "'directory': 'gs://"]}
      - {saved_steps: [0, 20, 40, 60, 80, 99]}
    expect_files: [restore/checkpoints/0, restore/checkpoints/20, restore/checkpoints/40, restore/checkpoints/60,
                   restore/checkpoints/80, restore/checkpoints/99]
