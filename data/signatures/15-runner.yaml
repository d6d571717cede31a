# What Shakedown's host runner and its agent for pods write when they cannot do their part.
# Reasons that say more (a full disk, a lost mount, no memory, a port in use) are left to the later signatures.

- id: runner-workdir
  cause: bad-config
  text: [cannot enter the workdir, 'shakedown-host: cannot enter']
  pattern: '^shakedown.*: (?:No such file|Not a directory|Permission denied|File name too long|Too many levels)'
  hint: The job's folder cannot be entered on this host. Check the test's `workdir`, and that the host has the suite's files.
  example: 'shakedown: cannot enter the workdir /src/models/small: No such file or directory'

- id: runner-program-missing
  cause: missing-module
  text: ['shakedown: cannot start', 'launcher mpi: cannot start', 'launcher mpi: mpirun: command not found']
  pattern: 'No such file|Permission denied|command not found'
  hint: The host lacks a program that Shakedown starts jobs with, or may not run it. Add it to the image or the stack.
  example: 'shakedown: cannot start bash: No such file or directory'

- id: runner-over-a-limit
  cause: bad-config
  text: ['shakedown: cannot start', 'launcher mpi: cannot start']
  pattern: 'Argument list too long|Resource temporarily unavailable|Too many open files'
  hint: The job could not start within this host's limits. Shorten `run` and `env`, or raise ulimit -u and -n.
  example: 'shakedown: cannot start bash: Argument list too long'

- id: runner-port-taken
  cause: device-busy
  text: 'launcher mpi: something else listens on'
  hint: Another process, often a left-over job, holds the port on the first host.
  example: 'shakedown: launcher mpi: something else listens on 198.51.100.7:8476'

- id: runner-address
  cause: bad-config
  text: ['launcher mpi: no host of this job has the address', 'launcher mpi: cannot listen on']
  unless: already in use
  hint: That address is none of the job's hosts'. Check the target's addresses, and any hosts that `run` gives to mpirun.
  example: 'shakedown: launcher mpi: no host of this job has the address 198.51.100.9'

- id: runner-ranks-missing
  role: vague
  cause: incomplete
  text: 'launcher mpi: mpirun exited with status 0, but'
  hint: mpirun hid that some ranks failed or never started. Its own messages, further up in this log, may say why.
  example: 'shakedown: launcher mpi: mpirun exited with status 0, but only 2 of 4 ranks ran to their end'

- id: runner-files
  cause: storage
  text: ['shakedown-host: cannot read', 'shakedown-host: cannot write', 'shakedown-host: cannot create',
         'launcher mpi: cannot read', 'launcher mpi: cannot write']
  hint: The host runner cannot use the attempt's folder. Check that this host has it, with room and the right to write.
  example: 'shakedown-host: cannot read /shared/runs/7/41/attempt-1/attempt.json'

- id: runner-abandoned
  role: stopped
  cause: preempted
  text: 'shakedown: no launcher came to start the job'
  hint: The pod waited for the Shakedown process that made it, which had gone. Run the job again.
  example: 'shakedown: no launcher came to start the job'
