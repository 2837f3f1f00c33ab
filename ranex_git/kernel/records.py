"""What a record can say. Only admission makes these from stored bytes."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Generic, NamedTuple, TypeVar


class Listing(NamedTuple):
    """A set of names that may be large: its size, its first few, and a blob with them all."""

    size: int = 0
    sample: tuple[str, ...] = ()
    blob: str | None = None


class Run(NamedTuple):
    claim: str
    definition: str
    commit: str
    exit: int | None  # None: it timed out
    sandboxed: bool = False
    fresh: bool = True
    milliseconds: int = 0
    modified: Listing = Listing()
    failed: Listing = Listing()
    skipped: Listing = Listing()
    tests: Listing = Listing()  # those that ran
    report: str | None = None  # what is wrong with the report

    @property
    def passed(self) -> bool:
        return self.exit == 0 and not (self.modified.size or self.failed.size or self.report)


class Unlisted(NamedTuple):
    """A claim that runs elsewhere could not run on this tree, so it gives no test list."""

    claim: str
    definition: str


class Binding(NamedTuple):
    """What a submission or review is about."""

    tree: str
    base_tree: str
    target: str
    change: str  # a digest of every changed path's old and new blob and mode
    intent: str | None  # a blob id


class Submission(NamedTuple):
    binding: Binding
    replaces: tuple[str, ...] = ()
    context: str | None = None


class Grade(NamedTuple):
    criterion: str
    result: str  # PASS, FAIL or NOT_PROVEN
    evidence: tuple[str, ...] = ()
    comment: str = ""


class Review(NamedTuple):
    binding: Binding
    rejects: bool = False
    grades: tuple[Grade, ...] = ()
    checked: tuple[str, ...] = ()
    not_checked: tuple[str, ...] = ()
    comment: str = ""
    replaces: tuple[str, ...] = ()
    saw: tuple[str, ...] = ()  # the excuses that stood when it was made
    context: str | None = None

    @property
    def objects(self) -> bool:
        return self.rejects or any(grade.result == "FAIL" for grade in self.grades)


class Update(NamedTuple):
    """A move of a gated ref that is not a fast-forward of a branch."""

    ref: str
    old: str
    new: str | None  # None: a deletion


class Excuse(NamedTuple):
    claim: str
    reason: str
    records: tuple[str, ...] = ()
    tests: Listing = Listing()
    baseline: str | None = None  # the base tree whose test list is not to be had
    update: Update | None = None


class Acceptance(NamedTuple):
    intent: str


class Unknown(NamedTuple):
    """Validly signed by a principal, in a kind or version that cannot be read here."""

    kind: str


Body = Run | Unlisted | Submission | Review | Excuse | Acceptance | Unknown
B = TypeVar("B", bound=Body, covariant=True)


class Signed(NamedTuple, Generic[B]):
    id: str
    signer: str
    worktree: str
    time: str
    body: B


Record = Signed[Body]


def of_kind(records: Iterable[Record], kind: type[B]) -> list[Signed[B]]:
    return [Signed(*r[:4], r.body) for r in records if isinstance(r.body, kind)]


class Refusal(StrEnum):
    MALFORMED = "malformed"
    BAD_SIGNATURE = "bad_signature"
    UNKNOWN_SIGNER = "unknown_signer"
    DISALLOWED_SIGNER = "disallowed_signer"
    WRONG_TREE = "wrong_tree"
    WRONG_CONDITIONS = "wrong_conditions"


class Rejection(NamedTuple):
    id: str
    claim: str | None
    reason: Refusal
    signer: str | None = None  # a principal, or an unknown key's fingerprint
    approval: bool = False
