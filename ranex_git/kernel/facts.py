"""Restating the inputs as facts for the rules.

Records appear under short labels such as `run#1`, given in a canonical order. Proofs read well
that way, and two verdicts of the same shape have the same facts.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import assert_type

from ranex_git.kernel.clauses import Value
from ranex_git.kernel.inputs import Approvers, Coverage, Evidence, Requirements, Subject
from ranex_git.kernel.interpreter import Fact
from ranex_git.kernel.records import (
    Acceptance,
    Binding,
    Excuse,
    Record,
    Refusal,
    Review,
    Run,
    Submission,
    Unknown,
    Unlisted,
    Update,
)

NO_INTENT = "none"
Labels = Mapping[str, str]  # record id to label


def _fact(name: str, *values: Value) -> Fact:
    return name, values


def label_records(records: tuple[Record, ...]) -> dict[str, str]:
    ordered = sorted(
        {(type(r.body).__name__.lower(), getattr(r.body, "claim", ""), r.id) for r in records}
    )
    numbers: dict[str, int] = {}
    labels = {}
    for kind, _, record in ordered:
        numbers[kind] = numbers.get(kind, 0) + 1
        labels[record] = f"{kind}#{numbers[kind]}"
    return labels


def shortfall_label(run: str, excuses: frozenset[str], labels: Labels) -> str:
    """Names the tests of a run that exactly these excuses cover."""
    covers = ", ".join(sorted(labels[excuse] for excuse in excuses))
    return f"tests of {labels[run]}" + (f" named by {covers}" if covers else "")


def rewrite_kind(update: Update) -> str:
    if update.new is None:
        return "deletion"
    return "move" if update.ref.startswith("refs/tags/") else "rewind"


def _definition(gate: Requirements, claim: str, digest: str, commit: str) -> str:
    return f"{digest}@{commit}" if claim in gate.bind_commit else digest


def _gate_facts(gate: Requirements, subject: Subject) -> Iterator[Fact]:
    yield _fact("basis", gate.basis.value)
    yield from (_fact("gate", name) for name in gate.gates)
    for claim, digest in gate.claims:
        yield _fact("claim", claim, _definition(gate, claim, digest, subject.commit))
    for terms in gate.reviews:
        yield _fact("review_rule", terms.gate, terms.quorum)
        yield from (_fact("judge", terms.gate, principal) for principal in terms.by)
        if not terms.binds_change:
            yield _fact("binds_tree", terms.gate)
        if terms.intent_required:
            yield _fact("needs_intent", terms.gate)
    for rule in gate.protected:
        yield _fact("protected", rule.gate, rule.pattern)
        yield from (_fact("guardian", rule.gate, rule.pattern, p) for p in rule.by)


def _subject_facts(subject: Subject, approvers: Approvers) -> Iterator[Fact]:
    if subject.change:
        yield _fact("change", subject.change)
    if subject.landed:
        yield _fact("landed")
    if subject.update:
        yield _fact("rewrite", rewrite_kind(subject.update))
    if subject.policy:
        yield _fact("candidate_policy", subject.policy)
    yield from (_fact("owner", principal) for principal in approvers.owners)
    yield from (_fact("author", principal) for principal in approvers.authors)


def _bound_facts(
    label: str, body: Submission | Review, subject: Subject, labels: Labels
) -> Iterator[Fact]:
    binding: Binding = body.binding
    yield _fact("subject", subject.tree, subject.base_tree, subject.target)
    yield _fact("binds", label, binding.tree, binding.base_tree, binding.target, binding.change)
    kind = "review" if isinstance(body, Review) else "submission"
    yield _fact(kind, label, binding.intent or NO_INTENT)
    yield from (_fact("replaces", label, labels[old]) for old in body.replaces if old in labels)
    if body.context:
        yield _fact("context", label, body.context)


def _review_facts(
    label: str, review: Review, coverage: Coverage | None, labels: Labels
) -> Iterator[Fact]:
    if review.rejects:
        yield _fact("rejects", label)
    yield from (_fact("saw", label, labels[excuse]) for excuse in review.saw if excuse in labels)
    if coverage:
        yield _fact("coverage", label, coverage.unchecked.size, len(review.not_checked))
    lost = Counter(criterion for criterion, _ in coverage.dangling) if coverage else Counter()
    for criterion, result, citations, _ in review.grades:
        found = len(citations) - lost[criterion]
        yield _fact("grade", label, criterion, result.lower(), found, lost[criterion])


def _excuse_facts(
    label: str, excuse: Excuse, evidence: Evidence, subject: Subject, labels: Labels
) -> Iterator[Fact]:
    yield from (_fact("excuses", label, labels[r]) for r in excuse.records if r in labels)
    if (excuse.claim, excuse.baseline) in evidence.unlisted:
        yield _fact("excuses", label, f"list for {excuse.claim}")
    if excuse.update and excuse.update == subject.update:
        yield _fact("excuses", label, "update")


def _record_facts(
    record: Record, gate: Requirements, evidence: Evidence, subject: Subject, labels: Labels
) -> Iterator[Fact]:
    label = labels[record.id]
    yield _fact("signer", label, record.signer)
    match body := record.body:
        case Run():
            definition = _definition(gate, body.claim, body.definition, body.commit)
            yield _fact("run", label, body.claim, definition, "passed" if body.passed else "failed")
        case Submission() | Review():
            yield from _bound_facts(label, body, subject, labels)
        case Excuse():
            yield from _excuse_facts(label, body, evidence, subject, labels)
        case Acceptance():
            yield _fact("accepts", label, body.intent)
        case Unknown():
            yield _fact("unknown", label)
        case _:
            assert_type(body, Unlisted)


def _summary_facts(evidence: Evidence, labels: Labels) -> Iterator[Fact]:
    for shortfall in evidence.shortfalls:
        tests = shortfall_label(shortfall.run, shortfall.excuses, labels)
        yield _fact("lacks", labels[shortfall.run], tests)
        yield from (_fact("excuses", labels[excuse], tests) for excuse in shortfall.excuses)
    yield from (_fact("unlisted", claim, f"list for {claim}") for claim, _ in evidence.unlisted)
    for intent in evidence.intents:
        yield _fact("intent", intent.id)
        yield from (_fact("criterion", intent.id, criterion) for criterion in intent.criteria)
        if intent.outside is not None:
            yield _fact("scope", intent.id, intent.outside.size)
    yield from (_fact("earlier", earlier.claim, earlier.tree) for earlier in evidence.earlier)


def _rejection_facts(gate: Requirements, evidence: Evidence) -> Iterator[Fact]:
    # A rejected record's claim is anyone's text: it enters only as a name that we already have.
    known = {"review", *(claim for claim, _ in gate.claims)}
    for rejection in evidence.rejections:
        if rejection.claim in known:
            yield _fact("rejected", rejection.claim)
        if (
            rejection.approval
            and rejection.signer
            and rejection.reason is Refusal.DISALLOWED_SIGNER
        ):
            yield _fact("refused_approval", rejection.signer)
    if nameless := {r.id for r in evidence.rejections if r.claim is None}:
        yield _fact("nameless", len(nameless))


def facts(
    gate: Requirements, evidence: Evidence, subject: Subject, approvers: Approvers, labels: Labels
) -> tuple[Fact, ...]:
    """A sorted set, so the order and duplicates of records cannot matter."""
    found = {
        *_gate_facts(gate, subject),
        *_subject_facts(subject, approvers),
        *_summary_facts(evidence, labels),
        *_rejection_facts(gate, evidence),
    }
    coverage = {measured.review: measured for measured in evidence.coverage}
    for record in evidence.records:
        found.update(_record_facts(record, gate, evidence, subject, labels))
        if isinstance(record.body, Review):
            label = labels[record.id]
            found.update(_review_facts(label, record.body, coverage.get(record.id), labels))
    return tuple(sorted(found))
