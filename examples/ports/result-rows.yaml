# XLML's microbenchmarks on a TPU VM. They write one line of JSON for each case, and each becomes a row with a history
# of its own, named after the line's dimensions. Put this at the top of a checkout of accelerator-microbenchmarks.
version: 1

stacks:
  jax: {python: "3.12", pip: ["jax[tpu]"], requirements: requirements.txt}

targets:
  tpu-vm: {backend: gcp, project: my-project, zone: us-east5-a}

tests:
  microbenchmarks:
    accelerator: v5p-8
    stack: jax
    target: tpu-vm
    run: |
      python3 src/run_benchmark.py --config=configs/xlml_v5p_8.yaml
      cp /tmp/microbenchmarks/outputs/metrics_report.jsonl "$SHAKEDOWN_OUTPUT"
    timeout: 2h
