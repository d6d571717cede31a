# XLML's maxtext_gpu_end_to_end: grow a pool of GPU nodes, test on it, and shrink it again.
# The original grows the pool once for all its tests, and leaves it grown if one fails. Here each job does both.
include: common.yaml

fixtures:
  gpu-pool:
    exclusive: true
    env: {RESIZE: "gcloud container clusters resize my-cluster --quiet --region us-east5 --node-pool gpus --num-nodes"}
    up: |
      $RESIZE ${{ matrix.hosts }}
      kubectl --context my-cluster wait --for=condition=Ready --timeout=5m nodes --all
    down: $RESIZE 0

stacks:
  maxtext-gpu: {image: "example.org/maxtext-gpu:stable"}

tests:
  llama2-7b:
    uses: gpu-pool
    matrix: {hosts: [1, 2]}
    stack: maxtext-gpu
    target: gke
    accelerator: h100-80gb-8
    workdir: /deps
    run: bash src/maxtext/configs/gpu/a3/llama_2_7b/${{ matrix.hosts }}vm.sh
    timeout: 5h
