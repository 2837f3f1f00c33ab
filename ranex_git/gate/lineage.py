"""What a verdict learns from commits and from this worktree, beyond the two trees.

A squash or rebase discards those commits, so a recorded verdict keeps the answers.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TypeVar

from ranex_git.gate.context import Context
from ranex_git.gate.question import Question
from ranex_git.policy.model import Policy
from ranex_git.store import journal
from ranex_git.store.history import Authorship

T = TypeVar("T")
MAX_WALK = 20
MAX_CHANGE_KEYS = 200


def change_key(*parts: str) -> str:
    """A note's key for a change. It is hashed unlike any git object, so it can name none."""
    return hashlib.sha1(os.fsencode("\0".join(("git-ranex change", *parts)))).hexdigest()


def keyed(commits: list[T]) -> list[T]:
    """The commits of a change that get a key: the newest ones, and the oldest."""
    return commits[:MAX_CHANGE_KEYS] + commits[MAX_CHANGE_KEYS:][-1:]


class Lineage:
    """Given `recorded` answers, it looks at nothing else."""

    def __init__(
        self, ctx: Context, question: Question, recorded: Mapping[str, list[str]] | None = None
    ) -> None:
        self._ctx, self._question = ctx, question
        self._live = recorded is None
        self.seen: dict[str, list[str]] = dict(recorded or {})

    def recall(self, name: str, observe: Callable[[], Iterable[str]]) -> list[str]:
        if self._live and name not in self.seen:
            self.seen[name] = list(observe())
        return self.seen.get(name, [])

    @cached_property
    def _authorship(self) -> list[Authorship]:
        question = self._question
        return (
            [] if question.landed else self._ctx.history.authorship(question.base, question.commit)
        )

    def authors(self, policy: Policy) -> frozenset[str]:
        def observe() -> list[str]:
            emails = {email.casefold() for c in self._authorship for _, email in c.people}
            return sorted({policy.emails[email] for email in emails if email in policy.emails})

        return frozenset(self.recall("authors", observe))

    def change_keys(self) -> list[str]:
        """One for each commit, newest first. An amend or rebase keeps the author and date."""

        def observe() -> Iterable[str]:
            ends = keyed(self._authorship)
            return (change_key(self._question.target, c.people[0][1], c.date) for c in ends)

        return self.recall("changes", observe)

    def _trees_before(self, commit: str, *stop: str) -> list[str]:
        walk = self._ctx.history.commits("--first-parent", f"-n{MAX_WALK + 1}", commit, *stop)
        return [listed.commit.tree for listed in walk[1:]]

    def ancestors(self) -> list[str]:
        """The trees before the base, nearest first."""
        base = self._question.base
        return self.recall("ancestors", lambda: self._trees_before(base) if base else ())

    @cached_property
    def _earlier_commits(self) -> list[str]:
        commit, base = self._question.commit, self._question.base
        if base == commit or self._ctx.objects.commit(commit).parents in ((), (base,)):
            return []
        return self._trees_before(commit, *([f"^{base}"] if base else []))

    @cached_property
    def _pages(self) -> list[journal.Page]:
        return journal.pages(self._ctx.repo, self._ctx.worktree)

    def earlier(self, claim: str) -> list[str]:
        """Other trees that may have a record for a claim: this worktree's latest, then commits."""
        pages = [page for page in self._pages if claim in page.times]
        latest = max(pages, key=lambda page: page.times[claim], default=None)
        return [*([latest.tree] if latest else []), *self._earlier_commits]
