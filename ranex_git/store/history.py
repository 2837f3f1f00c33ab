"""Questions about ancestry."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.store.git import succeeded
from ranex_git.store.objects import Commit
from ranex_git.store.repository import Repository
from ranex_git.text import decode

UNSHALLOW = "git fetch --unshallow"
_CO_AUTHOR = re.compile(r"^[ \t]*co-authored-by:([^<\n]*)<([^>\n]+)>", re.IGNORECASE | re.MULTILINE)


class Authorship(NamedTuple):
    date: str
    people: tuple[tuple[str, str], ...]  # names and addresses: the author, then co-authors


class Listed(NamedTuple):
    commit: Commit
    time: int
    subject: str


class History:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._bases: dict[tuple[str, str], str | None] = {}
        self._on_line: dict[tuple[str, str], bool] = {}

    def _rows(self, form: str, *args: str) -> list[str]:
        options = ("--no-commit-header", "--encoding=UTF-8", f"--format={form}%x00")
        return decode(self._repo.git.run("rev-list", *options, *args, "--")).split("\0\n")[:-1]

    def commits(self, *args: str) -> list[Listed]:
        """What `git rev-list` lists, newest first."""
        found = []
        for row in self._rows("%H %T %P%n%ct%n%s", *args):
            ids, time, subject = row.split("\n", 2)
            oid, tree, *parents = ids.split()
            found.append(Listed(Commit(oid, tree, tuple(parents)), int(time or 0), subject))
        if not self._repo.shallow:  # there, git hides the parents that it lacks
            self._repo.objects.remember(listed.commit for listed in found)
        return found

    def common_ancestor(self, tip: str, commit: str) -> str | None:
        if tip == commit or tip in self._repo.objects.commit(commit).parents:
            return tip
        if (tip, commit) not in self._bases:
            result = self._repo.git.attempt("merge-base", tip, commit)
            unrelated = result.code == 1 and not result.error
            found = None if unrelated else succeeded(result, "merge-base").decode().strip()
            self._bases[tip, commit] = found
        return self._bases[tip, commit]

    def merge_base(self, tip: str, commit: str) -> str | None:
        """None only if the two are truly unrelated."""
        base = self.common_ancestor(tip, commit)
        if base is None and self._repo.shallow:
            message = f"this shallow clone lacks the history between {tip[:7]} and {commit[:7]}"
            raise RanexError(message, UNSHALLOW)
        return base

    def contains(self, tip: str, commit: str) -> bool:
        return self.common_ancestor(tip, commit) == commit

    def since(self, old: str, new: str) -> list[Commit] | None:
        """The first-parent commits after `old` up to `new`, oldest first, if it is one of them."""
        chain = [listed.commit for listed in self.commits("--first-parent", new, f"^{old}")][::-1]
        return chain if old == new or (chain and chain[0].parents[:1] == (old,)) else None

    def on_first_parents(self, tip: str, commit: str) -> bool:
        if tip != commit and (tip, commit) not in self._on_line:
            on_line = self.contains(tip, commit) and self.since(commit, tip) is not None
            self._on_line[tip, commit] = on_line
        return tip == commit or self._on_line[tip, commit]

    def prepare(self, tip: str, commits: Sequence[Commit]) -> None:
        """Answer for many commits (newest first) with two walks, not two for each."""
        ids = {commit.id for commit in commits}
        parents = {parent for commit in commits for parent in commit.parents}

        def walk(*options: str, revisions: list[str]) -> set[str]:
            listing = "\n".join([*revisions, ""]).encode()
            return set(self._repo.git.text("rev-list", *options, "--stdin", input=listing).split())

        beyond = walk(revisions=[*(ids - parents), f"^{tip}"])
        edge = [f"^{parent}" for parent in parents - ids] if len(parents - ids) == 1 else []
        line = walk("--first-parent", revisions=[tip, *edge])
        for commit in reversed(commits):
            self._on_line[tip, commit.id] = commit.id in line
            if commit.id not in beyond:
                self._bases[tip, commit.id] = commit.id
            elif len(commit.parents) == 1:
                self._bases[tip, commit.id] = self.common_ancestor(tip, commit.parents[0])

    def authorship(self, base: str | None, commit: str) -> list[Authorship]:
        """Of the commits of a change, newest first. Making a merge is not authorship."""
        found = []
        span = (commit, f"^{base}") if base else (commit,)
        for row in self._rows("%ad%n%an%n%ae%n%B", "--no-merges", "--date=raw", *span):
            date, name, email, message = row.split("\n", 3)
            others = ((who.strip(), where.strip()) for who, where in _CO_AUTHOR.findall(message))
            found.append(Authorship(date, ((name, email), *others)))
        return found

    def changing(self, tip: str, path: str) -> list[str]:
        """The first-parent commits that changed a path, newest first."""
        return self._repo.git.text("rev-list", "--first-parent", tip, "--", f":(top){path}").split()

    def _touching(self, tip: str, path: str) -> list[str]:
        return self._repo.git.text("rev-list", "--full-history", tip, "--", f":(top){path}").split()

    def ever_held(self, tip: str, path: str, blob: str | None = None) -> bool:
        """Whether any ancestor had this path, or had this blob at it."""
        touching = self._touching(tip, path)
        if blob is None:
            return bool(touching)
        versions = self._repo.objects.look_up(*(f"{oid}:{path}" for oid in touching))
        return any(version and version.id == blob for version in versions)

    def origin_of(self, tip: str, path: str) -> str | None:
        """The newest commit that every change to a path descends from."""
        found = self._repo.git.attempt("merge-base", "--octopus", *self._touching(tip, path))
        return None if found.code else found.out.decode().strip()
