# XLML's pw_elastic_replica_resize: a Pathways worker is lost three times, and the client carries on each time.
# The original sends the worker SIGILL; here its pod is evicted. Goodput, which pw_mcjax_elastic_goodput takes from a
# recorder in the workload, comes from the job's log.
include: common.yaml

tests:
  elastic:
    stack: maxtext
    target: gke
    accelerator: v6e-16
    slices: 2
    launcher: pathways
    pathways: {elastic_slices: 1}
    run: >-
      python3 -m maxtext.trainers.pre_train.train run_name=elastic dataset_type=synthetic checkpoint_period=10
      enable_single_controller=true elastic_enabled=true elastic_min_slice_count=1
      steps="$SHAKEDOWN_STEPS" base_output_directory="$SHAKEDOWN_SHARED"
    steps: 3000
    timeout: 2h
    recovery: in-place
    interrupt:
      - &lose_a_worker {role: worker, host: 0, at_log: "live slice count: 2", how: evict}
      - *lose_a_worker
      - *lose_a_worker
    expect_log:
      - {pattern: "Sufficient slices active: 2 >= 1", min: 4}
      - {pattern: Elastic attempt}
    expect: {goodput: {min: 0.3}}
