"""What the policy asks of one change."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ranex_git import globs
from ranex_git.errors import RanexError
from ranex_git.gate import listings
from ranex_git.gate.context import Context, InvalidPolicy
from ranex_git.gate.question import Question
from ranex_git.kernel.inputs import Basis, Protected, Requirements, ReviewTerms, Subject
from ranex_git.policy.model import FOLDER, PATH, Claim, Gate, Policy
from ranex_git.records.admission import Door
from ranex_git.store.changes import Change

# No gate can have this name, so a policy cannot add guardians to the built-in protection.
BUILT_IN = "(built in)"


class Terms(NamedTuple):
    policy: Policy  # names the signers
    claims: Mapping[str, Claim]  # those required
    requirements: Requirements
    subject: Subject
    door: Door
    change: Change


def _touches_folder(ctx: Context, question: Question) -> bool:
    objects = ctx.objects
    if question.tree == question.base_tree:
        return False
    # Git would accept a second `.ranex`, or a file named `.ranex/policy.yaml`. Parsing refuses
    # both, and is slow in a huge folder, so it is done only if the name recurs or goes on.
    root, name = objects.read(question.tree, "tree"), f" {FOLDER}".encode()
    if root.count(name) != root.count(name + b"\0") or root.count(name) > 1:
        objects.tree(question.tree)
    return objects.find(question.tree, FOLDER) != objects.find(question.base_tree, FOLDER)


def _candidate_policy(ctx: Context, question: Question) -> tuple[str | None, str, Policy | None]:
    """If the change touches the policy: its state, what is wrong with it, and the policy."""
    blob = ctx.objects.find(question.tree, PATH)
    if blob == ctx.objects.find(question.base_tree, PATH):
        return None, "", None
    if blob is None:
        return "gone", "", None
    try:
        # Only the policy branch's copy ever rules, and another's may be from before a rename.
        branch = question.branch if question.target == question.branch else None
        return "valid", "", ctx.policy(blob, branch)
    except InvalidPolicy as error:
        return "invalid", "; ".join(filter(None, (error.message, error.fix))), None


def _protected(
    gates: Iterable[Gate], owners: frozenset[str] | None, change: Change
) -> tuple[Protected, ...]:
    rules = [(g.name, pattern, by) for g in gates for pattern, by in g.protect.items()]
    rules += [(BUILT_IN, FOLDER, owners)] if owners else []
    touched = ((rule, list(filter(globs.paths((rule[1],)), change.paths))) for rule in rules)
    return tuple(Protected(*rule, listings.summary(paths)) for rule, paths in touched if paths)


def _claims(rules: Policy, target: str, also: Iterable[str]) -> dict[str, Claim]:
    names = dict.fromkeys([*(n for gate in rules.gates_for(target) for n in gate.require), *also])
    if unknown := [name for name in names if name not in rules.claims]:
        known = ", ".join(rules.claims) or "none"
        raise RanexError(f"the policy in force has no claim {unknown[0]}", f"its claims: {known}")
    return {name: rules.claims[name] for name in names}


def _amended(policy: Policy, proposed: Policy) -> Policy:
    """A key that the amendment enrols cannot sign for it, so the owners stand in for that key."""
    enrolled = {name for key, name in policy.keys.items() if proposed.keys.get(key) == name}
    stand_ins = {
        name: claim._replace(by=claim.by | policy.owners)
        for name, claim in proposed.claims.items()
        if claim.by is not None and not claim.by & enrolled
    }
    return proposed._replace(claims={**proposed.claims, **stand_ins})


def terms_for(ctx: Context, question: Question, also: Iterable[str] = ()) -> Terms:
    """`also` names claims to require beyond those that the gates do."""
    policy = ctx.policy(question.policy, question.branch)
    gates = policy.gates_for(question.target)
    change = Change(ctx.repo, question.base_tree, question.tree)
    touches = _touches_folder(ctx, question)
    state, error, proposed = _candidate_policy(ctx, question) if touches else (None, "", None)

    basis, rules = question.basis, policy
    amends = basis is Basis.BASE and question.target == question.branch
    if proposed and amends and not globs.outside((FOLDER,), change.paths):
        basis, rules = Basis.AMENDMENT, _amended(policy, proposed)
    deletes = question.update is not None and question.update.new is None
    claims = {} if deletes else _claims(rules, question.target, also)
    reviews = tuple(ReviewTerms(g.name, *g.review) for g in gates if g.review and not deletes)
    protected = () if deletes else _protected(gates, policy.owners if touches else None, change)
    requirements = Requirements(
        gates=tuple(gate.name for gate in gates),
        claims=tuple((claim.name, claim.digest) for claim in claims.values()),
        reviews=reviews,
        protected=protected,
        basis=basis,
        bind_commit=frozenset(claim.name for claim in claims.values() if claim.history),
    )
    carries = reviews and all(review.binds_change for review in reviews)
    subject = Subject(
        *(question.commit, question.tree, question.base_tree, question.target),
        change=change.digest if carries else None,
        landed=question.landed,
        update=question.update,
        policy=None if deletes else state,
        policy_error=error,
    )
    reviewers = policy.owners.union(
        *(gate.review.by for gate in policy.gates if gate.review),
        *(by for gate in policy.gates for by in gate.protect.values()),
    )
    door = Door(policy.keys, policy.owners, reviewers, rules.claims)
    return Terms(policy, claims, requirements, subject, door, change)
