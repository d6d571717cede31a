# XLML's maxtext_profile_namegen_example_dag: train, and take figures from the profile.
# Shakedown reads MFU and exposed collectives from it, and memory from the dumped program. It does not read the use of
# HBM bandwidth, which the original also records.
include: common.yaml

tests:
  mixtral:
    stack: maxtext
    target: gke
    accelerator: v4-128
    run: >-
      XLA_FLAGS="--xla_dump_to=$SHAKEDOWN_OUTPUT/hlo --xla_dump_hlo_module_re=jit_train_step"
      python3 -m maxtext.trainers.pre_train.train run_name=profile model_name=mixtral-8x7b dataset_type=synthetic
      enable_checkpointing=false profiler=xplane skip_first_n_steps_for_profiler=5 profiler_steps=3
      steps="$SHAKEDOWN_STEPS" base_output_directory="$SHAKEDOWN_SHARED"
    steps: 10
    timeout: 1h
    expect: {mfu: {min: 0.2}, device_memory: {max: 32e9}}
