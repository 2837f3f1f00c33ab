"""Text to a tree. JSON has its own parser, since YAML's misreads some of its strings."""

import json
import re
from contextlib import suppress
from typing import Any

from ranex_git.documents.tree import MAX_VALUES, Bare, Fault, Path, line_at

_NOT_IN_YAML = r"\\u[dD][89a-fA-F]..|[\x7f-\x9f\u2028\u2029\ufffe\uffff]"


def _yaml(text: str, limit: int) -> Any:
    from ranex_git.documents import yaml_tree

    return yaml_tree.parse(text, limit)


def _as_yaml(text: str) -> str:
    """JSON with the same lines, and nothing that YAML would refuse."""
    return re.sub(_NOT_IN_YAML, "?", text.replace("\\\\", "\\x5c")).replace("\t", " ")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        raise KeyError
    return table


def _json(text: str, limit: int) -> Any:
    if text.count(",") + text.count("[") + text.count("{") > MAX_VALUES:
        _yaml(_as_yaml(text), limit)  # It counts values as it goes, and these may be in strings.
    try:
        tree = json.loads(
            text, object_pairs_hook=_unique, parse_int=Bare, parse_float=Bare, parse_constant=Bare
        )
        json.dumps(tree, ensure_ascii=False).encode()
    except (KeyError, RecursionError):
        _yaml(_as_yaml(text), limit)  # It finds the same fault, and knows the line.
        raise Fault(1, "has a duplicate key", "remove or rename one of the two") from None
    except UnicodeEncodeError as error:
        escape = f"\\u{ord(error.object[error.start]):04x}"
        line = text.lower().partition(escape)[0].count("\n") + 1
        raise Fault(line, f"`{escape}` is half of a character", "remove it") from None
    return tree


def _is_json(text: str) -> bool:
    return re.match(r'\s*\{\s*"', text) is not None


def parse(text: str, limit: int) -> Any:
    if marker := re.search(r"^(<{7}|>{7})( |$)", text, re.MULTILINE):
        line = line_at(text, marker.start())
        raise Fault(line, "has a merge conflict marker", "resolve the conflict")
    if not _is_json(text):
        return _yaml(text, limit)
    try:
        return _json(text, limit)
    except json.JSONDecodeError as error:
        if text.startswith(("//", "/*"), error.pos):
            raise Fault(error.lineno, "JSON has no comments", "remove the comment") from None
        with suppress(Fault):  # It may be YAML in flow style, or have a comma to spare.
            return _yaml(text, limit)
        fix = "keep one JSON object, and check its commas, quotes and brackets"
        raise Fault(error.lineno, f"is not valid JSON: {error.msg}", fix) from None


def line_of(text: str, path: Path, limit: int) -> int:
    """The line of the value at `path`, or of the nearest one around it."""
    line = 1
    with suppress(Fault, LookupError, AttributeError):
        node = _yaml(_as_yaml(text) if _is_json(text) else text, limit)
        for step in path:
            line, node = node.lines[step], node[step]
    return line
