"""Carrying results from a job that runs the checks and has no key, to the job that signs.

The file comes from where the candidate's code ran. All that it can get signed is one result for
each claim that this change still lacks, on this change's tree or its base's.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ranex_git import canonical, files
from ranex_git.errors import RanexError
from ranex_git.forge.client import Client
from ranex_git.forge.model import dig, items
from ranex_git.gate import filing, listings
from ranex_git.gate.context import Context
from ranex_git.gate.filing import Signs
from ranex_git.gate.listings import attached
from ranex_git.gate.pending import Wanted, wanted
from ranex_git.gate.question import Question
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.records import Run, Signed, Unlisted
from ranex_git.policy.model import Policy
from ranex_git.records import statement
from ranex_git.records.admission import admit
from ranex_git.records.statement import Statement
from ranex_git.store.objects import object_id
from ranex_git.text import decode

MAX_BYTES = 256 << 20
MAX_RESULTS = 10_000
ARTIFACT = "ranex-results.json"
JOB = "(this job)"  # no principal can have this name


class Rehearsal(Context):
    """Counts the runs of a throwaway key, so that the runner can tell what is left to do."""

    def __init__(self, public: bytes) -> None:
        super().__init__()
        self._public = public

    def policy(self, blob: str, branch: str | None) -> Policy:
        real = super().policy(blob, branch)
        claims = {n: c._replace(by=c.by and c.by | {JOB}) for n, c in real.claims.items()}
        return real._replace(keys={**real.keys, self._public: JOB}, claims=claims)


class Results(NamedTuple):
    statements: list[Statement]
    attachments: dict[str, bytes]


def export(verdicts: Iterable[Verdict]) -> bytes:
    """What a rehearsal found, unsigned."""
    said, attachments = {}, set()
    for verdict in verdicts:
        for key in list(verdict.reader.pins):
            for record in (r for r in verdict.reader.at(key).records if r.signer == JOB):
                made = Statement((key,), record.worktree, record.time, record.body)
                said[record.id] = canonical.loads(statement.encode(made))
                blobs = attached(record.body)
                attachments |= {decode(listings.attachment(verdict.ctx.objects, b)) for b in blobs}
    return canonical.dumps({"statements": [*said.values()], "attachments": sorted(attachments)})


def _parsed(data: object, path: str) -> Results:
    match data:
        case {"statements": list(said)} if len(said) <= MAX_RESULTS:
            texts = (text for text in items(data, "attachments") if isinstance(text, str))
            blobs = (text.encode("utf-8", "replace") for text in texts)
            statements = [one for one in map(statement.decode, said) if one]
            return Results(statements, {object_id("blob", blob): blob for blob in blobs})
    raise RanexError(f"{path} is not a file of results", "make one with --run-to")


def from_file(path: str) -> Results:
    return _parsed(canonical.loads(files.read(path, MAX_BYTES)), path)


def from_job(client: Client, pipeline: str, name: str) -> Results:
    """GitLab's own way to hand over artifacts would also let that job set this one's variables."""
    jobs = client.pages(f"/pipelines/{pipeline}/jobs") if pipeline.isdecimal() else ()
    found = [dig(job, "id", 0) for job in jobs if dig(job, "name", "") == name]
    if not found:
        raise RanexError(f"this is not a GitLab pipeline with a job {name}")
    path = f"/jobs/{max(found)}/artifacts/{ARTIFACT}"
    return _parsed(client.call("GET", path, limit=MAX_BYTES), ARTIFACT)


def _lacking(verdict: Verdict, want: Wanted, results: Results) -> Iterator[Statement]:
    kinds = (Run,) if want is Wanted.RUN else (Run, Unlisted)
    for name, claim in verdict.terms.claims.items():
        if wanted(verdict, name) is not want:
            continue
        gathered = verdict.gathered
        key = gathered.keys[name] if want is Wanted.RUN else gathered.baselines[name].key
        for said in results.statements:
            body = said.body
            about = isinstance(body, kinds) and body[:2] == (name, claim.digest)
            if about and said.keys == (key,) and set(attached(body)) <= set(results.attachments):
                yield said
                break


def sign(ctx: Context, question: Question, results: Results, signer: Signs) -> list[str]:
    """Returns the claims whose result the policy would not take from this key."""
    refused = []
    for want in Wanted.RUN, Wanted.BASELINE:
        verdict, new = Verdict(ctx, question), []
        for said in _lacking(verdict, want, results):
            made = filing.sign(ctx, signer, said.keys, said.body)
            blobs = [results.attachments[blob] for blob in attached(said.body)]
            if isinstance(admit(made.line, said.keys[0], verdict.terms.door), Signed):
                new.append(made._replace(tree=question.tree, attachments=blobs))
            else:
                refused.append(str(said.body[0]))
        filing.save(ctx, new)
    return refused
