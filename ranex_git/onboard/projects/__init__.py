"""Recognising a project, and proposing claims that work in a private checkout of it."""

from ranex_git.onboard.projects import cargo, go, make, node, python
from ranex_git.onboard.projects.project import Project, Proposal

__all__ = ["Proposal", "recognise"]

_LANGUAGES = {
    "python": python.propose,
    "node": node.propose,
    "cargo": cargo.propose,
    "go": go.propose,
}


def recognise(root: str) -> list[Proposal]:
    """Claims for the project at the top of a git worktree. It reads files and runs none of them.

    Raises RanexError for a manifest that cannot be read.
    """
    project = Project(root)
    found = [(name, each) for name, propose in _LANGUAGES.items() for each in propose(project)]
    names = [each.name for _, each in found]
    proposals = [
        each._replace(name=f"{language}-{each.name}") if names.count(each.name) > 1 else each
        for language, each in found
    ]
    # A Makefile mostly wraps the language's own tools, so it only fills gaps.
    return proposals + [each for each in make.propose(project) if each.name not in names]
