"""`verdict`, `run` and `log`, once their arguments are parsed."""

from collections.abc import Iterator

from ranex_git.cli import output
from ranex_git.errors import RanexError
from ranex_git.gate.context import Context
from ranex_git.gate.pending import Options, pending
from ranex_git.gate.question import Question
from ranex_git.gate.selecting import Choice, is_range, select
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.evaluate import Outcome
from ranex_git.store.objects import BATCH

RECENT = 20


def plain(name: str, rev: str | None, as_json: bool) -> int:
    choice = Choice("HEAD" if rev is None else rev)
    if name == "log":
        return log(choice, None, as_json)
    return run(choice, Options(), None, as_json) if name == "run" else verdict(choice, as_json)


def judged(choice: Choice) -> Verdict:
    ctx = Context()
    return Verdict(ctx, select(ctx, choice))


def verdict(choice: Choice, as_json: bool, record: bool = False) -> int:
    found = judged(choice)
    if record:
        from ranex_git.gate import recorded

        recorded.record(found.ctx, [found])
    return output.report(found, as_json)


def proven(
    ctx: Context, question: Question, options: Options, key: str | None, verbose: bool = False
) -> Verdict:
    """The verdict after running what is missing."""
    before = Verdict(ctx, question, also=options.claims)
    if names := pending(before, options):
        from ranex_git.cli import progress

        if question.head and not options.implied and ctx.repo.has_uncommitted_work():
            output.note("uncommitted changes are not checked")
        progress.run(before, names, options, key, verbose)
    elif not options.implied:
        # Looking for uncommitted changes would take longer than the verdict.
        advice = "; --force runs one again" * (before.outcome is Outcome.FAIL)
        advice += "; uncommitted changes are not checked" * bool(question.head)
        output.note(f"nothing was run, as each claim has a result{advice}")
    return Verdict(ctx, question) if names or options.claims else before


def _run_range(
    choice: Choice, options: Options, key: str | None, as_json: bool, verbose: bool
) -> int:
    from ranex_git.gate import browsing
    from ranex_git.render import oneline

    ctx = Context()
    commits = list(browsing.questions(ctx, choice, None))[::-1]
    if not commits:
        raise RanexError(f"{choice.rev} holds no commit")
    asked = [(listed, question) for listed, question in commits if isinstance(question, Question)]
    for listed, error in commits:
        if isinstance(error, RanexError):
            output.complain(RanexError(f"{listed.commit.id[:7]}: {error.message}"), "not judged")
    trees = set()
    for listed, question in asked:
        output.note(f"{listed.commit.id[:7]} {listed.subject}")
        once = options._replace(force=options.force and question.tree not in trees)
        proven(ctx, question, once, key, verbose)
        trees.add(question.tree)
    verdicts = [(listed, Verdict(ctx, question)) for listed, question in asked]
    if not as_json:
        output.say(oneline.line(oneline.entry(*pair), output.style()) for pair in verdicts)
    # The newest of the worst: one failure in the range is never hidden by a passing tip.
    ranks = (Outcome.FAIL, Outcome.NOT_PROVEN, Outcome.PASS)
    worst = min((found for _, found in reversed(verdicts)), key=lambda v: ranks.index(v.outcome))
    return output.report(worst, as_json)


def run(
    choice: Choice, options: Options, key: str | None, as_json: bool, verbose: bool = False
) -> int:
    if is_range(choice.rev):
        return _run_range(choice, options, key, as_json, verbose)
    ctx = Context()
    return output.report(proven(ctx, select(ctx, choice), options, key, verbose), as_json)


def log(choice: Choice, most: int | None, as_json: bool) -> int:
    from ranex_git.gate import browsing
    from ranex_git.render import oneline

    ctx = Context()
    notes, style = ctx.notes(), output.style()
    most = RECENT if most is None and choice.rev == "HEAD" else most

    def entries() -> Iterator[oneline.Entry]:
        asked = list(browsing.questions(ctx, choice, most))
        for place, (listed, question) in enumerate(asked):
            if place % BATCH == 0:
                notes.read_ahead(one.commit.tree for one, _ in asked[place : place + BATCH])
            try:
                found = (
                    Verdict(ctx, question, notes) if isinstance(question, Question) else question
                )
            except RanexError as error:
                found = error
            yield oneline.entry(listed, found)

    if as_json:
        output.emit(list(entries()))
    else:
        output.say(oneline.line(one, style) for one in entries())
    return 0
