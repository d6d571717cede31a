"""A made-up training's events, both as MaxText's logs and as the entries that ml-goodput-measurement records."""

import datetime

START = 1773044100


class Training:
    def __init__(self):
        self.now = START
        self.attempts = []  # of each, its lines' times and texts
        self.entries = []

    def say(self, text, after=0):
        self.now += after
        self.attempts[-1].append((self.now, text))

    def start(self, queued=0, restored=None):
        self.now += queued
        self.attempts.append([])
        self.say("Starting")
        self.entries += [{"job_start_time": self.now}, {"tpu_init_start_time": self.now}]
        self.say("Found 8 devices", 25)
        self.entries += [{"tpu_init_end_time": self.now}, {"training_prep_start_time": self.now}]
        if restored is not None:
            self.checkpoint("restore", restored, "checkpoint_manager", 12)
        self.say("Model built", 15)
        self.entries.append({"training_prep_end_time": self.now})
        return self

    def checkpoint(self, kind, step, timer, seconds):
        event = {"step": step, "event_type": kind, "directory": "gs://bucket/checkpoints"}
        event |= {f"{timer}_start_time": self.now, f"{timer}_duration_secs": seconds}
        self.entries.append(event)
        self.say(str(event), seconds)

    def steps(self, first, last, compiling=60, seconds=10):
        for step in range(first, last + 1):
            self.entries.append({"step_count": step, "step_start_time": self.now})
            took = seconds + (compiling if step == first else 0)
            self.say(f"completed step: {step}, seconds: {took}, loss: {10 / (1 + step / 20):.3f}", took)
            if step % 20 == 19:
                self.checkpoint("save", step, "checkpoint_manager_blocking", 8)
        return self

    def end(self, after=0):
        self.say("Done", after)
        self.entries.append({"job_end_time": self.now})
        return self

    def logs(self):
        return [
            "".join(f"{moment(time):I%m%d %H:%M:%S.%f} 1 train.py:1] {text}\n" for time, text in lines)
            for lines in self.attempts
        ]

    def export(self, pods=2):
        """As `gcloud logging read` gives it: the newest first."""
        entries = [
            {
                "textPayload": text,
                "timestamp": f"{moment(time):%Y-%m-%dT%H:%M:%S.%fZ}",
                "resource": {"labels": {"pod_name": f"train-job-0-{pod}-abcd{attempt}"}},
            }
            for attempt, lines in enumerate(self.attempts)
            for time, text in lines
            for pod in range(pods)
        ]
        return entries[::-1]


def moment(time):
    return datetime.datetime.fromtimestamp(time, datetime.UTC)


def preempted_twice():
    return Training().start().steps(0, 26).start(90, 19).steps(20, 64).start(45, 59).steps(60, 99).end()
