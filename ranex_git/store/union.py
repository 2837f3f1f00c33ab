"""Comparing and merging two versions of a notes ref, at a cost that follows their difference."""

import re

from ranex_git.store import notes, writer
from ranex_git.store.changes import Change
from ranex_git.store.history import History
from ranex_git.store.notes import Notes
from ranex_git.store.objects import TooLarge
from ranex_git.store.repository import Repository

_KEY = re.compile(r"[0-9a-f]{40}")


def differing(repo: Repository, ours: Notes, theirs: Notes) -> set[str]:
    keys = (path.replace("/", "") for path in Change(repo, ours.tree, theirs.tree).paths)
    return set(filter(_KEY.fullmatch, keys))


def covers(holder: Notes, other: Notes, key: str) -> bool:
    """Whether `holder` has all that `other` has on `key`."""
    held, wanted = set(holder.blobs(key).values()), set(other.blobs(key).values())
    if wanted <= held or key in held:  # an attachment is named by its content
        return True
    if not held or key in wanted:
        return False
    try:
        return other.lines(key) <= holder.lines(key)
    except TooLarge:
        return False


def _joined(ours: Notes, theirs: Notes, key: str) -> writer.Files:
    blobs = sorted({*ours.blobs(key).values(), *theirs.blobs(key).values()})
    if len(blobs) == 1 or key in blobs:
        return writer.replacing(ours, key, key if key in blobs else blobs[0])
    try:
        return writer.additions(ours, {key: theirs.lines(key)})
    except TooLarge:
        # Kept side by side, at different depths: one junk note must not stop all sharing.
        apart = {notes.path(key, depth): blob for depth, blob in enumerate(blobs[:19], 1)}
        return {**dict.fromkeys(ours.blobs(key)), **apart}


def merge(repo: Repository, ref: str, tip: str) -> int:
    """Make `ref` the union of itself and the commit `tip`, and a descendant of both.

    Returns how many notes grew.
    """
    theirs = Notes(repo.objects, tip)
    grown = 0

    def plan(stream: writer.Stream) -> None:
        nonlocal grown
        ours = Notes(repo.objects, repo.ref(ref))
        keys = differing(repo, ours, theirs)
        if ours.tip is None:
            grown = len(keys)
            stream.forward(ref, tip)
            return
        gained = [key for key in keys if not covers(ours, theirs, key)]
        grown = len(gained)
        common = History(repo).common_ancestor(ours.tip, tip)
        if common == tip and not gained:
            return
        if common == ours.tip and all(covers(theirs, ours, key) for key in keys):
            stream.forward(ref, tip)
            return
        files = {path: new for key in gained for path, new in _joined(ours, theirs, key).items()}
        stream.commit(ref, [ours.tip, tip], "Merge notes", files)

    if repo.ref(ref) != tip:
        writer.transact(repo, plan)
    return grown
