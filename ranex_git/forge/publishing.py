"""From a pull request to a verdict that is recorded and shared."""

from collections.abc import Callable

from ranex_git.errors import RanexError
from ranex_git.forge import forks, location, results, targets
from ranex_git.forge.model import Forge, Pull
from ranex_git.forge.targets import Proposal
from ranex_git.gate import recorded
from ranex_git.gate.verdict import Verdict
from ranex_git.records import keys
from ranex_git.store.notes import EVIDENCE
from ranex_git.store.transport import Exchange

Warn = Callable[[RanexError], None]
ROUNDS = 3


def gather(proposal: Proposal, forge: Forge, remote: str, pull: Pull, warn: Warn) -> None:
    """The base's notes may hold a failure, so they must be read. A fork can withhold its own."""
    ctx = proposal.target.ctx
    Exchange(ctx.repo, remote).fetch()
    if pull.source and pull.source.lower() != forge.repo.lower():
        try:
            url = forks.url_for(location.url_of(ctx.repo, remote), forge.repo, pull.source)
            forks.adopt(ctx, proposal.question, url)
        except RanexError as error:
            warn(RanexError(f"the fork's records were left out: {error.message}", error.fix))


def endorse(
    proposal: Proposal, load: Callable[[], results.Results], key: str | None, warn: Warn
) -> None:
    """Results that cannot be signed leave their claims unproven, and are no error."""
    from ranex_git.records.signer import Signer

    ctx = proposal.target.ctx
    try:
        found = load()
        if not found.statements:
            return
        signer = Signer(keys.find(ctx.repo.config, key))
    except RanexError as error:
        warn(RanexError(f"no result was signed: {error.message}", error.fix))
        return
    for question in targets.to_prove(proposal):
        for claim in results.sign(ctx, question, found, signer):
            fix = "enrol the key, and check the claim's `by`, `sandbox` and `fresh`"
            warn(RanexError(f"the policy does not take this job's result for {claim}", fix))


def settle(proposal: Proposal, remote: str, warn: Warn) -> Verdict:
    """Judge, record and share. Sharing can bring new records, and then it is judged again."""
    ctx = proposal.target.ctx
    for _ in range(ROUNDS):
        verdicts = targets.judge(proposal)
        recorded.record(ctx, verdicts)
        try:
            Exchange(ctx.repo, remote).sync()
        except RanexError as error:
            fix = "until it is, `audit` will not accept this landing; let this job push notes"
            warn(RanexError(f"the verdict was not shared: {error.message}", fix))
        if ctx.repo.ref(EVIDENCE) == verdicts[-1].notes.tip:
            break
        if targets.judge(proposal)[-1].digest == verdicts[-1].digest:
            break
    else:
        raise RanexError("new records for this change keep arriving", "try again")
    return verdicts[-1]
