"""Getting a judgment from a program."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from ranex_git.checks.judge import run_judge
from ranex_git.errors import RanexError
from ranex_git.gate import running
from ranex_git.gate.filing import Signs
from ranex_git.gate.reviewing import Hearing, Packet, read_answer

_FENCED = re.compile(rb"\s*```(?:json)?[ \t]*\r?\n(.*)\n```\s*", re.DOTALL)


class Judge(NamedTuple):
    command: str  # for `sh -c`
    signer: Signs
    env: tuple[str, ...] = ()
    timeout: float = 1800
    context: str | None = None
    replace: bool = False


def consult(hearing: Hearing, packet: Packet, judge: Judge, output: Callable[[bytes], None]) -> str:
    """Sign the program's answer if it is a valid one. Returns the review's id."""
    if hearing.own_rejections(judge.signer) and not judge.replace:
        # Otherwise a model could be asked until it says yes.
        fix = "repair the change; whoever holds the judge's key can ask again with --replace"
        raise RanexError("this judge has already rejected this tree", fix)
    question = hearing.verdict.question
    printed = run_judge(
        ("sh", "-c", judge.command),
        question.commit,
        question.tree,
        json.dumps(packet).encode(),
        running.source(hearing.verdict.ctx, judge.signer),
        judge.env,
        judge.timeout,
        output,
    )
    fenced = _FENCED.fullmatch(printed)
    answer = read_answer(fenced[1] if fenced else printed, "the judge's answer")
    return hearing.sign(judge.signer, answer, judge.context)
