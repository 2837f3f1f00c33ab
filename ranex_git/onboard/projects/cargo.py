"""Cargo packages and workspaces."""

from collections.abc import Iterator

from ranex_git.onboard.projects.project import NO_REPORT, Project, Proposal, claim, table


def propose(project: Project) -> Iterator[Proposal]:
    manifest = project.toml("Cargo.toml")
    if "package" not in manifest and "workspace" not in manifest:
        return
    locked = " --locked" if "Cargo.lock" in project.committed else ""
    flags = locked + (" --workspace" if "workspace" in manifest else "")
    setup = f"cargo fetch{locked}"
    reason = f"Cargo.toml; `cargo test` writes no report: {NO_REPORT}"
    yield claim("tests", reason, setup=setup, keep=["target"], run=f"cargo test{flags}")
    lints = table(manifest, "lints") | table(manifest, "workspace", "lints")
    if "clippy" in lints or project.first("clippy.toml", ".clippy.toml"):
        run = f"cargo clippy{flags} --all-targets -- -D warnings"
        yield claim("lint", "Clippy is configured", setup=setup, keep=["target"], run=run)
