"""What a proof holds, and that it stays small."""

import json

from kernel.scenes import Scene, grade, reviewed

from ranex_git.kernel.clauses import Step
from ranex_git.kernel.proof import CASES_SHOWN, as_data


def walk(proof):
    yield proof
    for child in proof.children:
        yield from walk(child)


def steps(scene, goal, step=None):
    return [n for n in walk(scene.decision.proof) if n.goal == goal and step in (None, n.step)]


def test_a_pass_shows_the_facts_that_it_used():
    scene = Scene("tests")
    scene.run()
    assert [(n.goal, *n.args) for n in walk(scene.decision.proof) if n.step is Step.FACT] == [
        ("gate", "main"),
        ("claim", "tests", "v1"),
        ("run", "run#1", "tests", "v1", "passed"),
        ("signer", "run#1", "ci"),
    ]


def test_a_failure_and_its_excuse_stay_in_the_proof():
    scene = Scene("tests")
    scene.run()
    scene.excuse(scene.run(exit=1))
    assert scene.decision.proof.holds
    assert [node.args for node in steps(scene, "excuses")] == [("excuse#1", "run#2")]


def test_a_why_not_ends_at_the_precondition_that_failed():
    scene = Scene("tests")
    scene.run(definition="v0")
    (result,) = steps(scene, "result")
    assert [(child.goal, child.holds) for child in result.children] == [
        ("claim", True),
        ("run", False),
    ]


def test_a_why_not_tries_every_rule():
    scene = Scene().protect(".ranex", "ada")
    assert [(node.number, node.holds) for node in steps(scene, "vouches")] == [
        (1, False),
        (2, False),
    ]


def test_a_count_of_none_says_why():
    scene = reviewed("agent")
    scene.review("agent")
    (count,) = steps(scene, "approver", Step.COUNT)
    assert count.number == 0
    assert ("submitter", ("agent",)) in [(node.goal, node.args) for node in walk(count)]


def test_every_requirement_is_shown_with_those_that_block_first():
    scene = Scene(*(f"claim{n:02}" for n in range(50)))
    for n in range(49):
        scene.run(f"claim{n:02}")
    (cases,) = steps(scene, "needed")
    assert [case.holds for case in cases.children] == [False] + [True] * 49


def test_the_failure_that_blocks_is_shown_among_any_number_of_excused_ones():
    scene = Scene("tests")
    scene.run()
    scene.excuse(*(scene.run(exit=1) for _ in range(997)))
    scene.run(exit=1)
    (failures,) = steps(scene, "result", Step.FORALL)
    assert (failures.number, len(failures.children)) == (998, CASES_SHOWN)
    assert (failures.children[0].args, failures.children[0].holds) == (("run#999",), False)


def crowd(size):
    """Everyone reruns the check and approves; there are as many criteria, and flakes."""
    judges, criteria = [f"p{n}" for n in range(size)], [f"k{n}" for n in range(min(size, 50))]
    scene = Scene("tests").require_review(*judges, count=size)
    scene.intent("plan", *criteria, accepted_by="p0")
    scene.submit("ada", "plan")
    excuse = scene.excuse(*(scene.run(by=judge, exit=1) for judge in judges * 3))
    for judge in judges:
        scene.run(by=judge)
        scene.review(judge, "plan", grades=tuple(map(grade, criteria)), saw=(excuse,))
    return scene


def test_a_proof_does_not_grow_with_records_principals_or_criteria():
    few, many = crowd(CASES_SHOWN).decision.proof, crowd(200).decision.proof
    assert many.holds
    assert len(list(walk(many))) == len(list(walk(few)))
    assert len(json.dumps(as_data(many))) < 40_000


def test_the_data_form():
    scene = Scene("tests").set(gates=())
    leaf = {"step": "fact", "holds": False, "goal": "gate", "args": [None], "number": 0}
    assert as_data(scene.decision.proof) == {
        "step": "rule",
        "holds": False,
        "goal": "passes",
        "args": [],
        "number": 1,
        "children": [{**leaf, "children": []}],
    }
