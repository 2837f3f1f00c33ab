"""Telling the threads that run checks to stop."""

from ranex_git.errors import CouldNotRun

POLL_SECONDS = 0.05
_count = 0


def interrupt() -> None:
    """End every running check, and every wait for a slot. Safe in a signal handler."""
    global _count
    _count += 1


class Watch:
    """Notices the interrupts that come after it is made."""

    def __init__(self) -> None:
        self._seen = _count

    def check(self, log: bytes = b"") -> None:
        if _count != self._seen:
            raise CouldNotRun("interrupted", "run it again", log)
