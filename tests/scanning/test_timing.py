import sys

import pytest

from fixhunt.scanning.timing import quick_thread_switches


@pytest.mark.parametrize("own", [0.005, 0.0293, 0.00005])
@pytest.mark.parametrize("first_to_end", [0, 1])
def test_the_last_of_overlapping_scans_puts_the_switch_interval_back(own, first_to_end):
    original = sys.getswitchinterval()
    sys.setswitchinterval(own)
    before = sys.getswitchinterval()
    try:
        scans = [quick_thread_switches(), quick_thread_switches()]
        for scan in scans:
            scan.__enter__()
        scans.pop(first_to_end).__exit__(None, None, None)
        assert sys.getswitchinterval() < 0.001
        scans.pop().__exit__(None, None, None)
        assert sys.getswitchinterval() == before
    finally:
        sys.setswitchinterval(original)
