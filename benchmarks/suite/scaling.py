"""Each input at its full size and at a tenth: nothing may cost over ten times as much"""

from collections.abc import Callable
from pathlib import Path

from ranex_git.gate import filing
from suite.projects import Project, spread
from suite.timing import Work, compare, ratio

Works = dict[str, Work]


def _daily(project: Project) -> Works:
    project.prove()
    return {
        "verdict": project.ranex("verdict"),
        "run": project.ranex("run", prepare=project.edit),
        "pre-push": project.pre_push(),
    }


def claims(folder: Path, count: int) -> Works:
    return _daily(Project(folder, spread(200), {f"c{n}": {"run": "true"} for n in range(count)}))


def principals(folder: Path, count: int) -> Works:
    return _daily(Project(folder, spread(200), signers=[f"p{n}" for n in range(count)]))


def records(folder: Path, count: int) -> Works:
    project = Project(folder, spread(200))
    project.edit()
    with project.opened() as ctx:
        filing.save(ctx, project.passes(ctx, ctx.repo.commit("HEAD").id, count // 3 + 1))
    return {"verdict": project.ranex("verdict"), "explain": project.ranex("explain")}


def flat_files(folder: Path, count: int) -> Works:
    return _daily(Project(folder, {f"f{n}": f"{n}\n" for n in range(count)}))


def deep_files(folder: Path, count: int) -> Works:
    """Twenty folders down, ten files to a folder."""
    paths = (f"{'d/' * 16}{'/'.join(f'{n:05}')}" for n in range(count))
    return _daily(Project(folder, {path: f"{path}\n" for path in paths}))


def refs(folder: Path, count: int) -> Works:
    project = Project(folder, spread(200))
    head = project.git("rev-parse", "HEAD")
    script = "".join(f"create refs/heads/b{n} {head}\n" for n in range(count))
    for where in project.path, project.remote:
        project.git("-C", str(where), "update-ref", "--stdin", input=script)
        project.git("-C", str(where), "pack-refs", "--all")
    return _daily(project)


def pushed_refs(folder: Path, count: int) -> Works:
    project = Project(folder, spread(200), refs=["refs/heads/*"])
    return {"pre-push": project.pre_push([f"refs/heads/b{n}" for n in range(count)])}


SIZES: dict[Callable[[Path, int], Works], int] = {
    claims: 50,
    principals: 200,
    records: 1000,
    flat_files: 100_000,
    deep_files: 100_000,
    refs: 5000,
    pushed_refs: 50,
}


def measure(folder: Path) -> None:
    for build, size in SIZES.items():
        what = build.__name__.replace("_", " ")
        tenth, full = (build(folder / f"{build.__name__}{n}", n) for n in (size // 10, size))
        for name in full:
            works = {
                f"{name}, {size // 10:,} {what}": tenth[name],
                f"{name}, {size:,} {what}": full[name],
            }
            small, large = compare(works, rounds=5).values()
            ratio("full / tenth", large.seconds / small.seconds, 10)
