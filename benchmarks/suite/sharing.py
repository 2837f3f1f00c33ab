"""Sharing one new record, with 100 and with 100,000 recorded trees"""

from pathlib import Path

from ranex_git.store.notes import EVIDENCE
from suite.projects import Project, spread
from suite.timing import Work, compare, ratio


def _works(folder: Path, count: int) -> tuple[Work, Work]:
    project = Project(folder, spread(200))
    project.fill_notes(count)
    reader = folder / "reader"
    project.git("clone", "-q", str(project.remote), str(reader))
    project.git("-C", str(reader), "ranex", "install")

    def share() -> None:
        project.prove()
        project.git("ranex", "sync")

    def offer() -> str:
        """The objects reach the server, and its notes ref stays where it was."""
        project.prove()
        project.git("push", "-q", "--no-verify", "origin", f"+{EVIDENCE}:refs/offered/notes")
        old = project.git("-C", str(project.remote), "rev-parse", EVIDENCE)
        return f"{old} {project.git('rev-parse', EVIDENCE)} {EVIDENCE}\n"

    receive = ["git", "ranex", "hook", "pre-receive"]
    return Work(reader, ["git", "ranex", "sync"], 0, share), Work(project.remote, receive, 0, offer)


def measure(folder: Path) -> None:
    small, large = (_works(folder / str(count), count) for count in (100, 100_000))
    for name, few, many in zip(("sync", "pre-receive"), small, large, strict=True):
        first, second = compare({f"{name}, 100": few, f"{name}, 100,000": many}, rounds=15).values()
        ratio("large / small", second.seconds / first.seconds, 1.5)
