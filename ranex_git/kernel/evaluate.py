"""The evaluator: a function of its four arguments and `rules.pl`, and nothing else."""

import hashlib
from enum import StrEnum
from functools import cached_property, lru_cache

from ranex_git.kernel.clauses import Program, Value
from ranex_git.kernel.facts import facts, label_records
from ranex_git.kernel.inputs import Approvers, Evidence, Requirements, Subject
from ranex_git.kernel.interpreter import Fact, Solver
from ranex_git.kernel.proof import Proof, explain

# The rules are this module's source as much as its Python is, and its loader reads them both.
_SOURCE: bytes = __spec__.loader.get_data(__file__.rpartition("/")[0] + "/rules.pl")  # type: ignore[union-attr]
RULES = Program(_SOURCE.decode())
RULES_DIGEST = "sha256:" + hashlib.sha256(_SOURCE).hexdigest()


class Outcome(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    NOT_PROVEN = "NOT_PROVEN"


class Cause(StrEnum):
    CONTRADICTED = "contradicted"
    FAILED = "failed"
    MISMATCHED = "mismatched"
    STALE = "stale"
    ABSENT = "absent"
    REFUSED = "refused"
    UNATTRIBUTABLE = "unattributable"
    UNCLASSIFIED = "unclassified"


class Decision:
    """What the rules conclude from a set of facts. The proof is built only if it is read."""

    def __init__(self, given: tuple[Fact, ...]) -> None:
        self.facts = given
        self._solver = Solver(RULES, given)
        # Unpacking insists on exactly one outcome.
        (outcome,) = self.values("outcome", None)
        self.outcome = Outcome(outcome.upper())
        found = () if self.outcome is Outcome.PASS else self._solver.ask("cause", None, None)
        self.causes = tuple(
            (name or None, Cause(cause))
            for name, cause in sorted((str(n), str(c)) for n, c in found)
        )
        self.self_approval = self.holds("self_approval")
        self.judged = self.holds("judged")

    def holds(self, name: str, *pattern: Value | None) -> bool:
        return bool(self._solver.ask(name, *pattern))

    def values(self, name: str, *pattern: Value | None) -> list[str]:
        """The distinct values of the pattern's first None for which a predicate holds."""
        place = pattern.index(None)
        return list({str(row[place]): None for row in self._solver.ask(name, *pattern)})

    @cached_property
    def proof(self) -> Proof:
        (root,) = explain(self._solver, "passes")
        return root


decide = lru_cache(maxsize=64)(Decision)


class Evaluation:
    def __init__(
        self, gate: Requirements, evidence: Evidence, subject: Subject, approvers: Approvers
    ) -> None:
        self.gate, self.evidence, self.subject = gate, evidence, subject
        self.labels = label_records(evidence.records)
        self.records = {self.labels[record.id]: record for record in evidence.records}
        self.decision = decide(facts(gate, evidence, subject, approvers, self.labels))


def evaluate(
    gate: Requirements, evidence: Evidence, subject: Subject, approvers: Approvers
) -> Evaluation:
    return Evaluation(gate, evidence, subject, approvers)
