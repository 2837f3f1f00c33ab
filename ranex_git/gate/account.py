"""A verdict as plain data (`schemas/verdict.schema.json`), which every front end renders."""

from typing import NotRequired, TypedDict

from ranex_git import globs
from ranex_git.gate import listings
from ranex_git.gate.steps import Finding, Step, steps
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel import details
from ranex_git.kernel.evaluate import RULES_DIGEST
from ranex_git.kernel.proof import ProofNode, as_data
from ranex_git.kernel.records import Excuse, Review, Run, Signed, of_kind
from ranex_git.store.changes import Change


class SubjectData(TypedDict):
    worktree: str
    commit: str
    tree: str
    base: str | None
    base_tree: str
    target: str
    behind: bool
    landed: bool


class PolicyData(TypedDict):
    blob: str
    source: str
    basis: str


class RunData(TypedDict):
    id: str
    signer: str
    passed: bool
    sandboxed: bool
    fresh: bool
    milliseconds: int
    tests: int
    skipped: int
    excused: bool


class RequirementData(TypedDict):
    name: str
    met: bool
    signers: list[str]
    runs: list[RunData]
    changed: list[str]


class IntentData(TypedDict):
    id: str
    title: str
    criteria: list[dict[str, str]]  # id and text


class GradeData(TypedDict):
    criterion: str
    result: str
    evidence: list[str]
    comment: str


class ReviewData(TypedDict):
    id: str
    signer: str
    intent: str | None
    standing: str
    comment: str
    grades: list[GradeData]


class ExcuseData(TypedDict):
    id: str
    signer: str
    claim: str
    reason: str
    stands: bool


class RejectionData(TypedDict):
    id: str
    claim: str | None
    reason: str
    signer: str | None


class Account(TypedDict):
    outcome: str
    subject: SubjectData
    policy: PolicyData
    gates: list[str]
    requirements: list[RequirementData]
    intents: list[IntentData]
    reviews: list[ReviewData]
    excuses: list[ExcuseData]
    causes: list[Finding]
    rejections: list[RejectionData]
    self_approval: bool
    judged: bool
    next: list[list[str]]
    steps: list[Step]
    rules: str
    digest: str
    proof: NotRequired[ProofNode]
    reason: NotRequired[str]  # the renderer adds it


def findings(verdict: Verdict) -> list[Finding]:
    return [
        {"claim": name, "cause": why.value, "detail": details.detail(verdict.evaluation, name, why)}
        for name, why in verdict.decision.causes
    ]


def _run(verdict: Verdict, record: Signed[Run]) -> RunData:
    run = record.body
    return {
        "id": record.id,
        "signer": record.signer,
        "passed": run.passed,
        "sandboxed": run.sandboxed,
        "fresh": run.fresh,
        "milliseconds": run.milliseconds,
        "tests": run.tests.size,
        "skipped": run.skipped.size,
        "excused": not run.passed
        and verdict.decision.holds("excused", verdict.evaluation.labels[record.id]),
    }


def _signers(verdict: Verdict, name: str, runs: list[RunData]) -> list[str]:
    decision = verdict.decision
    if name == "review":
        gates = verdict.terms.requirements.reviews
        asked = ((g.gate, i) for g in gates for i in decision.values("submitted", None))
        return sorted({p for pair in asked for p in decision.values("approver", *pair, None)})
    if name == "protect":
        guardians = verdict.terms.requirements.guardians
        return sorted(guardians.intersection(decision.values("vouches", None)))
    return sorted({run["signer"] for run in runs if run["passed"]})


def _changed(verdict: Verdict, name: str, changes: dict[str, list[str]]) -> list[str]:
    tree = next((e.tree for e in verdict.evaluation.evidence.earlier if e.claim == name), None)
    if tree is None or not verdict.ctx.objects.resolve(f"{tree}^{{tree}}"):
        return []
    if tree not in changes:
        changes[tree] = Change(verdict.ctx.repo, tree, verdict.question.tree).paths
    claim = verdict.terms.claims.get(name)
    matters = globs.paths(claim.inputs if claim and claim.inputs else ("**",))
    return list(listings.summary(list(filter(matters, changes[tree]))).sample)


def _requirements(verdict: Verdict) -> list[RequirementData]:
    decision = verdict.decision
    blocked = {name for name, _ in decision.causes}
    changes: dict[str, list[str]] = {}
    found: list[RequirementData] = []
    for name in [*verdict.terms.claims, *decision.values("needed", "duty", None)]:
        results = details.signed(
            verdict.evaluation, decision.values("result", None, name, None), Run
        )
        runs = [_run(verdict, record) for record in results]
        found.append(
            {
                "name": name,
                "met": name not in blocked,
                "signers": _signers(verdict, name, runs),
                "runs": runs,
                "changed": _changed(verdict, name, changes),
            }
        )
    return found


def standing(verdict: Verdict, review: str) -> str:
    """What became of a review."""
    label, holds = verdict.evaluation.labels[review], verdict.decision.holds
    if holds("replaced", label):
        return "replaced"
    signer = verdict.evaluation.records[label].signer
    judges, guards = holds("judge", None, signer), holds("guardian", None, None, signer)
    if holds("veto", label, None):
        return "rejection" if judges or guards else "other_terms"
    if not holds("favours", label, None):
        return "other_terms"
    if holds("void", label):
        return "void"
    (intent,) = verdict.decision.values("review", label, None)
    as_submitted = holds("submitted", intent) or not holds("submitted", None)
    if not (guards or (judges and as_submitted)):
        return "other_terms"
    return "approval" if holds("approval", label, None) else "incomplete"


def _review(verdict: Verdict, review: Signed[Review]) -> ReviewData:
    return {
        "id": review.id,
        "signer": review.signer,
        "intent": review.body.binding.intent,
        "standing": standing(verdict, review.id),
        "comment": review.body.comment,
        "grades": [
            {"criterion": name, "result": result, "evidence": list(cited), "comment": comment}
            for name, result, cited, comment in review.body.grades
        ],
    }


def _intents(verdict: Verdict) -> list[IntentData]:
    """Those that the change is submitted under, or stands rejected under."""
    values = verdict.decision.values
    rejected = (blob for v in values("veto", None, None) for blob in values("review", v, None))
    wanted = {*values("submitted", None), *rejected}
    return [
        {"id": blob, "title": title, "criteria": [{"id": k, "text": v} for k, v in asks.items()]}
        for blob, (title, _, asks) in verdict.gathered.intents.items()
        if blob in wanted
    ]


def _excuse(verdict: Verdict, excuse: Signed[Excuse]) -> ExcuseData:
    return {
        "id": excuse.id,
        "signer": excuse.signer,
        "claim": excuse.body.claim,
        "reason": excuse.body.reason,
        "stands": verdict.decision.holds("stands", verdict.evaluation.labels[excuse.id]),
    }


def rejections(verdict: Verdict) -> list[RejectionData]:
    return [
        {"id": r.id, "claim": r.claim, "reason": r.reason.value, "signer": r.signer}
        for r in verdict.evaluation.evidence.rejections
    ]


def account(verdict: Verdict, proof: bool = True) -> Account:
    question, evidence = verdict.question, verdict.evaluation.evidence
    causes = findings(verdict)
    first = Verdict(verdict.ctx, question.below, verdict.notes) if question.below else None
    planned = steps(first, findings(first)) if first else steps(verdict, causes)
    told: Account = {
        "outcome": verdict.outcome.value,
        "subject": {
            "worktree": verdict.ctx.worktree,
            "commit": question.commit,
            "tree": question.tree,
            "base": question.base,
            "base_tree": question.base_tree,
            "target": question.target,
            "behind": question.behind,
            "landed": question.landed,
        },
        "policy": {
            "blob": question.policy,
            "source": question.source,
            "basis": verdict.terms.requirements.basis.value,
        },
        "gates": list(verdict.terms.requirements.gates),
        "requirements": _requirements(verdict),
        "intents": _intents(verdict),
        "reviews": [_review(verdict, review) for review in of_kind(evidence.records, Review)],
        "excuses": [_excuse(verdict, excuse) for excuse in of_kind(evidence.records, Excuse)],
        "causes": causes,
        "rejections": rejections(verdict),
        "self_approval": verdict.decision.self_approval,
        "judged": verdict.decision.judged,
        "next": [step["argv"] for step in planned if not step["waives"]],
        "steps": planned,
        "rules": RULES_DIGEST,
        "digest": verdict.digest,
    }
    if proof:
        told["proof"] = as_data(verdict.decision.proof)
    return told
