"""What a reader makes of one report, and the limits that all readers share."""

from collections.abc import Iterable
from enum import IntEnum

from ranex_git.checks.model import Problem

MEGABYTE = 1 << 20
MAX_BYTES = 256 * MEGABYTE
MAX_TOKEN = 8 * MEGABYTE
MAX_DEPTH = 100
MAX_TESTS = 500_000
MAX_NAME_CHARACTERS = 50_000_000
UNNAMED = "(unnamed)"


class Outcome(IntEnum):
    """From best to worst."""

    PASSED = 0
    SKIPPED = 1
    FAILED = 2
    UNLOADED = 3  # stands in for a file or package that did not load


class BadReport(Exception):
    """`reason` completes a sentence that starts with the report's path."""

    def __init__(self, problem: Problem, reason: str) -> None:
        super().__init__(reason)
        self.problem = problem
        self.reason = reason


def oversized(what: str) -> BadReport:
    return BadReport(Problem.OVERSIZED, f"is over the limit of {what}")


class Budget:
    """Shared by a claim's reports. Names repeat their suite's, so file size does not bound them."""

    def __init__(self) -> None:
        self._tests = MAX_TESTS
        self._characters = MAX_NAME_CHARACTERS

    def spend(self, characters: int, tests: int = 1) -> None:
        self._tests -= tests
        self._characters -= characters
        if self._tests < 0 or self._characters < 0:
            raise oversized(f"{MAX_TESTS:,} tests or {MAX_NAME_CHARACTERS:,} characters of names")


class Listing:
    """Names as the reports give them: not yet scrubbed, bounded or unique."""

    def __init__(self) -> None:
        self.passed: list[str] = []
        self.skipped: list[str] = []
        self.failed: list[str] = []
        self.findings: list[str] = []  # failures that are not tests
        self.tests = 0  # how many the reports list
        self.gap = ""  # the first sign that the report being read is incomplete
        self.budget = Budget()

    def add(self, entries: Iterable[tuple[str, Outcome]]) -> None:
        lists = (self.passed, self.skipped, self.failed, self.findings)
        for name, outcome in entries:
            lists[outcome].append(name)

    def add_finding(self, name: str) -> None:
        self.budget.spend(len(name))
        self.findings.append(name)

    def incomplete(self, reason: str) -> None:
        self.gap = self.gap or reason
