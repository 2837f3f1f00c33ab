"""Evaluating a recorded verdict's inputs again."""

from enum import StrEnum
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.gate.context import Context
from ranex_git.gate.reading import pin
from ranex_git.gate.recorded import Recorded
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.evaluate import RULES_DIGEST, Cause
from ranex_git.kernel.proof import as_data
from ranex_git.store.notes import Notes


class Answer(StrEnum):
    SAME = "same"
    RECORD_CHANGED = "record_changed"
    EVALUATOR_CHANGED = "evaluator_changed"
    UNAVAILABLE = "unavailable"  # this clone lacks a tree or blob that it was about


class Replay(NamedTuple):
    answer: Answer
    stands: bool  # the decision is the same today
    recorded: Recorded | None
    verdict: Verdict | None = None
    problem: str = ""


def known_causes(old: Recorded) -> list[tuple[str | None, Cause]]:
    """Its causes, with `unclassified` for any that this version does not know."""
    known = {cause.value: cause for cause in Cause}
    return [(claim, known.get(name, Cause.UNCLASSIFIED)) for claim, name in old.decided["causes"]]


def replay(ctx: Context, notes: Notes, old: Recorded | None) -> Replay:
    if old is None:
        return Replay(Answer.RECORD_CHANGED, False, None, problem="the line cannot be read")
    try:
        verdict = Verdict(ctx, old.question, notes, old.past)
    except RanexError as error:
        return Replay(Answer.UNAVAILABLE, False, old, problem=error.message)

    def changed(problem: str) -> Replay:
        return Replay(Answer.RECORD_CHANGED, False, old, verdict, problem)

    for key, pins in old.past.lines.items():
        if not set(pins) <= set(verdict.reader.pins.get(key) or map(pin, notes.lines(key))):
            return changed(f"a record that it read on {key[:7]} is gone or altered")
    if verdict.digest_with(old.rules, old.decided) != old.digest:
        return changed("it does not match its digest")
    agrees = verdict.decided == old.decided
    if old.rules != RULES_DIGEST:
        return Replay(Answer.EVALUATOR_CHANGED, agrees, old, verdict)
    if not agrees or as_data(verdict.decision.proof) != old.proof:
        return changed("its decision or proof does not follow from its inputs")
    return Replay(Answer.SAME, True, old, verdict)
