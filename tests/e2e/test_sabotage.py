"""No fault may end as a clean pass, however its evidence travels. test_conformance.py does this on each back end."""

import pytest
from saboteur import FAULTS, escapes, random_cases


@pytest.mark.parametrize("seed", [1, 2])
def test_every_fault_is_caught_and_no_healthy_job_is_doubted(project, seed):
    assert escapes(project, random_cases(seed, 15 * len(FAULTS)), diffs=5 * len(FAULTS)) == []
