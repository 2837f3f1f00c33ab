"""The text of a first policy."""

import json
import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import yaml

from ranex_git.onboard.projects import Proposal
from ranex_git.onboard.standing import JUDGE
from ranex_git.text import printable


class Principal(NamedTuple):
    name: str
    key: str  # the public line
    email: str | None


def dump(data: object, flow: bool | None = None) -> str:
    """YAML with no folded lines. By default, only the innermost collections are on one line."""
    plain = json.dumps(data, ensure_ascii=False).isprintable()
    return yaml.safe_dump(
        data, default_flow_style=flow, sort_keys=False, width=math.inf, allow_unicode=plain
    )


def _fields(fields: dict[str, object], depth: int) -> Iterator[str]:
    for key, value in fields.items():
        short = isinstance(value, list | dict) and key != "allow_skips"
        yield textwrap.indent(dump({key: value}, None if short else False), "  " * depth).rstrip()


def _heading(name: str) -> str:
    return f"  {dump([name]).strip()[1:-1]}:"


def policy(
    people: Sequence[Principal], claims: Sequence[Proposal], required: Sequence[str], branch: str
) -> str:
    """The first of `people` is the owner. With a judge among them, review is on."""
    lines = [
        "# What a change must prove before it lands. The copy on the target branch is the one",
        "# in force. Check an edit with `git ranex policy check`, and commit it on its own.",
        "version: 1",
        "",
        "# Who may sign. Enrol a teammate or another machine with `git ranex key add`.",
        "principals:",
    ]
    for name, key, email in people:
        emails: dict[str, object] = {"emails": [email]} if email else {}
        lines += [_heading(name), "    keys:", f"      - {key}", *_fields(emails, 2)]
    lines += ["", "# Owners sign changes to this file, and excuses.", "roles:"]
    lines += _fields({"owners": [people[0].name]}, 1)
    lines += ["", "# Each runs in a private checkout of the commit, with a clean environment."]
    lines.append("claims:")
    for name, definition, reason in claims:
        lines.append(f"  # {printable(reason)}")
        if name not in required:
            lines.append("  # It failed its trial: add it to `require` once it passes.")
        lines += [_heading(name), *_fields(definition, 2)]
    lines += ["", "gates:", "  main:", *_fields({"refs": [branch], "require": [*required]}, 2)]
    if any(person.name == JUDGE for person in people):
        lines += [
            "    review:",
            f"      by: [owners, {JUDGE}]",
            "      # An approval lasts while other changes land, if they touch other files.",
            "      binds: change",
        ]
    return "\n".join(lines) + "\n"
