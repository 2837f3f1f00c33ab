"""Putting a verdict on a commit, and taking a success back."""

from collections.abc import Iterable
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.forge import contexts
from ranex_git.forge.client import Client, root
from ranex_git.forge.model import Kind, Pull, State, Status, dig
from ranex_git.gate.sides import short
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.evaluate import Outcome
from ranex_git.render.oneline import cause_data, cause_words
from ranex_git.text import printable, shortened

MAX_DESCRIPTION = 140
MAX_LINK = 255


class Sent(NamedTuple):
    url: str
    body: dict[str, str | int]


def _state(outcome: Outcome, pull: Pull) -> State:
    match outcome:
        case Outcome.PASS:
            return State.SUCCESS
        case Outcome.FAIL:
            return State.FAILURE
        case Outcome.NOT_PROVEN:  # pending would hold up all that is behind it in a queue
            return State.FAILURE if pull.queued else State.PENDING


def of_verdict(verdict: Verdict, names: Iterable[str], pull: Pull) -> list[Status]:
    question = verdict.question
    causes = cause_words(cause_data(verdict.decision.causes))
    subject = f"tree {question.tree[:7]} on {short(question.target)}"
    description = f"{verdict.outcome.value}: {causes or 'all is proven'} ({subject})"
    return [Status(name, _state(verdict.outcome, pull), description) for name in names]


def could_mislead(kind: Kind, verdict: Verdict, pull: Pull) -> bool:
    """GitLab ignores names: a success outside a pipeline counts for any merge of that commit."""
    elsewhere = verdict.question.target != verdict.question.branch
    return kind is Kind.GITLAB and verdict.passed and elsewhere and not pull.pipeline


def _fitted(description: str) -> str:
    text = printable(description).encode("ascii", "backslashreplace").decode()
    return shortened(text, MAX_DESCRIPTION)


def _body(kind: Kind, pull: Pull, status: Status) -> dict[str, str | int]:
    body: dict[str, str | int] = {"description": _fitted(status.description)}
    if 0 < len(pull.link) <= MAX_LINK:
        body["target_url"] = pull.link
    if kind is not Kind.GITLAB:
        return {**body, "context": status.context, "state": status.state.value}
    # Only final states: GitLab refuses pending after pending, and the pipeline would never end.
    state = "success" if status.state is State.SUCCESS else "failed"
    # Never both: a ref that is not the pipeline's would start a new one that holds only this.
    if pull.pipeline:
        body["pipeline_id"] = pull.pipeline
    elif pull.branch:
        body["ref"] = pull.branch
    return {**body, "name": status.context, "state": state}


class Poster:
    """Posts on one commit. With `dry` it only lists what it would send."""

    def __init__(self, client: Client, pull: Pull, dry: bool) -> None:
        self._client, self._pull, self._dry = client, pull, dry
        self.sent: list[Sent] = []

    def post(self, status: Status) -> None:
        forge, path = self._client.forge, f"/statuses/{self._pull.carrier}"
        body = _body(forge.kind, self._pull, status)
        if not self._dry:
            self._client.call("POST", path, body)
        self.sent.append(Sent(root(forge) + path, body))

    def _successes(self) -> list[str]:
        commit, kind = self._pull.carrier, self._client.forge.kind
        if kind is Kind.GITLAB:
            rows, name = self._client.pages(f"/repository/commits/{commit}/statuses"), "name"
        else:
            rows, name = self._client.pages(f"/commits/{commit}/status", "statuses"), "context"
        state = "state" if kind is Kind.GITHUB else "status"
        passed = (dig(row, name, "") for row in rows if dig(row, state, "") == State.SUCCESS)
        return [context for context in passed if context.startswith(contexts.PREFIX)]

    def withdraw(self, known: Iterable[str], reason: str) -> list[RanexError]:
        """Post an error under the known names, and over each success of ours that is left.

        The forge is asked for those because a policy that cannot be read names no gates.
        """
        problems = []
        names = dict.fromkeys(known)
        try:
            names |= dict.fromkeys(() if self._dry else self._successes())
        except RanexError as error:
            problems.append(error)
        for name in names:
            try:
                self.post(Status(name, State.ERROR, f"no verdict: {reason}"))
            except RanexError as error:
                problems.append(error)
        return problems
