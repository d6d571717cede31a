"""Times requests to serve.py, and prints the result as vLLM's benchmark does."""

import json
import statistics
import sys
import time
import urllib.request

REQUESTS, TOKENS = 20, 64
# The server is a neighbour, whatever proxy this machine uses for the world.
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def seconds_to_first_token(url: str, prompt: bytes) -> float:
    began = time.perf_counter()
    with opener.open(url, json.dumps({"prompt": list(prompt), "max_tokens": TOKENS}).encode()) as answer:
        arrivals = [time.perf_counter() - began for _ in answer]
    assert len(arrivals) == TOKENS, f"{len(arrivals)} of {TOKENS} tokens came"
    return arrivals[0]


if __name__ == "__main__":
    began = time.perf_counter()
    waits = [seconds_to_first_token(f"{sys.argv[1]}/generate", b"prompt %d" % i) for i in range(REQUESTS)]
    print("============ Serving Benchmark Result ============")
    print(f"Successful requests:                     {len(waits)}")
    print(f"Output token throughput (tok/s):         {REQUESTS * TOKENS / (time.perf_counter() - began):.2f}")
    print(f"Median TTFT (ms):                        {statistics.median(waits) * 1000:.2f}")
