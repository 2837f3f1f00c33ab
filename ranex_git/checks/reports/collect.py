"""A claim's reports: removed before its check runs, and read together afterwards."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import BinaryIO, assert_never

from ranex_git import globs
from ranex_git.checks.model import Problem, Results
from ranex_git.checks.reports import files, ids, junit, sarif, tap
from ranex_git.checks.reports.listing import MAX_BYTES, MEGABYTE, BadReport, Listing, oversized
from ranex_git.errors import CouldNotRun
from ranex_git.policy.model import Report, ReportFormat
from ranex_git.text import printable

MAX_FILES = 50_000

Tracked = Callable[[str], bool]


def clear(root: str, reports: tuple[Report, ...], tracked: Tracked) -> None:
    """Remove old reports, and make the folder of each that is named by a plain path."""
    for report in reports:
        try:
            for path in list(files.matching(root, report.pattern)):
                _remove(root, path, tracked)
        except OSError as error:
            message = f"cannot remove the old report {printable(report.pattern)}: {error.strerror}"
            raise CouldNotRun(message, "git ranex run --fresh") from None
        folder = files.resolve(root, "/".join(globs.segments(report.pattern)[:-1]))
        if globs.is_literal(report.pattern) and folder is not None:
            with suppress(OSError):  # A file is in the way: the report will be missing.
                os.makedirs(os.path.join(root, folder), exist_ok=True)


def _remove(root: str, path: str, tracked: Tracked) -> None:
    folder = files.resolve(root, os.path.dirname(path))
    if folder is not None:
        real = os.path.normpath(os.path.join(folder, os.path.basename(path)))
        if not tracked(real):
            os.unlink(os.path.join(root, real))


def _reader(format: ReportFormat) -> Callable[[BinaryIO, str, Listing], None]:
    match format:
        case ReportFormat.JUNIT:
            return junit.read
        case ReportFormat.TAP:
            return tap.read
        case ReportFormat.SARIF:
            return sarif.read
        case _:
            assert_never(format)


class _Collector:
    def __init__(self, root: str, tracked: Tracked, several: bool) -> None:
        self._root = root
        self._tracked = tracked
        self._several = several
        self._bytes = 0
        self.listing = Listing()
        self.read: dict[str, int] = {}  # each file, to the number of tests in it
        self.problems: list[tuple[Problem, str]] = []

    def report(self, report: Report) -> None:
        subject = report.pattern
        try:
            paths = self._paths(report.pattern)
            plain = paths == ["/".join(globs.segments(report.pattern))] and not self._several
            for subject in paths:
                if subject not in self.read:
                    self._file(subject, report.format, "" if plain else ids.file_prefix(subject))
            subject = report.pattern
            if report.format is not ReportFormat.SARIF and not any(map(self.read.get, paths)):
                raise BadReport(Problem.EMPTY, "lists no tests")
        except BadReport as bad:
            self.problems.append((bad.problem, f"{subject} {bad.reason}"))
        except OSError as error:
            self.problems.append((Problem.UNREADABLE, f"{subject}: {error.strerror}"))
        except MemoryError:
            self.problems.append((Problem.OVERSIZED, f"{subject} does not fit in memory"))

    def _paths(self, pattern: str) -> list[str]:
        paths = sorted(islice(files.matching(self._root, pattern), MAX_FILES + 1))
        if not paths:
            raise BadReport(Problem.MISSING, "was not written by the check")
        if len(paths) > MAX_FILES:
            raise oversized(f"{MAX_FILES:,} files")
        return paths

    def _admit(self, path: str) -> str:
        real = files.resolve(self._root, path)
        if self._tracked(path) or (real is not None and self._tracked(real)):
            raise BadReport(Problem.COMMITTED, "is committed, so it says nothing about this run")
        if real is None or not os.path.isfile(full := os.path.join(self._root, real)):
            raise BadReport(Problem.UNREADABLE, "is not a regular file inside the checkout")
        size = os.path.getsize(full)
        if not size:
            raise BadReport(Problem.EMPTY, "is empty")
        self._bytes += size
        if self._bytes > MAX_BYTES:
            raise oversized(f"{MAX_BYTES // MEGABYTE} MB for a claim's reports")
        return full

    def _file(self, path: str, format: ReportFormat, prefix: str) -> None:
        listing, before = self.listing, self.listing.tests
        listing.gap = ""
        with open(self._admit(path), "rb") as file:
            self.read[path] = 0
            _reader(format)(file, prefix, listing)
        self.read[path] = listing.tests - before
        if listing.gap:
            self.problems.append((Problem.INCOMPLETE, f"{path} {listing.gap}"))


def collect(
    root: str, reports: tuple[Report, ...], tracked: Tracked, scrub: Callable[[str], str]
) -> Results:
    """Read what the check wrote. Bad content gives a problem, never an exception."""
    collector = _Collector(root, tracked, several=len(reports) > 1)
    for report in reports:
        collector.report(report)
    found = collector.listing
    scrub = ids.portable(root, scrub)
    # The order in which repeats are numbered: a failure keeps the plain id, and a skipped
    # attempt never takes the id of one that ran.
    groups = (found.failed, found.passed, found.skipped, found.findings)
    for group in groups:
        ids.clean(group, scrub)
    ids.number(*groups)
    problem, explanation = next(iter(collector.problems), (None, ""))
    return Results(
        ran=found.passed + found.failed,
        failed=found.failed + found.findings,
        skipped=found.skipped,
        problem=problem,
        explanation=ids.bounded(scrub(explanation)),
        files=tuple(collector.read),
    )
