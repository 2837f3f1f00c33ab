"""Accepting intents, and submitting a change."""

import re

from ranex_git import files
from ranex_git.errors import RanexError
from ranex_git.gate import filing, inheriting, intents
from ranex_git.gate.context import Context
from ranex_git.gate.filing import Signs
from ranex_git.gate.gathering import judgment_keys
from ranex_git.gate.sides import short
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.facts import NO_INTENT
from ranex_git.kernel.records import Acceptance, Binding, Review, Submission, of_kind
from ranex_git.policy.model import Policy
from ranex_git.store.objects import object_id
from ranex_git.text import some


def read_intent(ctx: Context, name: str) -> bytes:
    """The stored form of an intent, from its file or by its id."""
    if re.fullmatch("[0-9a-f]{40}", name):
        if intents.load(ctx.objects, name) is None:
            raise RanexError(f"there is no intent {name} here", "git ranex sync")
        return ctx.objects.read(name, "blob")
    return intents.stored_form(files.read(name, intents.MAX_BYTES), name)


def accept(ctx: Context, policy: Policy, signer: Signs, intent: bytes) -> str:
    judges = {principal for gate in policy.gates if gate.review for principal in gate.review.by}
    if policy.keys.get(signer.public) not in judges:
        fix = f"those who can: {some(sorted(judges))}" if judges else "add `review` to a gate"
        raise RanexError("only a principal in `review.by` can accept an intent", fix)
    blob = object_id("blob", intent)
    made = filing.sign(ctx, signer, (intents.key(blob),), Acceptance(blob))
    filing.save(ctx, [made._replace(attachments=[intent], claim=inheriting.ACCEPTED + blob)])
    return blob


def binding(verdict: Verdict, intent: str | None) -> Binding:
    question = verdict.question
    change = verdict.terms.change.digest
    return Binding(question.tree, question.base_tree, question.target, change, intent)


def submitted_intents(verdict: Verdict) -> list[str | None]:
    return [None if i == NO_INTENT else i for i in verdict.decision.values("submitted", None)]


def _repairs_reviewed(verdict: Verdict) -> bool:
    """Then the worktree's journal goes on pointing at that review, which is what went stale."""
    reviewed = any(isinstance(e.record.body, Review) for e in verdict.evaluation.evidence.earlier)
    return reviewed and inheriting.last_submission(verdict) is not None


def check_is_own_work(verdict: Verdict) -> None:
    """A branch with no commit yet stands on a landing, which a new submission could undo."""
    ctx, question = verdict.ctx, verdict.question
    if question.below:
        message = f"{question.below.commit[:7]} lacks proof, and the landings after it have theirs"
        raise RanexError(message, f"git ranex submit {question.below.commit}")
    branch = ctx.repo.symbolic("HEAD") if question.head else None
    if not branch or branch == question.target or question.target != question.branch:
        return
    local = verdict.passed and submitted_intents(verdict) and ctx.repo.ref(question.target)
    if question.landed or (local and ctx.history.contains(local, question.commit)):
        message = f"{short(branch)} has no commit that {short(question.target)} lacks"
        raise RanexError(message, "commit your work, then submit it")


def submit(verdict: Verdict, signer: Signs, intent: bytes | None, context: str | None) -> None:
    """It takes the place of every earlier submission of the tree."""
    blob = object_id("blob", intent) if intent else None
    earlier = tuple(
        record.id for record in of_kind(verdict.evaluation.evidence.records, Submission)
    )
    body = Submission(binding(verdict, blob), earlier, context or None)
    commits = inheriting.commit_keys(verdict)
    here = inheriting.branch_keys(verdict, verdict.question.base_tree)
    heirs = dict.fromkeys([*commits[:1], *commits[-1:], *here])
    made = filing.sign(verdict.ctx, signer, (*judgment_keys(verdict.terms), *heirs), body)
    made = made._replace(claim=inheriting.SUBMITTED, attachments=[intent] if intent else ())
    used = [made._replace(claim=inheriting.USED + blob)] if blob else []
    latest = [] if _repairs_reviewed(verdict) else [made._replace(claim="review")]
    filing.save(verdict.ctx, [made, *latest, *used])
