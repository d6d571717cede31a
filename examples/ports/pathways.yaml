# XLML's maxtext_e2e_tpu_post_training, for one model: convert it, then tune it in two ways under Pathways.
# MaxText's scripts find each other's checkpoints by a run's name, in a bucket that they name themselves.
include: common.yaml

tests:
  convert:
    <<: &maxtext {stack: maxtext, target: gke, accelerator: v5p-8, workdir: /deps, secrets: HF_TOKEN, timeout: 1h}
    run: bash tests/end_to_end/tpu/gemma3/4b/test_gemma3_to_mt.sh "post-$SHAKEDOWN_RUN"

  tune:
    <<: *maxtext
    needs: convert
    matrix: {method: [sft, rl]}
    launcher: pathways
    env: {JAX_PLATFORMS: "proxy,cpu", ENABLE_PATHWAYS_PERSISTENCE: "1"}
    run: bash tests/end_to_end/tpu/gemma3/4b/test_gemma3_${{ matrix.method }}.sh "post-$SHAKEDOWN_RUN" true
