"""A job's evidence in each format and wrapper that Shakedown reads, for the saboteur."""

import gzip
import json
import math
import struct


def number(loss):
    return "n/a" if loss is None else f"{loss:.4f}"


def json_line(step, loss, padding):
    return json.dumps({"step": step, "note": padding, "loss": loss})


def maxtext_file_line(step, loss, padding):
    return json.dumps({"run_name": padding, "learning/loss": loss, "perf/step_time_seconds": 0.5, "step": step - 1.0})


def megatron_line(step, loss, padding):
    # It leaves a non-finite loss out, and counts it.
    nan = loss is not None and math.isnan(loss)
    field = "" if nan else f" lm loss: {number(loss)} |"
    start = f" iteration {step}/ 10 | elapsed time per iteration (ms): 500.0"
    return f"{start} |{field} number of nan iterations: {nan:d} | {padding}"


# Each takes a step from 1, a loss or None, and text that only makes the line wide.
STEP_LINES = {
    "maxtext": lambda step, loss, padding: (
        f"completed step: {step - 1}, seconds: 0.500, loss: {number(loss)} {padding}"
    ),
    "maxtext-file": maxtext_file_line,
    "json-lines": json_line,
    "megatron": megatron_line,
    "nemo": lambda step, loss, padding: f"{padding} | global_step: {step - 1} | reduced_train_loss: {number(loss)}",
    "torchtitan": lambda step, loss, padding: f"step: {step}  loss: {number(loss)}  {padding}  tps: 18,114",
    "axlearn": lambda step, loss, padding: (
        f"trainer process 0 step {step}] loss={number(loss)} aux={{'a': '{padding}'}}"
    ),
    "pattern": lambda step, loss, padding: f"it {step} {padding} nll={number(loss)}",
}
LOSS_PATTERN = r"it (?P<step>\d+) .*nll=([0-9.]+)"
ROW_PATTERN = r"op=(?P<op>\w+) .*rate=(?P<value>[0-9.]+)"


def masked_crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def event_file(losses):
    def record(payload):
        length = struct.pack("<Q", len(payload))
        return length + masked_crc32c(length) + payload + masked_crc32c(payload)

    def nested(key, payload):
        return bytes([key, len(payload)]) + payload

    def event(step, loss):
        value = nested(0x0A, b"loss") + b"\x15" + struct.pack("<f", math.nan if loss is None else loss)
        return record(b"\x09" + struct.pack("<d", step) + bytes([0x10, step]) + nested(0x2A, nested(0x0A, value)))

    return record(nested(0x1A, b"brain.Event:2")) + b"".join(event(*point) for point in enumerate(losses, 1))


def result_rows(form, rates, padding):
    """Lines with a `bus_bandwidth` for each of three cases."""
    cases = list(zip(("gather", "scatter", "reduce"), (1024, 2048, 4096), rates, strict=True))
    if form == "xlml":
        rows = [{"note": padding, "metrics": {"bus_bandwidth": r}, "dimensions": {"op": op}} for op, _, r in cases]
        return list(map(json.dumps, rows))
    if form == "plain":
        return json.dumps([{"size": size, "bus_bandwidth": rate} for _, size, rate in cases], indent=1).splitlines()
    if form == "pattern":
        return [f"op={op} {padding} rate={rate}" for op, _, rate in cases]
    return ["#  size  count  type  time  algbw  busbw"] + [f" {s} 256 float 28.0 {r} {r}" for _, s, r in cases]


def junit_report(fails, padding):
    result = "<failure message='off by one'/>" if fails else ""
    return [f"<testsuite><testcase name='a' file='{padding}'/>", f"<testcase name='b'>{result}</testcase></testsuite>"]


def encoded(lines, end="\n", encoding="utf-8"):
    return "".join(line + end for line in lines).encode(encoding)


def docker_entries(lines):
    for line in lines:
        for start in range(0, len(line) + 1, 16384):
            entry = {"log": (line + "\n")[start : start + 16384], "stream": "stdout", "time": "2027-01-01T00:00:00Z"}
            yield json.dumps(entry, separators=(",", ":"))


# Any text file may be saved in these ways.
FILE_WRAPPERS = {
    "plain": encoded,
    "crlf": lambda lines: encoded(lines, "\r\n"),
    "gzip": lambda lines: gzip.compress(encoded(lines), mtime=0),
    "utf-16": lambda lines: encoded(lines, "\r\n", "utf-16"),
    "bom": lambda lines: encoded(lines, encoding="utf-8-sig"),
}
# And lines in these too.
LINE_WRAPPERS = {
    "colour": lambda lines: encoded(f"\x1b[32m{line}\x1b[0m" for line in lines),
    "timestamps": lambda lines: encoded(f"2027-01-01T00:00:00.0Z stdout F {line}" for line in lines),
    "docker": lambda lines: encoded(docker_entries(lines)),
}
