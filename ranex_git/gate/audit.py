"""Which commits of a branch came in by a landing that was recorded, and still replays."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.gate.context import Context
from ranex_git.gate.question import Question
from ranex_git.gate.recorded import Recorded
from ranex_git.gate.replay import Replay, replay
from ranex_git.gate.route import Route
from ranex_git.gate.sides import Side
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.evaluate import Outcome
from ranex_git.kernel.inputs import Basis
from ranex_git.kernel.records import Review
from ranex_git.policy.model import PATH
from ranex_git.store.changes import Change
from ranex_git.store.history import UNSHALLOW, Listed

Progress = Callable[[int, int], None]


class Landing(NamedTuple):
    tip: Listed
    spans: range  # places on the route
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
    """Verdicts are not signed: one that names a base or policy of its own liking spans nothing."""

    def __init__(self, ctx: Context, side: Side, target: str, route: Route) -> None:
        self._ctx, self._side, self._target, self._route = ctx, side, target, route
        self._evidence = ctx.notes()
        self._started = False

    @cached_property
    def _policies(self) -> set[str | None]:
        """Every version of the policy that the policy branch has held."""
        main = self._side.tip(self._side.branch)
        changes = self._ctx.history.changing(main.commit, PATH) if main else []
        return {self._ctx.policy_blob(commit) for commit in changes}

    def _under_right_policy(self, question: Question, start: int, end: int) -> bool:
        ctx, line = self._ctx, self._route.line
        if self._target != self._side.branch:
            return question.basis is Basis.BASE and question.policy in self._policies
        if question.basis is Basis.BASE:
            return start >= 0 and question.policy == ctx.policy_blob(line[start].commit.id)
        if question.policy != ctx.policy_blob(line[end].commit.id):
            return False
        if start >= 0 and question.basis is Basis.RECOVERY:
            return Change(ctx.repo, question.base_tree, question.tree).paths == [PATH]
        # Only the first landing can be a bootstrap: a later one could hide every bypass before it.
        before = max(start, self._route.first - 1)
        held = before >= 0 and ctx.history.ever_held(line[before].commit.id, PATH)
        return not held and not self._started

    def _is_for_target(self, question: Question) -> bool:
        """The policy branch may have had another name, if that name's gates asked no less."""
        if question.target == self._target:
            return self._target != self._side.branch or question.branch == self._target
        if not self._route.aims_here(question):
            return False
        return self._ctx.policy(question.policy, None).asks_no_less(question.target, self._target)

    def _since(self, old: Verdict, start: int, end: int) -> Verdict | None:
        reviewed = any(isinstance(r.body, Review) for r in old.evaluation.evidence.records)
        if not reviewed and not old.reader.overlooked:
            return None
        line = self._route.line
        base = line[start].commit.id if start >= 0 else None
        commit = old.question.commit
        if not old.terms.requirements.bind_commit or not self._ctx.objects.resolve(commit):
            commit = line[end].commit.id
        today = Verdict(self._ctx, old.question._replace(commit=commit, base=base), self._evidence)
        voided = today.decision.self_approval and not today.passed
        return today if today.outcome is Outcome.FAIL or voided else None

    def _overruled(self, passed: Recorded, others: list[Recorded]) -> bool:
        """It was seen to fail while the target was still at its base, and landed all the same."""
        base = passed.question.base
        failures = (old for old in others if old.decided["outcome"] == Outcome.FAIL)
        return any(
            old.target_at == old.question.base == base
            and old.question.target == passed.question.target
            and replay(self._ctx, self._evidence, old).stands
            for old in failures
        )

    def _claimed(self, stored: list[Recorded], end: int) -> Iterator[tuple[Recorded, int]]:
        """The passes that say they brought this commit in, and where each began."""
        for old in stored:
            start = self._route.start(old.question, end) if old.passed else None
            if start is None or not self._under_right_policy(old.question, start, end):
                continue
            if self._is_for_target(old.question):
                yield old, start

    def landings(self, end: int) -> list[Landing]:
        tip, lines = self._route.line[end], self._route.verdicts(end)
        stored = [old for old in lines if old]
        good: dict[int, Landing] = {}
        bad = []
        for old, start in self._claimed(stored, end):
            again = replay(self._ctx, self._evidence, old)
            if not (again.stands and again.verdict):
                bad.append(Landing(tip, range(0), again))
            elif start not in good:
                since = self._since(again.verdict, start, end)
                if not (since and self._overruled(old, stored)):
                    good[start] = Landing(tip, range(start + 1, end + 1), again, since)
        if None in lines and not good:
            bad.append(Landing(tip, range(0), replay(self._ctx, self._evidence, None)))
        self._started |= bool(good)
        return [*good.values(), *bad]


def audit(
    ctx: Context, side: Side, target: str, tip: str, after: str | None, progress: Progress
) -> Audit:
    """Audit the commits by which the branch came to `tip`, less those in `after`.

    With no `after`: those since the first policy or, for another branch, since the policy branch.
    """
    if ctx.repo.shallow:
        raise RanexError("a shallow clone lacks the history to audit", UNSHALLOW)
    main, founding = side.tip(side.branch), None
    if after:
        bounds = [f"^{after}"]
    elif main and target != side.branch:
        bounds = ["--exclude-first-parent-only", f"^{main.commit}"]
    else:
        changes = ctx.history.changing(tip, PATH)
        if not changes:
            raise RanexError(f"{tip[:7]} and its ancestors have no policy", "git ranex init")
        founding = changes[-1]  # there was no gate for it to bypass
        bounds = [f"^{parent}" for parent in ctx.objects.commit(founding).parents[:1]]
    route = Route(ctx, target, side.branch, tip, bounds)
    auditor = _Auditor(ctx, side, target, route)
    places = range(route.first, len(route.line))
    landings: list[Landing] = []
    for done, end in enumerate(places):
        progress(done, len(places))
        landings += auditor.landings(end)
    spanned = {place for landing in landings for place in landing.spans}
    loose = (route.line[place] for place in places if place not in spanned)
    unspanned = [listed for listed in loose if listed.commit.id != founding]
    return Audit(target, route.line[route.first :], landings, unspanned)
