"""The evaluator's inputs, built up one record at a time."""

from ranex_git.kernel.details import detail
from ranex_git.kernel.evaluate import evaluate
from ranex_git.kernel.inputs import (
    Approvers,
    Coverage,
    Earlier,
    Evidence,
    IntentTerms,
    Protected,
    Requirements,
    ReviewTerms,
    Shortfall,
    Subject,
)
from ranex_git.kernel.records import (
    Acceptance,
    Binding,
    Excuse,
    Grade,
    Listing,
    Refusal,
    Rejection,
    Review,
    Run,
    Signed,
    Submission,
    Unknown,
)

MAIN = "refs/heads/main"
HERE = Binding("tree", "base", MAIN, "change", None)
OTHER_BASE = HERE._replace(base_tree="old base", change="another change")
OTHER_TARGET = HERE._replace(target="refs/heads/release")
REBASED = HERE._replace(tree="old tree", base_tree="old base")
PASS = ("PASS", {})


def fail(**causes):
    return "FAIL", causes


def not_proven(**causes):
    return "NOT_PROVEN", causes


def listing(*names):
    return Listing(len(names), names)


def grade(criterion, result="PASS", evidence=("claim:tests",), comment=""):
    return Grade(criterion, result, evidence, comment)


class Scene:
    """Gate `main`, owned by ada. Each method that adds a record returns its id."""

    def __init__(self, *claims):
        self.gate = Requirements(("main",), tuple((claim, "v1") for claim in claims))
        self.subject = Subject("commit", "tree", "base", MAIN)
        self.approvers = Approvers(frozenset({"ada"}))
        self.found = {field: [] for field in Evidence._fields}

    def set(self, **fields):
        for part in ("gate", "subject", "approvers"):
            value = getattr(self, part)
            changed = {name: fields.pop(name) for name in value._fields if name in fields}
            setattr(self, part, value._replace(**changed))
        assert not fields
        return self

    def require_review(self, *by, gate="main", count=1, intent=False, binds_change=False):
        terms = ReviewTerms(gate, frozenset(by), count, intent, binds_change)
        self.set(gates=tuple({*self.gate.gates, gate}), reviews=(*self.gate.reviews, terms))
        return self.set(change="change") if binds_change else self

    def protect(self, pattern, *by):
        rule = Protected("main", pattern, frozenset(by), listing(f"{pattern}/file"))
        return self.set(protected=(*self.gate.protected, rule))

    def add(self, by, body):
        record = Signed(f"id{len(self.found['records']):04}", by, "worktree", "time", body)
        self.found["records"].append(record)
        return record.id

    def run(self, claim="tests", by="ci", exit=0, definition="v1", commit="commit", **fields):
        return self.add(by, Run(claim, definition, commit, exit, **fields))

    def lacks(self, run, *excuses, skipped=("test_a",), vanished=()):
        shortfall = Shortfall(run, listing(*skipped), listing(*vanished), frozenset(excuses))
        self.found["shortfalls"].append(shortfall)

    def unlisted(self, claim="tests"):
        self.found["unlisted"].append((claim, "base"))

    def excuse(self, *records, by="ada", claim="tests", **fields):
        return self.add(by, Excuse(claim, "a reason", records, **fields))

    def intent(self, name, *criteria, outside=None, accepted_by="judge"):
        paths = None if outside is None else listing(*outside)
        self.found["intents"].append(IntentTerms(name, criteria, paths))
        if accepted_by:
            self.add(accepted_by, Acceptance(name))

    def submit(self, by="agent", intent=None, on=HERE, **fields):
        return self.add(by, Submission(on._replace(intent=intent), **fields))

    def review(self, by="judge", intent=None, on=HERE, unchecked=(), dangling=(), **fields):
        review = self.add(by, Review(on._replace(intent=intent), **fields))
        self.found["coverage"].append(Coverage(review, listing(*unchecked), dangling))
        return review

    def unknown(self, kind="future/v9"):
        return self.add("ci", Unknown(kind))

    def rejected(self, claim, reason=Refusal.BAD_SIGNATURE, signer=None, approval=False):
        line = f"line{len(self.found['rejections'])}"
        self.found["rejections"].append(Rejection(line, claim, reason, signer, approval))

    def earlier(self, claim, body, tree="old tree"):
        record = Signed(f"old{len(self.found['earlier'])}", "ci", "worktree", "time", body)
        self.found["earlier"].append(Earlier(claim, tree, record))

    def evaluate(self):
        evidence = Evidence(**{field: tuple(items) for field, items in self.found.items()})
        return evaluate(self.gate, evidence, self.subject, self.approvers)

    @property
    def decision(self):
        return self.evaluate().decision

    @property
    def verdict(self):
        decision = self.decision
        causes = {name or "nameless": cause.value for name, cause in decision.causes}
        assert len(causes) == len(decision.causes)
        return decision.outcome.value, causes

    def detail(self, name):
        evaluation = self.evaluate()
        return detail(evaluation, name, dict(evaluation.decision.causes)[name])


def reviewed(*by, **terms):
    """ci has passed `tests` and the agent has submitted; a judge is still needed."""
    scene = Scene("tests").require_review(*(by or ["judge"]), **terms)
    scene.run()
    scene.submit()
    return scene
