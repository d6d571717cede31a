# The keys of a format are described in docs/formats.md.
- name: maxtext
  title: MaxText
  first_step: 0
  lines:
    - match: ["completed step:", "completed profiler activation/deactivation step:"]
      from_match: true
      step: step
      require: loss
      fields:
        seconds: step_time
        TFLOP/s/device: tflops_per_device
        TFLOP/s: tflops_per_device
        Tokens/s/device: tokens_per_second_per_device
        loss: loss
      keep: [total_weights, lm_loss, perplexity, main_model_loss, mtp_loss, dpo_loss, reward_accuracy, moe_lb_loss,
             indexer_loss]
      example: "completed step: 3, seconds: 1.948, TFLOP/s/device: 193.8, Tokens/s/device: 25228.8, loss: 10.269"
  tags: &tags
    learning/loss: loss
    perf/step_time_seconds: step_time
    perf/per_device_tflops_per_sec: tflops_per_device
    perf/per_device_tokens_per_sec: tokens_per_second_per_device

- name: maxtext-file
  title: MaxText's metrics_file
  first_step: 0
  file: true
  lines:
    - match: '"learning/loss"'
      syntax: json
      step: step
      without_step: count
      fields: *tags
      keep: "*"
      example: '{"learning/loss": NaN, "perf/step_time_seconds": 1.97, "step": 3.0, "run_name": "a"}'
