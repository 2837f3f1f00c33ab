"""Long histories: `verdict`, `log`, `audit`, and the bytes that landings add"""

import itertools
from pathlib import Path

from ranex_git.gate import filing, recorded
from ranex_git.gate.selecting import Choice, select
from ranex_git.gate.verdict import Verdict
from suite.projects import Project, spread
from suite.timing import compare, ratio

LANDINGS = 1000


def _flat(folder: Path) -> None:
    small, long = (Project(folder / name, spread(200)) for name in ("small", "long"))
    long.commits({"edited.txt": f"old {number}\n"} for number in range(100_000))
    long.publish()
    long.fill_notes(100_000)
    small.prove()
    long.prove()
    works = {"verdict": small.ranex("verdict"), "100,000 commits and trees": long.ranex("verdict")}
    few, many = compare(works, rounds=31).values()
    ratio("long / short", many.seconds / few.seconds, 1.15)


def _cloned_bytes(project: Project, name: str, *refspecs: str) -> int:
    clone = project.root / name
    project.git("init", "-q", "--bare", str(clone))
    project.git("-C", str(clone), "fetch", "-q", str(project.remote), "main:main", *refspecs)
    project.git("-C", str(clone), "gc", "-q")
    return sum(path.stat().st_size for path in (clone / "objects").rglob("*") if path.is_file())


def _landed(folder: Path) -> Project:
    project = Project(folder, spread(200))
    project.commits({"edited.txt": f"old {number}\n"} for number in range(LANDINGS))
    commits = project.git("rev-list", "--reverse", "main").split()
    with project.opened() as ctx:
        for base, commit in itertools.pairwise(commits):
            filing.save(ctx, project.passes(ctx, commit))
            recorded.record(ctx, [Verdict(ctx, select(ctx, Choice(commit, base=base)))])
    project.publish()
    project.git("ranex", "sync")
    project.git("gc", "-q")
    return project


def measure(folder: Path) -> None:
    _flat(folder)
    project = _landed(folder / "landed")
    works = {
        "log of 50": project.ranex("log", "main~50..main"),
        "log of 1,000": project.ranex("log", f"main~{LANDINGS}..main"),
        "audit of 1,000": project.ranex("audit", f"main~{LANDINGS}..main"),
    }
    for (name, timing), most in zip(compare(works, rounds=9).items(), (12, 60, 150), strict=True):
        ratio(f"{name}, in starts", timing.starts, most)
    added = _cloned_bytes(project, "with", "refs/notes/*:refs/notes/*") - _cloned_bytes(
        project, "bare"
    )
    ratio("MB that 1,000 landings add to a clone", added / 1e6)
