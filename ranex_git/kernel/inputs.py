"""The four inputs of `evaluate`. Large sets arrive as summaries."""

from enum import StrEnum
from typing import NamedTuple

from ranex_git.kernel.records import Listing, Record, Rejection, Update


class Basis(StrEnum):
    """Whose policy is in force."""

    BASE = "base"
    AMENDMENT = "amendment"  # the base's signers, the candidate's claims
    BOOTSTRAP = "bootstrap"
    RECOVERY = "recovery"


class ReviewTerms(NamedTuple):
    gate: str
    by: frozenset[str]
    quorum: int
    intent_required: bool
    binds_change: bool


class Protected(NamedTuple):
    """A protected pattern that the change touches."""

    gate: str
    pattern: str
    by: frozenset[str]
    paths: Listing


class Requirements(NamedTuple):
    gates: tuple[str, ...]
    claims: tuple[tuple[str, str], ...]  # each name, and the definition that a run must have
    reviews: tuple[ReviewTerms, ...] = ()
    protected: tuple[Protected, ...] = ()
    basis: Basis = Basis.BASE
    bind_commit: frozenset[str] = frozenset()  # the claims with `history`

    @property
    def judges(self) -> set[str]:
        return {principal for terms in self.reviews for principal in terms.by}

    @property
    def guardians(self) -> set[str]:
        return {principal for rule in self.protected for principal in rule.by}


class Shortfall(NamedTuple):
    """Tests that a run lacks, and the excuses that name every one of them."""

    run: str
    skipped: Listing
    vanished: Listing
    excuses: frozenset[str]


class IntentTerms(NamedTuple):
    id: str
    criteria: tuple[str, ...]
    outside: Listing | None  # changed paths outside its scope, if it has one


class Coverage(NamedTuple):
    """How a review measures up to the change."""

    review: str
    unchecked: Listing
    dangling: tuple[tuple[str, str], ...]  # a criterion, and a citation that does not resolve


class Earlier(NamedTuple):
    """A record for another tree of this change."""

    claim: str
    tree: str
    record: Record


class Evidence(NamedTuple):
    records: tuple[Record, ...] = ()
    rejections: tuple[Rejection, ...] = ()
    shortfalls: tuple[Shortfall, ...] = ()
    unlisted: tuple[tuple[str, str], ...] = ()  # a claim, and the base tree that has no test list
    intents: tuple[IntentTerms, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    earlier: tuple[Earlier, ...] = ()


class Subject(NamedTuple):
    commit: str
    tree: str
    base_tree: str
    target: str
    change: str | None = None  # its digest, where judgments carry
    landed: bool = False
    update: Update | None = None
    policy: str | None = None  # valid, invalid or gone, if the change touches it
    policy_error: str = ""


class Approvers(NamedTuple):
    owners: frozenset[str]
    authors: frozenset[str] = frozenset()
