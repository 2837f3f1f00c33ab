"""JUnit XML, streamed through expat."""

import re
from typing import BinaryIO
from xml.parsers import expat

from ranex_git.checks.model import Problem
from ranex_git.checks.reports.listing import (
    MAX_DEPTH,
    MAX_TOKEN,
    MEGABYTE,
    UNNAMED,
    BadReport,
    Listing,
    Outcome,
    oversized,
)
from ranex_git.checks.reports.standins import is_stand_in

MAX_ELEMENTS = 3_000_000  # besides the cases
MAX_VOCABULARY = 10_000

_SUITES = ("testsuite", "testsuites")
_FAILURES = ("failure", "error", "rerunFailure", "rerunError")
_STATUSES = {
    **dict.fromkeys(("fail", "failed", "failure", "error", "errored", "timeout"), Outcome.FAILED),
    **dict.fromkeys(
        ("notrun", "disabled", "skip", "skipped", "suppressed", "ignored", "pending", "todo"),
        Outcome.SKIPPED,
    ),
}
# How pytest's header is recognised once `junit_suite_name` has renamed it.
_PYTEST_HEADER = ("name", "errors", "failures", "skipped", "tests", "time")

_NODE_TOTAL = re.compile(r" (skipped|todo) (\d{1,9}) ").fullmatch

Attributes = dict[str, str]


class _Suite:
    def __init__(self, header: Attributes, outer: str, named: bool) -> None:
        self.header = header
        self.name = header.get("name", "")
        self.outer = outer
        self.own = f"{outer}{self.name}::" if self.name else outer
        self.path = self.own if named else outer
        self.names: list[str] = []
        self.outcomes: dict[int, Outcome] = {}  # by index in `names`; the others passed
        self.todo: set[int] = set()
        # What this suite and those inside it show.
        self.cases = self.failures = self.skips = 0

    @property
    def label(self) -> str:
        return self.outer + (self.name or UNNAMED)

    def declares(self, *counts: str) -> bool:
        return any(self.header.get(count, "").strip().strip("0.") for count in counts)

    def mark(self, outcome: Outcome) -> None:
        last = len(self.names) - 1
        self.outcomes[last] = max(outcome, self.outcomes.get(last, outcome))

    def repeats_are_retries(self) -> bool:
        """pytest never has two tests of one name; elsewhere the header's count tells."""
        if self.name == "pytest" or tuple(self.header)[:6] == _PYTEST_HEADER:
            return True
        declared = self.header.get("tests")
        return declared != str(len(self.names)) and declared == str(len(set(self.names)))

    def report(self, listing: Listing) -> None:
        # node gives a failing todo test both a skip and a failure.
        outcomes = self.outcomes | dict.fromkeys(self.todo, Outcome.SKIPPED)
        if self.repeats_are_retries():
            in_order = sorted(outcomes.items(), key=lambda item: item[1])
            worst = {self.names[index]: outcome for index, outcome in in_order}
            listing.add(worst.items())
            listing.passed += [name for name in dict.fromkeys(self.names) if name not in worst]
        else:
            listing.add((self.names[index], outcome) for index, outcome in outcomes.items())
            passed = self.names.copy()
            for index in outcomes:
                passed[index] = ""
            listing.passed += filter(None, passed)
        listing.tests += len(self.names)


class _Reader:
    def __init__(self, prefix: str, listing: Listing) -> None:
        self._listing = listing
        self._spend = listing.budget.spend
        self._suite = _Suite({}, prefix, named=False)
        self._outer: list[_Suite] = []
        self._depth = self._elements = 0  # of all but cases, which the budget bounds
        self._case: Attributes | None = None
        self._cases = self._characters = 0  # not yet taken from the budget
        self._totals: dict[str, int] = {}

    def start(self, tag: str, attributes: Attributes) -> None:
        """One call a case, and no more: calls are most of what a large report costs."""
        if (tag != "testcase" and not tag.endswith(":testcase")) or not self._outer:
            self._other(tag.rpartition(":")[2], attributes)
            return
        suite = self._suite
        name, group = attributes.get("name"), attributes.get("classname")
        if not name:
            self._listing.incomplete("has a test with no name, as an interrupted run leaves")
            name = UNNAMED
        if not group or group == suite.name:
            name = suite.own + name
        elif group == name and suite.path != suite.outer:
            name = suite.path + name
        else:
            name = f"{suite.path}{group}::{name}"
        suite.names.append(name)
        self._case = attributes
        self._cases += 1
        self._characters += len(name)
        if self._characters > MEGABYTE:
            self.settle()
        if "status" in attributes or "result" in attributes:
            for key in ("status", "result"):
                if outcome := _STATUSES.get(attributes.get(key, "").lower()):
                    self._show(outcome)

    def end(self, tag: str) -> None:
        if tag == "testcase" or tag.endswith(":testcase"):
            self._case = None
            return
        self._depth -= 1
        if tag.rpartition(":")[2] in _SUITES:
            self._close_suite()

    def comment(self, text: str) -> None:
        """node marks no skip on a test that has subtests, but counts it in closing comments."""
        if total := _NODE_TOTAL(text):
            self._totals[total[1]] = int(total[2])

    def settle(self) -> None:
        self._spend(self._characters, self._cases)
        self._cases = self._characters = 0

    def _other(self, tag: str, attributes: Attributes) -> None:
        self._elements += 1
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise oversized(f"{MAX_DEPTH} levels of nesting")
        if self._elements > MAX_ELEMENTS:
            raise oversized(f"{MAX_ELEMENTS:,} elements")
        if tag in _SUITES:
            self._open_suite(attributes)
        elif not self._outer:
            raise BadReport(Problem.UNREADABLE, f"is not JUnit XML: it starts with <{tag}>")
        elif tag in _FAILURES:
            self._show(Outcome.FAILED)
            if self._case and is_stand_in(self._case, attributes):
                self._suite.mark(Outcome.UNLOADED)
        elif tag == "skipped":
            self._show(Outcome.SKIPPED)
            if self._case is not None and attributes.get("type") == "todo":
                self._suite.todo.add(len(self._suite.names) - 1)

    def _show(self, outcome: Outcome) -> None:
        suite = self._suite
        if outcome is Outcome.FAILED:
            suite.failures += 1
        else:
            suite.skips += 1
        if self._case is not None:
            suite.mark(outcome)
        elif outcome is Outcome.FAILED:
            self._listing.add_finding(f"{suite.label}::(suite error)")
        else:
            name = f"{suite.label}::(unlisted skips)"
            self._spend(len(name))
            self._listing.skipped.append(name)

    def _open_suite(self, header: Attributes) -> None:
        # The root's name tells no tests apart, and CTest puts the platform in it.
        named = bool(self._outer) and header.get("name") != "pytest"
        self._outer.append(self._suite)
        self._suite = _Suite(header, self._suite.path, named)
        self._spend(len(self._suite.path) + sum(map(len, header.values())))
        self._case = None

    def _close_suite(self) -> None:
        suite, outer = self._suite, self._outer.pop()
        self._case = None
        suite.cases += len(suite.names)
        if suite.declares("failures", "errors") and not suite.failures:
            self._listing.incomplete("declares failures or errors that no test shows")
        elif suite.declares("tests") and not suite.cases:
            self._listing.incomplete("declares tests that it does not list")
        elif suite.declares("skipped", "skips", "disabled") and suite.cases and not suite.skips:
            self._show(Outcome.SKIPPED)
        if not self._outer and sum(self._totals.values()) > suite.skips:
            self._show(Outcome.SKIPPED)
        suite.report(self._listing)
        outer.cases += suite.cases
        outer.failures += suite.failures
        outer.skips += suite.skips
        self._suite = outer


def _refuse_declarations(name: str, system: str | None, public: str | None, subset: int) -> None:
    if subset:
        raise BadReport(Problem.UNREADABLE, "has a DTD, which could expand without bound")


def read(file: BinaryIO, prefix: str, listing: Listing) -> None:
    reader = _Reader(prefix, listing)
    vocabulary: dict[str, object] = {}
    parser = expat.ParserCreate(intern=vocabulary)
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.CommentHandler = reader.comment
    parser.StartDoctypeDeclHandler = _refuse_declarations
    try:
        while chunk := file.read(MEGABYTE):
            parser.Parse(chunk)
            reader.settle()
            # expat holds an unfinished tag, and every distinct name, in memory.
            if file.tell() - parser.CurrentByteIndex > MAX_TOKEN:
                raise oversized(f"{MAX_TOKEN // MEGABYTE} MB in one tag")
            if len(vocabulary) > MAX_VOCABULARY:
                raise oversized(f"{MAX_VOCABULARY:,} kinds of element and attribute")
        parser.Parse(b"", True)
        reader.settle()
    except expat.ExpatError as error:
        raise BadReport(Problem.UNREADABLE, f"is cut short or is not XML: {error}") from None
    except (LookupError, ValueError) as error:
        reason = f"has an encoding that cannot be read ({error}); write it as UTF-8"
        raise BadReport(Problem.UNREADABLE, reason) from None
