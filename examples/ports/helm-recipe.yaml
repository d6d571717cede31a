# XLML's a3ultra_recipes_llama3-1-70b_maxtext, which installs a Helm chart and works out MFU from the logged rate.
# That needs no key here. For NeMo, which logs no rate, add mfu: {formula: TFLOP_OF_A_DEVICES_STEP / step_time / 989}.
# `helm template ... | shakedown init --from-jobset -` writes such a test from your own chart.
include: common.yaml

stacks:
  recipe: {image: "example.org/maxtext-gpu:recipe"}

tests:
  llama3.1-70b:
    matrix: {hosts: [32, 64]}
    stack: recipe
    target: gke
    accelerator: h200-141gb-8
    run: >-
      python3 -m maxtext.trainers.pre_train.train run_name=recipe hardware=gpu model_name=llama3.1-70b
      dataset_type=synthetic enable_checkpointing=false steps="$SHAKEDOWN_STEPS" base_output_directory="$SHAKEDOWN_SHARED"
    steps: 20
    warmup: 2
    timeout: 2h
    metrics:
      step_time: {aggregate: mean}
      tflops_per_device: {aggregate: mean}
