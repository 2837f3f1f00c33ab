"""Comparing the tests of a run with the policy's allowances and with the base's tests."""

from collections.abc import Sequence
from typing import NamedTuple

from ranex_git import globs
from ranex_git.gate import listings
from ranex_git.gate.context import Context
from ranex_git.gate.lineage import Lineage
from ranex_git.gate.reading import Reader
from ranex_git.kernel.inputs import Shortfall
from ranex_git.kernel.records import Excuse, Record, Run, Signed, Unlisted, of_kind
from ranex_git.policy.model import Claim
from ranex_git.store.subtrees import Selection


class Baseline(NamedTuple):
    key: str  # the base's tree, or its smaller one
    runs: tuple[Signed[Run], ...]  # those that list its tests
    ran: bool  # the claim has a result on the base
    tried: bool  # it has one, or could not run there


def key_tree(ctx: Context, tree: str, claim: Claim) -> str:
    """The tree that a claim's evidence is bound to."""
    return Selection(ctx.objects, tree, claim.inputs).tree if claim.inputs else tree


def runs_of(claim: Claim, records: Sequence[Record]) -> list[Signed[Run]]:
    terms = claim.name, claim.digest
    return [r for r in of_kind(records, Run) if (r.body.claim, r.body.definition) == terms]


def _listing_runs(claim: Claim, records: Sequence[Record]) -> tuple[Signed[Run], ...]:
    runs = runs_of(claim, records)
    return tuple(r for r in runs if r.body.passed or (r.body.tests.size and not r.body.report))


def _complete(runs: Sequence[Signed[Run]]) -> bool:
    return any(run.body.passed for run in runs)


def baseline(ctx: Context, reader: Reader, lineage: Lineage, base: str, claim: Claim) -> Baseline:
    key = key_tree(ctx, base, claim)
    records = reader.nearby(key)
    if records is None:  # junk must not put an older list in its place, so it takes an excuse
        return Baseline(key, (), ran=True, tried=True)
    ran = bool(runs_of(claim, records))
    tried = ran or any(r.body == Unlisted(claim.name, claim.digest) for r in records)
    runs = _listing_runs(claim, records)
    # An older list lacks the newest tests, so it serves only if the base is shown to give none.
    # A failing run may have stopped early, so the lists add up until one that passed.
    for tree in lineage.ancestors() if tried and not _complete(runs) else ():
        older = reader.nearby(key_tree(ctx, tree, claim))
        if older is None:
            break
        runs += _listing_runs(claim, older)
        if _complete(runs):
            break
    return Baseline(key, runs, ran, tried)


def lacking(
    ctx: Context, claim: Claim, run: Run, base: Baseline | None
) -> tuple[set[str], set[str]]:
    """The tests that a run skipped, and those that it lost, beyond what the policy allows."""
    skipped = listings.names(ctx.objects, run.skipped)
    vanished: set[str] = set()
    for tests in {r.body.tests for r in base.runs} - {run.tests} if base else ():
        vanished |= listings.names(ctx.objects, tests)
    if vanished:
        vanished -= skipped
        vanished -= listings.names(ctx.objects, run.tests)
    may_skip, may_lose = globs.names(claim.allow_skips), globs.names(claim.allow_missing)
    return {t for t in skipped if not may_skip(t)}, {t for t in vanished if not may_lose(t)}


def shortfalls(
    ctx: Context, run: str, skipped: set[str], vanished: set[str], excuses: Sequence[Signed[Excuse]]
) -> list[Shortfall]:
    """Group the tests by the excuses that name them."""
    groups = {frozenset[str](): skipped | vanished}
    for excuse in excuses:
        named = listings.names(ctx.objects, excuse.body.tests)
        for covering, tests in list(groups.items()):
            if both := tests & named:
                groups[covering], groups[covering | {excuse.id}] = tests - both, both
    return [
        Shortfall(run, listings.summary(tests & skipped), listings.summary(tests & vanished), by)
        for by, tests in groups.items()
        if tests
    ]
