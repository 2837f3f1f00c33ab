"""A commit's outcome and causes, on one line."""

from collections.abc import Iterable
from typing import TypedDict

from ranex_git.errors import RanexError
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.evaluate import Cause
from ranex_git.render.text import Style
from ranex_git.store.history import Listed
from ranex_git.text import printable


class CauseData(TypedDict):
    claim: str | None
    cause: str


class Entry(TypedDict):
    commit: str
    tree: str
    subject: str
    outcome: str | None  # None: no verdict, and `error` says why
    causes: list[CauseData]
    error: str | None


def cause_data(causes: Iterable[tuple[str | None, Cause]]) -> list[CauseData]:
    return [{"claim": claim, "cause": cause.value} for claim, cause in causes]


def cause_words(causes: Iterable[CauseData]) -> str:
    return ", ".join(f"{one['claim'] or ''} {one['cause']}".strip() for one in causes)


def entry(listed: Listed, found: Verdict | RanexError) -> Entry:
    return {
        "commit": listed.commit.id,
        "tree": listed.commit.tree,
        "subject": listed.subject,
        "outcome": found.outcome.value if isinstance(found, Verdict) else None,
        "causes": cause_data(found.decision.causes) if isinstance(found, Verdict) else [],
        "error": found.message if isinstance(found, RanexError) else None,
    }


def line(one: Entry, style: Style) -> str:
    why = one["error"] or cause_words(one["causes"])
    text = printable(one["subject"] + (f"  ({why})" if why else ""))
    return f"{one['commit'][:7]}  {style.paint(one['outcome'] or 'no verdict', 10)}  {text}"
