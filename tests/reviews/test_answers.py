"""What an answer must hold to count."""

import json
import os

import yaml

from support.reviewing import answer, causes, detail, review, saved, submit_intent, team, told


def test_whatever_an_answer_leaves_open_is_named(world):
    work = team(world)
    work.commit({"src/other.py": "1\n"})
    submit_intent(work)
    both = ["lockout", "reset"]
    lost = ["claim:lint", "src/gone.py", "src/limit.py:0", "src/limit.py:3", "src/../state.txt"]
    for given, key, named in [
        (answer(evidence=()), "criteria", both),
        (answer(["lockout"]), "criteria", ["reset"]),
        (answer(reset="NOT_PROVEN"), "criteria", ["reset"]),
        (answer(evidence=["claim:tests", *lost]), "citations", sorted(lost)),
        ({**answer(), "not_checked": ["the locking"]}, "not_checked", ["the locking"]),
        ({**answer(), "checked": ["src/limit.py"]}, "unchecked", ["src/other.py"]),
        ({"result": "PASS", "checked": ["**"]}, "criteria", both),
    ]:
        verdict = review(work, given, expect=3)
        assert (verdict["outcome"], detail(verdict)[key]) == ("NOT_PROVEN", named)
    cited = ["claim:tests", "./src/limit.py:1-2", "src/limit.py#L2", "state.txt"]
    assert review(work, answer(evidence=cited), expect=0)["outcome"] == "PASS"


def test_a_failed_criterion_outweighs_a_passing_result(world):
    work = team(world)
    submit_intent(work)
    assert causes(review(work, {**answer(reset="FAIL"), "result": "PASS"})) == {"review": "failed"}
    assert causes(review(work, {**answer(), "result": "FAIL"})) == {"review": "failed"}
    assert review(work, answer())["outcome"] == "PASS"


def test_a_malformed_answer_is_not_signed(world):
    work = team(world)
    submit_intent(work)
    before = work.note()
    for given, said in [
        (json.dumps(answer(["lockout", "speed"])), "speed"),
        (json.dumps(answer(["lockout", "lockout"])), "twice"),
        ('{"result": "FAIL", "checked": [], "result": "PASS"}', "result"),
        ("", "standard input:1: is empty"),
    ]:
        assert said in work.ranex("review", "--from", "-", key="bob", input=given, expect=2).stderr
    assert "criteria" in work.ranex("approve", key="bob", expect=2).stderr
    assert "no terminal" in work.ranex("review", key="bob", expect=2).stderr
    assert work.note() == before
    assert review(work, answer())["outcome"] == "PASS"


def test_an_answer_counts_however_it_was_saved(world):
    work = team(world)
    submit_intent(work)
    text = json.dumps(answer(), indent=2)
    for content in [
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.encode("utf-16"),
        f"```json\n{text}\n```\n",
        "# My review\n" + yaml.safe_dump(answer()),
    ]:
        verdict = told(work, "review", "--from", saved(world, "my answer", content), key="bob")
        assert verdict["outcome"] == "PASS"


def test_the_packets_own_list_of_paths_covers_the_change(world):
    work = team(world)
    work.commit({os.fsdecode(b"caf\xe9.txt"): "1\n", "a[1] b.txt": "1\n"})
    work.ranex("submit")
    changed = json.loads(work.ranex("review", "--packet").stdout)["changed"]
    assert review(work, {"checked": changed[1:]})["outcome"] == "NOT_PROVEN"
    assert review(work, {"checked": changed})["outcome"] == "PASS"


def test_citing_a_line_of_a_huge_file_does_not_jam_the_tree(world):
    work = team(world)
    work.commit({"src/dump.sql": b"\n" * (65 << 20)})
    submit_intent(work)
    verdict = review(work, answer(evidence=["src/dump.sql:1"]))
    assert detail(verdict)["citations"] == ["src/dump.sql:1"]
    assert review(work, answer(evidence=["src/dump.sql"]))["outcome"] == "PASS"
