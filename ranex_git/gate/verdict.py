"""The one path from a question to a verdict."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple, TypedDict

from ranex_git import canonical
from ranex_git.gate.context import Context
from ranex_git.gate.gathering import Gathering
from ranex_git.gate.lineage import Lineage
from ranex_git.gate.question import Question
from ranex_git.gate.reading import Pins, Reader
from ranex_git.gate.terms import terms_for
from ranex_git.kernel.evaluate import RULES_DIGEST, Cause, Outcome, evaluate
from ranex_git.kernel.inputs import Approvers
from ranex_git.kernel.records import Review
from ranex_git.store.notes import Notes


class Past(NamedTuple):
    """What an earlier verdict read."""

    lines: Pins
    lineage: Mapping[str, list[str]]


class Decided(TypedDict):
    outcome: str
    causes: list[tuple[str | None, str]]
    self_approval: bool
    judged: bool


class Verdict:
    def __init__(
        self,
        ctx: Context,
        question: Question,
        notes: Notes | None = None,
        past: Past | None = None,
        also: Iterable[str] = (),
    ) -> None:
        self.ctx, self.question = ctx, question
        self.notes = notes or ctx.notes()
        self.terms = terms = terms_for(ctx, question, also)
        self.reader = Reader(self.notes, terms.door, past.lines if past else None)
        self.lineage = Lineage(ctx, question, past.lineage if past else None)
        self.gathered = Gathering(ctx, question, terms, self.reader, self.lineage)
        evidence = self.gathered.evidence

        reviewed = any(isinstance(record.body, Review) for record in evidence.records)
        named = reviewed or any(rejection.approval for rejection in evidence.rejections)
        authors = self.lineage.authors(terms.policy) if named else frozenset()
        self.approvers = Approvers(terms.policy.owners, authors)
        self.evaluation = evaluate(terms.requirements, evidence, terms.subject, self.approvers)
        if absent := [n for n, cause in self.evaluation.decision.causes if cause is Cause.ABSENT]:
            self._look_back(filter(None, absent))
        self.decision = self.evaluation.decision
        self.outcome = self.decision.outcome

    def _look_back(self, names: Iterable[str]) -> None:
        from ranex_git.gate import staleness

        terms, evidence = self.terms, self.evaluation.evidence
        sources = (self.ctx, terms, evidence, self.reader, self.lineage)
        if earlier := tuple(filter(None, (staleness.find(*sources, name) for name in names))):
            evidence = evidence._replace(earlier=earlier)
            self.evaluation = evaluate(terms.requirements, evidence, terms.subject, self.approvers)

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASS

    @property
    def decided(self) -> Decided:
        return {
            "outcome": self.outcome.value,
            "causes": [(name, cause.value) for name, cause in self.decision.causes],
            "self_approval": self.decision.self_approval,
            "judged": self.decision.judged,
        }

    def digest_with(self, rules: str, decided: Decided) -> str:
        """All else that the evaluator is given follows from these trees, blobs and records."""
        question, evidence = self.question, self.evaluation.evidence
        baselines = self.gathered.baselines.items()
        inputs = {
            "subject": [question.tree, question.base_tree, question.target, question.landed],
            "commit": question.commit if self.terms.requirements.bind_commit else None,
            "update": question.update,
            "policy": [question.policy, question.branch, question.basis.value],
            "authors": sorted(self.approvers.authors),
            "records": [record.id for record in evidence.records],
            "rejections": [(r.id, r.reason.value) for r in evidence.rejections],
            "baselines": {claim: [run.id for run in base.runs] for claim, base in baselines},
            "earlier": {e.claim: (e.tree, e.record.id) for e in evidence.earlier},
        }
        return canonical.digest({"inputs": inputs, "rules": rules, "decision": decided})

    @cached_property
    def digest(self) -> str:
        return self.digest_with(RULES_DIGEST, self.decided)
