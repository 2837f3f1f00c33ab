"""TAP 12 to 14. tap.py is not used: it ignores subtests and misreads an escaped `#`."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from ranex_git.checks.reports.listing import (
    MAX_DEPTH,
    MAX_TOKEN,
    MEGABYTE,
    UNNAMED,
    Listing,
    Outcome,
    oversized,
)
from ranex_git.checks.reports.standins import is_script

MAX_LINES = 5_000_000
_BATCH = 1 << 16

_POINT = re.compile(r"(not\s+)?ok(?![^\s#-])\s*+(\d{1,18}(?![^\s#-]))?\s*+-?\s*+(.*)").match
_PLAN = re.compile(r"1\.\.(\d{1,18})\s*+(#.*)?").fullmatch
# A `#` with text hard on both sides, as in a URL, starts no directive.
_DIRECTIVE = re.compile(r"(?:(?<!\S)#\s*+|(?<!\\)#\s++)(?:skip|todo)", re.IGNORECASE).search
_TIME = re.compile(r"(?<!\S)# time=").split
_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")
_ESCAPE = re.compile(r"\\([\\#])")


class _Stream:
    """The points at one indentation, with the finished subtests of each."""

    def __init__(self, indent: int) -> None:
        self.indent = indent
        self.entries: list[tuple[str, Outcome]] = []
        self.plan: int | None = None
        self.points = 0
        self.numbers: set[int] = set()
        self.braced: tuple[str, Outcome] | None = None  # a point whose subtests follow it

    def gap(self) -> str:
        if self.plan is None:
            return "has no plan (1..N), so it may be cut short"
        if self.plan != self.points:
            return f"plans {self.plan} tests and lists {self.points}"
        if self.numbers and not 1 <= min(self.numbers) <= max(self.numbers) <= self.plan:
            return "numbers a test outside its plan"
        return ""


def _describe(text: str, failed: bool) -> tuple[str, Outcome]:
    outcome = Outcome.FAILED if failed else Outcome.PASSED
    if "#" in text:
        if directive := _DIRECTIVE(text):
            text, outcome = text[: directive.start()], Outcome.SKIPPED
        text = _TIME(text, 1)[0]
    if "\\" in text:
        text = _ESCAPE.sub(r"\1", text)
    return text.rstrip() or UNNAMED, outcome


class _Reader:
    def __init__(self, prefix: str, listing: Listing) -> None:
        self._prefix = prefix
        self._listing = listing
        self._streams = [_Stream(0)]
        self._announced = False

    def line(self, text: str, indent: int) -> bool:
        """Take in a line that is outside YAML, and say whether it was a test point."""
        if point := _POINT(text):
            self._point(indent, *point.groups())
            return True
        if text.startswith("# Subtest"):
            self._announced = True
        elif plan := _PLAN(text):
            self._plan(indent, int(plan[1]), plan[2])
        elif text[:9].lower() == "bail out!":
            self._listing.incomplete(f"bailed out: {text[9:].strip() or 'no reason given'}")
        elif text == "}" and len(self._streams) > 1:
            self._close_brace(indent)
        elif text.startswith("TAP version ") and not indent:
            top = self._streams[0]
            if top.points or top.plan is not None:
                self.finish()
        return False

    def exited(self) -> None:
        """node gives an exit code only for a point that stands in for a whole file."""
        entries = self._streams[-1].entries
        if entries and entries[-1][1] is Outcome.FAILED and is_script(entries[-1][0]):
            entries[-1] = (entries[-1][0], Outcome.UNLOADED)

    def finish(self) -> None:
        """End a document. Another may follow, as when a script runs two test commands."""
        top = self._at(0)
        self._listing.incomplete(top.gap())
        self._listing.budget.spend(len(self._prefix) * len(top.entries), tests=0)
        self._listing.add((self._prefix + name, outcome) for name, outcome in top.entries)
        self._streams = [_Stream(0)]

    def _at(self, indent: int) -> _Stream:
        """The stream for a line at `indent`. Any deeper one has lost its parent."""
        while self._streams[-1].indent > indent:
            self._listing.incomplete("has subtests whose parent never ends")
            orphans = self._streams.pop()
            self._streams[-1].entries += orphans.entries
        if self._streams[-1].indent < indent:
            if len(self._streams) >= MAX_DEPTH:
                raise oversized(f"{MAX_DEPTH} levels of nesting")
            self._streams.append(_Stream(indent))
        return self._streams[-1]

    def _subtests(self, indent: int, name: str, outcome: Outcome) -> list[tuple[str, Outcome]]:
        if self._streams[-1].indent <= indent:
            return []
        inner = self._streams.pop()
        self._listing.incomplete(inner.gap())
        self._listing.budget.spend((len(name) + 2) * len(inner.entries), tests=0)
        worst = Outcome.SKIPPED if outcome is Outcome.SKIPPED else Outcome.FAILED
        return [(f"{name}::{child}", min(result, worst)) for child, result in inner.entries]

    def _point(self, indent: int, negated: str | None, number: str | None, text: str) -> None:
        entry = _describe(text.removesuffix(" {"), bool(negated))
        self._listing.budget.spend(len(entry[0]))
        self._listing.tests += 1
        subtests = self._subtests(indent, *entry)
        stream = self._at(indent)
        stream.entries += subtests
        stream.entries.append(entry)
        stream.points += 1
        stream.braced = entry if text.endswith("{") else None
        # node announces every point, and numbers a file without tests by its place among files.
        if number and not self._announced:
            if int(number) in stream.numbers:
                self._listing.incomplete(f"has two tests numbered {number}")
            stream.numbers.add(int(number))
        self._announced = False

    def _plan(self, indent: int, count: int, comment: str | None) -> None:
        stream = self._at(indent)
        if stream.plan is not None:
            self._listing.incomplete("has two plans")
        stream.plan = count
        if not count and comment and (indent or self._prefix):
            self._listing.budget.spend(0)
            stream.entries.append(("(all tests)", Outcome.SKIPPED))

    def _close_brace(self, indent: int) -> None:
        parent = self._streams[-2]
        if parent.indent == indent and parent.braced:
            parent.entries += self._subtests(indent, *parent.braced)
            parent.braced = None


def _lines(file: io.TextIOBase) -> Iterator[list[str]]:
    """The lines, a batch at a time, without colours."""
    count = 0
    while text := file.read(_BATCH):
        rest = file.readline(MAX_TOKEN)
        if len(rest) == MAX_TOKEN:
            raise oversized(f"{MAX_TOKEN // MEGABYTE} MB in one line")
        lines = _COLOUR.sub("", text + rest).replace("\0", "\\x00").split("\n")
        count += len(lines)
        if count > MAX_LINES:
            raise oversized(f"{MAX_LINES:,} lines")
        yield lines


def read(file: BinaryIO, prefix: str, listing: Listing) -> None:
    reader = _Reader(prefix, listing)
    after_point = False
    yaml_indent = 0
    with io.TextIOWrapper(file, "utf-8-sig", "backslashreplace") as decoded:
        for line in chain.from_iterable(_lines(decoded)):
            if not (text := line.strip()):
                continue
            indent = line.index(text[0])
            if yaml_indent:
                if indent >= yaml_indent:
                    if text == "..." and indent == yaml_indent:
                        yaml_indent = 0
                    elif indent == yaml_indent and text.startswith("exitCode:"):
                        reader.exited()
                    continue
                listing.incomplete("has a YAML block that never ends")
                yaml_indent = 0
            if after_point and indent and text == "---":
                yaml_indent, after_point = indent, False
            else:
                after_point = reader.line(text, indent) or (after_point and text[0] == "#")
    if yaml_indent:
        listing.incomplete("has a YAML block that never ends")
    reader.finish()
