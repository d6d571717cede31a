# Proves a port from Flax Linen to NNX. ./make-repository.sh DIR puts both versions in a git repository; in it, run
#   shakedown run --against linen
version: 1
strict: true

stacks:
  flax:
    pip: ["jax==0.10.2", "flax==0.12.8"]

tests:
  train:
    stack: flax
    hosts: 2
    run: python train.py --steps "$SHAKEDOWN_STEPS" --checkpoints "$SHAKEDOWN_SHARED" --profile "$SHAKEDOWN_OUTPUT"
    steps: 15
    warmup: 2
    timeout: 10m
    resume: {steps: 40}
