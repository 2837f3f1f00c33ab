"""Whatever people and checks write stays text, in every format."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from ranex_git.render import markdown

from support import showcase
from support.pages import browse

MARKUP = (
    "</pre></details><script>x()</script><img src=x> [a](b) ![c](d) | e \\| f `g ``` **h**"
    " @team #12 :tada: $x$ www.example.invalid a@example.invalid &amp; {{ 7*7 }} <!--"
)
LINES = "\n# heading\n```\n::error::forged\nPASS  forged \u202e\u2066"
ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b\u2028\r."
PLACES = ("test", "title", "criterion", "comment", "grade", "citation", "excuse", "path", "log")
ACTIVE = re.compile(r"[<>\[\]|`*@#$&\\]|:\w+:|www\.")
OWN_HTML = re.compile(r"(</?(details|sub)>|<summary>[\w ]+</summary>|\n)+")


def said(place, escapes=ESCAPES):
    return f"{place}-mark {MARKUP}{LINES}{escapes}"


def assert_inert(output):
    assert all(line.replace("\t", "").isprintable() for line in output.split("\n"))
    assert not re.search(r"^\s*(PASS  forged|::error::|# heading)", output, re.MULTILINE)


def assert_only_text(page):
    """Parsed, it has no structure but ours, and nothing outside code that a forge would act on."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(page)
    assert tokens[-2].content.startswith("<sub>Verdict")
    assert "h1" not in {token.tag for token in tokens}
    inline = [child for token in tokens for child in token.children or ()]
    for token in (*tokens, *inline):
        assert token.type not in ("link_open", "image", "em_open", "s_open", "code_block")
        assert not token.type.startswith("html") or OWN_HTML.fullmatch(token.content)
        assert token.type != "text" or not ACTIVE.search(token.content), token.content
    return " ".join(t.content for t in (*tokens, *inline) if t.type != "inline")


@pytest.fixture
def clone(world):
    clone = showcase.team(world)
    intent = {
        "title": said("title", ""),
        "scope": ["*.xml", "*.txt"],
        "criteria": {"c": said("criterion", "")},
    }
    files = {
        "cases.xml": showcase.junit(showcase.OLD_TESTS, failed=[said("test", "")]),
        "output.txt": (said("log", "\n" + ESCAPES)).encode() + b"\xff",
        said("path").replace("/", ""): "x",
    }
    showcase.submit(clone, files, intent, message=said("subject").replace("\n", " "))
    grade = showcase.grade("c", "FAIL", said("citation"), comment=said("grade"))
    showcase.review(clone, grade, comment=said("comment"))
    return clone


def test_every_format(clone, tmp_path):
    def outputs(*args):
        done = clone.ranex(*args, expect=None)
        assert done.returncode in (0, 1), done.stderr
        return done.stdout + done.stderr

    commands = {
        "terminal": [("verdict",), ("explain", "--logs"), ("show", "--logs"), ("log",)],
        "json": [("verdict", "--json"), ("show", "--logs", "--json"), ("log", "--json")],
        "markdown": [("explain", "--format", "markdown", "--logs")],
        "html": [("explain", "--format", "html", "--logs")],
    }
    # An excuse takes the failed test out of the verdict, so look before it and after.
    seen = {form: [outputs(*args) for args in each] for form, each in commands.items()}
    owner = clone.world.key("maintainer")
    excuse = outputs("excuse", "tests", "--reason", said("excuse"), "--key", owner)
    for form, each in commands.items():
        seen[form] += (outputs(*args) for args in each)

    terminal = "".join([*seen["terminal"], excuse])
    assert_inert(terminal)
    for place in ("test", "comment", "grade", "excuse", "log", "subject"):
        assert f"{place}-mark {MARKUP}" in terminal

    assert all(output.isascii() and output[:-1].isprintable() for output in seen["json"])
    assert json.loads(seen["json"][3])["excuses"][0]["reason"] == said("excuse")
    assert json.loads(seen["json"][0])["reviews"][0]["comment"] == said("comment")

    for words in (
        " ".join(map(assert_only_text, seen["markdown"])),
        " ".join(browse(page, tmp_path, width=320)["text"] for page in seen["html"]),
    ):
        assert words.replace("\n", "").replace("\t", "").isprintable()
        for place in PLACES:
            whole = f"{place}-mark {MARKUP}".replace("/", "" if place == "path" else "/")
            assert whole.replace(" ", "") in words.replace(" ", ""), place


@pytest.mark.parametrize("filler", ["`", "|", "\U000e0001", "😀", "a ` ", "\n"])
def test_a_summary_is_under_a_megabyte_whatever_it_is_given(world, filler):
    clone = world.gated(hooks=False)
    clone.ranex("run")
    told, huge, many = clone.verdict(), filler * 30_000, range(300)
    grade = {"criterion": "c", "result": "FAIL", "evidence": [huge] * 3, "comment": huge}
    review = {"signer": "ada", "standing": "rejection", "comment": huge, "grades": [grade]}
    review["intent"] = "0" * 40
    excuse = {"signer": "ada", "claim": "tests", "reason": huge, "stands": True}
    skipped = {"skipped": [huge], "counts": {"skipped": 1}}
    told |= {
        "gates": [huge],
        "requirements": told["requirements"] * len(many),
        "causes": [{"claim": f"c{n}", "cause": "failed", "detail": skipped} for n in range(30)],
        "intents": [{"id": "0" * 40, "title": huge, "criteria": [{"id": "c", "text": huge}]}] * 9,
        "reviews": [review for _ in many],
        "excuses": [excuse for _ in many],
        "rejections": [{"id": "0" * 40, "claim": huge, "signer": None, "reason": "malformed"}] * 99,
        "steps": [{"argv": [huge], "by": [], "waives": False}] * 9,
    }
    page = markdown.page(told, {told["requirements"][0]["runs"][0]["id"]: huge.encode()})
    assert len(page.encode()) < 1_000_000
    assert "left out for size" in page
    assert_only_text(page)
