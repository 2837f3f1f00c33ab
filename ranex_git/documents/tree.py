"""A parsed file, before its unquoted values are given a type."""

from collections.abc import Iterable
from typing import Any

from ranex_git.text import shortened

Path = tuple[str | int, ...]

MAX_DEPTH = 20
MAX_VALUES = 500_000


class Fault(Exception):
    def __init__(self, line: int, message: str, fix: str) -> None:
        super().__init__(message)
        self.line = line
        self.message = message
        self.fix = fix


class Bare(str):
    """A value written without quotes: text, a number or a boolean, as the schema asks."""

    __slots__ = ()


class Table(dict[str, Any]):
    __slots__ = ("lines",)
    lines: dict[str, int]


class Items(list[Any]):
    __slots__ = ("lines",)
    lines: list[int]


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def short(text: str) -> str:
    return shortened(text, 60)


def quoted(text: str) -> str:
    return f"`{short(text)}`"


def label(path: Path) -> str:
    """`claims.tests.env[0]: `, to put before a message."""
    steps = "".join(f"[{step}]" if isinstance(step, int) else f".{short(step)}" for step in path)
    return f"{steps.removeprefix('.')}: " if path else ""


def suggest(word: str, choices: Iterable[str], otherwise: str) -> str:
    """The fix for a word that is not one of `choices`."""
    from difflib import get_close_matches

    folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word[:100].casefold(), folded, n=1)
    return f"did you mean {quoted(folded[close[0]])}?" if close else otherwise
