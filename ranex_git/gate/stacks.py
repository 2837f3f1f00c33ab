"""Several landings on top of each other, as one push may bring them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ranex_git.errors import RanexError
from ranex_git.gate.asking import ask
from ranex_git.gate.question import Question, Ungated
from ranex_git.gate.sides import Side, Tip
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.evaluate import Outcome
from ranex_git.kernel.records import Submission, of_kind
from ranex_git.store.objects import Commit


class Stack:
    """The first-parent commits from `old` to the subject of `whole`, split into landings."""

    def __init__(self, side: Side, whole: Verdict, old: str) -> None:
        self._ctx, self._side, self._whole, self._old = whole.ctx, side, whole, old
        chain = self._ctx.history.since(old, whole.question.commit) or []
        self._chain = chain if len(chain) > 1 else []
        self._passed: dict[str, tuple[str, Verdict]] = {}  # a landing's end, to its base
        self._reached: dict[str, str] = {}  # each commit, to the last landing's end before it
        by_tree, latest = {self._ctx.objects.commit(old).tree: old}, old
        for commit in self._chain:
            self._reached[commit.id] = latest
            bases = (latest, *self._named(commit, by_tree), old)
            if found := self._passing(commit.id, bases):
                self._passed[commit.id] = found
                latest = by_tree[commit.tree] = commit.id

    def _named(self, commit: Commit, by_tree: dict[str, str]) -> Iterator[str]:
        submitted = of_kind(self._whole.reader.at(commit.tree).records, Submission)
        return filter(None, (by_tree.get(record.body.binding.base_tree) for record in submitted))

    def _verdict(self, commit: str, base: str) -> Verdict | None:
        ref = self._whole.question.target
        later = base != self._old
        there = self._side.at(ref, Tip(base, base[:7])) if later else self._side
        with suppress(Ungated):
            question = ask(self._ctx, there, commit, ref)._replace(unshared=later)
            return Verdict(self._ctx, question, self._whole.notes)
        return None

    def _passing(self, commit: str, bases: Iterable[str]) -> tuple[str, Verdict] | None:
        for base in dict.fromkeys(bases):
            if (verdict := self._verdict(commit, base)) and verdict.passed:
                return base, verdict
        return None

    def _landings(self, end: str) -> list[Verdict]:
        found = []
        while end in self._passed:
            end, verdict = self._passed[end]
            found.append(verdict)
        return found[::-1]

    def _open_from(self, commit: str) -> str:
        """What was already submitted need not be judged again, as part of a larger change."""
        reached = self._reached.get(commit, self._old)
        submitted = any(v.decision.holds("submitted", None) for v in self._landings(reached))
        return reached if submitted else self._old

    def question(self, commit: str) -> Question | None:
        """A commit as the end of its own landing, if that begins later than the stack does."""
        base = self._passed[commit][0] if commit in self._passed else self._open_from(commit)
        verdict = self._verdict(commit, base) if base != self._old else None
        return verdict.question._replace(behind=self._whole.question.behind) if verdict else None

    def _gap(self, start: str) -> Verdict | None:
        """The unproven change after `start`, if submitted landings lead from it to the tip."""
        rest = self._ctx.history.since(start, self._whole.question.commit) or []
        end = rest[-1]
        while rest := rest[: rest.index(end)]:
            named = self._named(end, {commit.tree: commit.id for commit in rest})
            found = self._passing(end.id, (*named, rest[-1].id))
            if not (found and found[1].decision.holds("submitted", None)):
                break
            end = self._ctx.objects.commit(found[0])
        gap = self._verdict(end.id, start)
        # A failure there may be mended further up, so that is no reason to stop at it.
        return gap if gap and gap.outcome is Outcome.NOT_PROVEN else None

    def below(self) -> Question | None:
        """The question that blocks, if it is about an earlier commit than the tip."""
        blocking = self.verdicts()[-1].question
        return blocking if blocking.commit != self._whole.question.commit else None

    def verdicts(self) -> list[Verdict]:
        """Consecutive landings that each pass, or the verdict that blocks."""
        tip = self._whole.question.commit
        if tip in self._passed or not self._chain:
            return self._landings(tip) or [self._whole]
        start = self._open_from(tip)
        with suppress(RanexError):  # a commit on the way may have no policy to judge by
            if gap := self._gap(start):
                return [gap]
        return [self._verdict(tip, start) or self._whole]
