"""Help, and completion in a shell."""

import click

from ranex_git import resources

SCRIPTS = {"bash": "git-ranex.bash", "zsh": "_git-ranex", "fish": "git-ranex.fish"}


@click.command()
@click.argument("names", metavar="[COMMAND]...", nargs=-1)
@click.pass_context
def help(ctx: click.Context, names: tuple[str, ...]) -> None:
    """Describe a command, or list them all.

    Git turns `git ranex --help` into `man git-ranex`. This, like -h, needs no man page.

    \b
    Example:
      git ranex help
      git ranex help intent accept
    """
    found = ctx.find_root()
    for name in names:
        if not isinstance(found.command, click.Group):
            raise click.UsageError(f"{found.command_path} has no command {name}", found)
        command = found.command.resolve_command(found, [name])[1]
        assert command is not None
        found = command.context_class(command, found, name)
    click.echo(found.get_help())


@click.command()
@click.argument("shell", type=click.Choice(list(SCRIPTS)))
def completion(shell: str) -> None:
    """Print the completion script for a shell.

    It completes both `git ranex` and `git-ranex`.

    \b
    Example:
      git ranex completion fish | source
    """
    click.echo(resources.shipped("completions", SCRIPTS[shell]), nl=False)


@click.command(hidden=True)
@click.argument("words", nargs=-1, required=True)
@click.pass_context
def complete(ctx: click.Context, words: tuple[str, ...]) -> None:
    """What the completion scripts call, with the words up to the cursor.

    Prints a candidate a line, with its description after a tab. Exits 3 to ask for file names.
    """
    from ranex_git.cli.commands.candidates import candidates

    found = candidates(ctx.find_root().command, words)
    if any(item.type != "plain" for item in found):
        ctx.exit(3)
    for item in found:
        click.echo(f"{item.value}\t{item.help}" if item.help else item.value)
