- id: feeder-lease
  cause: storage
  pattern: 'lease on shard \d+ expired'
  hint: The data service dropped this reader. Run the job again.
  example: 'feeder: lease on shard 7 expired after 30 s'
- role: harmless
  text: ['probe: CUDA out of memory']
