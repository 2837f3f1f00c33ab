"""The command group. A command's module is imported only when it is used."""

from importlib import import_module

import click

from ranex_git import __version__

# In the order that help lists them.
MODULES = {
    "setup": ("init", "install", "uninstall", "doctor", "key", "policy"),
    "checks": ("run", "excuse"),
    "verdicts": ("verdict", "explain", "show", "log"),
    "reviews": ("intent", "submit", "review", "approve", "reject"),
    "teams": ("sync", "merge", "replay", "audit", "gc", "hook"),
    "forge": ("status",),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in MODULES.items():
            if cmd_name in names:
                found: click.Command = getattr(
                    import_module(f"{__package__}.commands.{module}"), cmd_name
                )
                return found
        return None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="git-ranex")
def ranex() -> None:
    """A change lands only when its exact tree has signed proof of every required claim.

    Exit codes: 0 PASS, 1 FAIL, 3 NOT_PROVEN, 2 no verdict.

    \b
    Example:
      git ranex init && git commit -m "Add the gate" .ranex
      git ranex run && git push
    """


def invoke(argv: list[str]) -> int:
    try:
        return int(ranex.main(argv, "git ranex", "_GIT_RANEX_COMPLETE", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return 2
    except click.Abort:
        raise KeyboardInterrupt from None
