"""What goes into running a claim, and what comes out."""

from enum import StrEnum
from typing import NamedTuple

from ranex_git.policy.model import Claim


class Source(NamedTuple):
    """The user's repository: objects come from it, and a check is kept away from it."""

    common_dir: str
    worktrees: tuple[str, ...]
    secrets: tuple[str, ...]  # paths of signing keys


class Job(NamedTuple):
    claim: Claim
    tree: str  # what is checked out: with `inputs`, the smaller tree
    commit: str  # the subject, with its whole tree
    fresh: bool  # drop the kept paths first


class Problem(StrEnum):
    """Why a report cannot support a pass, whatever its counts say."""

    MISSING = "missing"
    COMMITTED = "committed"
    EMPTY = "empty"
    INCOMPLETE = "incomplete"
    UNREADABLE = "unreadable"
    OVERSIZED = "oversized"


class Results(NamedTuple):
    """A claim's reports, together. Ids are unique, and hold no control character."""

    ran: list[str]  # passed or failed; empty for SARIF, which lists no tests
    failed: list[str]  # failed tests, suite errors and blocking SARIF results
    skipped: list[str]
    problem: Problem | None = None
    explanation: str = ""  # of the problem, for the terminal only
    files: tuple[str, ...] = ()  # the reports that were read, from the root of the checkout


class Observation(NamedTuple):
    """A check that ran. No field holds a passed-through secret."""

    exit: int | None  # None: it timed out
    modified: tuple[str, ...]  # tracked paths that it changed
    results: Results | None  # None: the claim names no report
    sandboxed: bool
    fresh: bool  # it started with no kept path
    seconds: float
    log: bytes  # bounded: the start and the end of a long one
    raw_reports: tuple[tuple[str, bytes], ...]  # bounded: those that are small enough to keep
