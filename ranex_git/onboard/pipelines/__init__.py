"""The pipelines that `init --ci` writes."""

import json
import os
import re

from ranex_git.errors import RanexError
from ranex_git.forge.model import Kind

FORGES = tuple(kind.value for kind in Kind)
# Gitea and Forgejo read only the first of these that exists, so a new one would hide the others.
_GITEA_FOLDERS = (".forgejo/workflows", ".gitea/workflows", ".github/workflows")
_SOURCE = "set the variables RANEX_SOURCE (the git URL of git ranex) and RANEX_REF (its commit)"
_KEY = (
    "for CI to sign what it runs: `ssh-keygen -t ed25519 -N '' -f ci` outside the repository, "
    "and add ci.pub to the policy as the principal ci"
)
_STEPS = {
    Kind.GITHUB: (
        "make the environment ranex, limit it to the default branch, "
        "and give it the private key as the secret RANEX_CI_KEY",
        "once this is on {branch}: require the status ranex/<gate> for each of its gates, "
        "and either up-to-date branches or a merge queue",
    ),
    Kind.GITLAB: (
        "with the environment scope ranex, add RANEX_TOKEN (masked; scopes api and "
        "write_repository) and the private key as the file variable RANEX_KEY",
        "once this is on {branch}: set the CI/CD configuration file to "
        ".gitlab/ranex.yml@GROUP/PROJECT:{branch}; that replaces .gitlab-ci.yml, "
        "so move your own jobs into it first",
        'turn on "Pipelines must succeed", and fast-forward or semi-linear merges or merge trains',
    ),
    Kind.GITEA: (
        "add the secrets RANEX_TOKEN (scope write:repository) and RANEX_CI_KEY (the private key)",
        "set the variable RANEX_RUN to true if your server holds a job's token to `permissions`",
        "once this is on {branch}: require the status ranex/<gate> for each of its gates, "
        "and block the merge of an outdated pull request",
    ),
}


def _templates(root: str, kind: Kind) -> dict[str, str]:
    match kind:
        case Kind.GITHUB:
            folder = ".github/workflows"
            return {f"{folder}/ranex.yml": "actions", f"{folder}/ranex-queue.yml": "queue"}
        case Kind.GITLAB:
            return {".gitlab/ranex.yml": "gitlab"}
        case Kind.GITEA:
            used = (name for name in _GITEA_FOLDERS if os.path.isdir(os.path.join(root, name)))
            return {f"{next(used, '.gitea/workflows')}/ranex.yml": "actions"}


def _rendered(template: str, kind: Kind, branch: str) -> bytes:
    import jinja2

    templates = jinja2.Environment(
        *("<%", "%>", "<<", ">>"),  # the usual braces are the workflows' own
        loader=jinja2.FileSystemLoader(os.path.dirname(__file__)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    github = kind is Kind.GITHUB
    values = {
        "github": github,
        "branch": json.dumps(branch, ensure_ascii=False),
        "artifacts": "v4" if github else "v3",  # later ones refuse any server but GitHub's
    }
    return templates.get_template(f"{template}.yml.j2").render(values).encode()


def _create(root: str, name: str, content: bytes) -> str:
    path = os.path.join(root, name)
    if os.path.lexists(path):
        return f"kept {name}, which is already there"
    if os.path.realpath(path) != os.path.join(os.path.realpath(root), name):
        raise RanexError(f"{os.path.dirname(name)} is behind a symbolic link", "use a real folder")
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "xb") as file:
            file.write(content)
    except OSError as error:
        raise RanexError(f"cannot write {name}: {error.strerror}") from None
    return f"wrote {name}"


def write(root: str, forge: str, branch: str) -> list[str]:
    """Write a forge's pipeline under `root`, overwriting nothing. Returns lines to print."""
    if forge not in FORGES:
        raise RanexError(f"there is no pipeline for {forge}", f"use one of {', '.join(FORGES)}")
    kind, branch = Kind(forge), branch.removeprefix("refs/heads/")
    if not re.fullmatch(r"[\w./+@=-]+", branch):  # a forge would expand `$` even inside quotes
        message = f"a pipeline cannot name the branch {branch}"
        raise RanexError(message, "use a name of letters, digits and . / + @ = _ -")
    files = _templates(root, kind).items()
    lines = [_create(root, name, _rendered(template, kind, branch)) for name, template in files]
    steps = (_SOURCE, _KEY, *(step.format(branch=branch) for step in _STEPS[kind]))
    return [*lines, f"to finish on {forge}:", *(f"  {n}. {s}" for n, s in enumerate(steps, 1))]
