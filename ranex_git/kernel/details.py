"""The data that goes with each cause. It reports what the rules derived, and decides nothing."""

from collections.abc import Iterable
from typing import TypedDict, TypeVar, assert_never

from ranex_git.kernel.evaluate import Cause, Decision, Evaluation
from ranex_git.kernel.facts import NO_INTENT, rewrite_kind, shortfall_label
from ranex_git.kernel.inputs import ReviewTerms
from ranex_git.kernel.records import (
    Body,
    Listing,
    Review,
    Run,
    Signed,
    Submission,
    Unknown,
    of_kind,
)

B = TypeVar("B", bound=Body)
SAMPLE = 10


class Detail(TypedDict, total=False):
    """Lists of tests and paths hold the first few; `counts` has the size of each."""

    counts: dict[str, int]
    records: list[str]
    signers: list[str]
    reasons: list[str]
    kinds: list[str]
    lines: int
    tree: str
    result: str
    differs: list[str]
    # claims
    exit: int
    timeout: bool
    report: str
    modified: list[str]
    failed: list[str]
    skipped: list[str]
    vanished: list[str]
    baseline: str
    excused: list[str]
    unapproved_excuses: list[str]
    # review, scope and protect
    missing: str
    intent: str
    approvals: int
    needed: int
    criteria: list[str]
    citations: list[str]
    unchecked: list[str]
    not_checked: list[str]
    comments: list[str]
    void: list[str]
    paths: list[str]
    by: list[str]
    # history and policy
    update: str
    ref: str
    old: str
    new: str | None
    policy: str
    error: str


def signed(evaluation: Evaluation, labels: Iterable[str], kind: type[B]) -> list[Signed[B]]:
    """The records of one kind that have these labels."""
    return of_kind((evaluation.records[label] for label in sorted(labels)), kind)


def _names(detail: Detail, listings: Iterable[Listing], key: str) -> None:
    found = list(listings)
    names = sorted({name for listing in found for name in listing.sample})
    if size := max([len(names), *(listing.size for listing in found)]):
        detail.setdefault("counts", {})[key] = size
        detail[key] = names[:SAMPLE]  # type: ignore[literal-required]


def _listed(names: Iterable[str]) -> list[Listing]:
    return [Listing(0, tuple(names))]


def _per_run(parts: Iterable[tuple[str, Listing]]) -> Iterable[Listing]:
    """The shortfalls of one run share no test, so their sizes add up."""
    whole: dict[str, Listing] = {}
    for run, part in parts:
        size, sample, _ = whole.get(run, Listing())
        whole[run] = Listing(size + part.size, sample + part.sample)
    return whole.values()


def _whose(records: Iterable[Signed[Body]]) -> Detail:
    found = list(records)
    return {
        "records": sorted({record.id for record in found})[:SAMPLE],
        "signers": sorted({record.signer for record in found}),
    }


def unexcused(evaluation: Evaluation, claim: str) -> list[tuple[str, Listing, Listing]]:
    """The run, skipped tests and vanished tests of each shortfall that still blocks a claim."""
    decision, labels = evaluation.decision, evaluation.labels
    if decision.holds("complete_run", claim, None):
        return []
    return sorted(
        (shortfall.run, shortfall.skipped, shortfall.vanished)
        for shortfall in set(evaluation.evidence.shortfalls)
        if decision.holds("result", labels[shortfall.run], claim, "passed")
        and not decision.holds("excused", shortfall_label(shortfall.run, shortfall.excuses, labels))
    )


def _failed_claim(evaluation: Evaluation, claim: str) -> Detail:
    decision = evaluation.decision
    runs = signed(evaluation, decision.values("failure", claim, None), Run)
    lacking = unexcused(evaluation, claim)
    short = signed(evaluation, {evaluation.labels[run] for run, _, _ in lacking}, Run)
    detail = _whose(runs or short)
    for run in (record.body for record in runs):
        if run.exit is None:
            detail["timeout"] = True
        elif run.exit:
            detail["exit"] = run.exit
        if run.report:
            detail["report"] = run.report
    _names(detail, (run.body.modified for run in runs), "modified")
    _names(detail, (run.body.failed for run in runs), "failed")
    _names(detail, _per_run((run, skipped) for run, skipped, _ in lacking), "skipped")
    _names(detail, _per_run((run, vanished) for run, _, vanished in lacking), "vanished")
    return detail | _unapproved(evaluation, claim)


def _unapproved(evaluation: Evaluation, claim: str) -> Detail:
    decision = evaluation.decision
    waiting = [
        record.id
        for label, record in evaluation.records.items()
        if getattr(record.body, "claim", None) == claim
        and decision.holds("granted", label, None)
        and not decision.holds("stands", label)
    ]
    return {"unapproved_excuses": sorted(waiting)[:SAMPLE]} if waiting else {}


def _vetoed(evaluation: Evaluation, by: Iterable[str]) -> Detail:
    labels = [label for p in by for label in evaluation.decision.values("veto", None, p)]
    reviews = signed(evaluation, labels, Review)
    failed = [g for review in reviews for g in review.body.grades if g.result == "FAIL"]
    detail = _whose(reviews)
    _names(detail, _listed(grade.criterion for grade in failed), "criteria")
    comments = [r.body.comment for r in reviews] + [grade.comment for grade in failed]
    _names(detail, _listed(filter(None, comments)), "comments")
    return detail


def _gaps(evaluation: Evaluation) -> Detail:
    """What keeps the reviews that favour the change from being approvals."""
    decision = evaluation.decision
    labels = decision.values("favours", None, None)
    reviews = signed(evaluation, labels, Review)
    ids = {review.id for review in reviews}
    coverage = [c for c in evaluation.evidence.coverage if c.review in ids]
    detail: Detail = {}
    unmet = (criterion for v in labels for criterion in decision.values("unmet", v, None))
    _names(detail, _listed(unmet), "criteria")
    _names(detail, _listed(cited for c in coverage for _, cited in c.dangling), "citations")
    _names(detail, (c.unchecked for c in coverage), "unchecked")
    _names(detail, _listed(entry for r in reviews for entry in r.body.not_checked), "not_checked")
    if void := [evaluation.records[v].signer for v in labels if decision.holds("void", v)]:
        detail["void"] = sorted(set(void))
    return detail


def _wanted(decision: Decision, terms: ReviewTerms, intent: str) -> Detail:
    detail: Detail = {"by": sorted(terms.by)}
    if intent != NO_INTENT:
        detail["intent"] = intent
    if not decision.holds("accepted", terms.gate, intent):
        return detail | {"missing": "intent" if intent == NO_INTENT else "acceptance"}
    approvals = len(decision.values("approver", terms.gate, intent, None))
    return detail | {"missing": "approval", "approvals": approvals, "needed": terms.quorum}


def _open_review(evaluation: Evaluation) -> Detail:
    """What is missing first: the submission, then an acceptable intent, then approvals."""
    decision = evaluation.decision
    wanted = [
        _wanted(decision, terms, intent)
        for terms in sorted(evaluation.gate.reviews)
        for intent in decision.values("submitted", None)
        if not decision.holds("agreed", terms.gate, intent)
    ]
    if not wanted:
        return _gaps(evaluation) | {"missing": "submission"}
    return _gaps(evaluation) | min(wanted, key=lambda detail: detail["missing"] == "approval")


def _open_protect(evaluation: Evaluation) -> Detail:
    rules = evaluation.gate.protected
    open_rules = [r for r in rules if not evaluation.decision.holds("guarded", r.gate, r.pattern)]
    detail = _gaps(evaluation)
    detail["by"] = sorted({principal for rule in open_rules for principal in rule.by})
    _names(detail, (rule.paths for rule in open_rules), "paths")
    return detail


def _failed(evaluation: Evaluation, name: str) -> Detail:
    subject, decision = evaluation.subject, evaluation.decision
    detail: Detail = {}
    if name == "review":
        return _vetoed(evaluation, evaluation.gate.judges)
    if name == "protect":
        return _vetoed(evaluation, evaluation.gate.guardians)
    if name == "scope":
        intents = [i for i in evaluation.evidence.intents if decision.holds("submitted", i.id)]
        _names(detail, (intent.outside or Listing() for intent in intents), "paths")
        return detail
    if name == "history" and (update := subject.update):
        kind = rewrite_kind(update)
        detail = {"update": kind, "ref": update.ref, "old": update.old, "new": update.new}
        return detail | _unapproved(evaluation, name)
    if name == "policy":
        return {"policy": str(subject.policy), "error": subject.policy_error}
    return _failed_claim(evaluation, name)


def _open(evaluation: Evaluation, name: str) -> Detail:
    if name == "review":
        return _open_review(evaluation)
    if name == "protect":
        return _open_protect(evaluation)
    decision = evaluation.decision
    detail = _unapproved(evaluation, name)
    if any(
        not decision.holds("excused", tests) for tests in decision.values("unlisted", name, None)
    ):
        detail["baseline"] = dict(evaluation.evidence.unlisted)[name]
    if excused := signed(evaluation, decision.values("result", None, name, "failed"), Run):
        detail["excused"] = _whose(excused)["records"]
    return detail


def _differences(evaluation: Evaluation, name: str) -> list[str]:
    subject, decision = evaluation.subject, evaluation.decision
    digest = dict(evaluation.gate.claims).get(name)
    intents = decision.values("submitted", None)
    found = set()
    for body in (record.body for record in evaluation.records.values()):
        if isinstance(body, Run) and body.claim == name:
            found.add("commit" if body.definition == digest else "definition")
        elif isinstance(body, Submission | Review) and digest is None:
            if body.binding.target != subject.target:
                found.add("target")
            elif body.binding.base_tree != subject.base_tree and body.binding.tree == subject.tree:
                found.add("base")
            elif intents and (body.binding.intent or NO_INTENT) not in intents:
                found.add("intent")
    return sorted(found)


def _stale(evaluation: Evaluation, name: str) -> Detail:
    found = (e for e in evaluation.evidence.earlier if e.claim == name)
    earlier = min(found, key=lambda e: (e.tree, e.record.id))
    body = earlier.record.body
    if isinstance(body, Run):
        return {"tree": earlier.tree, "result": "passed" if body.passed else "failed"}
    if isinstance(body, Review):
        return {"tree": earlier.tree, "result": "rejected" if body.objects else "approved"}
    return {"tree": earlier.tree, "result": "submitted"}


def _refused(evaluation: Evaluation, name: str) -> Detail:
    named = "review" if name == "protect" else name
    rejections = [r for r in evaluation.evidence.rejections if r.claim == named]
    return {
        "reasons": sorted({rejection.reason.value for rejection in rejections}),
        "signers": sorted({r.signer for r in rejections if r.signer})[:SAMPLE],
    }


def unclassified(evaluation: Evaluation) -> list[Signed[Unknown]]:
    """The records that cannot be read and are not excused."""
    decision = evaluation.decision
    labels = [r for r in decision.values("unknown", None) if not decision.holds("excused", r)]
    return signed(evaluation, labels, Unknown)


def detail(evaluation: Evaluation, name: str | None, cause: Cause) -> Detail:
    name = name or ""
    match cause:
        case Cause.CONTRADICTED | Cause.FAILED:
            return _failed(evaluation, name)
        case Cause.MISMATCHED:
            return _open(evaluation, name) | {"differs": _differences(evaluation, name)}
        case Cause.STALE:
            return _open(evaluation, name) | _stale(evaluation, name)
        case Cause.ABSENT:
            return _open(evaluation, name)
        case Cause.REFUSED:
            return _open(evaluation, name) | _refused(evaluation, name)
        case Cause.UNATTRIBUTABLE:
            return {"lines": int(evaluation.decision.values("nameless", None)[0])}
        case Cause.UNCLASSIFIED:
            unknown = unclassified(evaluation)
            return _whose(unknown) | {"kinds": sorted({r.body.kind for r in unknown})[:SAMPLE]}
        case _:  # pragma: no cover
            assert_never(cause)
