"""An intent: what a change is for, where it may reach, and what a judge must find true."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Intent(NamedTuple):
    title: str
    scope: tuple[str, ...] | None  # None: any path
    criteria: Mapping[str, str]


def parse(content: bytes, name: str) -> dict[str, Any]:
    """A valid intent as plain JSON data."""
    from ranex_git import documents
    from ranex_git.policy import paths

    document = documents.read(documents.decode(content, name, "intent"), name, "intent")
    data = document.checked()
    paths.check_all(document, ("scope",), data.get("scope", []))
    return data


def build(data: dict[str, Any]) -> Intent:
    """The intent for data that `parse` returned."""
    scope = tuple(data["scope"]) if "scope" in data else None
    return Intent(data["title"], scope, dict(data.get("criteria", {})))
