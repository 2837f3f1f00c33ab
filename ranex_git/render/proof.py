"""A proof in words. Each sentence states what is so, whether or not its step holds."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from ranex_git.kernel.clauses import Step, Value
from ranex_git.kernel.evaluate import RULES
from ranex_git.kernel.facts import NO_INTENT
from ranex_git.kernel.proof import ProofNode
from ranex_git.text import plural, printable, shortened

_LONGEST_VALUE = 80
_CASES_IN_FULL = 4  # with more cases than this, one that repeats a pattern takes a single line
_ID = re.compile(r"\b(?:sha256:)?([0-9a-f]{7})[0-9a-f]{33,57}\b")
_EITHER = re.compile(r"\[(.*?)\|(.*?)\]")
_NOUNS = "base tree|earlier tree|tree|gate|claim|intent|criterion|definition|context|change|target"
_PARAMETER = re.compile(rf"(?:\b({_NOUNS}) )?\b([A-Z][a-z]*)\b")
_WITH_INTENT = re.compile(r", with intent I$")
_PEOPLE = ("P", "Q")
_NUMBERS = ("Found", "Lost", "Left", "Skipped")
_COMPARISONS = {
    ">": ("is not more than", "is more than"),
    ">=": ("is less than", "is at least"),
    "\\==": ("is the same as", "is not"),
}
_meanings = cache(RULES.meanings)


def _value(value: Value | None) -> str:
    text = "_" if value is None else _ID.sub(r"\1", str(value))
    return printable(shortened(text, _LONGEST_VALUE))


def _unbound(quantifier: str, noun: str | None, parameter: str) -> str:
    if noun:
        return f"{quantifier} {noun}"
    if parameter in _NUMBERS:
        return "any number of"
    return quantifier + ("body" if parameter in _PEOPLE else "thing")


def _statement(goal: str, args: Sequence[Value | None], true: bool) -> str:
    """That a goal is true, or that it is not. With an unbound argument: for some, or for none."""
    parameters, template = _meanings().get(goal, ((), ""))
    if not template or len(parameters) != len(args):
        call = _value(goal) + (f"({', '.join(map(_value, args))})" if args else "")
        return f"{call} {'holds' if true else 'does not hold'}"
    values = dict(zip(parameters, args, strict=True))
    if values.get("I") in (None, NO_INTENT):
        template = _WITH_INTENT.sub("", template)
        values["I"] = values.get("I") and "(none)"
    named = [p for _, p in _PARAMETER.findall(template) if p not in _NUMBERS]
    first_unbound = next((p for p in named if values[p] is None), None)

    def fill(match: re.Match[str]) -> str:
        noun, parameter = match.groups()
        if values[parameter] is not None:
            return (f"{noun} " if noun else "") + _value(values[parameter])
        quantifier = "some" if true else "no" if parameter == first_unbound else "any"
        return _unbound(quantifier, noun, parameter)

    return _PARAMETER.sub(fill, _EITHER.sub(r"\1" if true or first_unbound else r"\2", template))


def sentence(node: ProofNode) -> str:
    """One line for one step. A stored proof may come from other rules, and still gets one."""
    step, holds, goal, args = node["step"], node["holds"], node["goal"], node["args"]
    if step == Step.TEST and goal in _COMPARISONS and len(args) == 2:
        return f"{_value(args[0])} {_COMPARISONS[goal][holds]} {_value(args[1])}"
    if step not in (Step.FORALL, Step.COUNT):
        return _statement(goal, args, holds != (step == Step.NOT))
    found = _statement(goal, args, node["number"] > 0)
    if not node["number"]:
        return found
    cases = plural(node["number"], "case")
    if step == Step.COUNT:
        return f"{found}: {cases}"
    return f"{found}: {cases}, {'all settled' if holds else 'not all settled'}"


def _shape(node: ProofNode) -> object:
    return node["goal"], node["holds"], node["number"], tuple(map(_shape, node["children"]))


def _calls(nodes: list[ProofNode]) -> list[list[ProofNode]]:
    """The nodes of each call: a call that fails has one for every rule that it tried."""
    return [list(run) for _, run in groupby(nodes, lambda n: (n["step"], n["goal"], n["args"]))]


def _line(node: ProofNode, depth: int) -> str:
    return f"{'  ' * depth}{'ok' if node['holds'] else 'no'}  {sentence(node)}"


def _case_lines(node: ProofNode, depth: int) -> Iterator[str]:
    cases = _calls(node["children"])
    seen = set()
    for case in cases:
        shape = tuple(map(_shape, case))
        if len(cases) > _CASES_IN_FULL and shape in seen:
            yield _line(case[0], depth) + ", likewise"
        else:
            yield from _call_lines(case, depth)
        seen.add(shape)
    if node["number"] > len(cases):
        yield f"{'  ' * depth}... and {node['number'] - len(cases)} more"


def _body_lines(node: ProofNode, depth: int) -> Iterator[str]:
    for call in _calls(node["children"]):
        first = call[0]
        if first["step"] == Step.FORALL and not first["number"]:
            continue
        if first["holds"] and not node["holds"] and first["step"] == Step.RULE:
            yield _line(first, depth)  # the reader is after the step that fails
        else:
            yield from _call_lines(call, depth)


def _call_lines(call: list[ProofNode], depth: int) -> Iterator[str]:
    node = call[0]
    # A failed negation and an empty count say just what the step below them says.
    echoes = node["step"] == Step.NOT or (node["step"] == Step.COUNT and not node["number"])
    if echoes and node["children"]:
        below = _call_lines(node["children"], depth)
        yield next(below).replace("ok", "no", 1) if node["step"] == Step.NOT else next(below)
        yield from below
        return
    yield _line(node, depth)
    if node["step"] in (Step.FORALL, Step.COUNT):
        yield from _case_lines(node, depth + 1)
        return
    for tried, rule in enumerate(call):
        if tried:
            yield f"{'  ' * (depth + 1)}or"
        yield from _body_lines(rule, depth + 1)


def lines(node: ProofNode) -> list[str]:
    """The proof as an indented tree. `ok` marks a step that holds, and `no` one that does not."""
    return list(_call_lines([node], 0))
