"""Bringing a private checkout to a tree, and finding what a check changed in it.

Git is run on a git folder and an index of ours, beside the checkout. The `.git` that the check
sees is a copy that is made anew for each run and never read back.
"""

import os
from typing import NamedTuple

from ranex_git import globs
from ranex_git.checks import content, files, gitdir, listing, places
from ranex_git.checks.listing import Listing
from ranex_git.checks.model import Job, Source
from ranex_git.checks.places import Place
from ranex_git.errors import CouldNotRun
from ranex_git.store.git import Git

_NO_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
}


class _Part(NamedTuple):
    """The top repository, or one submodule."""

    prefix: str  # empty, or a path that ends in a slash
    lender: str  # the user's git folder that has its objects
    trusted: str
    git: Git
    listing: Listing


class _Stale(Exception):
    """What is there cannot be updated in place."""


def _stamp(part: _Part) -> bytes:
    """Differs if the index was touched, or if its files would now be converted differently."""
    try:
        index = os.stat(f"{part.trusted}/index")
    except FileNotFoundError:
        return b"no index"
    return os.fsencode(f"{index.st_ino} {index.st_ctime_ns} {part.listing.attributes}")


class Checkout:
    def __init__(self, place: Place, lock: int, job: Job, source: Source) -> None:
        self.root = place.work
        self.kept = False
        self._place = place
        self._lock = lock
        self._job = job
        self._source = source
        self._parts: list[_Part] = []
        self._stamps: list[bytes] = []

    def update(self, reuse: bool) -> None:
        whole = f"{self._place.trusted}/whole"  # absent if the last update was cut short
        if reuse and os.path.exists(whole) and files.is_folder(self.root):
            os.unlink(whole)
            try:
                self._update_all()
            except (_Stale, OSError):
                self._start_over()
        else:
            self._start_over()
        files.write(whole, b"")

    def _start_over(self) -> None:
        files.discard(self._place.trusted)
        files.discard(self.root)
        self._update_all(first=True)

    def _update_all(self, first: bool = False) -> None:
        self.kept, self._parts, self._stamps = False, [], []
        job, lender = self._job, self._source.common_dir
        if job.claim.history:
            head, extras = job.commit, gitdir.history(lender, job.commit)
        else:
            head, extras = gitdir.lone_commit(job.tree)
        self._update(self._open("", lender, job.tree), job.tree, head, extras, first)

    def _update(
        self, part: _Part, tree: str, head: str, extras: dict[str, bytes], first: bool
    ) -> None:
        stamp = f"{part.trusted}/stamp"
        if not first and files.read(stamp) not in (b"", _stamp(part)):
            raise _Stale
        self._sweep(part)
        config = content.LFS_CONFIG if self._lend_lfs(part) else b""
        self._read(part.git, part.lender, part.prefix, "read-tree", "-u", "--reset", tree)
        files.remove(f"{part.trusted}/lfs")
        self._parts.append(part)
        self._stamps.append(_stamp(part))
        files.write(stamp, self._stamps[-1])
        self._publish(part, head, extras, config)
        for path, commit in part.listing.submodules.items():
            lender, subtree = content.submodule(self._source, part.prefix + path, commit)
            inner = self._open(f"{part.prefix}{path}/", lender, subtree)
            self._update(inner, subtree, commit, {"shallow": f"{commit}\n".encode()}, first)

    def _open(self, prefix: str, lender: str, tree: str) -> _Part:
        trusted = f"{self._place.trusted}/{places.short_hash(prefix)}"
        work = f"{self.root}/{prefix}"
        os.makedirs(work, exist_ok=True)
        gitdir.create(trusted, "ref: refs/heads/none", [lender])
        git = Git.elsewhere(work, {**_NO_SETTINGS, "GIT_DIR": trusted, "GIT_WORK_TREE": work})
        command = ("ls-tree", listing.FORMAT, tree)
        found = listing.of(tree, lambda: self._read(git, lender, prefix, *command))
        return _Part(prefix, lender, trusted, git, found)

    def _read(self, git: Git, lender: str, prefix: str, *command: str) -> bytes:
        """Run a command whose last argument is a tree, fetching what a partial clone lacks."""
        result = git.start(*command, hold=self._lock).wait()
        if result.code and content.is_partial(lender):
            gitdir.users(lender).attempt(*content.fetch_command(command[-1]))
            result = git.start(*command, hold=self._lock).wait()
        # Some versions of git report a blob that they cannot read, and exit 0.
        if result.code or "error: unable to read" in result.error:
            raise content.failure(result.error, lender, command[-1], prefix)
        return result.out

    def _sweep(self, part: _Part) -> None:
        claim = self._job.claim
        matches = globs.paths(claim.keep)
        keeps = claim.keep and not (claim.fresh or self._job.fresh)
        keep = (lambda path: matches(part.prefix + path)) if keeps else None
        self.kept |= listing.sweep(f"{self.root}/{part.prefix}", part.listing, keep)

    def _lend_lfs(self, part: _Part) -> bool:
        if not part.listing.attributes:
            return False
        lenders = [part.lender, content.lend_lfs(part.lender, part.trusted)]
        gitdir.create(part.trusted, "ref: refs/heads/none", lenders, content.LFS_CONFIG)
        return True

    def _publish(self, part: _Part, head: str, extras: dict[str, bytes], config: bytes) -> None:
        folder = f"{self.root}/{part.prefix}.git"
        gitdir.create(folder, head, [part.lender], config)
        index = f"{part.trusted}/index"
        for name, data in {**extras, "index": files.read(index)}.items():
            files.write(f"{folder}/{name}", data)
        # Git compares the content of files that are as new as the index.
        written = os.stat(index).st_mtime_ns
        os.utime(f"{folder}/index", ns=(written, written))

    @property
    def lenders(self) -> list[str]:
        return [part.lender for part in self._parts]

    @property
    def links(self) -> list[str]:
        return [part.prefix + link for part in self._parts for link in part.listing.links]

    def tracked(self, path: str) -> bool:
        inside = (part for part in self._parts if path.startswith(part.prefix))
        return any(path[len(part.prefix) :] in part.listing.blobs for part in inside)

    def modified(self) -> tuple[str, ...]:
        """The tracked paths whose content, type or mode is no longer the tree's."""
        if self._stamps != [_stamp(part) for part in self._parts]:
            raise CouldNotRun("the check changed git-ranex's files beside its checkout")
        return tuple(sorted(p.prefix + path for p in self._parts for path in self._changed(p)))

    def _changed(self, part: _Part) -> frozenset[str]:
        result = part.git.attempt("ls-files", "-z", "--modified")
        if result.code:
            if os.access(f"{self.root}/{part.prefix}", os.R_OK | os.X_OK):
                raise CouldNotRun(f"cannot compare the checkout with the tree: {result.error}")
            return part.listing.blobs
        return part.listing.blobs.intersection(os.fsdecode(result.out).split("\0"))
