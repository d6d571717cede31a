# xpk's recipes for sub-slicing and super-slicing: a part of a larger slice, and five cubes joined into one.
include: common.yaml

targets:
  parts: {backend: kubernetes, context: my-cluster, queue: multislice-queue, slicing: {within: 4x4}}
  cubes: {backend: kubernetes, context: my-cluster, queue: multislice-queue, slicing: super}

tests:
  sub-slice: {stack: maxtext, target: parts, accelerator: v6e-2x4, run: &devices 'python3 -c "import jax; print(jax.devices())"'}
  super-slice: {stack: maxtext, target: cubes, accelerator: tpu7x-4x4x20, run: *devices}
