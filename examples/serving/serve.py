"""Serves a tiny recurrent language model over HTTP, one token to a line."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jax
import jax.numpy as jnp

VOCABULARY, WIDTH = 256, 128
keys = jax.random.split(jax.random.key(0), 3)
embedding = jax.random.normal(keys[0], (VOCABULARY, WIDTH))
mixing = jax.random.normal(keys[1], (WIDTH, WIDTH)) / WIDTH**0.5
output = jax.random.normal(keys[2], (WIDTH, VOCABULARY))


@jax.jit
def decode(state: jax.Array, token: int) -> tuple[jax.Array, jax.Array]:
    state = jnp.tanh(state @ mixing + embedding[token])
    return state, jnp.argmax(state @ output)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200 if self.path == "/health" else 404)
        self.end_headers()

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        state = jnp.zeros(WIDTH)
        for given in request["prompt"]:
            state, token = decode(state, given)
        for _ in range(request["max_tokens"]):
            self.wfile.write(b"%d\n" % int(token))
            state, token = decode(state, int(token))


if __name__ == "__main__":
    decode(jnp.zeros(WIDTH), 0)  # compiles, so that no request is timed with that
    address, _, port = sys.argv[1].rpartition(":")
    ThreadingHTTPServer((address, int(port)), Handler).serve_forever()
