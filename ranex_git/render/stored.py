"""All that is stored about a subject, for `show`."""

from collections.abc import Iterator, Mapping
from typing import Any, TypedDict, assert_never

from ranex_git.gate import recorded
from ranex_git.gate.account import RejectionData, rejections
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.records import (
    Acceptance,
    Body,
    Excuse,
    Refusal,
    Review,
    Run,
    Submission,
    Unknown,
    Unlisted,
)
from ranex_git.records import statement
from ranex_git.render import history, runs, sentences, text
from ranex_git.store.notes import VERDICTS
from ranex_git.text import decode, plural, printable


class Stored(TypedDict):
    commit: str
    tree: str
    records: list[dict[str, Any]]  # each predicate, with its id, signer and, if asked for, log
    rejections: list[RejectionData]
    verdicts: list[history.RecordedData]


def _sentence(body: Body) -> str:
    match body:
        case Run():
            return f"{body.claim} {runs.sentence(body)}" + ", with kept paths" * (not body.fresh)
        case Unlisted():
            return f"{body.claim} could not run here, so it lists no tests"
        case Submission():
            intent = body.binding.intent
            return f"for {body.binding.target}" + (f", intent {intent[:7]}" if intent else "")
        case Review():
            grades = "".join(f", {grade.criterion} {grade.result}" for grade in body.grades)
            comment = f": {body.comment}" if body.comment else ""
            return ("rejects" if body.objects else "in favour") + grades + comment
        case Excuse():
            return f"for {body.claim}: {body.reason}"
        case Acceptance():
            return f"of intent {body.intent[:7]}"
        case Unknown():
            return f"unclassified: {body.kind}"
        case _:
            assert_never(body)


def data(verdict: Verdict, logs: Mapping[str, bytes]) -> Stored:
    question = verdict.question
    records = [
        {"id": r.id, "signer": r.signer, **statement.predicate(r.worktree, r.time, r.body)}
        | ({"log": decode(logs[r.id])} if r.id in logs else {})
        for r in sorted(verdict.evaluation.evidence.records, key=lambda record: record.time)
    ]
    verdicts = filter(None, recorded.on_tree(verdict.ctx.notes(VERDICTS), question.tree))
    return {
        "commit": question.commit,
        "tree": question.tree,
        "records": records,
        "rejections": rejections(verdict),
        "verdicts": list(map(history.recorded_data, verdicts)),
    }


def lines(verdict: Verdict, logs: Mapping[str, bytes] | None) -> Iterator[str]:
    stored = data(verdict, {})
    count = plural(len(stored["records"]), "record")
    yield f"{stored['commit'][:7]} (tree {stored['tree'][:7]}): {count}"
    for record in sorted(verdict.evaluation.evidence.records, key=lambda record: record.time):
        lead = f"  {record.id[:7]}  {statement.kind_of(record.body)} by {record.signer}"
        yield printable(f"{lead}, {record.time[:19]}Z: {_sentence(record.body)}")
        if logs is not None and isinstance(record.body, Run):
            log = logs.get(record.id, b"(the log is only in the clone that ran it)")
            yield from (f"    | {line}" for line in text.log_tail(log))
    for one in stored["rejections"]:
        yield f"  {one['id'][:7]}  rejected: {sentences.refusal(Refusal(one['reason']))}"
    yield from (f"  verdict  {history.recorded_line(old)}" for old in stored["verdicts"])
