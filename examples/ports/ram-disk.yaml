# XLML's maxtext_emc_and_mtc_orbax_save_local, with a check of the replicator's log: multi-tier checkpoints on
# GKE's RAM disk. The cluster can have one CheckpointConfiguration, so the jobs that need one take turns.
include: common.yaml

fixtures:
  checkpointing:
    exclusive: true
    up: |
      kubectl --context my-cluster delete --ignore-not-found -f ram-disk.json
      kubectl --context my-cluster create -f ram-disk.json
    down: kubectl --context my-cluster delete --ignore-not-found -f ram-disk.json

targets:
  gke-ram-disk:
    backend: kubernetes
    context: my-cluster
    shared: gs://my-bucket/shakedown
    ramdisk: {path: /local, multi_tier: true}
    node_logs:
      replicator: {namespace: gke-managed-checkpointing, pods: multitier-driver, container: replication-worker}

tests:
  multi-tier:
    uses: checkpointing
    stack: maxtext
    target: gke-ram-disk
    accelerator: v5p-128
    slices: 2
    run: >-
      python3 -m maxtext.trainers.pre_train.train run_name=tiers model_name=llama2-7b dataset_type=synthetic
      enable_emergency_checkpoint=true enable_multi_tier_checkpointing=true local_checkpoint_directory=/local
      local_checkpoint_period=20 multi_tier_checkpointing_backup_interval_minutes=1
      steps="$SHAKEDOWN_STEPS" base_output_directory="$SHAKEDOWN_SHARED"
    steps: 100
    timeout: 1h
    expect_log:
      - {saved_steps: [0, 20, 40, 60, 80, 99]}
      - {file: replicator.log, pattern: 'backup for step \d+'}
