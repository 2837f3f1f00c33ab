"""Comparing and merging two versions of a notes ref, at a cost that follows their difference."""

import re

from ranex_git.store import notes, writer
from ranex_git.store.changes import Change
from ranex_git.store.history import History
from ranex_git.store.notes import Notes
from ranex_git.store.objects import TooLarge
from ranex_git.store.repository import Repository

_KEY = re.compile(r"[0-9a-f]{40}")


def _covers(holder: Notes, other: Notes, key: str) -> bool:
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


class Difference:
    """A note that only one side has is never read to learn what the other would lose."""

    def __init__(self, repo: Repository, old: Notes, new: Notes) -> None:
        self._old, self._new = old, new
        change = Change(repo, old.tree, new.tree)
        keys = (path.replace("/", "") for path in change.paths)
        pairs = zip(keys, change.statuses, strict=True)
        self.changes = {(key, status) for key, status in pairs if _KEY.fullmatch(key)}

    def lost(self) -> set[str]:
        """The notes of which the new side lacks a part."""
        keys = {key for key, status in self.changes if status != "A"}
        return {key for key in keys if not _covers(self._new, self._old, key)}

    def gained(self) -> set[str]:
        keys = {key for key, status in self.changes if status != "D"}
        return {key for key in keys if not _covers(self._old, self._new, key)}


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
        difference = Difference(repo, ours, theirs)
        common = ours.tip and History(repo).common_ancestor(ours.tip, tip)
        if common == ours.tip and not difference.lost():
            grown = len({key for key, _ in difference.changes})
            stream.forward(ref, tip)
            return
        gained = difference.gained()
        grown = len(gained)
        if common == tip and not gained:
            return
        files = {path: new for key in gained for path, new in _joined(ours, theirs, key).items()}
        stream.commit(ref, [ours.tip, tip], "Merge notes", files)

    if repo.ref(ref) != tip:
        writer.transact(repo, plan)
    return grown
