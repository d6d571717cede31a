# MaxText's benchmark_runner, which keeps tuned models and sets of XLA flags in Python and starts xpk for each.
# Here they are rows of a matrix. Someone has to copy them over, since a suite runs no code to list its jobs.
include: common.yaml

x-flags: &dense --xla_tpu_scoped_vmem_limit_kib=98304

tests:
  tuned:
    matrix:
      model: [llama2-70b, mixtral-8x7b]
      include:
        - {model: llama2-70b, settings: per_device_batch_size=4 remat_policy=full, flags: *dense}
        - {model: mixtral-8x7b, settings: per_device_batch_size=12 ici_fsdp_parallelism=-1, flags: ""}
    stack: maxtext
    target: gke
    accelerator: v6e-256
    env: {LIBTPU_INIT_ARGS: "${{ matrix.flags }}"}
    run: >-
      python3 -m maxtext.trainers.pre_train.train run_name=tuned model_name=${{ matrix.model }} ${{ matrix.settings }}
      dataset_type=synthetic enable_checkpointing=false steps="$SHAKEDOWN_STEPS" base_output_directory="$SHAKEDOWN_SHARED"
    steps: 20
