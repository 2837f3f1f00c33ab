"""Where a Python project declares what its tests need."""

import ast
import re
import warnings
from typing import Any, NamedTuple

from ranex_git.onboard.projects.project import Project, dig, strings, table

_TEST_NAMES = ("test", "tests", "testing")
_DEV_NAMES = ("dev", "develop", "development")
_REQUIREMENTS = (
    r"^(?:requirements[-_./](?:{0})|(?:{0})[-_/]requirements|requirements/(?:{0})-requirements)"
    r"\.txt$"
)


class Needs(NamedTuple):
    extras: list[str]
    groups: list[str]
    files: list[str]
    packages: list[str]


def mentions(value: object, package: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){package}(?![\w.-])", str(value), re.IGNORECASE))


def choose(sets: dict[str, Any]) -> list[str]:
    """Of some named sets of dependencies, those for tests, or else one that holds pytest."""
    named = [name for name in sets if name in _TEST_NAMES]
    holding = [name for name, members in sets.items() if mentions(members, "pytest")]
    return named or [name for name in holding if name in _DEV_NAMES][:1] or holding[:1]


def _setup_arguments(project: Project) -> dict[str, ast.expr]:
    """The keyword arguments in setup.py, with plain variables followed one step."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(project.text("setup.py"))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    variables = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    return {
        node.arg: variables.get(getattr(node.value, "id", ""), node.value)
        for node in nodes
        if isinstance(node, ast.keyword) and node.arg
    }


def _constants(nodes: list[Any]) -> list[str]:
    return strings([node.value for node in nodes if isinstance(node, ast.Constant)])


def extras(project: Project) -> dict[str, Any]:
    declared = _setup_arguments(project).get("extras_require")
    pyproject = project.toml("pyproject.toml")
    found: dict[str, Any] = {}
    if isinstance(declared, ast.Dict):
        for key, value in zip(declared.keys, declared.values, strict=True):
            found |= dict.fromkeys(_constants([key]), _constants(list(ast.walk(value))))
    return (
        found
        | table(project.ini("setup.cfg"), "options.extras_require")
        | table(pyproject, "tool", "poetry", "extras")
        | table(pyproject, "tool", "setuptools", "dynamic", "optional-dependencies")
        | table(pyproject, "project", "optional-dependencies")
    )


def poetry_groups(pyproject: dict[str, Any]) -> dict[str, Any]:
    poetry = table(pyproject, "tool", "poetry")
    groups = {name: table(group, "dependencies") for name, group in table(poetry, "group").items()}
    if "dev-dependencies" in poetry:
        groups["dev"] = groups.get("dev", {}) | table(poetry, "dev-dependencies")
    return groups


def _tox(project: Project, pyproject: dict[str, Any]) -> Needs:
    settings = (
        table(project.ini("tox.ini"), "testenv")
        or table(project.toml("tox.toml"), "env_run_base")
        or table(pyproject, "tool", "tox", "env_run_base")
    )

    def plain(key: str) -> list[str]:
        """Without the lines that hold a condition (`py39: mock`) or a substitution."""
        lines = (re.sub(r"\{tox_?(?:inidir|root)\}/", "", x) for x in strings(settings.get(key)))
        return [line for line in lines if not re.search(r"\{|^[\w!,.\s-]+:(?!//)", line)]

    deps = plain("deps")
    files = [line[2:].strip() for line in deps if line.startswith("-r")]
    return Needs(
        extras=",".join(plain("extras")).replace(",", " ").split(),
        groups=",".join(plain("dependency_groups")).replace(",", " ").split(),
        files=[path for path in files if path in project.files],
        packages=[line for line in deps if line[0].isalnum()],
    )


def _elsewhere(project: Project, pyproject: dict[str, Any]) -> list[str]:
    """Test dependencies in the tables of tools that pip does not read."""
    tool = table(pyproject, "tool")
    sets = {
        "test" if name == "hatch-test" else name: strings(dig(env, "dependencies"))
        + strings(dig(env, "extra-dependencies"))
        for name, env in table(tool, "hatch", "envs").items()
    }
    sets |= table(tool, "pdm", "dev-dependencies")
    sets |= {name: list(members) for name, members in poetry_groups(pyproject).items()}
    sets.setdefault("dev", strings(dig(tool, "uv", "dev-dependencies")))
    legacy = getattr(_setup_arguments(project).get("tests_require"), "elts", [])
    found = [each for name in choose(sets) for each in strings(sets[name])] or _constants(legacy)
    return [each for each in found if each[0].isalnum() and "{" not in each]


def for_pip(project: Project, pyproject: dict[str, Any]) -> Needs:
    """Everything that is declared for tests; what is declared for development is a last resort."""
    tox = _tox(project, pyproject)
    all_extras, all_groups = extras(project), table(pyproject, "dependency-groups")
    needs = Needs(
        extras=tox.extras or [name for name in all_extras if name in _TEST_NAMES],
        groups=tox.groups or [name for name in all_groups if name in _TEST_NAMES],
        files=tox.files or project.find(_REQUIREMENTS.format("|".join(_TEST_NAMES))),
        packages=tox.packages,
    )
    fallbacks = (
        needs._replace(groups=choose(all_groups)),
        needs._replace(extras=choose(all_extras)),
        needs._replace(packages=_elsewhere(project, pyproject)),
        needs._replace(files=project.find(_REQUIREMENTS.format("|".join(_DEV_NAMES)))),
    )
    return next(filter(any, (needs, *fallbacks)), needs)
