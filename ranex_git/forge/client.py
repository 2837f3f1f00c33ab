"""Calls to one repository's API, with the forges' retry rules."""

import time
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx

from ranex_git import __version__, canonical
from ranex_git.errors import RanexError
from ranex_git.forge import location
from ranex_git.forge.model import Forge, Kind, items
from ranex_git.text import decode

PATIENCE = 150  # seconds for one call, with its retries
ATTEMPTS = 4
ATTEMPT_SECONDS = 20
MAX_BYTES = 8 << 20
MAX_PAGES = 20
_FIXES = {
    401: "the token is wrong or has expired",
    403: "give the token the access that docs/forges.md lists",
    404: "check --repo and --api-url, that the commit is pushed, and that the token can see it",
}


class Refused(RanexError):
    """The forge answered, and said no."""

    def __init__(self, message: str, fix: str, code: int) -> None:
        super().__init__(message, fix)
        self.code = code


class _Answer(NamedTuple):
    code: int  # 0: there was none
    headers: Mapping[str, str]
    body: bytes


def root(forge: Forge) -> str:
    if forge.kind is Kind.GITLAB:
        return f"{forge.api}/projects/{quote(forge.repo, safe='')}"
    return f"{forge.api}/repos/{forge.repo}"


def _patience(config: Mapping[str, str], default: int) -> int:
    seconds = config.get("ranex.forgetimeout", str(default))
    if not seconds.isdecimal() or len(seconds) > 5 or not int(seconds):
        raise RanexError(f"ranex.forgeTimeout is {seconds}, which is not a number of seconds")
    return int(seconds)


def _headers(kind: Kind, token: str | None) -> dict[str, str]:
    name, value = {
        Kind.GITHUB: ("Authorization", f"Bearer {token}"),
        Kind.GITLAB: ("PRIVATE-TOKEN", f"{token}"),
        Kind.GITEA: ("Authorization", f"token {token}"),
    }[kind]
    accept = "application/vnd.github+json" if kind is Kind.GITHUB else "application/json"
    plain = {"Accept": accept, "User-Agent": f"git-ranex/{__version__}"}
    return {**plain, name: value} if token else plain


def _pause(answer: _Answer, attempt: int) -> float | None:
    """How long to wait before asking again. None if asking again cannot help."""
    code, headers = answer.code, answer.headers
    passing = code in (0, 409) or code >= 500
    if not passing and code not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdecimal():
        return float(after)
    if passing:
        return 0.25 * 2.0**attempt
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(0.0, float(reset) - time.time()) + 1
    limited = code == 429 or b"rate limit" in answer.body.lower()
    return 60 * 2.0**attempt if limited else None


class Client:
    def __init__(self, forge: Forge, token: str | None, seconds: int) -> None:
        self.forge, self._token, self._seconds = forge, token, seconds
        # A redirect could take the token anywhere, and a proxy could read it over plain http.
        self._http = httpx.Client(
            headers=_headers(forge.kind, token),
            follow_redirects=False,
            trust_env=forge.api.startswith("https:"),
        )

    def _once(self, method: str, url: str, body: object, seconds: float, limit: int) -> _Answer:
        deadline, content = time.monotonic() + seconds, bytearray()
        try:
            with self._http.stream(method, url, json=body, timeout=seconds) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > limit:
                        raise RanexError(f"{url} sent more than {limit >> 20} MB")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("timed out")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            return _Answer(0, {}, (str(error) or type(error).__name__).encode())
        return _Answer(response.status_code, response.headers, bytes(content))

    def _failure(self, request: str, answer: _Answer) -> RanexError:
        said = " ".join(decode(answer.body).split())
        said = (said.replace(self._token, "***") if self._token else said)[:300]
        if not answer.code:
            return RanexError(f"no answer to {request}: {said}", "try again")
        if 300 <= answer.code < 400:
            fix = "redirects are not followed; if it has moved, correct --repo or --api-url"
        elif _pause(answer, 0) is not None:
            fix = "try again later"
        else:
            fix = _FIXES.get(answer.code, "")
        return Refused(f"{request} gave {answer.code}: {said}", fix, answer.code)

    def call(self, method: str, path: str, body: object = None, limit: int = MAX_BYTES) -> Any:
        url, deadline = root(self.forge) + path, time.monotonic() + self._seconds
        for attempt in range(ATTEMPTS):
            left = max(deadline - time.monotonic(), 0.1)
            answer = self._once(method, url, body, min(left, ATTEMPT_SECONDS), limit)
            if 200 <= answer.code < 300:
                if (data := canonical.loads(answer.body)) is None:
                    raise RanexError(f"{url} did not answer in JSON", "check --api-url")
                return data
            pause = _pause(answer, attempt)
            if pause is None or attempt + 1 == ATTEMPTS or time.monotonic() + pause > deadline:
                break
            time.sleep(pause)
        raise self._failure(f"{method} {url}", answer)

    def get(self, path: str) -> Any:
        return self.call("GET", path)

    def pages(self, path: str, field: str = "") -> Iterator[Any]:
        """Every item of a list. Gitea caps a page as it likes, so there only an empty one ends."""
        for page in range(1, MAX_PAGES + 1):
            data = self.get(f"{path}?per_page=100&limit=50&page={page}")
            found = items(data, field)
            yield from found
            if len(found) < (1 if self.forge.kind is Kind.GITEA else 100):
                return
        raise RanexError(f"{root(self.forge)}{path} has more than {MAX_PAGES} pages")


def connect(forge: Forge, config: Mapping[str, str], seconds: int = PATIENCE) -> Client:
    return Client(forge, location.token(forge), _patience(config, seconds))
