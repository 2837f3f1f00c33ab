"""Intents, submissions and reviews."""

import json
import sys

import click

from ranex_git import files
from ranex_git.cli import daily, judging, output, signing
from ranex_git.cli.commands import options
from ranex_git.errors import RanexError
from ranex_git.gate import inheriting, question, recorded, reviewing, selecting, sides, submitting
from ranex_git.gate.account import standing
from ranex_git.gate.context import Context
from ranex_git.gate.pending import Options
from ranex_git.gate.reviewing import Answer, Hearing
from ranex_git.gate.selecting import Choice
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.evaluate import Outcome
from ranex_git.records import keys
from ranex_git.records.signer import Signer
from ranex_git.store.objects import object_id
from ranex_git.text import printable

_which_intent = click.option(
    "--intent", "named", metavar="FILE", help="The intent, or its id. Default: the submitted one."
)
_comment = click.option("-m", "--comment", "--reason", default="", metavar="TEXT", help="Why.")


@click.group()
def intent() -> None:
    """Say what a change must achieve, before it is judged.

    \b
    Example:
      git ranex intent accept rate-limit.yaml
    """


@intent.command()
@click.argument("file")
@options.key
@options.as_json
def accept(file: str, key: str | None, as_json: bool) -> int:
    """As a reviewer, sign an intent. FILE may be the id of a submitted one.

    \b
    Example:
      git ranex intent accept rate-limit.yaml
    """
    ctx = Context()
    head = ctx.repo.commit("HEAD").id
    side = sides.usual(ctx, head)
    policy = ctx.policy(question.ruling(ctx, side, head, side.branch).blob, side.branch)
    signer = Signer(keys.find(ctx.repo.config, key))
    wording = submitting.read_intent(ctx, file)
    blob = submitting.accept(ctx, policy, signer, wording)
    if as_json:
        output.emit({"intent": blob, "signer": policy.keys[signer.public]})
    else:
        title = json.loads(wording)["title"]
        output.say([printable(f"{policy.keys[signer.public]} accepted intent {blob}: {title}")])
    return 0


@click.command()
@options.subject
@click.option("--intent", "named", metavar="FILE", help="The intent, or its id, or `none`.")
@options.context
@options.key
@options.as_json
def submit(
    choice: Choice, named: str | None, context: str | None, key: str | None, as_json: bool
) -> int:
    """Run what is missing, and sign the change as its author.

    A gate with `review` needs this, as does a change to a protected path. A repaired change keeps
    its intent. Exits 1 if the verdict is FAIL, and otherwise 0 once it is signed.

    \b
    Example:
      git ranex submit --intent rate-limit.yaml
    """
    ctx = Context()
    asked = selecting.select(ctx, choice)
    if asked.head and ctx.repo.has_uncommitted_work():
        output.note("uncommitted changes are not part of what is submitted")
    before = Verdict(ctx, asked)
    submitting.check_is_own_work(before)
    chosen = named or inheriting.intent(before) or "none"
    wording = None if chosen == "none" else submitting.read_intent(ctx, chosen)
    if wording and not named:
        output.note(f"intent: {json.loads(wording)['title']} (name another with --intent)")
    signer = signing.signer(before, key)
    submitting.submit(
        daily.proven(ctx, asked, Options(implied=True), key), signer, wording, context
    )
    after = Verdict(ctx, asked)
    code = output.report(after, as_json)
    counts = signer.public in after.terms.policy.keys
    return 0 if counts and after.outcome is not Outcome.FAIL else code


def _hearing(choice: Choice, named: str | None, rejecting: bool = False) -> Hearing:
    verdict = daily.judged(choice)
    if verdict.question.landed:
        message = f"{choice.rev} has already landed, so there is no change to judge"
        raise RanexError(message, "name the change, as in origin/topic")
    if verdict.decision.holds("in_review", None) and not verdict.decision.holds("submitted", None):
        fix = "run `git ranex sync`, or have the author run `git ranex submit`"
        output.warn(RanexError("no submission of this change is here yet", fix))
    if rejecting and named is None and len(submitting.submitted_intents(verdict)) > 1:
        named = "none"  # a rejection holds under every intent
    if named is None:
        return Hearing(verdict)
    if named == "none":
        return Hearing(verdict, "")
    return Hearing(verdict, object_id("blob", submitting.read_intent(verdict.ctx, named)))


def _conclude(hearing: Hearing, review: str, as_json: bool) -> int:
    """0 if the review counts, for or against. Otherwise the verdict's own code."""
    after = Verdict(hearing.verdict.ctx, hearing.verdict.question)
    recorded.record(after.ctx, [after])
    code = output.report(after, as_json)
    admitted = review in after.evaluation.labels
    return 0 if admitted and standing(after, review) in ("approval", "rejection") else code


def _sign(
    hearing: Hearing, answer: Answer, key: str | None, context: str | None, as_json: bool
) -> int:
    signer = signing.signer(hearing.verdict, key)
    code = _conclude(hearing, hearing.sign(signer, answer, context), as_json)
    if code and not key and (name := hearing.verdict.terms.policy.keys.get(signer.public)):
        sys.stdout.flush()
        output.note(f"that was signed as {name}; a reviewer gives their own key with --key PATH")
    return code


@click.command()
@options.subject
@click.option("--packet", is_flag=True, help="Print what a judge needs, as JSON. Sign nothing.")
@click.option("--from", "source", metavar="FILE", help="Sign the answer in FILE, or in `-`.")
@click.option("--packet-id", metavar="ID", help="Sign only if the packet is still this one.")
@click.option("--judge", metavar="CMD", help="Pipe the packet to CMD, and sign what it prints.")
@click.option("--replace", is_flag=True, help="Let a judge program replace its own rejection.")
@_which_intent
@options.context
@options.key
@options.as_json
def review(
    choice: Choice,
    packet: bool,
    source: str | None,
    packet_id: str | None,
    judge: str | None,
    replace: bool,
    named: str | None,
    context: str | None,
    key: str | None,
    as_json: bool,
) -> int:
    """Judge a submitted change against its intent.

    With no option, a terminal shows you the diff and asks about each criterion; without one, the
    program in `ranex.judge` is asked. A new review replaces your earlier one. Exits 0 once an
    approval or a rejection counts, and otherwise as the verdict does.

    \b
    Example:
      git ranex review topic
      git ranex review --judge ~/bin/judge.sh --key ~/.config/git-ranex/judge_ed25519
    """
    if sum(map(bool, (packet, source, judge))) > 1:
        raise click.UsageError("give only one of --packet, --from and --judge")
    hearing = _hearing(choice, named)
    hearing.check_packet(packet_id)
    if packet:
        output.emit(judging.packet(hearing))
        return 0
    if source:
        name = "standard input" if source == "-" else source
        answer = reviewing.read_answer(files.read(source, reviewing.MAX_ANSWER), name)
        return _sign(hearing, answer, key, context, as_json)
    if not judge and sys.stdin.isatty() and sys.stderr.isatty() and not as_json:
        return _conclude(hearing, judging.by_person(hearing, key, context), as_json)
    command = judge or hearing.verdict.ctx.repo.config.get("ranex.judge")
    if not command:
        fix = "use --packet and then --from FILE, or --judge CMD, or `git config ranex.judge CMD`"
        raise RanexError("there is no terminal to ask in", fix)
    # The judge is a new process, so the caller's own context is not its context.
    given = click.get_current_context().get_parameter_source("context")
    own = context if given is click.core.ParameterSource.COMMANDLINE else None
    return _conclude(hearing, judging.by_program(hearing, command, key, own, replace), as_json)


@click.command()
@options.subject
@_comment
@_which_intent
@options.context
@options.key
@options.as_json
def approve(
    choice: Choice,
    comment: str,
    named: str | None,
    context: str | None,
    key: str | None,
    as_json: bool,
) -> int:
    """Approve a whole change that has no criteria.

    \b
    Example:
      git ranex approve origin/topic -m "Read it all"
    """
    hearing = _hearing(choice, named)
    if hearing.criteria:
        raise RanexError("this change's intent has criteria to weigh", "git ranex review")
    return _sign(hearing, {"checked": ["**"], "comment": comment}, key, context, as_json)


@click.command()
@options.subject
@_comment
@_which_intent
@options.context
@options.key
@options.as_json
def reject(
    choice: Choice,
    comment: str,
    named: str | None,
    context: str | None,
    key: str | None,
    as_json: bool,
) -> int:
    """Reject a change. That tree stays FAIL until you review it again.

    \b
    Example:
      git ranex reject origin/topic -m "The limit is per process"
    """
    answer: Answer = {"result": "FAIL", "checked": [], "comment": comment}
    return _sign(_hearing(choice, named, rejecting=True), answer, key, context, as_json)
