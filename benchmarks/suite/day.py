"""A day in a four-package repository: the check-seconds that each tool runs"""

import subprocess
from pathlib import Path

from suite.peers import pre_commit_config
from suite.projects import Project
from suite.timing import ratio

SECONDS = {"core": 40, "api": 30, "web": 60, "cli": 10}  # what each package's tests would take
NEEDS = {"core": ["core"], "api": ["api", "core"], "web": ["web"], "cli": ["cli", "core"]}
# Each change: the folders that its commits edit in turn, and what lands on main meanwhile.
CHANGES = [
    (["api", "api", "docs"], "web"),
    (["web", "web", "web", "docs"], "cli"),
    (["docs", "docs"], "api"),
    (["core", "cli", "api"], "docs"),
    (["cli", "docs"], "core"),
    (["web", "api"], "docs"),
]


class Day:
    """A check only notes its cost. pre-commit gets the narrowest range that each point allows."""

    def __init__(self, folder: Path) -> None:
        self.ours, self.theirs = folder / "ours.log", folder / "theirs.log"
        claims = {
            name: {"run": f"echo {cost} >> {self.ours}", "inputs": NEEDS[name]}
            for name, cost in SECONDS.items()
        }
        hooks = {
            name: {
                "entry": f"sh -c 'echo {cost} >> {self.theirs}'",
                "files": f"^({'|'.join(NEEDS[name])})/",
            }
            for name, cost in SECONDS.items()
        }
        files = {f"{name}/start": "" for name in (*SECONDS, "docs")} | pre_commit_config(hooks)
        self.project = Project(folder / "day", files, claims)
        self.git = self.project.git
        self.git("ranex", "run")
        self.ours.write_text("")
        self._edits = 0

    def check(self, since: str, fresh_clone: bool = False) -> None:
        where = self.project.path
        if fresh_clone:
            where = self.project.root / f"ci{self._edits}"
            self.git("clone", "-q", "-b", "topic", str(self.project.remote), str(where))
            self.git("-C", str(where), "config", "ranex.branch", "main")
            self.git("-C", str(where), "ranex", "sync")
        self.git("-C", str(where), "ranex", "run", "--key", self.project.key("owner"))
        argv = ["pre-commit", "run", "--from-ref", since, "--to-ref", "HEAD"]
        subprocess.run(argv, cwd=where, check=True, capture_output=True)

    def edit(self, package: str) -> None:
        self._edits += 1
        (self.project.path / package / f"file{self._edits}").write_text("edited\n")
        self.git("add", "-A")
        self.git("commit", "-q", "-m", f"Edit {package}")
        self.check("HEAD~")

    def change(self, packages: list[str], meanwhile: str) -> None:
        self.git("switch", "-q", "-C", "topic", "main")
        for package in packages:
            self.edit(package)
        self.git("commit", "-q", "--amend", "-m", "Reworded")
        self.check("HEAD")
        self.git("switch", "-q", "main")
        self.edit(meanwhile)
        self.git("push", "-q")
        self.git("rebase", "-q", "main", "topic")
        self.check("main")
        self.git("push", "-q", "-f", "origin", "topic")
        self.check("origin/main", fresh_clone=True)
        self.git("switch", "-q", "main")
        self.git("merge", "-q", "--ff-only", "topic")
        self.check("origin/main")
        self.git("push", "-q")


def measure(folder: Path) -> None:
    day = Day(folder)
    for packages, meanwhile in CHANGES:
        day.change(packages, meanwhile)
    ours, theirs = (sum(map(int, log.read_text().split())) for log in (day.ours, day.theirs))
    print(f"git ranex: {ours:,} check-seconds; pre-commit: {theirs:,}")
    ratio("ours / pre-commit's", ours / theirs, 0.5)
