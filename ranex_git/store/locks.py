"""Locks between processes. The kernel frees one when its holder dies, so none goes stale."""

import fcntl
import os
from collections.abc import Callable


class Lock:
    """An exclusive lock on a file; `waiting` is called once if it has to queue."""

    def __init__(self, path: str, waiting: Callable[[], None] = lambda: None) -> None:
        self._waiting = waiting
        os.makedirs(os.path.dirname(path), exist_ok=True)
        self.descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)

    def try_acquire(self) -> bool:
        try:
            fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def close(self) -> None:
        os.close(self.descriptor)

    def __enter__(self) -> "Lock":
        if not self.try_acquire():
            self._waiting()
            fcntl.flock(self.descriptor, fcntl.LOCK_EX)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
