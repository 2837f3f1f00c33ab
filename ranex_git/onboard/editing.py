"""Editing a policy's text, with its comments and layout left as they are."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ranex_git.errors import RanexError
from ranex_git.onboard import writing
from ranex_git.policy import load
from ranex_git.policy.model import PATH


class Addition(NamedTuple):
    where: tuple[str, ...]
    entry: Any  # a list or a mapping, of one entry


class Removal(NamedTuple):
    where: tuple[str, ...]
    entry: str  # an item of a list, or a key of a mapping


Edit = Addition | Removal


def _entries(node: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    """The first and the last node of each entry."""
    return node.value if isinstance(node, yaml.MappingNode) else [(n, n) for n in node.value]


def _line_end(text: str, node: yaml.Node) -> int:
    """Where the last line of a node ends, with its comment."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = _entries(node)[-1][1]
    end = len(text[: node.end_mark.index].rstrip())
    return end + len(re.split(r"\r?\n", text[end:], maxsplit=1)[0])


def _in_flow(text: str, node: yaml.Node, entry: object) -> tuple[int, str]:
    is_json = text.lstrip().startswith("{")
    written = (json.dumps(entry) if is_json else writing.dump(entry, True)).strip()[1:-1]
    if not node.value:
        return node.end_mark.index - 1, written
    return _entries(node)[-1][1].end_mark.index, f", {written}"


def _in_block(text: str, node: yaml.Node, entry: object) -> tuple[int, str]:
    first = _entries(node)[0][0].start_mark
    line = text[first.index - first.column : first.index]
    indent = line[: len(line) - len(line.lstrip())]
    written = writing.dump(entry, False if isinstance(entry, list) else None)
    newline = "\r\n" if "\r\n" in text else "\n"
    return _line_end(text, node), "".join(newline + indent + part for part in written.splitlines())


def _span(text: str, node: Any, entry: str) -> tuple[int, int]:
    """What goes with an entry: its lines, or in a flow collection one of its commas."""
    entries = _entries(node)
    place = {first.value: place for place, (first, _) in enumerate(entries)}[entry]
    first, last = entries[place]
    if not node.flow_style:
        above = text[: first.start_mark.index].rpartition("\n")[0].removesuffix("\r")
        return len(above), _line_end(text, last)
    if place + 1 < len(entries):
        return first.start_mark.index, entries[place + 1][0].start_mark.index
    start = entries[place - 1][1].end_mark if place else first.start_mark
    return start.index, last.end_mark.index


def _in_text(text: str, edit: Edit) -> str:
    node: Any = yaml.compose(text, yaml.SafeLoader)
    for part in edit.where:
        node = {key.value: value for key, value in node.value}[part]
    if isinstance(edit, Removal):
        start, end = _span(text, node, edit.entry)
        return text[:start] + text[end:]
    at, written = (_in_flow if node.flow_style else _in_block)(text, node, edit.entry)
    return text[:at] + written + text[at:]


def _in_data(data: load.Data, edits: Sequence[Edit]) -> load.Data:
    result: load.Data = json.loads(json.dumps(data))  # values that an anchor shares come apart
    for edit in edits:
        target: Any = result
        for part in edit.where:
            target = target[part]
        if isinstance(edit, Removal):
            (target.remove if isinstance(target, list) else target.pop)(edit.entry)
        else:
            (target.extend if isinstance(target, list) else target.update)(edit.entry)
    return result


def _in_words(edit: Edit) -> str:
    if isinstance(edit, Removal):
        return f"remove from {'.'.join(edit.where)}: {edit.entry}"
    return f"add to {'.'.join(edit.where)}: {json.dumps(edit.entry)[1:-1]}"


def apply(content: bytes, branch: str, edits: Sequence[Edit]) -> bytes:
    """A valid policy that differs from `content` by just these edits."""
    if not edits:
        return content
    edited = _in_data(load.parse(content, PATH, branch), edits)
    try:
        wanted = load.parse(json.dumps(edited).encode(), PATH, branch)
    except RanexError as error:
        cause = error.message.removeprefix(f"{PATH}:1: ")
        raise RanexError(f"the policy would not be valid: {cause}", error.fix) from None
    encoding = json.detect_encoding(content)
    text = content.decode(encoding)
    # With anchors, an edit can land in the wrong place or reach more than it should.
    with suppress(RanexError, yaml.YAMLError, KeyError):
        for edit in edits:
            text = _in_text(text, edit)
        if load.parse(text.encode(encoding), PATH, branch) == wanted:
            return text.encode(encoding)
    steps = "\n".join(map(_in_words, edits))
    raise RanexError(f"the layout of {PATH} cannot be edited safely", steps)


def save(path: Path, content: bytes) -> None:
    """Replace the policy file in one step, and keep its mode."""
    draft = path.with_name(f".policy.{os.getpid()}")
    try:
        draft.write_bytes(content)
        shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
