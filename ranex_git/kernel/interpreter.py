"""Decide mode: the answers to a goal, in the order that Prolog finds them."""

from collections.abc import Iterable, Sequence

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
            reached, envs = self.attempt(clause, pattern)
            if reached == len(clause.body):
                answers.update({tuple([env[s] for s in clause.head]): None for env in envs})
        return list(answers)

    def attempt(self, clause: Clause, pattern: Bindings) -> tuple[int, list[Bindings]]:
        """How many of a clause's goals can hold together, and the bindings that get that far.

        There are no bindings when the head does not match.
        """
        start = unify(clause.start, clause.head, pattern)
        if start is None:
            return 0, []
        envs = [start]
        for reached, goal in enumerate(clause.body):
            further = [after for env in envs for after in self.solve(goal, env)]
            if not further:
                return reached, envs
            envs = further
        return len(clause.body), envs

    def solve(self, goal: Goal, env: Bindings) -> list[Bindings]:
        """The extensions of `env` under which a goal holds."""
        match goal.step:
            case Step.RULE | Step.FACT:
                answers = self.ask(goal.name, *arguments(goal, env))
                return [e for row in answers if (e := unify(env, goal.slots, row)) is not None]
            case Step.NOT:
                holds = not self.solve(goal.inner[0], env)
            case Step.FORALL:
                condition, action = goal.inner
                holds = all(self.solve(action, case) for case in self.solve(condition, env))
            case Step.COUNT:
                each, total = goal.slots
                found = len({case[each] for case in self.solve(goal.inner[0], env)})
                counted = unify(env, (total,), (found,))
                return [] if counted is None else [counted]
            case Step.TEST:
                holds = _compare(goal.name, *arguments(goal, env))
        return [env] if holds else []
