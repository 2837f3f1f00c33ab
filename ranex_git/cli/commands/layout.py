"""How help is laid out."""

import inspect
import re
import shutil
from collections.abc import Iterable, Iterator

import click

NARROWEST, WIDEST = 30, 100


class _Formatter(click.HelpFormatter):
    def write_dl(
        self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = 2
    ) -> None:
        """A long option gets a line of its own, so that it does not squeeze every description."""
        super().write_dl(list(rows), min(col_max, self.width // 4), col_spacing)


class Page(click.Context):
    def make_formatter(self) -> click.HelpFormatter:
        columns = min(max(shutil.get_terminal_size().columns, NARROWEST), WIDEST)
        return _Formatter(width=columns - 1)


def summary(command: click.Command) -> str:
    """The first sentence, whole. Click would cut it off at the edge of the terminal."""
    text = inspect.cleandoc(command.help or "")
    return command.short_help or " ".join(re.split(r"(?<=\.)\s|\n\n", text)[0].split())


def tree(
    command: click.Command, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], click.Command]]:
    """A command and the visible ones under it, each with the words that lead to it."""
    yield path, command
    if isinstance(command, click.Group):
        ctx = click.Context(command)
        for name in command.list_commands(ctx):
            child = command.get_command(ctx, name)
            if child and not child.hidden:
                yield from tree(child, (*path, name))


def styled(command: click.Command) -> click.Command:
    for _, one in tree(command):
        one.context_class, one.short_help = Page, summary(one)
    return command
