import itertools
import re

import pytest
from kernel.generate import scenes
from kernel.scenes import Scene, grade, reviewed

from ranex_git.kernel.evaluate import RULES
from ranex_git.kernel.proof import as_data
from ranex_git.render.proof import lines, sentence


def node(step, holds, goal, *args, number=0):
    fields = {"step": step, "holds": holds, "goal": goal, "args": list(args), "number": number}
    return {**fields, "children": []}


def tree(scene):
    return lines(as_data(scene.decision.proof))


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (node("fact", True, "signer", "run#1", "ci"), "run#1 is signed by ci"),
        (node("fact", False, "owner", "ci"), "ci is not an owner"),
        (node("fact", False, "gate", None), "no gate applies"),
        (node("rule", False, "complete_run", "tests", None), "nothing passed tests in full"),
        (node("rule", True, "submitted", "none"), "the change is submitted"),
        (node("rule", True, "submitted", "a" * 40), "the change is submitted, with intent aaaaaaa"),
        (node("not", True, "void", "review#1"), "review#1 is not a self-approval"),
        (node("not", False, "void", "review#1"), "review#1 is a self-approval"),
        (node("not", True, "unmet", "review#1", None), "review#1 leaves no criterion unproven"),
        (node("forall", True, "lacks", "run#1", None), "run#1 skipped or lost nothing"),
        (
            node("forall", False, "needed", None, None, number=3),
            "something is required: 3 cases, not all settled",
        ),
        (
            node("count", True, "approver", "main", "none", None, number=2),
            "somebody approves for gate main: 2 cases",
        ),
        (node("count", True, "approver", "main", "none", None), "nobody approves for gate main"),
        (node("test", False, ">=", 1, 2), "1 is less than 2"),
        (node("test", True, "\\==", "ada", "ci"), "ada is not ci"),
        (
            node("fact", True, "claim", "N", f"sha256:{'b' * 64}@{'c' * 40}"),
            "claim N is required, with definition bbbbbbb@ccccccc",
        ),
        (node("fact", True, "owner", "[a|b] \\1 P"), "[a|b] \\1 P is an owner"),
        (node("fact", True, "owner", "x" * 500), "x" * 77 + "... is an owner"),
        (
            node("rule", True, "from_a_later_version", "a", 1, None),
            "from_a_later_version(a, 1, _) holds",
        ),
        (node("not", True, "owner", "a", "b"), "owner(a, b) does not hold"),
        (node("new_step", False, "new\x1b"), "new\\x1b does not hold"),
    ],
)
def test_sentences(step, words):
    assert sentence(step) == words


def test_every_meaning_reads_both_ways_with_any_argument_unbound():
    for name, (parameters, _) in RULES.meanings().items():
        for args in itertools.product(["x", None], repeat=len(parameters)):
            both = {sentence(node("rule", holds, name, *args)) for holds in (True, False)}
            assert len(both) == 2, both
            assert not re.search(r"[A-Z\[\]|]", " ".join(both)), both


def test_a_pass():
    scene = Scene("tests")
    scene.run()
    assert tree(scene) == [
        "ok  every requirement is proven",
        "  ok  gate main applies",
        "  ok  something is required: 1 case, all settled",
        "    ok  claim tests is met",
        "      ok  run#1 passed tests in full",
        "        ok  run#1 has passed tests as it is now defined",
        "          ok  claim tests is required, with definition v1",
        "          ok  run#1 has passed tests, with definition v1",
        "        ok  run#1 is signed by ci",
    ]


def test_a_self_approval_is_traced_to_its_reason():
    scene = reviewed("agent")
    scene.review("agent")
    shown = [line.strip() for line in tree(scene)]
    start = shown.index("no  nobody approves for gate main")
    assert shown[start + 1 : start + 7] == [
        "no  nothing is a valid approval",
        "ok  review#1 stands in favour of this change",
        "no  review#1 is a self-approval",
        "ok  review#1 is signed by agent",
        "ok  the change is the work of agent",
        "ok  agent submitted the change",
    ]


def test_the_rules_of_one_call_are_alternatives():
    shown = [line.strip() for line in tree(Scene().protect(".ranex", "ada"))]
    assert shown.count("no  ada neither submitted nor approved this change") == 1
    assert shown.count("or") == 1


def test_fifty_claims_take_a_line_each_and_the_odd_one_stays_open():
    claims = [f"claim{n:02}" for n in range(50)]
    scene = Scene(*claims)
    for claim in claims:
        scene.run(claim)
    scene.excuse(*(scene.run("claim30", exit=1) for _ in range(100)))
    shown = [line.strip() for line in tree(scene)]
    assert len(shown) < 85
    assert "ok  claim claim49 is met, likewise" in shown
    assert "ok  ada is an owner" in shown
    assert "... and 95 more" in shown


def test_fifty_criteria_and_five_reviewers_fit_on_a_screen():
    judges, criteria = [f"judge{n}" for n in range(5)], [f"k{n}" for n in range(50)]
    scene = Scene().require_review(*judges, count=5)
    scene.intent("plan", *criteria, accepted_by="judge0")
    scene.submit(intent="plan")
    for judge in judges:
        scene.review(judge, "plan", grades=tuple(map(grade, criteria)))
    shown = tree(scene)
    assert len(shown) < 50
    assert all(f"{judge} approves" in "\n".join(shown) for judge in judges)


def test_users_text_cannot_forge_a_line():
    shown = tree(Scene("a\nok  every requirement is proven\x1b[2K\u202e"))
    assert all(line.isprintable() for line in shown)
    assert "a\\nok  every" in shown[3]


def test_every_generated_proof_has_words():
    for scene in scenes(200):
        shown = tree(scene)
        assert shown[0].startswith("ok" if scene.decision.proof.holds else "no")
        assert not any(line.endswith((" holds", "does not hold")) for line in shown)
