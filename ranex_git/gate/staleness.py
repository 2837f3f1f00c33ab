"""Looking for a record on another tree, for a requirement that has none on this one."""

from collections.abc import Iterator, Sequence
from functools import partial

from ranex_git.gate import testlists
from ranex_git.gate.context import Context
from ranex_git.gate.lineage import Lineage
from ranex_git.gate.reading import Reader
from ranex_git.gate.terms import Terms
from ranex_git.kernel.inputs import Earlier, Evidence
from ranex_git.kernel.records import Record, Review, Run, Submission, of_kind


def _about(name: str, terms: Terms, records: Sequence[Record]) -> list[Record]:
    """The records that speak to a requirement, the most telling first."""
    if name in terms.claims:
        runs = [run for run in of_kind(records, Run) if run.body.claim == name]
        runs.sort(key=lambda run: run.body.passed)
        return [*runs]
    judgments: list[Record] = [*of_kind(records, Review), *of_kind(records, Submission)]
    if name == "review":
        return judgments
    guardians = terms.requirements.guardians
    return [record for record in judgments if record.signer in guardians]


def find(
    ctx: Context, terms: Terms, evidence: Evidence, reader: Reader, lineage: Lineage, name: str
) -> Earlier | None:
    here = _about(name, terms, evidence.records)
    # A new submission is no new judgment: the earlier review is still what went stale.
    if here and not (name == "review" and isinstance(here[0].body, Submission)):
        return None
    claim = terms.claims.get(name)

    def on(key: str) -> list[Record]:
        found = _about(name, terms, reader.nearby(key) or ())
        return [record for record in found if not here or isinstance(record.body, Review)]

    def places(trees: Sequence[str]) -> Iterator[tuple[str, str]]:
        for tree in trees:
            if tree == terms.subject.tree or (claim is None and tree == terms.subject.base_tree):
                continue
            if not (claim and claim.inputs):
                yield tree, tree
            elif ctx.objects.resolve(f"{tree}^{{tree}}"):
                yield tree, testlists.key_tree(ctx, tree, claim)

    def search(kind: str) -> tuple[str, ...]:
        return next((place for place in places(lineage.earlier(kind)) if on(place[1])), ())

    match lineage.recall(f"earlier {name}", partial(search, name if claim else "review")):
        case [tree, key] if records := on(key):
            return Earlier(name, tree, records[0])
    return None
