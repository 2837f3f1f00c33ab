"""Placing a candidate against its target: its base, and whether it has already landed."""

from ranex_git import globs
from ranex_git.gate.context import Context
from ranex_git.gate.question import Question, Ungated, gated
from ranex_git.gate.sides import TAGS, Side
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.records import Submission, Update, of_kind
from ranex_git.policy.model import PATH
from ranex_git.store.changes import Change
from ranex_git.store.objects import EMPTY_TREE, Commit

MAX_WALK = 100
MAX_CARRIED = 20  # commits in a change whose judgment came from another base


def _on(ctx: Context, question: Question, base: str | None) -> Question:
    tree = ctx.objects.commit(base).tree if base else EMPTY_TREE
    return question._replace(base=base, base_tree=tree)


class _Inheritance:
    """Which commits of the policy branch a tag or another branch may take without a judgment.

    A landing is judged as a whole, so a commit in the middle of one was never seen by anyone.
    """

    def __init__(self, ctx: Context, question: Question, main: str) -> None:
        self._ctx, self._main = ctx, main
        self._question = question._replace(target=question.branch, landed=False)
        policy = ctx.policy(question.policy, question.branch)
        gates, upstream = policy.gates_for(question.target), policy.gates_for(question.branch)
        self._asks = any(gate.review or gate.protect for gate in gates)
        self.reviewed = any(gate.review for gate in upstream)
        self._protected = globs.paths(tuple(p for gate in upstream for p in gate.protect))

    def _verdict(self, commit: Commit, base: Commit) -> Verdict:
        question = self._question._replace(commit=commit.id, tree=commit.tree)
        return Verdict(self._ctx, _on(self._ctx, question, base.id))

    def _judged(self, commit: Commit, before: list[Commit], carried: int) -> bool:
        """Whether this very tree has the signatures that the policy branch asks for."""
        records = self._verdict(commit, commit).evaluation.evidence.records
        named = {record.body.binding.base_tree for record in of_kind(records, Submission)}
        bases = (b for place, b in enumerate(before) if place < carried or b.tree in named)
        duty = "review" if self.reviewed else "protect"
        for decision in (self._verdict(commit, base).decision for base in bases):
            blocked = {name for name, _ in decision.causes} & {"review", "protect", "scope"}
            if decision.holds("needed", "duty", duty) and not blocked:
                return True
        return False

    def _as_protected_on_main(self, commit: Commit) -> bool:
        change = Change(self._ctx.repo, commit.tree, self._ctx.objects.commit(self._main).tree)
        return not any(map(self._protected, change.paths))

    def nearest(self, start: str) -> str | None:
        """`start`, or its nearest first-parent ancestor that landed as a whole."""
        history = self._ctx.history
        if not self._asks or start == self._main:
            return start
        line = [one.commit for one in history.commits("--first-parent", f"-n{MAX_WALK}", start)]
        if not self.reviewed and self._as_protected_on_main(line[0]):
            return start
        if self._judged(line[0], line[1:], MAX_CARRIED):
            return start
        founding = history.origin_of(self._main, PATH)  # up to there, nothing was asked
        if founding and history.contains(founding, start):
            return start
        for place, commit in enumerate(line[1:], 2):
            if commit.id == founding or self._judged(commit, line[place:], 0):
                return commit.id
        return line[-1].id if len(line) == MAX_WALK else None


def _placed(ctx: Context, question: Question, main: str, tip: str | None) -> Question:
    commit, history = question.commit, ctx.history
    on_line = history.on_first_parents(main, commit)
    if question.target == question.branch:
        base = commit if on_line else history.merge_base(main, commit)
        return _on(ctx, question, base)._replace(landed=on_line)
    # A ref that exists is its own base. Only a new one, or a move along main, starts from main.
    fork = history.merge_base(main, commit) if on_line or tip is None else None
    inheritance = _Inheritance(ctx, question, main)
    inherited = fork and inheritance.nearest(fork)
    # `git pull` moves landings to a second parent, where only their review tells them apart.
    if inherited == commit and (on_line or inheritance.reviewed):
        return _on(ctx, question, commit)._replace(landed=True)
    return _on(ctx, question, history.merge_base(tip, commit) if tip else inherited)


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
