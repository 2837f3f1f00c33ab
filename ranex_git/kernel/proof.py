"""Explain mode: why a goal holds, or which precondition of each candidate rule failed."""

from typing import NamedTuple, TypedDict

from ranex_git.kernel.clauses import Bindings, Goal, Step
from ranex_git.kernel.interpreter import Solver, arguments

# The first rule's `forall` has a case for each requirement, and shows them all. Below it, records
# decide how many cases there are, so only this many are shown: those that fail come first.
CASES_SHOWN = 5


class Proof(NamedTuple):
    """A node of a derivation. For NOT, FORALL and COUNT the goal is the (first) one inside."""

    step: Step
    holds: bool
    goal: str
    args: Bindings
    number: int  # RULE: which of the predicate's clauses, from 1. FORALL, COUNT: how many cases.
    children: tuple["Proof", ...]


class ProofNode(TypedDict):
    """A proof as the JSON verdict has it."""

    step: str
    holds: bool
    goal: str
    args: list[str | int | None]
    number: int
    children: list["ProofNode"]


def as_data(proof: Proof) -> ProofNode:
    return {
        "step": proof.step.value,
        "holds": proof.holds,
        "goal": proof.goal,
        "args": list(proof.args),
        "number": proof.number,
        "children": [as_data(child) for child in proof.children],
    }


def explain(
    solver: Solver, name: str, pattern: Bindings = (), most: int | None = None
) -> list[Proof]:
    """The first derivation of a call or, if it fails, one node for each rule that could apply."""
    answers = solver.ask(name, *pattern)
    args = answers[0] if answers else pattern
    if name not in solver.program.sources:
        return [Proof(Step.FACT, bool(answers), name, args, 0, ())]
    nodes = []
    for number, clause in enumerate(solver.program.clauses(name), 1):
        reached, env = solver.attempt(clause, args)
        if env is None or (answers and reached < len(clause.body)):
            continue
        goals = clause.body[: reached + 1]
        children = tuple(node for goal in goals for node in _explain_goal(solver, goal, env, most))
        nodes.append(Proof(Step.RULE, bool(answers), name, args, number, children))
        if answers:
            break
    return nodes or [Proof(Step.RULE, False, name, args, 0, ())]


def _explain_call(solver: Solver, call: Goal, env: Bindings) -> list[Proof]:
    return explain(solver, call.name, arguments(call, env), CASES_SHOWN)


def _cases(solver: Solver, goal: Goal, env: Bindings) -> list[Bindings]:
    cases = solver.solve(goal.inner[0], env)
    if goal.step is Step.FORALL:
        return sorted(cases, key=lambda case: solver.holds(goal.inner[1], case))
    firsts: dict[object, Bindings] = {}
    for case in cases:
        firsts.setdefault(case[goal.slots[0]], case)
    return list(firsts.values())


def _explain_goal(solver: Solver, goal: Goal, env: Bindings, most: int | None) -> list[Proof]:
    if goal.step is Step.RULE:
        return _explain_call(solver, goal, env)
    holds = solver.holds(goal, env)
    if goal.step is Step.TEST:
        return [Proof(goal.step, holds, goal.name, arguments(goal, env), 0, ())]
    if goal.step is Step.NOT:
        number, shown = 0, [] if holds else [env]
    else:
        cases = _cases(solver, goal, env)
        number, shown = len(cases), cases[:most]
        if goal.step is Step.COUNT and not cases:
            shown = [env]  # why there is none
    children = tuple(n for case in shown for n in _explain_call(solver, goal.inner[-1], case))
    first = goal.inner[0]
    return [Proof(goal.step, holds, first.name, arguments(first, env), number, children)]
