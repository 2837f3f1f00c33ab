"""Signing records, and saving lines to the notes and to this worktree's own refs."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from ranex_git.gate.context import Context
from ranex_git.kernel.records import Body
from ranex_git.records.statement import Statement
from ranex_git.store import journal, notes, writer

_LOCAL_FILES = {notes.EVIDENCE: "records.jsonl", notes.VERDICTS: "verdicts.jsonl"}


class Signs(Protocol):
    key: str
    public: bytes

    def seal(self, said: Statement) -> tuple[str, bytes]: ...


class Filing(NamedTuple):
    id: str
    line: bytes
    keys: tuple[str, ...]  # the notes that it goes in
    tree: str  # the whole tree that it is about
    ref: str = notes.EVIDENCE
    claim: str | None = None  # makes it this worktree's latest record for that claim
    attachments: Sequence[bytes] = ()
    files: Mapping[str, bytes] = {}  # never shared: logs and raw reports


def now() -> str:
    seconds, rest = divmod(time.time_ns(), 10**9)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{rest // 1000:06}Z"


def sign(ctx: Context, signer: Signs, keys: tuple[str, ...], body: Body) -> Filing:
    record, line = signer.seal(Statement(keys, ctx.worktree, now(), body))
    return Filing(record, line, keys, keys[0])


def _share(stream: writer.Stream, ctx: Context, ref: str, filings: Sequence[Filing]) -> None:
    lines: dict[str, set[bytes]] = {}
    for filing in filings:
        for key in filing.keys:
            lines.setdefault(key, set()).add(filing.line)
    current = ctx.notes(ref)
    if files := writer.additions(current, lines, [a for f in filings for a in f.attachments]):
        stream.commit(ref, [current.tip], "Add records", files)


def _keep(stream: writer.Stream, ctx: Context, page: journal.Page, of: Sequence[Filing]) -> None:
    lines: dict[str, set[bytes]] = {}
    for filing in of:
        lines.setdefault(_LOCAL_FILES[filing.ref], set()).add(filing.line)
    files = {path: content for filing in of for path, content in filing.files.items()}
    journal.add(stream, ctx.repo, page, [f.claim for f in of if f.claim], lines, files)


def save(ctx: Context, filings: Sequence[Filing]) -> None:
    """When this returns, they are on disk."""
    pages: list[journal.Page] = []

    def plan(stream: writer.Stream) -> None:
        for ref in dict.fromkeys(filing.ref for filing in filings):
            _share(stream, ctx, ref, [filing for filing in filings if filing.ref == ref])
        pages[:] = journal.pages(ctx.repo)
        ours = {page.tree: page for page in pages if page.worktree == ctx.worktree}
        for tree in dict.fromkeys(filing.tree for filing in filings):
            page = ours.get(tree) or journal.Page(ctx.worktree, tree, "", {})
            _keep(stream, ctx, page, [filing for filing in filings if filing.tree == tree])

    if filings:
        writer.transact(ctx.repo, plan)
        journal.prune(ctx.repo, pages)
