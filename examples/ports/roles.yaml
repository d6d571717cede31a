# JAX-Toolbox's jax-vllm-offloading-transfer-eks: a gateway on a CPU node, vLLM on one GPU node and JAX on another.
# The original's two GPU programs each poll the gateway's port in a loop of their own.
version: 1

stacks:
  offloading: {image: "example.org/jax-inference-offloading:nightly"}

targets:
  eks: {backend: kubernetes, context: my-cluster, secrets: {HF_TOKEN: hugging-face/token}}

tests:
  transfer:
    stack: offloading
    target: eks
    accelerator: p5.48xlarge
    workdir: /opt/jtbx/jax-inference-offloading
    env: {MODEL_NAME: meta-llama/Llama-3.1-8B-Instruct, GATEWAY_PORT: "50051", TRANSFER_MODE: grouped}
    timeout: 1h
    roles:
      gateway:
        service: true
        ready: {port: 50051}
        accelerator: none
        resources: {cpu: 2, memory: 8Gi}
        run: python jax_inference_offloading/controller/gateway.py
      rollout:
        env: {VLLM_TENSOR_PARALLEL_SIZE: "8", VLLM_DISTRIBUTED_BACKEND: ray, VLLM_LOAD_FORMAT: dummy}
        setup: ray start --head --num-gpus 8
        run: GATEWAY_URL=$SHAKEDOWN_ROLE_GATEWAY python examples/rollout.py
      trainer:
        run: GATEWAY_URL=$SHAKEDOWN_ROLE_GATEWAY python examples/trainer.py
