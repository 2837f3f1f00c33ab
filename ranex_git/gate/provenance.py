"""Which commits of the policy branch landed as a whole.

A landing is judged as a whole, so a commit in the middle of one may never have been signed for.
Its own signatures do not settle that: they may be for a change on top of another such commit.
So they are followed back, from each landing to its base.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import dropwhile
from typing import NamedTuple

from ranex_git import globs
from ranex_git.gate.context import Context, InvalidPolicy
from ranex_git.gate.question import Question
from ranex_git.gate.reading import Reader
from ranex_git.gate.terms import terms_for
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.records import Record, Review, Submission, of_kind
from ranex_git.policy.model import PATH
from ranex_git.store.changes import Change
from ranex_git.store.notes import Notes
from ranex_git.store.objects import EMPTY_TREE, Commit, TooLarge

DEPTH = 10  # landings that today's keys signed for; what lies before them is taken as landed
MAX_WALK = 500
MAX_VERDICTS = 1000
MAX_CARRIED = 20  # commits in a change whose judgment came from another base
_SIGNED_FOR = {"review", "protect", "scope"}


class _Landing(NamedTuple):
    base: Commit | None  # None: nothing was asked of what came before
    counts: bool = False  # towards DEPTH


def _causes(verdict: Verdict) -> set[str]:
    """What blocks for want of a signature, or because of one."""
    return _SIGNED_FOR.intersection(name for name, _ in verdict.decision.causes)


class Provenance:
    """It looks back from the commit `start`, which the policy branch at `main` holds."""

    def __init__(self, ctx: Context, question: Question, main: str, start: str) -> None:
        self._ctx, self._question, self._main = ctx, question, main
        self._start = ctx.objects.commit(start)
        self._policy = ctx.policy(question.policy, question.branch)
        self._gates = self._policy.gates_for(question.branch)
        self.reviewed = any(gate.review for gate in self._gates)
        self._duty = "review" if self.reviewed else "protect"
        self._protected = globs.paths(tuple(p for gate in self._gates for p in gate.protect))
        self._verdicts = 0
        self._dead: set[str] = set()

    @cached_property
    def _notes(self) -> Notes:
        return self._ctx.notes()

    @cached_property
    def _known(self) -> dict[str, Commit]:
        """Newest first."""
        listed = self._ctx.history.commits(f"-n{MAX_WALK}", self._start.id)
        return {one.commit.id: one.commit for one in listed}

    @cached_property
    def _founding(self) -> str | None:
        """Up to there, nothing was asked."""
        return self._ctx.history.origin_of(self._main, PATH)

    def _before(self, commit: Commit) -> Iterator[Commit]:
        """Most landings start at a parent, and then git is not asked for a list."""
        if not self._ctx.repo.shallow:
            yield from map(self._ctx.objects.commit, commit.parents)
        yield from dropwhile(lambda one: one.id not in commit.parents, self._known.values())

    def _first_parents(self, commit: Commit) -> Iterator[Commit]:
        while commit.parents and commit.parents[0] in self._known:
            yield (commit := self._known[commit.parents[0]])

    def _verdict(
        self, commit: Commit, base: Commit | None, name: str, policy: str | None
    ) -> Verdict | None:
        self._verdicts += 1
        if policy and self._verdicts <= MAX_VERDICTS:
            subject = self._question._replace(commit=commit.id, tree=commit.tree, landed=False)
            question = subject.on(base)._replace(target=name, branch=name, policy=policy)
            with suppress(InvalidPolicy, TooLarge):
                return Verdict(self._ctx, question, self._notes)
        return None

    def _records(self, commit: Commit) -> list[Record]:
        """What today's signers, or those of its own day, said of its tree."""
        ctx = self._ctx
        found: list[Record] = []
        itself = self._question._replace(commit=commit.id, tree=commit.tree).on(commit)
        for blob in filter(None, dict.fromkeys((itself.policy, ctx.policy_blob(commit.id)))):
            with suppress(InvalidPolicy):
                door = terms_for(ctx, itself._replace(policy=blob)).door
                found += Reader(self._notes, door).nearby(commit.tree) or ()
        return found

    def _bases(self, commit: Commit, records: list[Record]) -> Iterator[tuple[Commit | None, str]]:
        """Where a landing of it may have started, and what the policy branch was called."""
        bindings = dict.fromkeys(record.body.binding for record in of_kind(records, Submission))
        for binding in bindings:
            if not self._policy.asks_no_less(binding.target, self._question.branch):
                continue
            named = (one for one in self._before(commit) if one.tree == binding.base_tree)
            if (base := next(named, None)) or binding.base_tree == EMPTY_TREE:
                yield base, binding.target
        carries = any(gate.review and gate.review.binds_change for gate in self._gates)
        reach = range(MAX_CARRIED if carries else 1)
        for _, parent in zip(reach, self._first_parents(commit), strict=False):
            yield parent, self._question.branch

    def _began_asking(self, today: Verdict, then: Verdict) -> bool:
        """Whether one of today's owners signed this change, and until it nothing was asked."""
        gates = then.terms.policy.gates_for(then.question.target)
        asked = any(gate.review if self.reviewed else gate.protect for gate in gates)
        amends = today.decision.holds("candidate_policy", "valid")
        return amends and not asked and "protect" not in _causes(today)

    def _landing(self, commit: Commit, base: Commit | None, name: str) -> _Landing | None:
        """If the change from `base` has its signatures, by today's policy or by its base's."""
        today = self._verdict(commit, base, name, self._question.policy)
        blob = base and self._ctx.policy_blob(base.id)
        then = self._verdict(commit, base, name, blob) if blob != self._question.policy else None
        if today and then and self._began_asking(today, then):
            return _Landing(None)
        if today and not _causes(today):
            return _Landing(base, today.decision.holds("needed", "duty", self._duty))
        # A removed key can go on signing, so it is not believed against another landing.
        stands = self.reviewed and then and not _causes(then) and commit.id not in self._leapt
        return _Landing(base) if stands else None

    @cached_property
    def _leapt(self) -> set[str]:
        """The commits near `start` that lie in the middle of a change that was reviewed."""
        later = self._ctx.history.since(self._start.id, self._main) or []
        line = [*[*self._first_parents(self._start)][::-1], self._start, *later[:MAX_WALK]]
        places: dict[str, int] = {}
        found: set[str] = set()
        for end, commit in enumerate(line):
            for review in of_kind(self._records(commit), Review):
                begin = places.get(review.body.binding.base_tree, end)
                found.update(one.id for one in line[begin + 1 : end])
            places[commit.tree] = end
        return found

    def _rejected(self, commit: Commit, records: list[Record]) -> bool:
        """For the policy branch, whatever was approved for another target."""
        if not any(record.body.objects for record in of_kind(records, Review)):
            return False
        verdict = self._verdict(commit, commit, self._question.branch, self._question.policy)
        return verdict is None or verdict.decision.holds("failing", "review")

    def _needs_none(self, commit: Commit) -> bool:
        ctx = self._ctx
        if not self.reviewed:
            change = Change(ctx.repo, commit.tree, ctx.objects.commit(self._main).tree)
            if not any(map(self._protected, change.paths)):
                return True
        if commit.parents and ctx.policy_blob(commit.parents[0]):
            return False
        return bool(self._founding and ctx.history.contains(self._founding, commit.id))

    def _landings(self, commit: Commit) -> Iterator[_Landing]:
        if self._needs_none(commit):
            yield _Landing(None)
        records = self._records(commit)
        starts = () if self._rejected(commit, records) else self._bases(commit, records)
        yield from filter(None, (self._landing(commit, *start) for start in starts))

    def _landed(self, start: Commit) -> bool:
        """Depth first. Trees are counted, as a change and its revert could be repeated."""
        trail = [(start, frozenset[str](), self._landings(start))]
        while trail:
            commit, signed, landings = trail[-1]
            landing = next(landings, None)
            if landing is None:
                self._dead.add(trail.pop()[0].id)
                continue
            signed |= {commit.tree} if landing.counts else set()
            if landing.base is None or len(signed) == DEPTH:
                return True
            if landing.base.id not in self._dead | {one.id for one, _, _ in trail}:
                trail.append((landing.base, signed, self._landings(landing.base)))
        return False

    def nearest(self) -> str | None:
        """`start`, or its nearest first-parent ancestor that a tag or another branch may take."""
        gates = self._policy.gates_for(self._question.target)
        if self._start.id == self._main or not any(gate.review or gate.protect for gate in gates):
            return self._start.id
        for commit in (self._start, *self._first_parents(self._start)):
            if commit.id not in self._dead and self._landed(commit):
                return commit.id
        founding = self._founding
        return founding and self._ctx.history.common_ancestor(founding, self._start.id)

    def turned_down(self) -> Question | None:
        """The question on which `start` failed its judgment, unless it passed on another."""
        start, failed = self._start, None
        records = self._records(start) if self.reviewed else []
        if self._rejected(start, records):
            base, _ = next(self._bases(start, records), (None, ""))
            return self._question.on(base)
        scoped = any(record.body.binding.intent for record in of_kind(records, Submission))
        for base, name in self._bases(start, records) if scoped else ():
            verdict = self._verdict(start, base, name, self._question.policy)
            if verdict and not _causes(verdict):
                return None
            if verdict and "scope" in _causes(verdict):
                failed = failed or self._question.on(base)
        return failed
