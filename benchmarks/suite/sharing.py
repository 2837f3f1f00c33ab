"""Sharing one new record, with 100 and with 100,000 recorded trees"""

from pathlib import Path

from ranex_git.store.notes import EVIDENCE
from suite.projects import Project, spread
from suite.timing import Work, compare, ratio


def _works(folder: Path, count: int) -> dict[str, Work]:
    project = Project(folder, spread(200))
    project.fill_notes(count)

    def reader(name: str, *settings: str) -> Work:
        project.git("clone", "-q", *settings, str(project.remote), str(folder / name))
        project.git("-C", str(folder / name), "ranex", "install")
        return Work(folder / name, ["git", "ranex", "sync"], 0, share)

    def share() -> None:
        project.prove()
        project.git("ranex", "sync")

    def offer() -> str:
        """The objects reach the server, and its notes ref stays where it was."""
        project.prove()
        project.git("push", "-q", "--no-verify", "origin", f"+{EVIDENCE}:refs/offered/notes")
        old = project.git("-C", str(project.remote), "rev-parse", EVIDENCE)
        return f"{old} {project.git('rev-parse', EVIDENCE)} {EVIDENCE}\n"

    return {
        "sync": reader("near"),
        # The route that a network remote takes, without the network's own delay.
        "sync through git fetch": reader("far", "-c", "remote.origin.uploadpack=git-upload-pack"),
        "pre-receive": Work(project.remote, ["git", "ranex", "hook", "pre-receive"], 0, offer),
    }


def measure(folder: Path) -> None:
    small, large = (_works(folder / str(count), count) for count in (100, 100_000))
    for name in small:
        works = {f"{name}, 100": small[name], f"{name}, 100,000": large[name]}
        first, second = compare(works, rounds=15).values()
        ratio("large / small", second.seconds / first.seconds, 1.5)
