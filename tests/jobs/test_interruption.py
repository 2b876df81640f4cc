"""A stop that the interrupted work hides."""

import time
from contextlib import suppress

import pytest

from jobs.queue.interruption import interruptible, keep_result, request_stop


@pytest.fixture(autouse=True)
def _own_process_state(monkeypatch):
    monkeypatch.setattr("jobs.queue.interruption._stop_requested", False)


def fail_in_the_clean_up():
    try:
        request_stop(0, None)
    finally:
        raise FileNotFoundError("objects")


def test_an_error_of_the_clean_up_does_not_count():
    with pytest.raises(KeyboardInterrupt), interruptible():
        fail_in_the_clean_up()


def test_an_error_that_became_a_result_does_not_count_either():
    with pytest.raises(KeyboardInterrupt), interruptible(), suppress(OSError):
        fail_in_the_clean_up()


def test_a_stop_that_a_destructor_swallows_comes_again():
    class Dying:
        def __del__(self):
            request_stop(0, None)

    went_on = False
    with suppress(KeyboardInterrupt), interruptible():
        Dying()
        time.sleep(30)
        went_on = True
    assert not went_on


def test_a_whole_result_is_kept():
    with interruptible():
        with pytest.raises(KeyboardInterrupt):
            request_stop(0, None)
        keep_result()
