"""The clause parser, the interpreter, and the form of rules.pl."""

import graphlib
import re

import pytest
from kernel.generate import scenes

from ranex_git.kernel.clauses import ClauseError, Program, Step
from ranex_git.kernel.evaluate import RULES
from ranex_git.kernel.interpreter import Solver
from ranex_git.kernel.proof import explain

PAIRS = [("pair", ("a", 1)), ("pair", ("a", 2)), ("pair", ("b", 2)), ("pair", ("c", "c"))]


def calls(goals):
    for goal in goals:
        if goal.step is Step.RULE:
            yield goal
        yield from calls(goal.inner)


def called_by(name):
    return [goal for clause in RULES.clauses(name) for goal in calls(clause.body)]


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("p(X) :- pair(X, _).", ["a", "b", "c"]),
        ("p(X) :- pair(X, X).", ["c"]),
        ("p(X) :- pair(X, 2), \\+ pair(X, 1).", ["b"]),
        ("p(X) :- pair(a, X), X > 1.", [2]),
        ("p(X) :- pair(a, X), X >= 1.", [1, 2]),
        ("p(X) :- pair(X, 2), X \\== a.", ["b"]),
        ("p(X) :- pair(X, _), forall(pair(b, N), pair(X, N)).", ["a", "b"]),
        ("p(N) :- count(X, pair(X, _), N).", [3]),
        ("p(X) :- pair(X, _), count(N, pair(X, N), 2).", ["a"]),
        ("p('Two words').\np('').\np(7).\np('7').", ["Two words", "", 7, "7"]),
        ("p(X) :- never_supplied(X).", []),
    ],
)
def test_answers_come_in_prologs_order(text, answers):
    assert [value for (value,) in Solver(Program(text), PAIRS).ask("p", None)] == answers


def test_comparing_text_as_a_number_is_an_error_not_a_skipped_rule():
    with pytest.raises(TypeError, match="needs two numbers"):
        Solver(Program("p :- pair(c, N), N > 0."), PAIRS).ask("p")


def test_a_call_that_fits_no_head_is_explained_by_no_rule():
    (node,) = explain(Solver(Program("p(a)."), ()), "p", ("b",))
    assert (node.holds, node.number, node.children) == (False, 0, ())


@pytest.mark.parametrize(
    "text",
    [
        *("p :- .", "p(.", "p(a b).", "p(f(x)).", "p :- q; r.", "p :- q, !.", "p :- X.", "p(')."),
        *("p :- forall(q).", "p :- count(X, q).", "p :- X < 1.", "p :- \\+ \\+ q.", "p :- q r."),
    ],
)
def test_prolog_outside_the_subset_is_refused(text):
    with pytest.raises(ClauseError, match="cannot parse"):
        Program(text).clauses("p")


def test_the_parser_skips_nothing_in_the_rules():
    code = re.sub(r"(?m)^%.*", "", RULES.text)
    read = "".join(text for texts in RULES.sources.values() for text in texts)
    assert "".join(code.split()) == "".join(read.split())


def test_no_rule_is_recursive():
    graph = {name: {goal.name for goal in called_by(name)} for name in RULES.sources}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("passes") < order.index("outcome")


def test_every_predicate_has_one_arity_and_a_meaning():
    used = {(name, len(clause.head)) for name in RULES.sources for clause in RULES.clauses(name)}
    used |= {(goal.name, len(goal.slots)) for name in RULES.sources for goal in called_by(name)}
    assert used == {(name, len(parameters)) for name, (parameters, _) in RULES.meanings().items()}


def test_the_facts_supplied_are_those_that_the_rules_declare():
    supplied = {(name, len(values)) for s in scenes(200) for name, values in s.decision.facts}
    meanings = RULES.meanings()
    assert supplied == {(name, len(meanings[name][0])) for name in meanings.keys() - RULES.sources}
