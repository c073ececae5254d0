"""Waiting for a condition that another thread or process establishes."""

import time

TIMEOUT_SECONDS = 120


def wait_until(condition):
    """Poll `condition` until it returns true. Fail after `TIMEOUT_SECONDS`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
