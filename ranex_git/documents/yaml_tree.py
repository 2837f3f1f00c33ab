"""Building a tree from YAML's events, so that limits hold before anything large is made."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from ranex_git.documents.tree import (
    MAX_DEPTH,
    MAX_VALUES,
    Bare,
    Fault,
    Items,
    Table,
    line_at,
    quoted,
)

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_QUOTE = "put the value in quotes"
_TOO_DEEP = f"is nested more than {MAX_DEPTH} deep", "flatten it"
_CURLY = "\u2018\u2019\u201c\u201d\u201e"
_NO_BREAK = "has a no-break space", "replace it with a plain space"
_HABITS = (
    (r"^ *\t", "is indented with a tab, which YAML forbids", "indent with spaces"),
    (r"^ *\xa0|[:-]\xa0", *_NO_BREAK),
    (r"^```", "has a Markdown code fence", "keep only what is inside the fence"),
    (r"^ *(//|/\*)", "has a comment that neither JSON nor YAML allows", "remove the comment"),
    (r"^ *\w+:[^\s:]++\Z", "has no space after its key", "write `key: value`"),
)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    def __init__(self, events: Iterator[Any], limit: int) -> None:
        self._events = events
        self._limit = limit
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = 0
        self._size = 0

    def documents(self) -> Iterator[tuple[Any, int]]:
        """Each document that holds something, with its line."""
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                value = self._node(event, 0)
                if not (isinstance(value, Bare) and not value):
                    yield value, _line(event)

    def _count(self, event: Any, values: int, size: int) -> None:
        self._values += values
        self._size += size
        if self._values > MAX_VALUES:
            message = f"has more than {MAX_VALUES:,} values, with its aliases written out"
            raise Fault(_line(event), message, "shorten it")
        if self._size > self._limit:
            message = f"is over the limit of {self._limit:,} bytes, with its aliases written out"
            raise Fault(_line(event), message, "use fewer or smaller aliases")

    def _node(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        # YAML would drop the `!` of `run: ! grep x`, and with it the command's meaning.
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise Fault(_line(event), "a value that starts with `!` is a YAML tag", _QUOTE)
        values, size = self._values, self._size
        self._count(event, 1, 0)
        if isinstance(event, yaml.ScalarEvent):
            self._count(event, 0, len(event.value))
            value: Any = _scalar(event)
        elif depth >= MAX_DEPTH:
            raise Fault(_line(event), *_TOO_DEEP)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._items(depth + 1)
        else:
            value = self._table(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - values, self._size - size
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            message = f"{quoted('*' + event.anchor)} is an alias with no finished anchor above it"
            raise Fault(_line(event), message, f"define the anchor first, or {_QUOTE}")
        value, values, size = self._anchors[event.anchor]
        self._count(event, values, size)
        return value

    def _items(self, depth: int) -> Items:
        items = Items()
        items.lines = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.append(self._node(event, depth))
            items.lines.append(_line(event))
        return items

    def _table(self, depth: int) -> Table:
        table = Table()
        table.lines = {}
        merges = False
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._node(event, depth)
            if not isinstance(key, str):
                raise Fault(_line(event), "a list or mapping is used as a key", _QUOTE)
            if key in table:
                message = f"duplicate key {quoted(key)}, first on line {table.lines[key]}"
                raise Fault(_line(event), message, "remove or rename one of the two")
            table[str(key)] = self._node(next(self._events), depth)
            table.lines[key] = _line(event)
            merges |= isinstance(key, Bare) and key == "<<"
        if merges:
            _merge(table)
        return table


def _scalar(event: Any) -> str:
    text: str = event.value
    if event.style or event.tag:
        return text
    if text and text[0] in _CURLY and text[-1] in _CURLY:
        raise Fault(_line(event), "curly quotes do not quote a value", 'use straight quotes: "')
    return Bare(text)


def _merge(table: Table) -> None:
    """Apply `<<`: the table's own keys win, then those of the earlier source."""
    sources = table.pop("<<")
    for source in sources if isinstance(sources, Items) else [sources]:
        if not isinstance(source, Table):
            raise Fault(table.lines["<<"], "`<<` takes mappings only", "write `<<: *anchor`")
        for key, value in source.items():
            table.setdefault(key, value)
            table.lines.setdefault(key, source.lines[key])


def _habit(text: str, line: int) -> Fault | None:
    """A common slip on the line where the parser gave up, or on the one before."""
    first = max(line - 1, 1)
    for number, content in enumerate(text.split("\n", line)[first - 1 : line], first):
        for pattern, message, fix in _HABITS:
            if re.search(pattern, content):
                return Fault(number, message, fix)
    # This one joins a key to its value, and the parser may stumble only much later.
    if found := re.search(r"(?m)^ *[\w-]+:\xa0", "\n".join(text.split("\n", line)[:line])):
        return Fault(text.count("\n", 0, found.start()) + 1, *_NO_BREAK)
    return None


def _syntax_fault(error: yaml.MarkedYAMLError, text: str) -> Fault:
    marks = [mark for mark in (error.context_mark, error.problem_mark) if mark]
    unfinished = "simple key" in str(error.context) or "end of stream" in str(error.problem)
    last = text.rstrip("\n").count("\n")
    index = min(marks[0 if unfinished else -1].line, last)
    if habit := _habit(text, index + 1):
        return habit
    said = f"{error.problem} {error.context or ''}".strip()
    if "nesting depth" in said:  # libyaml reads ahead, and may reach its own limit first.
        return Fault(index + 1, *_TOO_DEEP)
    if "alias" in said:
        fix = "put a pattern that starts with `*` in quotes"
    elif "escape" in said or "hexdecimal" in said:
        fix = "use single quotes, or double the backslash"
    elif "flow" in said or "quoted" in said:
        fix = f"check the commas, quotes and brackets from line {marks[0].line + 1} on"
    else:
        fix = "check the indentation, and quote a value that holds `: ` or starts with punctuation"
    return Fault(index + 1, f"is not valid YAML: {said}", fix)


def _screen(text: str) -> None:
    # YAML ends a line, and so a comment, at three characters where editors and diffs do not.
    bad = yaml.reader.Reader.NON_PRINTABLE.search(text) or re.search("[\x85\u2028\u2029]", text)
    if bad:
        message = f"holds the control character U+{ord(bad[0]):04X}"
        raise Fault(line_at(text, bad.start()), message, "remove it")
    if tag := re.search("^\ufeff?%TAG", text, re.MULTILINE):  # libyaml is quadratic in these.
        raise Fault(line_at(text, tag.start()), "has a %TAG directive", "remove it")


def parse(text: str, limit: int) -> Any:
    """The one document in `text`. `limit` bounds its size with aliases written out."""
    _screen(text)
    documents = _Builder(yaml.parse(text, _LOADER), limit).documents()
    try:
        first, second = next(documents, None), next(documents, None)
    except yaml.MarkedYAMLError as error:
        raise _syntax_fault(error, text) from None
    except (ValueError, OverflowError):  # Such as a tag or an escape that is not Unicode.
        raise Fault(1, "holds an escape that is not a character", "remove it") from None
    if first is None:
        raise Fault(1, "is empty", "write its content, and check that it was saved")
    if second is not None:
        raise Fault(second[1], "starts a second YAML document", "remove the `---` above this line")
    return first[0]
