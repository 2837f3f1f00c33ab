"""The command group. A command's module is imported only when it is used."""

from difflib import get_close_matches
from importlib import import_module

import click

from ranex_git import __version__
from ranex_git.cli.commands import layout
from ranex_git.errors import RanexError

# In the order that help lists them.
MODULES = {
    "starting": ("init",),
    "setup": ("install", "uninstall", "doctor"),
    "amending": ("key", "policy"),
    "checks": ("run", "excuse"),
    "verdicts": ("verdict", "explain", "show", "log"),
    "reviews": ("intent", "submit", "review", "approve", "reject"),
    "teams": ("sync", "merge", "replay", "audit", "gc", "hook"),
    "forge": ("status",),
    "manual": ("help", "completion", "complete"),
}
# The command that starts each part of that list.
HEADINGS = {
    "init": "Set up",
    "run": "Check a change",
    "intent": "Review",
    "sync": "Share, land and look back",
    "help": "Help",
}


class _Commands(click.Group):
    context_class = layout.Page

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in MODULES.items():
            if cmd_name in names:
                commands = import_module(f"{__package__}.commands.{module}")
                return layout.styled(getattr(commands, cmd_name))
        return None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing:
            nearest = get_close_matches(args[0].lower(), set(names) - {"complete"}, 1)
            fix = f"did you mean `git ranex {nearest[0]}`?" if nearest else "see `git ranex -h`"
            raise RanexError(f"there is no command {args[0]}", fix)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        listed = {path[0]: command for path, command in layout.tree(self) if len(path) == 1}
        parts: list[tuple[str, list[tuple[str, str]]]] = []
        for name, command in listed.items():
            if name in HEADINGS:
                parts.append((HEADINGS[name], []))
            parts[-1][1].append((name, layout.summary(command)))
        for heading, rows in parts:
            with formatter.section(heading):
                formatter.write_dl(rows)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="git-ranex")
def ranex() -> None:
    """A change lands only when its exact tree has signed proof of every required claim.

    Exit codes: 0 PASS, 1 FAIL, 3 NOT_PROVEN, 2 no verdict.

    \b
    Example:
      git ranex init
      git add .ranex && git commit -m "Add the gate"
      git ranex run && git push
    """


def invoke(argv: list[str]) -> int:
    """This avoids click's own `main`, which exits 1 on a closed pipe: that would read as FAIL."""
    try:
        with ranex.make_context("git ranex", list(argv)) as ctx:
            return int(ranex.invoke(ctx) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        where = error.ctx if isinstance(error, click.UsageError) else None
        fix = f"see `{where.command_path if where else 'git ranex'} -h`"
        raise RanexError(error.format_message(), fix) from None
    except click.Abort:
        raise KeyboardInterrupt from None
