"""What differs between two trees."""

import hashlib
import os
from functools import cached_property

from ranex_git.store.repository import Repository

_RAW = ("diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--no-relative")


class Change:
    """Git is asked only when the answer is needed."""

    def __init__(self, repo: Repository, old: str, new: str) -> None:
        self._repo, self.old, self.new = repo, old, new

    @cached_property
    def _raw(self) -> bytes:
        if self.old == self.new:
            return b""
        return self._repo.git.run(*_RAW, "--ignore-submodules=none", self.old, self.new)

    @cached_property
    def paths(self) -> list[str]:
        return os.fsdecode(self._raw).split("\0")[1::2]

    @cached_property
    def statuses(self) -> list[str]:
        """Git's letter for each of `paths`, such as A for added and D for deleted."""
        return [chr(fields[-1]) for fields in self._raw.split(b"\0")[:-1:2]]

    @cached_property
    def digest(self) -> str:
        """Covers every changed path's old and new blob and mode."""
        return "sha256:" + hashlib.sha256(self._raw).hexdigest()

    def patch(self, limit: int) -> tuple[bytes, bool]:
        """The start of a unified diff, and whether there is more.

        Git would consult `.gitattributes`, with which a change could hide itself from its judge.
        """
        import pygit2

        database = pygit2.Repository()
        database.set_odb(pygit2.Odb(os.path.join(self._repo.common_dir, "objects")))
        if "extensions.partialclone" in self._repo.config or any(
            key.endswith(".promisor") for key in self._repo.config
        ):
            self._repo.git.run("diff-tree", "-r", "--shortstat", self.old, self.new)  # fetches
        old, new = (database[tree].peel(pygit2.Tree) for tree in (self.old, self.new))
        text = bytearray()
        for patch in old.diff_to_tree(new):
            text += patch.data if patch else b""
            if len(text) > limit:
                return bytes(text[:limit]), True
        return bytes(text), False
