"""Which commits of a branch came in by a landing that was recorded, and still replays."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.gate import recorded
from ranex_git.gate.context import Context
from ranex_git.gate.question import Question
from ranex_git.gate.replay import Replay, replay
from ranex_git.gate.sides import Side
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.evaluate import Outcome
from ranex_git.kernel.inputs import Basis
from ranex_git.kernel.records import Review
from ranex_git.policy.model import PATH
from ranex_git.store.changes import Change
from ranex_git.store.history import UNSHALLOW, Listed
from ranex_git.store.notes import VERDICTS
from ranex_git.store.objects import EMPTY_TREE

Progress = Callable[[int, int], None]


class Landing(NamedTuple):
    tip: Listed
    spans: range  # places on the first-parent line
    replay: Replay
    since: Verdict | None = None  # if all that is known today would not let it land


class Audit(NamedTuple):
    target: str
    commits: list[Listed]  # oldest first
    landings: list[Landing]
    unspanned: list[Listed]

    @property
    def clean(self) -> bool:
        return not self.unspanned and all(landing.replay.stands for landing in self.landings)


class _Auditor:
    def __init__(self, ctx: Context, side: Side, target: str, line: list[Listed]) -> None:
        self._ctx, self._side, self._target, self._line = ctx, side, target, line
        self._evidence, self._verdicts = ctx.notes(), ctx.notes(VERDICTS)
        self._by_id = {listed.commit.id: place for place, listed in enumerate(line)}
        self._started = False
        self._by_tree: dict[str, list[int]] = {}
        for place, listed in enumerate(line):
            self._by_tree.setdefault(listed.commit.tree, []).append(place)

    @cached_property
    def _policies(self) -> set[str | None]:
        """Every version of the policy that the policy branch has held."""
        main = self._side.tip(self._side.branch)
        changes = self._ctx.history.changing(main.commit, PATH) if main else []
        return {self._ctx.policy_blob(commit) for commit in changes}

    def _start(self, question: Question, end: int) -> int | None:
        """The place of its base: -1 before the root, None if the tree landed some other way."""
        if question.landed:
            return None
        if question.base is None:
            return -1 if question.base_tree == EMPTY_TREE else None
        places = [place for place in self._by_tree.get(question.base_tree, ()) if place < end]
        named = self._by_id.get(question.base)
        return named if named in places else max(places, default=None)

    def _under_right_policy(self, question: Question, start: int, end: int) -> bool:
        """Verdicts are not signed, so one that names a policy of its own liking proves nothing."""
        ctx, line = self._ctx, self._line
        if question.branch != self._side.branch:
            return False
        if self._target != question.branch:
            return question.basis is Basis.BASE and question.policy in self._policies
        if question.basis is Basis.BASE:
            return start >= 0 and question.policy == ctx.policy_blob(line[start].commit.id)
        if question.policy != ctx.policy_blob(line[end].commit.id):
            return False
        if start >= 0 and question.basis is Basis.RECOVERY:
            return Change(ctx.repo, question.base_tree, question.tree).paths == [PATH]
        # Only the first landing can be a bootstrap: a later one could hide every bypass before it.
        held = start >= 0 and ctx.history.ever_held(line[start].commit.id, PATH)
        return not held and not self._started

    def _since(self, old: Verdict, start: int, end: int) -> Verdict | None:
        reviewed = any(isinstance(r.body, Review) for r in old.evaluation.evidence.records)
        if not reviewed and not old.reader.overlooked:
            return None
        base = self._line[start].commit.id if start >= 0 else None
        commit = old.question.commit
        if not old.terms.requirements.bind_commit or not self._ctx.objects.resolve(commit):
            commit = self._line[end].commit.id
        today = Verdict(self._ctx, old.question._replace(commit=commit, base=base), self._evidence)
        voided = today.decision.self_approval and not today.passed
        return today if today.outcome is Outcome.FAIL or voided else None

    def landings(self, end: int) -> Iterator[Landing]:
        tip, seen = self._line[end], set()
        for old in recorded.on_tree(self._verdicts, tip.commit.tree):
            if old is None:
                yield Landing(tip, range(0), replay(self._ctx, self._evidence, None))
                continue
            question = old.question
            passed = old.decided["outcome"] == Outcome.PASS and question.target == self._target
            start = self._start(question, end) if passed else None
            if start is None or not self._under_right_policy(question, start, end):
                continue
            again = replay(self._ctx, self._evidence, old)
            if again.stands and again.verdict and start not in seen:
                seen.add(start)
                since = self._since(again.verdict, start, end)
                yield Landing(tip, range(start + 1, end + 1), again, since)
            elif not again.stands:
                yield Landing(tip, range(0), again)
        self._started |= bool(seen)


def audit(
    ctx: Context, side: Side, target: str, tip: str, after: str | None, progress: Progress
) -> Audit:
    """Audit the first-parent commits up to `tip` that are not in `after`.

    With no `after`: those since the first policy or, for another branch, since the policy branch.
    """
    if ctx.repo.shallow:
        raise RanexError("a shallow clone lacks the history to audit", UNSHALLOW)
    history = ctx.history
    main = side.tip(side.branch)
    if after is None and target != side.branch and main:
        after = main.commit
    if after is None:
        changes = history.changing(tip, PATH)
        if not changes:
            raise RanexError(f"{tip[:7]} and its ancestors have no policy", "git ranex init")
        after = next(iter(ctx.objects.commit(changes[-1]).parents), None)
    commits = history.commits("--first-parent", tip, *([f"^{after}"] if after else []))[::-1]
    # A landing may begin before the range.
    edge = commits[0].commit.parents[:1] if commits else ()
    before = history.commits("--first-parent", "-n1000", *edge)[::-1] if edge else []
    line = before + commits
    auditor = _Auditor(ctx, side, target, line)
    landings: list[Landing] = []
    for done, end in enumerate(range(len(before), len(line))):
        progress(done, len(commits))
        landings += auditor.landings(end)
    spanned = {place for landing in landings for place in landing.spans}
    unspanned = [line[place] for place in range(len(before), len(line)) if place not in spanned]
    return Audit(target, commits, landings, unspanned)
