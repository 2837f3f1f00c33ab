"""Keeping the number of private checkouts bounded."""

import os
import time
from contextlib import suppress

from ranex_git.checks import files, places
from ranex_git.checks.places import Place

MAX_CHECKOUTS = 128
DAY = 24 * 3600
MAX_IDLE_SECONDS = 30 * DAY


def _modified(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0


def _remove(place: Place) -> bool:
    lock = places.try_lock(place)
    if lock is None:
        return False
    with lock:
        # First, so that a removal that is cut short leaves nothing that looks whole.
        files.remove(place.origin)
        for entry in files.entries(place.folder):
            if entry.path != place.lock:
                files.remove(entry.path)
        os.unlink(place.lock)
        os.rmdir(place.folder)
    return True


def prune(common_dir: str, everything: bool = False) -> int:
    """Remove idle checkouts that are old, surplus or orphaned, and say how many.

    With `everything`, all the idle ones of this repository go too.
    """
    found = [Place(entry.path) for entry in files.entries(places.root())]
    used = sorted(((_modified(place.lock), place) for place in found), reverse=True)
    removed = 0
    for index, (last, place) in enumerate(used):
        origin = os.fsdecode(files.read(place.origin))
        if (
            index - removed >= MAX_CHECKOUTS
            or time.time() - last > MAX_IDLE_SECONDS
            or not os.path.isdir(origin)
            or (everything and origin == os.path.realpath(common_dir))
        ):
            with suppress(OSError):
                removed += _remove(place)
    return removed


def keep_bound(common_dir: str, grew: bool) -> None:
    """Prune when a checkout has been added, and otherwise once a day."""
    stamp = os.path.join(places.cache(), "pruned")
    if grew or time.time() - _modified(stamp) > DAY:
        files.write(stamp, b"\n")
        prune(common_dir)
