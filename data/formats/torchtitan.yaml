- name: torchtitan
  title: torchtitan
  first_step: 1
  lines:
    - match: [" tps: ", " wps: "]
      unless: validate step
      step: step
      require: loss
      fields:
        loss: loss
        tps: tokens_per_second_per_device
        wps: tokens_per_second_per_device
        tflops: tflops_per_device
        mfu: {metric: mfu, scale: 0.01}
      keep: [grad_norm, memory]
      example: "step: 10  loss:  8.7163  memory: 61.20GiB(77.41%)  tps: 18,114  tflops: 1,056.63  mfu: 35.98%"
  tags:
    loss_metrics/global_avg_loss: loss
    throughput(tps): tokens_per_second_per_device
