"""The commits by which a branch reached its tip, with the verdicts that are recorded on them."""

from bisect import bisect_right
from collections.abc import Sequence

from ranex_git.gate import recorded
from ranex_git.gate.context import Context
from ranex_git.gate.question import Question
from ranex_git.gate.recorded import Recorded
from ranex_git.store.history import Listed
from ranex_git.store.notes import VERDICTS
from ranex_git.store.objects import EMPTY_TREE

LOOK_BACK = 1000  # a landing may begin before the commits that were asked about


class Route:
    """`line` is oldest first, and those that were asked about start at `first`.

    It follows first parents, but for a merge that `git pull` made: there the branch came by way of
    the second parent, which that landing names as its base.
    """

    def __init__(
        self, ctx: Context, target: str, branch: str, tip: str, bounds: Sequence[str]
    ) -> None:
        self._ctx, self._target, self._branch = ctx, target, branch
        self._notes = ctx.notes(VERDICTS)
        self._stored: dict[str, list[Recorded | None]] = {}
        asked = self._walk(tip, bounds)
        edge = asked[-1].commit.parents[:1] if asked else ()
        before = self._first_parents(f"-n{LOOK_BACK}", *edge) if edge else []
        self.line, self.first = (asked + before)[::-1], len(before)
        self._by_id = {listed.commit.id: place for place, listed in enumerate(self.line)}
        self._by_tree: dict[str, list[int]] = {}
        for place, listed in enumerate(self.line):
            self._by_tree.setdefault(listed.commit.tree, []).append(place)
        stored = (old for listed in asked for old in self._on(listed.commit.tree) if old)
        seen_at = {old.target_at for old in stored if self.aims_here(old.question)}
        self._stops = sorted(place for oid, place in self._by_id.items() if oid in seen_at)

    def aims_here(self, question: Question) -> bool:
        """The policy branch may have had another name."""
        renamed = self._target == self._branch and question.target == question.branch
        return renamed or question.target == self._target

    def _first_parents(self, *args: str) -> list[Listed]:
        return self._ctx.history.commits("--first-parent", *args)

    def _on(self, tree: str) -> list[Recorded | None]:
        if tree not in self._stored:
            self._stored[tree] = recorded.on_tree(self._notes, tree)
        return self._stored[tree]

    def verdicts(self, place: int) -> list[Recorded | None]:
        return self._on(self.line[place].commit.tree)

    def _detour(self, listed: Listed, on_line: set[str]) -> str | None:
        """Where the branch was seen just before this commit, if that is off the line."""
        ctx, commit = self._ctx, listed.commit
        for old in filter(None, self._on(commit.tree)):
            base = old.question.base
            if not (old.passed and base and base == old.target_at and base not in on_line):
                continue
            here = self.aims_here(old.question) and old.question.commit == commit.id
            merged_in = here and ctx.objects.resolve(base) and ctx.history.contains(commit.id, base)
            if merged_in and not ctx.history.on_first_parents(commit.id, base):
                return base
        return None

    def _walk(self, tip: str, bounds: Sequence[str]) -> list[Listed]:
        """Newest first."""
        line = self._first_parents(tip, *bounds)
        on_line = {listed.commit.id for listed in line}
        place = 0
        while place < len(line):
            if base := self._detour(line[place], on_line):
                own = self._first_parents(line[place].commit.id, f"^{base}", *bounds)
                line[place:] = own + self._first_parents(base, *bounds)
                on_line.update(listed.commit.id for listed in line[place:])
            place += 1
        return line

    def start(self, question: Question, end: int) -> int | None:
        """The place of a verdict's base: -1 before the root. None if it did not end at `end`."""
        if question.landed:
            return None
        start = -1 if question.base is None and question.base_tree == EMPTY_TREE else None
        if question.base is not None:
            places = [place for place in self._by_tree.get(question.base_tree, ()) if place < end]
            named = self._by_id.get(question.base)
            start = named if named in places else max(places, default=None)
        if start is None:
            return None
        # A revert brings a tree back, and must not take over the verdict of its first landing.
        first = next(place for place in self._by_tree[question.tree] if place > start)
        if self._by_id.get(question.commit, first) != end:
            return None
        # No landing leaps over a commit at which the branch was seen to stand.
        leaps = bisect_right(self._stops, start) < bisect_right(self._stops, end - 1)
        return None if leaps else start
