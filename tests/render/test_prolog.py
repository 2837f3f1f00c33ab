import json
import os
import subprocess
from collections import Counter

import pytest
from kernel.generate import scenes
from kernel.scenes import HERE, Scene, grade, reviewed

from ranex_git.kernel.evaluate import RULES, Cause, Outcome
from ranex_git.kernel.interpreter import Solver
from ranex_git.kernel.proof import as_data
from ranex_git.render import prolog

from support.programs import need

CASES = 2500
# Reads each case's facts from standard input, up to `end_of_case`, and prints its verdict.
BATCH = """
batch :- read(Term), step(Term, []).
step(end_of_file, _) :- !.
step(end_of_case, Facts) :- !, once(print_verdict), maplist(erase, Facts), batch.
step(Fact, Facts) :- assertz(Fact, Reference), read(Term), step(Term, [Reference|Facts]).
:- initialization(batch, main).
"""
AWKWARD = (
    *("42", "1.5e3", "Upper", "_", "[]", "true", "null", "two words", "it's", '"', "%", "/*"),
    *("a\\b", "\\", "\\x41\\", "line\nbreak", "tab\t\r", "nul\0", "\x1b[31m", "\x7f", "~w ~n"),
    *("é", "日本語", "🙂", "\u2028", "\ufeff", "\U0010ffff", "'). :- halt(7). x('"),
)


def swipl(tmp_path, text, stdin="", **env):
    path = tmp_path / "verdict.pl"
    path.write_text(text, "ascii")
    done = subprocess.run(
        [need("swipl"), str(path)],
        input=stdin.encode("ascii"),
        capture_output=True,
        env=os.environ | env,
        timeout=300,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return [json.loads(line) for line in done.stdout.splitlines()]


def expected(evaluation):
    decision = evaluation.decision
    return {
        "outcome": decision.outcome,
        "causes": [{"claim": claim, "cause": cause} for claim, cause in decision.causes],
        "self_approval": decision.self_approval,
        "judged": decision.judged,
        "proof": as_data(decision.proof),
    }


class Watched(Solver):
    """Crosses off each clause that proves a goal which a verdict really asks."""

    def __init__(self, facts, unreached):
        super().__init__(RULES, facts)
        self.unreached = unreached

    def ask(self, name, *pattern):
        for number, clause in enumerate(RULES.clauses(name) if name in RULES.sources else ()):
            if (name, number) in self.unreached:
                reached, env = self.attempt(clause, pattern)
                if env is not None and reached == len(clause.body):
                    self.unreached.discard((name, number))
        return super().ask(name, *pattern)


@pytest.fixture(scope="module")
def generated():
    return [scene.evaluate() for scene in scenes(CASES)]


def test_swi_prolog_agrees_on_generated_cases(tmp_path, generated):
    cases = "".join(prolog.facts(evaluation) + "end_of_case.\n" for evaluation in generated)
    printed = swipl(tmp_path, prolog.prelude() + BATCH, cases)
    for seed, (evaluation, verdict) in enumerate(zip(generated, printed, strict=True)):
        assert verdict == expected(evaluation), f"seed {seed}"


def test_the_generated_cases_reach_every_clause(generated):
    unreached = {(name, n) for name, texts in RULES.sources.items() for n in range(len(texts))}
    for evaluation in generated:
        if unreached:
            solver = Watched(evaluation.decision.facts, unreached)
            for goal in (("outcome", None), ("cause", None, None), ["self_approval"], ["judged"]):
                solver.ask(*goal)
    assert not unreached


def test_the_generated_cases_are_varied(generated):
    decisions = [evaluation.decision for evaluation in generated]
    assert len({decision.facts for decision in decisions}) >= 2000
    outcomes = Counter(decision.outcome for decision in decisions)
    assert min(outcomes[outcome] for outcome in Outcome) > CASES / 10
    assert {cause for decision in decisions for _, cause in decision.causes} == set(Cause)


@pytest.mark.parametrize("outcome", Outcome)
def test_an_exported_program_runs_as_it_is(tmp_path, generated, outcome):
    for evaluation in [e for e in generated if e.decision.outcome is outcome][:3]:
        assert swipl(tmp_path, prolog.program(evaluation)) == [expected(evaluation)]


@pytest.mark.parametrize("locale", ["C", "C.UTF-8", "de_DE.ISO-8859-1"])
def test_any_text_stays_an_atom(tmp_path, locale):
    scene = Scene(*AWKWARD)
    for name in AWKWARD[::2]:
        scene.run(name, by=name)
    evaluation = scene.evaluate()
    printed = swipl(tmp_path, prolog.program(evaluation), LANG=locale, LC_CTYPE=locale)
    assert printed == [expected(evaluation)]
    assert {cause["claim"] for cause in printed[0]["causes"]} == set(AWKWARD[1::2])


def test_a_ref_name_that_is_not_utf8_survives(tmp_path):
    target = os.fsdecode(b"refs/heads/caf\xe9\xff")
    scene = Scene().require_review("judge").set(target=target)
    scene.submit(on=HERE._replace(target=target))
    scene.review(on=HERE._replace(target=target))
    (verdict,) = swipl(tmp_path, prolog.program(scene.evaluate()))
    assert verdict == expected(scene.evaluate())
    assert verdict["outcome"] == "PASS"
    assert json.dumps(target) in json.dumps(verdict)


def test_swi_prolog_agrees_on_a_large_review(tmp_path):
    judges, criteria = [f"judge{n}" for n in range(7)], [f"k{n}" for n in range(50)]
    scene = reviewed(*judges, count=7)
    scene.intent("big", *criteria, accepted_by="judge0")
    scene.submit(intent="big", replaces=("id0001",))
    scene.excuse(*(scene.run(exit=1) for _ in range(200)))
    for judge in judges:
        scene.review(judge, "big", grades=tuple(map(grade, criteria)))
    (verdict,) = swipl(tmp_path, prolog.program(scene.evaluate()))
    assert verdict == expected(scene.evaluate())
    assert verdict["outcome"] == "PASS"
