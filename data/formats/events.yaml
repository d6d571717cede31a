# Lines that tell of saves, restores, compiling and starts. Their keys are described in docs/goodput.md.
# The first rule that fits a line reads it. A `match` without "heckpoint " or "Finished " adds to the search of every log.
- name: orbax-events
  events:
    # The statistics that a CheckpointManager logs as a Python dictionary, or sends to Cloud Logging as JSON.
    - kind: save
      match: event_type
      pattern:
        - event_type['"]:\s*['"]save['"]
        - &step '[''"]step[''"]:\s*(?:np\.\w+\(|Array\()?(?P<step>\d+)'
        - &directory '[''"]directory[''"]:\s*[''"](?P<directory>[^''"]+)'
        - checkpoint_manager_blocking_duration_secs['"]:\s*(?P<seconds>[\d.e+-]+)
        - synchronous['"]:\s*(?P<stored>[Tt]rue)
      example: "{'step': np.int32(10), 'event_type': 'save', 'directory': '/c', 'checkpoint_manager_blocking_duration_secs': 2.5}"
    - kind: restore
      match: event_type
      pattern:
        - event_type['"]:\s*['"](?P<emergency>emergency_)?restore['"]
        - *step
        - *directory
        - checkpoint_manager_duration_secs['"]:\s*(?P<seconds>[\d.e+-]+)
      example: "{'step': 10, 'event_type': 'emergency_restore', 'directory': '/c', 'checkpoint_manager_duration_secs': 2.5}"
    - kind: save
      phase: stored
      match: Finished save
      pattern: Finished save .*@ (?P<directory>\S*)/(?:\w*_)?(?P<step>\d+)$
      example: "[process=0] [async] Finished save (blocking + background) in 31.20 seconds @ /c/10"
    - kind: save
      phase: stored
      match: Finished saving
      pattern: Finished saving checkpoint .*to `(?P<directory>[^`]*)/(?:\w*_)?(?P<step>\d+)`
      example: "Finished saving checkpoint (finalized tmp dir) to `/c/10`."
    - kind: restore
      match: Finished load
      pattern: &timed-load
        - Finished (?:load|restoring checkpoint) .*?in (?P<seconds>[\d.]+) seconds (?:@|from) (?P<directory>\S*[^\s.])
        - /(?P<step>\d+)\.?$
      example: "[process=0] [sync] Finished load in 2.50 seconds @ /c/10"
    - kind: restore
      match: Finished restoring
      pattern: *timed-load
      example: "Finished restoring checkpoint in 2.50 seconds from /c/10."
    - kind: restore
      match: Finished restoring
      pattern: ['Finished restoring checkpoint from (?P<directory>\S*[^\s.])', '/(?P<step>\d+)\.?$']
      example: "Finished restoring checkpoint from /c/10."

- name: maxtext-events
  events:
    - kind: restore
      phase: begins
      match: "run's directory"
      pattern: restoring .*from this run's directory (?:latest )?step\s+(?P<step>\d+)
      example: "restoring from this run's directory step 10"
    - kind: save
      match: checkpoint save for
      pattern: Started an asynchronous checkpoint save for step (?P<step>\d+)
      example: "Started an asynchronous checkpoint save for step 10"
    # With a small s, older releases also print it for a save that has only begun.
    - kind: save
      match: checkpoint at
      pattern: (?:(?P<stored>S)|s)aved a checkpoint at step (?P<step>\d+)
      example: "Saved a checkpoint at step 10."

- name: axlearn-events
  events:
    # Its time is that of the writing in the background.
    - kind: save
      phase: stored
      match: Serialization of
      pattern: Serialization of (?P<directory>\S+)/step_(?P<step>\d+) completed
      example: "Serialization of gs://b/checkpoints/step_00000010 completed in 31.2 seconds."
    - kind: restore
      phase: begins
      match: checkpoint from
      pattern: Restoring checkpoint from directory (?P<directory>\S+)/step_(?P<step>\d+)
      example: "Restoring checkpoint from directory gs://b/checkpoints/step_00000010"
    - kind: restore
      match: Restored checkpoint at
      pattern: Restored checkpoint at (?P<step>\d+) with
      example: "Restored checkpoint at 10 with restore_input_iter=True"
    - kind: start
      match: Starting loop...
      example: "trainer.py:629] Starting loop..."

- name: megatron-events
  events:
    # Orbax prints this too.
    - kind: save
      phase: begins
      match: checkpoint at
      pattern: '[Ss]aving checkpoint at (?:iteration|step) +(?P<step>\d+)(?: to (?P<directory>\S+))?'
      example: "saving checkpoint at iteration      10 to /c in torch_dist format"
    - kind: save
      phase: stored
      match: checkpoint from
      pattern: &megatron-saved 'uccessfully saved checkpoint (?:from|at) iteration +(?P<step>\d+)(?: to (?P<directory>\S+))?'
      example: "  successfully saved checkpoint from iteration      10 to /c [ t 1/1, p 1/1 ]"
    - kind: save
      phase: stored
      match: checkpoint at
      pattern: *megatron-saved
      example: "  successfully saved checkpoint at iteration      10 to /c"
    - kind: save
      match: "-checkpoint ."
      pattern: 'save-checkpoint \.+: \([\d.]+, (?P<milliseconds>[\d.]+)\)'
      example: "    save-checkpoint ................................: (2400.10, 2500.00)"
    - kind: restore
      match: checkpoint from
      pattern: successfully loaded checkpoint from (?P<directory>\S+) .*at iteration (?P<step>\d+)
      example: "  successfully loaded checkpoint from /c [ t 1/1, p 1/1 ] at iteration 10"
    - kind: restore
      match: "-checkpoint ."
      pattern: 'load-checkpoint \.+: \([\d.]+, (?P<milliseconds>[\d.]+)\)'
      example: "    load-checkpoint ................................: (2400.10, 2500.00)"
    - kind: start
      match: of training step]
      example: "[before the start of training step] datetime: 2026-03-09 08:15:05"

- name: nemo-events
  events:
    - kind: save
      match: Checkpoint Save
      pattern: 'Global Checkpoint Save .*Iteration: (?P<step>\d+) .*Save duration: (?P<seconds>[\d.]+)s'
      example: "Global Checkpoint Save : Rank: 0 : Iteration: 10 : Start time: 1773044105.7s : Save duration: 2.500s"
    - kind: restore
      match: Checkpoint Load
      pattern: 'Global Checkpoint Load .*load_checkpoint: (?P<seconds>[\d.]+)s'
      example: "Global Checkpoint Load : Rank : 0 : Start time : 1773044105.7s : Time spent in load_checkpoint: 2.500s"

- name: lightning-events
  events:
    - kind: restore
      match: checkpoint at
      pattern: Restored all states from the checkpoint at (?P<directory>\S+)
      example: "Restored all states from the checkpoint at /c/last.ckpt"

- name: torchtitan-events
  events:
    - kind: save
      match: Finished saving
      pattern: &titan-saved Finished (?:saving|staging) the checkpoint .*?in (?P<seconds>[\d.]+) seconds
      example: "Finished saving the checkpoint (or staging if async is enabled)in 2.50 seconds."
    - kind: save
      match: Finished staging
      pattern: *titan-saved
      example: "Finished staging the checkpoint in 2.50 seconds."
    - kind: restore
      phase: begins
      match: checkpoint from
      pattern: ['Loading the checkpoint from (?P<directory>\S*[^\s.])', 'step-(?P<step>\d+)\.?$']
      example: "Loading the checkpoint from /c/step-10."
    - kind: restore
      phase: begins
      match: checkpoint at
      pattern: Loading the checkpoint at step (?P<step>\d+)
      example: "Loading the checkpoint at step 10."
    - kind: restore
      match: Finished load
      pattern: Finished loading the checkpoint in (?P<seconds>[\d.]+) seconds
      example: "Finished loading the checkpoint in 2.50 seconds."
    - kind: start
      match: Training starts at
      example: "Training starts at step 11"

- name: hugging-face-events
  events:
    - kind: save
      match: model checkpoint to
      pattern: Saving model checkpoint to (?P<directory>\S+)/(?:tmp-)?checkpoint-(?P<step>\d+)
      example: "Saving model checkpoint to out/checkpoint-10"
    - kind: restore
      match: from global step
      pattern: (?:Continuing|Resuming) training from global step (?P<step>\d+)
      example: "  Continuing training from global step 10"

- name: jax-events
  events:
    # With JAX_LOG_COMPILES=1.
    - kind: compile
      match: Finished XLA
      pattern: Finished XLA compilation of .* in (?P<seconds>[\d.e+-]+) sec
      example: "Finished XLA compilation of jit(train_step) in 2.5 sec"

- name: shakedown-events
  events:
    - kind: restart
      match: "`run` again"
      pattern: '^shakedown: interruption \d+: starting'
      example: "shakedown: interruption 1: starting `run` again"
