"""Seeded random scenes: a change that would pass, with some things left out and others added."""

import random

from kernel.scenes import HERE, MAIN, OTHER_BASE, OTHER_TARGET, REBASED, Scene, grade

from ranex_git.kernel.inputs import Basis
from ranex_git.kernel.records import Refusal, Run, Unknown, Update

PEOPLE = ("ada", "agent", "judge", "second", "ci")
CLAIMS = ("lint", "tests", "42")
NAMES = (*CLAIMS, "review", "protect")
INTENTS = (None, "wide", "narrow", "lost")
UPDATES = (Update(MAIN, "old", None), Update(MAIN, "old", "commit"))


class Generator:
    def __init__(self, seed, signers=PEOPLE):
        self.random = random.Random(seed)
        self.signers = signers
        self.pick = self.random.choice
        self.scene = Scene(*self.some(CLAIMS, 0.6))
        self.intent = self.pick(INTENTS[:2])
        self.calm = self.pick((0.7, 0.97, 0.97))

    def chance(self, odds):
        return self.random.random() < odds

    def some(self, items, odds=0.5):
        return tuple(item for item in items if self.chance(odds))

    def usually(self, usual, others):
        return usual if self.chance(self.calm) else self.pick(others)

    def signer(self, usual):
        return self.usually(usual if usual in self.signers else self.signers[0], self.signers)

    def ids(self, odds=0.4):
        return self.some([record.id for record in self.scene.found["records"]], odds)

    def bound(self):
        return {
            "intent": self.usually(self.intent, INTENTS),
            "on": self.usually(HERE, (OTHER_BASE, OTHER_TARGET, REBASED)),
            "replaces": self.ids(0.2),
            "context": self.usually(None, ("one", "two")),
        }

    def policy(self):
        scene = self.scene
        carry = self.chance(0.4)
        for gate in self.some(["main"], 0.65) + self.some(["release"], 0.1):
            count, intent = self.usually(1, (1, 2)), self.chance(0.2)
            by = ("judge", *self.some(PEOPLE, 0.3))
            scene.require_review(*by, gate=gate, count=count, intent=intent, binds_change=carry)
        for pattern in self.some((".ranex", "conftest.py"), 0.15):
            scene.protect(pattern, self.pick(PEOPLE), *self.some(PEOPLE, 0.3))
        scene.set(authors=frozenset(self.some(PEOPLE, 0.08)), landed=self.chance(0.04))
        scene.set(basis=self.usually(Basis.BASE, list(Basis)))
        scene.set(bind_commit=frozenset(self.some(CLAIMS, 0.2)))
        if self.chance(0.06):
            scene.set(update=self.pick(UPDATES))
        if self.chance(0.1):
            scene.set(policy=self.pick(("valid", "valid", "invalid", "gone")))
        if self.chance(0.02):
            scene.set(gates=())

    def run(self, claim=None, exit=0):
        return self.scene.run(
            claim or self.pick(CLAIMS),
            self.signer("ci"),
            exit,
            definition="v0" if self.chance(0.07) else "v1",
            commit=self.usually("commit", ("commit", "reworded")),
        )

    def excuse(self, *records, **fields):
        return self.scene.excuse(*records, by=self.signer("ada"), **fields)

    def failure(self):
        run = self.run(exit=self.pick((1, None)))
        if self.chance(0.6):
            self.excuse(run)

    def many_failures(self):
        claim = self.pick(CLAIMS)
        self.excuse(*self.some([self.run(claim, exit=1) for _ in range(7)], 0.9))

    def short_run(self):
        run = self.run()
        for part in ("test_a", *self.some(["test_b"])):
            self.scene.lacks(run, *(self.excuse() for _ in self.some("ab")), skipped=(part,))

    def contested_run(self):
        """A judge's own pass, beside one that needs the submitter's excuse."""
        claim = self.pick(CLAIMS)
        self.scene.run(claim, self.signer("judge"))
        self.scene.lacks(self.run(claim), self.excuse())
        self.submit("ada")

    def no_baseline(self):
        claim = self.pick(CLAIMS)
        self.scene.unlisted(claim)
        if self.chance(0.6):
            self.excuse(claim=claim, baseline=self.usually("base", ("other",)))

    def submit(self, by="agent"):
        self.scene.submit(self.signer(by), **self.bound())

    def review(self):
        results = ("PASS", "PASS", "FAIL", "NOT_PROVEN")
        self.scene.review(
            self.signer("judge"),
            rejects=self.chance(0.07),
            grades=tuple(grade(k, self.usually("PASS", results)) for k in self.some("ab", 0.95)),
            unchecked=self.some(["src/a"], 0.05),
            not_checked=self.some(["docs"], 0.05),
            dangling=self.some([("a", "gone.py:1")], 0.05),
            saw=self.ids(0.7),
            **self.bound(),
        )

    def unknown(self):
        record = self.scene.add(self.signer("ci"), Unknown("future"))
        if self.chance(0.5):
            self.excuse(record)

    def rejected(self):
        claim, reason = self.pick((*NAMES, None, "other")), self.pick(list(Refusal))
        self.scene.rejected(claim, reason, self.pick((None, *PEOPLE)), self.chance(0.5))

    def refused_approval(self):
        self.scene.rejected("review", Refusal.DISALLOWED_SIGNER, self.pick(PEOPLE), True)

    def earlier(self):
        for name in self.some(NAMES):
            self.scene.earlier(name, Run(name, "v1", "old", self.pick((0, 1))), self.pick("xy"))

    def build(self):
        self.policy()
        scene = self.scene
        scene.intent("wide", "a", "b", outside=(), accepted_by=self.signer("judge"))
        scene.intent("narrow", outside=("README",), accepted_by=self.signer("judge"))
        for claim, _ in self.some(scene.gate.claims, 0.9):
            self.run(claim)
        extras = (
            *(self.run, self.failure, self.many_failures, self.short_run, self.contested_run),
            *(self.no_baseline, self.submit, self.review, self.review, self.unknown),
            *(self.rejected, self.refused_approval, self.earlier),
        )
        for step in self.some([self.submit], 0.85) + self.some(extras, self.pick((0.05, 0.25))):
            step()
        if scene.subject.update and self.chance(0.7):
            self.excuse(claim="history", update=self.pick(UPDATES))
        if self.chance(0.85):
            self.review()
        return scene


def scenes(count, signers=PEOPLE):
    return (Generator(seed, signers).build() for seed in range(count))
