"""The files of a project, as far as a private checkout will hold them."""

import configparser
import json
import os
import re
import tomllib
from collections.abc import Callable
from typing import Any, NamedTuple

from ranex_git.errors import RanexError
from ranex_git.store.git import Git
from ranex_git.text import printable

MAX_MEGABYTES = 32
REPORT = "ranex-report.xml"
NO_REPORT = "only the exit code counts, so skipped and deleted tests go unseen"


class Proposal(NamedTuple):
    name: str
    definition: dict[str, object]  # the claim, as it goes into the policy
    reason: str


def claim(name: str, reason: str, **fields: object) -> Proposal:
    """A proposal without the fields that are empty."""
    return Proposal(name, {key: value for key, value in fields.items() if value}, reason)


def dig(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table(value: object, *keys: str) -> dict[str, Any]:
    found = dig(value, *keys)
    return found if isinstance(found, dict) else {}


def strings(value: object) -> list[str]:
    """The strings in a list, or the lines of an INI value."""
    items = value.splitlines() if isinstance(value, str) else value
    if not isinstance(items, list):
        return []
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def _ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(
        interpolation=None, strict=False, allow_no_value=True, inline_comment_prefixes=("#",)
    )
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


class Project:
    def __init__(self, root: str) -> None:
        self._root = root
        tracked = self._list("--cached")
        self.files = tracked | self._list("--others", "--exclude-standard")
        # Before the first commit, all that is not ignored is about to be committed.
        self.committed = tracked or self.files

    def _list(self, *options: str) -> frozenset[str]:
        listed = Git(self._root).text("ls-files", "-z", *options)
        return frozenset(listed.split("\0")[:-1])

    def has_tags(self) -> bool:
        return bool(Git(self._root).text("for-each-ref", "--count=1", "refs/tags"))

    def first(self, *paths: str) -> str | None:
        return next((path for path in paths if path in self.files), None)

    def find(self, expression: str) -> list[str]:
        return sorted(filter(re.compile(expression).search, self.files))

    def text(self, path: str) -> str:
        """Empty for a file that is absent or ignored."""
        full = os.path.join(self._root, path)
        if path not in self.files or not os.path.isfile(full):
            return ""
        if os.path.getsize(full) > MAX_MEGABYTES << 20:
            raise _unreadable(path, f"it is over the limit of {MAX_MEGABYTES} MB")
        try:
            with open(full, encoding="utf-8-sig", errors="replace") as file:
                return file.read()
        except OSError as error:
            raise _unreadable(path, str(error.strerror)) from None

    def toml(self, path: str) -> dict[str, Any]:
        return self._parse(path, tomllib.loads)

    def json(self, path: str) -> dict[str, Any]:
        return self._parse(path, json.loads)

    def ini(self, path: str) -> dict[str, Any]:
        return self._parse(path, _ini)

    def _parse(self, path: str, parse: Callable[[str], object]) -> dict[str, Any]:
        text = self.text(path)
        try:
            return table(parse(text)) if text else {}
        except (ValueError, RecursionError, AttributeError, configparser.Error) as error:
            raise _unreadable(path, str(error)) from None


def _unreadable(path: str, cause: str) -> RanexError:
    shown = printable(path)
    return RanexError(f"cannot read {shown}: {printable(cause)}", f"correct {shown} and try again")
