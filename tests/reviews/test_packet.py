"""What a judge is shown."""

import json

import jsonschema

from ranex_git import resources

from support.reviewing import INTENT, answer, review, submit_intent, team, told


def packet(work, *args):
    return json.loads(work.ranex("review", "--packet", *args).stdout)


def validate(data, name):
    jsonschema.validate(data, json.loads(resources.shipped("schemas", f"{name}.schema.json")))


def test_the_packet_holds_the_intent_diff_receipts_and_proof(world):
    work = team(world)
    validate(packet(work), "packet")
    submit_intent(work)
    before = work.note()
    shown = packet(work)
    for data, name in (shown, "packet"), (shown["verdict"], "verdict"), (shown["intent"], "intent"):
        validate(data, name)
    jsonschema.validate(answer(), shown["answer_schema"])
    assert (shown["intent"], shown["changed"]) == (INTENT, ["src/limit.py"])
    assert "+LIMIT = 5\n" in shown["diff"] and not shown["diff_truncated"]
    assert shown["verdict"]["requirements"][0]["runs"][0]["signer"] == "dev"
    assert shown["verdict"]["proof"]["goal"] == "passes"
    assert work.note() == before


def test_attributes_cannot_hide_the_diff(world):
    work = team(world, files={".gitattributes": "*.py -diff\n"})
    work.commit({"src/.gitattributes": "* binary\n", "src/hidden.txt": "a back door\n"})
    work.write({".gitattributes": "* diff=blank\n", ".git/info/attributes": "* -diff\n"})
    work.git("config", "diff.blank.textconv", "true")
    work.git("config", "diff.external", "true")
    assert "back door" not in work.git("diff", "main", "HEAD")
    diff = packet(work)["diff"]
    assert "+a back door\n" in diff and "+LIMIT = 5\n" in diff


def test_a_diff_that_is_cut_short_says_so_and_every_path_is_still_listed(world):
    work = team(world)
    work.commit({"a.txt": ("x" * 999 + "\n") * 5000})
    shown = packet(work)
    assert shown["diff_truncated"] and shown["changed"] == ["a.txt", "src/limit.py"]


def test_an_answer_to_another_packet_is_refused(world):
    work = team(world)
    submit_intent(work)
    old = packet(work)
    work.commit({"src/limit.py": "LIMIT = 500\n"})
    work.ranex("submit")
    given = json.dumps({**answer(), "packet": old["packet"]})
    done = work.ranex("review", "--from", "-", key="bob", input=given, expect=2)
    assert "another packet" in done.stderr

    signed = told(work, *old["sign"][2:], "-", key="bob", input=given)
    assert (signed["outcome"], signed["subject"]) == ("PASS", old["verdict"]["subject"])
    work.ranex("verdict", expect=3)
    assert review(work, {**answer(), "packet": packet(work)["packet"]})["outcome"] == "PASS"
