"""`merge`, once its arguments are parsed."""

from ranex_git.cli import daily, judging, output, signing
from ranex_git.gate import inheriting, landing, recorded, sides, submitting
from ranex_git.gate.asking import ask
from ranex_git.gate.context import Context
from ranex_git.gate.pending import Options
from ranex_git.gate.reviewing import Hearing
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.evaluate import Outcome
from ranex_git.records import keys
from ranex_git.store import merging


def _awaits(verdict: Verdict, name: str) -> bool:
    return verdict.outcome is Outcome.NOT_PROVEN and name in dict(verdict.decision.causes)


def _submitted(merged: Verdict, branch: Verdict, key: str | None, for_judge: bool) -> Verdict:
    """Submit the merged tree for the caller, where that says no more than they already have."""
    ctx = merged.ctx
    if not (_awaits(merged, "review") or _awaits(merged, "protect")):
        return merged
    if merged.decision.holds("submitted", None):
        return merged
    signer = signing.signer(merged, key)
    caller = merged.terms.policy.keys.get(signer.public)
    theirs = caller and branch.decision.holds("submitter", caller)
    # An owner's submission signs for protected paths, which merging must not do unasked.
    if not theirs and not (for_judge and not _awaits(merged, "protect")):
        return merged
    named = inheriting.intent(branch)
    submitting.submit(merged, signer, submitting.read_intent(ctx, named) if named else None, None)
    return Verdict(ctx, merged.question)


def _ready_for_judge(verdict: Verdict) -> bool:
    proven = all(name not in verdict.terms.claims for name, _ in verdict.decision.causes)
    return proven and _awaits(verdict, "review") and verdict.decision.holds("submitted", None)


def merge(
    branch: str,
    target: str | None,
    squash: bool,
    judge: str | None,
    judge_key: str | None,
    key: str | None,
    as_json: bool,
) -> int:
    ctx = Context()
    judge = judge or ctx.repo.config.get("ranex.judge")
    judge_key = judge and (judge_key or judging.judge_key(ctx, judge))
    second_key = bool(judge_key) and keys.find({}, judge_key) != keys.find(ctx.repo.config, key)
    with landing.queue(ctx, lambda: output.note("waiting for another merge")):
        old, head, question = landing.propose(ctx, branch, target, squash)
        if question is None:
            output.note(f"nothing to merge: the target already has {branch}")
            if as_json:
                output.emit({"merged": False, "reason": f"the target already has {branch}"})
            return 0
        verdict = daily.proven(ctx, question, Options(implied=True), key)
        if verdict.outcome is Outcome.NOT_PROVEN:
            alone = Verdict(ctx, ask(ctx, sides.own(ctx), head, question.target))
            verdict = _submitted(verdict, alone, key, second_key)
        if judge and _ready_for_judge(verdict):
            judging.by_program(Hearing(verdict), judge, judge_key or key)
            verdict = Verdict(ctx, question)
        recorded.record(ctx, [verdict])
        if verdict.passed:
            merging.advance(ctx.repo, question.target, old, question.commit)
            output.note(f"{sides.short(question.target)}: {old[:7]} -> {question.commit[:7]}")
        elif verdict.outcome is Outcome.NOT_PROVEN and question.unshared:
            output.note(f"other clones get this base once {sides.short(question.target)} is pushed")
        return output.report(verdict, as_json)
