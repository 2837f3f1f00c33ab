"""The two pattern languages of a policy. Brackets are literal in both.

Every wildcard but the last compiles to an atomic group, so no pattern can backtrack for long.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

Matcher = Callable[[str], object]


def _wildcards(pattern: str, char: str) -> str:
    first, *rest = (char.join(map(re.escape, part.split("?"))) for part in pattern.split("*"))
    if not rest:
        return first
    return first + "".join(f"(?>{char}*?{part})" for part in rest[:-1]) + f"{char}*{rest[-1]}"


def is_literal(pattern: str) -> bool:
    return "*" not in pattern and "?" not in pattern


@lru_cache(maxsize=256)
def names(patterns: tuple[str, ...]) -> Matcher:
    """Match test ids and refs: `*` is any text, slashes included, and `?` is one character."""
    literals = frozenset(patterns)
    wild = [_wildcards(pattern, ".") for pattern in patterns if not is_literal(pattern)]
    if not wild:
        return literals.__contains__
    matches = re.compile("|".join(wild), re.DOTALL).fullmatch
    return lambda name: name in literals or matches(name)


def segments(pattern: str) -> tuple[str, ...]:
    """A path pattern's components. `./src/` and `/src` both mean `src`; `.` has none."""
    return tuple(part for part in pattern.split("/") if part not in ("", "."))


def _path_expression(parts: tuple[str, ...]) -> str:
    runs = [""]
    for part in parts:
        if part == "**":
            runs.append("")
        else:
            runs[-1] += _wildcards(part, "[^/]") + "/"
    return runs[0] + "".join(f"(?>(?:[^/]*+/)*?{run})" for run in runs[1:])


@lru_cache(maxsize=256)
def paths(patterns: tuple[str, ...]) -> Matcher:
    """Match paths from the root: `*` stays in a folder, `**` is any number of folders.

    A pattern that matches a folder matches all that is in it.
    """
    split = [segments(pattern) for pattern in patterns]
    if () in split or ("**",) in split:
        return lambda path: True
    literals = frozenset("/".join(parts) for parts in split)
    wild = [_path_expression(parts) for parts in split if not all(map(is_literal, parts))]
    matches = re.compile("|".join(wild) or "(?!)").match

    def match(path: str) -> bool:
        if matches(path + "/"):
            return True
        while path and path not in literals:
            path = path.rpartition("/")[0]
        return bool(path)

    return match


def outside(patterns: tuple[str, ...], candidates: Iterable[str]) -> list[str]:
    """The paths that no pattern matches."""
    match = paths(patterns)
    return [path for path in candidates if not match(path)]
