"""Whether the forge really holds merges to the gate."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from ranex_git.errors import RanexError
from ranex_git.forge import contexts, location
from ranex_git.forge.finding import Finding, Level
from ranex_git.forge.model import Forge, Kind, dig
from ranex_git.gate import sides
from ranex_git.gate.context import Context
from ranex_git.policy.model import Policy

if TYPE_CHECKING:
    from ranex_git.forge.rules import Rules

PATIENCE = 10


def _required(kind: Kind, rules: "Rules", name: str, branch: str) -> Finding:
    if name in rules.required:
        if kind is Kind.GITEA or rules.required[name]:
            return Finding(Level.ok, f"{branch} requires the status {name}")
        message = f"{branch} requires the status {name}, but takes it from anyone with write access"
        return Finding(Level.warning, message, "choose the app that must post it")
    fix = f"add {name} to the required status checks of {branch}"
    if kind is Kind.GITEA and any(fnmatchcase(name, pattern) for pattern in rules.required):
        message = f"{branch} requires {name} only by a pattern, which another status can satisfy"
        return Finding(Level.problem, message, fix)
    return Finding(Level.problem, f"{branch} does not require the status {name}", fix)


def _currency(current: bool | None, branch: str, fix: str) -> Finding:
    if current:
        return Finding(Level.ok, f"a merge into {branch} must be up to date, or go through a queue")
    if current is None:
        message = f"this token cannot see whether a merge into {branch} must be up to date"
        return Finding(Level.warning, message, "run this with an administrator's token")
    message = f"a branch that is behind {branch} can merge, and land a tree that nobody judged"
    return Finding(Level.problem, message, fix)


def _by_status(kind: Kind, rules: "Rules", names: list[str], branch: str) -> Iterator[Finding]:
    yield from (_required(kind, rules, name, branch) for name in names)
    if not rules.required:
        return
    github = "require branches to be up to date, or a merge queue (only a ruleset's is seen here)"
    fix = github if kind is Kind.GITHUB else "block the merge of an outdated pull request"
    yield _currency(rules.current, branch, fix)
    if rules.admins_bypass:
        message = f"administrators can merge into {branch} without the status"
        yield Finding(Level.warning, message, "apply the protection to administrators too")
    if rules.unguarded:
        yield Finding(Level.warning, f"on {branch}, {rules.unguarded}", "disable pushing to it")


def _by_pipeline(project: Any, branch: str) -> Iterator[Finding]:
    """GitLab cannot require a status by name, only the pipeline as a whole."""
    if not dig(project, "merge_method", ""):
        raise RanexError("this token cannot see the project's settings", "use a maintainer's")
    if not dig(project, "only_allow_merge_if_pipeline_succeeds", False):
        message = f"a merge into {branch} does not need a successful pipeline"
        yield Finding(Level.problem, message, 'turn on "Pipelines must succeed"')
    elif dig(project, "allow_merge_on_skipped_pipeline", False):
        message = "a skipped pipeline counts as a success, so [skip ci] skips the gate"
        yield Finding(Level.problem, message, "stop counting skipped pipelines as successful")
    else:
        yield Finding(Level.ok, f"a merge into {branch} needs a successful pipeline")
    linear = dig(project, "merge_method", "") in ("ff", "rebase_merge")
    trains = all(dig(project, f"merge_{x}_enabled", False) for x in ("trains", "pipelines"))
    fix = "use fast-forward or semi-linear merges, or merge trains"
    yield _currency(linear or trains, branch, fix)
    path = dig(project, "ci_config_path", "")
    if "@" not in path and "://" not in path:
        message = "a merge request runs its own pipeline file, and can leave the gate out"
        fix = f"set the CI/CD configuration file to FILE@PROJECT:{branch}"
        yield Finding(Level.warning, message, fix)


def _findings(ctx: Context, forge: Forge, policy: Policy, ref: str) -> list[Finding]:
    if not location.token(forge):
        raise location.no_token(forge)
    from ranex_git.forge import client, rules

    api, branch = client.connect(forge, ctx.repo.config, PATIENCE), sides.short(ref)
    if forge.kind is Kind.GITLAB:
        return list(_by_pipeline(api.get(""), branch))
    read = rules.github if forge.kind is Kind.GITHUB else rules.gitea
    return list(_by_status(forge.kind, read(api, branch), contexts.names(policy, ref, ref), branch))


def _job(ctx: Context) -> location.Named:
    """The CI environment, unless it is about some other repository."""
    ci, remote = location.from_ci(os.environ), location.usual_remote(ctx.repo)
    found = location.address(location.url_of(ctx.repo, remote)) if remote and ci.repo else None
    return ci if found and found.holds(ci.repo) else location.Named()


def inspect(ctx: Context, policy: Policy, branch: str) -> list[Finding]:
    """What `doctor` says about the protection of the policy branch. This never raises."""
    try:
        forge = location.locate(ctx.repo, location.Named(), _job(ctx))
        return _findings(ctx, forge, policy, sides.HEADS + branch.removeprefix(sides.HEADS))
    except location.NoForge:
        return []
    except Exception as caught:  # httpx also fails on bad proxy and certificate settings
        error = caught if isinstance(caught, RanexError) else RanexError(type(caught).__name__)
        message = f"branch protection was not checked: {error.message}"
        return [Finding(Level.warning, message, error.fix)]
