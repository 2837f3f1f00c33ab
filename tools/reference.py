"""Write the man page and docs/commands.md from the click commands and man/sections.yaml.

python tools/reference.py [--check]
"""

import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import yaml

from ranex_git import __version__
from ranex_git.cli.app import ranex
from ranex_git.cli.commands import layout

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "Written by tools/reference.py. Edit the commands' help or man/sections.yaml."
Rows = list[tuple[str, str]]


class Entry(NamedTuple):
    name: str
    summary: str
    usage: str
    paragraphs: list[str]
    options: Rows
    examples: list[str]


def entry(path: tuple[str, ...], command: click.Command) -> Entry:
    ctx = click.Context(command)
    prose, _, examples = inspect.cleandoc(command.help or "").partition("\b\nExample:\n")
    options = (param for param in command.params if isinstance(param, click.Option))
    return Entry(
        " ".join(path),
        layout.summary(command),
        " ".join(["git ranex", *path, *command.collect_usage_pieces(ctx)]),
        [" ".join(part.strip("\b").split()) for part in prose.strip().split("\n\n")],
        [row for option in options if (row := option.get_help_record(ctx))],
        textwrap.dedent(examples).splitlines(),
    )


def entries() -> list[Entry]:
    return [entry(*found) for found in layout.tree(ranex)]


def sections() -> dict[str, Rows]:
    kept = yaml.safe_load((ROOT / "man/sections.yaml").read_bytes())
    return {title: list(rows.items()) for title, rows in kept.items()}


def _roff(text: str) -> str:
    """Plain hyphens and quotes would be typeset, and could then not be pasted into a shell."""
    escapes = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "~": r"\(ti", "^": r"\(ha"}
    text = re.sub("`(.+?)`", r"\\fB\1\\fR", text.translate(str.maketrans(escapes)))
    return r"\&" + text if text.startswith(".") else text


def _man_rows(rows: Rows) -> Iterator[str]:
    for term, meaning in rows:
        yield from (".TP", _roff(f"`{term}`"), _roff(meaning) or r"\&")


def _man_body(one: Entry) -> Iterator[str]:
    yield "\n.PP\n".join(map(_roff, one.paragraphs))
    yield from _man_rows(one.options)
    yield from (".PP", "Example:", ".RS 2", ".nf", *map(_roff, one.examples), ".fi", ".RE")


def man_page() -> Iterator[str]:
    root, *commands = entries()
    yield f'.\\" {NOTICE}'
    yield f'.TH GIT\\-RANEX 1 "" "git\\-ranex {__version__}" "Git Ranex Manual"'
    yield from (".nh", ".ad l", ".SH NAME", r"git\-ranex \- gate changes on signed proof")
    yield from (".SH SYNOPSIS", _roff(f"`{root.usage}`"), ".SH DESCRIPTION", *_man_body(root))
    yield ".SH COMMANDS"
    for one in commands:
        yield from (f'.SS "{_roff(one.usage)}"', *_man_body(one))
    for title, rows in sections().items():
        yield from (f".SH {title.upper()}", *_man_rows(rows))
    yield from (".SH SEE ALSO", r"\fBgithooks\fR(5), \fBgit\-notes\fR(1), \fBssh\-keygen\fR(1)")


def _prose(text: str) -> str:
    """Escape what Markdown would act on, outside code spans."""
    return re.sub(r"(`.+?`)|([*<\\])", lambda found: found[1] or "\\" + found[2], text)


def _table(heading: str, rows: Rows, term: str = "`{0}`") -> Iterator[str]:
    if rows:
        yield from ("", f"| {heading} | Meaning |", "|---|---|")
    for name, meaning in rows:
        cells = (term.format(name, name.replace(" ", "-")), _prose(meaning))
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _markdown_body(one: Entry) -> Iterator[str]:
    yield from ("", f"`{one.usage}`", "", "\n\n".join(map(_prose, one.paragraphs)))
    yield from _table("Option", one.options)
    yield from ("", "```sh", *one.examples, "```")


def markdown_page() -> Iterator[str]:
    root, *commands = entries()
    yield from (f"<!-- {NOTICE} -->", "", "# Commands", *_markdown_body(root))
    yield from _table("Command", [(one.name, one.summary) for one in commands], "[`{0}`](#{1})")
    for one in commands:
        yield from ("", f"## {one.name}", *_markdown_body(one))
    for title, rows in sections().items():
        yield from ("", f"## {title}", *_table("Name", rows))


def main(arguments: list[str]) -> int:
    if arguments not in ([], ["--check"]):
        print("usage: reference.py [--check]", file=sys.stderr)
        return 2
    stale = False
    for name, lines in (("man/git-ranex.1", man_page()), ("docs/commands.md", markdown_page())):
        path, content = ROOT / name, "".join(line + "\n" for line in lines).encode()
        if not arguments:
            path.write_bytes(content)
        elif not path.exists() or path.read_bytes() != content:
            print(f"{name} is out of date: run `python tools/reference.py`", file=sys.stderr)
            stale = True
    return int(stale)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
