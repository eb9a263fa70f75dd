"""Whether people are rating through this process, so that background work can leave them room."""

import time

QUIET_SECONDS = 30

_quiet_from = 0.0


def note_rating() -> None:
    global _quiet_from
    _quiet_from = time.monotonic() + QUIET_SECONDS


def is_anyone_rating() -> bool:
    return time.monotonic() < _quiet_from
