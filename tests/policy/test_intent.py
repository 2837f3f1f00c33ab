import json

import pytest

from ranex_git.errors import RanexError
from ranex_git.policy import intent


def built(text):
    return intent.build(intent.parse(text.encode(), "intent.yaml"))


def test_only_the_title_is_required():
    assert built("title: 1.10") == intent.Intent("1.10", None, {})


def test_every_key():
    text = "title: T\ndescription: Why.\nscope: [src]\ncriteria: {1: One., no: yes}"
    assert built(text) == intent.Intent("T", ("src",), {"1": "One.", "no": "yes"})


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("scope: []", "scope: is empty"),
        ("scope:", "scope: has no value"),
        ("scope: [../x]", "leaves the tree"),
        ("criteria: [a]", "must be a mapping"),
        ("criteria: {a: b, a: c}", "duplicate key"),
        ("criterion: {a: b}", "unknown key"),
    ],
)
def test_refusals(keys, words):
    with pytest.raises(RanexError, match=rf"^intent\.yaml:2: .*{words}"):
        built(f"title: T\n{keys}")


def test_at_most_500_criteria():
    criteria = {str(number): "True." for number in range(500)}
    assert built(json.dumps({"title": "T", "criteria": criteria})).criteria == criteria
    with pytest.raises(RanexError, match="the limit is 500"):
        built(json.dumps({"title": "T", "criteria": {**criteria, "more": "True."}}))
