"""Refusing path and ref patterns that leave the tree, or that would silently match nothing."""

import re

from ranex_git import globs
from ranex_git.documents import Document
from ranex_git.documents.tree import Path, quoted


def _path_problem(pattern: str) -> tuple[str, str] | None:
    parts = globs.segments(pattern)
    if ".." in parts or re.match(r"~/|\$HOME/|[A-Za-z]:[/\\]", pattern):
        return "leaves the tree", "write a path from the root of the repository, without `..`"
    if ".git" in map(str.lower, parts):
        return "is inside .git", "name a path of the tree"
    if "\\" in pattern:
        return "has a backslash", "separate folders with `/`; `?` matches a real backslash"
    if pattern.startswith("!"):
        return "cannot be negated", "list what to include; write `./!name` for such a file"
    if pattern != pattern.strip():
        return "starts or ends with white space", "remove it; `?` matches a real space"
    return None


def check(document: Document, where: Path, pattern: str) -> None:
    if problem := _path_problem(pattern):
        raise document.error(where, f"{quoted(pattern)} {problem[0]}", problem[1])


def check_all(document: Document, where: Path, patterns: str | list[str]) -> None:
    for index, pattern in enumerate([patterns] if isinstance(patterns, str) else patterns):
        check(document, where if isinstance(patterns, str) else (*where, index), pattern)


def check_ref(document: Document, where: Path, pattern: str) -> None:
    if not pattern.startswith("refs/"):
        prefix = "refs/" if pattern.startswith(("heads/", "tags/")) else "refs/heads/"
        message = f"{quoted(pattern)} does not start with `refs/`"
        raise document.error(where, message, f"write the full name: {quoted(prefix + pattern)}")
    if re.search(r"[\x00- \x7f~^:\[\\]|//|\.\.|/\.|[/.]\Z", pattern):
        fix = "write one ref an entry; the only wildcards are `*` and `?`"
        raise document.error(where, f"{quoted(pattern)} can match no git ref", fix)
