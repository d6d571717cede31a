"""No fault may end as a clean pass, however its evidence travels. test_conformance.py does this on each back end."""

import pytest
from saboteur import escapes, random_ways


@pytest.mark.parametrize("seed", [1, 2])
def test_every_fault_is_caught_and_no_healthy_job_is_doubted(project, seed):
    assert escapes(project, random_ways(seed, 20), diffs=6) == []
