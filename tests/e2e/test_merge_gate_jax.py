"""A team's week with real JAX and Flax: one history, a change that is meant, and a slip that is named by its layer."""

import pytest
from gating import commit
from serving import TOKEN
from test_shared_history import Team

SUITE = """
    stacks: {flax: {pip: ["jax==0.10.2", "flax==0.12.8"]}}
    tests:
      train:
        stack: flax
        run: python train.py
        steps: 4
        timeout: 10m
        metrics:  # constants, in place of what the machine's load would make regress
          time_to_first_step: {pattern: 'seconds: ([0-9.]+)'}
          peak_memory: {pattern: 'seconds: ([0-9.]+)'}
"""
LOOP = """
    inputs = jax.random.normal(jax.random.key(1), (8, 16))

    @jax.jit
    def train_step(weights):
        loss, gradients = jax.value_and_grad(lambda it: ((apply(it, inputs) - 1) ** 2).mean())(weights)
        return jax.tree.map(lambda weight, gradient: weight - 0.05 * gradient, weights, gradients), loss

    for step in range(4):
        weights, loss = train_step(weights)
        print(f"completed step: {step}, seconds: 1.0, loss: {loss:.7f}")
"""
LINEN = """
    import flax.linen as nn
    import jax

    class Layer(nn.Module):
        slot: int

        @nn.compact
        def __call__(self, x):
            hidden = nn.gelu(nn.LayerNorm(name="norm")(x))
            return x + nn.Dense(16, name="mlp")(hidden)

    class Model(nn.Module):
        @nn.compact
        def __call__(self, x):
            for slot in range(4):
                x = nn.remat(Layer)(slot, name=f"layer_{slot}")(x)
            return x

    apply = Model().apply
    weights = Model().init(jax.random.key(0), jax.numpy.ones((8, 16)))
"""
NNX = """
    import jax
    from flax import nnx

    class Layer(nnx.Module):
        def __init__(self, slot, rngs):
            self.slot, self.mlp = slot, nnx.Linear(16, 16, rngs=rngs)

        def __call__(self, x):
            hidden = nnx.gelu(x)
            return x + self.mlp(hidden)

    class Model(nnx.Module):
        def __init__(self, rngs):
            self.layers = nnx.List([Layer(slot, rngs) for slot in range(4)])

        def __call__(self, x):
            for layer in self.layers:
                x = layer(x)
            return x

    graph, weights = nnx.split(Model(nnx.Rngs(0)))
    apply = lambda weights, x: nnx.merge(graph, weights)(x)
"""
SCANNED = """
    import jax
    import shakedown

    @jax.checkpoint
    def layer(x, slotted):
        slot, weight = slotted
        hidden = jax.nn.gelu(x)
        return shakedown.record("layer", x + hidden @ weight), None

    apply = lambda weights, x: jax.lax.scan(layer, x, (jax.numpy.arange(4), weights))[0]
    weights = jax.random.normal(jax.random.key(0), (4, 16, 16)) / 8
"""
pytestmark = pytest.mark.xdist_group("flax")


def line_of(text, words):
    return next(number for number, line in enumerate(text.lstrip("\n").splitlines(), 1) if words in line)


def start(project, model):
    project.git("init", "-q")
    commit(project, **{"shakedown.yaml": SUITE, "train.py": model + LOOP})
    return project


def test_a_change_that_is_meant_is_approved_and_a_slip_is_named(tmp_path, serve):
    team = Team(tmp_path, serve, lambda project: start(project, LINEN))
    first = team.run()["metrics"]["loss"]["value"]
    assert team.run()["metrics"]["loss"]["baseline"] == pytest.approx(first)

    team.runner.git("checkout", "-qb", "deeper")
    meant = LINEN.replace("nn.gelu(", "3 * nn.relu(")
    commit(team.runner, "Scale the activations", **{"train.py": meant + LOOP.replace("0.05", "0.001")})
    job = team.run("--against", "origin/main", status=1)
    assert job["verdict"] == "regressed" and "above its baseline" in job["reason"]
    there = team.server.get("/api/v1/runs/3")["jobs"][0]["id"]
    team.call("approve", there, "--server", team.server.url, "--reason", "it trains better later", token=TOKEN)
    assert team.server.get("/api/v1/runs/3")["summary"]["outcome"] == "passed"

    team.runner.git("checkout", "-q", "main")
    team.runner.git("merge", "-q", "--squash", "deeper")
    team.land()
    night = team.run()
    assert night["metrics"]["loss"]["value"] > 2 * first and "approved: it trains better later" in night["history"][0]

    team.runner.git("checkout", "-qb", "tidy")
    slip = meant.replace('name="norm"', 'name="norm", epsilon=0.1 if self.slot == 2 else 1e-6')
    commit(team.runner, "Tidy up", **{"train.py": slip + LOOP.replace("0.05", "0.001")})
    diff = team.run("--against", "origin/main", status=1)["diff"]
    assert (diff["arrays"]["first"], diff["arrays"]["last_agreeing"]) == ("layer_2/norm", "layer_1")
    assert f"layer_2/norm (train.py:{line_of(slip, 'epsilon')}) is the first that parts" in diff["why"]
    assert "layer_0/mlp (gradient)" in [array["name"] for array in diff["arrays"]["differences"]]


@pytest.mark.parametrize(
    ("model", "old", "new", "first", "words"),
    [
        (NNX, "nnx.gelu(x)", "nnx.gelu(x) * (1.01 if self.slot == 2 else 1)", "layers/2/mlp", "self.mlp(hidden)"),
        (SCANNED, "gelu(x)", "gelu(x) * (1 + 0.01 * (slot == 2))", "layer[2]", "shakedown.record"),
    ],
    ids=["nnx", "scanned"],
)
def test_other_models_are_recorded_too(project, model, old, new, first, words):
    start(project, model).write("train.py", model.replace(old, new) + LOOP)
    arrays = project.run("--against", "main", status=1)["train"]["diff"]["arrays"]
    assert (arrays["first"], arrays["differences"][0]["line"]) == (first, line_of(model, words))
    assert first + " (gradient)" in [array["name"] for array in arrays["differences"]]
