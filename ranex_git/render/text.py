"""A verdict for a terminal."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ranex_git.gate.account import Account
from ranex_git.gate.sides import short
from ranex_git.gate.steps import PLACEHOLDER, Step
from ranex_git.render import sentences
from ranex_git.text import decode, printable

_SHOWN = 5
_COLOURS = {"good": 32, "bad": 31, "open": 33}


class Style(NamedTuple):
    colour: bool = False
    width: int | None = None  # None: never wrap

    def paint(self, status: str, width: int = 0) -> str:
        padding = " " * (width - len(status))
        return (
            f"\033[{_COLOURS[sentences.tone(status)]}m{status}\033[0m{padding}"
            if self.colour
            else status + padding
        )

    def hang(self, lead: str, indent: int, sentence: str) -> str:
        """`lead`, which takes `indent` columns, then the sentence wrapped beside or below it."""
        if self.width is None or indent + len(sentence) <= self.width:
            return lead + sentence
        import textwrap

        below = self.width - indent < 30 and not lead.isspace()
        margin = 4 if below else indent
        wrapped = textwrap.wrap(
            sentence, max(self.width - margin, 10), break_long_words=False, break_on_hyphens=False
        )
        joint = "\n" + " " * margin
        return (lead.rstrip() + joint if below else lead) + joint.join(wrapped)


def command(argv: Sequence[str]) -> str:
    import shlex

    return printable(shlex.join(argv))


def headline(told: Account) -> str:
    subject = told["subject"]
    base = subject["base"]
    start = "already landed" if subject["landed"] else f"base {base[:7]}" if base else "no base"
    return printable(
        f"{short(subject['target'])} <- {subject['commit'][:7]} (tree {subject['tree'][:7]}),"
        f" {start}, policy from {told['policy']['source']}"
    )


def step_line(step: Step) -> str:
    who = f"  # as {printable(sentences.either(step['by']))}" if step["by"] else ""
    return command(step["argv"]) + who


def _allowance(test: str) -> str:
    """A YAML entry for one test. Patterns have no escape, so a `*` in its id becomes `?`."""
    return (
        f"      {json.dumps(printable(test).replace('*', '?'), ensure_ascii=False)}: {PLACEHOLDER}"
    )


def allowances(told: Account) -> Iterator[str]:
    """Policy lines that would allow the skipped and vanished tests for good."""
    for finding in told["causes"]:
        detail = finding["detail"]
        named = {
            ("allow_skips", "skipped"): detail.get("skipped", []),
            ("allow_missing", "vanished"): detail.get("vanished", []),
        }
        if any(named.values()):
            claim = printable(str(finding["claim"]))
            yield f"to allow it for good, add this to claims.{claim} in a policy-only change:"
        for (key, counted), tests in named.items():
            if tests:
                yield f"    {key}:"
                yield from dict.fromkeys(map(_allowance, tests))
                if rest := detail["counts"][counted] - len(tests):
                    yield f"      # and {rest} more; `*` in a pattern matches any text"


def advice(told: Account) -> list[str]:
    """What to do next. These lines are for pasting, so they are never wrapped."""
    steps = told["steps"]
    return [
        *(f"next: {step_line(step)}" for step in steps if not step["waives"]),
        *(f"to set it aside: {step_line(step)}" for step in steps if step["waives"]),
        *allowances(told),
    ]


def _rejections(told: Account) -> Iterator[str]:
    yield from map(sentences.rejection, told["rejections"][:_SHOWN])
    if len(told["rejections"]) > _SHOWN:
        yield f"rejected {len(told['rejections']) - _SHOWN} more; --json lists them all"


def verdict(told: Account, style: Style) -> list[str]:
    outcome, rows = told["outcome"], sentences.rows(told)
    lines = [style.hang(style.paint(outcome) + "  ", len(outcome) + 2, headline(told))]
    first, second = (max((len(row[column]) for row in rows), default=0) for column in (0, 1))
    for status, name, sentence in rows:
        lead = f"  {style.paint(status, first)}  {name:{second}}  "
        lines.append(style.hang(lead, first + second + 6, printable(sentence)))
    excuses = map(sentences.excuse, told["excuses"])
    notes = (*sentences.remarks(told), *excuses, *_rejections(told))
    lines += (style.hang("  ", 2, printable(note)) for note in notes)
    return [*lines, *advice(told)]


def log_tail(log: bytes, most: int | None = None) -> list[str]:
    """A check's output as safe lines: colours are dropped, and other controls are escaped."""
    text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", decode(log if most is None else log[-1 << 16 :]))
    if not text.strip():
        return []
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n")]
    return [printable(line, keep="\t") for line in (lines[-most:] if most else lines)]
