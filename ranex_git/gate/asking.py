"""Placing a candidate against its target: its base, and whether it has already landed."""

from ranex_git.gate.context import Context
from ranex_git.gate.provenance import Provenance
from ranex_git.gate.question import Question, Ungated, gated
from ranex_git.gate.sides import TAGS, Side
from ranex_git.kernel.records import Update
from ranex_git.store.objects import EMPTY_TREE


def _placed(ctx: Context, question: Question, main: str, tip: str | None) -> Question:
    commit, history = question.commit, ctx.history

    def on(base: str | None) -> Question:
        return question.on(ctx.objects.commit(base) if base else None)

    on_line = history.on_first_parents(main, commit)
    if question.target == question.branch:
        if not on_line:
            return on(history.merge_base(main, commit))
        failed = Provenance(ctx, question, main, commit).turned_down()
        return failed or on(commit)._replace(landed=True)
    # A ref that exists is its own base. Only a new one, or a move along main, starts from main.
    fork = history.merge_base(main, commit) if on_line or tip is None else None
    provenance = Provenance(ctx, question, main, fork) if fork else None
    inherited = provenance.nearest() if provenance else None
    # `git pull` moves landings to a second parent, where only their review tells them apart.
    if provenance and inherited == commit and (on_line or provenance.reviewed):
        return on(commit)._replace(landed=True)
    return on(history.merge_base(tip, commit) if tip else inherited)


def ask(ctx: Context, side: Side, commit: str, target: str) -> Question:
    """May this commit land on the target?"""
    blob, basis, source = gated(ctx, side, commit, target)
    tree = ctx.objects.commit(commit).tree
    question = Question(
        commit=commit,
        tree=tree,
        base=None,
        base_tree=EMPTY_TREE,
        target=target,
        branch=side.branch,
        policy=blob,
        basis=basis,
        landed=False,
        update=None,
        source=source,
    )
    main, tip = side.tip(side.branch), side.tip(target)
    if main:
        question = _placed(ctx, question, main.commit, tip.commit if tip else None)
    return question._replace(behind=tip is not None and question.base not in (tip.commit, commit))


def ask_update(ctx: Context, side: Side, ref: str, old: str | None, new: str | None) -> Question:
    """May a ref move from one commit to another? None stands for creation or deletion."""
    commit = new or old
    if commit is None:
        raise Ungated(f"{ref} does not exist")
    question = ask(ctx, side, commit, ref)
    may_advance = new and not ref.startswith(TAGS)
    if old is None or (may_advance and ctx.history.merge_base(old, commit) == old):
        return question
    return question._replace(update=Update(ref, old, new), behind=False)
