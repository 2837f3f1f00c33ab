"""Python projects, with uv, Poetry or pip. pytest runs the tests, those of unittest too."""

import re
import shlex
import shutil
from collections.abc import Iterator
from typing import Any, NamedTuple

from ranex_git.onboard.projects import python_needs
from ranex_git.onboard.projects.project import REPORT, Project, Proposal, claim, dig, strings, table
from ranex_git.onboard.projects.python_needs import choose, mentions

# pip and Poetry leave a dropped dependency installed, which would pass a commit that still uses it.
_MANIFEST_IDS = "git ls-files -s '*.toml' '*.lock' 'setup.*' '*requirements*'"
_VENV = (
    f'(ids=$({_MANIFEST_IDS}) && test "$ids" = "$(cat .venv/made-for 2>/dev/null)"'
    " && test -x .venv/bin/pip"
    ' || { python3 -m venv --clear .venv && echo "$ids" >.venv/made-for; })'
)
_PIP = ".venv/bin/python -m pip install -q"
_COPY = ".venv/source"
_EGG_CONFIG = ".venv/egg.cfg"
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_PYTEST_CONFIGS = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_VERSION_FROM_GIT = re.compile(
    r"setuptools[-_]scm|use_scm_version|(?:hatch|flit)[-_](?:vcs|scm)|versioneer|versioningit"
    r"|dynamic[-_]versioning|setuptools[-_]git[-_]versioning|dunamai|\bpbr\b|source\s*=\s*.scm\b",
    re.IGNORECASE,
).search
_PURE_BACKENDS = ("hatchling", "flit_core", "uv_build", "poetry", "pdm", "setuptools")


class _Tool(NamedTuple):
    name: str
    setup: str
    python: str  # how a command starts the environment's interpreter
    env: tuple[str, ...] = ()


def _options(flag: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def _locks(project: Project, lock: str, package: str) -> str | None:
    """The version of a package in uv.lock or poetry.lock."""
    found = re.search(rf'(?m)^name = "{package}"\nversion = "([\w.]+)"', project.text(lock))
    return found and found[1]


def _uv(project: Project, pyproject: dict[str, Any], history: bool) -> _Tool:
    words = ["uv", "sync", *(["--locked"] if "uv.lock" in project.committed else [])]
    if table(pyproject, "tool", "uv", "workspace"):
        words.append("--all-packages")
    words += _options("--extra", choose(python_needs.extras(project)))
    words += _options("--group", choose(table(pyproject, "dependency-groups")))
    # What a build writes into the checkout is gone by the next run, and uv would not notice.
    backend = str(dig(pyproject, "build-system", "build-backend") or "setuptools")
    builds = history or project.first("setup.py") or not backend.startswith(_PURE_BACKENDS)
    if builds and isinstance(name := dig(pyproject, "project", "name"), str):
        words += ["--reinstall-package", name]
    declared = _locks(project, "uv.lock", "pytest")
    python = "uv run --no-sync" + ("" if declared else " --with pytest") + " python"
    return _Tool("uv", shlex.join(words), python)


def _poetry(project: Project, pyproject: dict[str, Any]) -> _Tool:
    groups = python_needs.poetry_groups(pyproject) | table(pyproject, "dependency-groups")
    words = ["poetry", "install", "--no-interaction", *_options("--with", choose(groups))]
    words += _options("--extras", choose(python_needs.extras(project)))
    setup = f"{_VENV} && {shlex.join(words)}"
    if not mentions([groups, python_needs.extras(project)], "pytest"):
        setup += " && poetry run python -m pip install -q pytest"
    return _Tool("Poetry", setup, "poetry run python", ("POETRY_VIRTUALENVS_IN_PROJECT=true",))


def _is_package(project: Project, pyproject: dict[str, Any]) -> bool:
    tool = table(pyproject, "tool")
    if False in (dig(tool, "poetry", "package-mode"), dig(tool, "uv", "package")):
        return False
    return bool({"project", "build-system"} & pyproject.keys() or project.first("setup.py"))


def _commits_egg_info(project: Project) -> bool:
    return not project.committed.isdisjoint(project.find(r"\.egg-info/"))


def _commits_version_file(project: Project) -> bool:
    manifests = "".join(map(project.text, _MANIFESTS))
    written = re.findall(r"(?:write[-_]to|version[-_]file)\W{1,9}([\w./-]+)", manifests)
    return not project.committed.isdisjoint(written)


def _pip(project: Project, pyproject: dict[str, Any], history: bool) -> _Tool:
    needs = python_needs.for_pip(project, pyproject)
    steps, words, files = [_VENV], [], needs.files
    extras = f"[{','.join(needs.extras)}]" if needs.extras else ""
    install = _PIP
    if not _is_package(project, pyproject):
        words += strings(dig(pyproject, "project", "dependencies"))
    elif history and _commits_version_file(project):
        steps.append(f"rm -rf {_COPY} && git -c advice.detachedHead=false clone -q . {_COPY}")
        words.append(f"./{_COPY}{extras}")
    else:
        words += ["-e", f".{extras}"]
        if _commits_egg_info(project):
            steps.append(f"printf '[egg_info]\\negg_base=%s\\n' \"$PWD/.venv\" >{_EGG_CONFIG}")
            install = f'DIST_EXTRA_CONFIG="$PWD/{_EGG_CONFIG}" {_PIP}'
    declares = dig(pyproject, "project", "dependencies") is not None
    if project.first("requirements.txt") and not declares and "requirements.txt" not in files:
        files = ["requirements.txt", *files]
    if needs.groups:
        steps.append(f"{_PIP} 'pip>=25.1'")
    words += [*_options("--group", needs.groups), *_options("-r", files), *needs.packages]
    # pip refuses to mix hashed requirements with others.
    if any("--hash=" in project.text(path) for path in files):
        steps.append(f"{_PIP} {shlex.join(_options('-r', files))}")
        words = [word for word in words if word != "-r" and word not in files]
    steps.append(f"{install} {shlex.join(words if 'pytest' in words else [*words, 'pytest'])}")
    return _Tool("pip", " && ".join(steps), ". .venv/bin/activate && python")


def _tool(project: Project, pyproject: dict[str, Any], history: bool) -> _Tool:
    """The project's own tool. Where this machine lacks it, pip can install the project too."""
    tool = table(pyproject, "tool")
    # A build rewrites these, as in an unpacked source package; `_pip` sends it elsewhere.
    if _commits_egg_info(project) or (history and _commits_version_file(project)):
        return _pip(project, pyproject, history)
    if (project.first("uv.lock") or "uv" in tool) and "project" in pyproject and shutil.which("uv"):
        return _uv(project, pyproject, history)
    if (project.first("poetry.lock") or "poetry" in tool) and shutil.which("poetry"):
        return _poetry(project, pyproject)
    return _pip(project, pyproject, history)


def _pytest_arguments(project: Project, pyproject: dict[str, Any]) -> str | None:
    """None if there are no tests."""
    tests = project.find(r"^(?!\.|.*/site-packages/)(?:.*/)?(?:test[^/]*|[^/]*_tests?)\.py$")
    configured = (
        project.first(*_PYTEST_CONFIGS)
        or "pytest" in table(pyproject, "tool")
        or "tool:pytest" in project.ini("setup.cfg")
        or "pytest" in project.ini("tox.ini")
    )
    standard = [path for path in tests if re.search(r"(?:^|/)test_[^/]*$|_test\.py$", path)]
    # unittest also finds tests.py, and pytest does not.
    others = sorted(set(tests) - set(standard))
    if not configured and any("TestCase" in project.text(path) for path in others):
        return " -o 'python_files=test*.py *_test.py *_tests.py'"
    configs = (*_PYTEST_CONFIGS, *_MANIFESTS, "tox.ini") if configured else ()
    custom = any(re.search("python_files|--doctest", project.text(path)) for path in configs)
    return "" if standard or custom else None


def _released_version(project: Project) -> list[str]:
    """An unpacked source package has no tags, and its dependants would refuse version 0.1.dev."""
    version = re.search(r"(?m)^Version: ([\w.+!]+)$", project.text("PKG-INFO"))

    return (
        [f"SETUPTOOLS_SCM_PRETEND_VERSION={version[1]}"]
        if version and not project.has_tags()
        else []
    )


def _linted_paths(project: Project) -> str:
    """The paths that the project's own commands give to ruff."""
    scripts = project.find(r"^(?:Makefile|tox\.ini|\.github/workflows/[^/]*)$")
    found = re.search(r"ruff check((?: \w[\w./-]*)+)", "\n".join(map(project.text, scripts)))
    return found[1].strip() if found else "."


def _lint(project: Project, pyproject: dict[str, Any]) -> Iterator[Proposal]:
    hooks = project.text(".pre-commit-config.yaml")
    if "ruff" in table(pyproject, "tool") or project.first("ruff.toml", ".ruff.toml"):
        name, arguments = "ruff", f"check --no-fix {_linted_paths(project)}"
    elif project.first(".flake8"):
        name, arguments = "flake8", "--extend-exclude .venv"
    else:
        return
    hook = re.search(rf"/{name}(?:-pre-commit)?\s+rev:.*?\bv?(\d+\.\d+\.\d+)", hooks)
    pin = re.search(rf"\b{name}\s*==\s*([\d.]+\d)(?![\w.])", project.text("pyproject.toml"))
    locked = _locks(project, "uv.lock", name) or _locks(project, "poetry.lock", name)
    version = locked or (pin and pin[1]) or (hook and hook[1])
    yield claim(
        "lint",
        f"{name} is configured",
        setup=f"{_VENV} && {_PIP} {name}" + (f"=={version}" if version else ""),
        keep=[".venv"],
        run=f".venv/bin/{name} {arguments}",
    )


def propose(project: Project) -> Iterator[Proposal]:
    pyproject = project.toml("pyproject.toml")
    marked = project.first(*_MANIFESTS, *_PYTEST_CONFIGS, "tox.ini", "requirements.txt")
    # A stray script in another language's project is not a test suite.
    foreign = project.first("package.json", "Cargo.toml", "go.mod") and not marked
    arguments = None if foreign else _pytest_arguments(project, pyproject)
    if arguments is not None:
        history = any(_VERSION_FROM_GIT(project.text(path)) for path in _MANIFESTS)
        tool = _tool(project, pyproject, history)
        reason = f"Python tests, installed with {tool.name} and run by pytest"
        yield claim(
            "tests",
            reason + ("; the version comes from git tags" if history else ""),
            setup=tool.setup,
            keep=[".venv"],
            run=f"{tool.python} -m pytest{arguments} --junitxml={REPORT}",
            report={"junit": REPORT},
            history=history,
            env=[*tool.env, *(_released_version(project) if history else ())],
        )
    yield from _lint(project, pyproject)
