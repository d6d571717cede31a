- name: nccl-tests
  title: nccl-tests
  axis: size
  lines:
    - match: busbw
      needs: algbw
      syntax: table
      following: 20000
      step: size
      # The first column of that name: out of place.
      fields: {busbw: bus_bandwidth}
      example: "#  size  count  type  time  algbw  busbw\n  1024  256  float  28.01  0.04  0.07"

- name: mlperf
  title: MLPerf logging
  axis: samples
  first_step: 0
  lines:
    - match: '"key": "train_loss"'
      needs: ":::MLLOG"
      syntax: json
      step: [metadata.samples_count, metadata.step, metadata.step_num]
      without_step: count
      fields: {value: loss}
      example: ':::MLLOG {"key": "train_loss", "value": 8.71, "metadata": {"samples_count": 320}}'

- name: xlml
  title: XLML's JSON lines
  axis: run
  file: true
  lines:
    - match: ['"metrics":', '"dimensions":']
      needs: ['"metrics"', '"dimensions"']
      syntax: json
      without_step: count
      keep: metrics.*
      dimensions: dimensions.*
      example: '{"metrics": {"step_time": 1.97}, "dimensions": {"batch_size": 8}}'
