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
    files: tuple[Path, ...] = ()  # lefthook's configuration


class Addition(NamedTuple):
    file: str
    how: str
    lines: list[str]


def locate(repo: Repository, root: str | None = None) -> Place:
    """For this worktree, or for the one at `root`."""
    git = Git.elsewhere(root) if root else repo.git
    folder = Path(git.text("rev-parse", "--path-format=absolute", "--git-path", "hooks")).resolve()
    if folder.parts[-2:] == (".husky", "_") or folder.name == ".husky":
        return Place(Owner.HUSKY, folder)
    if not repo.bare:
        found = (file for pattern in _LEFTHOOK for file in Path(root or repo.top).glob(pattern))
        files = sorted((f for f in found if f.suffix in _LEFTHOOK_SUFFIXES), reverse=True)
        if files and any("lefthook" in shims.text(hook) for hook in folder.glob("*")):
            return Place(Owner.LEFTHOOK, folder, tuple(files))
    private = folder.is_relative_to(Path(repo.common_dir).resolve())
    return Place(Owner.REPOSITORY if private else Owner.SHARED, folder)


def describe(place: Place) -> str:
    if place.owner is Owner.SHARED:
        return f"the hooks folder {place.folder} is shared"
    return f"{place.owner} owns the hooks"


def _script(place: Place, name: str) -> Path:
    return (place.folder.parent if place.folder.name == "_" else place.folder) / name


def calls_gate(place: Place, name: str) -> bool:
    """Whether git runs this hook, and the user has added our line to it."""
    call = re.compile(rf"^[^#\n]*git[ -]ranex'? hook {name}(?![\w-])", re.MULTILINE)
    files = place.files or (_script(place, name),)
    hook = place.folder / name
    started = shims.runnable(hook) and (not place.files or "lefthook" in shims.text(hook))
    texts = [text for text in map(shims.text, files) if call.search(text)]
    # Without use_stdin, lefthook gives the gate no refs, and that reads as an empty push.
    if place.files and name == "pre-push":
        texts = [text for text in texts if re.search(r"use_stdin\W+true", text)]
    return started and bool(texts)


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
    runs = {
        "pre-push": ["run: git ranex hook pre-push {1} {2}", "use_stdin: true"],
        "pre-merge-commit": ["run: git ranex hook pre-merge-commit"],
        "pre-commit": [f"run: '{_NO_MERGE} || git ranex hook pre-commit'"],
    }
    lines = []
    for name in names:
        lines += [f"{name}:", "  commands:", "    ranex:", *(f"      {r}" for r in runs[name])]
    return Addition(str(place.files[0]), "merge this in, then run `lefthook install`", lines)


def additions(place: Place, names: list[str]) -> list[Addition]:
    if place.owner is Owner.LEFTHOOK:
        return [_lefthook_addition(place, names)] if names else []
    return [_shell_addition(place, name) for name in names]
