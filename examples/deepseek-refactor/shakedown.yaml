# Did a refactor of DeepSeek change anything, on 4 slices of v6e-32? In a checkout of MaxText, run
#   shakedown run -k deepseek --against main
# for each host's HLO and profile and the loss, before and after, and to resume the old checkpoint with the new code.
# Put in your own context, bucket and image. On this machine, with a shrunken model and MaxText from PyPI:
#   shakedown run -k local --against stack=cpu-remat
version: 1
strict: true

stacks:
  tpu: {image: "example.org/maxtext-dependencies:tpu", env: {PYTHONPATH: src}}
  cpu: {python: "3.12", pip: ["maxtext[tpu]==0.2.7", "jax<0.12.1"]}
  cpu-remat: {extends: cpu, env: {M_REMAT_POLICY: minimal}}

targets:
  gke:
    backend: kubernetes
    context: my-cluster
    queue: multislice-queue
    shared: "gs://my-bucket/shakedown"

tests:
  deepseek:
    stack: tpu
    target: gke
    accelerator: v6e-32
    slices: 4
    retries: 10
    env:
      MODEL: >-
        model_name=deepseek3-test use_batch_split_schedule=true shard_mode=explicit per_device_batch_size=2
        profiler=xplane upload_all_profiler_results=true
    <<: &training
      # Otherwise the schedule follows `steps`, and the resumed run would have another.
      run: >-
        python3 -m maxtext.trainers.pre_train.train run_name=train dataset_type=synthetic learning_rate_schedule_steps=40
        steps="$SHAKEDOWN_STEPS" base_output_directory="$SHAKEDOWN_SHARED" metrics_file="$SHAKEDOWN_OUTPUT/metrics.txt" $MODEL
      steps: 15
      warmup: 3
      resume: {steps: 40}
      timeout: 2h
      stall: 20m

  local:
    stack: cpu
    env:
      JAX_ENABLE_COMPILATION_CACHE: "false"    # only the first host would find its programs there, and wait too long
      # The last two keep it off Google Cloud. So would DECOUPLE_GCLOUD, but then it writes no TensorBoard files.
      MODEL: >-
        hardware=cpu model_name=deepseek3-tiny override_model_config=true base_num_decoder_layers=2
        first_num_dense_layers=1 num_experts=4 num_experts_per_tok=2 vocab_size=512 max_target_length=64
        per_device_batch_size=2 attention=dot_product sparse_matmul=false megablox=false dtype=float32
        enable_goodput_recording=false monitor_goodput=false
    <<: *training
