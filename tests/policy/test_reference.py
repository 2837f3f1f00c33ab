import pathlib
import re

import pytest

from ranex_git import documents, globs
from ranex_git.errors import RanexError
from ranex_git.policy import intent, load

PAGE = (pathlib.Path(__file__).parents[2] / "docs" / "policy.md").read_text()
EXAMPLES = re.findall(r"```(yaml|json)\n(.*?)```", PAGE, re.DOTALL)


def policy(text, new_key):
    text = re.sub(r"ssh-ed25519 AAAA\.\.\.", lambda _: new_key(), text)
    return load.build(load.parse(text.encode(), ".ranex/policy.yaml", "refs/heads/main"))


@pytest.mark.parametrize(("language", "text"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_examples_load(language, text, new_key):
    if language == "json":
        assert documents.load(text.encode(), "answer.json", "answer")["checked"]
    elif text.startswith("title:"):
        assert intent.build(intent.parse(text.encode(), "intent.yaml")).criteria
    else:
        assert policy(text, new_key).gates


def test_the_error_shown_is_the_one_given(new_key):
    with pytest.raises(RanexError) as caught:
        policy(EXAMPLES[0][1].replace("run:", "rnu:"), new_key)
    assert caught.value.message in PAGE
    assert caught.value.fix in PAGE


@pytest.mark.parametrize(("heading", "language"), [("Paths", globs.paths), ("Names", globs.names)])
def test_pattern_tables(heading, language):
    section = PAGE.partition(f"### {heading}\n")[2].partition("\n#")[0]
    rows = re.findall(r"^\| `(.*?)` \|(.*)\|(.*)\|$", section, re.MULTILINE)
    assert rows
    for pattern, hits, misses in rows:
        assert all(map(language((pattern,)), re.findall("`(.*?)`", hits)))
        assert not any(map(language((pattern,)), re.findall("`(.*?)`", misses)))
