"""Getting a judgment from a program."""

import json
from collections.abc import Callable
from typing import NamedTuple

from ranex_git.checks.judge import run_judge
from ranex_git.errors import RanexError
from ranex_git.gate import impartial, running
from ranex_git.gate.filing import Signs
from ranex_git.gate.reviewing import Hearing, Packet, read_answer

_SHOWN = 1 << 14  # bytes of an answer that is refused


class Judge(NamedTuple):
    command: str  # for `sh -c`
    signer: Signs
    env: tuple[str, ...]
    timeout: float
    context: str | None
    replace: bool


def consult(hearing: Hearing, packet: Packet, judge: Judge, output: Callable[[bytes], None]) -> str:
    """Sign the program's answer if it is a valid one. Returns the review's id."""
    if hearing.own_rejections(judge.signer) and not judge.replace:
        # Otherwise a model could be asked until it says yes.
        fix = "repair the change; whoever holds the judge's key can ask again with --replace"
        raise RanexError("this judge has already rejected this tree", fix)
    impartial.check_command(hearing.verdict, judge.command)
    ctx, question = hearing.verdict.ctx, hearing.verdict.question
    printed = run_judge(
        ("sh", "-c", judge.command),
        question.commit,
        impartial.checkout_tree(ctx, question.tree),
        json.dumps(packet).encode(),
        running.source(ctx, judge.signer),
        (*impartial.ENVIRONMENT, *judge.env),
        judge.timeout,
        output,
    )
    try:
        answer = read_answer(printed, "the judge's answer")
        hearing.check(answer)
    except RanexError:
        output(printed[-_SHOWN:])
        raise
    return hearing.sign(judge.signer, answer, judge.context)
