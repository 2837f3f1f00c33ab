"""Judging the ref updates of one push, on either end of it."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.gate.asking import ask_update
from ranex_git.gate.context import Context
from ranex_git.gate.question import Question, Ungated, gated
from ranex_git.gate.sides import HEADS, Side, Tip, short
from ranex_git.gate.stacks import Stack
from ranex_git.gate.verdict import Verdict
from ranex_git.store import notes
from ranex_git.store.notes import Notes
from ranex_git.store.objects import ZERO

MAX_INPUT = 64 << 20
_ID = "([0-9a-f]{40})"
_PUSHED = re.compile(f".+ {_ID} (refs/[^ ]+) {_ID}")  # the local name may hold spaces
_RECEIVED = re.compile(f"{_ID} {_ID} (refs/[^ ]+)")


class Move(NamedTuple):
    ref: str
    old: str | None
    new: str | None


class Ruled(NamedTuple):
    """A gated ref: the landings that prove it, the verdict that blocks it, or why there is none."""

    move: Move
    verdicts: Sequence[Verdict] = ()
    error: RanexError | None = None

    @property
    def allowed(self) -> bool:
        return self.error is None and all(verdict.passed for verdict in self.verdicts)


def verdicts(ruled: Iterable[Ruled]) -> list[Verdict]:
    return [verdict for one in ruled for verdict in one.verdicts]


def _rows(text: bytes, form: re.Pattern[str]) -> Iterable[list[str | None]]:
    for line in filter(None, os.fsdecode(text).split("\n")):
        match = form.fullmatch(line)
        if not match:
            raise RanexError(f"the hook's input is not as git writes it: {line[:200]}")
        yield [None if field == ZERO else field for field in match.groups()]


def pushed(text: bytes) -> list[Move]:
    """From `pre-push`'s input."""
    return [Move(str(ref), old, new) for new, ref, old in _rows(text, _PUSHED)]


def received(text: bytes) -> list[Move]:
    """From `pre-receive`'s input."""
    return [Move(str(ref), old, new) for old, new, ref in _rows(text, _RECEIVED)]


def _peeled(ctx: Context, oid: str | None) -> str | None:
    return oid and ctx.objects.resolve(f"{oid}^{{commit}}")


def _question(ctx: Context, side: Side, move: Move) -> Question:
    old, new = _peeled(ctx, move.old), _peeled(ctx, move.new)
    if move.old and not old and move.ref == side.branch:
        raise _unfetched(move)
    gated(ctx, side, new, move.ref)
    if move.new and not new:
        raise RanexError(f"{move.ref} is gated, and {move.new[:7]} is not a commit")
    if move.old and not old:
        raise _unfetched(move)
    return ask_update(ctx, side, move.ref, old, new)


def _unfetched(move: Move) -> RanexError:
    message = (
        f"the remote's {short(move.ref)} is at {str(move.old)[:7]}, which is not a commit here"
    )
    return RanexError(message, "git fetch, then rebase or merge")


def _check_notes(ctx: Context, move: Move) -> None:
    from ranex_git.store import union

    if move.old and not _peeled(ctx, move.old):
        raise RanexError(f"{move.ref} would lose records that are not here", "git ranex sync")
    old, new = Notes(ctx.objects, move.old), Notes(ctx.objects, move.new)
    if lost := union.Difference(ctx.repo, old, new).lost():
        raise RanexError(f"{move.ref} would lose a record of {min(lost)}", "git ranex sync")


def _rule(ctx: Context, side: Side, evidence: Notes, move: Move) -> list[Verdict]:
    if move.ref in notes.SHARED:
        _check_notes(ctx, move)
        return []
    question = _question(ctx, side, move)
    whole = Verdict(ctx, question, evidence)
    if whole.passed:
        return [whole]
    forward = move.old and not question.update and not question.landed
    return Stack(side, whole, str(move.old)).verdicts() if forward else [whole]


def check_first_push(side: Side, moves: Sequence[Move]) -> None:
    """Bootstrap ends with the first branch, so that one must be the policy branch."""
    created = [move.ref for move in moves if move.ref.startswith(HEADS) and not move.old]
    if created and side.branch not in created and not side.tip(side.branch) and side.empty():
        name = short(side.branch)
        fix = f"push {name} first, or start it from here: git push REMOTE HEAD:{side.branch}"
        raise RanexError(f"the remote is empty, and its first branch must be {name}", fix)


def rule(
    ctx: Context,
    side: Side,
    evidence: Notes,
    moves: Sequence[Move],
    name: Callable[[str], str],
) -> list[Ruled]:
    """`name` says how the user knows a ref of the target."""
    ruled = []
    # The policy branch goes first, so a tag that comes with its commit finds it landed.
    for move in sorted(moves, key=lambda move: move.ref != side.branch):
        old = _peeled(ctx, move.old) if move.ref.startswith(HEADS) else None
        here = side.at(move.ref, Tip(old, name(move.ref)) if old else None)
        if move.ref == side.branch and old:
            side = here
        try:
            ruled.append(Ruled(move, _rule(ctx, here, evidence, move)))
        except Ungated:
            continue
        except RanexError as error:
            ruled.append(Ruled(move, error=error))
        if move.ref == side.branch and move.new and ruled[-1].allowed:
            side = side.at(move.ref, Tip(move.new, name(move.ref)))
    return ruled
