# MaxText's promote_docker_image: test an image that was built elsewhere, and only then call it verified and latest.
#   shakedown run retag.yaml --var build=1234 --publish
include: common.yaml
vars:
  build: {default: "0", history: true}

stacks:
  candidate:
    image: example.org/maxtext:${{ vars.build }}
    publish: ["example.org/maxtext:verified-${{ vars.build }}", "example.org/maxtext:latest"]

tests:
  pre-training:
    stack: candidate
    target: gke
    accelerator: v5p-8
    run: >-
      python3 -m maxtext.trainers.pre_train.train run_name=candidate dataset_type=synthetic
      steps="$SHAKEDOWN_STEPS" base_output_directory="$SHAKEDOWN_SHARED"
    steps: 10
