"""Which forge and repository this is, and which token may go there."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from ranex_git.errors import RanexError
from ranex_git.forge.model import Forge, Kind
from ranex_git.gate import sides
from ranex_git.store.repository import Repository

TOKEN = "RANEX_TOKEN"
USUAL = {
    Kind.GITHUB: ("GITHUB_TOKEN", "GH_TOKEN"),
    Kind.GITLAB: ("GITLAB_TOKEN",),
    Kind.GITEA: ("GITEA_TOKEN", "FORGEJO_TOKEN"),
}
# Nothing is guessed from any other name: anyone can call a host gitlab.something.
_HOSTED = {
    "github.com": (Kind.GITHUB, "https://api.github.com"),
    "ssh.github.com": (Kind.GITHUB, "https://api.github.com"),
    "gitlab.com": (Kind.GITLAB, "https://gitlab.com/api/v4"),
    "altssh.gitlab.com": (Kind.GITLAB, "https://gitlab.com/api/v4"),
    "gitea.com": (Kind.GITEA, "https://gitea.com/api/v1"),
    "codeberg.org": (Kind.GITEA, "https://codeberg.org/api/v1"),
}
_API_PATH = {Kind.GITHUB: "/api/v3", Kind.GITLAB: "/api/v4", Kind.GITEA: "/api/v1"}
_URL = re.compile(
    r"(https?|ssh|git|git\+ssh)://(?:[^/]*@)?([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?/(.+)", re.ASCII
)
_SCP = re.compile(r"(?:[^/:]*@)?([\w.-]+):(?!//|:)(.+)", re.ASCII)
_REPO = re.compile(r"(?!.*(?:^|/)\.\.?(?:/|$))[\w.-]{1,255}(?:/[\w.-]{1,255}){1,21}", re.ASCII)
_API = re.compile(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[\w./~%-]*)?", re.ASCII)
_LOOPBACK = re.compile(r"localhost|::1|127(\.\d{1,3}){3}")


class Named(NamedTuple):
    """What one source says. An empty field is one that it does not know."""

    kind: str = ""
    api: str = ""
    repo: str = ""


class Address(NamedTuple):
    host: str
    site: str  # where its web pages would be
    path: str

    def holds(self, repo: str) -> bool:
        return f"/{self.path}".lower().endswith(f"/{repo}".lower())


class NoForge(RanexError):
    """Nothing says that this repository is on a forge."""


def address(url: str) -> Address | None:
    """None for a remote that is a folder."""
    if match := _URL.fullmatch(url):
        scheme, host, port, path = match.groups("")
        site = f"{scheme}://{host}{port}" if scheme.startswith("http") else f"https://{host}"
    elif match := _SCP.fullmatch(url):
        host, path = match.groups()
        site = f"https://{host}"
    else:
        return None
    return Address(host.lower(), site, path.strip("/").removesuffix(".git"))


def is_repo(name: str) -> bool:
    return bool(_REPO.fullmatch(name))


def on_loopback(api: str) -> bool:
    return bool(_LOOPBACK.fullmatch(urlsplit(api).hostname or ""))


def from_ci(env: Mapping[str, str]) -> Named:
    repo = env.get("GITHUB_REPOSITORY", "")
    if env.get("GITEA_ACTIONS") or env.get("FORGEJO_ACTIONS"):  # they set GitHub's variables too
        return Named(Kind.GITEA, env.get("GITHUB_SERVER_URL", ""), repo)
    if env.get("GITHUB_ACTIONS"):
        return Named(Kind.GITHUB, env.get("GITHUB_API_URL", ""), repo)
    if env.get("GITLAB_CI"):
        project = env.get("CI_MERGE_REQUEST_PROJECT_PATH") or env.get("CI_PROJECT_PATH", "")
        return Named(Kind.GITLAB, env.get("CI_API_V4_URL", ""), project)
    return Named()


def _kind(name: str) -> Kind:
    try:
        return Kind(name)
    except ValueError:
        raise RanexError(f"{name} is not a forge", f"use one of {', '.join(Kind)}") from None


def _checked(kind: Kind, api: str, plain_http: bool) -> str:
    if not _API.fullmatch(api):  # it is not shown: it may hold a password
        message = "the API's address must be an https URL, with no user, password or query"
        raise RanexError(message, f"for example: --api-url https://HOST{_API_PATH[kind]}")
    if api.startswith("http:") and not plain_http and not on_loopback(api):
        fix = "use https; or, on a network that you trust: git config ranex.plainHttp true"
        raise RanexError(f"{api} would carry the token unencrypted", fix)
    api = api.rstrip("/")
    return api if kind is Kind.GITHUB else api.removesuffix(_API_PATH[kind]) + _API_PATH[kind]


def _split(kind: Kind, remote: Address, api: str) -> tuple[str, str]:
    """The folder that the forge is served from, and the repository."""
    if kind is Kind.GITLAB:  # groups nest, so only the API's address can tell
        folder = urlsplit(api).path.removesuffix(_API_PATH[kind])
        return folder, ("/" + remote.path).removeprefix(folder + "/").lstrip("/")
    parts = remote.path.split("/")
    return "".join("/" + part for part in parts[:-2]), "/".join(parts[-2:])


def resolve(given: Named, ci: Named, url: str, plain_http: bool = False) -> Forge:
    """What was given outranks the CI environment, which outranks the remote's URL."""
    remote = address(url)
    hosted_kind, hosted_api = _HOSTED.get(remote.host if remote else "", ("", ""))
    if not (name := given.kind or ci.kind or hosted_kind):
        fix = f"use --forge, or: git config ranex.forge {'|'.join(Kind)}"
        raise NoForge("it is not known which forge holds this repository", fix)
    kind = _kind(name)
    job = ci if ci.kind == kind else Named()
    api = given.api or job.api
    if not api and hosted_kind not in ("", kind):
        raise RanexError(f"the remote is on {hosted_kind}, not on {kind}", "correct --forge")
    # A variable such as GITHUB_TOKEN goes to an API that was named or is known, never to one that
    # was worked out from the remote. Gitea's runners put their own token in GITHUB_TOKEN.
    theirs = bool(api or hosted_api) and (ci.kind, kind) != (Kind.GITEA, Kind.GITHUB)
    api = api or hosted_api
    if not api and remote:
        api = remote.site + _split(kind, remote, "")[0] + _API_PATH[kind]
    if not api:
        raise RanexError(f"it is not known where {kind}'s API is", "say so with --api-url")
    api = _checked(kind, api, plain_http)
    repo = given.repo or job.repo or (_split(kind, remote, api)[1] if remote else "")
    if not is_repo(repo):
        raise RanexError("it is not known which repository this is", "use --repo OWNER/NAME")
    return Forge(kind, api, repo, (TOKEN, *(USUAL[kind] if theirs else ())))


def url_of(repo: Repository, remote: str) -> str:
    return repo.git.text("remote", "get-url", "--", remote)


def usual_remote(repo: Repository) -> str | None:
    """None also when it is unclear, as the repository's name may yet settle it."""
    with suppress(RanexError):
        return sides.default_remote(repo)
    return None


def locate(repo: Repository, given: Named, ci: Named) -> Forge:
    settings = (repo.config.get(f"ranex.{name}", "") for name in ("forge", "apiurl", "repo"))
    given = Named(*(option or setting for option, setting in zip(given, settings, strict=True)))
    remote = usual_remote(repo)
    url = url_of(repo, remote) if remote else ""
    return resolve(given, ci, url, bool(repo.flag("ranex.plainhttp")))


def remote_of(repo: Repository, forge: Forge) -> str:
    """The remote that is this repository. A fork's branches must never stand in for its own."""
    usual = usual_remote(repo)
    found = {name: address(url_of(repo, name)) for name in filter(None, (usual, *repo.remotes))}
    for name, remote in found.items():
        if remote and remote.holds(forge.repo):
            return name
    if usual and not found[usual]:
        return usual
    raise RanexError(f"no remote is {forge.repo}", "add it with `git remote add`")


def token(forge: Forge) -> str | None:
    for name in forge.variables:
        if value := os.environ.get(name, "").strip():
            if not re.fullmatch("[!-~]{1,8192}", value):
                raise RanexError(f"{name} is not a token: it has spaces or odd characters in it")
            return value
    return None


def no_token(forge: Forge) -> RanexError:
    return RanexError(f"there is no token for {forge.api}", f"set {' or '.join(forge.variables)}")


def forget_tokens() -> None:
    """After this, no child gets one, whatever a claim's `env` asks for."""
    for name in (TOKEN, "CI_JOB_TOKEN", *(name for names in USUAL.values() for name in names)):
        os.environ.pop(name, None)
