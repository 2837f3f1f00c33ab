"""Which pull request a job is about."""

import re
from collections.abc import Mapping
from typing import Any

from ranex_git import canonical, files
from ranex_git.errors import RanexError
from ranex_git.forge.client import Client
from ranex_git.forge.model import Kind, Pull, dig
from ranex_git.gate.sides import HEADS

MAX_EVENT_BYTES = 32 << 20
COMMIT = re.compile("[0-9a-f]{40}")
_QUEUE_BRANCH = re.compile(r"gh-readonly-queue/(.+)/pr-\d+-[0-9a-f]+")


def _pull(head: str, target: str, **rest: Any) -> Pull:
    if not COMMIT.fullmatch(head) or not target:
        raise RanexError("the forge did not name the pull request's head commit and target")
    return Pull(head, HEADS + target, **rest)


def _from_github(data: Any) -> Pull:
    """Gitea describes one in the same way."""
    source = dig(data, "head.repo.full_name", "")
    return _pull(dig(data, "head.sha", ""), dig(data, "base.ref", ""), source=source)


def numbered(client: Client, number: int) -> Pull:
    if client.forge.kind is not Kind.GITLAB:
        return _from_github(client.get(f"/pulls/{number}"))
    data = client.get(f"/merge_requests/{number}")
    branch = dig(data, "source_branch", "")
    return _pull(dig(data, "sha", ""), dig(data, "target_branch", ""), branch=branch)


def _in_actions(client: Client, env: Mapping[str, str]) -> Pull | None:
    path = env.get("GITHUB_EVENT_PATH")
    event = canonical.loads(files.read(path, MAX_EVENT_BYTES)) if path else {}
    match event:
        case {"pull_request": dict(data)}:
            return _from_github(data)
        case {"issue": {"pull_request": dict(), "number": int(number)}}:
            return numbered(client, number)
        case {"merge_group": {"head_sha": str(head), "base_ref": str(ref)}}:
            return _pull(head, ref.removeprefix(HEADS), queued=True)
        case {"workflow_run": {"event": "merge_group", "head_sha": str(head)} as run}:
            queue = _QUEUE_BRANCH.fullmatch(dig(run, "head_branch", ""))
            return _pull(head, queue[1] if queue else "", queued=True)
        case {"pusher": dict(), "after": str(head)} if COMMIT.fullmatch(head):
            return Pull(head)
        case dict():
            return None
    raise RanexError(f"{path} is not a CI event")


def _in_gitlab(env: Mapping[str, str]) -> Pull | None:
    commit, number = env.get("CI_COMMIT_SHA", ""), env.get("CI_PIPELINE_ID", "")
    pipeline = int(number) if number.isdecimal() else None
    target = env.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    if not COMMIT.fullmatch(commit):
        return None
    if not target:
        return Pull(commit, pipeline=pipeline)
    if env.get("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train":
        return _pull(commit, target, queued=True, pipeline=pipeline)
    source = env.get("CI_MERGE_REQUEST_SOURCE_PROJECT_PATH", "")
    # This is set only where the pipeline's own commit is a trial merge. A status on the head would
    # start another pipeline, which could stand in for this one and its other jobs.
    if head := env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"):
        return _pull(head, target, source=source, pipeline=pipeline, trial=commit)
    return _pull(commit, target, source=source, pipeline=pipeline)


def of_job(client: Client, env: Mapping[str, str]) -> Pull | None:
    return _in_gitlab(env) if client.forge.kind is Kind.GITLAB else _in_actions(client, env)


def job_page(kind: Kind, env: Mapping[str, str]) -> str:
    if kind is Kind.GITLAB:
        return env.get("CI_JOB_URL", "")
    run = "GITHUB_RUN_NUMBER" if kind is Kind.GITEA else "GITHUB_RUN_ID"
    server, repo, number = (env.get(n) for n in ("GITHUB_SERVER_URL", "GITHUB_REPOSITORY", run))
    return f"{server}/{repo}/actions/runs/{number}" if server and repo and number else ""
