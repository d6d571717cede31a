"""Real JAX on two hosts, with real Orbax checkpoints, interrupted twice."""

import pytest
import yaml

pytestmark = pytest.mark.timeout(900)

TRAIN = """
    import logging, os, time
    import jax, jax.numpy as jnp
    import orbax.checkpoint as ocp
    from jax.sharding import NamedSharding, PartitionSpec

    logging.basicConfig(level=logging.INFO, force=True)
    jax.distributed.initialize(os.environ["SHAKEDOWN_COORDINATOR"], 2, int(os.environ["SHAKEDOWN_HOST"]))
    rows = NamedSharding(jax.make_mesh((2,), ("data",)), PartitionSpec("data"))
    state = {"w": jax.jit(lambda: jnp.ones(8), out_shardings=rows)()}
    options = ocp.CheckpointManagerOptions(save_interval_steps=5)
    manager = ocp.CheckpointManager(os.environ["SHAKEDOWN_SHARED"] + "/checkpoints", options=options)
    last = manager.latest_step()
    if last is not None:
        state = manager.restore(last, args=ocp.args.StandardRestore(state))
    life = int(os.environ["SHAKEDOWN_ATTEMPT"]) + int(os.environ.get("SHAKEDOWN_RESTART", 0))
    for step in range(0 if last is None else last + 1, 20):
        state, loss = jax.jit(lambda w: ({"w": 0.9 * w}, (w * w).sum()))(state["w"])
        print(f"completed step: {step}, seconds: 0.1, loss: {float(loss)}", flush=True)
        manager.save(step, args=ocp.args.StandardSave(state))
        manager.wait_until_finished()
        if (life, step) in [(1, 7), (2, 12)]:
            time.sleep(600)
"""


@pytest.mark.parametrize("recovery", ["new-attempt", "in-place"])
def test_it_comes_back_from_its_last_save_each_time(project, recovery):
    project.write("train.py", TRAIN)
    test = {
        "stack": "orbax",
        "hosts": 2,
        "run": "python train.py",
        "steps": 20,
        "interrupt": [{"host": 1, "at_step": 8, "how": "SIGILL"}, {"at_step": 13}],
        "recovery": recovery,
        "expect_log": {"saved_steps": [0, 5, 10, 15]},
    }
    stacks = {"orbax": {"pip": ["jax==0.10.2", "orbax-checkpoint"]}}
    project.suite(yaml.safe_dump({"strict": True, "stacks": stacks, "tests": {"t": test}}))
    interruptions = project.run()["t"]["interruptions"]
    assert [(each["restored_step"], each["resumed_step"]) for each in interruptions] == [(5, 6), (10, 11)]
