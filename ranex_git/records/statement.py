"""A record's payload: an in-toto Statement around our predicate (`schemas/record.schema.json`)."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ranex_git import canonical, schema
from ranex_git.kernel.records import (
    Acceptance,
    Binding,
    Body,
    Excuse,
    Grade,
    Listing,
    Review,
    Run,
    Submission,
    Unknown,
    Unlisted,
    Update,
)

TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:git-ranex:record:1"
_KINDS: dict[str, Callable[..., Body]] = {
    "run": Run,
    "unlisted": Unlisted,
    "submission": Submission,
    "review": Review,
    "excuse": Excuse,
    "acceptance": Acceptance,
}
_PARTS: dict[str, Callable[..., object]] = {
    **dict.fromkeys(("modified", "failed", "skipped", "tests"), Listing),
    "binding": Binding,
    "grades": Grade,
    "update": Update,
}
_COMMON = ("kind", "worktree", "time")


class Statement(NamedTuple):
    keys: tuple[str, ...]  # the notes that it may be filed in: its tree, then any change keys
    worktree: str
    time: str
    body: Body


def _plain(value: Any) -> Any:
    """A value as JSON data, without the fields that are at their default."""
    if hasattr(value, "_fields"):
        fields, defaults = value._asdict().items(), value._field_defaults
        return {k: _plain(v) for k, v in fields if k not in defaults or v != defaults[k]}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _typed(name: str, value: Any) -> Any:
    if isinstance(value, list):
        return tuple([_typed(name, item) for item in value])
    if isinstance(value, dict):
        return _PARTS[name](**{k: _typed(k, v) for k, v in value.items()})
    return int(value) if isinstance(value, float) else value  # to JSON Schema, 1.0 is an integer


def kind_of(body: Body) -> str:
    return type(body).__name__.lower()


def predicate(worktree: str, time: str, body: Body) -> dict[str, Any]:
    return {"kind": kind_of(body), "worktree": worktree, "time": time, **_plain(body)}


def encode(statement: Statement) -> bytes:
    tree, *changes = statement.keys
    subject = [{"name": "tree", "digest": {"gitTree": tree}}]
    subject += [{"name": "change", "digest": {"sha1": key}} for key in changes]
    content = predicate(statement.worktree, statement.time, statement.body)
    return canonical.dumps(
        {"_type": TYPE, "subject": subject, "predicateType": PREDICATE_TYPE, "predicate": content}
    )


def claim_named(data: object) -> str | None:
    """The claim that a payload says it is about. This is for blame, and needs no signature."""
    match data:
        case {"predicate": {"kind": "submission" | "review" | "acceptance"}}:
            return "review"
        case {"predicate": {"claim": str(claim)}} if claim:
            return claim[:100]
    return None


def _body(data: dict[str, Any]) -> Body:
    match data:
        case {"predicate": {"kind": str(kind)} as content}:
            if (
                kind in _KINDS
                and data["predicateType"] == PREDICATE_TYPE
                and schema.conforms(content, f"record#/$defs/{kind}")
            ):
                fields = {k: _typed(k, v) for k, v in content.items() if k not in _COMMON}
                return _KINDS[kind](**fields)
            return Unknown(f"{data['predicateType']} {kind}"[:200])
    return Unknown(data["predicateType"][:200])


def decode(data: Any) -> Statement | None:
    """None if the payload is no in-toto Statement about a tree."""
    if not schema.conforms(data, "record#/$defs/statement"):
        return None
    digests = [subject["digest"] for subject in data["subject"]]
    if "gitTree" not in digests[0]:
        return None
    keys = (digests[0]["gitTree"], *(digest["sha1"] for digest in digests[1:] if "sha1" in digest))
    body = _body(data)
    if isinstance(body, Unknown):
        return Statement(keys, "", "", body)
    return Statement(keys, data["predicate"]["worktree"], data["predicate"]["time"], body)
