"""Reading git objects through one `cat-file` process, and parsing them."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.store.git import Git

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
ZERO = "0" * 40
FOLDER_MODE = b"40000"
FILE_MODES = (b"100644", b"100755")
MAX_OBJECT_BYTES = 64 << 20

_ENTRY = re.compile(rb"([0-7]+) ([^\0/]+)\0(.{20})", re.DOTALL)
_COMMIT = re.compile(rb"tree ([0-9a-f]{40})\n((?:parent [0-9a-f]{40}\n)*+)(?!parent )")
_USUAL = frozenset((FOLDER_MODE, *FILE_MODES))
BATCH = 80  # requests for objects that fit in _PIPELINE_BYTES
_SMALL_BYTES = 1 << 16
_PIPELINE_BYTES = 4096  # the least that a pipe holds, so writing a batch never blocks
REPAIR = "run `git fsck`, then fetch the object again from a remote"

Entries = Mapping[bytes, tuple[bytes, bytes]]  # name to mode and binary id


class TooLarge(RanexError):
    """An object is past the limit for its use, and was not read."""


class WrongKind(RanexError):
    """An object is, say, a tree where a blob is wanted."""


class Info(NamedTuple):
    id: str
    kind: str
    size: int


class Commit(NamedTuple):
    id: str
    tree: str
    parents: tuple[str, ...]


def object_id(kind: str, content: bytes) -> str:
    return hashlib.sha1(b"%s %d\0%s" % (kind.encode(), len(content), content)).hexdigest()


def _as_git_reads(mode: bytes) -> bytes:
    """Git takes any mode for the nearest that it knows, and `fsck` only warns."""
    bits = int(mode, 8)
    file = b"100755" if bits & 0o100 else b"100644"
    return {0o04: FOLDER_MODE, 0o10: file, 0o12: b"120000"}.get(bits >> 12 & 0o17, b"160000")


def parse_tree(content: bytes) -> Entries:
    entries = {}
    end = 0
    # Anchored at each step: searching through a malformed tree would take quadratic time.
    while end < len(content):
        match = _ENTRY.match(content, end)
        if not match or match[2] in entries:
            raise RanexError("a tree object is malformed", REPAIR)
        mode, name, oid = match.groups()
        entries[name] = (mode if mode in _USUAL else _as_git_reads(mode), oid)
        end = match.end()
    return entries


def format_tree(entries: Entries) -> bytes:
    ordered = sorted(entries.items(), key=lambda e: e[0] + b"/" * (e[1][0] == FOLDER_MODE))
    return b"".join(b"%s %s\0%s" % (mode, name, oid) for name, (mode, oid) in ordered)


def parse_commit(oid: str, content: bytes) -> Commit:
    match = _COMMIT.match(content)
    if not match:
        raise RanexError(f"commit {oid} is malformed", REPAIR)
    return Commit(oid, match[1].decode(), tuple(match[2].decode().split()[1::2]))


class Objects:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._start()
        self._trees: dict[str, Entries] = {}
        self._ahead: dict[str, bytes] = {}
        self._commits: dict[str, Commit] = {}
        self._found: dict[tuple[str, str], str | None] = {}

    def _start(self) -> None:
        self._process, self._input = self._git.converse("cat-file", "--batch-command")

    def _restart(self) -> str:
        self._input.close()
        error = self._process.stop().error
        self._start()
        return error

    def _ask(self, command: bytes, names: Sequence[str]) -> None:
        if any("\n" in name or "\0" in name for name in names):
            raise RanexError(f"{names[0]!r} is not a revision")
        try:
            self._input.write(b"".join(b"%s %s\n" % (command, os.fsencode(n)) for n in names))
        except BrokenPipeError:
            raise self._died() from None

    def _died(self) -> RanexError:
        return RanexError(f"git cannot read the repository: {self._restart()}", REPAIR)

    def _header(self) -> Info | None:
        line = self._process.out.readline()
        if not line:
            raise self._died()
        if line.endswith((b" missing\n", b" ambiguous\n", b" submodule\n")):
            return None
        oid, kind, size = line.decode().split()
        return Info(oid, kind, int(size))

    def look_up(self, *names: str) -> list[Info | None]:
        """What each revision names, or None."""
        if len(names) > 1 and sum(len(name) * 4 + 6 for name in names) > _PIPELINE_BYTES:
            half = len(names) // 2
            return self.look_up(*names[:half]) + self.look_up(*names[half:])
        self._ask(b"info", names)
        return [self._header() for _ in names]

    def resolve(self, name: str) -> str | None:
        (info,) = self.look_up(name)
        return info.id if info else None

    def read(self, oid: str, kind: str, limit: int = MAX_OBJECT_BYTES, what: str = "") -> bytes:
        """An object that must exist. A missing one is an error, never an empty answer."""
        if kind == "blob" and oid in self._ahead and len(self._ahead[oid]) <= limit:
            return self._ahead[oid]
        self._ask(b"contents", [oid])
        return self._receive(kind, limit, what or f"{kind} {oid}")

    def read_ahead(self, blobs: Sequence[str]) -> None:
        """Get up to BATCH small blobs in two exchanges with git, in place of the last lot."""
        self._ahead = {}
        found = filter(None, self.look_up(*blobs[:BATCH]))
        small = [info.id for info in found if info.kind == "blob" and info.size <= _SMALL_BYTES]
        self._ask(b"contents", small)
        try:
            self._ahead = {oid: self._receive("blob", _SMALL_BYTES, oid) for oid in small}
        except RanexError:  # `read` will say so, for the one that it concerns
            self._restart()

    def _receive(self, kind: str, limit: int, what: str) -> bytes:
        info = self._header()
        if info is None:
            raise RanexError(f"{what} is missing from the repository, or corrupt", REPAIR)
        if info.kind != kind or info.size > limit:
            self._restart()
            if info.kind != kind:
                raise WrongKind(f"{what} is a {info.kind}, not a {kind}")
            raise TooLarge(f"{what} has {info.size:,} bytes; the limit is {limit:,}")
        content = self._process.out.read(info.size)
        if self._process.out.read(1) != b"\n":
            raise self._died()
        # Git does not check what it unpacks against the name that it is stored under.
        if object_id(kind, content) != info.id:
            raise RanexError(f"{what} is corrupt", REPAIR)
        return content

    def tree(self, oid: str) -> Entries:
        if oid not in self._trees:
            if len(self._trees) > 2048:
                self._trees.clear()
            self._trees[oid] = parse_tree(self.read(oid, "tree"))
        return self._trees[oid]

    def commit(self, oid: str) -> Commit:
        if oid not in self._commits:
            self._commits[oid] = parse_commit(oid, self.read(oid, "commit"))
        return self._commits[oid]

    def remember(self, commits: Iterable[Commit]) -> None:
        self._commits.update((commit.id, commit) for commit in commits)

    def entry(self, tree: str, path: str) -> tuple[bytes, str] | None:
        """The mode and id at a path. None means that it is not there, never that it is lost."""
        mode, oid = FOLDER_MODE, tree
        for name in os.fsencode(path).split(b"/"):
            found = self.tree(oid).get(name) if mode == FOLDER_MODE else None
            if found is None:
                return None
            mode, oid = found[0], found[1].hex()
        return mode, oid

    def find(self, tree: str, path: str) -> str | None:
        """The id at a plain path. Git is asked first: it is quicker in a huge folder."""
        if (tree, path) not in self._found:
            oid = self.resolve(f"{tree}:{path}")
            if oid is None and (entry := self.entry(tree, path)):
                oid = entry[1]
            self._found[tree, path] = oid
        return self._found[tree, path]
