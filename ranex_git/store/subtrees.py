"""The smaller tree that a claim's `inputs` select."""

import os

from ranex_git import globs
from ranex_git.store.objects import FOLDER_MODE, Entries, Objects, format_tree, object_id
from ranex_git.store.repository import Repository

MAX_DEPTH = 400
_KINDS = {FOLDER_MODE: b"tree", b"160000": b"commit"}
_Place = tuple[int, int]  # a pattern, and how many of its components are matched


class Selection:
    """Its id is computed without writing anything; `write` stores it for a checkout."""

    def __init__(self, objects: Objects, tree: str, inputs: tuple[str, ...]) -> None:
        self._objects = objects
        self._patterns = [globs.segments(pattern) for pattern in inputs]
        self._matched: set[int] = set()
        self._made: list[Entries] = []
        start = self._spread({(number, 0) for number in range(len(inputs))})
        smaller = self._select(tree, start, 0) if inputs else None
        # An entry that matches nothing may be a renamed folder, which the check still needs.
        self.tree = smaller if smaller and len(self._matched) == len(inputs) else tree
        if self.tree == tree:
            self._made.clear()

    def _spread(self, places: set[_Place]) -> set[_Place]:
        """`**` also matches no folder at all."""
        further = {(n, at + 1) for n, at in places if self._patterns[n][at : at + 1] == ("**",)}
        return places | self._spread(further) if further else places

    def _advance(self, places: set[_Place], name: str) -> set[_Place]:
        parts = ((n, at, self._patterns[n][at]) for n, at in places)
        matches = ((n, at, part) for n, at, part in parts if globs.names((part,))(name))
        return self._spread({(n, at + (part != "**")) for n, at, part in matches})

    def _finished(self, places: set[_Place]) -> tuple[bool, set[_Place]]:
        done = {n for n, at in places if at == len(self._patterns[n])}
        self._matched |= done
        return bool(done), {(n, at) for n, at in places if n not in done}

    def _select(self, tree: str, places: set[_Place], depth: int) -> str | None:
        whole, places = self._finished(places)
        if whole:  # looked into only to learn whether the other patterns match
            places = {(n, at) for n, at in places if n not in self._matched}
        if not places or depth > MAX_DEPTH:
            return tree
        entries = self._objects.tree(tree)
        parts = {self._patterns[n][at] for n, at in places}
        literal = all(map(globs.is_literal, parts))
        kept = {}
        for name in entries.keys() & map(os.fsencode, parts) if literal else entries:
            mode, oid = entries[name]
            if not (inner := self._advance(places, os.fsdecode(name))):
                continue
            if mode != FOLDER_MODE:
                if self._finished(inner)[0]:
                    kept[name] = (mode, oid)
            elif smaller := self._select(oid.hex(), inner, depth + 1):
                kept[name] = (mode, bytes.fromhex(smaller))
        if whole or not kept:
            return tree if whole else None
        self._made.append(kept)
        return object_id("tree", format_tree(kept))

    def write(self, repo: Repository) -> None:
        """Git is not asked if it has the tree already: a partial clone would try to fetch it."""
        if self._made:
            script = b"".join(map(_for_mktree, self._made))
            repo.git.run("mktree", "--batch", "--missing", "-z", input=script)


def _for_mktree(entries: Entries) -> bytes:
    rows = (
        b"%s %s %s\t%s\0" % (mode, _KINDS.get(mode, b"blob"), oid.hex().encode(), name)
        for name, (mode, oid) in entries.items()
    )
    return b"".join(rows) + b"\0"
