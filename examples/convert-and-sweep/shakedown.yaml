# Converts Hugging Face's checkpoints on CPUs, then trains from each on TPUs, with a floor for each model size.
# Put in your own context, bucket, image and floors, and export HF_TOKEN. On this machine: shakedown run -k local
version: 1
strict: true

stacks:
  maxtext: {image: "example.org/maxtext:tpu"}
  cpu: {python: "3.12", pip: ["maxtext[tpu]==0.2.7", "jax<0.12.1"], env: {DECOUPLE_GCLOUD: "TRUE"}}

targets:
  gke: {backend: kubernetes, context: my-cluster, queue: multislice-queue, shared: "gs://my-bucket/shakedown"}
  # The queue that xpk makes covers only chips, so it would never admit a job that requests cpu or memory.
  gke-cpus: {backend: kubernetes, context: my-cluster, shared: "gs://my-bucket/shakedown"}

tests:
  convert:
    matrix: &models {model: [qwen3-0.6b, qwen3-4b, qwen3-8b]}
    stack: maxtext
    target: gke-cpus
    resources: {cpu: 16, memory: 128Gi}
    secrets: [HF_TOKEN]
    run: >-
      python3 -m maxtext.checkpoint_conversion.to_maxtext model_name=${{ matrix.model }} hardware=cpu
      skip_jax_distributed_system=true base_output_directory="$SHAKEDOWN_SHARED"
    timeout: 2h

  train:
    matrix: *models
    stack: maxtext
    target: gke
    accelerator: v6e-16
    needs: [convert]
    env: {CONVERTED: "${{ needs.convert.shared }}"}
    run: >-
      python3 -m maxtext.trainers.pre_train.train run_name=train model_name=${{ matrix.model }} dataset_type=synthetic
      load_parameters_path="$CONVERTED/0/items" steps="$SHAKEDOWN_STEPS" base_output_directory="$SHAKEDOWN_SHARED"
    steps: 15
    warmup: 3
    timeout: 1h
    expect: {tflops_per_device: {min: 100}}
    overrides:
      - {when: {model: qwen3-4b}, expect: {tflops_per_device: {min: 200}}}
      - {when: {model: qwen3-8b}, expect: {tflops_per_device: {min: 250}}}

  # Real checkpoints are too large for a laptop, so here one step of training makes them.
  local-checkpoint:
    matrix: &widths {width: [32, 64]}
    stack: cpu
    run: &tiny >-
      python3 -m maxtext.trainers.pre_train.train run_name=train hardware=cpu dataset_type=synthetic attention=dot_product
      base_emb_dim=${{ matrix.width }} base_mlp_dim=64 base_num_decoder_layers=1 head_dim=16 base_num_query_heads=4
      base_num_kv_heads=4 vocab_size=512 max_target_length=64 per_device_batch_size=2
      steps="$SHAKEDOWN_STEPS" base_output_directory="$SHAKEDOWN_SHARED"
    steps: 1

  local-train:
    matrix: *widths
    stack: cpu
    needs: [local-checkpoint]
    env: {M_LOAD_PARAMETERS_PATH: "${{ needs.local-checkpoint.shared }}/train/checkpoints/0/items"}
    run: *tiny
    steps: 15
    warmup: 3
    expect: {tokens_per_second_per_device: {min: 40}}
    overrides:
      - {when: {width: 64}, expect: {tokens_per_second_per_device: {min: 20}}}
