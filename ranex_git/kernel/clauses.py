"""The subset of Prolog that `rules.pl` is written in, and its parser."""

import re
from enum import StrEnum
from typing import NamedTuple

Value = str | int
Bindings = tuple[Value | None, ...]  # None: unbound

_CLAUSE = re.compile(r"^([a-z]\w*+)[^.]*+\.", re.MULTILINE)
_MEANING = r"(?m)^%! (\w+)(?:\((.*?)\))?: (.*)"
_TOKEN = re.compile(r"\w+|'[^']*'|[:\\>][-+=]*|\S")
_MAX_DIGITS = 18
COMPARISONS = (">", ">=", "\\==")


class Step(StrEnum):
    """The kinds of goal, and so of node in a proof."""

    RULE = "rule"
    FACT = "fact"
    NOT = "not"
    FORALL = "forall"
    COUNT = "count"
    TEST = "test"


class Goal(NamedTuple):
    """Arguments are slots: indexes into a clause's bindings, where its constants live too."""

    step: Step  # RULE stands for any plain call
    name: str
    slots: tuple[int, ...]
    inner: tuple["Goal", ...] = ()
    named: tuple[int, ...] | None = None  # if a call has a `_`, the places of its other arguments


class Clause(NamedTuple):
    head: tuple[int, ...]
    body: tuple[Goal, ...]
    start: Bindings


class ClauseError(ValueError):
    pass


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[str] = ["", *reversed(_TOKEN.findall(text))]
        self._slots: dict[str, int] = {}
        self._start: list[Value | None] = []
        self._anonymous: set[int] = set()

    def _take(self, token: str) -> bool:
        return self._tokens[-1] == token and bool(self._tokens.pop())

    def _check(self, condition: bool) -> None:
        if not condition:
            raise ClauseError(f"cannot parse the clause {self._text!r}")

    def _slot(self) -> int:
        token = self._tokens.pop()
        if token == "_":
            self._anonymous.add(len(self._start))
        elif token in self._slots:
            return self._slots[token]
        first = token[:1]
        if first == "_" or first.isupper():
            self._start.append(None)
        elif token.isdecimal():
            self._check(len(token) <= _MAX_DIGITS)
            self._start.append(int(token))
        else:
            self._check(first.islower() or (first == "'" and len(token) > 1))
            self._start.append(token.strip("'"))
        self._slots[token] = len(self._start) - 1
        return self._slots[token]

    def _call(self) -> Goal:
        name = self._tokens.pop()
        self._check(name[:1].islower())
        slots = []
        if self._take("("):
            slots.append(self._slot())
            while self._take(","):
                slots.append(self._slot())
            self._check(self._take(")"))
        return Goal(Step.RULE, name, tuple(slots))

    def _after(self, token: str) -> "_Parser":
        self._check(self._take(token))
        return self

    def _goal(self) -> Goal:
        if self._take("\\+"):
            return Goal(Step.NOT, "", (), (self._call(),))
        if self._take("forall"):
            inner = (self._after("(")._call(), self._after(",")._call())
            self._after(")")
            return Goal(Step.FORALL, "", (), inner)
        if self._take("count"):
            each, goal = self._after("(")._slot(), self._after(",")._call()
            total = self._after(",")._slot()
            self._after(")")
            return Goal(Step.COUNT, "", (each, total), (goal,))
        if len(self._tokens) > 2 and self._tokens[-2] in COMPARISONS:
            left, operator, right = self._slot(), self._tokens.pop(), self._slot()
            return Goal(Step.TEST, operator, (left, right))
        call = self._call()
        if self._anonymous.isdisjoint(call.slots):
            return call
        named = [place for place, slot in enumerate(call.slots) if slot not in self._anonymous]
        return Goal(call.step, call.name, call.slots, (), tuple(named))

    def clause(self) -> Clause:
        head = self._call()
        body = []
        if self._take(":-"):
            body.append(self._goal())
            while self._take(","):
                body.append(self._goal())
        self._check(self._tokens == ["", "."])
        return Clause(head.slots, tuple(body), tuple(self._start))


class Program:
    """Clauses by predicate. Each predicate is parsed when it is first needed."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.sources: dict[str, list[str]] = {}
        for match in _CLAUSE.finditer(text):
            self.sources.setdefault(match[1], []).append(match[0])
        self._parsed: dict[str, tuple[Clause, ...]] = {}

    def clauses(self, name: str) -> tuple[Clause, ...]:
        if name not in self._parsed:
            self._parsed[name] = tuple(_Parser(text).clause() for text in self.sources[name])
        return self._parsed[name]

    def meanings(self) -> dict[str, tuple[tuple[str, ...], str]]:
        """Each predicate's parameters, and the sentence that its `%!` line gives it."""
        return {
            name: (tuple(parameters.split(", ")) if parameters else (), sentence)
            for name, parameters, sentence in re.findall(_MEANING, self.text)
        }
