"""Node packages, with npm, pnpm or yarn."""

from collections.abc import Iterator
from typing import Any

from ranex_git.onboard.projects import shell
from ranex_git.onboard.projects.node_scripts import Manager, Scripts
from ranex_git.onboard.projects.project import Project, Proposal, claim, table

_LOCKS = {
    "pnpm-lock.yaml": Manager.PNPM,
    "yarn.lock": Manager.YARN,
    "package-lock.json": Manager.NPM,
    "npm-shrinkwrap.json": Manager.NPM,
}
_NPM_INSTALL = "npm install --no-save --no-audit --no-fund"


def _manager(project: Project, package: dict[str, Any]) -> Manager:
    declared, _, version = str(package.get("packageManager", "")).partition("@")
    locks = [manager for path, manager in _LOCKS.items() if path in project.files]
    if project.first("pnpm-workspace.yaml"):
        locks.append(Manager.PNPM)
    name = declared if declared in ("npm", "pnpm", "yarn") else next(iter(locks), "npm")
    modern = project.first(".yarnrc.yml") or (version and not version.startswith("1."))
    if name == "yarn" and (modern or "\n__metadata:" in project.text("yarn.lock")):
        return Manager.BERRY
    return Manager(name)


def _install(project: Project, manager: Manager) -> str:
    locked = any(each == manager.program for p, each in _LOCKS.items() if p in project.committed)
    match manager:
        case Manager.NPM:
            # A real `npm ci` empties node_modules; the dry run only checks the lock file.
            check = "npm ci --dry-run --ignore-scripts --no-audit >/dev/null && "
            return (check if locked else "") + _NPM_INSTALL
        case Manager.PNPM:
            return "pnpm install " + ("--frozen-lockfile" if locked else "--no-lockfile")
        case Manager.YARN:
            return "yarn install " + ("--frozen-lockfile" if locked else "--no-lockfile")
        case Manager.BERRY:
            return "yarn install " + ("--immutable" if locked else "--no-immutable")


def _keep(project: Project, package: dict[str, Any], manager: Manager) -> list[str]:
    nested = "workspaces" in package or project.first("pnpm-workspace.yaml")
    keep = ["**/node_modules" if nested else "node_modules"]
    return [*keep, ".yarn"] if manager is Manager.BERRY else keep


def propose(project: Project) -> Iterator[Proposal]:
    package = project.json("package.json")
    manager = _manager(project, package)
    scripts = Scripts(table(package, "scripts"), manager)
    install = _install(project, manager)
    if scripts.can_fail("test"):
        found = scripts.reporting("test")
        yield claim(
            "tests",
            f"the `test` script of package.json, {found.reason}",
            setup=" && ".join([install, *found.setup]),
            keep=_keep(project, package, manager),
            run=found.command,
            report=found.report,
            # With CI set, runners do not watch, prompt or write snapshots.
            env=["CI=true"],
        )
    if scripts.can_fail("lint") and not any(map(shell.rewrites, scripts.reached("lint"))):
        yield claim(
            "lint",
            "the `lint` script of package.json",
            setup=install,
            keep=_keep(project, package, manager),
            run=scripts.call("lint"),
            env=["CI=true"],
        )
