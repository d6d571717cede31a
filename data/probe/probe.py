"""The part of `doctor --probe` that needs the stack: a sum over all devices, and a file in the bucket."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec


def sum_with_jax(together: bool) -> None:
    jax = import_module("jax")
    if together:
        jax.distributed.initialize(initialization_timeout=120)
    if together and jax.default_backend() == "cpu":
        # Not every release has collectives there.
        print(f"probe: computed JAX {jax.__version__} joined {jax.process_count()} processes on the CPU")
        return
    ones = jax.numpy.ones(jax.local_device_count())
    total = int(jax.pmap(lambda one: jax.lax.psum(one, "all"), "all")(ones)[0])
    assert total == jax.device_count(), f"the sum over {jax.device_count()} devices is {total}"
    print(f"probe: computed JAX {jax.__version__} summed over all devices ({total})")


def sum_with_torch(together: bool) -> None:
    torch = import_module("torch")
    count = torch.cuda.device_count()
    if count == 0:
        print(f"probe: cpu PyTorch {torch.__version__} sees no GPU")
        return
    total = torch.stack([torch.ones((), device=f"cuda:{index}").to("cuda:0") for index in range(count)]).sum()
    if together:
        torch.distributed.init_process_group("nccl")
        torch.distributed.all_reduce(total)
        torch.distributed.destroy_process_group()
    print(f"probe: computed PyTorch {torch.__version__} summed over all devices ({int(total)})")


def write_to_bucket(url: str) -> None:
    """With whichever library the workload itself would use."""
    text = os.environ["SHAKEDOWN_JOB"].encode()
    try:
        if find_spec("tensorstore"):
            folder, _, name = url.rpartition("/")
            import_module("tensorstore").KvStore.open(folder + "/").result().write(name, text).result(timeout=60)
        elif find_spec("gcsfs" if url.startswith("gs:") else "s3fs"):
            with import_module("fsspec").open(url, "wb") as file:
                file.write(text)
        else:
            print("probe: untried the stack has no tensorstore, gcsfs or s3fs")
    except Exception as error:  # each library has its own
        print("probe: unshared", " ".join(repr(error).split()))


def main(met: str, shared_file: str) -> None:
    if "://" in shared_file:
        write_to_bucket(shared_file)
    together = int(os.environ["SHAKEDOWN_HOSTS"]) > 1
    if together and met != "yes":
        return
    if find_spec("jax"):
        sum_with_jax(together)
    elif find_spec("torch") and not find_spec("torch_xla"):
        sum_with_torch(together)


main(*sys.argv[1:])
