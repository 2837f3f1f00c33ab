"""Finding the files that a report's pattern matches, without leaving the checkout."""

import os
from collections.abc import Iterator
from itertools import takewhile

from ranex_git import globs


def resolve(root: str, path: str) -> str | None:
    """`path` with its symlinks resolved, from the root; None if it leads out, or into `.git`."""
    real = os.path.relpath(os.path.realpath(os.path.join(root, path)), os.path.realpath(root))
    return None if real.partition("/")[0] in ("..", ".git") else real


def matching(root: str, pattern: str) -> Iterator[str]:
    """All but folders. Symlinks are followed only before the first wildcard, and within root."""
    parts = globs.segments(pattern)
    start = "/".join(takewhile(globs.is_literal, parts))
    if resolve(root, start) is not None and os.path.isdir(os.path.join(root, start)):
        yield from filter(globs.paths((pattern,)), _walk(root, start, parts))
    elif globs.is_literal(pattern) and os.path.lexists(os.path.join(root, start)):
        yield start


def _walk(root: str, start: str, parts: tuple[str, ...]) -> Iterator[str]:
    fixed = tuple(takewhile(lambda part: part != "**", parts))
    folders = [start]
    while folders:
        folder = folders.pop()
        with os.scandir(os.path.join(root, folder)) as entries:
            for entry in entries:
                path = os.path.join(folder, entry.name)
                if entry.name == ".git":
                    continue
                if not entry.is_dir(follow_symlinks=False):
                    yield path
                elif globs.paths(("/".join(fixed[: path.count("/") + 1]),))(path):
                    folders.append(path)
