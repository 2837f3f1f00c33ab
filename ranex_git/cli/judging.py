"""The ways to get a judgment: from a person at a terminal, or from a program."""

import sys

import click

from ranex_git.cli import output, progress, signing
from ranex_git.errors import RanexError
from ranex_git.gate import judges
from ranex_git.gate.account import account
from ranex_git.gate.reviewing import Answer, Hearing, Packet
from ranex_git.render import sentences, text
from ranex_git.text import printable


def packet(hearing: Hearing) -> Packet:
    return hearing.packet(sentences.with_reason(account(hearing.verdict)))


def by_program(
    hearing: Hearing,
    command: str,
    key: str | None,
    context: str | None = None,
    replace: bool = False,
) -> str:
    """Returns the review's id."""
    config = hearing.verdict.ctx.repo.config
    timeout = config.get("ranex.judgetimeout", "1800")
    if not timeout.isdecimal() or not int(timeout):
        raise RanexError(f"ranex.judgeTimeout is {timeout}, which is not a number of seconds")
    signer = signing.signer(hearing.verdict, key, signing.JUDGE_KEY)
    env = tuple(config.get("ranex.judgeenv", "").replace(",", " ").split())
    judge = judges.Judge(command, signer, env, int(timeout), context, replace)
    progress.stop_on_signals()
    output.note("judge: running")
    return judges.consult(
        hearing,
        packet(hearing),
        judge,
        lambda data: output.say((f"  | {line}" for line in text.log_tail(data)), sys.stderr),
    )


def _ask(question: str, *choices: str) -> str:
    """There is no default: pressing Enter decides nothing."""
    answer: str = click.prompt(question, type=click.Choice(choices, False), err=True)
    return answer


def _free(question: str) -> str:
    answer: str = click.prompt(question, default="", show_default=False, err=True)
    return answer.strip()


def _citations(hearing: Hearing) -> list[str]:
    while True:
        cited = [c.strip() for c in _free("Evidence (claim:NAME, path:line; commas)").split(",")]
        lost = [citation for citation in cited if not hearing.resolves(citation)]
        if not lost:
            return cited
        output.note(f"not a required claim, or not in this tree: {', '.join(lost) or '(nothing)'}")


def _grade(hearing: Hearing, name: str, wording: str) -> dict[str, object]:
    output.note(f"\n{name}: {wording}")
    result = {"y": "PASS", "n": "FAIL", "u": "NOT_PROVEN"}[_ask("Met? (u: unsure)", *"ynu")]
    if result == "PASS":
        return {"id": name, "result": result, "evidence": _citations(hearing)}
    return {"id": name, "result": result, "comment": _free("Why")}


def by_person(hearing: Hearing) -> Answer:
    shown = packet(hearing)
    heading = text.verdict(shown["verdict"], text.Style())
    if intent := shown["intent"]:
        heading += ["", printable(f"{intent['title']}\n{intent.get('description', '')}", "\n")]
    more = ["(the diff is cut short here: read the rest with git diff)"] * shown["diff_truncated"]
    click.echo_via_pager("\n".join([*heading, "", printable(shown["diff"], "\n\t"), *more]))
    grades = [_grade(hearing, *criterion) for criterion in hearing.criteria.items()]
    answer: Answer = {"criteria": grades, "checked": ["**"]}
    if _ask(f"\nDid you read all {len(shown['changed'])} changed paths?", *"yn") == "n":
        answer["not_checked"] = [_free("What did you leave out") or "part of the change"]
    if not grades and _ask("Should it land?", *"yn") == "n":
        answer["result"] = "FAIL"
    answer["comment"] = _free("Comment")
    if _ask("Sign this review?", *"yn") == "n":
        raise RanexError("nothing was signed")
    return answer
