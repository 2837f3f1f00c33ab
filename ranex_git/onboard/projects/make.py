"""Makefiles. They are read as text, because even `make -n` runs commands."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ranex_git.onboard.projects import shell
from ranex_git.onboard.projects.project import NO_REPORT, Project, Proposal, claim

_RULE = re.compile(r"([^\s:=#][^:=#]*+)::?+(?!=)([^;#=]*+)(?:;(.*)|#.*)?").fullmatch


class _Rule(NamedTuple):
    needs: list[str]
    recipe: list[str]


def _rules(text: str) -> dict[str, _Rule]:
    rules: dict[str, _Rule] = {}
    current: list[_Rule] = []
    for line in text.replace("\\\n", " ").splitlines():
        if line.startswith("\t"):
            for rule in current:
                rule.recipe.append(line.strip())
        elif match := _RULE(line):
            current = [rules.setdefault(name, _Rule([], [])) for name in match[1].split()]
            for rule in current:
                rule.needs.extend(match[2].split())
                rule.recipe.append((match[3] or "").strip())
    return rules


def _commands(rules: dict[str, _Rule], target: str) -> list[str]:
    """The recipe lines of a target and of all that it needs."""
    order, seen = [target], {target}
    for name in order:
        fresh = set(rules[name].needs) - seen if name in rules else set()
        seen |= fresh
        order += fresh
    # A prerequisite such as $(TESTS) is beyond reading, and counts as work.
    unread = [name for name in order if "$" in name]
    return unread + [line for name in order if name in rules for line in rules[name].recipe]


def _can_fail(line: str) -> bool:
    command = line.lstrip("@+- ")
    return "-" not in line.removesuffix(command) and shell.can_fail(command)


def _command(project: Project, rules: dict[str, _Rule], target: str) -> str | None:
    if target not in rules or ".IGNORE" in rules:
        return None
    own = [line for line in rules[target].recipe if not shell.is_idle(line.lstrip("@+- "))]
    if not any(map(_can_fail, own or _commands(rules, target))):
        return None
    # A folder named `test` would make the target up to date for ever.
    phony = ".PHONY" in rules and target in rules[".PHONY"].needs
    shadowed = not phony and project.find(f"^{target}(?:/|$)")
    return f"make -B {target}" if shadowed else f"make {target}"


def propose(project: Project) -> Iterator[Proposal]:
    path = project.first("GNUmakefile", "makefile", "Makefile")
    rules = _rules(project.text(path)) if path else {}
    for target in ("test", "tests", "check"):
        if run := _command(project, rules, target):
            yield claim("tests", f"the `{target}` target of {path}; {NO_REPORT}", run=run)
            break
    run = _command(project, rules, "lint")
    if run and not any(map(shell.rewrites, _commands(rules, "lint"))):
        yield claim("lint", f"the `lint` target of {path}", run=run)
