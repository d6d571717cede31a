- name: json-lines
  title: JSON lines with "step" and "loss"
  first_step: 1
  file: true
  lines:
    - match: ['"loss":', '"loss" :']
      # These words as values mark an evaluation's line. As keys they may be on a training's.
      unless: ['"eval",', '"eval"}', '"eval": true', '"eval":true', '"val",', '"val"}', '"valid",', '"valid"}',
               '"validation",', '"validation"}', '"dev",', '"dev"}', '"test",', '"test"}', ":::MLLOG", '"learning/loss"']
      syntax: json
      step: [step, global_step, iteration]
      process: [rank, process_index, host]
      require: loss
      fields: {loss: loss}
      keep: "*"
      example: '{"step": 3, "loss": 2.5, "step_time": 0.4}'
