# The cluster and the image that most of the ports share. Put in your own context, bucket and images.
version: 1

stacks:
  maxtext:
    image: example.org/maxtext:nightly
    pathways: {server: "example.org/pathways/server:jax-0.9", proxy: "example.org/pathways/proxy:jax-0.9"}

targets:
  gke: {backend: kubernetes, context: my-cluster, queue: multislice-queue, shared: "gs://my-bucket/shakedown"}
