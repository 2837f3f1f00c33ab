"""A verdict as a job summary."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from ranex_git.gate.account import Account
from ranex_git.render import outline, proof, sentences, text
from ranex_git.text import printable

# GitHub drops a summary of over 1 MiB. There are ten sections, and each has this many bytes.
_SECTION = 96_000
_CELL = 2_000  # characters
_BLOCK = 16_000  # characters, so that one block always fits in a section
_CUT = "The rest is left out for size; `git ranex explain --format html` has it."
_PROSE = re.compile(r"(?!www\.)\(?([^\W\d_]+(['-][^\W\d_]+)*|\d{1,6})\)?[,;:.]?")
_MARKS = {"good": "✅", "bad": "❌", "open": "⚠️"}


def _ticks(content: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", content))])


def _code(content: str) -> str:
    ticks, pad = _ticks(content, 1), " " * ("`" in content)
    return f"{ticks}{pad}{content}{pad}{ticks}"


def _inline(words: str) -> str:
    """All but plain words go in code spans: no escape stops mentions, emoji and bare links."""
    words = printable(words[:_CELL]) + " (cut short)" * (len(words) > _CELL)
    runs = groupby(words.split(), lambda word: bool(_PROSE.fullmatch(word)))
    return " ".join(" ".join(run) if plain else _literal(" ".join(run)) for plain, run in runs)


def _literal(words: str) -> str:
    return _code(words[:-1]) + words[-1] if words[1:] and words[-1] in ",;" else _code(words)


def _fenced(lines: Iterable[str], end: bool = False) -> str:
    """Lines that are printable already. If they are too long, their start or `end` is kept."""
    content = "\n".join(lines)
    if len(content) > _BLOCK:
        content = "...\n" + content[-_BLOCK:] if end else content[:_BLOCK] + "\n..."
    ticks = _ticks(content, 3)
    return f"{ticks}text\n{content}\n{ticks}"


def _marked(status: str) -> str:
    return f"{_MARKS[sentences.tone(status)]} {status}"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    for place, row in enumerate(rows):
        if not place:
            yield f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}"
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"


def _section(title: str, blocks: Iterable[str]) -> str:
    kept, room = [], _SECTION
    for block in blocks:
        room -= len(block.encode()) + 1
        if room < 0:
            kept.append("\n" + _CUT)
            break
        kept.append(block)
    return "\n".join([*([f"### {title}\n"] if title else []), *kept]) if kept else ""


def _summary(told: Account) -> Iterator[str]:
    yield f"## {_marked(told['outcome'])}\n\n{sentences.summary(told)}\n"
    yield " · ".join(f"**{name}** {_inline(value)}" for name, value in outline.facts(told))
    yield from (f"\n> {_inline(remark)}" for remark in sentences.remarks(told))


def _criteria(told: Account) -> Iterator[str]:
    for intent in told["intents"]:
        yield f"Intent `{intent['id'][:7]}`: {_inline(intent['title'])}\n"
        for criterion in outline.criteria(told, intent):
            yield f"- Criterion {_inline(criterion.id)}: {_inline(criterion.text)}"
            for review, grade in criterion.grades:
                who = _inline(f"{review['signer']} ({review['standing']})")
                cited = f", citing {_inline(', '.join(grade['evidence']))}"
                said = f": {_inline(grade['comment'])}" if grade["comment"] else ""
                lead = f"  - {_marked(grade['result'])} by {who}"
                yield lead + cited * bool(grade["evidence"]) + said
        yield ""


def _folded(title: str, content: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{content}\n\n</details>\n"


def _logs(told: Account, logs: Mapping[str, bytes]) -> Iterator[str]:
    for log in outline.logs(told, logs):
        yield f"Log of {_inline(log.claim)}: {_inline(log.title)}\n"
        yield _folded("The end of its output", _fenced(log.lines, end=True))


def page(told: Account, logs: Mapping[str, bytes]) -> str:
    """Markdown of under 1 MB. `logs` holds those to show, by the id of their run."""
    rows = ((_marked(s), _inline(name), _inline(why)) for s, name, why in sentences.rows(told))
    reviews = (
        (_inline(r["signer"]), sentences.standing(r["standing"]), _inline(r["comment"]))
        for r in told["reviews"]
    )
    advice = text.advice(told)
    tree = proof.lines(told["proof"]) if "proof" in told else []
    sections = [
        _section("", _summary(told)),
        _section("", _table(("Status", "Requirement", "Why"), rows)),
        _section("Next", [_fenced(advice)] if advice else []),
        _section("Criteria", _criteria(told)),
        _section("Reviews", _table(("Reviewer", "Standing", "Comment"), reviews)),
        _section("Excuses", (f"- {_inline(sentences.excuse(e))}" for e in told["excuses"])),
        _section("Rejected", (f"- {_inline(sentences.rejection(r))}" for r in told["rejections"])),
        _section("Logs", _logs(told, logs)),
        _section("", [_folded("Proof", _fenced(tree))] if tree else []),
        f"<sub>Verdict `{told['digest']}`</sub>",
    ]
    return "\n\n".join(filter(None, sections))
