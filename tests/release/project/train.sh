#!/bin/bash
bash hold.sh
mkdir -p "$SHAKEDOWN_OUTPUT/hlo"
cp step.hlo "$SHAKEDOWN_OUTPUT/hlo/module_0001.jit_step.cpu_after_optimizations.txt"
first=$(cat "$SHAKEDOWN_SHARED/step" 2>/dev/null || echo 0)
for ((step = first; step < SHAKEDOWN_STEPS; step++)); do
  echo "completed step: $step, seconds: $STEP_SECONDS, loss: $((100 - step))"
done
echo score=7
echo "$SHAKEDOWN_STEPS" >"$SHAKEDOWN_SHARED/step"
