# XLML's tf_resnet_imagenet on a pod: every VM's TPU worker is restarted, and the first VM drives them all.
version: 1

stacks:
  tensorflow: {python: "3.10", pip: [tensorflow-tpu, tf-keras, tf-models-official]}

targets:
  pod:
    backend: gcp
    project: my-project
    zone: us-central2-b
    accelerator: v4-32
    runtime_version: tpu-vm-tf-nightly-pod
    shared: gs://my-bucket/shakedown
    host_setup: sudo systemctl restart tpu-runtime

tests:
  resnet:
    stack: tensorflow
    target: pod
    run_on: first-host
    env: {TPU_LOAD_LIBRARY: "0", TF_USE_LEGACY_KERAS: "1"}
    run: >-
      python3 -m official.vision.train --experiment resnet_imagenet --mode train_and_eval --tpu "$TPU_NAME"
      --model_dir "$SHAKEDOWN_SHARED" --params_override runtime.distribution_strategy=tpu,trainer.train_steps=320
    timeout: 1h
