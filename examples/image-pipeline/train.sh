#!/bin/sh
# Stands in for training, with MaxText's lines.
for step in 0 1 2 3 4; do
  echo "completed step: $step, seconds: 0.5, TFLOP/s/device: 200.0, loss: 2.$((9 - step))"
done
