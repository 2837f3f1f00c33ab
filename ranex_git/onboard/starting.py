"""Setting up keys and a policy, and the commands that then land that policy."""

import os
from collections.abc import Callable, Sequence

from ranex_git.gate import sides
from ranex_git.onboard import editing, enrolling, installing, standing
from ranex_git.onboard.standing import AGENT, JUDGE
from ranex_git.onboard.writing import Principal
from ranex_git.policy import load
from ranex_git.policy.model import FOLDER, PATH, Policy
from ranex_git.records import keys, sshsig
from ranex_git.records.signer import Signer, generate
from ranex_git.store.repository import Repository

HELPER_DOMAIN = "agents.invalid"
_SETTINGS = {AGENT: "ranex.key", JUDGE: "ranex.judgeKey"}
_RANEX = ["git", "ranex"]


def _kept(path: str) -> Signer:
    if not os.path.lexists(path):
        generate(path)
    return Signer(path)


def signers(repo: Repository, given: str | None, agents: bool) -> dict[str, Signer]:
    """The user's key first, by their principals' names. Only the missing ones are made."""
    helpers = {name: _kept(standing.helper_key(name)) for name in _SETTINGS if agents}
    named = keys.find(repo.config, given)
    own = Signer(named) if named else None
    if own is None or any(own.public == helper.public for helper in helpers.values()):
        own = _kept(keys.default_path())
    return {standing.user_name(repo.config): own, **helpers}


def principals(repo: Repository, found: dict[str, Signer]) -> list[Principal]:
    def email(name: str) -> str | None:
        return f"{name}@{HELPER_DOMAIN}" if name in _SETTINGS else standing.email(repo.config)

    return [Principal(n, sshsig.public_line(s.public), email(n)) for n, s in found.items()]


def hand_over(repo: Repository, found: dict[str, Signer]) -> None:
    """From here on, commands sign as the agent and judgments as the judge."""
    for name, setting in _SETTINGS.items():
        installing.configure(repo, setting, found[name].key)


def _push(repo: Repository) -> list[list[str]]:
    remote, current = sides.default_remote(repo), sides.short(repo.symbolic("HEAD") or "")
    if not remote or not current:
        return []
    main = standing.branch(repo)
    if sides.HEADS + current != main and not repo.refs(f"refs/remotes/{remote}/"):
        return [["git", "push", remote, f"HEAD:{main}"]]  # an empty remote takes that one first
    tracked = f"branch.{current}.merge" in repo.config
    return [["git", "push", *(() if tracked else ("-u", remote, current))]]


def _proof(repo: Repository, policy: Policy, amending: bool) -> list[list[str]]:
    rules = [gate.review for gate in policy.gates_for(standing.branch(repo)) if gate.review]
    if not rules and not amending:
        return [[*_RANEX, "run"]]
    submit = [*_RANEX, "submit", *standing.key_option(repo, policy, policy.owners)]
    if not rules:
        return [submit]
    judge = standing.key_option(repo, policy, rules[0].by - policy.owners)
    return [submit, [*_RANEX, "approve", *judge] if judge else [*_RANEX, "verdict"]]


def first_steps(repo: Repository, policy: Policy, also: Sequence[str]) -> list[list[str]]:
    """How the policy, and the files in `also`, land for the first time."""
    paths = [os.path.relpath(os.path.join(repo.top, path)) for path in (FOLDER, *also)]
    ignored = not repo.git.attempt("check-ignore", "-q", str(standing.working_file(repo))).code
    everything = [] if repo.objects.resolve("HEAD") else [["git", "add", "-A"]]
    add = [["git", "add", *["-f"] * ignored, *paths]] if ignored or not everything else []
    commit = ["git", "commit", "-m", "Add the gate"]
    return [*everything, *add, commit, *_proof(repo, policy, False), *_push(repo)]


def amend(
    repo: Repository, change: Callable[[bytes, str], bytes], message: str
) -> tuple[Policy, Policy, list[list[str]]]:
    """Edit the working policy. Returns it before and after, and the commands that land the edit."""
    path, branch = standing.working_file(repo), standing.branch(repo)
    before = standing.read_policy(str(path))
    after = change(before, branch)
    old, new = (load.read(content, PATH, branch) for content in (before, after))
    if after == before:
        return old, new, []
    editing.save(path, after)
    commit = ["git", "commit", "-m", message, os.path.relpath(path)]
    return old, new, [commit, *_proof(repo, old, True), *_push(repo)]


def create(repo: Repository, text: str) -> None:
    """Write a first policy. One that is there by now is never overwritten."""
    path = standing.working_file(repo)
    path.parent.mkdir(exist_ok=True)
    with path.open("xb") as file:
        file.write(text.encode())


def enrolments(people: Sequence[Principal], policy: Policy) -> list[list[str]]:
    """What an owner runs for those whose key the policy lacks."""
    enrolled = set(map(sshsig.public_line, policy.keys))
    return [enrolling.request(person, policy) for person in people if person.key not in enrolled]


def agent_briefing(branch: str) -> list[str]:
    return [
        f"Work on a branch in a worktree of your own, never on {branch}.",
        f"Commit with `git commit --author 'Agent <{AGENT}@{HELPER_DOMAIN}>'`.",
        "Then run `git ranex submit --json`. On FAIL, read `causes`, repair, commit and repeat.",
        "On NOT_PROVEN, run the `run` and `submit` commands in `next`. Never approve or excuse.",
        "If you were given an intent, name it: `git ranex submit --intent FILE --json`.",
        "When only the review is left: `git ranex merge BRANCH --json`, which asks the judge.",
        "Never pass --key or --no-verify, or edit .ranex/: stop and ask instead.",
    ]
