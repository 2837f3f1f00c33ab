"""A forge, a pull request on it, and a status."""

from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Kind(StrEnum):
    GITHUB = "github"
    GITLAB = "gitlab"
    GITEA = "gitea"


class Forge(NamedTuple):
    kind: Kind
    api: str
    repo: str  # OWNER/NAME
    variables: tuple[str, ...]  # those whose token may go to this API, best first


class Pull(NamedTuple):
    head: str
    target: str | None = None  # a full ref; None for the policy branch
    source: str = ""  # the repository that the head comes from
    queued: bool = False  # the head is a merge queue's commit
    link: str = ""
    # GitLab files a status under a pipeline: this one, or else the newest of this branch.
    pipeline: int | None = None
    branch: str = ""
    trial: str = ""  # that pipeline's commit, if it is a trial merge of the head

    @property
    def carrier(self) -> str:
        """The commit that gets the status."""
        return self.trial or self.head


class State(StrEnum):
    SUCCESS = "success"
    PENDING = "pending"
    FAILURE = "failure"
    ERROR = "error"


class Status(NamedTuple):
    context: str
    state: State
    description: str


def dig(data: Any, path: str, default: T) -> T:
    """The value at a dotted path in a forge's JSON, if it has the type of `default`."""
    for name in filter(None, path.split(".")):
        data = data.get(name) if isinstance(data, dict) else None
    return data if isinstance(data, type(default)) else default


def items(data: Any, path: str = "") -> list[Any]:
    return dig(data, path, list[Any]())
