"""The smaller tree that a claim's `inputs` select."""

import os

from ranex_git import globs
from ranex_git.store.objects import FOLDER_MODE, Objects, format_tree, object_id
from ranex_git.store.repository import Repository

MAX_DEPTH = 400
_Place = tuple[int, int]  # a pattern, and how many of its components are matched


class Selection:
    """Its id is computed without writing anything; `write` stores it for a checkout."""

    def __init__(self, objects: Objects, tree: str, inputs: tuple[str, ...]) -> None:
        self._objects = objects
        self._patterns = [globs.segments(pattern) for pattern in inputs]
        self._matched: set[int] = set()
        self._made: list[bytes] = []
        start = self._spread({(number, 0) for number in range(len(inputs))})
        smaller = self._select(tree, start, 0) if inputs else None
        # An entry that matches nothing may be a renamed folder, which the check still needs.
        self.tree = smaller if smaller and len(self._matched) == len(inputs) else tree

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
        self._made.append(format_tree(kept))
        return object_id("tree", self._made[-1])

    def write(self, repo: Repository) -> None:
        if repo.objects.resolve(f"{self.tree}^{{tree}}"):
            return
        import pygit2

        database = pygit2.Odb(os.path.join(repo.common_dir, "objects"))
        for content in self._made:  # the root comes last, so a killed writer leaves no gap
            database.write(pygit2.enums.ObjectType.TREE, content)
