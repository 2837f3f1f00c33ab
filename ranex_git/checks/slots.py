"""A bound on the checks that one user runs at once, across processes and repositories."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ranex_git.checks import places
from ranex_git.checks.interrupts import POLL_SECONDS, Watch
from ranex_git.store.locks import Lock


def _take(folder: str, jobs: int) -> Lock | None:
    for number in range(max(jobs, 1)):
        with places.usable_cache():
            lock = Lock(os.path.join(folder, str(number)))
        if lock.try_acquire():
            return lock
        lock.close()
    return None


@contextmanager
def slot(waiting: Callable[[], None], jobs: int) -> Iterator[None]:
    """Hold one of `jobs` slots. `waiting` is called once if none is free."""
    watch = Watch()
    # A run inside a check would wait for ever for the slot that the check holds.
    outer = os.environ.get(places.MARKER)
    folder = os.path.join(os.path.dirname(outer) if outer else places.cache(), "slots")
    lock = _take(folder, jobs)
    if lock is None:
        waiting()
    while lock is None:
        time.sleep(POLL_SECONDS)
        watch.check()
        lock = _take(folder, jobs)
    with lock:
        yield
