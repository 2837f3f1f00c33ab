"""Decide mode: the answers to a goal, in the order that Prolog finds them."""

from collections.abc import Iterable, Iterator, Sequence

from ranex_git.kernel.clauses import Bindings, Clause, Goal, Program, Step, Value

Fact = tuple[str, tuple[Value, ...]]


def unify(env: Bindings, slots: tuple[int, ...], values: Bindings) -> Bindings | None:
    bound = list(env)
    for slot, value in zip(slots, values, strict=True):
        if value is None:
            continue
        if bound[slot] is None:
            bound[slot] = value
        elif bound[slot] != value:
            return None
    return tuple(bound)


def arguments(goal: Goal, env: Bindings) -> Bindings:
    return tuple([env[slot] for slot in goal.slots])


def _compare(operator: str, left: Value | None, right: Value | None) -> bool:
    if operator == "\\==":
        return left != right
    if not (isinstance(left, int) and isinstance(right, int)):
        raise TypeError(f"{left!r} {operator} {right!r} needs two numbers")
    return left > right if operator == ">" else left >= right


class Solver:
    """Remembers every answer, so a goal costs the same however often the rules ask it."""

    def __init__(self, program: Program, facts: Iterable[Fact]) -> None:
        self.program = program
        self._facts: dict[str, list[Bindings]] = {}
        for name, values in facts:
            self._facts.setdefault(name, []).append(values)
        self._indexes: dict[tuple[str, tuple[int, ...]], dict[Bindings, list[Bindings]]] = {}
        self._answers: dict[tuple[str, Bindings], Sequence[Bindings]] = {}
        self._firsts: dict[tuple[Goal, Bindings], Sequence[Bindings]] = {}

    def ask(self, name: str, *pattern: Value | None) -> Sequence[Bindings]:
        """The distinct ways to fill in the pattern's Nones."""
        key = (name, pattern)
        if key not in self._answers:
            find = self._derive if name in self.program.sources else self._look_up
            self._answers[key] = find(name, pattern)
        return self._answers[key]

    def _look_up(self, name: str, pattern: Bindings) -> Sequence[Bindings]:
        if name not in self._facts:
            return ()
        given = tuple([place for place, value in enumerate(pattern) if value is not None])
        index = self._indexes.get((name, given))
        if index is None:
            index = self._indexes[name, given] = {}
            for row in self._facts[name]:
                index.setdefault(tuple([row[place] for place in given]), []).append(row)
        return index.get(tuple([pattern[place] for place in given]), ())

    def _derive(self, name: str, pattern: Bindings) -> Sequence[Bindings]:
        answers: dict[Bindings, None] = {}
        for clause in self.program.clauses(name):
            start = unify(clause.start, clause.head, pattern)
            for env in () if start is None else self._solve_all(clause.body, start):
                if None not in pattern:
                    return (pattern,)
                answers[tuple([env[slot] for slot in clause.head])] = None
        return list(answers)

    def attempt(self, clause: Clause, pattern: Bindings) -> tuple[int, Bindings | None]:
        """How many of a clause's goals can hold together, and the first bindings that get so far.

        There are no bindings when the head does not match.
        """
        start = unify(clause.start, clause.head, pattern)
        if start is not None:
            for reached in range(len(clause.body), 0, -1):
                for env in self._solve_all(clause.body[:reached], start):
                    return reached, env
        return 0, start

    def _solve_all(self, goals: tuple[Goal, ...], env: Bindings) -> Iterator[Bindings]:
        if not goals:
            yield env
            return
        for after in self.solve(goals[0], env):
            yield from self._solve_all(goals[1:], after)

    def _rows(self, goal: Goal, pattern: Bindings) -> Sequence[Bindings]:
        """Answers that differ only at a `_` lead to the same place, so the first stands for all."""
        rows = self.ask(goal.name, *pattern)
        if goal.named is None or len(rows) < 2:
            return rows
        if (goal, pattern) not in self._firsts:
            firsts: dict[Bindings, Bindings] = {}
            for row in rows:
                firsts.setdefault(tuple([row[place] for place in goal.named]), row)
            self._firsts[goal, pattern] = list(firsts.values())
        return self._firsts[goal, pattern]

    def holds(self, goal: Goal, env: Bindings) -> bool:
        return next(self.solve(goal, env), None) is not None

    def solve(self, goal: Goal, env: Bindings) -> Iterator[Bindings]:
        """The extensions of `env` under which a goal holds."""
        if goal.step is Step.RULE:
            for row in self._rows(goal, arguments(goal, env)):
                if (after := unify(env, goal.slots, row)) is not None:
                    yield after
        elif goal.step is Step.COUNT:
            each, total = goal.slots
            found = len({case[each] for case in self.solve(goal.inner[0], env)})
            if (after := unify(env, (total,), (found,))) is not None:
                yield after
        elif self._passes(goal, env):
            yield env

    def _passes(self, goal: Goal, env: Bindings) -> bool:
        """The goals that bind nothing."""
        if goal.step is Step.NOT:
            return not self.holds(goal.inner[0], env)
        if goal.step is Step.FORALL:
            condition, action = goal.inner
            return all(self.holds(action, case) for case in self.solve(condition, env))
        return _compare(goal.name, *arguments(goal, env))
