# The causes that a signature may name, each with the hint that is shown where the signature has none of its own.
preempted: The scheduler or the cloud took the machine back. Run the job again, from its last checkpoint.
node-lost: A host stopped answering, and its log shows no error. Run the job again, and check that machine's state and events.
device-fault: An accelerator failed. Run the job again on other machines, and have this one drained and checked.
network: A connection failed. Run the job again; if it recurs, check the links, the firewall and name resolution.
capacity: The machines could not be had. Try again later, or in another zone or queue.
image-pull: The image could not be pulled. Check its name and tag, the registry's state and the credentials.
storage: Reading or writing files failed. Run the job again; if it recurs, check the file system or the bucket.
device-busy: Another process holds the accelerator. Find it and end it, or run on another machine.
fixture: A fixture could not be made or removed. Its log is among the job's.
abi-mismatch: A native library was built against another version of one that it loads. `shakedown stack check` names the pair; rebuild it or pin both.
missing-module: A package or a library is not in the stack. Add it, or check which environment the job runs in.
version-conflict: Two packages of the stack do not fit each other. Pin them to releases that do; `shakedown stack diff` shows what moved.
driver-mismatch: The driver on this host does not fit the stack's CUDA. Update the driver, or use a stack built for it.
build-failure: A build step failed. The first compiler error above the evidence is the one to fix.
compiler-crash: The compiler failed on this program. Try the previous release of the stack, and report it with the dumped program.
device-oom: The accelerator's memory ran out. Use a smaller batch, more rematerialisation or more sharding.
host-oom: The host's memory ran out. Ask for more, or use fewer data loader workers and smaller buffers.
non-finite-loss: The loss became NaN or infinite. Check the learning rate, the precision and the data at that step.
assertion: A check in the workload or in its tests failed.
bad-config: The job's settings were refused. Fix the one that the message names.
checkpoint-mismatch: The checkpoint does not fit this model. Restore one that was written with the same settings, or start in an empty folder.
exception: The workload raised an exception. Its traceback is just above the evidence.
expectation: A metric is outside the limits that the test expects.
missing-metric: A metric that the test expects was not logged.
doubt: Some of the job's evidence was not read, or does not fit a healthy job.
incomplete: The job ended before its last step.
hang: The hosts waited for each other until a time limit. Look for one that took another code path, or stalled on input.
timeout: The job reached its time limit. Raise the limit, or find out why it ran slower than usual.
unknown: No line of the logs is a known cause. Read on from the evidence, and add a signature for what you find.
