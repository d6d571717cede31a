# A JAX model server and its benchmark client, as two roles of one job. The client starts once the server has compiled
# its model, and the server is stopped when the client has ended. On this machine: shakedown run -k local
version: 1
strict: true

stacks:
  jax: {pip: ["jax==0.10.2"]}
  plain: {python: "3.12"}

targets:
  cluster: {backend: kubernetes, context: my-cluster}

tests:
  serving:
    matrix: {target: [local, cluster]}
    stack: jax
    timeout: 10m
    roles:
      server:
        run: python serve.py "$SHAKEDOWN_ROLE_SERVER"
        service: true
        ready: {http: /health}
      client:
        stack: plain
        run: python bench.py "http://$SHAKEDOWN_ROLE_SERVER"
    expect:
      successful_requests: {min: 20}
      output_tokens_per_second: {min: 10}
