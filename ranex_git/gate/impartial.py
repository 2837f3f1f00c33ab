"""Keeping a change from choosing or instructing the program that judges it."""

import os
import re

from ranex_git import globs
from ranex_git.checks import files
from ranex_git.errors import RanexError
from ranex_git.gate.context import Context
from ranex_git.gate.verdict import Verdict
from ranex_git.policy.model import FOLDER
from ranex_git.store.objects import FOLDER_MODE, format_tree

# What agents' programs load unasked from the folder that they start in: orders, hooks, servers.
STEERING = (
    *("agent.md", "agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md"),
    *("qwen.md", "copilot-instructions.md", "*.instructions.md", "opencode.json*", ".mcp.json"),
    *(".agents", ".aider*", ".claude", ".clinerules", ".codex", ".cursor", ".cursorrules"),
    *(".gemini", ".goosehints", ".opencode", ".qwen", ".windsurf", ".windsurfrules"),
    *(".env", ".envrc"),
)
# `python -c` and `python -m` would import the candidate's `json.py`.
ENVIRONMENT = ("PYTHONSAFEPATH=1",)
_BETWEEN_WORDS = r"""[\s;&|<>()`'"=@]+"""
# These take what they run from the project in the current folder, without being given a file.
_LAUNCHER = re.compile(
    r"(?:^|[;&|(`\n])\s*(?:(?:\w+=\S*|env|exec)\s+)*(?:[^\s;&|(`]*/)?"
    r"(make|just|tox|nox|npx|npm|pnpm|yarn|bunx?|(?:uv|poetry|pdm|pipenv|hatch|cargo|go) run"
    r"|bundle exec)(?!\S)"
)
_QUOTED = r"""'[^']*'|"[^"]*\""""


def _authors_file(verdict: Verdict, word: str) -> bool:
    objects, question = verdict.ctx.objects, verdict.question
    path = os.path.expanduser(word)
    if os.path.isabs(path):
        worktrees = map(os.path.realpath, verdict.ctx.repo.worktrees())
        return bool(files.leads_into(path, worktrees))
    first, *rest = os.path.normpath(path).split("/")
    if first == FOLDER:  # only owners can change what is there
        return objects.find(question.tree, first) != objects.find(question.base_tree, first)
    if word.startswith(("./", "../")):
        return first != "."
    return any(
        os.fsdecode(name).casefold() == first.casefold() and (rest or mode != FOLDER_MODE)
        for name, (mode, _) in objects.tree(question.tree).items()
    )


def check_command(verdict: Verdict, command: str) -> None:
    """A script or prompt in the checkout is the author's, or can load something that is."""
    if launcher := _LAUNCHER.search(re.sub(_QUOTED, "_", command)):
        raise RanexError(
            f"`{launcher[1]}` obeys files that the author of the change controls",
            "install the judge outside the repository, and start it directly",
        )
    for word in re.split(_BETWEEN_WORDS, command):
        if word and _authors_file(verdict, word):
            raise RanexError(
                f"the judge's command names {word}, which the author of the change controls",
                "keep the judge outside the repository and give its absolute path, or land it in"
                " .ranex/ first\n"
                'to read a file of the change as data, write "$PWD"/FILE, unexpanded',
            )


def _children(ctx: Context, tree: str) -> list[str]:
    return [oid.hex() for mode, oid in ctx.objects.tree(tree).values() if mode == FOLDER_MODE]


def checkout_tree(ctx: Context, root: str) -> str:
    """The subject, less the files that would steer an agent. The diff still shows them."""
    import pygit2

    database = pygit2.Odb(os.path.join(ctx.repo.common_dir, "objects"))
    steers = globs.names(STEERING)
    pruned: dict[str, str] = {}
    stack = [root]
    while stack:
        if waiting := [child for child in _children(ctx, stack[-1]) if child not in pruned]:
            stack += waiting
            continue
        tree = stack.pop()
        entries = ctx.objects.tree(tree)
        kept = {
            name: (mode, bytes.fromhex(pruned[oid.hex()]) if mode == FOLDER_MODE else oid)
            for name, (mode, oid) in entries.items()
            if not steers(os.fsdecode(name).casefold())
        }
        kind = pygit2.enums.ObjectType.TREE
        pruned[tree] = tree if kept == entries else str(database.write(kind, format_tree(kept)))
    return pruned[root]
