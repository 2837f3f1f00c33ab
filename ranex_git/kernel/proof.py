"""Explain mode: why a goal holds, or which precondition of each candidate rule failed."""

from typing import NamedTuple

from ranex_git.kernel.clauses import Bindings, Goal, Step
from ranex_git.kernel.interpreter import Solver, arguments


class Proof(NamedTuple):
    """A node of a derivation. For NOT, FORALL and COUNT the goal is the one inside."""

    step: Step
    holds: bool
    goal: str
    args: Bindings
    number: int  # RULE: which of the predicate's clauses, from 1. COUNT: the count.
    children: tuple["Proof", ...]


def explain(solver: Solver, name: str, pattern: Bindings = ()) -> list[Proof]:
    """The first derivation of a call or, if it fails, one node for each rule that could apply."""
    answers = solver.ask(name, *pattern)
    args = answers[0] if answers else pattern
    if name not in solver.program.sources:
        return [Proof(Step.FACT, bool(answers), name, args, 0, ())]
    nodes = []
    for number, clause in enumerate(solver.program.clauses(name), 1):
        reached, envs = solver.attempt(clause, args)
        if not envs or (answers and reached < len(clause.body)):
            continue
        goals = clause.body[: reached + 1]
        children = tuple(node for goal in goals for node in _explain_goal(solver, goal, envs[0]))
        nodes.append(Proof(Step.RULE, bool(answers), name, args, number, children))
        if answers:
            break
    return nodes or [Proof(Step.RULE, False, name, args, 0, ())]


def _explain_goal(solver: Solver, goal: Goal, env: Bindings) -> list[Proof]:
    holds = bool(solver.solve(goal, env))
    inner = goal.inner[0] if goal.inner else goal
    args = arguments(inner, env)
    cases: list[Bindings] = []
    shown, number = inner, 0
    match goal.step:
        case Step.RULE | Step.FACT:
            return explain(solver, goal.name, args)
        case Step.NOT:
            cases = [] if holds else [env]
        case Step.FORALL:
            shown, cases = goal.inner[1], solver.solve(inner, env)
        case Step.COUNT:
            first: dict[object, Bindings] = {}
            for case in solver.solve(inner, env):
                first.setdefault(case[goal.slots[0]], case)
            cases, number = list(first.values()), len(first)
        case Step.TEST:
            pass
    children = [n for case in cases for n in explain(solver, shown.name, arguments(shown, case))]
    return [Proof(goal.step, holds, inner.name, args, number, tuple(children))]
