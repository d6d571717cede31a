# Do the hosts find each other, on three stacks, on TPU VMs and on GKE, with one slice and with two? Every night.
# Put in your own project, context, image and index. On this machine: shakedown run -k local
version: 1
strict: true

stacks:
  stable: {pip: [jax], refresh: 24h}
  stable-stack: {image: "example.org/jax-ai-image/tpu:latest"}
  nightly: {pip: [jax], pre: true, indexes: [https://example.org/jax-nightly/simple]}

targets:
  tpu-vm: {backend: gcp, accelerator: v5p-8, project: my-project, zone: us-east5-a}
  gke: {backend: kubernetes, accelerator: v5p-8, context: my-cluster, queue: multislice-queue}

tests:
  distributed-init:
    matrix: {stack: [stable, stable-stack, nightly], target: [tpu-vm, gke], slices: [1, 2]}
    schedule: "0 4 * * *"
    timeout: 10m
    run: &init python -c "import jax; jax.distributed.initialize(); assert jax.process_count() == $SHAKEDOWN_HOSTS"

  local: {stack: stable, matrix: {slices: [1, 2]}, timeout: 10m, run: *init}
