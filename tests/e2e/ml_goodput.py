"""Reads lists of recorded entries from standard input, and prints ml-goodput-measurement's percentages for each."""

import datetime
import json
import sys
import tempfile

from ml_goodput_measurement.src.goodput import GoodputCalculator


class Recorded:
    """Stands in for Cloud Logging."""

    def __init__(self, entries):
        self.entries = entries

    def read_new_entries(self, *_):
        return self.entries, (datetime.datetime.now(datetime.UTC), "last"), {}


def percentages(entries):
    with tempfile.TemporaryDirectory() as cache:
        calculator = GoodputCalculator("job", "log", Recorded(entries), cache_dir=cache)
        goodput, badput, _ = calculator.get_job_goodput(include_badput_breakdown=True)
    return {"GOODPUT": goodput} | {kind.name: share for kind, share in badput.items()}


print(json.dumps([percentages(entries) for entries in json.load(sys.stdin)]))
