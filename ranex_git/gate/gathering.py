"""Collecting a verdict's evidence from the notes that can bear on it."""

from collections.abc import Callable, Iterable

from ranex_git.gate import intents, testlists
from ranex_git.gate.context import Context
from ranex_git.gate.lineage import Lineage, change_key
from ranex_git.gate.question import Question
from ranex_git.gate.reading import Reader
from ranex_git.gate.terms import Terms
from ranex_git.gate.testlists import Baseline
from ranex_git.kernel.inputs import Basis, Coverage, Evidence, IntentTerms, Shortfall
from ranex_git.kernel.records import (
    Acceptance,
    Body,
    Excuse,
    Record,
    Rejection,
    Review,
    Submission,
    Unknown,
    of_kind,
)
from ranex_git.policy import intent
from ranex_git.policy.model import Claim


def judgment_keys(terms: Terms) -> tuple[str, ...]:
    """Where submissions and reviews are filed."""
    subject = terms.subject
    carried = (change_key(subject.target, subject.change),) if subject.change else ()
    return (subject.tree, *carried)


class Gathering:
    def __init__(
        self, ctx: Context, question: Question, terms: Terms, reader: Reader, lineage: Lineage
    ) -> None:
        self._ctx, self._question, self._terms = ctx, question, terms
        self._reader, self._lineage = reader, lineage
        self._records: dict[str, Record] = {}
        self._rejections: set[Rejection] = set()
        self._shortfalls: list[Shortfall] = []
        self._unlisted: list[tuple[str, str]] = []
        self.keys: dict[str, str] = {}  # each claim's tree
        self.baselines: dict[str, Baseline] = {}
        self.lacking: dict[str, set[str]] = {}  # each run's skipped and vanished tests
        self.intents: dict[str, intent.Intent] = {}

        tree, *carried = judgment_keys(terms)
        self._take(tree, None, lambda body: True)
        for key in carried:
            self._take(key, "review", lambda body: isinstance(body, Submission | Review))
        for claim in terms.claims.values():
            self._claim(claim)
        intent_terms, coverage = self._judgments()
        self.evidence = Evidence(
            records=tuple(self._in_order()),
            rejections=tuple(sorted(self._rejections, key=lambda r: (r.id, r.reason))),
            shortfalls=tuple(self._shortfalls),
            unlisted=tuple(self._unlisted),
            intents=intent_terms,
            coverage=coverage,
        )

    def _in_order(self) -> list[Record]:
        return [record for _, record in sorted(self._records.items())]

    def _take(self, key: str, claim: str | None, wanted: Callable[[Body], bool]) -> list[Record]:
        """Take from a note what bears on one claim, or with None, on any."""
        records, rejections = self._reader.at(key)
        taken = [r for r in records if wanted(r.body) or isinstance(r.body, Unknown)]
        self._records.update((record.id, record) for record in taken)
        self._rejections.update(r for r in rejections if claim is None or r.claim in (claim, None))
        return taken

    def _claim(self, claim: Claim) -> None:
        question = self._question
        key = self.keys[claim.name] = testlists.key_tree(self._ctx, question.tree, claim)
        if key != question.tree:
            self._take(key, claim.name, lambda body: getattr(body, "claim", None) == claim.name)
        if claim.reports:
            self._tests(claim)

    def _baseline(self, claim: Claim) -> Baseline | None:
        question = self._question
        if not claim.lists_tests or self._terms.requirements.basis is not Basis.BASE:
            return None
        if question.base is None or question.base_tree == question.tree:
            return None
        base = testlists.baseline(self._ctx, self._reader, self._lineage, question.base_tree, claim)
        self.baselines[claim.name] = base
        if not base.runs:
            self._unlisted.append((claim.name, base.key))
        return base

    def _tests(self, claim: Claim) -> None:
        ctx = self._ctx
        runs = [r for r in testlists.runs_of(claim, [*self._records.values()]) if r.body.passed]
        base = self._baseline(claim) if runs else None
        gaps = {run.id: testlists.lacking(ctx, claim, run.body, base) for run in runs}
        if (base is None or base.runs) and not any(map(any, gaps.values())):
            return

        def carries(body: Body) -> bool:
            return isinstance(body, Excuse) and body.claim == claim.name and not body.records

        for key in self._lineage.change_keys():
            if self._reader.nearby(key) is not None:
                self._take(key, claim.name, carries)
        excuses = of_kind(self._in_order(), Excuse)
        naming = [e for e in excuses if e.body.claim == claim.name and e.body.tests.size]
        for run, (skipped, vanished) in gaps.items():
            self.lacking[run] = skipped | vanished
            self._shortfalls += testlists.shortfalls(ctx, run, skipped, vanished, naming)

    def _load_intents(self, blobs: Iterable[str]) -> None:
        for blob in sorted(blobs):
            if data := intents.load(self._ctx.objects, blob):
                self.intents[blob] = intent.build(data)
                self._take(intents.key(blob), "review", lambda body: isinstance(body, Acceptance))

    def _judgments(self) -> tuple[tuple[IntentTerms, ...], tuple[Coverage, ...]]:
        records = self._in_order()
        bodies = [r.body for r in records if isinstance(r.body, Submission | Review)]
        if not bodies:
            return (), ()
        from ranex_git.gate.coverage import Measure

        self._load_intents({body.binding.intent for body in bodies if body.binding.intent})
        measure = Measure(self._ctx.objects, self._terms)
        readable = (None, *self.intents)
        reviews = [r for r in of_kind(records, Review) if r.body.binding.intent in readable]
        return (
            tuple(measure.intent(*named) for named in self.intents.items()),
            tuple(map(measure.review, reviews)),
        )
