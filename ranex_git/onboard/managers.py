"""Hooks that are not ours to edit: who owns them, and the lines that the user adds there."""

import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from ranex_git.onboard import shims
from ranex_git.store.git import Git
from ranex_git.store.repository import Repository

# A shared hook runs in other repositories too. This setting marks the ones that are gated.
OPT_IN = "ranex.hooks"
_LEFTHOOK = ("lefthook*.*", ".lefthook*.*", ".config/lefthook*.*")
_LEFTHOOK_SUFFIXES = (".yml", ".yaml", ".toml", ".json", ".jsonc")
_COPY_INPUT = 'refs=$(mktemp); cat >"$refs"; exec 8<"$refs" <"$refs"; rm "$refs"'
_NO_MERGE = (
    '[ ! -e "$(git rev-parse --git-path MERGE_HEAD)" ] &&'
    ' [ ! -e "$(git rev-parse --git-path SQUASH_MSG)" ]'
)


class Owner(StrEnum):
    REPOSITORY = "repository"
    SHARED = "shared"
    HUSKY = "husky"
    LEFTHOOK = "lefthook"


class Place(NamedTuple):
    """Where one worktree's hooks come from."""

    owner: Owner
    folder: Path  # the one that git looks in
    private: bool  # it is inside the git folder
    files: tuple[Path, ...] = ()  # lefthook's configuration


class Addition(NamedTuple):
    file: str
    how: str
    lines: list[str]


def _lefthook(root: str) -> tuple[Path, ...]:
    found = (file for pattern in _LEFTHOOK for file in Path(root).glob(pattern))
    return tuple(sorted((f for f in found if f.suffix in _LEFTHOOK_SUFFIXES), reverse=True))


def locate(repo: Repository, root: str | None = None) -> Place:
    """For this worktree, or for the one at `root`."""
    git = Git.elsewhere(root) if root else repo.git
    folder = Path(git.text("rev-parse", "--path-format=absolute", "--git-path", "hooks")).resolve()
    private = folder.is_relative_to(Path(repo.common_dir).resolve())
    if folder.parts[-2:] == (".husky", "_") or folder.name == ".husky":
        return Place(Owner.HUSKY, folder, private)
    files = () if repo.bare else _lefthook(root or repo.top)
    hooks = (hook for hook in folder.glob("*") if not shims.is_ours(hook))
    if files and any("lefthook" in shims.text(hook) for hook in hooks):
        return Place(Owner.LEFTHOOK, folder, private, files)
    return Place(Owner.REPOSITORY if private else Owner.SHARED, folder, private)


def describe(place: Place) -> str:
    if place.owner is Owner.SHARED:
        return f"the hooks folder {place.folder} is shared"
    return f"{place.owner} owns the hooks"


def _script(place: Place, name: str) -> Path:
    """The file that is to hold our line."""
    if place.owner is Owner.LEFTHOOK:
        root, settings = place.files[0].parent, "".join(map(shims.text, place.files))
        source = re.search(r"""\bsource_dir["' :=]+([^\s"',]+)""", settings)
        root = root.parent if root.name == ".config" else root
        return root / (source[1] if source else ".lefthook") / name / f"ranex-{name}.sh"
    return (place.folder.parent if place.folder.name == "_" else place.folder) / name


def _has_line(script: Path, name: str) -> bool:
    return bool(re.search(rf"(?m)^[^#\n]*git[ -]ranex'? hook {name}(?![\w-])", shims.text(script)))


def calls_gate(place: Place, name: str) -> bool:
    """Whether git runs this hook, and the user has added our line to it."""
    hook, script = place.folder / name, _script(place, name)
    if place.owner is Owner.LEFTHOOK:
        # Without use_stdin, the gate gets no refs, and that reads as an empty push.
        fed = r"[\s\S]{0,80}?use_stdin\W+true" * (name == "pre-push")
        listed = re.compile(rf"(?m)^[^#\n]*{script.name}{fed}").search
        if "lefthook" not in shims.text(hook) or not any(map(listed, map(shims.text, place.files))):
            return False
    return shims.runnable(hook) and _has_line(script, name)


def _shell_addition(place: Place, name: str) -> Addition:
    script = _script(place, name)
    guards = [f"! git config --local {OPT_IN} >/dev/null"] * (place.owner is Owner.SHARED)
    guards += [f"{{ {_NO_MERGE}; }}"] * (name == "pre-commit")
    call = f'git ranex hook {name} "$@"'
    if not script.exists():
        line = " || ".join([*guards, call, "exit"])
        return Addition(str(script), "create it, executable, with", ["#!/bin/sh", line])
    shares_input = name in ("pre-push", "pre-receive")
    line = " || ".join([*guards, call + " <&8" * shares_input, "exit"])
    how = "add before its first command" + ("" if shims.runnable(script) else ", and chmod +x it")
    return Addition(str(script), how, [_COPY_INPUT] * shares_input + [line])


def _lefthook_addition(place: Place, names: list[str]) -> Addition:
    """Scripts, since lefthook skips a command when the change leaves it no file to look at."""
    lines = []
    for name in names:
        lines += [f"{name}:", "  scripts:", f"    {_script(place, name).name}:", "      runner: sh"]
        lines += ["      use_stdin: true"] * (name == "pre-push")
    return Addition(str(place.files[0]), "merge this in, then run `lefthook install`", lines)


def additions(place: Place, names: list[str]) -> list[Addition]:
    found = [_shell_addition(place, n) for n in names if not _has_line(_script(place, n), n)]
    if place.owner is Owner.LEFTHOOK:
        return found + [_lefthook_addition(place, names)] * bool(names)
    how = "run `npx husky` in this worktree" if place.owner is Owner.HUSKY else "chmod +x it"
    idle = (_script(place, name) for name in names if _has_line(_script(place, name), name))
    return found + [Addition(str(script), f"git does not run it; {how}", []) for script in idle]


def expected(repo: Repository) -> list[str]:
    """Hook managers that the project uses, and that will displace our hooks once installed."""
    present = {Owner.HUSKY: Path(repo.top, ".husky").is_dir(), Owner.LEFTHOOK: _lefthook(repo.top)}
    return [owner for owner, there in present.items() if there]
