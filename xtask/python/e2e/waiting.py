"""Waiting for a condition, patiently enough for a loaded machine."""

import time
from collections.abc import Callable
from typing import TypeVar

PATIENCE = 120.0
"""Seconds. Only a failing test waits this long."""

T = TypeVar("T")


def until(condition: Callable[[], T | None], what: str) -> T:
    """Return the condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.05)
    return value
