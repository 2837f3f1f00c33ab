"""`init`."""

import os
import shlex
import sys

import click

from ranex_git.cli import output, progress
from ranex_git.cli.commands import options, setup
from ranex_git.errors import RanexError
from ranex_git.gate import sides
from ranex_git.gate.context import Context
from ranex_git.onboard import (
    installing,
    pipelines,
    projects,
    proposing,
    standing,
    starting,
    writing,
)
from ranex_git.onboard.projects import Proposal
from ranex_git.onboard.proposing import Ended, Trial
from ranex_git.policy import load
from ranex_git.policy.model import PATH, Policy
from ranex_git.records.signer import Signer
from ranex_git.text import plural, printable, some

_PIPELINE_PATHS = (".github", ".gitea", ".forgejo", ".gitlab")


def _in_terminal() -> bool:
    return os.isatty(0) and sys.stderr.isatty()


def _agrees(question: str, yes: bool) -> bool:
    return yes or (_in_terminal() and click.confirm(printable(question), default=True, err=True))


def _claims(root: str, command: str | None) -> list[Proposal]:
    if command is not None:
        return [proposing.from_command(command)]
    if found := projects.recognise(root):
        return found
    message = "no tests or other checks were recognised here"
    if not _in_terminal():
        raise RanexError(message, "name one: git ranex init --command 'make test'")
    output.note(message)
    while True:
        try:
            return [proposing.from_command(click.prompt("Command that must pass", err=True))]
        except RanexError as error:
            output.note(error.message)


def _parsed(text: str, branch: str) -> Policy:
    return load.read(text.encode(errors="surrogateescape"), PATH, branch)


def _try(ctx: Context, policy: Policy, signer: Signer) -> list[Trial]:
    commit = proposing.subject(ctx.repo)
    progress.stop_on_signals()
    with progress.Watcher(verbose=False) as watcher:
        return [proposing.attempt(ctx, c, commit, signer, watcher) for c in policy.claims.values()]


def _with_skips(claim: Proposal, trial: Trial, yes: bool) -> Proposal:
    question = f"Allow {claim.name} to skip {some(trial.skips, most=10)}?"
    agreed = trial.skips and _agrees(question, yes)
    return proposing.allowing(claim, trial.skips) if agreed else claim


def _write_policy(
    ctx: Context, claims: list[Proposal], signers: dict[str, Signer], trial: bool | None, yes: bool
) -> tuple[Policy, list[Trial]]:
    people = starting.principals(ctx.repo, signers)
    branch, names = standing.branch(ctx.repo), [claim.name for claim in claims]
    policy, trials = _parsed(writing.policy(people, claims, names, branch), branch), []
    for claim in policy.claims.values() if _in_terminal() else ():
        output.note(f"{claim.name}: {claim.run[-1]}")
    if _agrees("Try this now, in a private checkout?", yes) if trial is None else trial:
        trials = _try(ctx, policy, signers[people[0].name])
        claims = [_with_skips(*pair, yes) for pair in zip(claims, trials, strict=True)]
    for name in proposing.optional(trials):
        if _agrees(f"{name} would block every change. Start without requiring it?", yes):
            names.remove(name)
    text = writing.policy(people, claims, names, branch)
    policy = _parsed(text, branch)
    starting.create(ctx.repo, text)
    return policy, trials


def _trial_lines(trial: Trial, policy: Policy) -> list[str]:
    lines = [f"trial   {trial.claim}: {trial.summary}"]
    if trial.ended is not Ended.PASSED:
        required = any(trial.claim in gate.require for gate in policy.gates)
        blocks = f"nothing lands until it passes: repair the project, or the claim in {PATH}"
        lines.append("        " + (blocks if required else "it is defined, but not required"))
    if trial.skips and policy.claims[trial.claim].allow_skips:
        lines.append(f"        allow_skips has {plural(len(trial.skips), 'pattern')}: read them")
    elif trial.skips:
        pasted = writing.dump({"allow_skips": dict.fromkeys(trial.skips, "why")}, False)
        lines.append("        skipped tests block; to allow them, add this to the claim:")
        lines += [f"    {line}" for line in pasted.splitlines()]
    return lines


def _commands(heading: str, commands: list[list[str]]) -> list[str]:
    return ["", heading, *(f"  {shlex.join(argv)}" for argv in commands)] if commands else []


def _agent_lines(briefing: list[str]) -> list[str]:
    return [
        "",
        "Name the program that judges, such as an agent's CLI:  git config ranex.judge 'CMD'",
        "Give your agents these lines, in AGENTS.md for instance:",
        *(f"  {line}" for line in briefing),
    ]


def _untracked_pipelines(ctx: Context) -> list[str]:
    listing = ("-C", ctx.repo.top, "ls-files", "-z", "--others", "--", *_PIPELINE_PATHS)
    return ctx.repo.git.text(*listing).split("\0")[:-1]


@click.command()
@click.option("--command", metavar="CMD", help="Require this, instead of what is recognised.")
@click.option("--trial/--no-trial", default=None, help="Try the claims first. Default: ask.")
@click.option("--yes", "-y", is_flag=True, help="Accept the trial, and what it proposes.")
@click.option("--agents", is_flag=True, help="Separate owner, agent and judge keys, with review.")
@click.option("--ci", type=click.Choice(pipelines.FORGES), help="Also write this forge's pipeline.")
@options.key
@options.as_json
def init(
    command: str | None,
    trial: bool | None,
    yes: bool,
    agents: bool,
    ci: str | None,
    key: str | None,
    as_json: bool,
) -> int:
    """Set up a key, a policy and the hooks.

    It recognises Python, Node, Cargo, Go and Make projects. It never overwrites a key or a policy,
    so it is safe to repeat, and to run in a new clone. Exits 1 if the hooks need lines from you.

    \b
    Example:
      git ranex init
      git ranex init --command 'make test' --yes
    """
    ctx = Context()
    repo = ctx.repo
    standing.working_file(repo)
    repo.config["ranex.branch"] = installing.choose_branch(repo)
    existing = standing.policy(ctx) or standing.fetched_policy(ctx)
    claims = [] if existing else _claims(repo.top, command)
    signers = starting.signers(repo, key, agents)
    policy, trials = (existing, []) if existing else _write_policy(ctx, claims, signers, trial, yes)
    people = starting.principals(repo, signers)
    enrol = starting.enrolments(people, policy)
    reviewed = any(gate.review for gate in policy.gates)
    briefing = []
    if agents and reviewed and not starting.enrolments(people[1:], policy):
        starting.hand_over(repo, signers)
        briefing = starting.agent_briefing(repo.config["ranex.branch"])
    elif key:
        installing.configure(repo, "ranex.key", signers[people[0].name].key)
    done = installing.install(ctx)
    setup.warn(done)
    before = _untracked_pipelines(ctx)
    pipeline = pipelines.write(repo.top, ci, sides.short(done.branch)) if ci else []
    written = [path for path in _untracked_pipelines(ctx) if path not in before]
    head = ctx.objects.resolve("HEAD")
    uncommitted = standing.working_file(repo).exists() and not (head and ctx.policy_blob(head))
    steps = starting.first_steps(repo, policy, written) if uncommitted else []
    steps = steps or [["git", "ranex", "run"]] * (not enrol)

    names = {s.key: policy.keys.get(s.public) for s in signers.values()}
    lines = [f"key     {path} ({name or 'not enrolled'})" for path, name in names.items()]
    required = some([name for gate in policy.gates for name in gate.require], most=10)
    lines.append(f"policy  {PATH} " + ("is kept as it is" if existing else f"requires {required}"))
    lines += [f"        {claim.name}: {claim.reason}" for claim in claims]
    if existing and (command is not None or trial):
        lines.append("        --command and --trial apply only to a new policy")
    lines += [line for one in trials for line in _trial_lines(one, policy)]
    lines += [*setup.installed_lines(done), *pipeline]
    if not repo.remotes:
        lines.append("With no remote only merges are gated: land work with `git ranex merge`.")
    lines += _commands("Records count once their key is enrolled. An owner runs:", enrol)
    if agents and not briefing:
        lines += ["Add `review: {by: [owners, judge]}` to the gate."] * (not reviewed)
        lines.append("Once that has landed, run `git ranex init --agents` again.")
    lines += _agent_lines(briefing) if briefing else []
    first = "Next, land the gate as its owner; this once, you sign for the judge too:"
    lines += _commands(first if briefing and uncommitted else "Next:", steps)
    data = {
        **setup.installed_data(done),
        "keys": [{"path": path, "principal": name} for path, name in names.items()],
        "policy": {"path": PATH, "written": not existing, "claims": list(policy.claims)},
        "trial": [one._asdict() for one in trials],
        "pipeline": pipeline,
        "enrol": enrol,
        "agent": briefing,
        "next": steps,
    }
    setup.tell(as_json, data, lines)
    return 1 if done.additions else 0
