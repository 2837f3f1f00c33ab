"""The ways to get a judgment: from a person at a terminal, or from a program."""

import json
import os
import sys

import click

from ranex_git.cli import output, progress, signing
from ranex_git.errors import RanexError
from ranex_git.gate import judges
from ranex_git.gate.context import Context
from ranex_git.gate.reviewing import Answer, Hearing, Packet, read_answer
from ranex_git.render import text
from ranex_git.text import printable


def packet(hearing: Hearing) -> Packet:
    return hearing.packet(output.as_data(hearing.verdict))


def judge_key(ctx: Context, command: str) -> str | None:
    """The judge's key signs for the judge that is set up, not for any command that is typed."""
    config = ctx.repo.config
    key = os.environ.get("RANEX_JUDGE_KEY") or config.get("ranex.judgekey")
    if key and config.get("ranex.judge", command) != command:
        fix = "leave out --judge, or name the key that signs for this program"
        raise RanexError("the judge's key is for the program in ranex.judge, not this one", fix)
    return key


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
    signer = signing.signer(hearing.verdict, key or judge_key(hearing.verdict.ctx, command))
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
    """Empty if the reviewer finds that there is no evidence after all."""
    while typed := _free("Evidence (claim:NAME, path:line; commas; Enter for none)"):
        pieces = [typed] if hearing.resolves(typed) else typed.split(",")
        cited = list(filter(None, map(str.strip, pieces)))
        lost = [citation for citation in cited if not hearing.resolves(citation)]
        if not lost:
            return cited
        output.note(f"not a required claim, or not in this tree: {', '.join(lost)}")
    return []


def _grade(hearing: Hearing, name: str, wording: str) -> dict[str, object]:
    output.note(f"\n{name}: {wording}")
    while (met := _ask("Met? (u: unsure)", *"ynu")) == "y":
        if cited := _citations(hearing):
            return {"id": name, "result": "PASS", "evidence": cited}
        output.note("a criterion is met only with evidence")
    return {"id": name, "result": "FAIL" if met == "n" else "NOT_PROVEN", "comment": _free("Why")}


def _interview(hearing: Hearing, shown: Packet) -> Answer:
    heading = text.verdict(shown["verdict"], text.Style())
    if intent := shown["intent"]:
        heading += ["", printable(f"{intent['title']}\n{intent.get('description', '')}", "\n")]
        heading += (printable(f"  {name}: {what}", "\n") for name, what in hearing.criteria.items())
    if earlier := shown["earlier_rejection"]:
        heading += ["", printable(f"{earlier['signer']} rejected it before: {earlier['comment']}")]
    more = ["(the diff is cut short here: read the rest with git diff)"] * shown["diff_truncated"]
    click.echo_via_pager("\n".join([*heading, "", printable(shown["diff"], "\n\t"), *more]))
    grades = [_grade(hearing, *criterion) for criterion in hearing.criteria.items()]
    answer: Answer = {"packet": hearing.id, "criteria": grades, "checked": ["**"]}
    if _ask(f"\nDid you read all {len(shown['changed'])} changed paths?", *"yn") == "n":
        answer["not_checked"] = [_free("What did you leave out") or "part of the change"]
    if not grades and _ask("Should it land?", *"yn") == "n":
        answer["result"] = "FAIL"
    answer["comment"] = _free("Comment")
    if _ask("Sign this review?", *"yn") == "n":
        raise RanexError("nothing was signed")
    return answer


def by_person(hearing: Hearing, key: str | None, context: str | None) -> str:
    """Returns the review's id. If the answers cannot be signed, they are kept in a file."""
    signer = signing.signer(hearing.verdict, key)  # a missing key is found before the work is done
    shown = packet(hearing)
    content = json.dumps(_interview(hearing, shown), indent=1).encode()
    folder = hearing.verdict.ctx.repo.state_dir
    path = os.path.join(folder, f"answer-{hearing.id[-12:]}.json")
    try:
        return hearing.sign(signer, read_answer(content, path), context)
    except RanexError as error:
        os.makedirs(folder, exist_ok=True)
        with open(path, "wb") as file:
            file.write(content)
        again = f"your answers are kept; to sign them: {text.command([*shown['sign'], path])}"
        raise RanexError(error.message, f"{error.fix}\n{again}".strip()) from None
