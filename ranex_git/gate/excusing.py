"""An owner sets aside what blocks a claim now, and nothing else."""

from collections.abc import Collection

from ranex_git.errors import RanexError
from ranex_git.gate import filing, listings
from ranex_git.gate.filing import Signs
from ranex_git.gate.steps import PLACEHOLDER
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel import details
from ranex_git.kernel.records import Excuse, Run
from ranex_git.text import some

MAX_REASON = 2000
_Keyed = list[tuple[tuple[str, ...], Excuse]]


def _named(what: str, asked: Collection[str], blocking: Collection[str], prefix: bool) -> set[str]:
    chosen: set[str] = set()
    for name in asked:
        found = [b for b in blocking if b.startswith(name)] if prefix else {name} & set(blocking)
        if len(found) != 1:
            fix = f"those that block: {some(sorted(blocking), most=10) or 'none'}"
            raise RanexError(f"{name} does not name one {what} that blocks", fix)
        chosen.update(found)
    return chosen


def _missing_list(verdict: Verdict, claim: str) -> str | None:
    """A base that nobody has tried may well give a list, and that list may show lost tests."""
    base = verdict.gathered.baselines.get(claim)
    if base and base.tried and not base.runs and not verdict.decision.holds("met", "claim", claim):
        return base.key
    return None


def _for_claim(
    verdict: Verdict,
    blank: Excuse,
    records: Collection[str],
    tests: Collection[str],
    attachments: list[bytes],
) -> _Keyed:
    name, evaluation = blank.claim, verdict.evaluation
    failures = details.signed(evaluation, verdict.decision.values("failure", name, None), Run)
    runs = {record.id for record in failures}
    short = details.unexcused(evaluation, name)
    lacking = {test for run, _, _ in short for test in verdict.gathered.lacking[run]}
    base = _missing_list(verdict, name)
    if records or tests:
        runs, lacking = _named("run", records, runs, True), _named("test", tests, lacking, False)
        base = None
    key = verdict.gathered.keys[name]
    made: _Keyed = [((key,), blank._replace(records=tuple(sorted(runs))))] if runs else []
    if lacking or base:
        changes = verdict.lineage.change_keys()
        keys = (key, *dict.fromkeys(changes[:1] + changes[-1:]))
        listing = listings.attach(lacking, attachments)
        made.append((keys, blank._replace(tests=listing, baseline=base)))
    return made


def excuse(
    verdict: Verdict,
    signer: Signs,
    claim: str,
    reason: str,
    records: Collection[str] = (),
    tests: Collection[str] = (),
) -> None:
    """With no `records` or `tests`, it names all that blocks the claim."""
    ctx, question, policy = verdict.ctx, verdict.question, verdict.terms.policy
    if not reason.strip() or len(reason) > MAX_REASON:
        raise RanexError(f"an excuse needs a reason, of at most {MAX_REASON:,} characters")
    if reason == PLACEHOLDER:
        raise RanexError(f"{PLACEHOLDER} is not a reason", "put your own words in its place")
    if policy.keys.get(signer.public) not in policy.owners:
        fix = f"the owners: {some(sorted(policy.owners))}"
        raise RanexError("only an owner can excuse, and this key is not an owner's", fix)
    blank, here = Excuse(claim, reason), (question.tree,)
    attachments: list[bytes] = []
    made: _Keyed
    if claim == "history":
        made = [(here, blank._replace(update=question.update))] if question.update else []
    elif claim == "unclassified":
        unknown = [record.id for record in details.unclassified(verdict.evaluation)]
        chosen = _named("record", records, unknown, True) or unknown
        made = [(here, blank._replace(records=tuple(sorted(chosen))))] if chosen else []
    elif claim in verdict.terms.claims:
        made = _for_claim(verdict, blank, records, tests, attachments)
    else:
        known = ", ".join([*verdict.terms.claims, "history", "unclassified"])
        raise RanexError(f"{claim} cannot be excused here", f"what can be: {known}")
    if not made:
        fix = "an excuse covers failed runs and skipped or vanished tests; it never replaces a run"
        raise RanexError(f"there is nothing to excuse for {claim}", fix)
    filings = [filing.sign(ctx, signer, keys, body) for keys, body in made]
    filing.save(ctx, [f._replace(tree=question.tree, attachments=attachments) for f in filings])
