"""What may come next on a command line. A parameter's metavar says what it takes."""

from collections.abc import Callable, Iterable, Sequence

import click
from click.shell_completion import CompletionItem, ShellComplete

from ranex_git.cli.commands.layout import tree
from ranex_git.errors import RanexError
from ranex_git.gate.context import Context
from ranex_git.gate.selecting import Choice
from ranex_git.text import printable

Source = Callable[[click.Context, str], Iterable[str]]


def _refs(ctx: click.Context, typed: str) -> list[str]:
    start = typed[: typed.rindex("..") + 2] if ".." in typed else ""
    refs = Context().repo.refs("refs/heads", "refs/remotes", "refs/tags")
    return [start + name for name in ("HEAD", *(ref.split("/", 2)[2] for ref in refs))]


def _claims(ctx: click.Context, typed: str) -> Iterable[str]:
    from ranex_git.cli import daily

    return daily.judged(Choice("HEAD")).terms.claims


def _commands(ctx: click.Context, typed: str) -> list[str]:
    before = tuple(ctx.params.get("names") or ())
    return [path[-1] for path, _ in tree(ctx.find_root().command) if path and path[:-1] == before]


SOURCES: dict[str, Source] = {
    **dict.fromkeys(("REV", "REF", "RANGE", "BRANCH"), _refs),
    **dict.fromkeys(("CLAIM", "CLAIMS"), _claims),
    "REMOTE": lambda ctx, typed: Context().repo.remotes,
    "COMMAND": _commands,
}
FILES = ("FILE", "PATH", "CMD")


class _Suggesting(click.types.StringParamType):
    def __init__(self, source: Source) -> None:
        self._source = source

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        try:
            names = self._source(ctx, incomplete)
        except RanexError:  # outside a repository, say
            return []
        return [CompletionItem(n) for n in names if n.startswith(incomplete) and printable(n) == n]


def _teach(param: click.Parameter) -> None:
    for kind in ((param.metavar or "").strip("[]."), (param.name or "").upper()):
        if kind in FILES or kind in SOURCES:
            param.type = click.Path() if kind in FILES else _Suggesting(SOURCES[kind])
            return


def candidates(root: click.Command, words: Sequence[str]) -> list[CompletionItem]:
    for _, command in tree(root):
        for param in command.params:
            if param.type is click.STRING:
                _teach(param)
    return ShellComplete(root, {}, "git ranex", "").get_completions(list(words[:-1]), words[-1])
