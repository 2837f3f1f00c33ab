"""The target for the clause parser: what it accepts can be written back, token for token."""

import re

from fuzz.damage import Target

from ranex_git.kernel.clauses import ClauseError, Goal, Program, Step
from ranex_git.kernel.evaluate import RULES


def _term(value, slot):
    if value is None:
        return f"V{slot}"
    return f"'{value}'" if isinstance(value, str) else str(value)


def _written(goal, start):
    slots = [_term(start[slot], slot) for slot in goal.slots]
    inner = [_written(each, start) for each in goal.inner]
    match goal.step:
        case Step.NOT:
            return f"\\+ {inner[0]}"
        case Step.FORALL:
            return f"forall({', '.join(inner)})"
        case Step.COUNT:
            return f"count({slots[0]}, {inner[0]}, {slots[1]})"
        case Step.TEST:
            return f" {goal.name} ".join(slots)
    return goal.name + (f"({', '.join(slots)})" if slots else "")


def _clause(name, clause):
    head = _written(Goal(Step.RULE, name, clause.head), clause.start)
    body = ", ".join(_written(goal, clause.start) for goal in clause.body)
    return f"{head} :- {body}." if body else f"{head}."


def _unnumbered(text):
    seen = {}
    return re.sub(r"V\d+", lambda name: f"V{seen.setdefault(name[0], len(seen))}", text)


def _shape(text):
    return re.sub(r"\s", "", re.sub(r"'[^']*'|\w+", "w", text))


def _check(data):
    program = Program(data.decode(errors="replace"))
    program.meanings()
    try:
        parsed = {name: program.clauses(name) for name in program.sources}
    except ClauseError:
        return False
    for name, clauses in parsed.items():
        for clause, source in zip(clauses, program.sources[name], strict=True):
            text = _clause(name, clause)
            assert _shape(text) == _shape(source)
            (again,) = Program(text).clauses(name)
            assert _unnumbered(_clause(name, again)) == _unnumbered(text)
    return bool(parsed)


def _seeds():
    clauses = [text for texts in RULES.sources.values() for text in texts]
    return [text.encode() for text in (*clauses, "%! p(X): X is odd.\np('A b', 7, _).")]


TARGETS = {
    "clauses": Target(_check, _seeds, (b":-", b"\\+", b"\\==", b">=", b"forall", b"count", b"X")),
}
