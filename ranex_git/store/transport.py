"""Sharing notes over git's own transport: fetch to a side ref, take the union, push."""

import hashlib
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress

from ranex_git.errors import RanexError
from ranex_git.store import fetching, notes, union, writer
from ranex_git.store.git import Result
from ranex_git.store.notes import Notes
from ranex_git.store.repository import Repository

SIDE = "refs/ranex-sync/"
MAX_ATTEMPTS = 500
_PATIENCE = 4  # rejections in a row while the remote stands still: then it is no race
_LOCKED = rf"Unable to create '(.+/{notes.PREFIX}[a-z]+\.lock)': File exists"
_LOCK_SECONDS = 2  # git holds a ref's lock for milliseconds, and itself waits 0.1 s for one
_PUSH = ("push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/@\s]+@", "", text)


def failure(action: str, remote: str, result: Result, fix: str) -> RanexError:
    lines = (line.strip() for line in result.error.splitlines() if not line.startswith("hint:"))
    cause = "\n  ".join([line for line in lines if line][:6])
    return RanexError(without_credentials(f"cannot {action} {remote}:\n  {cause}"), fix)


def _clear(lock: str) -> None:
    """Remove the remote's lock on a notes ref, if it is on this machine and nobody lets go of it.

    Such a remote's git is a child of the pusher, so killing a push can leave the lock behind.
    """
    # While it is open, no later lock can pass for the same file.
    with suppress(OSError), open(lock, "rb") as held:
        time.sleep(_LOCK_SECONDS)
        if os.path.samestat(os.fstat(held.fileno()), os.stat(lock)):
            os.unlink(lock)


class Exchange:
    """This clone's notes and one remote's. It counts the notes that it received and restored."""

    def __init__(self, repo: Repository, remote: str, refs: Sequence[str] = notes.SHARED) -> None:
        self._repo, self.remote, self._refs = repo, remote, refs
        self._side = f"{SIDE}{hashlib.sha256(os.fsencode(remote)).hexdigest()[:16]}/"
        self.received = self.restored = 0
        self.sent = False

    def _seen(self) -> dict[str, str | None]:
        """The remote's tips, as we last saw them."""
        return {ref: self._repo.ref(fetching.side_ref(self._side, ref)) for ref in self._refs}

    def unsent(self) -> dict[str, str]:
        tips = ((ref, self._repo.ref(ref), seen) for ref, seen in self._seen().items())
        return {ref: tip for ref, tip, seen in tips if tip and tip != seen}

    def fetch(self) -> None:
        repo = self._repo
        with writer.turn(repo, "sync", (SIDE,)):
            before = self._seen()
            known = [*filter(None, before.values()), *filter(None, map(repo.ref, self._refs))]
            result = fetching.copy(repo, self.remote, self._side, known)
            if result.code:
                fix = "your records are safe here; run `git ranex sync` when it can be reached"
                raise failure("fetch notes from", self.remote, result, fix)
            after = self._seen()
        for ref, tip in after.items():
            if tip:
                self.received += union.merge(repo, ref, tip)
            if before[ref] and before[ref] != tip:
                old, new = Notes(repo.objects, before[ref]), Notes(repo.objects, tip)
                self.restored += len(union.Difference(repo, old, new).lost())

    def offer(self) -> Result:
        """Push once, and only if there is something new."""
        repo = self._repo
        if not self.unsent():
            return Result(0, b"", "")
        for ref, seen in self._seen().items():
            if seen:  # stock `git notes` may have dropped some here, which must not reach there
                union.merge(repo, ref, seen)
        # A ref with nothing new goes too: its rejection tells us that the remote has news.
        tips = {ref: tip for ref in self._refs if (tip := repo.ref(ref))}
        refspecs = [f"{tip}:{ref}" for ref, tip in tips.items()]
        plain = ("-c", f"remote.{self.remote}.mirror=false") if self.remote in repo.remotes else ()
        result = repo.git.attempt(*plain, *_PUSH, "--", self.remote, *refspecs)
        if not result.code:
            self.sent = True
            with writer.turn(repo, "sync", (SIDE,)):
                fetching.point(repo, self._side, tips)
        return result

    def sync(self) -> None:
        stalled, last = 0, None
        for attempt in range(MAX_ATTEMPTS):
            self.fetch()
            seen = self._seen()
            result = self.offer()
            if not result.code:
                return
            stalled, last = (stalled + 1 if seen == last else 0), seen
            locks = re.findall(_LOCKED, result.error)
            if stalled == _PATIENCE - 1:  # then there is one try left to see whether it helped
                for lock in locks:
                    _clear(lock)
            if stalled == _PATIENCE:
                break
            time.sleep(os.urandom(1)[0] / 255 * min(0.04 * 2**attempt, 1.5))
        remedy = (
            "if no git is running there, remove that lock file"
            if locks
            else f"get write access to {notes.PREFIX}"
        )
        fix = f"your records are safe here; {remedy}, then sync again"
        raise failure("push notes to", self.remote, result, fix)
