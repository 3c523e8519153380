"""Training through seeded random faults, on the test cluster."""

import pytest

from scripts.campaign import METHODS, campaign


@pytest.mark.thorough
def test_a_short_fault_campaign(rig):
    failed, counts = campaign(rig, range(8), list(METHODS))
    assert not failed
    assert counts["resumed"] and counts["worker restarted"]
