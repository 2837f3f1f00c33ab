"""`status`, once its arguments are parsed."""

import os
import tempfile
from typing import NamedTuple

from ranex_git import canonical
from ranex_git.cli import daily, output, progress
from ranex_git.errors import RanexError
from ranex_git.forge import location, publishing, pulls, results, statuses, targets
from ranex_git.forge.client import Client, connect
from ranex_git.forge.model import Pull
from ranex_git.forge.statuses import Poster, Sent
from ranex_git.forge.targets import Proposal
from ranex_git.gate.account import account
from ranex_git.gate.context import Context
from ranex_git.gate.pending import Options
from ranex_git.gate.question import Ungated
from ranex_git.gate.selecting import full_ref
from ranex_git.gate.verdict import Verdict
from ranex_git.records import signer
from ranex_git.store.repository import Repository
from ranex_git.text import printable


class Arguments(NamedTuple):
    rev: str | None
    forge: str | None
    api_url: str | None
    repo: str | None
    pull: int | None
    target: str | None
    base: str | None
    dry_run: bool
    allow_ungated: bool
    summary: str | None
    run_to: str | None
    sign_from: str | None
    sign_job: str | None
    key: str | None
    as_json: bool


def _pull(ctx: Context, client: Client, given: Arguments, in_ci: bool) -> Pull:
    if given.pull:
        pull: Pull | None = pulls.numbered(client, given.pull)
    else:
        pull = pulls.of_job(client, os.environ) if in_ci else None
    if pull is None or given.rev:
        rev = given.rev or "HEAD"
        unfetched = pulls.COMMIT.fullmatch(rev) and not ctx.objects.resolve(rev)
        head = rev if unfetched else ctx.repo.commit(rev).id
        pull = pull if pull and pull.head == head else Pull(head, pull.target if pull else None)
    return pull._replace(
        target=full_ref(ctx, given.target) if given.target else pull.target,
        link=pulls.job_page(client.forge.kind, os.environ) if in_ci else "",
    )


def _rehearse(proposal: Proposal, path: str) -> int:
    location.forget_tokens()
    with tempfile.TemporaryDirectory(prefix="ranex-key-") as folder:
        key = os.path.join(folder, "key")
        signer.generate(key)
        ctx = results.Rehearsal(signer.Signer(key).public)
        verdicts = [daily.proven(ctx, one, Options(), key) for one in targets.to_prove(proposal)]
    with open(path, "wb") as file:
        file.write(results.export(verdicts))
    output.note(f"the unsigned results are in {path}")
    return 0


def _results(client: Client, given: Arguments) -> results.Results:
    if given.sign_job:
        return results.from_job(client, os.environ.get("CI_PIPELINE_ID", ""), given.sign_job)
    return results.from_file(str(given.sign_from))


def _sent_lines(sent: list[Sent], dry: bool) -> list[str]:
    if dry:
        return [printable(f"POST {url} {canonical.dumps(body).decode()}") for url, body in sent]
    names = ((body.get("context") or body["name"], body["state"], url) for url, body in sent)
    return [printable(f"posted {name}: {state} on {url[-40:-33]}") for name, state, url in names]


def _report(verdict: Verdict, sent: list[Sent], given: Arguments) -> int:
    if given.summary:
        from ranex_git.render import markdown

        try:
            with open(given.summary, "a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(markdown.page(account(verdict), {}) + "\n")
        except OSError as error:
            output.warn(RanexError(f"cannot write {given.summary}: {error.strerror}"))
    if given.as_json:
        requests = [{"method": "POST", **one._asdict()} for one in sent]
        told = output.as_data(verdict)
        output.emit({"verdict": told, "requests": requests, "posted": not given.dry_run})
    else:
        output.report(verdict)
        output.say(_sent_lines(sent, given.dry_run))
    return output.EXIT[verdict.outcome]


def _withdraw(poster: Poster, names: list[str], caught: BaseException, dry: bool) -> None:
    # Past its first line an error quotes git, which may name this machine's paths.
    ours = isinstance(caught, RanexError)
    reason = str(caught).partition("\n")[0].rstrip(":") if ours else "see the job's log"
    problems = poster.withdraw(names, reason)
    for line in _sent_lines(poster.sent, dry):
        output.note(line)
    if problems:
        output.warn(RanexError(f"an earlier success may still stand: {problems[-1].message}"))


def _judge_and_post(repo: Repository, client: Client, pull: Pull, given: Arguments) -> int:
    poster = Poster(client, pull, given.dry_run)
    names: list[str] = []
    try:
        remote = location.remote_of(repo, client.forge)
        target = targets.fetched(repo, remote, pull.target)
        names = target.contexts
        proposal = targets.propose(target, remote, pull, given.base)
        publishing.gather(proposal, client.forge, remote, pull, output.warn)
        if given.run_to:
            return _rehearse(proposal, given.run_to)
        if given.sign_from or given.sign_job:
            publishing.endorse(proposal, lambda: _results(client, given), given.key, output.warn)
        if given.dry_run:
            verdict = targets.judge(proposal)[-1]
        else:
            verdict = publishing.settle(proposal, remote, output.warn)
        if statuses.could_mislead(client.forge.kind, verdict, pull):
            message = "nothing was posted: GitLab would count this success for other targets too"
            output.warn(RanexError(message, "post it from the merge request's own pipeline"))
            names = []
        for one in statuses.of_verdict(verdict, names, pull):
            poster.post(one)
    except Ungated:  # any success on this commit is about another target
        raise
    except (Exception, KeyboardInterrupt) as caught:
        if not given.run_to:
            _withdraw(poster, names, caught, given.dry_run)
        raise
    return _report(verdict, poster.sent, given)


def status(given: Arguments) -> int:
    if sum(map(bool, (given.dry_run, given.run_to, given.sign_from, given.sign_job))) > 1:
        raise RanexError("--dry-run, --run-to, --sign-from and --sign-job exclude each other")
    progress.stop_on_signals()
    ctx, ci = Context(), location.from_ci(os.environ)
    named = location.Named(given.forge or "", given.api_url or "", given.repo or "")
    forge = location.locate(ctx.repo, named, ci)
    if not (given.dry_run or given.run_to or location.token(forge)):
        raise location.no_token(forge)
    client = connect(forge, ctx.repo.config)
    pull = _pull(ctx, client, given, ci.kind == forge.kind)
    try:
        return _judge_and_post(ctx.repo, client, pull, given)
    except Ungated as error:
        if not given.allow_ungated:
            raise
        output.note(f"{error.message}, so nothing was posted")
        if given.as_json:
            output.emit({"verdict": None, "requests": [], "posted": False})
        return 0
