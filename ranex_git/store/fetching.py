"""Copying a remote's notes refs to side refs."""

import os
import re
from collections.abc import Mapping, Sequence

from ranex_git.store import notes
from ranex_git.store.git import Result
from ranex_git.store.objects import ZERO
from ranex_git.store.repository import Repository

_FETCH = (
    *("fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags", "--no-write-fetch-head"),
    *("--no-recurse-submodules", "--no-auto-gc", "--no-filter", "--refmap="),
)


def copy(repo: Repository, remote: str, side: str, known: Sequence[str]) -> Result:
    """Make the refs under `side` match the remote's. `known` are notes commits that we have."""
    url = repo.git.text("ls-remote", "--get-url", "--", remote)
    path = url.removeprefix("file://")
    if ":" not in path and os.path.isdir(path) and f"remote.{remote}.uploadpack" not in repo.config:
        return _from_disk(repo, url, side, known)
    tips = [f"--negotiation-tip={tip}" for tip in known]
    return repo.git.attempt(*_FETCH, *tips, "--", remote, f"+{notes.PREFIX}*:{side}*")


def side_ref(side: str, ref: str) -> str:
    return side + ref.removeprefix(notes.PREFIX)


def point(repo: Repository, side: str, tips: Mapping[str, str | None]) -> Result:
    """Set the side ref of each of these notes refs, or delete it for None."""
    names = {side_ref(side, ref): tip for ref, tip in tips.items()}
    moves = [
        f"update {name} {tip or ZERO}\n" for name, tip in names.items() if repo.ref(name) != tip
    ]
    return repo.git.attempt("update-ref", "--stdin", input="".join(moves).encode())


def _tips(listing: Result) -> dict[str, str]:
    rows = re.findall(r"^([0-9a-f]{40})\s(\S+)$", os.fsdecode(listing.out), re.MULTILINE)
    return {ref: tip for tip, ref in rows if ref in notes.SHARED}


def _from_disk(repo: Repository, url: str, side: str, known: Sequence[str]) -> Result:
    """`git fetch` goes through every old note, to check that the sender left no object out.

    Here the sender is this machine's own git, so that is skipped, as in a local `git clone`.
    """
    git = repo.git
    listed = git.attempt("ls-remote", "--", url, *notes.SHARED)
    if listed.code:
        return listed
    tips = _tips(listed)
    if news := [ref for ref, tip in tips.items() if tip not in known]:
        fetched = git.attempt("fetch-pack", "--quiet", "--no-progress", "--thin", url, *news)
        if fetched.code:
            return fetched
        tips |= _tips(fetched)
        # A shallow repository does leave out commits.
        walked = git.attempt("rev-list", "--quiet", *tips.values(), "--not", *known, "--")
        if walked.code:
            return walked
    return point(repo, side, {ref: tips.get(ref) for ref in notes.SHARED})
