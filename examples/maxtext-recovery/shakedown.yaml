# Does MaxText come back from its Orbax checkpoints when a host is killed, and again when one is preempted?
# Put in your own context, bucket and image. On this machine, with a shrunken model and MaxText from PyPI:
#   shakedown run -k local
version: 1
strict: true

stacks:
  tpu: {image: "example.org/maxtext-dependencies:tpu", env: {PYTHONPATH: src}}
  cpu: {python: "3.12", pip: ["maxtext[tpu]==0.2.7", "jax<0.12.1"], overrides: ["libtpu; sys_platform == 'never'"]}

targets:
  gke: {backend: kubernetes, context: my-cluster, shared: "gs://my-bucket/shakedown"}

tests:
  tpu:
    stack: tpu
    target: gke
    accelerator: v6e-32
    env: {MODEL: model_name=llama2-7b per_device_batch_size=1}
    interrupt: [{host: 1, at_step: 120}, {host: 5, at_step: 270, how: drain}]
    <<: &training
      run: >-
        python3 -m maxtext.trainers.pre_train.train run_name=train dataset_type=synthetic steps="$SHAKEDOWN_STEPS"
        base_output_directory="$SHAKEDOWN_SHARED" checkpoint_period=50 $MODEL
      steps: 400
      timeout: 2h
      expect_log:
        - {pattern: "'event_type': 'restore'", host: 0, min: 2}
        - {saved_steps: [50, 200, 350]}

  local:
    stack: cpu
    matrix: {recovery: [new-attempt, in-place]}
    recovery: ${{ matrix.recovery }}
    interrupt: [{at_step: 120}, {at_step: 270, how: term}]
    env:
      # The last two keep it off Google Cloud.
      MODEL: >-
        hardware=cpu model_name=deepseek3-tiny override_model_config=true base_num_decoder_layers=2
        first_num_dense_layers=1 num_experts=4 num_experts_per_tok=2 vocab_size=512 max_target_length=64
        per_device_batch_size=2 attention=dot_product sparse_matmul=false megablox=false dtype=float32
        enable_goodput_recording=false monitor_goodput=false
    <<: *training
