import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ranex_git import documents
from ranex_git.errors import RanexError

ANSWER = {
    "criteria": [{"id": "clé", "result": "PASS", "evidence": ["claim:tests", "src/a.py:4"]}],
    "checked": ["src/**"],
    "not_checked": [],
    "comment": "Très bien \U0001f600",
}
YAML = yaml.safe_dump(ANSWER, allow_unicode=True)
JSON = json.dumps(ANSWER, indent="\t")


def load(content, kind="answer"):
    return documents.load(content.encode() if isinstance(content, str) else content, "a", kind)


def refusal(content, kind="answer"):
    with pytest.raises(RanexError) as caught:
        load(content, kind)
    assert caught.value.fix
    return f"{caught.value.message} | {caught.value.fix}"


@pytest.mark.parametrize("text", [YAML, JSON, json.dumps(ANSWER, ensure_ascii=False)])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_files_as_people_save_them(text, newline, encoding):
    assert load(text.replace("\n", newline).encode(encoding)) == ANSWER


@pytest.mark.parametrize(
    ("text", "checked"),
    [
        ("checked: [no, on, 3.10, 010, 1:30, 2024-01-02, null]", None),
        ("---\nchecked: [a]\n...\n", ["a"]),
        ("checked: [a]\n---\n", ["a"]),
        ("checked:\t[a]\t# why\n", ["a"]),
        ("{checked: [a]}", ["a"]),
        ('{"checked": ["a",],}', ["a"]),
        ('{"checked": [3.10, true]}', ["3.10", "true"]),
        ("checked: [!!str 1]", ["1"]),
        ("not_checked: &x [a]\nchecked: *x", ["a"]),
    ],
)
def test_unquoted_values_stay_as_typed(text, checked):
    found = load(text)["checked"]
    assert found == (checked or ["no", "on", "3.10", "010", "1:30", "2024-01-02", "null"])
    assert {type(each) for each in found} == {str}


def test_own_keys_win_over_merged_ones_and_earlier_sources_over_later():
    text = """
    checked: []
    criteria:
      - &a {id: a, result: PASS}
      - &b {id: b, result: FAIL, comment: why}
      - {id: c, <<: [*a, *b]}
    """
    assert load(text)["criteria"][2] == {"id": "c", "result": "PASS", "comment": "why"}


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("", 1, "is empty"),
        ("# nothing\n---\n", 1, "is empty"),
        ("Looks good to me!", 1, "must be a mapping"),
        ("- a", 1, "must be a mapping, not a list"),
        ("comment: x", 1, "`checked` is missing"),
        ("comment: x\ncheked: []", 2, "cheked: unknown key | did you mean `checked`?"),
        ("checked: []\nzzz: 1", 2, "the keys here are packet, result, criteria"),
        ("checked: []\n\xa0\xa0comment: x", 2, "odd spaces"),
        ("checked: []\nchecked: []", 2, "duplicate key `checked`, first on line 1"),
        ('{"checked": [],\n\t"result": "FAIL",\n\t"result": "PASS"}', 3, "duplicate key"),
        ('{"comment": "\\ud83d\\ude00",\n"checked": [\n"a",\n{}]}', 4, "checked[1]: must be text"),
        ('{"checked": [],\n"comment": "\\ud83d"}', 2, "half of a character"),
        ('{"checked": []\n"comment": "x"}', 2, "not valid JSON"),
        ('{"checked": ["a",\n// b\n"c"]}', 2, "JSON has no comments"),
        ('// b\n{"checked": []}', 1, "remove the comment"),
        ('{"checked": []}\n{"checked": []}', 2, "one JSON object"),
        ('```json\n{"checked": []}\n```', 1, "code fence"),
        ("checked: src", 1, "must be a list, not `src` | write it as a list"),
        ("comment: x\nchecked:", 2, "has no value"),
        ("checked:\n- a\n- b: c", 3, "in quotes"),
        ("checked: []\ncomment: [a]", 2, "must be text, not a list"),
        ("checked: []\nresult: pass", 2, "must be PASS or FAIL | did you mean `PASS`?"),
        ("checked: ['']", 1, "is empty"),
        ("checked:\n\t- a", 2, "tab"),
        ("checked:\xa0[a]\ncomment: x", 1, "no-break space"),
        ("checked:[a]\ncomment: x", 1, "no space after its key"),
        ("checked: []\n<<<<<<< HEAD\na: 1\n=======\n>>>>>>> b", 2, "conflict"),
        ("checked: []\n---\nchecked: []", 3, "second YAML document"),
        ("checked:\n- **/*.py", 2, "starts with `*` in quotes"),
        ("checked: [*a]", 1, "no finished anchor"),
        ("checked: &a [*a]", 1, "no finished anchor"),
        ("checked: []\n<<: a", 2, "mappings only"),
        ("checked: []\n[a]: b", 2, "used as a key"),
        ("checked: []\ncomment: ! grep x", 2, "YAML tag"),
        ("checked: [\u201ca\u201d]", 1, "curly quotes"),
        ('checked: ["a\\qb"]', 1, "backslash"),
        ("checked: [a\ncomment: x", 2, "brackets from line 1"),
        ("checked: []\ncomment: a: b", 2, "quote a value"),
        ("checked: []\ncomment: \x1b[0m", 2, "U+001B"),
        ("checked: []\n# hidden\u2028result: FAIL", 2, "U+2028"),
        ("%TAG !a! b\n---\nchecked: []", 1, "%TAG"),
        ("checked: []\ncomment: é".encode("latin-1") + b"t", 2, "is not UTF-8"),
    ],
)
def test_refusals_name_the_line_and_the_cause(content, line, words):
    said = refusal(content)
    assert said.startswith(f"a:{line}: ")
    assert words in said


def test_messages_hold_no_control_characters():
    assert "\\x1b[2J" in refusal('{"checked": [], "\\u001b[2J": 1}')


@pytest.mark.parametrize(("kind", "megabytes"), [("intent", 1), ("answer", 4)])
def test_size_limit(kind, megabytes):
    text = {"intent": "title: x", "answer": "checked: []"}[kind].ljust(megabytes << 20, "\n")
    assert load(text, kind)
    assert f"limit of {megabytes} MB" in refusal(text + "\n", kind)


def test_list_and_text_limits():
    assert len(load(json.dumps({"checked": ["a"] * 200_000}))["checked"]) == 200_000
    assert "the limit is 200,000" in refusal(json.dumps({"checked": ["a"] * 200_001}))
    assert load(json.dumps({"checked": [], "comment": "x" * 10_000}))
    assert "the limit is 10,000" in refusal(json.dumps({"checked": [], "comment": "x" * 10_001}))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("checked: " + "[" * 100_000, "nested more than 20 deep"),
        ('{"checked": ' + "[" * 100_000, "nested more than 20 deep"),
        ('{"checked": [' + "[]," * 500_000 + "[]]}", "more than 500,000 values"),
        (f"comment: &a {'x' * 9000}\nchecked: [{'*a,' * 9000}]", "aliases written out"),
        (
            "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "aliases written out",
        ),
    ],
    ids=["deep YAML", "deep JSON", "wide JSON", "long aliases", "nested aliases"],
)
def test_limits_on_structure(text, words):
    assert words in refusal(text)


@given(st.text(st.characters(codec="utf-8"), max_size=50))
def test_any_comment_survives_both_syntaxes(comment):
    answer = {"checked": [], "comment": comment}
    for text in (json.dumps(answer), json.dumps(answer, ensure_ascii=False)):
        assert load(text) == answer
    assert load(yaml.safe_dump(answer, default_style='"')) == answer


def test_a_no_break_space_is_named_though_the_parser_stumbles_later():
    content = "# A policy\nversion:\xa01\n\n# Who signs\n\nprincipals: {}\n".encode()
    with pytest.raises(RanexError, match=r"policy:2: .*no-break space"):
        documents.load(content, "policy", "policy")
