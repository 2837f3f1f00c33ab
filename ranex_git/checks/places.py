"""Where private checkouts are, and who is using each."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import NamedTuple

from ranex_git.checks import files
from ranex_git.errors import CouldNotRun
from ranex_git.resources import cache_folder
from ranex_git.store.locks import Lock

MARKER = "RANEX_CHECKOUT"  # in the environment of every process of a check
MOVE_CACHE = "set XDG_CACHE_HOME to a writable folder outside the repository"


class Place(NamedTuple):
    """One checkout's folder. A check is given `work`; the rest is ours."""

    folder: str

    @property
    def work(self) -> str:
        return os.path.join(self.folder, "work")

    @property
    def trusted(self) -> str:
        return os.path.join(self.folder, "trusted")

    @property
    def lock(self) -> str:
        """Its modification time is the time of the last use."""
        return os.path.join(self.folder, "lock")

    @property
    def origin(self) -> str:
        """Holds the path of the user's repository."""
        return os.path.join(self.folder, "origin")


def cache() -> str:
    return os.path.realpath(cache_folder())


def root() -> str:
    return os.path.join(cache(), "checkouts")


def short_hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


@contextmanager
def usable_cache() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"cannot use {error.filename or cache()}: {error.strerror}"
        raise CouldNotRun(message, f"free some space, or {MOVE_CACHE}") from None


def try_lock(place: Place) -> Lock | None:
    """None if it is in use, or has just been pruned."""
    try:
        lock = Lock(place.lock)
    except FileNotFoundError:
        return None
    with suppress(FileNotFoundError):
        if lock.try_acquire() and os.path.samestat(os.fstat(lock.descriptor), os.stat(place.lock)):
            return lock
    lock.close()
    return None


def lease(common_dir: str, name: str) -> tuple[Place, Lock, bool]:
    """The first idle checkout of this repository and claim, its lock, and whether it is new."""
    os.makedirs(cache(), mode=0o700, exist_ok=True)
    key = short_hash(f"{common_dir}\0{name}")
    numbers = count()
    while True:
        place = Place(os.path.join(root(), f"{key}-{next(numbers)}"))
        if lock := try_lock(place):
            break
    os.utime(lock.descriptor)
    new = files.read(place.origin) != os.fsencode(common_dir)
    if new:
        files.write(place.origin, os.fsencode(common_dir))
    return place, lock, new
